"""The last stop of a model's text before the user."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Protocol

from helioai.events import Provenance


@dataclass(frozen=True)
class Review:
    text: str
    """The answer to deliver, with any doubtful parts marked."""
    provenance: Provenance | None = None
    correction: str | None = None
    """What the model should put right. It gets one chance per turn."""


class AnswerReviewer(Protocol):
    def feed(self, piece: str) -> str:
        """Take a streamed piece and return what can be shown by now."""

    def flush(self) -> str:
        """Return what `feed` held back, once the stream has ended."""

    def review(self, text: str) -> Review:
        """Judge the whole answer."""


class Verbatim:
    """The reviewer when no plugin offers one."""

    def feed(self, piece: str) -> str:
        return piece

    def flush(self) -> str:
        return ""

    def review(self, text: str) -> Review:
        return Review(text)
