"""The process that runs speasy: one JSON request per line in, one JSON reply per line out.

speasy has no deadline, prints to stdout and cannot be interrupted, so it gets a process that
can be killed.
"""

from __future__ import annotations

import importlib
import json
import os
import queue
import sys
import threading
from pathlib import Path
from typing import Any

from helioai_series.archive import FetchError, connect, fetch_series
from helioai_series.storage import save_series


def main() -> None:
    replies = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.SimpleQueue[str] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    while True:
        try:
            _serve(json.loads(requests.get()))
            reply = {}
        except FetchError as error:
            reply = {"error": str(error), "reason": error.reason}
        except Exception as error:  # noqa: BLE001 - reported to the host
            cause = " ".join(f"{type(error).__name__}: {error}".split())[:200]
            reply = {
                "error": f"speasy failed ({cause}); try another product.",
                "reason": "faulty_product",
            }
        print(json.dumps(reply), file=replies, flush=True)


def _listen(requests: queue.SimpleQueue[str]) -> None:
    for line in sys.stdin:
        requests.put(line)
    # The host has gone, perhaps in the middle of a download.
    os._exit(0)


def _serve(request: dict[str, Any]) -> None:
    if request["action"] == "fetch":
        save_series(fetch_series(request["id"], request["start"], request["stop"]), request["path"])
        return
    connect(request["provider"])
    tree = getattr(importlib.import_module("speasy").inventories.tree, request["provider"])
    indexes = importlib.import_module("speasy.core.inventory.indexes")
    content = indexes.to_dict(tree, version=2) | {"__spz_provider__": request["provider"]}
    Path(request["path"]).write_text(json.dumps(content, default=str), encoding="utf-8")


if __name__ == "__main__":
    main()
