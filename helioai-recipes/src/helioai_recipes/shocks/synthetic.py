"""A synthetic fast shock whose two states obey the jump conditions of ideal MHD exactly."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from helioai_recipes.common import physics
from helioai_recipes.common.checks import synthetic
from helioai_recipes.common.physics import GAMMA, Array
from helioai_series import Series

_UNITS = {"B": "nT", "V": "km/s", "N": "cm^-3", "T": "K"}
_NOISE = {"B": 0.2, "V": 2.0, "N": 0.15, "T": 3000.0}


@dataclass(frozen=True)
class KnownShock:
    """`speed` is along `normal`, which points upstream. The electrons are cold."""

    upstream: dict[str, Array]
    downstream: dict[str, Array]
    normal: Array
    speed: float
    alfven_mach: float

    def series(
        self, seed: int = 0, noise: float = 1.0, cadence_s: float = 10.0, span_s: float = 1800.0
    ) -> dict[str, Series]:
        """B, V, N and T with white noise, as a spacecraft sees the shock pass at `EPOCH`."""
        random = np.random.default_rng(seed)
        seconds = np.arange(-span_s + cadence_s / 2, span_s, cadence_s)
        ahead = (seconds < 0) == (self.speed > 0)
        data = {}
        for role, units in _UNITS.items():
            values = np.array([self.downstream[role], self.upstream[role]])[ahead.astype(int)]
            values += noise * _NOISE[role] * random.standard_normal(values.shape)
            data[role] = synthetic(seconds, values, units)
        return data


def known_shock(
    theta_bn: float = 60.0,
    compression: float = 2.5,
    normal: ArrayLike = (-0.8, 0.6, 0.0),
    flow: ArrayLike = (-400.0, 0.0, 0.0),
) -> KnownShock:
    """The shock into 5 nT, 5 cm^-3 and 1e5 K. A normal against a fast flow gives a reverse one."""
    from scipy.optimize import brentq

    field, density, temperature, r = 5.0, 5.0, 1e5, compression
    n = physics.unit(np.asarray(normal, dtype=float))
    tangent = physics.unit(np.cross([0.1, 0.2, 1.0], n))
    cos, sin = np.cos(np.radians(theta_bn)), np.sin(np.radians(theta_bn))
    # Speeds are in upstream Alfvén speeds, and pressures in B²/μ0.
    pressure = physics.thermal_pressure(density, temperature) / physics.magnetic_pressure(field) / 2

    def behind(mach: float) -> tuple[float, float, float]:
        across = sin * r * (mach**2 - cos**2) / (mach**2 - r * cos**2)
        heated = pressure + mach**2 * (1 - 1 / r) - (across**2 - sin**2) / 2
        return across, cos * (across - sin) / mach, heated

    def energy_excess(mach: float) -> float:
        across, kick, heated = behind(mach)
        enthalpy = GAMMA / (GAMMA - 1)
        inflow = mach**2 / 2 + enthalpy * pressure + sin**2
        outflow = (mach**2 / r**2 + kick**2) / 2 + (enthalpy * heated + across**2) / r
        return float(outflow - cos * across * kick / mach - inflow)

    mach = brentq(energy_excess, np.sqrt(r) * cos + 1e-6, 100.0)
    across, kick, heated = behind(mach)
    alfven, velocity = physics.alfven_velocity(field, density), np.asarray(flow, dtype=float)
    jump = alfven * (mach * (1 - 1 / r) * n - kick * tangent)
    upstream = field * (cos * n + sin * tangent), velocity, density, temperature
    hot = temperature * heated / pressure / r
    downstream = field * (cos * n + across * tangent), velocity + jump, density * r, hot
    first, second = (
        dict(zip(_UNITS, map(np.asarray, state), strict=True)) for state in (upstream, downstream)
    )
    return KnownShock(first, second, n, float(velocity @ n + mach * alfven), float(mach))
