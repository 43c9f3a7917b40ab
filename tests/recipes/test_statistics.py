import numpy as np
import pytest
from scipy import signal

from helioai_recipes.common.checks import at, synthetic
from helioai_series import InputError
from tests.recipes import cases
from tests.recipes.library import RECIPES

approx = pytest.approx
spectrum, wavelet = RECIPES["power_spectrum"], RECIPES["wavelet_spectrogram"]
superposed, fill_values = RECIPES["superposed_epoch"], RECIPES["fill_values"]
SECONDS = np.arange(4096.0)


def white(seed=0):
    return synthetic(SECONDS / 4, np.random.default_rng(seed).normal(0, 2, 4096), "nT")


def test_without_gaps_the_spectrum_is_scipys():
    frequency, psd = signal.welch(white().values, 4, nperseg=512, detrend="linear")
    result = spectrum(white(), segment_s=128)
    assert result["frequency"] == approx(frequency[1:])
    assert result["psd"] == approx(psd[1:])
    assert (result["total_power"], result.values["psd"].units) == (approx(4, rel=0.05), "nT^2/Hz")


@pytest.mark.parametrize("frequency", [0.004, 0.0937, 0.4])
def test_a_tenth_of_a_picotesla(frequency):
    result = spectrum(synthetic(SECONDS, 1e-4 * np.sin(2 * np.pi * frequency * SECONDS), "nT"))
    assert result["total_power"] == approx(5e-9, rel=0.02)
    assert result["peak_power"] == approx(5e-9, rel=0.03)
    assert result["peak_frequency"] == approx(frequency, rel=0.02)


def test_noise_has_no_peak():
    noises = [white(seed) for seed in range(6)] + [cases.turbulence(s)[0]["data"] for s in range(6)]
    assert not any("peak_frequency" in spectrum(noise).values for noise in noises)


def test_missing_rows_fill_and_a_spike_leave_the_index():
    field = cases.turbulence(0)[0]["data"]
    field.values[300] += 1e3
    field.values[1500:1600] = np.nan
    result = spectrum(field.rows(np.abs(np.arange(2048) - 800) > 100))
    assert result["spectral_index"] == approx(-5 / 3, abs=0.12)


def test_a_spectral_break_is_warned_of():
    smooth = signal.lfilter([1], [1, -0.9], white().values)
    assert "no single power law" in spectrum(synthetic(SECONDS, smooth, "nT")).warnings[0]


@pytest.mark.parametrize("recipe", [spectrum, wavelet])
def test_what_has_no_spectrum(recipe):
    broken = white()
    broken.values[np.arange(4096) % 200 >= 20] = np.nan
    for data, cause in (
        (broken, "too broken|nearly all"),
        (white().rows(slice(20)), "at least 64"),
        (synthetic(SECONDS, np.ones(4096), "nT"), "constant"),
        (synthetic(SECONDS, np.ones((4096, 8)), "nT"), "give component"),
    ):
        with pytest.raises(InputError, match=cause):
            recipe(data)


def test_the_wavelet_has_the_density_of_white_noise_and_is_blank_in_a_gap():
    noise = white()
    noise.values[2000:2200] = np.nan
    power = wavelet(noise, band=[0.2, 1.0])["spectrogram"]
    # A variance of 4 nT², spread evenly up to 2 Hz.
    assert np.nanmean(power.values) == approx(2, rel=0.1)
    assert np.isnan(power.between(at(500), at(549)).values).all()


def test_normalised_time_aligns_events_of_any_length():
    marks = np.array([[0, 40, 200], [300, 380, 420], [500, 560, 900]]) * 3600
    seconds = np.arange(-10, 1000, 0.25) * 3600
    data = synthetic(seconds, np.interp(seconds, marks.ravel(), [0, -100, 0] * 3), "nT")
    result = superposed(data, phases=at(marks), steps_per_phase=10)
    assert result["minimum_lag"] == 1
    assert result["curve"][[2, 5, 15]] == approx([-20, -50, -50], abs=0.5)


def test_epochs_without_data_are_counted_and_too_few_refused():
    inputs, params, _ = cases.storms(0)
    result = superposed(**inputs, epochs=[*params["epochs"], "1999-01-01"])
    assert result["event_count"] == 20
    assert "1 of the 21 events" in result.warnings[0]
    with pytest.raises(InputError, match="Only 2 event"):
        superposed(**inputs, epochs=params["epochs"][:2])


def test_a_hidden_fill_is_named_and_a_large_value_is_kept():
    result = fill_values(synthetic(range(4), [400, np.float32(99999.9), 420, 410], "km/s"))
    assert result["suspects"] == [99999.9]
    assert "mean" not in result.values
    hot = fill_values(synthetic(range(3), [99093, 100000, 9999999], "K"), fill=[9999999])
    assert (hot["suspects"], hot["mean"], hot["masked"]) == ([], 99546.5, 1)


def test_rows_without_measurements():
    result = fill_values(synthetic(range(3), [-1e31] * 3, "cm^-3"))
    assert (result["missing_pct"], result["masked"]) == (100, 3)
    assert "no valid data" in result.warnings[-1]


def test_a_step_that_dominates_the_spectrum_is_warned_of():
    stepped = synthetic(SECONDS, white().values + 200 * (SECONDS > 2000), "nT")
    assert any("not stationary" in text for text in spectrum(stepped).warnings)
