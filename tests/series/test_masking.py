import numpy as np
import pytest

from helioai_series import Axis
from helioai_series.masking import clean_series, mask_values

NAN = np.nan


def seconds(*offsets):
    return np.datetime64("2020-01-01", "ns") + np.array(offsets, dtype="timedelta64[s]")


@pytest.mark.parametrize(
    ("values", "fill", "expected"),
    [
        ([5, -1e31, 7], -1e31, [5, NAN, 7]),
        ([400, 99999.9], [99999.9], [400, NAN]),
        ([99093.0], 9999999, [99093]),
        (np.float32([1, 999.9]), 999.9, [1, NAN]),
        (np.float32([1, 999.9]).astype(float), 999.9, [1, NAN]),
        ([1, 999.9], float(np.float32(999.9)), [1, NAN]),
        (np.int16([1, -32768]), -32768, [1, NAN]),
        (np.uint8([1, 255]), -1e31, [1, 255]),
        (np.int32([2147483646, 2147483647]), 2147483647, [2147483646, NAN]),
        ([1, NAN], None, [1, NAN]),
        ([1, NAN], [NAN], [1, NAN]),
        ([1, NAN], "none", [1, NAN]),
        ([1, -1e30], "-1.0E30", [1, NAN]),
        (np.float32([1, -1e31]), None, [1, NAN]),
    ],
)
def test_fill_is_masked_and_nothing_else(values, fill, expected):
    np.testing.assert_array_equal(mask_values(values, fill)[0], expected)


def test_a_value_out_of_range_is_counted_and_kept():
    values, counts = mask_values([[1, 2, 300]], -1e31, valid_max=[100, 100, 100])
    assert values.tolist() == [[1, 2, 300]]
    assert counts == {"out_of_range": 1}


def test_a_sentinel_out_of_range_is_fill_that_was_not_declared():
    values, counts = mask_values(np.float32([400, 99999.9, 1e5, 2100]), -1e31, 0, 2000)
    np.testing.assert_array_equal(values, [400, NAN, NAN, 2100])
    assert counts == {"undeclared_fill": 2, "out_of_range": 1}


def test_times_values_and_axes_are_sorted_together():
    energy = Axis("energy", np.array([[0.0], [3], [1], [2]]), "eV", time_dependent=True)
    series = clean_series(seconds(0, 3, 1, 2), [[10], [13], [11], [12]], axes=(energy,))
    assert series.values.ravel().tolist() == [10, 11, 12, 13]
    assert series.axes[0].values.ravel().tolist() == [0, 1, 2, 3]
    assert series.origin.cleaning == {"backward_steps": 1}


def test_of_repeated_times_the_measured_row_is_kept():
    series = clean_series(seconds(0, 1, 1, 2), [5, -1e31, 6, 7], fill=-1e31)
    assert series.values.tolist() == [5, 6, 7]
    assert series.cadence_s == 1


def test_a_row_with_no_time_is_dropped_and_its_neighbours_are_sorted():
    time = seconds(2, 0, 1)
    time[1] = np.datetime64("NaT")
    series = clean_series(time, [12, 99, 11])
    assert series.values.tolist() == [11, 12]
    assert series.origin.cleaning["bad_times"] == 1
