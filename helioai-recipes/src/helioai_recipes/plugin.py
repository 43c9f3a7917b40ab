"""Announces the recipes and their tools."""

from __future__ import annotations

from helioai import hookimpl

_TOPICS = ("shocks",)


@hookimpl
def helioai_recipes() -> list[str]:
    return [f"helioai_recipes.{topic}" for topic in _TOPICS]
