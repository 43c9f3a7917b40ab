"""Time series that carry their units, frame and origin, and the recipe declaration.

A plain library: it needs nothing else of HelioAI, and exported notebooks embed its source.
"""

from helioai_series.declarations import Input, Interval, Output, Param, Result, Time, Value
from helioai_series.errors import InputError
from helioai_series.recipes import Recipe, recipe
from helioai_series.resample import interp_to
from helioai_series.series import Axis, Origin, Series
from helioai_series.vectors import magnitude

__all__ = [
    "Axis",
    "Input",
    "InputError",
    "Interval",
    "Origin",
    "Output",
    "Param",
    "Recipe",
    "Result",
    "Series",
    "Time",
    "Value",
    "interp_to",
    "magnitude",
    "recipe",
]
