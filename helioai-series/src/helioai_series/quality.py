"""What is wrong with a series, in a few numbers."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from helioai_series.series import Series
from helioai_series.times import SECOND, merged, parse_time

GAP_CADENCES = 3.0
_SPIKE_NEIGHBOURS = 5
_SPIKE_SIGMAS = 10.0
_MAD_TO_SIGMA = 1.4826
_BLOCK_ROWS = 100_000
_OVERLAP_ROWS = 1000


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
    cadence = series.cadence_s
    origin = series.origin
    whole = (origin.start or series.time[0], origin.stop or series.time[-1])
    found, span = [], 0.0
    for start, stop in merged(origin.windows) or [(parse_time(whole[0]), parse_time(whole[1]))]:
        found += _gaps(series.between(start, stop), start, stop, GAP_CADENCES * (cadence or 0.0))
        span += float((stop - start) / SECOND)
    gaps = np.concatenate(found)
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
        for start in range(0, len(column), _BLOCK_ROWS):
            # The overlap gives the samples at a block's edge their neighbours.
            first = max(start - _OVERLAP_ROWS, 0)
            found = _spikes_in(column[first : start + _BLOCK_ROWS + _OVERLAP_ROWS])
            spikes[start : start + _BLOCK_ROWS] |= found[start - first :][:_BLOCK_ROWS]
    return spikes


def _spikes_in(column: NDArray[np.float64]) -> NDArray[np.bool_]:
    spikes = np.zeros(len(column), dtype=bool)
    rows = np.flatnonzero(np.isfinite(column))
    if len(rows) > 2 * _SPIKE_NEIGHBOURS:
        values = column[rows]
        padded = np.pad(values, _SPIKE_NEIGHBOURS, mode="reflect")
        windows = sliding_window_view(padded, 2 * _SPIKE_NEIGHBOURS + 1)
        distances = np.abs(windows - np.sort(windows)[:, _SPIKE_NEIGHBOURS, None])
        # Eleven samples can agree by chance; the typical step keeps sigma honest.
        floor = np.median(np.abs(np.diff(values)))
        sigma = _MAD_TO_SIGMA * np.maximum(np.sort(distances)[:, _SPIKE_NEIGHBOURS], floor)
        spikes[rows] = distances[:, _SPIKE_NEIGHBOURS] > _SPIKE_SIGMAS * sigma
    return spikes


def _gaps(
    series: Series, start: np.datetime64, stop: np.datetime64, least_s: float
) -> list[NDArray[np.float64]]:
    """The lengths of the stretches with no value, block by block."""
    gaps = []
    for first in range(0, len(series) + 1, _BLOCK_ROWS):
        block = slice(first, first + _BLOCK_ROWS)
        finite = np.isfinite(series.values[block])
        measured = series.time[block][finite.any(axis=tuple(range(1, finite.ndim)))]
        end = np.array([stop] * (block.stop > len(series)), dtype="datetime64[ns]")
        edges = np.concatenate([[start], measured, end])
        steps = np.diff(edges) / SECOND
        gaps.append(steps[steps > least_s])
        start = edges[-1]
    return gaps
