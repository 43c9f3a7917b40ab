"""A shock's normal and speed from its two states. Every function takes stacks of states too.

The equations are those of Schwartz (1998), ISSI SR-001, chapter 10.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from helioai_recipes.common.physics import Array, acute_angle, alfven_velocity, dot, unit

State = dict[str, Array]
"""Means by role: `B`, `V`, `N`, `T`, and the mean magnitudes `|B|` and `|V|`."""

TITLES = {
    "mixed_mode": "mixed mode, (ΔB × ΔV) × ΔB",
    "mixed_mode_1": "mixed mode 1, (B_up × ΔV) × ΔB",
    "mixed_mode_2": "mixed mode 2, (B_down × ΔV) × ΔB",
    "magnetic_coplanarity": "magnetic coplanarity, (B_down × B_up) × ΔB",
    "velocity_coplanarity": "velocity coplanarity, ΔV",
    "minimum_variance": "minimum variance of B across the shock",
}


def normals(up: State, down: State) -> dict[str, Array]:
    """The unit normal by each method that the states allow, of either sign."""
    field_jump = down["B"] - up["B"]
    # Each of these is perpendicular to the plane that holds the normal and both fields.
    across = {"magnetic_coplanarity": np.cross(down["B"], up["B"])}
    if "V" not in up:
        return {name: unit(np.cross(vector, field_jump)) for name, vector in across.items()}
    flow_jump = down["V"] - up["V"]
    across = {
        "mixed_mode": np.cross(field_jump, flow_jump),
        "mixed_mode_1": np.cross(up["B"], flow_jump),
        "mixed_mode_2": np.cross(down["B"], flow_jump),
    } | across
    found = {name: unit(np.cross(vector, field_jump)) for name, vector in across.items()}
    return found | {"velocity_coplanarity": unit(flow_jump)}


def signed_speed(up: State, down: State, normal: Array) -> Any:
    """The speed along `normal` in the spacecraft frame, from the conservation of mass."""
    flux_jump = down["N"] * dot(down["V"], normal) - up["N"] * dot(up["V"], normal)
    with np.errstate(invalid="ignore", divide="ignore"):
        return flux_jump / (down["N"] - up["N"])


def parameters(up: State, down: State, normal: Array) -> dict[str, Any]:
    """θBn and the ratios, and with `V` and `N` the speed and the Alfvén Mach number."""
    found = {
        "theta_bn": acute_angle(normal, up["B"]),
        "shock_normal": normal,
        "b_ratio": down["|B|"] / up["|B|"],
    }
    if "N" in up:
        found["density_ratio"] = down["N"] / up["N"]
    if "N" in up and "V" in up:
        speed = signed_speed(up, down, normal)
        inflow = np.abs(speed - dot(up["V"], normal))
        found["shock_speed"] = np.abs(speed)
        found["alfven_mach"] = inflow / alfven_velocity(up["|B|"], np.abs(up["N"]))
    return found
