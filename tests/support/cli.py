"""The installed `helioai` command, run as a user runs it."""

import json
import subprocess
import sys
from pathlib import Path

HELIOAI = str(Path(sys.executable).with_name("helioai"))


def helioai(*arguments, stdin=""):
    done = subprocess.run(
        [HELIOAI, *map(str, arguments)], input=stdin, capture_output=True, text=True, check=False
    )
    assert "Traceback" not in done.stderr
    return done


def events_of(done):
    """(kind, data) for each line that `--json` printed."""
    return [(line["event"], line["data"]) for line in map(json.loads, done.stdout.splitlines())]
