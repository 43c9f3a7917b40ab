"""Links between products: twins in two archives, and the components of one vector."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Sequence

from helioai_index.dimensions import DIMENSIONAL
from helioai_index.entries import Entry
from helioai_index.facets import dataset_summary, short_name
from helioai_index.qualifiers import qualifiers_of
from helioai_index.words import index_words, spaced, squash, wordset

_TRIPLES = ("xyz", "rtn")
_MODES = wordset("burst slow reduced full")


def link_vectors(entries: Sequence[Entry]) -> None:
    """Joins three scalars of a dataset whose names differ only in the axis."""
    groups: dict[tuple[object, ...], dict[str, Entry]] = defaultdict(dict)
    for entry in entries:
        facets, product = entry.facets, entry.product
        if not facets.axis or facets.variant not in ("", "replot") or product.parent:
            continue
        name = product.name.lower()
        for place in (match.start() for match in re.finditer(facets.axis, name)):
            rest = name[:place], name[place + 1 :]
            groups[product.provider, product.dataset, facets.quantity, rest][facets.axis] = entry
    for group in groups.values():
        for axes in _TRIPLES:
            if (
                set(axes) <= set(group)
                and len({group[axis].facets.frame for axis in axes} - {""}) < 2
            ):
                for axis in axes:
                    group[axis].vector = tuple(group[other].product.id for other in axes)


def link_twins(entries: Sequence[Entry]) -> None:
    """Joins an AMDA product to the CDAWeb one that is the same measurement, if just one is.

    A false twin would hide a product, so any doubt leaves the two apart.
    """
    groups: dict[tuple[object, ...], dict[str, list[Entry]]] = defaultdict(
        lambda: defaultdict(list)
    )
    for entry in entries:
        facets, product = entry.facets, entry.product
        if entry.craft.mission and facets.quantity and not facets.variant and not product.parent:
            frame = facets.frame if product.shape or facets.axis else ""
            key = (
                entry.craft,
                facets.quantity,
                facets.axis,
                frame,
                bool(product.shape),
                facets.grade,
            )
            groups[key][product.provider].append(entry)
    for group in groups.values():
        for copy in group.get("amda", ()):
            alike = [entry for entry in group.get("cda", ()) if _same_measurement(entry, copy)]
            worded = [entry for entry in alike if _same_words(entry, copy)]
            if len(chosen := worded or alike) == 1:
                copy.twins = (chosen[0].product.id,)
                chosen[0].twins += (copy.product.id,)


def _same_measurement(original: Entry, copy: Entry) -> bool:
    one, other = original.facets, copy.facets
    if original.guest != copy.guest or not _same_instrument(original, copy):
        return False
    if one.species != other.species and {one.species, other.species} != {"ion", "proton"}:
        return False
    if _distinctions(original) != _distinctions(copy):
        return False
    if one.cadence_s and other.cadence_s:
        same_cadence = math.isclose(one.cadence_s, other.cadence_s, rel_tol=0.1)
        return same_cadence and (
            one.quantity in DIMENSIONAL - {"flux"} or _same_words(original, copy)
        )
    return _same_words(original, copy) or (
        one.quantity in DIMENSIONAL - {"flux"} and bool(_modes(original) & _modes(copy))
    )


def _same_words(original: Entry, copy: Entry) -> bool:
    text = squash(original.product.description)
    return bool(text) and text == squash(copy.product.description)


def _same_instrument(original: Entry, copy: Entry) -> bool:
    if original.craft.mission == "OMNI":
        return True
    named = index_words(f"{original.product.dataset} {dataset_summary(original.product)}")
    carried = index_words(copy.instrument)
    return bool(carried) and carried <= named


def _words(entry: Entry) -> set[str]:
    product = entry.product
    text = f"{product.dataset} {product.dataset_name} {spaced(short_name(product))}"
    return index_words(f"{text} {product.description}")


def _modes(entry: Entry) -> set[str]:
    return _words(entry) & (_MODES | {"fast", "survey"})


def _distinctions(entry: Entry) -> set[str]:
    own = index_words(f"{spaced(short_name(entry.product))} {entry.product.description}")
    return (_words(entry) & _MODES) | qualifiers_of(own)
