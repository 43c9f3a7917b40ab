"""Printing text that users, models and archives wrote, so that it stays text."""

from __future__ import annotations

import json
import re
import sys
from collections.abc import Sequence
from typing import Any

from helioai.jsonable import jsonable

# Escape sequences would let a reply retitle the window or rewrite the screen.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")


def harmless(text: object) -> str:
    return _CONTROLS.sub("", str(text))


def one_line(text: object, width: int) -> str:
    line = " ".join(harmless(text).split())
    return line if len(line) <= width else line[: width - 1] + "…"


def print_json(value: Any) -> None:
    print(json.dumps(jsonable(value), ensure_ascii=False, indent=2))


def print_table(headers: Sequence[str], rows: Sequence[Sequence[object]], whole: int = 0) -> None:
    """Fitted to a terminal, with column `whole` never cut; one line per row in a pipe."""
    cells = [[" ".join(harmless(cell).split()) for cell in row] for row in rows]
    if not sys.stdout.isatty():
        widths = [max(map(len, column)) for column in zip(headers, *cells, strict=True)]
        for row in (headers, *cells):
            print("  ".join(map(str.ljust, row, widths)).rstrip())
        return
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=None, pad_edge=False, header_style="bold")
    for index, header in enumerate(headers):
        table.add_column(header, no_wrap=index == whole, overflow="fold")
    for row in cells:
        table.add_row(*map(Text, row))
    Console().print(table)
