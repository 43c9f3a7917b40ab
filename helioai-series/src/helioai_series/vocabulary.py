"""One vocabulary of quantities, for products, queries and recipe inputs alike."""

from __future__ import annotations

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Mention:
    """A term of the vocabulary, and where a text uses it."""

    name: str
    start: int
    stop: int


_QUANTITIES = {
    "magnetic_field": r"magnetic fields?|b[- ]field|imf|b",
    "velocity": r"velocity|speed",
    "density": r"density",
    "temperature": r"temperature",
}


def find_quantities(text: str) -> list[Mention]:
    """The quantities that a text names, in order."""
    found = [
        Mention(name, match.start(), match.end())
        for name, pattern in _QUANTITIES.items()
        for match in re.finditer(rf"\b(?:{pattern})\b", text, re.IGNORECASE)
    ]
    return sorted(found, key=lambda mention: mention.start)
