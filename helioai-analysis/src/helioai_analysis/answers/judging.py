"""The verdict on one typed number."""

from __future__ import annotations

import datetime as dt
import itertools
import re
from dataclasses import dataclass
from typing import Literal

from helioai.records import LedgerValue
from helioai_analysis.answers.claims import CITATION, Claim
from helioai_analysis.answers.evidence import Evidence, Fact
from helioai_analysis.answers.matching import agrees, derivation, is_comparable, scale
from helioai_analysis.answers.naming import words_of
from helioai_analysis.answers.tying import can_mean, closeness, named_by, shares_a_subject

Status = Literal["matched", "derived", "unsourced", "contradicted", "cited", "convention"]

# Thresholds and levels that the field uses by agreement.
_CONVENTIONS = {
    "deg": (0, 45, 90, 180),
    "nT": (0, -30, -50, -100, -200, -250),
    "%": (68, 90, 95, 99),
    None: (0, 1, 2.7, 2.76, 3, 4, 10, 1.67, -1.67, -1.5),
}
# Geosynchronous orbit, the Earth's radius, the distance of L1, and the astronomical unit.
_CONSTANTS = {(6.6, "Re"), (6371, "km"), (6371.2, "km"), (6378, "km"), (1.5e6, "km"), (1, "AU")}
_BY_AGREEMENT = (
    r"\b(?:threshold|convention|boundary|criteri|limit|defin|classif|cut-?off|dividing|critical"
    r"|quasi|confidence|interval|percentile|significan|kolmogorov|kraichnan|typical|usual|theor|ideal)"
)
_A_NAMED_LEVEL = (
    r"\b(?:customary|conventional|typical|usual|nominal|canonical|threshold of"
    r"|standard(?! dev| err))"
    r"(?:(?: [\w-]+){1,4} of(?: about)?)?\s*~?#"
    r"|#\s*(?:\w+ )?(?:threshold|limit|criterion|cut-?off)"
)
_A_CHANGE = r"\b(?:by|differ\w*|magnitude|half|twice)\b|#\s*(?:\w+er|more|less|above|below)\b"
_BOUND = re.compile(
    r"(?:(?P<below>[<≤≪]=?|\\le\w*|\b(?:below|under|within|at most|(?:less|lower|smaller) than))"
    r"|[>≥≫]=?|\\ge\w*|\b(?:above|over|beyond|at least|exceed\w*"
    r"|(?:more|higher|greater|larger|faster) than))"
    r"\s*(?:the\s+(?:(?!was|is)\w+\s+){0,2})?$",
    re.IGNORECASE,
)
_REPORTED = (
    r"\b(?:report|publish|literature|catalog|database|paper|according|quot|lists?\b|listed|found"
    r"|finds?\b|gives?\b|gave|obtain|their)"
)
_BY_THE_USER = r"\b(?:you|your|asked|expected|assumed|given|requested)\b"
_END_OF_INTERVAL = re.compile(r"(?:\b(?:for|from|between|over)|^\s*(?:to|and|until|[-–]))\s*$")
_LARGEST_PLAIN_COUNT = 12
_MOST_TIMES = 30


@dataclass(frozen=True)
class Verdict:
    status: Status
    source: str = ""
    """The name that it matched or contradicts, a tool, `question`, or a formula."""
    entry: LedgerValue | None = None


def judge(claim: Claim, evidence: Evidence) -> Verdict | None:
    """None for a number that is no finding, such as a year or "3 components"."""
    comparable = [fact for fact in evidence.ledger if is_comparable(claim, fact)]
    agreeing = [fact for fact in comparable if agrees(claim, fact)]
    match = max(agreeing, key=lambda fact: closeness(claim, fact), default=None)
    named = named_by(claim, comparable, match)
    if match and not named and can_mean(claim, match):
        if _is_convention(claim) and not closeness(claim, match).whole:
            return Verdict("convention")
        if closeness(claim, match).whole or not _is_incidental(claim):
            return Verdict("matched", match.source, match.entry)
    if _is_convention(claim):
        return Verdict("convention")
    if bound := _BOUND.search(claim.before):
        # A bound is often its value cut short: "all exceed 0.93" for 0.937.
        close = (fact for fact in comparable if _is_within_a_digit(claim, fact))
        if verdict := _judge_bound(claim, named or next(close, None), below=bool(bound["below"])):
            return verdict
        named = None
    other = next((fact for fact in evidence.others if agrees(claim, fact)), None)
    if _is_cited(claim, named):
        return Verdict("cited", other.source if other else "")
    if (
        claim.moment
        and _END_OF_INTERVAL.search(claim.before)
        and (other or _about_the_data(claim, evidence))
    ):
        named = None
    by_the_user = re.search(_BY_THE_USER, claim.sentence, re.IGNORECASE)
    if other and (
        not named
        or (by_the_user and other.source == "question")
        or shares_a_subject(claim, other, named)
        or (other.source == "question" and not words_of(claim.before[-12:]) & named.words)
    ):
        return None if _is_incidental(claim) else Verdict("matched", other.source)
    if not named and _is_incidental(claim):
        return None
    if not agreeing and (how := derivation(claim, _operands(claim, evidence, named))):
        return Verdict("derived", how)
    if named:
        return Verdict("contradicted", named.source, named.entry)
    if how := _about_the_data(claim, evidence):
        return Verdict("derived", how)
    return Verdict("unsourced")


def _is_convention(claim: Claim) -> bool:
    if len(claim.numbers) != 1 or claim.error:
        return False
    if re.match(r"[\s-]*(?:σ|sigma|standard dev)", claim.after):
        return True
    if (claim.numbers[0].value, claim.unit) in _CONSTANTS:
        return True
    is_round = claim.numbers[0].round_step >= abs(claim.numbers[0].value) / 50
    # The second end of a range has what was said of the first.
    lead = (
        re.sub(r"[\d.]+$", "", claim.earlier)
        if claim.before.strip() in ("-", "–")
        else claim.before
    )
    if is_round and re.search(_A_NAMED_LEVEL, f"{lead}#{claim.after}", re.IGNORECASE):
        return True
    if claim.numbers[0].value not in _CONVENTIONS.get(claim.unit, ()):
        return False
    stated_as_result = re.search(r"(?:=|\b(?:is|was))\s*$", claim.before)
    scope = f"{claim.before} {claim.after}" if stated_as_result else claim.sentence
    by_agreement = re.search(_BY_AGREEMENT, scope, re.IGNORECASE)
    return bool(by_agreement or _BOUND.search(claim.before))


def _judge_bound(claim: Claim, named: Fact | None, below: bool) -> Verdict | None:
    if named is None or not isinstance(named.value, int | float) or "within" in claim.before:
        return None
    value, bound = named.value * (scale(claim, named) or 1.0), claim.numbers[0].value
    holds = value <= bound if below else value >= bound
    return Verdict("derived" if holds else "contradicted", named.source, named.entry)


def _is_within_a_digit(claim: Claim, fact: Fact) -> bool:
    if not isinstance(fact.value, float) or not closeness(claim, fact).score:
        return False
    printed = claim.numbers[0]
    return abs(fact.value * (scale(claim, fact) or 1.0) - printed.value) < printed.step


def _is_cited(claim: Claim, named: Fact | None) -> bool:
    """A method's reference nearby does not make our own result somebody else's."""
    so_far = f"{claim.earlier} {claim.before}"
    clause = re.split(r"\b(?:we|our|I|here)\b|;", so_far, flags=re.IGNORECASE)[-1]
    following = claim.sentence[len(claim.earlier) + len(claim.before) :]
    reported = re.search(_REPORTED, f"{clause} {claim.after}", re.IGNORECASE)
    if re.search(r"\b(?:published|literature)\b", f"{clause} {claim.after}", re.IGNORECASE):
        return True
    if re.search(CITATION, f"{clause} {claim.after}") and reported:
        return True
    return not named and re.search(CITATION, clause + following) is not None


def _is_incidental(claim: Claim) -> bool:
    if len(claim.numbers) != 1 or claim.unit or claim.error or claim.numbers[0].step != 1:
        return False
    number = claim.numbers[0].value
    counts_things = (
        re.match(r"[\s-]*[A-Za-z]{3}", claim.after) and "mach" not in claim.before.lower()
    )
    return bool(counts_things and 0 <= number <= _LARGEST_PLAIN_COUNT) or (
        1900 <= number <= 2100 and not re.match(r"\s*(?:points|samples|events|rows)", claim.after)
    )


def _operands(claim: Claim, evidence: Evidence, named: Fact | None) -> list[Fact]:
    """For a named quantity, only values that the sentence speaks of may combine to give it."""
    if named is None:
        return evidence.ledger
    if "/" in claim.before:
        return evidence.ledger
    if not re.search(_A_CHANGE, f"{claim.before}#{claim.after}"):
        return []
    return [fact for fact in evidence.ledger if fact.words & words_of(claim.sentence)]


def _about_the_data(claim: Claim, evidence: Evidence) -> str | None:
    """A day within the fetched data, or the length of a window that the tools reported."""
    if claim.moment and not claim.moment.seconds:
        for start, stop in evidence.fetched:
            days = (
                start + dt.timedelta(days=n) for n in range(min((stop - start).days + 2, 20_000))
            )
            midnights = (day.replace(hour=0, minute=0, second=0, microsecond=0) for day in days)
            if any(claim.moment.agrees_with(day) for day in midnights if day <= stop):
                return "within the data"
    elif claim.unit in ("s", "min", "h", "d") and len(claim.numbers) == 1:
        per_second, printed = scale(claim, Fact("", 0, "s")) or 1.0, claim.numbers[0]
        # With many times to choose from, only a close fit means anything.
        slack = min(printed.step / 2, printed.value / 50)
        for first, second in itertools.combinations(evidence.times[:_MOST_TIMES], 2):
            if abs(abs((first - second).total_seconds()) * per_second - printed.value) <= slack:
                return "the time between two known times"
    return None
