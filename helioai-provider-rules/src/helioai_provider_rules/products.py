"""Finding products for a quantity, and trying them in turn until one has data."""

from __future__ import annotations

import dataclasses
import datetime as dt
import re
from dataclasses import dataclass, field

from helioai import ProviderError
from helioai.jsonable import JsonObject
from helioai_provider_rules.dates import When
from helioai_provider_rules.needs import Need
from helioai_provider_rules.script import Declined, Request, Script, call
from helioai_provider_rules.words import Words, phrase

HITS = 40
MOST_TRIES = 24
_ARCHIVE_DOWN = ("unreachable", "timeout")
_LEAST_SAMPLES = 10
_GOOD_COVERAGE_PCT = 50
# A mission's whole coverage stands in for a missing date only if it is this short.
_SHORT_MISSION_DAYS = 2
_IONS = ("proton", "ion", None)
_PLASMA = ("velocity", "density", "temperature", "thermal_speed")
# A search coil measures a field's waves and not the field.
_FLUCTUATIONS_ONLY = re.compile(r"\bAC\b|\bSCM\b|\bSTAFF\b|(?i:search.?coil)")
_USUAL_FRAMES = ("GSE", "GSM", "RTN")
_GEOCENTRIC = {"GSE", "GSM", "SM", "GEI", "GEO"}


@dataclass(frozen=True)
class Candidate:
    """One product, or three that are a vector's components."""

    ids: tuple[str, ...]
    frame: str | None = None

    @property
    def archive(self) -> str:
        return self.ids[0].partition("/")[0]


@dataclass
class Supply:
    """The products that might meet a need, best first."""

    need: Need
    waiting: list[Candidate]
    fetched: list[list[JsonObject]] = field(default_factory=list)
    """The datasets of candidates that had data; the first is the one in use."""
    failures: list[JsonObject] = field(default_factory=list)

    @property
    def keys(self) -> str | list[str]:
        keys = [dataset["key"] for dataset in self.fetched[0]]
        return keys if len(keys) > 1 else keys[0]

    @property
    def satisfied(self) -> bool:
        return bool(self.fetched) and _coverage(self.fetched[0]) >= _GOOD_COVERAGE_PCT

    def suit(self, chosen: list[JsonObject]) -> None:
        """Drop frames that cannot join the chosen datasets', and try those datasets' kin first."""
        for frame in {dataset["frame"] for dataset in chosen} - {None}:
            joinable = _GEOCENTRIC if frame in _GEOCENTRIC else {frame}
            if self.need.shape == "vector":
                self.waiting = [one for one in self.waiting if one.frame in {*joinable, None}]
        kin = tuple(
            f"{d['param_id'].rpartition('/')[0]}/" for d in chosen if d["param_id"].count("/") > 1
        )
        if self.need.shape != "vector":
            self.waiting.sort(key=lambda one: not one.ids[0].startswith(kin))

    def why_empty(self, mission: str, when: When) -> str:
        broken = [f for f in self.failures if f.get("reason") in _ARCHIVE_DOWN]
        if broken or len(self.failures) == 1:
            return str((broken or self.failures)[0]["error"])
        tried = f"none of the {len(self.failures)} products that I tried has data for"
        return (
            f"For the {self.need} of {mission}, {tried if self.failures else 'no product covers'} "
            f"{when}; check the date, or try another interval or mission."
        )


def find(
    mission: str, needs: dict[str, Need], when: When | None, words: Words
) -> Script[tuple[dict[str, Supply], When]]:
    """Candidates for each need, and the interval. Instruments that the question names are taken."""
    asked = {
        role: dataclasses.replace(need, species="proton")
        if need.species is None and need.quantity in _PLASMA
        else need
        for role, need in needs.items()
    }
    queries = [f"{mission} {need}" for need in asked.values()]
    interval = when.as_arguments() if when else {}
    found = yield from call("search_parameters", queries=queries, top_k=HITS, **interval)
    hits = {
        role: [hit for hit in result["hits"] if _fits(hit, need)]
        for (role, need), result in zip(asked.items(), found["results"], strict=True)
    }
    every = [hit for some in hits.values() for hit in some]
    instruments = {hit["instrument"] for hit in every if hit.get("instrument")}
    named = {name for name in sorted(instruments) if words.take(phrase(name))}
    supplies = {}
    for role, some in hits.items():
        chosen = [hit for hit in some if hit.get("instrument") in named] or some
        supplies[role] = Supply(needs[role], _candidates(chosen, needs[role], when))
    return supplies, when or _whole_coverage(every)


def fetch(supplies: list[Supply], when: When) -> Script[None]:
    """Try one product of each supply, then two, then four, until each has data or none is left."""
    batch = 1
    while trying := [
        (supply, candidate)
        for supply in supplies
        if not supply.satisfied
        for candidate in supply.waiting[:batch]
    ]:
        ids = [one for _, candidate in trying for one in candidate.ids]
        results = yield [
            Request("get_timeseries", {"param_id": i, **when.as_arguments()}) for i in ids
        ]
        by_id = dict(zip(ids, results, strict=True))
        down = set()
        for supply, candidate in trying:
            supply.waiting.remove(candidate)
            datasets = [by_id[one] for one in candidate.ids]
            if failure := next((one for one in datasets if "error" in one), None):
                supply.failures.append(failure)
                if failure.get("reason") in _ARCHIVE_DOWN:
                    down.add(candidate.archive)
            else:
                supply.fetched.append(datasets)
                supply.fetched.sort(key=lambda one: -min(_coverage(one), _GOOD_COVERAGE_PCT))
        for supply in supplies:
            supply.waiting = [one for one in supply.waiting if one.archive not in down]
        batch *= 2


def require(supply: Supply, mission: str, when: When) -> None:
    if not supply.fetched:
        raise ProviderError(supply.why_empty(mission, when))


def _fits(hit: JsonObject, need: Need) -> bool:
    is_vector = hit.get("shape") in ([3], [4]) or "vector" in hit
    is_scalar = not ("shape" in hit or "component" in hit)
    same_species = hit.get("species") in (_IONS if need.species in _IONS else [need.species])
    return (
        hit.get("quantity") == need.quantity
        and not _FLUCTUATIONS_ONLY.search(f"{hit.get('instrument')} {hit.get('description')}")
        and (same_species or need.species is None)
        and need.frame in (None, hit.get("frame"))
        and (
            need.shape != "vector"
            or (is_vector and "frame" in hit)
            or (need.or_magnitude and is_scalar)
        )
        and (need.shape != "scalar" or is_scalar)
        and ("component" not in hit or "vector" in hit)
    )


def _candidates(hits: list[JsonObject], need: Need, when: When | None) -> list[Candidate]:
    span_s = (when.stop - when.start).total_seconds() if when else float("inf")
    # A re-plotted copy has data only if its original has.
    hits = [hit for hit in hits if hit.get("variant") != "replot"] or hits
    hits = sorted(hits, key=lambda hit: hit.get("cadence_s", 0) * _LEAST_SAMPLES > span_s)
    if need.shape == "vector":
        hits = sorted(hits, key=_vector_rank)
    found = [Candidate(tuple(hit.get("vector") or [hit["id"]]), hit.get("frame")) for hit in hits]
    twins = [
        Candidate((twin,), hit.get("frame"))
        for hit in hits
        if "vector" not in hit
        for twin in hit.get("twins", [])
    ]
    # Twins are in another archive, and so are worth a try when the first one is down.
    return list(dict.fromkeys([*list(dict.fromkeys(found))[:MOST_TRIES], *twins[:2]]))


def _vector_rank(hit: JsonObject) -> int:
    """A spacecraft's own frame is a poor choice, as no other data joins it; a magnitude worse."""
    if "shape" not in hit and "vector" not in hit:
        return len(_USUAL_FRAMES) + 1
    return (*_USUAL_FRAMES, hit["frame"]).index(hit["frame"])


def _whole_coverage(hits: list[JsonObject]) -> When:
    if hits and all("start" in hit and "stop" in hit for hit in hits):
        times = [
            dt.datetime.fromisoformat(h[end].rstrip("Z")) for h in hits for end in ("start", "stop")
        ]
        if dt.timedelta() < max(times) - min(times) <= dt.timedelta(days=_SHORT_MISSION_DAYS):
            return When(min(times), max(times))
    raise Declined("The question gives no date.")


def _coverage(datasets: list[JsonObject]) -> float:
    return float(min(dataset["quality"]["coverage_pct"] for dataset in datasets))
