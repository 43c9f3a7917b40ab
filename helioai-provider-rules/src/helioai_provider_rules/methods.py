"""Answering with a recipe. All that is known of a method comes from its own declaration."""

from __future__ import annotations

import datetime as dt
import json
import re
from dataclasses import dataclass

from helioai import ProviderError
from helioai.jsonable import JsonObject
from helioai_provider_rules import replies
from helioai_provider_rules.dates import When
from helioai_provider_rules.products import Need, Supply, fetch, find, require
from helioai_provider_rules.script import Declined, Request, Script
from helioai_provider_rules.words import Words, phrase

# How far from "around 01:00" an event is looked for.
_AROUND_S = 3600.0
_DEFAULT_MARGIN_S = 1800.0
_MOST_RETRIES = 3


@dataclass(frozen=True)
class Choice:
    recipe: JsonObject
    outputs: list[str]
    """Those that the question names; empty if it names only the method."""
    params: JsonObject


def take_method(words: Words, recipes: list[JsonObject]) -> Choice | None:
    """The recipe whose names cover most of the question; one that finds events comes last."""
    finders = {p["found_by"].partition(".")[0] for r in recipes for p in _found_params(r)}

    def mentions(names: list[str]) -> set[int]:
        found = (m for name in names for m in re.finditer(phrase(name), words.rest, re.IGNORECASE))
        return {position for match in found for position in range(*match.span())}

    def named_outputs(recipe: JsonObject) -> dict[str, set[int]]:
        # A bare one-word name, such as `slope`, is too common to pick a method by.
        spans = {
            name: mentions([*output["aliases"], *[name] * ("_" in name)])
            for name, output in recipe["outputs"].items()
        }
        return {
            name: span
            for name, span in spans.items()
            if span and not any(span < other for other in spans.values())
        }

    def covered(recipe: JsonObject) -> set[int]:
        return mentions([recipe["name"], *recipe["aliases"]]).union(*named_outputs(recipe).values())

    def merit(recipe: JsonObject) -> tuple[bool, int, int]:
        own = len(mentions([recipe["name"], *recipe["aliases"]]))
        return recipe["name"] not in finders, len(covered(recipe)), own

    best = max((recipe for recipe in recipes if covered(recipe)), key=merit, default=None)
    if best is None:
        return None
    outputs = list(named_outputs(best))
    for position in covered(best):
        words.blank(position, position + 1)
    params = {
        name: choice
        for name, param in best["params"].items()
        for choice in sorted(param.get("choices", []), key=lambda text: -len(str(text)))
        if words.take(phrase(str(choice)))
    }
    return Choice(best, outputs, params)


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

    needs = {role: _need(one) for role, one in recipe["inputs"].items()}
    searcher = next((r for r in recipes if finder and finder.startswith(f"{r['name']}.")), None)
    if searcher and not exact:
        needs = {role: _need(one) for role, one in searcher["inputs"].items()} | needs
    supplies, span = yield from find(mission, needs, span, words)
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
    used = [supplies[role].fetched[0] for role in recipe["inputs"] if supplies[role].fetched]
    asked_when = (
        f"{'at' if exact else 'around'} {when}"
        if when and when.is_instant
        else f"for {when or span}"
    )
    reading = f"the recipe `{recipe['name']}` on {mission} data {asked_when}"
    return replies.recipe_answer(
        recipe, choice.outputs, result, used, notes, reading, _unread(words, recipe)
    )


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
            why = f"was refused: {refusals[role][0]}" if refusals[role] else "was not to be had."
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


def _unread(words: Words, recipe: JsonObject) -> list[str]:
    """Words that were not understood, other than those in which the recipe describes itself."""
    own = set(re.findall(r"[^\W_]+", json.dumps(recipe, ensure_ascii=False).lower()))
    return [word for word in words.unread() if word.lower() not in own]


def _need(declared: JsonObject) -> Need:
    return Need(
        declared["quantity"],
        declared["shape"],
        declared["species"],
        or_magnitude=declared["or_magnitude"],
    )


def _found_params(recipe: JsonObject) -> list[JsonObject]:
    return [param for param in recipe["params"].values() if param.get("found_by")]
