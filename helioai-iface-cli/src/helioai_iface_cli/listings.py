"""`helioai history` and `helioai plugins`."""

from __future__ import annotations

from collections.abc import Sequence

from helioai.journal import SessionSummary
from helioai.plugins import PluginInfo
from helioai.runtime import Runtime
from helioai.session import LOCAL_USER
from helioai_iface_cli.output import one_line, print_json, print_table


def session_rows(summaries: Sequence[SessionSummary]) -> tuple[list[str], list[list[object]]]:
    return ["Session", "Last used (UTC)", "Turns", "First question"], [
        [
            one.id,
            one.updated[:16].replace("T", " "),
            one.turns,
            one_line(one.title, 80) or "(tools only)",
        ]
        for one in summaries
    ]


def show_history(runtime: Runtime, as_json: bool) -> None:
    summaries = runtime.journal.sessions(LOCAL_USER)
    if as_json:
        print_json({"sessions": summaries})
    elif summaries:
        print_table(*session_rows(summaries))
    else:
        print("No sessions yet.")


def announced_plugins(runtime: Runtime) -> list[PluginInfo]:
    """The plugins, once each has been asked for all that it offers."""
    _ = runtime.toolbox, runtime.providers, runtime.sources, runtime.indexes, runtime.recipe_modules
    return list(runtime.plugins.info.values())


def show_plugins(runtime: Runtime, as_json: bool) -> None:
    described = [
        {
            "name": info.name,
            "package": info.package[0],
            "version": info.package[1],
            "offers": {hook.removeprefix("helioai_"): n for hook, n in info.offers.items() if n},
            "problems": info.problems,
        }
        for info in announced_plugins(runtime)
    ]
    if as_json:
        print_json({"plugins": described})
        return
    for info in runtime.plugins.info.values():
        print(*info.package)
        for hook, names in sorted(info.offers.items()):
            if names:
                print(f"  {hook.removeprefix('helioai_')}: {', '.join(names)}")
        for problem in info.problems:
            print(f"  PROBLEM: {one_line(problem, 300)}")
