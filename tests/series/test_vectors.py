import numpy as np
import pytest

from helioai_series import InputError, Series, magnitude
from helioai_series.vectors import stack

TIME = np.array(["2020-01-01T00:00", "2020-01-01T00:01"], "datetime64[ns]")


def part(name, value, frame="GSE", units="nT"):
    return Series(TIME, [value, value], units, frame, name=name)


@pytest.mark.parametrize("vector", [[3, 4, 0], [3, 4, 0, 5], [5, 3, 4, 0]])
def test_magnitude(vector):
    assert magnitude([vector]) == [5]


def test_one_missing_component_leaves_no_magnitude():
    assert np.isnan(magnitude([[3, np.nan, 4]])).all()


def test_omni_gives_one_bx_for_gse_and_gsm():
    vector = stack([part("BX_GSE", 1), part("BY_GSM", 2, "GSM"), part("BZ_GSM", 3e3, "GSM", "pT")])
    assert vector.frame == "GSM"
    assert vector.values[0] == pytest.approx([1, 2, 3])


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([part("Bx", 1), part("By", 2)], "exactly three"),
        ([part("Bx", 1), part("By", 2), part("Bz", 3, "GSM")], "different frames"),
        ([part("Bx", 1), part("Bz", 2), part("By", 3)], "not as x, y, z"),
        ([part("Vp", 1)] * 3, "same series"),
    ],
)
def test_components_that_make_no_vector(parts, cause):
    with pytest.raises(InputError, match=cause):
        stack(parts)
