"""The tokens under which a product is filed, and its standing before any query is asked."""

from __future__ import annotations

import re
from functools import lru_cache

from helioai.records import Product
from helioai_index.entries import Entry
from helioai_index.facets import dataset_summary, short_name
from helioai_index.missions import Craft
from helioai_index.words import FILLER, chunks, index_words, meaning, plain, spaced, squash, stem
from helioai_series.vocabulary import find_frames, find_quantities, find_species

VARIANT_PENALTY = {
    **{"flag": 0.30, "uncertainty": 0.30, "housekeeping": 0.20, "angles": 0.12},
    **{"logarithmic": 0.15, "model": 0.12, "replot": 0.06, "derived": 0.06, "": 0.0},
}
GRADE_PENALTY = {
    **{"housekeeping": 0.12, "real_time": 0.10, "predicted": 0.08, "key_parameter": 0.07},
    **{"raw": 0.03, "": 0.0},
}
GUEST_PENALTY = 0.08
_LEVEL = re.compile(r"(?<![a-z0-9])(?:l|lev(?:el)?[- _]?)([0-4])(?!\d)", re.IGNORECASE)
_VECTORS = ("magnetic_field", "electric_field", "velocity", "position", "spacecraft_velocity")


def find_levels(text: str) -> list[re.Match[str]]:
    return list(_LEVEL.finditer(text))


def own_text(product: Product, parent: Product | None) -> str:
    """What is said of the variable itself."""
    labels = (product.attributes.get(name, "") for name in ("FIELDNAM", "LABLAXIS"))
    inherited = f"{spaced(parent.name)} {parent.description}" if parent else ""
    return " ".join((spaced(short_name(product)), product.description, *labels, inherited)).strip()


def own_tokens(entry: Entry, parent: Product | None) -> set[str]:
    product, facets = entry.product, entry.facets
    tokens = set(_tokens(own_text(product, parent)))
    tokens |= index_words(short_name(product)) | {f"n_{squash(short_name(product))}"}
    if product.provider != "cda":
        uid = product.id.partition("/")[2]
        tokens |= index_words(uid.partition("(")[0]) | {f"n_{squash(uid)}"}
    else:
        tokens.add(f"n_{squash(product.name)}")
    named = {"is": facets.quantity, "of": facets.species, "in": facets.frame, "ax": facets.axis}
    tokens |= {f"{prefix}_{squash(value)}" for prefix, value in named.items() if value}
    tokens |= {f"v_{squash(name)}" for name in (facets.variant, facets.grade) if name}
    if facets.cadence_s:
        tokens.add(cadence_token(facets.cadence_s))
    if facets.quantity in _VECTORS:
        if product.shape or entry.vector:
            tokens |= {"vector", "component"}
        elif not facets.axis and not product.parent and "component" not in tokens:
            tokens = (tokens | {"magnitude"}) - {"vector"}
    if product.kind == "catalog":
        tokens |= {"catalog", "list"}
    return tokens


def cadence_token(seconds: float) -> str:
    return "t_" + squash(f"{seconds:.2g}".replace(".", "p").replace("-", "m"))


def setting_tokens(entry: Entry) -> frozenset[str]:
    """What is said of the variable's dataset, instrument and mission."""
    product = entry.product
    text = " ; ".join((*product.folders, product.dataset_name, dataset_summary(product)))
    # Station names and investigators are often all that follows the summary.
    rest = product.dataset_description if product.provider != "amda" else ""
    return _setting_tokens(product.dataset, f"{text} ; {entry.craft.name}", rest)


@lru_cache(maxsize=8192)
def _setting_tokens(dataset: str, text: str, rest: str) -> frozenset[str]:
    tokens = _tokens(f"{spaced(dataset)} ; {text}") | index_words(rest) | index_words(dataset)
    levels = {f"l_{match[1]}" for match in find_levels(f"{dataset.partition('_')[2]} {text}")}
    return tokens | levels | ({f"d_{squash(dataset)}"} if dataset else set())


def scope_tokens(entry: Entry) -> set[str]:
    craft = entry.craft
    tokens = {f"p_{squash(entry.product.provider)}"}
    return tokens | ({craft.token, Craft(craft.mission).token} if craft.mission else set())


@lru_cache(maxsize=20_000)
def _tokens(text: str) -> frozenset[str]:
    text = plain(text)
    finders = (("q", find_quantities), ("s", find_species), ("f", find_frames))
    concepts = {f"{prefix}_{squash(m.name)}" for prefix, find in finders for m in find(text)}
    return frozenset(index_words(text) | concepts)


def gist(product: Product, parent: Product | None) -> str:
    """The words that say what the variable is; the fewer a query leaves over, the better."""
    whole = parent or product
    text = whole.description or spaced(whole.name)
    if parent:
        text = f"{text} {product.name}"
    words = (meaning(stem(chunk)) for chunk in chunks(text) if chunk.lower() not in FILLER)
    return " ".join(dict.fromkeys(words))


def standing(entry: Entry) -> float:
    """The penalties that no query lifts."""
    product = entry.product
    penalty = 0.0 if product.provider == "cda" else 0.01
    if product.description.startswith(("-", "[DO NOT")):
        penalty += 0.005
    if entry.craft.member == "Ground":
        penalty += 0.03
    years = _year(product.stop) - _year(product.start)
    # Of two equal products, the longer record is likelier to hold the time that is wanted.
    return penalty + 0.015 * (1 - min(max(years, 0), 25) / 25)


def _year(time: str) -> int:
    return int(time[:4]) if time[:4].isdigit() else 0
