"""The data that a question or a recipe calls for."""

from __future__ import annotations

import re
from dataclasses import dataclass

from helioai_provider_rules.script import Declined
from helioai_provider_rules.words import Words
from helioai_series import vocabulary

_MAGNITUDE = r"speed|magnitude|strength|total|\|"


@dataclass(frozen=True)
class Need:
    quantity: str
    shape: str = "any"
    species: str | None = None
    frame: str | None = None
    or_magnitude: bool = False
    """For a vector: its magnitude alone will do."""
    as_magnitude: bool = False
    """The question asks for that magnitude."""

    def __str__(self) -> str:
        vector = "vector" if self.shape == "vector" else None
        parts = (self.species, self.quantity.replace("_", " "), vector, self.frame)
        return " ".join(filter(None, parts))


def take_needs(words: Words) -> dict[str, Need]:
    """The quantities that the question names, with its species and frame."""
    text = words.rest
    quantities = vocabulary.find_quantities(text)
    species = take_species(words)
    frame = _take_one(words, vocabulary.find_frames(text), "frame")
    needs = {}
    for mention in quantities:
        is_field = mention.name.endswith("_field")
        has_direction = is_field or mention.name in ("velocity", "position")
        magnitude = has_direction and re.search(
            _MAGNITUDE, text[mention.start : mention.stop], re.I
        )
        needs[mention.name] = Need(
            mention.name,
            "vector" if has_direction else "any",
            None if is_field else species,
            frame.upper() if frame and has_direction else None,
            or_magnitude=not is_field or bool(magnitude),
            as_magnitude=bool(magnitude),
        )
        words.blank(mention.start, mention.stop)
    return needs


def take_species(words: Words) -> str | None:
    return _take_one(words, vocabulary.find_species(words.rest), "species")


def _take_one(words: Words, mentions: list[vocabulary.Mention], kind: str) -> str | None:
    if len({mention.name for mention in mentions}) > 1:
        raise Declined(f"I can work on one {kind} at a time.")
    for mention in mentions:
        words.blank(mention.start, mention.stop)
    return mentions[0].name if mentions else None
