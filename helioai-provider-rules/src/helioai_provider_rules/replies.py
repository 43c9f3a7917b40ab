"""The wording of answers. A result is always a reference to the ledger, never a typed number."""

from __future__ import annotations

from collections.abc import Iterable

from helioai.jsonable import JsonObject

_NOTABLE_GAPS_PCT = 10
_MOST_EXTRAS = 6

_ABILITIES = """\
Without a model, I can:

- run a cited method (see `helioai recipes`): `What is θBn of the Wind shock of 9 April 2015?`
- plot quantities: `Plot the ACE magnetic field on 31 May 2013, with the density`
- find a product: `Which product has the MMS1 ion density?`
- do these offline on a synthetic sample: `What is θBn of the shock in the sample?`

For anything else, add a model: put `HELIOAI_COMPATIBLE_URL`, `HELIOAI_COMPATIBLE_MODEL` and your \
key, as `HELIOAI_COMPATIBLE_API_KEY`, in a `.env` file."""


def declining(reason: str) -> str:
    return f"No model was used, and this question is beyond my rules. {reason}\n\n{_ABILITIES}"


def quoted(words: Iterable[str]) -> str:
    return ", ".join(f"“{word}”" for word in dict.fromkeys(words))


def recipe_answer(
    recipe: JsonObject,
    asked: list[str],
    result: JsonObject,
    used: list[list[JsonObject]],
    notes: list[str],
    reading: str,
    unread: list[str],
) -> str:
    lines = []
    shown = asked or list(recipe["outputs"])[:1]
    for name in shown:
        label = recipe["outputs"][name]["description"].rstrip(".") or name
        parts = [key for key in result["exports"] if name in (key, key.partition(".")[0])]
        for key in parts:
            lines.append(f"`{key}` = **{{{{{key}}}}}** ({label})")
        if not parts:
            lines.append(f"The data did not allow `{name}` ({label}) to be computed.")
    method = result["methods"][-1]
    facts = [f"Method: {method['description']}"] * bool(method["description"])
    if others := [key for key in result["exports"] if key not in shown and "." not in key]:
        facts.insert(
            0, "Also: " + "; ".join(f"`{key}` {{{{{key}}}}}" for key in others[:_MOST_EXTRAS])
        )
    facts += [f"Reference: {method['reference']}", *_data_lines(used), *notes]
    facts += [f"**Warning:** {warning}" for warning in result["warnings"]]
    ignored = [f"I made no use of these words: {quoted(unread)}."] * bool(unread)
    return "\n\n".join([*lines, *ignored, _bullets(facts), _signature(reading)])


def plot_answer(used: list[list[JsonObject]], reading: str) -> str:
    return "\n\n".join(["Here is the plot.", _bullets(_data_lines(used)), _signature(reading)])


def product_list(result: JsonObject) -> str:
    hits = [
        f"`{hit['id']}`: {hit.get('description', '')}"
        + " (synthetic)" * hit.get("synthetic", False)
        for hit in result["hits"]
    ]
    body = f"The best matches:\n\n{_bullets(hits)}" if hits else "No product matches."
    return "\n\n".join([body, *result.get("notes", []), _signature("a search for a product")])


def _data_lines(used: list[list[JsonObject]]) -> list[str]:
    datasets = [dataset for group in used for dataset in group]
    kind = "Synthetic data" if any(dataset["synthetic"] for dataset in datasets) else "Data"
    lines = [f"{kind}: " + ", ".join(f"`{dataset['param_id']}`" for dataset in datasets)]
    for dataset in datasets:
        if (coverage := dataset["quality"]["coverage_pct"]) < 100 - _NOTABLE_GAPS_PCT:
            lines.append(f"`{dataset['param_id']}` covers {coverage:.0f}% of the interval fetched.")
    return lines


def _bullets(lines: list[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _signature(reading: str) -> str:
    return f"No model was used. I read the question as {reading}."
