"""Understands a query: its missions, dates, cadence and codes, and the terms that remain."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field

from helioai_index.cadence import find_cadences
from helioai_index.catalogue import Catalogue
from helioai_index.dates import Span, find_dates
from helioai_index.facets import is_reference, most_specific
from helioai_index.mission_finder import MissionFinder
from helioai_index.missions import Craft
from helioai_index.spelling import correct
from helioai_index.terms import cadence_token, find_levels
from helioai_index.variants import asked_for
from helioai_index.words import FILLER, chunks, index_words, meaning, parts, plain, squash, stem
from helioai_series.vocabulary import Mention, find_frames, find_quantities, find_species

MOST_CHARS = 2000
SETTING_CREDIT = 0.75
_CODE = re.compile(r"[A-Za-z0-9][\w%.+/-]*[\w)](?:\(\d+\))?")
_NEGATION = re.compile(
    r"\b(?:not|no|rather than|instead of|excluding|exclude|except|without|avoid|as opposed to|"
    r"don't want|neither|nor)\b(?!\.? ?\d)((?:(?!\bbut\b)[^,;.?!()]|\.\d)*)",
    re.IGNORECASE,
)
_DEFINITIVE = re.compile(
    r"\b(?:definitive|(?:science|research|publication)[- ](?:grade|quality)|final|"
    r"(?:fully )?calibrated|validated|authoritative|official|standard)\b",
    re.IGNORECASE,
)
_FINEST = re.compile(
    r"\b(?:(?:high(?:est)?|full|finest|best|native)[- ](?:time[- ])?(?:res\w*|cadence|rate))\b",
    re.IGNORECASE,
)
_PROVIDERS = {"amda": "amda", "cdaweb": "cda", "sscweb": "ssc", "ssc": "ssc", "csa": "csa"}
_AXIS = re.compile(
    r"\b[bve]_?([xyz])\b|\b[bv]_?([rtn])\b|\b([xyz])[- ](?:comp|gs[em])|"
    r"\b(radial|tangential|normal|north-south|southward)[- ](?:comp|magn|vel|field|imf)",
    re.IGNORECASE,
)
_AXIS_WORDS = {
    "radial": "r",
    "tangential": "t",
    "normal": "n",
    "north-south": "z",
    "southward": "z",
}
# What will do, for a part of the credit, in place of what was asked.
_AKIN = {
    "proton": {"ion": 0.8},
    "ion": {"proton": 0.9, "alpha": 0.4, "helium": 0.4, "oxygen": 0.4},
    "alpha": {"helium": 0.8},
    "helium": {"alpha": 0.9},
    "flux": {
        "count_rate": 0.6,
        "distribution_function": 0.4,
        "power_spectrum": 0.5,
        "radiance": 0.6,
    },
    "count_rate": {"flux": 0.4},
    "distribution_function": {"flux": 0.5},
    "temperature": {"thermal_speed": 0.5},
    "position": {"distance": 0.5, "latitude": 0.4, "longitude": 0.4},
    "distance": {"position": 0.5, "altitude": 0.5},
    "altitude": {"distance": 0.4},
    "velocity": {"spacecraft_velocity": 0.6, "neutral_wind": 0.7},
    "spacecraft_velocity": {"velocity": 0.6},
    "radiance": {"flux": 0.5},
}
# What a query that names no quantity is after.
_IMPLIED = {"magnetometer": "magnetic_field", "field": "magnetic_field", "where": "position"}


@dataclass(frozen=True)
class Term:
    """Something asked for. A product earns the best credit among the options that it has."""

    options: tuple[tuple[str, str, float], ...]
    """Column, token and credit."""
    weight: float
    by_rarity: bool = False
    """The weight grows as fewer products have it."""


@dataclass
class Query:
    text: str
    terms: list[Term] = field(default_factory=list)
    crafts: list[Craft] = field(default_factory=list)
    missing: list[str] = field(default_factory=list)
    """Spacecraft that are named but not in the catalogue."""
    ids: list[str] = field(default_factory=list)
    provider: str = ""
    span: Span | None = None
    quantity: str = ""
    species: set[str] = field(default_factory=set)
    frames: set[str] = field(default_factory=set)
    axis: str = ""
    cadence_s: float | None = None
    finest: bool = False
    definitive: bool = False
    lifted: set[str] = field(default_factory=set)
    """The variants and grades that are asked for."""
    words: set[str] = field(default_factory=set)
    corrections: dict[str, str] = field(default_factory=dict)
    topic: str = ""
    """The text without its missions, dates and exclusions."""


def understand(text: str, catalogues: Sequence[Catalogue], finder: MissionFinder) -> Query:
    query = Query(text)
    rest = " ".join(plain(text[:MOST_CHARS]).split())
    rest = _take_codes(query, rest, catalogues)
    rest, query.corrections = correct(rest, catalogues, finder.names)
    excluded = " ".join(match[1] for match in _NEGATION.finditer(rest))
    whole, rest = rest, _NEGATION.sub(" ; ", rest)
    rest = _take_missions(query, rest if finder.find(rest) else whole, finder)
    rest = _take_constraints(query, rest)
    query.topic = " ".join(word for word in rest.split() if squash(word) not in FILLER | {""})
    query.lifted = asked_for(rest)
    query.terms += [_own(f"v_{squash(name)}", 0.5) for name in sorted(query.lifted)]
    query.words = index_words(rest)
    _take_words(query, _take_concepts(query, rest), catalogues)
    for word in sorted({meaning(stem(c)) for c in chunks(excluded)} - query.words - FILLER):
        query.terms.append(Term((("own", word, 1.0), ("setting", word, 0.5)), -0.3, by_rarity=True))
    return query


def _own(token: str, weight: float) -> Term:
    return Term((("own", token, 1.0),), weight)


def _blank(text: str, spans: Iterable[tuple[int, int]]) -> str:
    for start, stop in spans:
        text = text[:start] + ";".ljust(stop - start) + text[stop:]
    return text


def _take_codes(query: Query, text: str, catalogues: Sequence[Catalogue]) -> str:
    """Product ids, dataset ids and variable names, typed as the archive has them."""

    def known(token: str) -> bool:
        return any(catalogue.knows(token) for catalogue in catalogues)

    taken = []
    providers = sorted({name for catalogue in catalogues for name in catalogue.archives})
    for match in _CODE.finditer(text):
        code = match[0] if "(" in match[0] else match[0].rstrip(")")
        is_code = bool(re.search(r"[_/(]", code))
        if is_code or code == text:
            ids = [code, *(f"{provider}/{code}" for provider in providers if is_code)]
            found = [r.id for c in catalogues for one in ids for r in c.rows_with_id(one)]
            if found and ("/" in code or code == text):
                query.ids += found
        for piece in code.split("/") if is_code else [code]:
            if (is_code or piece.count("-") > 1) and known(f"d_{squash(piece)}"):
                query.terms.append(Term((("setting", f"d_{squash(piece)}", 1.0),), 6.0))
                start = match.start() + code.index(piece)
                taken.append((start, start + len(piece)))
            elif _looks_like_name(piece) and known(f"n_{squash(piece)}"):
                weight = min(0.5 + len(piece) / 8, 4.0) if "_" in piece else 0.6
                query.terms.append(_own(f"n_{squash(piece)}", weight))
    if taken:
        for word in chunks(_blank(text, taken)):
            if word.lower() not in FILLER and not _looks_like_name(word):
                query.terms.append(_own(f"n_{squash(word)}", 0.6))
    return _blank(text, taken)


def _looks_like_name(word: str) -> bool:
    mixed = re.search(r"[A-Za-z]\d+[A-Za-z]|[a-z][A-Z]|[A-Z]{2}[a-z]|^[BVEF][A-Z]{3,}", word)
    return "_" in word or bool(mixed)


def _take_missions(query: Query, text: str, finder: MissionFinder) -> str:
    named = finder.find(text)
    query.missing = [text[one.start : one.stop] for one in named if one.missing]
    query.crafts = list(dict.fromkeys(c for one in named if not one.missing for c in one.crafts))
    if len({craft.mission for craft in query.crafts}) > 1:
        # One may be what the other's product is about, as in "OMNI data taken by ACE".
        first = query.crafts[0]
        query.terms.append(Term((("scope", first.token, 1.0),), 0.2))
        for one in named:
            query.terms += [_word(word, 0.5) for word in chunks(text[one.start : one.stop])[:1]]
    return _blank(text, ((one.start, one.stop) for one in named))


def _take_constraints(query: Query, text: str) -> str:
    query.span, places = find_dates(text)
    text = _blank(text, places)
    if cadences := find_cadences(text):
        query.cadence_s, start, stop = cadences[0]
        # Archives often give a cadence only in words, or several for one dataset.
        number = re.match(r"[\d.]+|hourly|daily", text[start:stop].lower())
        spelled = (
            (("own", stem(number[0]), 0.6), ("setting", stem(number[0]), 0.3)) if number else ()
        )
        query.terms.append(Term((("own", cadence_token(query.cadence_s), 1.0), *spelled), 1.2))
        text = _blank(text, [(start, stop)])
    for match in find_levels(text):
        if not re.search(r"(?:at|near|the|from) $", text[: match.start()]) or match[0] != "L1":
            query.terms.append(Term((("setting", f"l_{match[1]}", 1.0),), 0.7))
            query.lifted |= {"raw"} if match[1] in "01" else set()
        text = _blank(text, [match.span()])
    query.finest = bool(_FINEST.search(text))
    query.definitive = bool(_DEFINITIVE.search(text))
    for match in re.finditer(rf"\b({'|'.join(_PROVIDERS)})\b", text, re.IGNORECASE):
        query.provider = "" if query.provider else _PROVIDERS[match[1].lower()]
        text = _blank(text, [match.span()])
    axes = {"".join(match.groups("")).lower() for match in _AXIS.finditer(text)}
    if len(axes) == 1:
        axis = axes.pop()
        query.axis = _AXIS_WORDS.get(axis, axis)
        query.terms.append(Term((("own", f"ax_{query.axis}", 1.0), ("own", "vector", 0.8)), 0.8))
    return _DEFINITIVE.sub(";", text)


def _take_concepts(query: Query, text: str) -> list[tuple[str, float]]:
    """Adds the vocabulary's terms. Returns each word, with less weight if a term covers it."""
    quantities, species, frames = find_quantities(text), find_species(text), find_frames(text)
    subjects = [m.name for m in quantities if not is_reference(text, m)]
    query.quantity = most_specific(subjects or [mention.name for mention in quantities])
    query.species = {mention.name for mention in species}
    query.frames = {mention.name for mention in frames}
    if len(query.species) > 1 and "electron" not in query.species:
        query.species.discard("ion")
    if query.quantity:
        query.terms.append(_concept("is", "q", query.quantity, 2.0))
    else:
        typed = {meaning(stem(chunk)) for chunk in chunks(text)}
        implied = [quantity for word, quantity in _IMPLIED.items() if word in typed]
        for quantity in (implied or ["flux"] * bool(species))[:1]:
            query.terms.append(_concept("is", "q", quantity, 0.8))
    for name in dict.fromkeys(m.name for m in quantities if m.name != query.quantity):
        token = f"q_{squash(name)}"
        query.terms.append(Term((("own", token, 1.0), ("setting", token, 0.5)), 0.7))
    query.terms += [_concept("of", "s", name, 1.3) for name in sorted(query.species)]
    query.terms += [_concept("in", "f", name, 1.2) for name in sorted(query.frames)]
    if re.search(r"\bspeed\b", text, re.IGNORECASE) and query.quantity == "velocity":
        query.terms.append(_own("magnitude", 0.3))
    mentions = [*quantities, *species, *frames]
    covered = " ".join(text[mention.start : mention.stop] for mention in mentions)
    free = _blank(text, map(_span, mentions))
    telling = {"magnitude", "vector", "parallel", "perpendicular", "dynamic", "spectrum", "energy"}
    return [(word, 1.0) for word in chunks(free)] + [
        (word, 0.8 if meaning(stem(word)) in telling else 0.25) for word in chunks(covered)
    ]


def _span(mention: Mention) -> tuple[int, int]:
    return mention.start, mention.stop


def _concept(primary: str, mentioned: str, name: str, weight: float) -> Term:
    akin = [("own", f"{primary}_{squash(k)}", credit) for k, credit in _AKIN.get(name, {}).items()]
    token = f"{mentioned}_{squash(name)}"
    options = (
        ("own", f"{primary}_{squash(name)}", 1.0),
        ("own", token, 0.65),
        ("setting", token, 0.35),
    )
    return Term((*options, *akin), weight)


def _take_words(
    query: Query, words: list[tuple[str, float]], catalogues: Sequence[Catalogue]
) -> None:
    def known(token: str) -> bool:
        return any(catalogue.knows(token) for catalogue in catalogues)

    seen = set()
    for at, (chunk, weight) in enumerate(words):
        is_label = len(chunk) == 1 and chunk.isupper() and at > 0 and chunk != "I"
        if chunk.lower() in FILLER and not is_label and not (chunk.isupper() and len(chunk) > 1):
            continue
        for piece in _pieces(chunk, known):
            if (key := meaning(stem(piece))) not in seen:
                seen.add(key)
                query.terms.append(_word(piece, weight * (0.6 if len(piece) == 1 else 1)))


def _pieces(chunk: str, known: Callable[[str], bool]) -> list[str]:
    pieces = parts(chunk)
    return [chunk] if len(pieces) < 2 or known(stem(chunk)) else pieces


def _word(word: str, weight: float) -> Term:
    forms = {meaning(stem(word)): 0.9, stem(word): 1.0}
    # Capitals mark an instrument, which is a fact about the dataset.
    setting = 1.0 if word.isupper() and len(word) > 2 else SETTING_CREDIT
    options = [("own", form, credit) for form, credit in forms.items()]
    options += [("setting", form, credit * setting) for form, credit in forms.items()]
    return Term(tuple(options), weight, by_rarity=True)
