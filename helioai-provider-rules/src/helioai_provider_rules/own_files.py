"""Plotting the user's own files: "plot it", or some of their variables by name."""

from __future__ import annotations

import json
import re

from helioai.jsonable import JsonObject
from helioai_provider_rules import replies
from helioai_provider_rules.dates import take_time
from helioai_provider_rules.script import Declined, Script, call
from helioai_provider_rules.words import Words
from helioai_series import vocabulary

_MOST_PANELS = 8
_THE_FILE = (
    r"\b(?:them|all|everything|files?|mine|own|columns?|variables?|contents?|csv|cdf|table)\b"
)
_FILE_NAME = r"\S*[^\s.]\.(?:csv|tsv|txt|dat|lst|cdf|nc4?|cef|gz|binary|xml)\b"
_UNITS = {
    "magnetic_field": ("nT",),
    "velocity": ("km/s", "m/s"),
    "density": ("cm^-3", "m^-3"),
    "temperature": ("K", "eV", "keV", "MK"),
}
_VECTOR = "Vector of "


def may_mean_own_files(question: str, context: str) -> bool:
    return (
        "The user's files" in context
        or " = file/" in context
        or bool(re.search(_FILE_NAME, question))
    )


def plot_own_files(question: str, plot_verbs: str) -> Script[str | None]:
    """None if the question is about something else, such as a mission's data."""
    words = Words(question)
    imported: dict[str, list[JsonObject]] = {}
    for found in words.take(_FILE_NAME):
        path = found[0].lstrip("(\"'`")
        imported[path] = (yield from call("import_file", path=path))["datasets"]
    is_certain = bool(words.take(_THE_FILE) or imported or words.has(r"\b(?:it|this|these|my)\b"))
    if not words.take(plot_verbs):
        return None
    listing = {"imported": imported} if imported else (yield from call("list_files"))
    datasets = [one for group in listing["imported"].values() for one in group]
    when = take_time(words)
    named = [
        one for one in sorted(datasets, key=lambda one: -len(one["key"])) if _takes(words, one)
    ]
    named += _by_quantity(words, datasets)
    if unread := words.unread():
        if is_certain and datasets:
            raise Declined(
                f"I found no {replies.quoted(unread)} in your data, which has {_keys(datasets)}."
            )
        return None
    if not datasets:
        if is_certain:
            raise Declined(
                "Your file holds no time series; `helioai survey` takes a list of events."
            )
        return None
    drawable = [one for one in datasets if len(one["shape"]) < 3]
    chosen = [one for one in drawable if one in named] if named else _without_components(drawable)
    if not chosen:
        raise Declined("I cannot draw data with more than two dimensions.")
    if len(chosen) > _MOST_PANELS:
        # Counters and flags have no units, and can wait.
        chosen.sort(key=lambda one: not one["units"])
    shown, left = chosen[:_MOST_PANELS], chosen[_MOST_PANELS:]
    if when:
        span = when.widened(1800.0) if when.is_instant else when
        for index, one in enumerate(shown):
            shown[index] = yield from call(
                "get_timeseries", param_id=one["key"], **span.as_arguments()
            )
    panels = "".join(f"    load_data({json.dumps(one['key'])}),\n" for one in shown)
    title = ", ".join(listing["imported"])[:100]
    yield from call("run_python", code=f"plot_series(\n{panels}    title={title!r},\n);")
    answer = replies.plot_answer([shown], "a plot of your data")
    return answer + f" Not shown; ask for them by name: {_keys(left)}." * bool(left)


def _takes(words: Words, dataset: JsonObject) -> bool:
    names = {dataset["key"], dataset["param_id"].split("/", 2)[-1]}
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True)))
    return bool(words.take(rf"(?<!\w)(?:{either})(?!\w)"))


def _by_quantity(words: Words, datasets: list[JsonObject]) -> list[JsonObject]:
    """A file seldom says what a column is, but its units tell a field from a density."""
    found = []
    for mention in vocabulary.find_quantities(words.rest):
        units = _UNITS.get(mention.name, ())
        if alike := [one for one in _without_components(datasets) if one["units"] in units]:
            words.blank(mention.start, mention.stop)
            found += alike
    return found


def _without_components(datasets: list[JsonObject]) -> list[JsonObject]:
    vectors = [one["description"] for one in datasets if one["description"].startswith(_VECTOR)]
    parts = "".join(f", {text.removeprefix(_VECTOR)}," for text in vectors)
    return [one for one in datasets if f", {one['param_id'].split('/', 2)[-1]}," not in parts]


def _keys(datasets: list[JsonObject]) -> str:
    return ", ".join(f"`{one['key']}`" for one in datasets[:40]) + " and more" * (
        len(datasets) > 40
    )
