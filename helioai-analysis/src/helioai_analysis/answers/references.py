"""`{{name}}`, `{{name[1]}}` and `{{name@step}}`: values that the runtime writes in."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Sequence
from typing import Any

from helioai.records import LedgerValue

# Not the doubled braces of TeX, as in \frac{{a}}{b} or 10^{{3}}.
REFERENCE = re.compile(r"(?<![\^_])(?<!\\frac)\{\{(?!\s*\\)\s*([^{}\s][^{}\n]{0,120}?)\s*\}\}")
# The end of a piece of a stream that may yet turn out to be, or to rule out, a reference.
UNFINISHED = re.compile(r"(?:[\^_]|\\f?r?a?c?)?(?:\{(?:\{[^{}\n]{0,130}\}?)?)?\Z")
_PARTS = re.compile(r"(.+?)((?:\[-?\d+\])*)(?:@(\d+))?((?:\[-?\d+\])*)")


def look_up(reference: str, ledger: Sequence[LedgerValue]) -> LedgerValue | None:
    """The latest value of that name, or that of the given step, or one of its components."""
    parts = _PARTS.fullmatch(re.sub(r"\[['\"](.+?)['\"]\]", r".\1", reference).replace("\\_", "_"))
    assert parts
    name, step = parts[1], parts[3]
    for value in reversed(ledger):
        if value.name == name and (step is None or value.step == int(step)):
            return _component(value, [int(i) for i in re.findall(r"-?\d+", parts[2] + parts[4])])
    return None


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
