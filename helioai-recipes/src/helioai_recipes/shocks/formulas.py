"""A shock's normal and speed from its two states. Every function takes stacks of states too.

The equations are those of Schwartz (1998), ISSI SR-001, chapter 10.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from helioai_recipes.common import physics
from helioai_recipes.common.physics import Array, acute_angle, alfven_velocity, dot, unit

State = dict[str, Array]
"""Means by role: `B`, `V`, `N`, `T`, and the mean magnitudes `|B|` and `|V|`."""

TITLES = {
    "mixed_mode": "mixed mode, (ΔB × ΔV) × ΔB",
    "mixed_mode_1": "mixed mode 1, (B_up × ΔV) × ΔB",
    "mixed_mode_2": "mixed mode 2, (B_down × ΔV) × ΔB",
    "magnetic_coplanarity": "magnetic coplanarity, (B_down × B_up) × ΔB",
    "velocity_coplanarity": "velocity coplanarity, ΔV",
}


def methods_for(state: State) -> tuple[str, ...]:
    """The methods that this state has the quantities for."""
    return tuple(TITLES) if "V" in state else ("magnetic_coplanarity",)


def normal_by(method: str, up: State, down: State) -> Any:
    """The unit normal, of either sign."""
    field_jump = down["B"] - up["B"]
    # `across` is perpendicular to the plane that holds the normal and both fields.
    if method == "magnetic_coplanarity":
        across = np.cross(down["B"], up["B"])
    elif method == "velocity_coplanarity":
        return unit(down["V"] - up["V"])
    else:
        field = {"mixed_mode": field_jump, "mixed_mode_1": up["B"], "mixed_mode_2": down["B"]}
        across = np.cross(field[method], down["V"] - up["V"])
    return unit(np.cross(across, field_jump))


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


def mach_numbers(up: State, down: State, normal: Array, electron_k: float) -> dict[str, Any]:
    """The magnetosonic Mach number, against √(vA² + cs²), and that of the fast mode at θBn."""
    inflow = np.abs(signed_speed(up, down, normal) - dot(up["V"], normal))
    alfven = alfven_velocity(up["|B|"], np.abs(up["N"]))
    sound = physics.sound_speed(np.abs(up["T"]) + electron_k)
    fast = physics.fast_speed(alfven, sound, acute_angle(normal, up["B"]))
    return {"magnetosonic_mach": inflow / np.hypot(alfven, sound), "fast_mach": inflow / fast}


def residuals(up: State, down: State, normal: Array, electron_k: float) -> dict[str, Any]:
    """The jump of each conserved flux over its typical size, in the normal-incidence frame.

    Mass is left out, since the speed is chosen to conserve it. Electrons are adiabatic.
    """
    inflow = dot(up["V"], normal) - signed_speed(up, down, normal)
    frame = up["V"] - inflow[..., None] * normal
    sides = []
    for side in (up, down):
        flow, field = side["V"] - frame, side["B"]
        flow_n, field_n = dot(flow, normal), dot(field, normal)
        rho, tension = physics.ram_pressure(side["N"], 1.0), 2 * physics.magnetic_pressure(1.0)
        magnetic = tension * dot(field, field) / 2
        stress = (rho * flow_n)[..., None] * flow - tension * field_n[..., None] * field
        scale = np.abs(rho) * flow_n**2 + magnetic
        fluxes = {
            "normal_field": (field_n[..., None], side["|B|"]),
            "tangential_electric_field": (
                np.cross(normal, np.cross(flow, field)),
                np.abs(flow_n) * side["|B|"],
            ),
            "tangential_momentum": (np.cross(normal, stress), scale),
        }
        if "T" in side:
            electrons = electron_k * np.abs(side["N"] / up["N"]) ** (physics.GAMMA - 1)
            thermal = physics.thermal_pressure(side["N"], side["T"] + electrons)
            enthalpy = thermal * physics.GAMMA / (physics.GAMMA - 1) + 2 * magnetic
            energy = flow_n * (rho * dot(flow, flow) / 2 + enthalpy)
            energy -= tension * field_n * dot(flow, field)
            push = dot(stress, normal) + magnetic + thermal
            fluxes["normal_momentum"] = (push[..., None], scale + thermal)
            fluxes["energy"] = (energy[..., None], np.abs(energy))
        sides.append(fluxes)
    return {
        name: 2 * physics.norm(sides[1][name][0] - flux) / (size + sides[1][name][1])
        for name, (flux, size) in sides[0].items()
    }
