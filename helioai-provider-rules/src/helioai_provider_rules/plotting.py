"""Plotting quantities, or products named by their ids."""

from __future__ import annotations

import json

from helioai_provider_rules import replies
from helioai_provider_rules.dates import When
from helioai_provider_rules.products import Candidate, Need, Supply, fetch, find, require
from helioai_provider_rules.script import Declined, Script, call
from helioai_provider_rules.words import Words
from helioai_series import vocabulary

_AROUND_AN_INSTANT_S = 1800.0


def plot_products(ids: list[str], when: When | None, words: Words) -> Script[str]:
    if when is None:
        raise Declined("The question gives no date.")
    supplies = [Supply(Need(one), [Candidate((one,))]) for one in ids]
    return (yield from _plot(supplies, "", _span(when), words))


def plot_quantities(mission: str, when: When | None, words: Words) -> Script[str]:
    quantities = vocabulary.find_quantities(words.rest)
    species = vocabulary.find_species(words.rest)
    frames = vocabulary.find_frames(words.rest)
    if not quantities:
        raise Declined("I found no quantity that I know in the question.")
    if len({one.name for one in species}) > 1 or len({one.name for one in frames}) > 1:
        raise Declined("I can plot one species and one frame at a time.")
    needs = {}
    for mention in quantities:
        is_field = mention.name.endswith("_field")
        is_vector = is_field or mention.name in ("velocity", "position")
        needs[mention.name] = Need(
            mention.name,
            "vector" if is_field else "any",
            species[0].name if species and not is_field else None,
            frames[0].name.upper() if frames and is_vector else None,
        )
    for mention in (*quantities, *species, *frames):
        words.blank(mention.start, mention.stop)
    supplies, span = yield from find(mission, needs, when and _span(when), words)
    return (yield from _plot(list(supplies.values()), mission, span, words))


def _plot(supplies: list[Supply], mission: str, span: When, words: Words) -> Script[str]:
    if unread := words.unread():
        raise Declined(f"I do not know what to do with: {replies.quoted(unread)}.")
    yield from fetch(supplies, span)
    for supply in supplies:
        require(supply, mission, span)
    used = [supply.fetched[0] for supply in supplies]
    panels = "".join(
        f"    load_data({json.dumps(one['key'])}),\n" for group in used for one in group
    )
    yield from call("run_python", code=f"plot_series(\n{panels}    title={mission!r},\n);")
    what = ", ".join(str(supply.need) if mission else supply.need.quantity for supply in supplies)
    reading = f"a plot of {mission} {what} for {span}".replace("  ", " ")
    return replies.plot_answer(used, reading)


def _span(when: When) -> When:
    return when.widened(_AROUND_AN_INSTANT_S) if when.is_instant else when
