"""Which recipe a question asks for. All that is known of a method comes from its declaration."""

from __future__ import annotations

import re
from dataclasses import dataclass

from helioai.jsonable import JsonObject
from helioai_provider_rules.replies import quoted
from helioai_provider_rules.script import Declined
from helioai_provider_rules.words import FILLER, Words, phrase
from helioai_series.vocabulary import find_quantities

# Enough letters to tell words apart, and few enough to join "oblique" to "obliquity".
_STEM_LETTERS = 5
_KINDS_OF_EVENT = frozenset(["forward", "reverse"])
# Words that pick another time, event, side or frame than the one that a method gives.
_PICKING = (
    "after before earlier later next previous last first second third other hour hours minute "
    "minutes week downstream frame slow mean average median maximum max min"
)
_QUALIFIERS = frozenset(_PICKING.split())


@dataclass(frozen=True)
class Choice:
    recipe: JsonObject
    outputs: list[str]
    """Those that the question names; empty if it names only the method."""
    params: JsonObject
    loosely: bool
    """No name was there as a phrase, only the words of one."""
    modifiers: list[str]
    """The words that stand right before a name, as "sonic" before "Mach number"."""

    def unread(self, words: Words) -> list[str]:
        """Words that were not understood. Declines if one of them may change what is asked."""
        recipe = self.recipe
        shown = self.outputs or list(recipe["outputs"])[:1]
        about = [recipe["summary"], *(recipe["outputs"][name]["description"] for name in shown)]
        own = {*_terms(" ".join(about)), *(need["quantity"] for need in recipe["inputs"].values())}
        unread = [word for word in words.unread() if not _terms(word).keys() <= own]
        unread = [word for word in unread if word.lower() not in _KINDS_OF_EVENT]
        telling = [
            word
            for word in words.unread()
            if word.lower() in _QUALIFIERS
            or (word in unread and (self.loosely or word in self.modifiers))
        ]
        if telling:
            raise Declined(f"I do not know what to do with: {quoted(telling)}.")
        return unread


def contrary_kind(words: Words, exports: JsonObject) -> str | None:
    """What the event turned out to be, if the question called it something else."""
    asked = _KINDS_OF_EVENT & {word.lower() for word in words.unread()}
    for text in (line["value"] for line in exports.values() if isinstance(line["value"], str)):
        if asked and (found := _KINDS_OF_EVENT & set(text.split())) and not found & asked:
            return text
    return None


class _Text:
    """Finds names in a question, as positions of characters."""

    def __init__(self, text: str) -> None:
        self._text = text
        self._terms = _terms(text)
        idle = (m for m in re.finditer(r"[^\W_]+|[\W_]", text) if _is_idle(m[0]))
        self._idle = {position for match in idle for position in range(*match.span())}

    def as_phrase(self, names: list[str]) -> set[int]:
        found = (m for name in names for m in re.finditer(phrase(name), self._text, re.IGNORECASE))
        positions = {position for match in found for position in range(*match.span())}
        return positions - self._idle

    def in_any_order(self, names: list[str]) -> set[int]:
        positions = self.as_phrase(names)
        for name in names:
            terms = _terms(name)
            # "The speed at the shock" is not "shock speed", nor "a fast shock" "how fast".
            enough = 3 if find_quantities(name) else 2
            is_question = name.lower().startswith("how ")
            if not is_question and len(terms) >= enough and terms.keys() <= self._terms.keys():
                positions.update(*(self._terms[term] for term in terms))
        return positions - self._idle


def take_method(words: Words, recipes: list[JsonObject]) -> Choice | None:
    """The recipe whose names cover most of the question; one that finds events comes last."""
    text = _Text(words.rest)
    found_by = (param["found_by"] or "" for r in recipes for param in r["params"].values())
    finders = {address.partition(".")[0] for address in found_by}
    covers = {recipe["name"]: text.in_any_order(_all_names(recipe)) for recipe in recipes}

    def merit(recipe: JsonObject) -> tuple[bool, bool, int, bool, int]:
        exact = bool(text.as_phrase(_all_names(recipe)))
        covered = covers[recipe["name"]]
        headline = next(iter(recipe["outputs"]), None) in _named_outputs(recipe, text)
        own = text.as_phrase([recipe["name"], *recipe["aliases"]])
        return exact, recipe["name"] not in finders, len(covered), headline, len(own)

    named = [recipe for recipe in recipes if covers[recipe["name"]]]
    if not named:
        return None
    best = max(named, key=merit)
    covered = covers[best["name"]]
    modifiers = [m[1] for m in re.finditer(r"([^\W_]+)[ -]", words.rest) if m.end() in covered]
    for position in covered:
        words.blank(position, position + 1)
    outputs, params = _named_outputs(best, text), _take_params(words, best)
    return Choice(best, outputs, params, not merit(best)[0], modifiers)


def _is_idle(token: str) -> bool:
    return not token.isalnum() or token.lower() in FILLER


def _terms(text: str) -> dict[str, range]:
    """The stems of a text's words, a quantity counting as one word however it is spelled."""
    quantities = {found.name: range(found.start, found.stop) for found in find_quantities(text)}
    taken = {position for span in quantities.values() for position in span}
    return quantities | {
        word[0].lower()[:_STEM_LETTERS]: range(*word.span())
        for word in re.finditer(r"[^\W_]+", text)
        if word.start() not in taken and word[0].lower() not in FILLER
    }


def _output_names(name: str, output: JsonObject) -> list[str]:
    # A bare one-word name, such as `slope`, is too common to pick a method by.
    return [*output["aliases"], *[name] * ("_" in name)]


def _all_names(recipe: JsonObject) -> list[str]:
    of_outputs = [name for pair in recipe["outputs"].items() for name in _output_names(*pair)]
    return [recipe["name"], *recipe["aliases"], *of_outputs]


def _named_outputs(recipe: JsonObject, text: _Text) -> list[str]:
    """Not those named only within a longer name, as "shock normal" in "shock normal angle"."""
    spans = {n: text.in_any_order(_output_names(n, o)) for n, o in recipe["outputs"].items()}
    whole = text.in_any_order([recipe["name"], *recipe["aliases"]])
    others = [*spans.values(), whole]
    return [name for name, span in spans.items() if span and not any(span < o for o in others)]


def _take_params(words: Words, recipe: JsonObject) -> JsonObject:
    """Choices by their value, flags by their name, and whole numbers as in "channel 3"."""
    params: JsonObject = {}
    for name, param in recipe["params"].items():
        choices = sorted(param.get("choices", []), key=lambda choice: -len(str(choice)))
        values = [choice for choice in choices if words.take(phrase(str(choice)))]
        if param["type"] == "flag" and words.take(phrase(name)):
            values = [True]
        if param["type"] == "integer":
            values = [
                int(found[1]) for found in words.take(rf"{phrase(name)}\s*=?\s*(\d+)\b(?!\.\d)")
            ]
        if len(values) > 1:
            raise Declined(f"I can use one {name.replace('_', ' ')} at a time.")
        if values:
            params[name] = values[0]
    return params
