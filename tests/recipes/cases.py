"""Synthetic cases of known truth. Each gives (inputs, parameters, true outputs) for a seed."""

import numpy as np

from helioai_recipes.common.checks import EPOCH, at, synthetic
from helioai_recipes.shocks.synthetic import known_shock

NORMAL = np.array([0.6, 0.0, 0.8])
ALONG = np.array([0.0, 1.0, 0.0])
CORNERS = 40.0 * np.array([[1, 1, 1], [1, -1, -1], [-1, 1, -1], [-1, -1, 1]])
SHOCK = known_shock()


def red_noise(random, shape, memory=0.6):
    """Of unit variance, with each sample correlated to the last, as real fluctuations are."""
    from scipy.signal import lfilter

    white = random.standard_normal((shape[0] + 30, *shape[1:]))
    return lfilter([np.sqrt(1 - memory**2)], [1, -memory], white, axis=0)[30:]


def shock(seed):
    random, data = np.random.default_rng(seed), SHOCK.series(noise=0, span_s=900)
    sizes = {"B": 0.3, "V": 3, "N": 0.2, "T": 4000}
    noisy = {
        role: one.replace(values=one.values + sizes[role] * red_noise(random, one.values.shape))
        for role, one in data.items()
    }
    truth = {
        "theta_bn": 60,
        "shock_speed": SHOCK.speed,
        "density_ratio": 2.5,
        "alfven_mach": SHOCK.alfven_mach,
    }
    return noisy, {"shock_time": EPOCH}, truth


def shock_search(seed):
    data = shock(seed)[0]
    return {role: data[role] for role in "BVN"}, {}, {}


def _rotation(random, count=120):
    phase = np.linspace(-1.4, 1.4, count)
    across = np.cross(NORMAL, ALONG)
    field = 30 * (np.outer(np.sin(phase), ALONG) + np.outer(np.cos(phase), across)) + 4 * NORMAL
    return np.arange(count), field, field + 0.7 * red_noise(random, field.shape)


def current_sheet(seed):
    seconds, _, field = _rotation(np.random.default_rng(seed))
    return {"B": synthetic(seconds, field, "nT")}, {}, {"b_normal": 4, "normal": NORMAL}


def alfvenic(seed):
    random = np.random.default_rng(seed)
    seconds, field, _ = _rotation(random)
    flow = np.array([-150, 80, 20]) + 0.8 * 21.812 * field / 3 + 8 * red_noise(random, field.shape)
    data = {
        "B": synthetic(seconds, field, "nT"),
        "V": synthetic(seconds, flow, "km/s"),
        "N": synthetic(seconds, np.full(len(seconds), 9), "cm^-3"),
    }
    return data, {}, {"walen_slope": 0.8, "ht_velocity": [-150, 80, 20]}


def balanced(seed):
    random, seconds = np.random.default_rng(seed), np.arange(-200, 200)
    field = np.outer(np.where(seconds < 0, 50, 25), ALONG) + red_noise(random, (400, 3))
    # 50 nT exerts the pressure of 10 cm^-3 at 620.86 eV.
    density = np.where(seconds < 0, 2.5, 10) * (1 + 0.03 * red_noise(random, (400,)))
    data = {
        "B": synthetic(seconds, field, "nT"),
        "N": synthetic(seconds, density, "cm^-3"),
        "T": synthetic(seconds, np.full(400, 620.86), "eV"),
    }
    return data, {}, {"pressure_ratio": 1}


def four_crossings(seed):
    random, seconds = np.random.default_rng(seed), np.arange(-20, 20, 0.1)
    fields = [
        np.outer(20 * np.tanh((seconds - r @ NORMAL / 50) / 2), ALONG)
        + 0.5 * red_noise(random, (400, 3))
        for r in CORNERS
    ]
    data = {
        "B": [synthetic(seconds, field, "nT") for field in fields],
        "R": [synthetic([-60, 0, 60], [r] * 3, "km") for r in CORNERS],
    }
    return data, {}, {"speed": 50, "normal": NORMAL}


def offset_magnetometers(seed):
    random = np.random.default_rng(seed)
    fields = [0.02 * (r @ NORMAL) * ALONG + random.normal(0, 0.1, 3) for r in CORNERS]
    data = {
        "B": [synthetic(range(8), [field] * 8, "nT") for field in fields],
        "R": [synthetic([-60, 0, 60], [r] * 3, "km") for r in CORNERS],
    }
    # 1 nT/km is 795.77 nA/m².
    return data, {}, {"mean_current": 795.77 * 0.02 * np.cross(NORMAL, ALONG)}


def two_crossings(seed):
    random, apart = np.random.default_rng(seed), np.array([-1e6, 4e5, 1e5])
    guess = SHOCK.normal + np.radians(3) * random.standard_normal(3)
    times = at(np.array([0, SHOCK.normal @ apart / 500]) + random.normal(0, 10, 2))
    params = {"shock_times": times, "positions": [[0, 0, 0], apart], "normal": guess}
    return {}, params | {"normal_error": 3}, {"shock_speed": 500}


def turbulence(seed):
    random, frequency = np.random.default_rng(seed), np.fft.rfftfreq(8192)[1:, None]
    waves = random.standard_normal((4096, 3)) + 1j * random.standard_normal((4096, 3))
    field = np.fft.irfft(np.vstack([np.zeros(3), waves * frequency ** (-5 / 6)]), axis=0)[:2048]
    return {"data": synthetic(range(2048), field, "nT")}, {}, {"spectral_index": -5 / 3}


def storms(seed):
    random, hours = np.random.default_rng(seed), np.arange(2000)
    dips = random.normal(-80, 20, 20)[hours // 100] * np.exp(-np.abs(hours % 100 - 50) / 5)
    params = {"epochs": at(np.arange(50, 2000, 100) * 3600), "before_h": 3, "after_h": 3}
    return {"data": synthetic(hours * 3600, dips, "nT")}, params, {"at_epoch": -80}


def isotropic(seed):
    velocities = np.random.default_rng(seed).normal(0, 500, (1500, 3))
    data = {
        "V": synthetic(range(1500), velocities, "km/s"),
        "B": synthetic(range(1500), [5 * NORMAL] * 1500, "nT"),
    }
    return data, {}, {"anisotropy": 1, "mean_cosine": 0}


def plasma(seed):
    field = np.outer(10 + red_noise(np.random.default_rng(seed), (200,)), NORMAL)
    data = {"B": synthetic(range(200), field, "nT"), "N": synthetic(range(200), [4] * 200, "cm^-3")}
    return data, {}, {"alfven_speed": 21.812 * 10 / 2}


CASES = {
    "theta_bn": shock,
    "rankine_hugoniot": shock,
    "find_shocks": shock_search,
    "shock_timing_2sc": two_crossings,
    "timing_4sc": four_crossings,
    "mvab": current_sheet,
    "walen_test": alfvenic,
    "pressure_balance": balanced,
    "curlometer": offset_magnetometers,
    "power_spectrum": turbulence,
    "superposed_epoch": storms,
    "pitch_angle_dist": isotropic,
    "alfven_speed": plasma,
}
