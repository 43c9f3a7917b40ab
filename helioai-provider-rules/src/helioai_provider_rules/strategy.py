"""Reads what a question asks for, and hands it to the part that can answer it."""

from __future__ import annotations

from helioai_provider_rules import replies
from helioai_provider_rules.choosing import take_method
from helioai_provider_rules.dates import take_time
from helioai_provider_rules.methods import run_method
from helioai_provider_rules.own_files import may_mean_own_files, plot_own_files
from helioai_provider_rules.plotting import plot_products, plot_quantities
from helioai_provider_rules.script import Declined, Script, call
from helioai_provider_rules.words import Words, phrase

LONGEST_QUESTION = 1000
_PRODUCT_ID = r"(?<![\w/])[a-z][a-z0-9]{2,}/[A-Za-z][\w./-]*[\w](?:\(\d+\))?"
_PLOT = r"\b(?:plot|show|draw|graph|display|visuali[sz]e|fetch|download|load|get|look)\b"
_FIND_PRODUCT = r"\b(?:products?|datasets?|parameters?|variables?|ids?|search)\b"
# Each turns the question into another one, which an answer by rule would miss.
_BEYOND = r"\b(?:why|explain|compare[ds]?|versus|vs|differences?|not|without|except|excluding|if)\b"


def answer(question: str, context: str = "") -> Script[str]:
    if len(question) > LONGEST_QUESTION:
        raise Declined(f"I read questions of up to {LONGEST_QUESTION:,} characters.")
    words = Words(question)
    if beyond := words.take(_BEYOND):
        raise Declined(f"I cannot follow the “{beyond[0][0]}” in this question.")
    if may_mean_own_files(question, context) and (
        reply := (yield from plot_own_files(question, _PLOT))
    ):
        return reply
    ids = [found[0] for found in words.take(_PRODUCT_ID)] if words.has(_PLOT) else []
    when = take_time(words)
    recipes = (yield from call("list_recipes", full=True))["recipes"]
    choice = take_method(words, recipes)
    if choice is None and ids:
        words.take(_PLOT + r"|\bproduct\b")
        return (yield from plot_products(ids, when, words))
    if choice is None and words.has(_FIND_PRODUCT):
        found = yield from call("search_parameters", query=question)
        return replies.product_list(found["results"][0])
    if ids:
        raise Declined("I pick a method's products myself; `helioai tool run_recipe` takes yours.")
    if choice is None and not words.take(_PLOT):
        raise Declined("I found no method that I know in the question, and no request for a plot.")
    mission = yield from _take_mission(words)
    if choice is None:
        return (yield from plot_quantities(mission, when, words))
    words.take(_PLOT)
    if numbers := [word for word in words.unread() if word.replace(".", "").isdigit()]:
        raise Declined(f"I do not know what to do with: {replies.quoted(numbers)}.")
    return (yield from run_method(choice, recipes, mission, when, words))


def _take_mission(words: Words) -> Script[str]:
    missions = (yield from call("list_missions", text=" ".join(words.rest.split())))["missions"]
    if not missions:
        raise Declined("I found no mission that I know in the question.")
    if len(missions) > 1:
        raise Declined(
            f"I work on one mission at a time, not {replies.quoted([m['name'] for m in missions])}."
        )
    words.take(phrase(missions[0]["matched"]))
    return str(missions[0]["name"])
