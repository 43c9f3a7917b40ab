"""Writes ledger values into an answer in place of `{{name}}`, `{{name[1]}}` or `{{name@step}}`."""

from __future__ import annotations

import dataclasses
import re
from functools import cached_property
from typing import TYPE_CHECKING, Any

from helioai.answers import Review
from helioai.records import LedgerValue, Step

if TYPE_CHECKING:
    from helioai.session import Session

# Not the doubled braces of TeX, as in \frac{{a}}{b} or 10^{{3}}.
REFERENCE = re.compile(r"(?<![\^_}])\{\{(?!\s*\\)\s*([^{}\n]{1,120}?)\s*\}\}")
_UNFINISHED = re.compile(r"[\^_}]?\{(\{[^{}\n]{0,120}\}?)?$|[\^_]$")
_PARTS = re.compile(r"(.+?)((?:\[-?\d+\])*)(?:@(\d+))?((?:\[-?\d+\])*)")


class References:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._held = ""

    def feed(self, piece: str) -> str:
        text = self._held + piece
        unfinished = _UNFINISHED.search(text)
        cut = unfinished.start() if unfinished else len(text)
        self._held = text[cut:]
        return self._rendered(text[:cut])

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held

    def review(self, text: str) -> Review:
        unknown = [name for name in REFERENCE.findall(text) if self.look_up(name) is None]
        correction = None
        if unknown:
            known = ", ".join(dict.fromkeys(value.name for value in self._values)) or "nothing"
            correction = (
                f"Your answer refers to {', '.join(unknown)}, which the ledger lacks; it holds "
                f"{known}. Export what is missing or mend the name, then answer again in full."
            )
        return Review(self._rendered(text), correction=correction)

    def look_up(self, reference: str) -> LedgerValue | None:
        """The latest value of that name, or that of the given step, or one of its components."""
        parts = _PARTS.fullmatch(reference)
        assert parts
        name, step = parts[1], parts[3]
        for value in reversed(self._values):
            if value.name == name and (step is None or value.step == int(step)):
                return _component(
                    value, [int(i) for i in re.findall(r"-?\d+", parts[2] + parts[4])]
                )
        return None

    @cached_property
    def _values(self) -> list[LedgerValue]:
        return [value for step in self._session.read(Step) for value in step.values]

    def _rendered(self, text: str) -> str:
        return REFERENCE.sub(lambda found: self._written(found[1]), text)

    def _written(self, reference: str) -> str:
        from helioai_series.rounding import written

        value = self.look_up(reference)
        if value is None:
            return f"[unknown value: {reference}]"
        return written(value.value, value.uncertainty, value.units)


def _component(whole: LedgerValue, indices: list[int]) -> LedgerValue | None:
    value: Any = whole.value
    uncertainty: Any = whole.uncertainty
    for index in indices:
        if not isinstance(value, list) or not -len(value) <= index < len(value):
            return None
        if isinstance(uncertainty, list):
            uncertainty = uncertainty[index] if len(uncertainty) == len(value) else None
        value = value[index]
    return dataclasses.replace(whole, value=value, uncertainty=uncertainty)
