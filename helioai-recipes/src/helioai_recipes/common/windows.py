"""The samples in a window, their mean, and how well that mean is known."""

from __future__ import annotations

import numpy as np
from numpy.typing import NDArray

from helioai_recipes.common.physics import Array, norm
from helioai_series import InputError, Interval, Series
from helioai_series.times import SECOND, iso

_SPIKE_DISTANCES = 6.0
_LOW_COVERAGE = 0.5


def span(window: Interval) -> str:
    """A window for a sentence, to the second unless it is very short."""
    unit = "s" if window[1] - window[0] >= 10 * SECOND else "ms"
    start, stop = (iso(time.astype(f"datetime64[{unit}]"))[:-1] for time in window)
    return f"{start} to {stop[11:] if stop[:10] == start[:10] else stop}"


def whole(series: Series) -> Interval:
    return series.time[0], series.time[-1]


def samples_in(
    series: Series,
    window: Interval,
    role: str,
    fewest: int,
    warnings: list[str],
    steady: bool = True,
) -> Series:
    """The complete samples in a window, ends included, without spikes. Too few are refused.

    Where the data are not meant to be `steady`, only a lone sample counts as a spike.
    """
    inside = series.between(*window)
    valid = inside.rows(inside.complete)
    if (
        len(valid) >= fewest
        and (spikes := (spikes_in if steady else lone_spikes)(valid.values)).any()
    ):
        valid = valid.rows(~spikes)
        warnings.append(f"Left out {spikes.sum()} spike(s) of {role} in {span(window)}.")
    if len(valid) < fewest:
        raise InputError(
            f"{role} has {len(valid)} valid sample(s) in {span(window)}, and at least {fewest} "
            "are needed; choose another window, or a product with more data there.",
            role,
        )
    expected = (window[1] - window[0]) / SECOND / (series.cadence_s or np.inf)
    if len(valid) < _LOW_COVERAGE * expected:
        warnings.append(
            f"{role} is missing for {100 - 100 * len(valid) / expected:.0f}% of {span(window)}; "
            f"the result rests on its {len(valid)} samples there."
        )
    return valid


def spikes_in(values: Array) -> NDArray[np.bool_]:
    """Brief excursions far outside the scatter of the rest. Rotating the data changes nothing."""
    points = values.reshape(len(values), -1)
    if len(points) < 3:
        return np.zeros(len(points), dtype=bool)
    centre = _geometric_median(points)
    distance = norm(points - centre)
    # A few samples can agree by chance, so a spike must also be large beside the value itself.
    typical = max(np.median(distance), np.median(norm(np.diff(points, axis=0))))
    far = distance > max(_SPIKE_DISTANCES * typical, 0.1 * norm(centre))
    if len(points) <= 5 and not far.any():
        # Among so few, a spike makes up half of the steps.
        far = distance > max(2 * _SPIKE_DISTANCES * np.median(distance), 0.5 * norm(centre))
    edges = np.flatnonzero(np.diff(np.concatenate([[0], far, [0]])))
    for start, stop in edges.reshape(-1, 2):
        if stop - start > max(1, len(points) // 50):
            far[start:stop] = False
    return np.asarray(far)


def lone_spikes(values: Array) -> NDArray[np.bool_]:
    """Single samples that leap away and back by far more than any other step nearby."""
    points = values.reshape(len(values), -1)
    spikes = np.zeros(len(points), dtype=bool)
    if len(points) < 6:
        return spikes
    steps = norm(np.diff(points, axis=0))
    leaps = np.minimum(np.append(steps[0], steps), np.append(steps, steps[-1]))
    # In sparse or coarsely digitised data, a step of the usual size is no spike.
    usual = np.median(steps[steps > 0]) if (steps > 0).sum() > 2 else 0.0
    for row in np.flatnonzero(leaps > _SPIKE_DISTANCES * usual).tolist():
        nearby = np.delete(points[max(row - 8, 0) : row + 9], min(row, 8), axis=0)
        spikes[row] = leaps[row] > _SPIKE_DISTANCES * norm(np.diff(nearby, axis=0)).max()
    return spikes


def _geometric_median(points: Array) -> Array:
    if points.shape[1] == 1:
        return np.asarray(np.median(points, axis=0))
    centre = points.mean(axis=0)
    for _ in range(40):  # Weiszfeld's iteration
        distance = norm(points - centre)
        weights = 1 / np.maximum(distance, 1e-12 * distance.max() + 1e-150)
        previous, centre = centre, weights @ points / weights.sum()
        if norm(centre - previous) <= 0.01 * distance.min():
            break
    return np.asarray(centre)
