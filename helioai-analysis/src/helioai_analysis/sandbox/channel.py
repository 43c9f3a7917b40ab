"""Length-prefixed JSON over a pair of pipes. Nothing from the sandbox is ever unpickled."""

from __future__ import annotations

import json
import os
from typing import Any

MAX_MESSAGE_BYTES = 256_000_000


def send(fd: int, message: Any) -> None:
    body = json.dumps(message).encode()
    rest = memoryview(len(body).to_bytes(8, "big") + body)
    while rest:
        rest = rest[os.write(fd, rest) :]


def receive(fd: int) -> Any:
    """The next message. Raises EOFError if the other end has gone or talks nonsense."""
    size = int.from_bytes(_read(fd, 8), "big")
    if size > MAX_MESSAGE_BYTES:
        raise EOFError("oversized message")
    try:
        return json.loads(_read(fd, size))
    except (ValueError, RecursionError) as error:
        raise EOFError("unreadable message") from error


def _read(fd: int, size: int) -> bytearray:
    data = bytearray()
    while len(data) < size:
        piece = os.read(fd, min(size - len(data), 1 << 20))
        if not piece:
            raise EOFError("closed")
        data += piece
    return data
