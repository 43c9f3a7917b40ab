"""What an index plugin implements."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from helioai.records import Product
from helioai.tasks import Task


class Index(Protocol):
    """Adds its opinion to the ranking of products. It is handed them, and walks no archive."""

    name: str
    weight: float

    def build(self, products: Sequence[Product], folder: Path, task: Task) -> None:
        """Index `products` into `folder`."""

    def scores(self, query: str, folder: Path, limit: int) -> dict[str, float]:
        """Up to `limit` product ids, each with a similarity from 0 to 1."""
