"""A product as one line of JSON."""

from __future__ import annotations

import json
from dataclasses import fields

from helioai.records import Product

_FIELDS = tuple(field.name for field in fields(Product))


def to_json(product: Product) -> str:
    stated = {name: value for name in _FIELDS if (value := getattr(product, name))}
    return json.dumps({"name": ""} | stated, separators=(",", ":"))


def from_json(text: str) -> Product:
    """For text that `to_json` wrote; a snapshot's lines are validated instead."""
    values = json.loads(text)
    sequences = {name: tuple(values.get(name, ())) for name in ("folders", "shape")}
    return Product(**values | sequences)
