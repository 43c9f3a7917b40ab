"""Announces the recipes and their tools."""

from __future__ import annotations

from helioai import Tool, hookimpl

_TOPICS = ("shocks", "boundaries", "particles", "statistics", "geometry", "plasma")


@hookimpl
def helioai_recipes() -> list[str]:
    return [f"helioai_recipes.{topic}" for topic in _TOPICS]


@hookimpl
def helioai_tools() -> list[Tool]:
    from helioai_recipes.tools import TOOLS

    return list(TOOLS)
