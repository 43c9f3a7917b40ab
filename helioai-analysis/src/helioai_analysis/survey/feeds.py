"""The data behind a recipe's inputs: from a source, or from a dataset of the session."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from helioai import ToolContext, ToolError
from helioai.records import DatasetEntry
from helioai.tasks import Task
from helioai_series import Origin, Series
from helioai_series.storage import load_series


class Feed:
    def __init__(self, context: ToolContext, given: Any) -> None:
        stated = dict(given) if isinstance(given, Mapping) else {"key": given}
        name = stated.pop("key", None) or stated.pop("id", None)
        if not isinstance(name, str) or not set(stated) <= {"units", "frame"}:
            raise ToolError(
                'Give an input as a product id, a dataset key or {"key":, "units":, "frame":}.'
            )
        self.stated: dict[str, Any] = stated
        self.origin = Origin()
        """That of the data last fetched."""
        self._context = context
        self._held: Series | None = None
        entry = _dataset_called(name, context.session.datasets())
        self._source = context.runtime.sources.get(name.partition("/")[0])
        if entry:
            self._held = load_series(context.session.workspace / entry.file)
            self.origin = self._held.origin
        elif self._source is None:
            keys = ", ".join(list(context.session.datasets())[:60]) or "there is none"
            raise ToolError(f"{name!r} is neither a product id nor a dataset's key ({keys}).")
        self.name = entry.key if entry else name
        self.param_id = entry.param_id if entry else name
        self.identity = (
            [entry.sha256, entry.units, entry.frame, stated] if entry else [name, stated]
        )

    def fetch(self, start: str, stop: str) -> Series:
        if self._held is None:
            assert self._source
            series: Series = self._source.fetch(
                self.name, start, stop, Task(stopped=self._context.task.stopped)
            )
            self.origin = series.origin
        elif not len(series := self._held.within(start, stop)):
            raise ToolError(
                f"{self.param_id} has no data from {start} to {stop}.", reason="no_data"
            )
        return series.replace(**self.stated)


Feeds = dict[str, Any]
"""By role: a Feed, or a list of them as the recipe wants its data."""


def feeds_for(context: ToolContext, given: Any) -> Any:
    if isinstance(given, list):
        return [feeds_for(context, part) for part in given]
    return Feed(context, given)


def mapped(feeds: Any, function: Any) -> Any:
    """The same nest of dicts and lists, with `function` applied to each Feed."""
    if isinstance(feeds, dict):
        return {role: mapped(one, function) for role, one in feeds.items()}
    return [mapped(one, function) for one in feeds] if isinstance(feeds, list) else function(feeds)


def each(feeds: Feeds) -> list[Feed]:
    found: list[Feed] = []
    mapped(feeds, found.append)
    return found


def _dataset_called(name: str, datasets: Mapping[str, DatasetEntry]) -> DatasetEntry | None:
    """By its key; or a file's variable by its name or id, from the longest dataset that has it."""
    if name in datasets:
        return datasets[name]
    own = [
        entry
        for entry in datasets.values()
        if entry.param_id.startswith("file/")
        and name.casefold()
        in (entry.key, entry.param_id.casefold(), entry.param_id.rpartition("/")[2].casefold())
    ]
    if len({entry.param_id for entry in own}) > 1:
        raise ToolError(
            f"Several files have {name!r}; use one of the keys {', '.join(e.key for e in own)}."
        )
    return max(own, key=lambda entry: entry.shape[0], default=None)
