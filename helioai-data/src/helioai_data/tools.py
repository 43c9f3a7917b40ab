"""The tool that brings data into a session."""

from __future__ import annotations

from dataclasses import dataclass

from helioai import ToolContext, tool
from helioai.jsonable import JsonObject

_MOST_COLUMNS_SHOWN = 12


@dataclass(frozen=True)
class Dataset:
    key: str
    param_id: str
    description: str
    start: str
    stop: str
    units: str | None
    frame: str | None
    columns: list[str]
    shape: list[int]
    n_points: int
    missing_pct: float
    quality: JsonObject
    synthetic: bool


@tool(everyday=True)
def get_timeseries(context: ToolContext, param_id: str, start: str, stop: str) -> Dataset:
    """Fetch a product, with fill values masked. Returns its dataset key and quality.

    Args:
        param_id: An id from search_parameters.
        start: ISO 8601, UTC.
        stop: ISO 8601, UTC; not included.
    """
    # Deferred: it imports numpy, and the first request to a model must not wait for that.
    from helioai_data.manifest import fetch_into

    entry = fetch_into(context, param_id, start, stop)
    return Dataset(
        key=entry.key,
        param_id=entry.param_id,
        description=entry.description,
        start=entry.start,
        stop=entry.stop,
        units=entry.units,
        frame=entry.frame,
        columns=entry.columns[:_MOST_COLUMNS_SHOWN],
        shape=entry.shape,
        n_points=entry.shape[0],
        missing_pct=entry.missing_pct,
        quality=entry.quality,
        synthetic=entry.synthetic,
    )
