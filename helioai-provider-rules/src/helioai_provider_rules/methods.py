"""Answering with a recipe: fetch its inputs, find the event if need be, and run it."""

from __future__ import annotations

import dataclasses
import datetime as dt

from helioai import ProviderError
from helioai.jsonable import JsonObject
from helioai_provider_rules import replies
from helioai_provider_rules.choosing import Choice, contrary_kind
from helioai_provider_rules.dates import When
from helioai_provider_rules.needs import Need, take_needs, take_species
from helioai_provider_rules.products import Supply, fetch, find, require
from helioai_provider_rules.script import Declined, Request, Script
from helioai_provider_rules.words import Words

# How far from "around 01:00" an event is looked for.
_AROUND_S = 3600.0
_DEFAULT_MARGIN_S = 1800.0
_MOST_RETRIES = 3


def run_method(
    choice: Choice, recipes: list[JsonObject], mission: str, when: When | None, words: Words
) -> Script[str]:
    recipe = choice.recipe
    timed = next((name for name, p in recipe["params"].items() if p["type"] == "time"), None)
    for name, param in recipe["params"].items():
        if param["required"] and name != timed and name not in choice.params:
            raise Declined(f"The recipe {recipe['name']} needs {name}, which I cannot read.")
    declared = list(recipe["inputs"].values())
    if not declared or any(one["spacecraft"] > 1 for one in declared):
        raise Declined(f"The recipe {recipe['name']} does not work on one spacecraft's data.")
    finder = recipe["params"][timed]["found_by"] if timed else None
    exact = when is not None and when.is_instant and not (when.approximate and finder)
    if timed and not exact and not finder and recipe["params"][timed]["required"]:
        raise Declined(f"The recipe {recipe['name']} needs a date and a time of day.")
    margin_s = recipe["params"][timed]["margin_s"] if timed else _DEFAULT_MARGIN_S
    sought = when.widened(_AROUND_S) if when and when.is_instant and not exact else when
    span = sought.widened(margin_s) if sought and (exact or finder) else sought

    needs = _needs(recipe, words)
    searcher = next((r for r in recipes if finder and finder.startswith(f"{r['name']}.")), None)
    if searcher and not exact:
        needs = _needs(searcher, words) | needs
    supplies, span = yield from find(mission, needs, span, words)
    unread = choice.unread(words)
    notes: list[str] = []
    params = dict(choice.params)
    if timed and when and exact:
        params[timed] = when.start.isoformat()
    elif timed and finder and not exact:
        if searcher is None:
            raise Declined(f"The recipe {recipe['name']} needs a date and a time of day.")
        found = yield from _run(searcher, supplies, {}, mission, span, [])
        times = found["exports"].get(finder.partition(".")[2], {}).get("value") or []
        params[timed] = _pick(times, sought or span, when, searcher["name"], notes)
    result = yield from _run(recipe, supplies, params, mission, span, notes)
    if kind := contrary_kind(words, result["exports"]):
        raise ProviderError(
            f"The event in the data is a {kind}, not what you named; check its time."
        )
    used = [supplies[role].fetched[0] for role in recipe["inputs"] if supplies[role].fetched]
    asked_when = (
        f"{'at' if exact else 'around'} {when}"
        if when and when.is_instant
        else f"for {when or span}"
    )
    reading = f"the recipe `{recipe['name']}` on {mission} data {asked_when}"
    return replies.recipe_answer(recipe, choice.outputs, result, used, notes, reading, unread)


def _run(
    recipe: JsonObject,
    supplies: dict[str, Supply],
    params: JsonObject,
    mission: str,
    span: When,
    notes: list[str],
) -> Script[JsonObject]:
    """Run a recipe; when it refuses an input, try the next product for that role."""
    wanted = {role: supplies[role] for role in recipe["inputs"]}
    required = [role for role in wanted if recipe["inputs"][role]["required"]]
    refusals: dict[str, list[str]] = {role: [] for role in wanted}
    while True:
        # Required inputs come first: without them, there is no point in fetching the rest.
        yield from fetch([wanted[role] for role in required], span)
        for role in required:
            if refusals[role] and not wanted[role].fetched:
                raise ProviderError(refusals[role][0])
            require(wanted[role], mission, span)
        for vectors_only in (True, False):
            chosen = [
                one for supply in wanted.values() if supply.fetched for one in supply.fetched[0]
            ]
            group = [s for s in wanted.values() if s.need.shape == "vector" or not vectors_only]
            for supply in group:
                supply.suit(chosen)
            yield from fetch(group, span)
        inputs = {role: supply.keys for role, supply in wanted.items() if supply.fetched}
        arguments = {"name": recipe["name"], "inputs": inputs, "params": params}
        (result,) = yield [Request("run_recipe", arguments)]
        if "error" not in result:
            break
        if (role := result.get("role", "")) not in inputs:
            raise ProviderError(result["error"])
        refusals[role].append(result["error"])
        wanted[role].fetched.pop(0)
        if len(refusals[role]) >= _MOST_RETRIES:
            wanted[role].fetched.clear()
            wanted[role].waiting.clear()
    for role, supply in wanted.items():
        if role not in inputs:
            why = f"was refused: {refusals[role][0]}" if refusals[role] else "could not be found."
            notes.append(f"The {supply.need} {why}")
    return result


def _pick(times: list[str], within: When, asked: When | None, finder: str, notes: list[str]) -> str:
    """The event nearest to an approximate time, or else the strongest."""
    events = [dt.datetime.fromisoformat(time[:19].rstrip("Z")) for time in times]
    inside = [
        pair for pair in zip(events, times, strict=True) if within.start <= pair[0] <= within.stop
    ]
    if not inside:
        raise ProviderError(
            f"{finder} found no event from {within}; give its time of day, or check the date."
        )
    nearest = asked is not None and asked.is_instant
    if asked and nearest:
        inside.sort(key=lambda pair: abs(pair[0] - asked.start))
    notes.append(f"The time, {inside[0][0]} UTC, was found by `{finder}`.")
    if others := ", ".join(str(event) for event, _ in inside[1:]):
        which = "nearest" if nearest else "strongest"
        notes.append(f"It is the {which} of several; to study another, give its time: {others}.")
    return inside[0][1]


def _needs(recipe: JsonObject, words: Words) -> dict[str, Need]:
    """By role. Where any quantity will do, it is the one that the question names."""
    needs = {}
    for role, declared in recipe["inputs"].items():
        need = Need(
            declared["quantity"],
            declared["shape"],
            declared["species"],
            or_magnitude=declared["or_magnitude"],
        )
        if need.quantity == "any":
            named = take_needs(words)
            if len(named) != 1:
                raise Declined(f"The recipe {recipe['name']} needs one quantity to work on.")
            (need,) = named.values()
        elif need.quantity == "flux" and not need.species:
            need = dataclasses.replace(need, species=take_species(words))
        needs[role] = need
    return needs
