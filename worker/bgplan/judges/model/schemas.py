"""Pieces of answer schemas. Each question has one fixed schema, with no union or integer enum: providers refuse those.

Lists and texts are bounded, because a small model repeats itself until it is stopped. Each prompt states the same
bounds. Nothing relies on them: some gateways strip them, and they are left out for one that rejects them.
"""

from collections.abc import Iterable
from typing import Any

Schema = dict[str, Any]
BOOLEAN: Schema = {"type": "boolean"}
INTEGER: Schema = {"type": "integer"}


def record(**properties: Schema) -> Schema:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


def text(longest: int) -> Schema:
    return {"type": "string", "maxLength": longest}


def list_of(items: Schema, most: int) -> Schema:
    return {"type": "array", "items": items, "maxItems": most}


def records(most: int, **properties: Schema) -> Schema:
    return list_of(record(**properties), most)


def one_of_words(words: Iterable[str]) -> Schema:
    return {"type": "string", "enum": list(words)}
