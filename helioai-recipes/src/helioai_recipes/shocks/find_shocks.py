"""A search for fast forward and fast reverse shocks."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Annotated, Any

import numpy as np

from helioai_recipes.common import figures
from helioai_recipes.common.checks import EPOCH, compare
from helioai_recipes.common.physics import Array, size_of
from helioai_recipes.common.windows import span, whole
from helioai_recipes.shocks import inputs
from helioai_recipes.shocks.analysis import LEAST_RATIO, LEAST_SPEED_JUMP
from helioai_recipes.shocks.crossing import DOWNSTREAM_GAP_S, UPSTREAM_GAP_S, WINDOW_S
from helioai_recipes.shocks.synthetic import known_shock
from helioai_series import InputError, Output, Param, Result, Series, Value, plots, recipe
from helioai_series.quality import find_spikes
from helioai_series.times import SECOND, duration, iso

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_COARSEST_CADENCE_S = WINDOW_S / 2
_FINEST_STEP_S = 10.0
_RAMP_S = 120.0
# A shock is a step: most of the jump is in the ramp, and the jump dwarfs the scatter beside it.
_LEAST_SHARE_IN_RAMP = 0.5
_LEAST_CONTRAST = 3.0


@dataclass(frozen=True)
class _Candidate:
    seconds: float
    error_s: float
    forward: bool
    b_ratio: float
    contrast: float


class _Running:
    """Means and variances of a magnitude over any windows, from cumulative sums."""

    def __init__(self, series: Series, origin: np.datetime64) -> None:
        sizes = Series(series.time, size_of(series.values))
        sizes = sizes.rows(sizes.complete & ~find_spikes(sizes))
        self.seconds, self.values = (sizes.time - origin) / SECOND, sizes.values
        self._sums = [np.concatenate([[0], np.cumsum(self.values**power)]) for power in (1, 2)]

    def over(self, edge: Any, other_edge: Any, fewest: int = 2) -> tuple[Array, Array]:
        first = np.searchsorted(self.seconds, np.minimum(edge, other_edge), side="left")
        last = np.searchsorted(self.seconds, np.maximum(edge, other_edge), side="right")
        count = np.where(last - first >= fewest, last - first, np.nan)
        mean, square = ((sums[last] - sums[first]) / count for sums in self._sums)
        return mean, np.maximum(square - mean**2, 0)

    def sides(self, times: Any, ahead: int) -> list[tuple[Array, Array]]:
        """Upstream, then downstream; `ahead` is -1 when upstream comes first."""
        return [
            self.over(times + sign * gap, times + sign * (gap + WINDOW_S))
            for sign, gap in ((ahead, UPSTREAM_GAP_S), (-ahead, DOWNSTREAM_GAP_S))
        ]


def _check() -> str:
    data = known_shock().series()
    result = find_shocks(data["B"], data["V"], data["N"])
    return compare(result, "Synthetic MHD shock", shock_times=([EPOCH], 5.0), shock_count=(1, 0))


@recipe(
    reference="Criteria of Kilpua et al. (2015), J. Geophys. Res. Space Physics 120, 4112, "
    "doi:10.1002/2015JA021138",
    aliases=(
        "find shocks",
        "find the shocks",
        "list shocks",
        "list the shocks",
        "detect shocks",
        "any shocks",
        "which shocks",
        "shock search",
    ),
    outputs={
        "shock_times": Output("", "Times of the candidates, strongest first", ("shock time",)),
        "shock_types": Output("", "Fast forward or fast reverse, for each"),
        "b_ratios": Output("", "Downstream over upstream field strength, for each"),
        "shock_count": Output("", "Number of candidates", ("how many shocks",)),
    },
    check=_check,
)
def find_shocks(
    B: Annotated[Series, replace(inputs.FIELD, or_magnitude=True)],
    V: Annotated[Series | None, inputs.FLOW] = None,
    N: Annotated[Series | None, inputs.DENSITY] = None,
    *,
    min_ratio: Annotated[float, Param("Least compression of field and density")] = LEAST_RATIO,
    min_speed_jump: Annotated[float, Param("Least rise in speed", "km/s")] = LEAST_SPEED_JUMP,
) -> Result:
    """Times of fast forward and fast reverse interplanetary shocks, strongest first.

    A candidate compresses the field and the density by `min_ratio`, and the speed rises across it
    by `min_speed_jump`, between the windows that `theta_bn` uses. It must also be a step: half of
    the field's jump lies within two minutes, and the jump is three times the scatter beside it.
    """
    if min_ratio <= 1:
        raise InputError("min_ratio must be above 1.")
    data = {role: series for role, series in (("B", B), ("V", V), ("N", N)) if series is not None}
    for role, series in data.items():
        if (series.cadence_s or np.inf) > _COARSEST_CADENCE_S:
            raise InputError(
                f"{role} is too coarse to show a shock; use a product with a sample at least "
                f"every {_COARSEST_CADENCE_S:.0f} s.",
                role,
            )
    running = {role: _Running(series, B.time[0]) for role, series in data.items()}
    cadence = B.cadence_s or 0.0
    seconds = running["B"].seconds
    times = ((seconds[1:] + seconds[:-1]) / 2)[:: max(1, int(_FINEST_STEP_S / cadence))]
    searched = {
        role: np.isfinite(one.sides(times, -1)).all(axis=(0, 1)) for role, one in running.items()
    }
    for role, usable in searched.items():
        if not usable.any():
            raise InputError(f"{role} has no 20 minutes of valid data to search.", role)
    found: list[_Candidate] = []
    unscreened: list[_Candidate] = []
    for candidate in _steps(running["B"], times, cadence, min_ratio):
        verdicts = _plasma_verdicts(running, candidate, min_ratio, min_speed_jump)
        if False not in verdicts:
            (unscreened if None in verdicts else found).append(candidate)
    found.sort(key=lambda candidate: -candidate.b_ratio)

    def when(candidate: _Candidate) -> np.datetime64:
        return np.datetime64(B.time[0] + duration(candidate.seconds + 0.5), "s").astype("M8[ns]")

    warnings = []
    if absent := [name for role, name in (("N", "density"), ("V", "speed")) if role not in data]:
        warnings.append(f"Not screened on {' or '.join(absent)}, so some may be no shocks.")
    if unscreened:
        listed = ", ".join(iso(when(candidate)) for candidate in unscreened[:5])
        warnings.append(
            f"{len(unscreened)} step(s) in the field could not be screened for lack of plasma "
            f"data, and are not listed: {listed}."
        )
    covered = np.all(list(searched.values()), axis=0).sum() * np.median(np.diff(times))
    share = covered / max((B.time[-1] - B.time[0]) / SECOND - 2 * DOWNSTREAM_GAP_S, 1)
    if share < 0.8:
        warnings.append(f"Gaps left only {share:.0%} of the interval fit to search.")
    shock_times = [when(candidate) for candidate in found]
    values = {
        "shock_times": Value(shock_times),
        "shock_types": Value([f"fast {'forward' if c.forward else 'reverse'}" for c in found]),
        "b_ratios": Value([candidate.b_ratio for candidate in found]),
        "shock_count": Value(len(found)),
    }
    method = (
        f"Steps in {span(whole(B))} with ratios of at least {min_ratio:g} and a speed rise of at "
        f"least {min_speed_jump:g} km/s between 8-minute means; times are good to about "
        f"{max([cadence, *(c.error_s for c in found)]):.3g} s."
    )
    return Result(values, method, warnings, [_figure(data, found, shock_times)])


def _steps(field: _Running, times: Array, cadence: float, min_ratio: float) -> list[_Candidate]:
    """Sharp steps in the field strength; of those within a window's length, the clearest."""
    found = []
    ramp = max(_RAMP_S, 2 * cadence)
    for ahead in (-1, 1):
        (up, up_variance), (down, down_variance) = field.sides(times, ahead)
        near_up, near_down = (field.over(times, times + s * ramp, 1)[0] for s in (ahead, -ahead))
        with np.errstate(invalid="ignore", divide="ignore"):
            contrast = (down - up) / np.sqrt(up_variance + down_variance + (1e-3 * up) ** 2)
            sharp = near_down - near_up >= _LEAST_SHARE_IN_RAMP * (down - up)
            passing = np.flatnonzero(
                (down >= min_ratio * up) & (up > 0) & sharp & (contrast >= _LEAST_CONTRAST)
            )
        for group in np.split(passing, np.flatnonzero(np.diff(times[passing]) > ramp) + 1):
            if len(group):
                best = group[np.argmax((near_down - near_up)[group])]
                time, error = _ramp_time(field, times[best], ramp, up[best], down[best])
                ratio = float(down[best] / up[best])
                found.append(_Candidate(time, error, ahead < 0, ratio, contrast[best]))
    kept: list[_Candidate] = []
    for candidate in sorted(found, key=lambda one: -one.contrast):
        if all(abs(candidate.seconds - other.seconds) > WINDOW_S for other in kept):
            kept.append(candidate)
    return sorted(kept, key=lambda one: one.seconds)


def _ramp_time(
    field: _Running, time: float, ramp: float, up: float, down: float
) -> tuple[float, float]:
    """Where the best-fitting step lies, and the spacing of the two samples there."""
    rows = slice(*np.searchsorted(field.seconds, [time - 1.5 * ramp, time + 1.5 * ramp]))
    seconds, values = field.seconds[rows], field.values[rows]
    before = np.arange(1, len(values))
    fit = np.cumsum(values - values.mean())[:-1] ** 2 / (before * (len(values) - before))
    last = int(np.argmax(fit))
    pair, step = values[last : last + 2], seconds[last + 1] - seconds[last]
    # A sample that averages over the ramp holds the two levels in proportion to their times.
    risen = np.clip((pair - up) / (down - up), 0, 1).sum() - 1
    shift = -risen if pair[1] > pair[0] else risen
    return float(seconds[last] + step * (0.5 + np.clip(shift, -0.5, 0.5))), float(step)


def _plasma_verdicts(
    running: dict[str, _Running], candidate: _Candidate, min_ratio: float, min_speed_jump: float
) -> list[bool | None]:
    """Whether the density and the speed jump as at a shock; None where they are missing."""
    ahead = -1 if candidate.forward else 1
    verdicts: list[bool | None] = []
    for role in running.keys() - {"B"}:
        (up, _), (down, _) = running[role].sides(candidate.seconds, ahead)
        passes = down >= min_ratio * up if role == "N" else ahead * (up - down) >= min_speed_jump
        verdicts.append(bool(passes) if np.isfinite(up + down) else None)
    return verdicts


def _figure(data: dict[str, Series], found: list[_Candidate], times: list[Any]) -> Figure:
    title = f"{len(found)} shock candidate{'' if len(found) == 1 else 's'}"
    figure, panels = plots.time_panels(len(data), title)
    for panel, (role, series) in zip(panels, data.items(), strict=True):
        figures.draw_size(panel, series, role if role == "N" else f"|{role}|", linewidth=0.6)
        for forward, name, colour in (
            (True, "forward", figures.RED),
            (False, "reverse", figures.BLUE),
        ):
            chosen = [t for t, one in zip(times, found, strict=True) if one.forward == forward]
            for count, time in enumerate(chosen):
                figures.mark(panel, time, None if count else f"fast {name}", colour)
    if found:
        figures.legend_beside(panels[0])
    plots.credit(figure, *data.values())
    return figure
