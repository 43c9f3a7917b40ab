"""Constants (CODATA 2022) and plasma formulas, in nT, cm^-3, K, km/s and nPa."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

MU_0 = 1.25663706127e-6
EPSILON_0 = 8.8541878188e-12
BOLTZMANN = 1.380649e-23
CHARGE = 1.602176634e-19
LIGHT_SPEED = 299_792_458.0
PROTON_KG = 1.67262192595e-27
ELECTRON_KG = 9.1093837139e-31
ALPHA_KG = 6.6446573450e-27
AMU_KG = 1.66053906892e-27
GAMMA = 5 / 3
KELVIN_PER_EV = CHARGE / BOLTZMANN
# The solar wind's electrons at 1 au, whatever its protons do: Newbury et al. (1998), JGR 103, 9553.
ELECTRON_TEMPERATURE_K = 1.41e5


def alfven_velocity(field: Any, density: Any, mass_kg: float = PROTON_KG) -> Any:
    return field * 1e-12 / np.sqrt(MU_0 * density * 1e6 * mass_kg)


def sound_speed(temperature: Any) -> Any:
    """For the sum of the proton and electron temperatures."""
    return np.sqrt(GAMMA * BOLTZMANN * temperature / PROTON_KG) / 1e3


def fast_speed(alfven: Any, sound: Any, angle_deg: Any) -> Any:
    """The phase speed of the fast mode at an angle to the field."""
    total = alfven**2 + sound**2
    along = 2 * alfven * sound * np.cos(np.radians(angle_deg))
    return np.sqrt((total + np.sqrt(np.maximum(total**2 - along**2, 0))) / 2)


def magnetic_pressure(field: Any) -> Any:
    return field**2 * 1e-9 / (2 * MU_0)


def thermal_pressure(density: Any, temperature: Any) -> Any:
    return density * 1e15 * BOLTZMANN * temperature


def ram_pressure(density: Any, speed: Any) -> Any:
    return density * 1e21 * PROTON_KG * speed**2


def norm(vectors: Any) -> Any:
    return np.linalg.norm(vectors, axis=-1)


def dot(first: Any, second: Any) -> Any:
    return np.sum(first * second, axis=-1)


def unit(vectors: Any) -> Any:
    """NaN for a vector of no length."""
    with np.errstate(invalid="ignore", divide="ignore"):
        return vectors / norm(vectors)[..., None]


def acute_angle(first: Any, second: Any) -> Any:
    """The angle between two lines, from 0 to 90 degrees."""
    return np.degrees(np.arctan2(norm(np.cross(first, second)), np.abs(dot(first, second))))


def size_of(values: Array) -> Array:
    """The magnitudes of samples that are vectors, or that are magnitudes already."""
    return np.asarray(norm(values)) if values.ndim == 2 else np.abs(values)
