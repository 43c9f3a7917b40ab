"""Steps in field, density and speed that have the signature of a fast shock."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from helioai_recipes.common.physics import Array, norm, size_of
from helioai_recipes.shocks.crossing import DOWNSTREAM_GAP_S, UPSTREAM_GAP_S, WINDOW_S
from helioai_series import Series
from helioai_series.quality import find_spikes
from helioai_series.times import SECOND

_RAMP_S = 120.0
_WITHIN = np.array([0.0, -1.0, 1.0])
# A shock is a step: the ramp holds twice the share of the jump that a steady gradient would put
# there (a fifth), and the jump dwarfs the scatter beside it.
_LEAST_SHARE_IN_RAMP = 0.4
_LEAST_CONTRAST = 3.0
# Samples closer than this are not independent evidence of where a step lies.
_CORRELATION_S = 60.0


@dataclass(frozen=True)
class Step:
    seconds: float
    error_s: float
    forward: bool
    b_ratio: float
    contrast: float
    screened: bool
    """False if the plasma data that would confirm it are missing."""


@dataclass(frozen=True)
class Level:
    """The mean magnitude in windows, its scatter, and the mean vector if there is one."""

    size: Array
    scatter: Array
    vector: Array


class Running:
    """Averages of one quantity over any windows, from cumulative sums."""

    def __init__(self, series: Series, origin: np.datetime64) -> None:
        sizes = size_of(series.values)
        good = np.isfinite(sizes) & ~find_spikes(Series(series.time, sizes))
        self.seconds, self.sizes = (series.time[good] - origin) / SECOND, sizes[good]
        self.cadence_s = series.cadence_s or 0.0
        columns = np.column_stack([self.sizes, self.sizes**2, series.values[good]])
        self._sums = np.concatenate([np.zeros((1, columns.shape[1])), columns.cumsum(axis=0)])

    def over(self, edge: Array, other_edge: Array, fewest: int = 2) -> Level:
        first = np.searchsorted(self.seconds, np.minimum(edge, other_edge), side="left")
        last = np.searchsorted(self.seconds, np.maximum(edge, other_edge), side="right")
        count = np.where(last - first >= fewest, last - first, np.nan)
        means = (self._sums[last] - self._sums[first]) / count[:, None]
        size = means[:, 0]
        variance = np.maximum(means[:, 1] - size**2, (1e-3 * size) ** 2 + 1e-30)
        return Level(size, np.sqrt(variance), means[:, 2:])

    def sides(self, times: Array, ahead: int) -> tuple[Level, Level]:
        """Upstream and downstream; `ahead` is -1 when upstream comes first."""
        up, down = (
            self.over(times + sign * gap, times + sign * (gap + WINDOW_S))
            for sign, gap in ((ahead, UPSTREAM_GAP_S), (-ahead, DOWNSTREAM_GAP_S))
        )
        return up, down


def find_steps(
    running: dict[str, Running], times: Array, min_ratio: float, min_speed_jump: float
) -> list[Step]:
    """The steps in time order; of those within a window's length of each other, the clearest."""
    found = [
        step
        for ahead in (-1, 1)
        for step in _steps_facing(ahead, running, times, min_ratio, min_speed_jump)
    ]
    kept: list[Step] = []
    for step in sorted(found, key=lambda one: (not one.screened, -one.contrast)):
        if all(abs(step.seconds - other.seconds) > WINDOW_S for other in kept):
            kept.append(step)
    return sorted(kept, key=lambda one: one.seconds)


def _steps_facing(
    ahead: int, running: dict[str, Running], times: Array, min_ratio: float, min_speed_jump: float
) -> list[Step]:
    up, down = running["B"].sides(times, ahead)
    times = times[(down.size >= min_ratio * up.size) & (up.size > 0)]
    if not len(times):
        return []
    sides = {role: one.sides(times, ahead) for role, one in running.items()}
    contrasts, shares = [], []
    for role, (up, down) in sides.items():
        jump, one = down.size - up.size, running[role]
        ramp = max(_RAMP_S, 1.5 * one.cadence_s)
        near_up, near_down = (one.over(times, times + s * ramp, 1) for s in (ahead, -ahead))
        contrasts.append(np.abs(jump) / np.hypot(up.scatter, down.scatter))
        with np.errstate(invalid="ignore", divide="ignore"):
            shares.append(np.clip((near_down.size - near_up.size) / jump, 0, 1))
    # Medians, since waves often hide the step in one of the three quantities.
    shares[0] = np.nan_to_num(shares[0])
    contrast, share = np.nanmedian(contrasts, axis=0), np.nanmedian(shares, axis=0)
    sharp = (contrast >= _LEAST_CONTRAST) & (share >= _LEAST_SHARE_IN_RAMP)
    rows = np.flatnonzero(sharp & _passes(sides, ahead, min_ratio, min_speed_jump))
    steps = []
    for group in np.split(rows, np.flatnonzero(np.diff(times[rows]) > _RAMP_S) + 1):
        if not len(group):
            continue
        best = group[np.argmax(share[group])]
        time, error = _ramp_time(running, sides, best, times[best], ahead)
        # Somewhere in a noisy stretch the thresholds are met by luck; they must hold at the step.
        there = {role: one.sides(time + error * _WITHIN, ahead) for role, one in running.items()}
        measured = np.isfinite([up.size + down.size for up, down in there.values()]).all(axis=0)
        passing = _passes(there, ahead, min_ratio, min_speed_jump)
        screened, ratio = bool(measured.any()), float(there["B"][1].size[0] / there["B"][0].size[0])
        if np.isfinite(ratio) and (passing[measured] if screened else passing).any():
            steps.append(Step(time, error, ahead < 0, ratio, contrast[best], screened))
    return steps


def _passes(
    sides: dict[str, tuple[Level, Level]], ahead: int, min_ratio: float, min_speed_jump: float
) -> Any:
    """Where no quantity that was measured speaks against a shock."""
    against = []
    for role, (up, down) in sides.items():
        if role == "V":
            # The speed rises with time at both kinds, though little if the normal is oblique.
            against += [ahead * (up.size - down.size) <= np.hypot(up.scatter, down.scatter)]
            against += [norm(down.vector - up.vector) < min_speed_jump]
        else:
            against += [down.size < min_ratio * up.size]
    return ~np.any(against, axis=0)


def _ramp_time(
    running: dict[str, Running], sides: dict[str, Any], row: int, near: float, ahead: int
) -> tuple[float, float]:
    """The change point common to all quantities, for Laplace noise, and its uncertainty."""
    trials = near + np.arange(-_RAMP_S, _RAMP_S + 0.1, 0.5)
    cost = np.zeros(len(trials))
    for role, one in running.items():
        rows = slice(*np.searchsorted(one.seconds, [trials[0], trials[-1]]))
        early, late = (
            np.abs(one.sizes[rows] - side.size[row]) / side.scatter[row] + np.log(side.scatter[row])
            for side in sides[role][::-ahead]
        )
        gain = np.concatenate([[0], np.cumsum(np.nan_to_num(early - late))])
        weight = min(1.0, one.cadence_s / _CORRELATION_S)
        cost += weight * gain[np.searchsorted(one.seconds[rows], trials)]
    odds = np.exp(cost.min() - cost)
    time = np.average(trials, weights=odds)
    spread = np.sqrt(np.average((trials - time) ** 2, weights=odds))
    return float(time), float(max(spread, running["B"].cadence_s / 2))
