"""A problem's path, as a log may show it. Any key that the sender made up may be script text."""

import re
from functools import cache

from bgplan.messages.corrections import Corrections
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan

_STEP = re.compile(r"\[[0-9]+\]|\.(\w+)")


def path_for_log(path: str) -> str:
    """It ends in `.*` at the first key that is no field of ours."""
    end = len("$")
    while (step := _STEP.match(path, end)) and (step[1] is None or step[1] in _field_names()):
        end = step.end()
    return path if end >= len(path) else f"{path[:end]}.*"


@cache
def _field_names() -> frozenset[str]:
    schemas = [message.model_json_schema() for message in (Episode, Corrections, Plan)]
    objects = [part for schema in schemas for part in (schema, *schema.get("$defs", {}).values())]
    return frozenset(name for part in objects for name in part.get("properties", ()))
