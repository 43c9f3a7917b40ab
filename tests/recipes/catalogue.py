"""The IPShocks list, whose rows hold both states and the published results."""

import numpy as np

from tests.support.shared import DATA


def ipshocks():
    lines = (DATA / "events/shocks.dat").read_text().splitlines()
    rows = np.array([line.replace(" ", "").split(",") for line in lines if line[0] != "#"])

    def numbers(*columns):
        return rows[:, list(columns)].astype(float).squeeze()

    up = {"|B|": numbers(8), "B": numbers(10, 12, 14), "V": numbers(28, 30, 32), "N": numbers(44)}
    down = {
        "|B|": numbers(16),
        "B": numbers(18, 20, 22),
        "V": numbers(36, 38, 40),
        "N": numbers(46),
    }
    published = {
        "spacecraft": rows[:, 6],
        "normal": numbers(64, 66, 68),
        "theta_bn": numbers(71),
        "shock_speed": numbers(73),
        "alfven_mach": numbers(75),
        "radial": numbers(79) == 1,
    }
    return up, down, published
