"""The outcome of each event, written as it arrives, so that a survey can be resumed."""

from __future__ import annotations

import json
import sqlite3
from pathlib import Path

from helioai_analysis.survey.compute import Outcome

FORMAT_VERSION = 1
"""Part of a survey's fingerprint, so that one version never opens another's file."""


class Store:
    def __init__(self, path: Path) -> None:
        self._database = sqlite3.connect(path, timeout=60, isolation_level=None)
        self._database.executescript(
            "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
            "CREATE TABLE IF NOT EXISTS outcomes (number INTEGER PRIMARY KEY, passing, outcome);"
        )

    def begin(self, restart: bool) -> int:
        """Forgets the failures that are worth another try, and counts what is done."""
        self._database.execute("DELETE FROM outcomes WHERE passing OR ?", (restart,))
        return int(self._database.execute("SELECT count(*) FROM outcomes").fetchone()[0])

    def get(self, number: int) -> Outcome | None:
        query = "SELECT outcome FROM outcomes WHERE number = ?"
        row = self._database.execute(query, (number,)).fetchone()
        return dict(json.loads(row[0])) if row else None

    def put(self, number: int, outcome: Outcome) -> None:
        row = (number, bool(outcome.get("passing")), json.dumps(outcome))
        self._database.execute("INSERT OR REPLACE INTO outcomes VALUES (?, ?, ?)", row)

    def close(self) -> None:
        self._database.close()
