import numpy as np
import pytest

from helioai_series import Series, interp_to


def minutes(*offsets):
    return np.datetime64("2020-01-01", "ns") + (np.array(offsets) * 60e9).astype("timedelta64[ns]")


GAPPED = Series(minutes(0, 1, 2, 52, 53, 54), [0, 1, 2, 52, 53, 54], "nT")


def test_nothing_is_invented_in_a_gap_or_outside_the_data():
    result = interp_to(GAPPED, minutes(-1, 0.5, 2, 25, 52, 53.5, 55))
    assert result.values == pytest.approx([np.nan, 0.5, 2, np.nan, 52, 53.5, np.nan], nan_ok=True)
    assert result.units == "nT"


def test_a_gap_is_bridged_on_request():
    assert interp_to(GAPPED, minutes(25), max_gap_s=3600).values == pytest.approx([25])


def test_a_long_run_of_fill_is_a_gap_too():
    values = np.column_stack([np.arange(12.0)] * 2)
    values[2:10, 1] = np.nan
    result = interp_to(Series(minutes(*range(12)), values), minutes(5.5))
    assert result.values[0] == pytest.approx([5.5, np.nan], nan_ok=True)


@pytest.mark.parametrize("rows", [[0, 1, 3], [0], []])
def test_a_gap_among_very_few_rows(rows):
    sparse = GAPPED.rows(np.array(rows, dtype=int))
    assert np.isnan(interp_to(sparse, minutes(25)).values).all()
