"""Progress and cancellation for work that takes a while."""

from __future__ import annotations

import queue
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypeVar

from helioai.errors import Cancelled
from helioai.events import Progress

T = TypeVar("T")

POLL_S = 0.05


@dataclass(frozen=True)
class Task:
    """Handed to long work, which reports through it and calls `check` between its parts."""

    report: Callable[[Progress], None] = lambda progress: None
    stopped: threading.Event = field(default_factory=threading.Event)

    def progress(self, message: str, done: int | None = None, total: int | None = None) -> None:
        self.check()
        self.report(Progress(message, done, total))

    def check(self) -> None:
        """Raise Cancelled if the user has stopped the work."""
        if self.stopped.is_set():
            raise Cancelled

    def stream(self, produce: Callable[[], Iterable[T]], grace_s: float = 0.0) -> Iterator[T]:
        """Iterate on another thread, so that a stop need not wait for a blocked read.

        After a stop the producer has `grace_s` seconds to tidy up before it is left behind.
        """
        outbox: queue.SimpleQueue[tuple[T] | BaseException | None] = queue.SimpleQueue()

        def pump() -> None:
            try:
                for item in produce():
                    outbox.put((item,))
                    self.check()
                outbox.put(None)
            except BaseException as error:  # noqa: BLE001 - raised again by the consumer
                outbox.put(error)

        threading.Thread(target=pump, daemon=True).start()
        give_up = float("inf")
        while time.monotonic() < give_up:
            if self.stopped.is_set():
                give_up = min(give_up, time.monotonic() + grace_s)
            try:
                message = outbox.get(timeout=POLL_S)
            except queue.Empty:
                continue
            if message is None:
                return
            if isinstance(message, BaseException):
                raise message
            yield message[0]
        raise Cancelled
