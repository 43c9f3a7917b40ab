"""Converts a recipe's inputs to what it declares, or refuses them. Done once, for all recipes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from helioai_series.declarations import Input
from helioai_series.errors import InputError
from helioai_series.series import Series
from helioai_series.vectors import components, stack


def admit(
    given: Mapping[str, Series | Sequence[Series]], declared: Mapping[str, Input]
) -> tuple[dict[str, Series], list[str]]:
    """The inputs by role, in the declared units and shapes and in one frame, with any warnings."""
    admitted = {}
    for role, data in given.items():
        try:
            admitted[role] = _converted(data, declared[role])
        except InputError as error:
            raise InputError(f"{role} cannot be used: {error}.", role) from None
    vectors = {
        role: data
        for role, data in admitted.items()
        if declared[role].shape == "vector" and data.values.ndim == 2
    }
    frames = {role: data.frame for role, data in vectors.items()}
    wanted = {declared[role].frame for role in vectors} - {None}
    if len({*frames.values(), *wanted}) > 1:
        listed = ", ".join(
            f"{role} in {frame or 'no stated frame'}" for role, frame in frames.items()
        )
        raise InputError(f"The vectors must share one frame, but are {listed}.", list(frames)[-1])
    return admitted, []


def _converted(data: Series | Sequence[Series], need: Input) -> Series:
    series = data if isinstance(data, Series) else stack(data)
    if need.shape == "vector" and not (need.or_magnitude and series.values.ndim == 1):
        series = series.replace(values=components(series.values))
    elif need.shape == "scalar" and series.values.ndim != 1:
        raise InputError(f"a scalar is needed, but the values have shape {series.values.shape}")
    return series if need.units is None else series.to(need.units)
