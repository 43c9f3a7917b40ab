"""A strategy is a generator: it yields tool calls, is sent their results and returns its answer."""

from __future__ import annotations

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, TypeVar

from helioai import ProviderError
from helioai.jsonable import JsonObject

T = TypeVar("T")


@dataclass(frozen=True)
class Request:
    tool: str
    arguments: JsonObject


Script = Generator[list[Request], list[JsonObject], T]


class Declined(Exception):
    """The question is beyond the rules. The message says which part."""


def call(tool: str, /, **arguments: Any) -> Script[JsonObject]:
    """Call one tool; its failure ends the turn with the tool's own sentence."""
    (result,) = yield [Request(tool, arguments)]
    if "error" in result:
        raise ProviderError(result["error"])
    return result
