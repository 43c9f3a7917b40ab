"""What an index plugin implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path

from helioai.tasks import Task


class Index(ABC):
    """Adds its opinion to the ranking of products. It walks no archive.

    It is handed the distinct texts that describe products and their datasets. What it stores
    depends on each text alone, so adding texts never spoils it for the catalogue in use.
    """

    name: str
    weight: float
    """What a similarity of 1 adds to a score; matching the quantity asked for adds 0.5."""
    model: str = ""
    """What its stored form depends on. A snapshot made with another model is refused."""

    @abstractmethod
    def add(self, texts: Sequence[str], task: Task) -> None:
        """Index those of `texts` that it lacks, keeping its work if it is interrupted."""

    @abstractmethod
    def similarities(self, query: str, texts: Sequence[str]) -> dict[str, float]:
        """A similarity from 0 to 1 for each of `texts` that it has."""

    def nearest(self, query: str, limit: int) -> list[str]:
        """Up to `limit` of its texts that are closest to the query."""
        return []

    def missing(self, texts: Sequence[str]) -> int:
        """How many of `texts` it lacks."""
        return 0

    def save(self, texts: Sequence[str], path: Path) -> bool:
        """Write what it holds for `texts` to a snapshot's file; False if it writes none."""
        return False

    def load(self, texts: Sequence[str], path: Path, task: Task) -> None:
        """Take in what `save` wrote for the same texts. The file is not to be trusted."""
        self.add(texts, task)
