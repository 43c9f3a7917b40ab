"""Files that the person at the terminal names: with `--file`, in a question or to a tool."""

from __future__ import annotations

import re
import sys
from pathlib import Path

from helioai import HelioAIError
from helioai.jsonable import JsonObject
from helioai.named import files_at, name_files
from helioai.session import Session
from helioai_iface_cli.output import harmless
from helioai_iface_cli.watching import run_tool

_PATH_ARGUMENTS = ("path", "catalog_id")
_WORDS = re.compile(r"\"([^\"\n]+)\"|'([^'\n]+)'|`([^`\n]+)`")
_SUFFIX = re.compile(r"[^.\s]\.[A-Za-z]\w{0,7}$")
_MOST_WORDS = 2000


def attach(session: Session, paths: list[str]) -> None:
    """Import each file now, so that a fault shows before any model is asked."""
    for path in paths:
        if not files_at(path):
            raise HelioAIError(f"There is no file {path}; check the path.")
    for path in paths:
        name_files(session, files_at(path))
        result = run_tool(session, "import_file", {"path": path})
        if result.get("reason") == "needs_hint":
            raise HelioAIError(
                f"{result['error'].removesuffix('.')} (to `helioai tool import_file`, with "
                f"--session {session.id})."
            )
        if "error" in result:
            raise HelioAIError(result["error"])
        for note in result["notes"] if result["datasets"] else ():
            print(harmless(f"{path}: {note}"), file=sys.stderr)


def name_in_arguments(session: Session, arguments: JsonObject) -> None:
    texts = [arguments.get(name) for name in _PATH_ARGUMENTS]
    name_files(
        session, [file for text in texts if isinstance(text, str) for file in files_at(text)]
    )


def name_in_question(session: Session, question: str) -> None:
    """Only words with a file's suffix count, so that "data" opens no folder of that name."""
    quoted = [found[found.lastindex or 0] for found in _WORDS.finditer(question)]
    bare = [word.lstrip("([\"'`").rstrip(".,;:!?)]\"'`") for word in question.split()]
    for word in [one for one in quoted + bare if _SUFFIX.search(one[-12:])][:_MOST_WORDS]:
        name_files(session, [one for one in files_at(word) if one.suffix == Path(word).suffix])
