"""Whether a claim, at the precision at which it is printed, says what a fact says."""

from __future__ import annotations

import datetime as dt
import itertools
import math
import re
from collections.abc import Iterator, Sequence

from helioai_analysis.answers.claims import Claim
from helioai_analysis.answers.evidence import Fact
from helioai_analysis.answers.naming import words_of
from helioai_analysis.answers.quantities import Printed, factor
from helioai_analysis.answers.times import Moment

# How far trailing zeros may be taken for rounding: 410 for 408, and "about 60" for 64.
ROUND_NUMBER_SHARE = 0.03
HEDGED_ROUND_NUMBER_SHARE = 0.12
HEDGED_SHARE = 0.02
HEDGED_TIME_S = 300.0
_MOST_OPERANDS = 40

_HEDGE = r"(?:[~≈∼]|\b(?:about|around|roughly|approx\w*\.?|near(?:ly)?|almost|close to))"
_UNCERTAINTY = r"\b(?:uncertaint|error|precision|accura|within|spread|sigma)|±"
# Words that carry a sign, so that the number itself need not.
_SIGNED_BY_WORDS = (
    r"\b(?:southward|sunward|anti-?sunward|earthward|tailward|negative|minus|absolute|depth"
    r"|magnitude|below the|south|westward|behind|direction|amplitude|size"
    r"|(?:drop|fell|fall|decreas|declin)\w* (?:by|of))"
)
_CUES = {
    "ratio": r"\b(?:ratio|factor|times|fold|compress|fraction|share|mach|M_A)|%|×"
    r"|\w/[A-Za-z]\b|\w/\w_|normali[sz]ed|\dx\b",
    "difference": r"\b(?:by|differ|jump|increas|decreas|drop|rise|chang|apart|gap|agree|later"
    r"|earlier|after|before|higher|lower|faster|slower|larger|smaller|more|less|above|below|within"
    r"|span|last|than|contrast|delta|between|amount)|Δ",
    "double": r"\b(?:twice|double|diameter|across|width|half|nyquist)",
    "sum": r"\b(?:total|sum|together|combined)",
    "inverse": r"\b(?:period|frequenc|time ?scale)",
    "square": r"\bvariance|R\s*(?:\^\s*2|²)",
    "product": r"\b(?:of the|out of|correspond|travel|cover|impl|translat|equivalent)",
    "mean": r"\b(?:mean|average)",
}


def is_hedged(claim: Claim) -> bool:
    return re.search(rf"{_HEDGE}\s*\(?$", claim.before, re.IGNORECASE) is not None


def is_comparable(claim: Claim, fact: Fact) -> bool:
    """Whether the two are the same kind of thing, right or wrong."""
    if claim.moment or isinstance(fact.value, dt.datetime | Moment):
        return bool(claim.moment) and isinstance(fact.value, dt.datetime | Moment)
    size = len(fact.value) if isinstance(fact.value, tuple) else 1
    return size == len(claim.numbers) and scale(claim, fact) is not None


def scale(claim: Claim, fact: Fact) -> float | None:
    """What takes the fact's value to the claim's unit."""
    if claim.unit is None or fact.unit is None:
        return 1.0
    return factor(fact.unit, claim.unit)


def agrees(claim: Claim, fact: Fact) -> bool:
    if not is_comparable(claim, fact):
        return False
    if isinstance(fact.value, dt.datetime | Moment):
        return _times_agree(claim, fact.value)
    multiplier = scale(claim, fact) or 1.0
    values = fact.value if isinstance(fact.value, tuple) else (fact.value,)
    hedged = is_hedged(claim)

    def same(printed: Printed, value: float) -> bool:
        return is_rounding(printed, value * multiplier, hedged)

    if claim.error:
        # An uncertainty is often given to one digit, and its value rounded to match: 630 ± 20.
        coarse = Printed(claim.error.value, claim.error.round_step, claim.error.round_step)
        if fact.uncertainty is None or not same(coarse, fact.uncertainty):
            return False
    if all(map(same, claim.numbers, values)):
        return True
    if len(values) > 1:
        return False
    around = f"{claim.before} {claim.after}"
    if fact.uncertainty is not None and re.search(_UNCERTAINTY, around, re.IGNORECASE):
        return same(claim.numbers[0], fact.uncertainty)
    unsigned = values[0] < 0 and not claim.numbers[0].has_plus
    return unsigned and _leaves_out_sign(claim, fact) and same(claim.numbers[0], -values[0])


def _leaves_out_sign(claim: Claim, fact: Fact) -> bool:
    """Whether the number is a size: its words give the direction, or it is a share or a speed."""
    around = f"{claim.before} {claim.after}"
    is_speed = fact.unit == "km/s" and "x" in fact.words and not words_of(around) & {"x", "y", "z"}
    is_share = claim.unit == "%" and "of" in around.split()
    is_lead = fact.unit == "s" and re.search(r"\b(?:before|earlier|ahead)", claim.after)
    return bool(
        is_speed or is_share or is_lead or re.search(_SIGNED_BY_WORDS, around, re.IGNORECASE)
    )


def is_rounding(printed: Printed, value: float, hedged: bool = False) -> bool:
    share = HEDGED_ROUND_NUMBER_SHARE if hedged else ROUND_NUMBER_SHARE
    allowed = max(
        printed.step / 2,
        min(printed.round_step / 2, share * abs(value)),
        hedged * HEDGED_SHARE * abs(value),
    )
    return abs(printed.value - value) <= allowed * (1 + 1e-9)


def derivation(claim: Claim, ledger: Sequence[Fact]) -> str | None:
    """How the claim follows from ledger values by one operation that its sentence speaks of."""
    if len(claim.numbers) != 1 or claim.error:
        return None
    cues = {name for name, cue in _CUES.items() if re.search(cue, claim.sentence, re.IGNORECASE)}
    spoken = words_of(claim.sentence)
    likeliest = sorted(ledger, key=lambda fact: -len(fact.words & spoken))
    for how, value, unit in _derived(likeliest, cues):
        comparable = claim.unit or not unit or how.startswith("|")
        if comparable and agrees(claim, Fact(how, value, unit)):
            return how
    return None


def _derived(ledger: Sequence[Fact], cues: set[str]) -> Iterator[tuple[str, float, str]]:
    operands = []
    for fact in ledger:
        if isinstance(fact.value, tuple) and len(fact.value) == 3 and fact.unit:
            operands.append(Fact(f"|{fact.source}|", math.hypot(*fact.value), fact.unit))
            yield operands[-1].source, math.hypot(*fact.value), fact.unit
        elif not fact.is_component or isinstance(fact.value, dt.datetime):
            operands.append(fact)
        if "double" in cues and isinstance(fact.value, float) and not fact.is_component:
            yield f"2 * {fact.source}", 2 * fact.value, fact.unit or ""
            yield f"{fact.source} / 2", fact.value / 2, fact.unit or ""
        if isinstance(fact.value, float) and fact.value and not fact.is_component:
            if "inverse" in cues and (inverse := {"Hz": "s", "s": "Hz"}.get(fact.unit or "")):
                yield f"1 / {fact.source}", 1 / fact.value, inverse
            if "square" in cues and not fact.unit:
                yield f"{fact.source}^2", fact.value**2, ""
    for first, second in itertools.permutations(operands[:_MOST_OPERANDS], 2):
        a, b, unit = first.value, second.value, first.unit or ""
        pair = f"{first.source} {{}} {second.source}"
        if isinstance(a, dt.datetime) and isinstance(b, dt.datetime):
            yield pair.format("-"), abs((a - b).total_seconds()), "s"
        elif not (isinstance(a, int | float) and isinstance(b, int | float)):
            continue
        elif "product" in cues and (unit, second.unit) == ("km/s", "s"):
            yield pair.format("*"), abs(a * b), "km"
        elif (
            "product" in cues and isinstance(a, int) and not unit and 0 < b < 1 and not second.unit
        ):
            yield pair.format("*"), a * b, ""
        elif _alike(first, second):
            if "difference" in cues:
                yield pair.format("-"), a - b, unit
                if "double" in cues:
                    yield f"({pair.format('-')}) / 2", (a - b) / 2, unit
            if "ratio" in cues and b:
                yield pair.format("/"), a / b, ""
                yield pair.format("/") + " - 1", 100 * abs(a / b - 1), "%"
            if "sum" in cues:
                yield pair.format("+"), a + b, unit
            if "mean" in cues:
                yield f"({pair.format('+')}) / 2", (a + b) / 2, unit


def _alike(first: Fact, second: Fact) -> bool:
    """Whether the two measure the same thing; that both lack a unit does not show it."""
    return first.unit == second.unit and bool(first.unit or first.words & second.words)


def _times_agree(claim: Claim, known: dt.datetime | Moment) -> bool:
    moment = claim.moment
    assert moment
    if isinstance(known, Moment):
        if moment.seconds is not None and known.seconds is None:
            return False
        # What the source leaves out, such as the date of "to 01:04:18", cannot disagree.
        filled = Moment(
            known.year or moment.year or 2000,
            known.month or moment.month or 1,
            known.day or moment.day or 1,
            known.seconds,
        ).as_time()
        if filled is None or (known.month is None and moment.month is not None):
            return False
        known = filled
    return moment.agrees_with(known, HEDGED_TIME_S * is_hedged(claim))
