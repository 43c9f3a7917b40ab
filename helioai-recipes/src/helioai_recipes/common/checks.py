"""Pieces of the known-answer checks, which run on synthetic data or published tables."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from helioai_series import Origin, Result, Series

EPOCH = np.datetime64("2020-01-01T12:00:00", "ns")


def at(seconds: ArrayLike) -> NDArray[np.datetime64]:
    """Times counted from the epoch of the synthetic cases."""
    offsets: NDArray[np.timedelta64] = np.round(np.asarray(seconds) * 1e9).astype("timedelta64[ns]")
    return EPOCH + offsets


def synthetic(seconds: ArrayLike, values: ArrayLike, units: str, **labels: Any) -> Series:
    """A series marked as synthetic; a vector is in GSE unless told otherwise."""
    array = np.asarray(values, dtype=np.float64)
    if array.shape[1:] == (3,):
        labels.setdefault("frame", "GSE")
    origin = Origin("known-answer case", synthetic=True)
    return Series(at(seconds), array, units, origin=origin, **labels)


def compare(result: Result, case: str, **expected: tuple[Any, float]) -> str:
    """Require each named output to lie within (value, tolerance), and say what was compared."""
    if result.figures:
        import matplotlib.pyplot as plt

        for figure in result.figures:
            plt.close(figure)
    found = []
    for name, (value, tolerance) in expected.items():
        got = np.asarray(result[name])
        is_time = got.dtype.kind == "M"
        miss = (got - value) / np.timedelta64(1, "s") if is_time else got - np.asarray(value)
        line = f"{name} {_brief(got)} against {_brief(np.asarray(value))}"
        if not (miss.size and np.all(np.abs(miss) <= tolerance)):
            raise AssertionError(f"{case}: {line}, more than {tolerance:g} apart")
        found.append(line)
    return f"{case}: {'; '.join(found)}"


def _brief(value: NDArray[Any]) -> str:
    is_time = value.dtype.kind == "M"
    items = [str(x)[:19] if is_time else f"{x:.5g}" for x in value.ravel()]
    return f"({', '.join(items)})" if value.ndim else items[0]
