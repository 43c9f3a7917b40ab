"""Bringing a file's variables into a session: all of them, or on any fault none."""

from __future__ import annotations

import shutil
from functools import partial
from pathlib import Path

from helioai import ToolContext
from helioai.jsonable import JsonObject
from helioai.records import DatasetEntry
from helioai_data.hints import Hints
from helioai_data.manifest import enter
from helioai_data.own_files import Imported, permitted_files, reading

_SAME = ("param_id", "sha256", "units", "frame", "columns")


def import_into(
    context: ToolContext, path: str, hints: Hints
) -> tuple[JsonObject, dict[str, DatasetEntry]]:
    """The reader's account, and the entry of each variable. What is there already is reused."""
    session = context.session
    files = permitted_files(session, path)
    title = files[0].name if len(files) == 1 else Path(path).name
    held = list(session.datasets().values())
    entries = {}
    with reading(context.runtime, files, title, hints, context.task) as account:
        for dataset in account["datasets"]:
            fields = dataset["entry"]
            same = (e for e in held if all(getattr(e, name) == fields[name] for name in _SAME))
            entries[dataset["variable"]] = next(same, None) or enter(
                session, dataset["name"], fields, partial(shutil.move, dataset["file"])
            )
    if entries:
        session.add(Imported(title, [entry.key for entry in entries.values()]))
    return account | {"file": str(files[0])}, entries
