"""A survey of 1,000 and of 10,000 synthetic shocks, on this machine and on a Dask cluster.

The recipe takes two means, so nearly all that is measured is the survey's own work. Exits 1 if
time grows faster than the events, memory grows by over a quarter, or the two tables differ.
"""

import contextlib
import json
import os
import re
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import psutil

from tests.support.surveys import COMMAND, dask_cluster, write_recipe


@dataclass
class Run:
    wall_s: float
    cpu_s: float
    host_mb: float
    total_mb: float
    table: bytes


def survey(events: int, *options: str, midway: Callable[[], None] = lambda: None) -> Run:
    stop = np.datetime64("2021-01-01T00") + 2 * events
    command = [*COMMAND, "--stop", str(stop), "--restart", *options]
    started, cpu = time.monotonic(), children_cpu_s()
    host = total = 0
    waiting = [midway]
    with (
        tempfile.NamedTemporaryFile("r") as progress,
        subprocess.Popen(command, stdout=subprocess.PIPE, stderr=progress) as process,
    ):
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                top = psutil.Process(process.pid)
                sizes = [one.memory_info().rss for one in (top, *top.children(recursive=True))]
                host, total = max(host, sizes[0]), max(total, sum(sizes))
            counts = re.findall(r"Surveyed (\d+)", Path(progress.name).read_text().replace(",", ""))
            if waiting and counts and int(counts[-1]) >= events / 2:
                waiting.pop()()
            time.sleep(0.1)
        result = json.loads(process.communicate()[0])
    assert result["n_ok"] == events, result
    wall_s, table = time.monotonic() - started, Path(result["table"]).read_bytes()
    return Run(wall_s, children_cpu_s() - cpu, host / 1e6, total / 1e6, table)


def children_cpu_s() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def main() -> int:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        os.environ["HELIOAI_DATA_DIR"] = str(folder / "data")
        os.environ["HELIOAI_RECIPES_DIR"] = write_recipe(folder)
        runs = {events: survey(events) for events in (1000, 3000, 10_000)}
        print("events  wall s   CPU s  host MB  all processes MB")
        for events, run in runs.items():
            print(
                f"{events:6} {run.wall_s:7.1f} {run.cpu_s:7.1f} "
                f"{run.host_mb:8.0f} {run.total_mb:8.0f}"
            )
        small, middle, large = runs.values()
        early, late = (middle.cpu_s - small.cpu_s) / 2000, (large.cpu_s - middle.cpu_s) / 7000
        print(
            f"CPU for each event: {1e3 * early:.2f} ms up to 3,000, {1e3 * late:.2f} ms beyond",
            flush=True,
        )
        with dask_cluster(folder) as (address, workers):
            clustered = survey(10_000, "--scheduler", address, midway=workers[0].kill)
            killed = workers[0].poll() is not None
        same = clustered.table == large.table
        print(
            f"Dask: {clustered.wall_s:.0f} s, a worker killed midway: {killed}, same table: {same}"
        )
    flat = large.host_mb < 1.25 * small.host_mb and large.total_mb < 1.25 * small.total_mb
    return int(not (late < 1.5 * early and flat and killed and same))


if __name__ == "__main__":
    sys.exit(main())
