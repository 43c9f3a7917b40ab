"""Plotting quantities, or products named by their ids."""

from __future__ import annotations

import json

from helioai_provider_rules import replies
from helioai_provider_rules.dates import When
from helioai_provider_rules.needs import Need, take_needs
from helioai_provider_rules.products import Candidate, Supply, fetch, find, require
from helioai_provider_rules.script import Declined, Script, call
from helioai_provider_rules.words import Words

_AROUND_AN_INSTANT_S = 1800.0


def plot_products(ids: list[str], when: When | None, words: Words) -> Script[str]:
    if when is None:
        raise Declined("The question gives no date.")
    supplies = [Supply(Need(one), [Candidate((one,))]) for one in ids]
    return (yield from _plot(supplies, "", _span(when), words))


def plot_quantities(mission: str, when: When | None, words: Words) -> Script[str]:
    needs = take_needs(words)
    if not needs:
        raise Declined("I found no quantity that I know in the question.")
    supplies, span = yield from find(mission, needs, when and _span(when), words)
    return (yield from _plot(list(supplies.values()), mission, span, words))


def _plot(supplies: list[Supply], mission: str, span: When, words: Words) -> Script[str]:
    if unread := words.unread():
        raise Declined(f"I do not know what to do with: {replies.quoted(unread)}.")
    yield from fetch(supplies, span)
    for supply in supplies:
        require(supply, mission, span)
    used = [supply.fetched[0] for supply in supplies]
    panels = "".join(f"    {_panel(supply)},\n" for supply in supplies)
    imports = "from helioai_series.vectors import stack\n\n" * ("stack(" in panels)
    yield from call("run_python", code=f"{imports}plot_series(\n{panels}    title={mission!r},\n);")
    names = [str(supply.need) if mission else supply.need.quantity for supply in supplies]
    what = ", ".join(name.replace(" vector", "") for name in names)
    reading = f"a plot of {mission} {what} for {span}".replace("  ", " ")
    return replies.plot_answer(used, reading)


def _span(when: When) -> When:
    return when.widened(_AROUND_AN_INSTANT_S) if when.is_instant else when


def _panel(supply: Supply) -> str:
    """The code for one panel's series."""
    loads = [f"load_data({json.dumps(dataset['key'])})" for dataset in supply.fetched[0]]
    series = loads[0] if len(loads) == 1 else f"stack([{', '.join(loads)}])"
    if supply.need.as_magnitude and (len(loads) > 1 or len(supply.fetched[0][0]["shape"]) > 1):
        name = f"|{supply.need.quantity.replace('_', ' ')}|"
        return f"(v := {series}).replace(values=magnitude(v), columns=(), name={json.dumps(name)})"
    return series
