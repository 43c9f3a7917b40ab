"""Where a notebook gets the session's datasets: from their archive, or from files beside it."""

from __future__ import annotations

import copy
import importlib
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

from helioai_analysis.portable.workbench import Workbench
from helioai_series.storage import load_series


class Shelf:
    def __init__(self, bench: Workbench) -> None:
        self.stand_ins: dict[str, str] = {}
        """Files to read in place of a download, by dataset key."""
        self._bench = bench
        self._keys: dict[str, str] = {}

    def add(
        self, key: str, sha256: str, fetch: str = "", arguments: Sequence[Any] = (), file: str = ""
    ) -> None:
        """Offer a dataset from `file`, or else from `fetch`, a `module:function`, on first use."""

        @cache
        def original() -> Any:
            path = self.stand_ins.get(key, file)
            data = load_series(path) if path else resolve(fetch)(*arguments)
            if data.sha256 != sha256:
                print(f"WARNING: {data.param_id} is not what it was when this analysis was made.")
            return data

        self._bench.datasets[key] = lambda: copy.deepcopy(original())
        self._keys[repr([fetch, *arguments])] = key

    def fetcher(self, fetch: str) -> Callable[..., Any]:
        """The function `fetch`, but giving a dataset of the session when asked for just that."""

        def fetch_once(*arguments: Any) -> Any:
            key = self._keys.get(repr([fetch, *arguments]))
            return resolve(fetch)(*arguments) if key is None else self._bench.load_data(key)

        return fetch_once


def resolve(address: str) -> Any:
    module, _, name = address.partition(":")
    return getattr(importlib.import_module(module), name)
