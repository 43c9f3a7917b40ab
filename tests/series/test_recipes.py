import json
from typing import Annotated, Literal

import numpy as np
import pytest

from helioai_series import (
    Input,
    InputError,
    Interval,
    Output,
    Param,
    Result,
    Series,
    Time,
    Value,
    recipe,
)

FIELD = Series(np.array(["2020-01-01"], "datetime64[ns]"), [[3, 4, 0]], "nT", "GSE")


@recipe(reference="A stranger (2020)", outputs={"seen": Output("nT", "The parameters", ("echo",))})
def echo(
    B: Annotated[Series, Input("magnetic_field", "nT", "vector", "GSE")],
    when: Annotated[Time | None, Param("An instant", found_by="finder.times")] = None,
    window: Interval | None = None,
    epochs: list[Time] | None = None,
    width: float = 1.0,
    count: int = 1,
    side: Literal["left", "right"] = "left",
    flag: bool = False,
) -> Result:
    """Echoes.

    At length.
    """
    return Result({"seen": Value(locals())})


def test_parameters_arrive_typed():
    result = echo(FIELD, "2020-01-01T01:00", ["2020", "2021"], ["2020-032"], "2.5", 3.0)
    seen = result["seen"]
    assert seen["when"] == np.datetime64("2020-01-01T01:00")
    assert seen["window"] == (np.datetime64("2020-01-01"), np.datetime64("2021-01-01"))
    assert (seen["epochs"], seen["width"]) == ([np.datetime64("2020-02-01")], 2.5)
    assert isinstance(seen["count"], int)
    assert result.values["seen"].units == "nT"


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"when": "noon"}, "Bad when"),
        ({"window": "2020"}, r"\[start, stop\]"),
        ({"window": ["2021", "2020"]}, "swap"),
        ({"epochs": "2020-01-01"}, "Give a list"),
        ({"width": "nan"}, "finite"),
        ({"count": 1.5}, "whole number"),
        ({"count": float("inf")}, "whole number"),
        ({"side": "up"}, "left, right"),
        ({"flag": "no"}, "true or false"),
        ({"widht": 2}, "its parameters when, window"),
        ({"B": None}, "missing a required argument: 'B'"),
    ],
)
def test_bad_parameters(params, cause):
    with pytest.raises(InputError, match=cause):
        echo(**{"B": FIELD} | params)


def test_the_declaration_is_plain_data():
    described = json.loads(json.dumps(echo.describe()))
    assert described["summary"] == "Echoes."
    assert list(described["inputs"]) == ["B"]
    assert described["inputs"]["B"]["required"]
    types = [param["type"] for param in described["params"].values()]
    assert types == ["time", "interval", "times", "number", "integer", "choice", "flag"]
    assert described["params"]["when"]["found_by"] == "finder.times"
    assert echo.check is None


def test_without_a_reference_a_recipe_does_not_load():
    with pytest.raises(ValueError, match="must cite a reference"):
        recipe(reference=" ", outputs={})(lambda: Result({}))


def test_an_undeclared_output_is_named():
    with pytest.raises(TypeError, match="declare the outputs extra"):
        recipe(reference="A stranger", outputs={})(lambda: Result({"extra": Value(1)}))()
