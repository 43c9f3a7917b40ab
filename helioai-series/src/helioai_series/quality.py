"""What is wrong with a series, in a few numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from helioai_series.series import Series
from helioai_series.times import SECOND, parse_time

GAP_CADENCES = 3.0
_SPIKE_NEIGHBOURS = 5
_SPIKE_SIGMAS = 10.0
_MAD_TO_SIGMA = 1.4826
_BLOCK_ROWS = 100_000


@dataclass(frozen=True)
class Quality:
    """`gaps` counts stretches of over three cadences with no value, at the ends too.

    `coverage_pct` is the share of the interval outside them. Outliers are counted, never removed.
    """

    missing_pct: float
    cadence_s: float | None
    coverage_pct: float
    gaps: int
    longest_gap_s: float
    outliers: int


def assess(series: Series) -> Quality:
    """The quality of a series that is not empty, over the interval that was asked for."""
    start = parse_time(series.origin.start) if series.origin.start else series.time[0]
    stop = parse_time(series.origin.stop) if series.origin.stop else series.time[-1]
    measured = np.isfinite(series.values).reshape(len(series), -1).any(axis=1)
    edges = np.concatenate([[start], series.time[measured], [stop]])
    steps = np.diff(edges) / SECOND
    cadence = series.cadence_s
    gaps = steps[steps > GAP_CADENCES * (cadence or 0.0)]
    span = steps.sum()
    return Quality(
        missing_pct=round(series.missing_pct, 2),
        cadence_s=cadence,
        coverage_pct=round(float(100 * (1 - gaps.sum() / span)), 2) if span else 100.0,
        gaps=len(gaps),
        longest_gap_s=float(gaps.max(initial=0.0)),
        # A spectrum's channels jump by orders of magnitude by nature.
        outliers=0 if series.axes or series.values.ndim > 2 else int(find_spikes(series).sum()),
    )


def find_spikes(series: Series) -> NDArray[np.bool_]:
    """Rows with a value over ten robust sigmas from the median of the eleven samples around it.

    A step, such as a shock, moves that median with it and so is not a spike.
    """
    spikes = np.zeros(len(series), dtype=bool)
    for column in series.values.reshape(len(series), -1).T:
        rows = np.flatnonzero(np.isfinite(column))
        if len(rows) <= 2 * _SPIKE_NEIGHBOURS:
            continue
        values = column[rows]
        padded = np.pad(values, _SPIKE_NEIGHBOURS, mode="reflect")
        windows = sliding_window_view(padded, 2 * _SPIKE_NEIGHBOURS + 1)
        # Eleven samples can agree by chance; the typical step keeps sigma honest.
        floor = np.median(np.abs(np.diff(values)))
        for start in range(0, len(rows), _BLOCK_ROWS):
            block = slice(start, start + _BLOCK_ROWS)
            distances = np.abs(windows[block] - np.median(windows[block], axis=1, keepdims=True))
            sigma = _MAD_TO_SIGMA * np.maximum(np.median(distances, axis=1), floor)
            spikes[rows[block]] |= distances[:, _SPIKE_NEIGHBOURS] > _SPIKE_SIGMAS * sigma
    return spikes
