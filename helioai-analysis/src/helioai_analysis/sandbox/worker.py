"""The loop in a session's confined process.

Run as a program, it is a whole sandbox, for machines where the warm parent cannot be used.
"""

from __future__ import annotations

import json
import os
import queue
import random
import signal
import sys
import tempfile
import threading
from collections.abc import Callable
from typing import IO, Any, NoReturn

from helioai_analysis.sandbox import channel
from helioai_analysis.sandbox.confinement import Cell, enter
from helioai_analysis.sandbox.interpreter import Interpreter

Message = dict[str, Any]


def serve(cell: Cell, next_request: Callable[[], Message], replies: int, forking: bool) -> NoReturn:
    try:
        enter(cell)
    except OSError as error:
        channel.send(replies, {"error": str(error)})
        os._exit(1)
    interpreter = Interpreter()
    channel.send(replies, {"holder": os.getpid()})
    while True:
        request = next_request()
        with tempfile.TemporaryFile(buffering=0) as output:
            for stream in (1, 2):
                os.dup2(output.fileno(), stream)
            report = _run_in_fork(interpreter, request) if forking else _run(interpreter, request)
            if report is not None:
                channel.send(
                    replies, report | {"stdout": _clipped(output, request["output_chars"])}
                )
                if forking and "error" not in report:
                    os._exit(0)


def _run(interpreter: Interpreter, request: Message) -> Message:
    pid = os.getpid()
    streams = sys.stdout, sys.stderr
    report = interpreter.run(request)
    if os.getpid() != pid:
        os._exit(0)
    sys.stdout, sys.stderr = streams
    for stream in streams:
        try:
            stream.flush()
        except (OSError, ValueError) as error:
            return {"error": f"The step's output could not be written ({error})."}
    return report | {"holder": pid}


def _run_in_fork(interpreter: Interpreter, request: Message) -> Message | None:
    """Run the step in a child. If it succeeds, the child goes on as the session and gets None.

    The parent reports either way, and so a step that fails or is killed has changed nothing.
    """
    reading, writing = os.pipe()
    state = random.getstate()
    pid = os.fork()
    if pid == 0:
        os.close(reading)
        # Python reseeds in a fork; a notebook would not.
        random.setstate(state)
        report = _run(interpreter, request)
        channel.send(writing, report)
        os.close(writing)
        if "error" in report:
            os._exit(0)
        return None
    os.close(writing)
    try:
        report = channel.receive(reading)
    except EOFError:
        code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
        ending = signal.strsignal(-code) if code < 0 else f"exit code {code}"
        report = {"error": f"The step's process ended before it finished ({ending})."}
    else:
        if "error" in report:
            os.waitpid(pid, 0)
    os.close(reading)
    return report | {"holder": os.getpid() if "error" in report else pid}


def _clipped(output: IO[bytes], limit: int) -> str:
    size = output.seek(0, os.SEEK_END)
    output.seek(0)
    if size <= limit:
        return output.read().decode(errors="replace")
    head = output.read(limit // 2).decode(errors="ignore")
    output.seek(size - limit // 2)
    tail = output.read(limit // 2).decode(errors="ignore")
    return f"{head}\n[... {size - limit:,} bytes of output left out ...]\n{tail}"


def main() -> None:
    requests, replies = os.dup(0), os.dup(1)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    inbox: queue.SimpleQueue[Message] = queue.SimpleQueue()

    def listen() -> None:
        try:
            while True:
                inbox.put(channel.receive(requests))
        finally:
            # The host has gone, perhaps in the middle of a step.
            os._exit(0)

    threading.Thread(target=listen, daemon=True).start()
    serve(Cell(**json.loads(sys.argv[1])), inbox.get, replies, forking=False)


if __name__ == "__main__":
    main()
