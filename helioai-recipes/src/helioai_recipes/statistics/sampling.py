"""Evenly spaced samples for spectral methods."""

from __future__ import annotations

import numpy as np

from helioai_recipes.common.physics import Array
from helioai_recipes.common.supplied import scalar_or_vector
from helioai_recipes.common.windows import samples_in, whole
from helioai_series import InputError, Interval, Series, interp_to
from helioai_series.times import SECOND

FEWEST_SAMPLES = 64
_MOST_SAMPLES = 20_000_000
_JITTER = 0.1


def evenly_sampled(
    data: Series, component: int | None, window: Interval | None, warnings: list[str]
) -> tuple[Series, float]:
    """Rows at one step, NaN where there is no sample, and that step in seconds."""
    series = scalar_or_vector(data, component)
    window = window or whole(series)
    step = series.between(*window).cadence_s or 0.0
    kept = samples_in(series, window, "data", FEWEST_SAMPLES, warnings, steady=False)
    if not np.ptp(kept.values, axis=0).any():
        raise InputError("The data are constant, so they have no spectrum.", "data")
    gaps = np.diff(kept.time) / SECOND / step
    # Counting step by step keeps a slow drift of the clock from looking like jitter.
    slots = np.append(0, np.cumsum(np.round(gaps))).astype(int)
    if slots[-1] > _MOST_SAMPLES:
        raise InputError("The interval is too long for its cadence; give a shorter window.")
    length = (kept.time[-1] - kept.time[0]) / SECOND
    time = kept.time[0] + (np.linspace(0, length, slots[-1] + 1) * 1e9).astype("timedelta64[ns]")
    if np.mean(np.abs(gaps - np.round(gaps)) > _JITTER) > 0.05 or gaps.min() < 0.5:
        warnings.append(
            "The samples are unevenly spaced and were interpolated, which lowers the power near "
            "the highest frequencies."
        )
        return interp_to(kept, time, max_gap_s=2 * step), float(length / slots[-1])
    values = np.full((len(time), *kept.values.shape[1:]), np.nan)
    values[slots] = kept.values
    single = np.round(gaps) == 1
    return kept.replace(time=time, values=values), step * (
        gaps[single].mean() if single.any() else 1
    )


def bridged(series: Series) -> Array:
    """One row for each component, with straight lines across what is missing."""
    rows, valid = np.arange(len(series)), series.complete
    columns = series.values.reshape(len(series), -1).T
    return np.array([np.interp(rows, rows[valid], column[valid]) for column in columns])


def squared(units: str | None, per_hertz: bool = False) -> str:
    """The units of a variance, or of its spectral density."""
    base = f"{units}^2" if units and units.isalpha() else f"({units})^2" if units else ""
    return f"{base or 1}/Hz" if per_hertz else base
