"""What a sandboxed process may see and use."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import site
import sys
import sysconfig
import tempfile
from dataclasses import dataclass
from pathlib import Path

from helioai_analysis.sandbox import landlock, seccomp

_SYSTEM = (
    "/usr/lib /usr/lib64 /usr/local/lib /lib /lib64 /usr/share/fonts /usr/share/zoneinfo "
    "/usr/share/matplotlib /etc/ld.so.cache /etc/localtime /etc/mime.types /dev/urandom"
)


@dataclass(frozen=True)
class Cell:
    """One session's place in the sandbox, as the host describes it."""

    isolation: str
    readable: list[str]
    work: str
    memory_mb: int
    file_mb: int


def installation() -> list[str]:
    """The paths that Python needs. Not its prefix, which may be a project or a home folder."""
    paths = [sysconfig.get_path(name) for name in ("stdlib", "platstdlib", "purelib", "platlib")]
    paths += [
        *site.getsitepackages(),
        site.getusersitepackages(),
        str(Path(sys.base_prefix, "lib")),
    ]
    for package in ("helioai_series", "helioai_analysis"):
        spec = importlib.util.find_spec(package)
        paths += (spec and spec.submodule_search_locations) or []
    return [path for path in dict.fromkeys([*paths, *_SYSTEM.split()]) if Path(path).exists()]


def enter(cell: Cell) -> None:
    """Confine this process, for good."""
    os.chdir(cell.work)
    os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = cell.work
    _set_limits(cell)
    if cell.isolation != "none" and seccomp.is_supported():
        seccomp.drop_privileges()
        if cell.isolation == "landlock":
            landlock.restrict([*installation(), *cell.readable], [cell.work, os.devnull])
        seccomp.restrict()


def _set_limits(cell: Cell) -> None:
    if sys.platform == "win32":
        return
    import resource

    limits = {resource.RLIMIT_FSIZE: cell.file_mb << 20, resource.RLIMIT_CORE: 0}
    if sys.platform == "linux":
        # On top of what the numeric libraries have already mapped.
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + (cell.memory_mb << 20)
    for name, limit in limits.items():
        # This fails only if the limit is lower already.
        with contextlib.suppress(ValueError):
            resource.setrlimit(name, (limit, limit))
