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
    # A signalling NaN, as in some archives' padding, warns when it is widened.
    with np.errstate(invalid="ignore"):
        result = raw.astype(np.float64)
    is_fill = _equals_any(raw, _numbers(fill))
    undeclared = (_equals_any(raw, np.array(_STANDARD_FILLS)) | np.isinf(result)) & ~is_fill
    result[is_fill | undeclared] = np.nan
    outside = (result < _bound(valid_min, raw, -np.inf)) | (result > _bound(valid_max, raw, np.inf))
    if outside.any():
        sentinels = np.zeros_like(outside)
        for value in filter(_looks_like_fill, _extremes(result, outside)):
            sentinels |= outside & (result == value)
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
    untimed = np.isnat(times)
    counts["bad_times"] = int(untimed.sum())
    timed = times[~untimed] if counts["bad_times"] else times
    counts["backward_steps"] = int((timed[1:] < timed[:-1]).sum())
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


def guess_fills(values: NDArray[np.float64]) -> list[float]:
    """The fill values of a column that declares none: extremes such as 9999.99 or -999.

    Size alone proves nothing. A run of nines must recur or stand well apart from the other
    values, and a power of ten must stand far apart.
    """
    usable = np.isfinite(values) & (values > -1e29) & (values < 1e29)
    fills = []
    while usable.any():
        ends = (values.min(where=usable, initial=np.inf), values.max(where=usable, initial=-np.inf))
        found = next((float(end) for end in ends if _is_sentinel(end, values, usable)), None)
        if found is None:
            break
        fills.append(found)
        usable &= values != found
    return fills


def _is_sentinel(value: float, values: NDArray[np.float64], usable: NDArray[np.bool_]) -> bool:
    digits = np.format_float_positional(np.float32(abs(value)), trim="-").replace(".", "")
    if not _SENTINEL.fullmatch(digits):
        return False
    others = usable & (values != value) & ((values > 0) == (value > 0))
    nearest = max(values.max(where=others, initial=0.0), -values.min(where=others, initial=0.0))
    recurs = int((values == value).sum()) > 1
    if digits[0] == "1":
        return bool(abs(value) > 30 * nearest and (usable & (values != value)).any())
    if abs(value) < 999:
        return bool(len(digits) > 3 and recurs and abs(value) > 1.2 * nearest)
    return bool(abs(value) > 2 * nearest or (len(digits) > 3 and recurs))


def _extremes(values: NDArray[np.float64], among: NDArray[np.bool_]) -> set[float]:
    """The three least and the three greatest, found without a sorted copy."""
    found: set[float] = set()
    left = among.copy()
    for _ in range(3):
        if left.any():
            low = float(values.min(where=left, initial=np.inf))
            high = float(values.max(where=left, initial=-np.inf))
            found |= {low, high}
            left &= (values > low) & (values < high)
    return found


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
