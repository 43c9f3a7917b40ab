"""The samples in a window, their mean, and how well that mean is known."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from helioai_recipes.common.physics import Array, norm
from helioai_series import InputError, Interval, Series
from helioai_series.times import SECOND, iso

DRAWS = 1000
_SPIKE_DISTANCES = 6.0
_LOW_COVERAGE = 0.5
_ONE_SIGMA_PERCENT = 68.27
_MOST_BLOCKS = 200


def span(window: Interval) -> str:
    """A window for a sentence, to the second unless it is very short."""
    unit = "s" if window[1] - window[0] >= 10 * SECOND else "ms"
    start, stop = (iso(time.astype(f"datetime64[{unit}]"))[:-1] for time in window)
    return f"{start} to {stop[11:] if stop[:10] == start[:10] else stop}"


def whole(series: Series) -> Interval:
    return series.time[0], series.time[-1]


def samples_in(
    series: Series, window: Interval, role: str, fewest: int, warnings: list[str]
) -> Series:
    """The complete samples in a window, ends included, without spikes. Too few are refused."""
    inside = series.between(*window)
    valid = inside.rows(inside.complete)
    if len(valid) >= fewest and (spikes := spikes_in(valid.values)).any():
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


def _geometric_median(points: Array) -> Array:
    if points.shape[1] == 1:
        return np.asarray(np.median(points, axis=0))
    centre = points.mean(axis=0)
    for _ in range(40):  # Weiszfeld's iteration
        distance = norm(points - centre)
        weights = 1 / np.maximum(distance, 1e-12 * distance.max() + 1e-150)
        centre = weights @ points / weights.sum()
    return np.asarray(centre)


def independent_count(residuals: Array) -> float:
    """How many independent samples a run of correlated ones is worth, and at least three.

    Sums the autocorrelation up to its first zero (Geyer 1992, doi:10.1214/ss/1177011137).
    """
    count = len(residuals)
    points = residuals.reshape(count, -1)
    power = np.abs(np.fft.rfft(points, 2 * count, axis=0)) ** 2
    covariance = np.fft.irfft(power.sum(axis=1))[:count]
    if not covariance[0] > 0:
        return float(count)
    ends = np.flatnonzero(covariance <= 0)
    lags = covariance[1 : ends[0] if len(ends) else count] / covariance[0]
    return float(max(count / (1 + 2 * lags.sum()), min(count, 3)))


def mean_draws(values: Array, random: np.random.Generator) -> Array:
    """The mean of the samples, followed by `DRAWS` plausible values of it (Student's t).

    Each draw is a random sum of the residuals, so it rotates and scales with the data.
    """
    count, mean = len(values), values.mean(axis=0)
    residuals = (values - mean).reshape(count, -1)
    independent = independent_count(residuals)
    if count > _MOST_BLOCKS:
        # Random signs keep the covariance while many rows are summed into few.
        signed = residuals * random.choice([-1.0, 1.0], (count, 1))
        residuals = np.add.reduceat(signed, np.arange(0, count, count // _MOST_BLOCKS))
    freedom = max(independent - 1, 1)
    weights = random.standard_normal((DRAWS, len(residuals)))
    scale = np.sqrt(freedom / random.chisquare(freedom, (DRAWS, 1)))
    errors = scale * (weights @ residuals) / np.sqrt(max(count - 1, 1) * independent)
    return np.concatenate([[mean], mean + errors.reshape(DRAWS, *mean.shape)])


def one_sigma(trials: Any, value: Any) -> Any:
    """The distance from `value` within which 68% of the trials lie."""
    distance = np.abs(np.asarray(trials) - value)
    distance = distance[np.isfinite(distance).reshape(len(distance), -1).all(axis=1)]
    if not len(distance):
        return np.full(np.shape(value), np.nan)[()]
    return np.percentile(distance, _ONE_SIGMA_PERCENT, axis=0)


def standard_error(values: Array) -> float:
    """Of the mean of scalar samples, allowing for their autocorrelation."""
    draws = mean_draws(values, np.random.default_rng(0))
    return float(one_sigma(draws[1:], draws[0]))
