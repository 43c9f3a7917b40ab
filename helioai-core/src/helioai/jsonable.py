"""Turning results into strict JSON."""

from __future__ import annotations

import dataclasses
import datetime as dt
import json
import math
from collections.abc import Mapping
from pathlib import PurePath
from typing import Any

JsonObject = dict[str, Any]


def jsonable(value: Any) -> Any:
    """`value` as plain JSON data. NaN and infinity become null; unset optional fields go."""
    if value is None or isinstance(value, bool | int):
        return value
    if isinstance(value, str):
        # Lone surrogates, from undecodable arguments or a model's escapes, cannot be stored.
        return value if value.isascii() else value.encode(errors="replace").decode()
    if isinstance(value, float):
        return float(value) if math.isfinite(value) else None
    if dataclasses.is_dataclass(value):
        return {
            field.name: jsonable(getattr(value, field.name))
            for field in dataclasses.fields(value)
            if not (field.default is None and getattr(value, field.name) is None)
        }
    if isinstance(value, Mapping):
        return {jsonable(str(key)): jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple | set | frozenset):
        return [jsonable(item) for item in value]
    if isinstance(value, dt.date):
        return value.isoformat()
    if isinstance(value, PurePath):
        return str(value)
    if hasattr(value, "model_dump"):
        return jsonable(value.model_dump())
    if hasattr(value, "tolist"):
        is_time = getattr(getattr(value, "dtype", None), "kind", "") == "M"
        return jsonable((value.astype(str) if is_time else value).tolist())
    raise TypeError(f"a {type(value).__name__} cannot be written as JSON")


def dumps(value: Any) -> str:
    """Compact, strict JSON text."""
    return json.dumps(jsonable(value), ensure_ascii=False, separators=(",", ":"))
