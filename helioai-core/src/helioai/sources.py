"""What a data source plugin implements."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Iterable
from typing import Any

from helioai.records import Product
from helioai.tasks import Task


class Source(ABC):
    """Serves the products whose ids start with `<name>/`.

    Both methods raise ToolError, with a sentence that says what to do, when they cannot deliver.
    """

    name: str
    title: str
    """How a sentence names it, such as "CDAWeb"."""
    remote: bool = True
    """False if listing the products is instant and needs no network."""
    refetch: str | None = None
    """`module:function` with which a notebook fetches again; None puts the data beside it."""

    @abstractmethod
    def products(self, task: Task) -> Iterable[Product]:
        """Everything on offer."""

    @abstractmethod
    def fetch(self, product_id: str, start: str, stop: str, task: Task) -> Any:
        """A `helioai_series.Series` from `start` up to, and without, `stop` (ISO 8601, UTC)."""
