"""From an archive's raw numbers to a clean Series: fills masked, times sorted and distinct."""

from __future__ import annotations

import dataclasses
import re
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from helioai_series.series import Series

# The ISTP and CEF conventions, which files follow even when they declare something else.
_STANDARD_FILLS = (-1e31, 1e31, -1e30)
# Three nines or more, or a power of ten from 10,000 up: 999.9, -9999, 100000.
_SENTINEL = re.compile(r"9{3,}|10{4,}")


def mask_values(
    values: ArrayLike, fill: object = None, valid_min: object = None, valid_max: object = None
) -> tuple[NDArray[np.float64], dict[str, int]]:
    """A float copy with NaN for fill, and counts of `fill`, `undeclared_fill` and `out_of_range`.

    Declared ranges are often wrong, so a value outside one is counted and kept, unless it also
    has the look of a fill value.
    """
    raw = np.asarray(values)
    result = raw.astype(np.float64)
    is_fill = _equals_any(raw, _numbers(fill))
    undeclared = (_equals_any(raw, np.array(_STANDARD_FILLS)) | np.isinf(result)) & ~is_fill
    result[is_fill | undeclared] = np.nan
    outside = (result < _bound(valid_min, raw, -np.inf)) | (result > _bound(valid_max, raw, np.inf))
    if outside.any():
        candidates = np.unique(result[outside])
        extremes = {*candidates[:3].tolist(), *candidates[-3:].tolist()}
        sentinels = outside & np.isin(result, [v for v in extremes if _looks_like_fill(v)])
        result[sentinels] = np.nan
        undeclared |= sentinels
        outside &= ~sentinels
    found = {"fill": is_fill, "undeclared_fill": undeclared, "out_of_range": outside}
    return result, {name: int(mask.sum()) for name, mask in found.items() if mask.any()}


def clean_series(
    time: ArrayLike,
    values: ArrayLike,
    *,
    fill: object = None,
    valid_min: object = None,
    valid_max: object = None,
    **labels: Any,
) -> Series:
    """A Series with `labels`, its `origin.cleaning` counting all that was done or found."""
    times = np.asarray(time, dtype="datetime64[ns]")
    masked, counts = mask_values(values, fill, valid_min, valid_max)
    timed = ~np.isnat(times)
    counts["bad_times"] = int((~timed).sum())
    counts["backward_steps"] = int((np.diff(times[timed]) < np.timedelta64(0, "ns")).sum())
    series = Series(times, masked, **labels)
    if counts["bad_times"]:
        series = series.rows(~np.isnat(series.time))
    if (series.time[1:] == series.time[:-1]).any():
        # Of rows with one time stamp, keep the first that is complete.
        order = np.lexsort((~series.complete, series.time))
        _, firsts = np.unique(series.time[order], return_index=True)
        counts["repeated_times"] = len(series) - len(firsts)
        series = series.rows(order[firsts])
    cleaning = {name: count for name, count in counts.items() if count}
    return series.replace(origin=dataclasses.replace(series.origin, cleaning=cleaning))


def _numbers(declared: Any) -> NDArray[np.float64]:
    """An attribute's numbers, be it a number, a list, text or absent."""
    try:
        return np.asarray([] if declared is None else declared).astype(np.float64).ravel()
    except (TypeError, ValueError):
        return np.array([])


def _equals_any(raw: NDArray[Any], fills: NDArray[np.float64]) -> NDArray[np.bool_]:
    found = np.zeros(raw.shape, dtype=bool)
    with np.errstate(over="ignore"):
        for fill in fills[np.isfinite(fills)]:
            if raw.dtype.kind != "f":
                found |= raw == fill
                continue
            # Either side may have been widened from float32: 999.9 is then 999.9000244.
            single = np.float32(fill)
            for spelling in {float(fill), float(single), float(str(single))}:
                found |= raw == raw.dtype.type(spelling)
    return found


def _bound(declared: object, raw: NDArray[Any], default: float) -> Any:
    bound = _numbers(declared)
    if bound.size == 1:
        return bound[0]
    fits = raw.ndim > 1 and bound.size == np.prod(raw.shape[1:])
    return bound.reshape(raw.shape[1:]) if fits else default


def _looks_like_fill(value: float) -> bool:
    digits = np.format_float_positional(np.float32(min(abs(value), 1e38)), trim="-")
    return abs(value) > 99 and bool(_SENTINEL.fullmatch(digits.replace(".", "")))
