"""The words in which a recipe says what it needs and what it gives."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import numpy as np

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Time = np.datetime64
Interval = tuple[np.datetime64, np.datetime64]


@dataclass(frozen=True)
class Input:
    """Marks a data argument: `B: Annotated[Series, Input("magnetic_field", "nT", "vector")]`."""

    quantity: str
    """A name from `helioai_series.vocabulary`, such as `magnetic_field` or `density`; or `any`."""
    units: str | None = None
    """The data arrives in these units; None takes it as it is."""
    shape: Literal["scalar", "vector", "any"] = "any"
    frame: str | None = None
    """The frame that a vector must be in; by default that of the other vectors. With `any`, it
    stays in its own, known or not, which suits a vector that is used only for its size."""
    species: str | None = None
    description: str = ""
    or_magnitude: bool = False
    """For a vector: its magnitude alone, such as a speed, is let in too, as a scalar."""
    spacecraft: int = 1
    """Above 1, the input is a list of that many series, one for each spacecraft."""


@dataclass(frozen=True)
class Param:
    """Describes any other argument: `width: Annotated[float, Param("Window", "s")] = 60.0`."""

    description: str
    units: str = ""
    margin_s: float = 1800.0
    """For a `Time`: how much data is needed on either side of it."""
    found_by: str | None = None
    """For a `Time`: `recipe.output` that lists candidates when only the day is known.

    A day given for such a parameter arrives as a `datetime64[D]`, and not as its midnight.
    """


@dataclass(frozen=True)
class Output:
    units: str
    description: str
    aliases: tuple[str, ...] = ()
    """What people call it in a question."""


@dataclass(frozen=True)
class Value:
    """A result with its standard uncertainty, in the units of its `Output`."""

    value: Any
    uncertainty: Any = None
    units: str | None = None
    """Given only when the units follow from the data."""


@dataclass(frozen=True)
class Result:
    values: dict[str, Value]
    method: str = ""
    """One sentence on how these very values were obtained."""
    warnings: list[str] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)

    def __getitem__(self, name: str) -> Any:
        return self.values[name].value
