"""What holds for every shipped recipe, and the tools that run them."""

import json
import subprocess
import sys
import warnings

import numpy as np
import pytest

from helioai_recipes.common.checks import compare
from helioai_series import Result, Value
from tests.recipes.cases import CASES
from tests.recipes.library import RECIPES
from tests.support.shared import ROOT


@pytest.mark.parametrize("name", RECIPES)
def test_the_known_answer_check_passes_and_its_figure_renders(name, monkeypatch):
    monkeypatch.setattr(
        "matplotlib.pyplot.close", lambda figure: figure == "all" or figure.canvas.draw()
    )
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        assert " against " in RECIPES[name].check()
    monkeypatch.undo()


@pytest.mark.parametrize("got", [1.2, np.nan, []])
def test_a_check_can_fail(got):
    with pytest.raises(AssertionError, match="against 1"):
        compare(Result({"x": Value(got)}), "A case", x=(1, 0.1))


@pytest.mark.parametrize("name", RECIPES)
def test_each_is_described_and_documented(name):
    described = json.loads(json.dumps(RECIPES[name].describe()))
    assert described["summary"].endswith(".")
    assert f"`{name}`" in (ROOT / "docs/recipes.md").read_text()


@pytest.mark.parametrize("name", [name for name in CASES if name != "shock_timing_2sc"])
def test_a_figure_of_synthetic_data_says_so(name):
    inputs, params, _ = CASES[name](0)
    (figure,) = RECIPES[name](**inputs, **params).figures
    assert figure.get_supxlabel().startswith("SYNTHETIC")


def imported_by(code):
    script = f"import sys; {code}; print(*sys.modules)"
    done = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    )
    return set(done.stdout.split())


def test_announcing_needs_no_numpy():
    assert "numpy" not in imported_by("import helioai_recipes.plugin as p; p.helioai_tools()")


def test_recipes_need_no_core_and_load_nothing_slow():
    modules = ", ".join({recipe.function.__module__ for recipe in RECIPES.values()})
    assert not {"helioai", "scipy", "astropy", "matplotlib"} & imported_by(f"import {modules}")
