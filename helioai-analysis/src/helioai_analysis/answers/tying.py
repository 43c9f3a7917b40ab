"""Ties a typed number to the ledger name that its sentence is speaking of."""

from __future__ import annotations

import re
from typing import NamedTuple

from helioai_analysis.answers.claims import Claim
from helioai_analysis.answers.evidence import Fact
from helioai_analysis.answers.naming import OPPOSITES, words_of

_SHORTEST_SUBJECT = 5
_STATES = r"(?:[=:]|\b(?:is|was))\s*$"


class Closeness(NamedTuple):
    """How well the words round a claim fit a name. Greater is closer."""

    unopposed: bool
    score: int
    """Words of the name beside the claim count two, and those earlier in its sentence one."""
    whole: bool


def closeness(claim: Claim, fact: Fact) -> Closeness:
    near, far = _near(claim), _far(claim)
    own = fact.words | fact.traits
    opposed = any(group & own and group & near and not group & own & near for group in OPPOSITES)
    score = 2 * len(own & near) + len(fact.words & far - near)
    # "The Mach number" is whichever one there is, and "the density" that of the protons.
    needed = fact.words - ({"alfven", "magnetosonic"} if "mach" in fact.words else {"proton"})
    return Closeness(not opposed, score, needed <= near | far)


def can_mean(claim: Claim, fact: Fact) -> bool:
    """Whether equal digits may be taken for this value, and not for a coincidence."""
    fit = closeness(claim, fact)
    if "respectively" in claim.sentence:
        return True
    return fit.unopposed and bool(claim.unit or claim.moment or not fact.unit or fit.score)


def named_by(claim: Claim, comparable: list[Fact], match: Fact | None) -> Fact | None:
    """The value that the sentence speaks of, unless that is `match`, whose digits agree."""
    if "respectively" in claim.sentence:
        return None
    near = _near(claim)
    stated = bool(claim.unit or claim.moment or re.search(r"[=:|≈~]\s*$", claim.before))

    def is_named(fact: Fact) -> bool:
        fit = closeness(claim, fact)
        if not fit.unopposed or (fact.unit and not stated):
            return False
        # The ratio of a quantity is not that quantity.
        if "ratio" in near - fact.words and not claim.unit and "ratio" in words_of(claim.before):
            return False
        # One component is named by more than its vector's name.
        if fact.is_component and isinstance(fact.value, float) and not fact.traits & near:
            return False
        if match and fit <= closeness(claim, match):
            return False
        # Words from earlier in the sentence may well belong to an earlier number.
        if match and can_mean(claim, match) and not (fact.words - match.words) & near:
            return False
        if fit.whole:
            return bool(fact.words & near) or bool(claim.unit and len(near) <= 2)
        # Part of a name will do against a match of which the sentence says nothing at all.
        return bool(match and not (match.words - fact.words) & (near | _far(claim)))

    return max(filter(is_named, comparable), key=lambda f: closeness(claim, f), default=None)


def misnamed(reference: Claim, name: str, ledger: list[Fact]) -> str | None:
    """The other ledger name that a sentence such as "X is {{name}}" has for its X."""
    fits = [(closeness(reference, fact), fact.entry.name) for fact in ledger if fact.entry]
    own = max((fit for fit, other in fits if other == name), default=None)
    if own is None or (own.unopposed and own.score) or not re.search(_STATES, reference.before):
        return None
    best, other = max(fits)
    return other if other != name and best.unopposed and best.whole and best.score > 1 else None


def shares_a_subject(claim: Claim, other: Fact, named: Fact) -> bool:
    """Whether the claim repeats a word of its source that the name lacks, as "flare" peak."""
    shared = (other.words & _near(claim)) - named.words
    return any(len(word) >= _SHORTEST_SUBJECT for word in shared)


def _near(claim: Claim) -> frozenset[str]:
    return words_of(f"{claim.before} {claim.after}")


def _far(claim: Claim) -> frozenset[str]:
    overruled = {word for group in OPPOSITES if group & _near(claim) for word in group}
    return words_of(claim.earlier) - overruled
