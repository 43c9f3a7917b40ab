"""Runs speasy in worker processes, with a deadline on everything asked of them."""

from __future__ import annotations

import json
import logging
import os
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from helioai import ToolError
from helioai.settings import variables
from helioai.tasks import Task
from helioai_data.settings import DataSettings

if TYPE_CHECKING:
    from helioai.runtime import Runtime

MAX_WORKERS = 4
_PROGRESS_EVERY_S = 5.0


class Downloads:
    """Workers are kept, because one takes seconds to import speasy and load an inventory."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._timeout_s = DataSettings.load().download_timeout
        self._slots = threading.Semaphore(MAX_WORKERS)
        self._workers: list[subprocess.Popen[str]] = []
        self._idle: list[subprocess.Popen[str]] = []

    @contextmanager
    def get(self, what: str, task: Task, **request: str) -> Iterator[Path]:
        """The file that a worker writes for `request`; it lasts until the block ends."""
        with tempfile.TemporaryDirectory(dir=self._runtime.folder("tmp")) as folder:
            path = Path(folder) / "download"
            with self._slots:
                task.progress(f"Downloading {what}")
                worker = self._take()
                try:
                    reply = self._exchange(worker, {**request, "path": str(path)}, what, task)
                except BaseException:
                    self._stop(worker)
                    raise
                self._idle.append(worker)
            if "error" in reply:
                raise ToolError(reply["error"], reason=reply["reason"])
            yield path

    def close(self) -> None:
        for worker in list(self._workers):
            self._stop(worker)

    def _take(self) -> subprocess.Popen[str]:
        try:
            while (worker := self._idle.pop()).poll() is not None:
                self._stop(worker)
            return worker
        except IndexError:
            debugging = logging.getLogger("helioai").isEnabledFor(logging.DEBUG)
            worker = subprocess.Popen(
                [sys.executable, "-P", "-m", "helioai_data.worker"],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if debugging else subprocess.DEVNULL,
                env={**os.environ, **variables("SPEASY_"), "MPLBACKEND": "Agg"},
                text=True,
                start_new_session=True,
            )
            self._workers.append(worker)
            return worker

    def _exchange(
        self, worker: subprocess.Popen[str], request: dict[str, str], what: str, task: Task
    ) -> dict[str, str]:
        assert worker.stdin and worker.stdout
        print(json.dumps(request), file=worker.stdin, flush=True)
        lines: list[str] = []
        stdout = worker.stdout
        reader = threading.Thread(target=lambda: lines.append(stdout.readline()), daemon=True)
        reader.start()
        started = reported = time.monotonic()
        while reader.is_alive():
            reader.join(0.05)
            task.check()
            now = time.monotonic()
            if reader.is_alive() and now - started > self._timeout_s:
                raise ToolError(
                    f"Downloading {what} took over {self._timeout_s:g} s; ask for a shorter "
                    "interval, try again later or raise HELIOAI_DOWNLOAD_TIMEOUT.",
                    reason="timeout",
                )
            if now - reported > _PROGRESS_EVERY_S:
                reported = now
                task.progress(f"Downloading {what} ({now - started:.0f} s)")
        if not lines[0]:
            raise ToolError(
                f"speasy stopped while downloading {what}, perhaps for lack of memory; "
                "ask for a shorter interval.",
                reason="faulty_product",
            )
        reply: dict[str, str] = json.loads(lines[0])
        return reply

    def _stop(self, worker: subprocess.Popen[str]) -> None:
        worker.kill()
        with worker:
            if worker in self._workers:
                self._workers.remove(worker)
