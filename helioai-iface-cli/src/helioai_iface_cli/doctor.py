"""`helioai doctor`: the checks that concern no single plugin, followed by the plugins' own."""

from __future__ import annotations

import tempfile
from collections.abc import Callable, Iterator

from helioai import HelioAIError
from helioai.records import Check
from helioai.runtime import Runtime
from helioai.session import LOCAL_USER
from helioai.settings import settings_files
from helioai_iface_cli.listings import announced_plugins
from helioai_iface_cli.output import print_json, print_table


def examine_and_print(open_runtime: Callable[[], Runtime], online: bool, as_json: bool) -> int:
    """Gives the exit code: 1 if any check found an error."""
    checks = list(_examine(open_runtime, online))
    failed = any(check.status == "error" for check in checks)
    if as_json:
        print_json({"ok": not failed, "checks": checks})
    else:
        print_table(["Check", "Status", "Detail"], [[c.name, c.status, c.detail] for c in checks])
    return int(failed)


def _examine(open_runtime: Callable[[], Runtime], online: bool) -> Iterator[Check]:
    try:
        runtime = open_runtime()
    except HelioAIError as error:
        yield Check("settings", "error", str(error))
        return
    files = [str(path.resolve()) for path in settings_files() if path.is_file()]
    read = f"read {' and '.join(files)}" if files else "no .env here and no config file"
    yield Check("settings", "ok", read)
    for name, check in (("storage", _storage), ("provider", _provider)):
        try:
            yield Check(name, "ok", check(runtime))
        except (HelioAIError, OSError) as error:
            yield Check(name, "error", str(error))
    yield from runtime.plugins.gather("helioai_checks", runtime=runtime, online=online)
    plugins = announced_plugins(runtime)
    problems = [f"{info.name}: {problem}" for info in plugins for problem in info.problems]
    yield from (Check("plugins", "error", problem) for problem in problems)
    if not problems:
        yield Check("plugins", "ok", f"{len(plugins)} loaded")


def _storage(runtime: Runtime) -> str:
    tempfile.TemporaryFile(dir=runtime.folder("tmp")).close()
    return f"{runtime.settings.data_dir}, sessions: {len(runtime.journal.sessions(LOCAL_USER))}"


def _provider(runtime: Runtime) -> str:
    spec = runtime.provider()
    spec.create()
    return f"{spec.name} ({spec.description})"
