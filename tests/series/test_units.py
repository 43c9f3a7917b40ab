import pytest

from helioai_series import InputError
from helioai_series.units import canonical, convert, convertible


@pytest.mark.parametrize(
    ("usual", "spellings"),
    [
        ("cm^-3", ["#/cc", "n/cc", "cm^{-3}", "cm-3", "cm⁻³", "cm!U-3!N", "per cc", "1/cm^3"]),
        ("km/s", ["Km/s", "km/sec", "km s^-1", "km/s (All Qs)"]),
        ("K", ["degK", "Kelvin", "Deg K"]),
        ("nT", ["nT (1min)", "nT GSE", "gamma"]),
        ("Re", ["RE", "R_E", "Earth radii"]),
        (None, ["", " ", "N/A", "none", None]),
    ],
)
def test_spellings(usual, spellings):
    assert [canonical(text) for text in spellings] == [usual] * len(spellings)


@pytest.mark.parametrize(
    ("source", "target", "factor"),
    [
        ("Re", "km", 6371.2),
        ("AU", "km", 149_597_870.7),
        ("eV", "K", 11_604.518),
        ("m^-3", "#/cc", 1e-6),
        ("pT", "nT", 1e-3),
        ("gauss", "nT", 1e5),
    ],
)
def test_conversions(source, target, factor):
    assert convertible(source, target)
    assert convert(2, source, target) == pytest.approx(2 * factor)


# astropy would read Rs and Rm, radii of planets, as 1e27 seconds and metres.
@pytest.mark.parametrize("source", [None, "Rs", "Rm", "blips", "nT", "km (x10)"])
def test_what_is_no_length_is_refused(source):
    assert not convertible(source, "km")
    with pytest.raises(InputError):
        convert(1, source, "km")
