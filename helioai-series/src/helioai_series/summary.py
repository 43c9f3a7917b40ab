"""The spread of a survey's results, in numbers and in a figure."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from helioai_series.plots import COLOURS, axis_label, credit
from helioai_series.series import Series

MOST_PANELS = 6
_MOST_ERROR_BARS = 200


def statistics(table: Series, units: Mapping[str, str]) -> Iterator[tuple[str, Any, str]]:
    """The name, value and units of each result's median and quartiles over the events."""
    for name, unit in units.items():
        values = _column(table, name)
        low, middle, high = np.percentile(values[np.isfinite(values)], [25, 50, 75])
        yield f"{name}_median", middle, unit
        yield f"{name}_quartiles", [low, high], unit


def plot_survey(table: Series, units: Mapping[str, str], title: str) -> None:
    """Each of the first results against time, beside its histogram."""
    import matplotlib.dates
    import matplotlib.pyplot as plt
    from matplotlib.ticker import MaxNLocator

    dates: Any = matplotlib.dates
    names = list(units)[:MOST_PANELS]
    figure, grid = plt.subplots(
        len(names),
        2,
        figsize=(8, 1.2 + 1.6 * len(names)),
        width_ratios=[3, 1],
        sharex="col",
        sharey="row",
        squeeze=False,
        layout="constrained",
    )
    few = len(table) <= _MOST_ERROR_BARS
    for name, (course, histogram) in zip(names, grid, strict=True):
        values = _column(table, name)
        known = values[np.isfinite(values)]
        course.errorbar(
            table.time,
            values,
            np.abs(_column(table, f"{name}_uncertainty")) if few else None,
            fmt="o",
            markersize=4 if few else 1,
            linewidth=0.8,
            color=COLOURS[0],
            rasterized=not few,
        )
        bins = int(np.clip(np.sqrt(len(known)) + 2, 5, 40))
        histogram.hist(known, bins, orientation="horizontal", color=COLOURS[0])
        for panel in (course, histogram):
            panel.axhline(np.median(known), color=COLOURS[2], linewidth=1, label="median")
            panel.grid(alpha=0.25)
        course.set_ylabel(axis_label(name, units[name]), parse_math=False)
    locator = dates.AutoDateLocator(minticks=3, maxticks=8)
    grid[-1, 0].xaxis.set_major_locator(locator)
    grid[-1, 0].xaxis.set_major_formatter(dates.ConciseDateFormatter(locator))
    grid[-1, 0].set_xlabel("Event time (UTC)")
    grid[-1, 1].xaxis.set_major_locator(MaxNLocator(4, integer=True))
    grid[-1, 1].set_xlabel("Events")
    grid[0, 1].legend(
        loc="lower right", bbox_to_anchor=(1, 1), frameon=False, fontsize=8, borderaxespad=0
    )
    grid[0, 0].set_title(title, parse_math=False, fontsize=11)
    credit(figure, table)


def _column(table: Series, name: str) -> Any:
    return table.values[:, table.columns.index(name)]
