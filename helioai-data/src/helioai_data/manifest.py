"""Fetching a product into a session, and its entry in the session's manifest."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Container

import numpy as np

from helioai import ToolContext, ToolError
from helioai.records import DatasetEntry
from helioai.session import Session
from helioai_series import InputError, Series
from helioai_series.quality import assess
from helioai_series.storage import save_series
from helioai_series.times import iso, parse_interval


def fetch_into(context: ToolContext, param_id: str, start: str, stop: str) -> DatasetEntry:
    """The entry for this product and interval, fetched unless the session already holds it."""
    try:
        start, stop = map(iso, parse_interval(start, stop))
    except InputError as error:
        raise ToolError(str(error), reason="bad_interval") from None
    prefix, _, uid = param_id.strip().partition("/")
    sources = context.runtime.sources
    source = sources.get({"cdaweb": "cda", "sscweb": "ssc"}.get(prefix.lower(), prefix.lower()))
    source = sources.get(prefix, source)
    if source is None or not uid:
        raise ToolError(
            f"{param_id!r} is not a product id, which starts with one of "
            f"{', '.join(f'{name}/' for name in sources)}; search for the right id.",
            reason="unknown_product",
        )
    param_id = f"{source.name}/{uid}"
    for entry in context.session.datasets().values():
        if (entry.param_id, entry.start, entry.stop) == (param_id, start, stop):
            return entry
    series: Series = source.fetch(param_id, start, stop, context.task)
    if not np.isfinite(series.values).any():
        raise ToolError(
            f"{param_id} has only fill values from {start} to {stop}; "
            "try a different interval, or another product.",
            reason="all_fill",
        )
    origin = dataclasses.replace(series.origin, param_id=param_id, start=start, stop=stop)
    return store(context.session, series.replace(origin=origin), source.refetch)


def store(session: Session, series: Series, refetch: str | None = None) -> DatasetEntry:
    """Keep a series in the session's workspace, under a new key."""
    key = _free_key(series.name or series.param_id.rpartition("/")[2], session.datasets())
    file = f"data/{key}.npz"
    (session.workspace / "data").mkdir(parents=True, exist_ok=True)
    save_series(series, session.workspace / file)
    origin = series.origin
    entry = DatasetEntry(
        key=key,
        param_id=origin.param_id,
        start=origin.start,
        stop=origin.stop,
        file=file,
        sha256=series.sha256,
        units=series.units,
        frame=series.frame,
        columns=list(series.columns),
        shape=list(series.values.shape),
        missing_pct=round(series.missing_pct, 2),
        quality=dataclasses.asdict(assess(series)) | origin.cleaning,
        description=series.description,
        version=origin.version,
        synthetic=origin.synthetic,
        credit=origin.credit,
        refetch=refetch,
    )
    session.add(entry)
    return entry


def _free_key(name: str, taken: Container[str]) -> str:
    stem = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40] or "data"
    key, number = stem, 1
    while key in taken:
        number += 1
        key = f"{stem}_{number}"
    return key
