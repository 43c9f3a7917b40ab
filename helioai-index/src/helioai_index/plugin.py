"""Announces product search, the `index` command and a check of the index."""

from __future__ import annotations

from typing import TYPE_CHECKING

from helioai import Tool, hookimpl

if TYPE_CHECKING:
    from helioai.commands import Command


@hookimpl
def helioai_tools() -> list[Tool]:
    from helioai_index.tools import list_missions, search_parameters

    return [search_parameters, list_missions]


@hookimpl
def helioai_commands() -> list[Command]:
    from helioai.commands import Command
    from helioai_index.command import index

    return [Command("index", index)]
