"""Several spacecraft: their positions, and the shape of their tetrahedron."""

from __future__ import annotations

from typing import Any

import numpy as np

from helioai_recipes.common.physics import Array
from helioai_series import Input, InputError, Series, Time
from helioai_series.times import iso
from helioai_series.transforms import position_at
from helioai_series.units import convert

_FLAT, _POOR = 0.01, 0.2


def positions_input(count: int) -> Input:
    return Input("position", "km", "vector", "GSE", description="One for each", spacecraft=count)


def located(orbit: Series, time: Time, role: str = "R") -> Array:
    where = position_at(orbit, np.array([time]))[0]
    if not np.isfinite(where).all():
        raise InputError(f"{role} has no position at {iso(time)}; fetch a longer interval.", role)
    return np.asarray(where)


def positions_at(
    orbits: list[Series] | None, numbers: list[list[float]] | None, units: str, times: list[Time]
) -> Array:
    """Each spacecraft's GSE position in km at its own time, from data or from numbers."""
    if orbits is not None and numbers is None:
        return np.array([located(orbit, time) for orbit, time in zip(orbits, times, strict=True)])
    if orbits is not None or numbers is None or [len(row) for row in numbers] != [3] * len(times):
        raise InputError(
            f"Give either the input R, or positions as {len(times)} rows of [x, y, z]."
        )
    return convert(numbers, units, "km")


def tetrahedron(positions: Array, warnings: list[str]) -> dict[str, Any]:
    """Elongation and planarity (Robert et al. 1998, ISSI SR-001, ch. 13). Refuses a flat one."""
    long, middle, short = np.linalg.svd(positions - positions.mean(axis=0), compute_uv=False)
    if not short > _FLAT * long:
        raise InputError("The four spacecraft lie in one plane, so they resolve nothing across it.")
    shape = {"elongation": float(1 - middle / long), "planarity": float(1 - short / middle)}
    if short < _POOR * long:
        warnings.append(
            f"The tetrahedron is poor (elongation {shape['elongation']:.2f}, planarity "
            f"{shape['planarity']:.2f}), which magnifies errors along its short axis."
        )
    return shape
