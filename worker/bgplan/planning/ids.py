"""The ids that we make. None depends on a position or a count, so an edit elsewhere leaves it alone."""

import re
from collections.abc import Container, Iterable
from itertools import chain, count

from bgplan.hashing import digest
from bgplan.messages.arrangement import Side
from bgplan.story.states import State
from bgplan.wording import Names, breaches

NORMAL = "normal"  # the name of no condition at all

_PLAIN_LOCATION_ID = re.compile(r"[A-Z]{1,4}[0-9]{1,6}")
_HASHED_CONDITION = re.compile(r"changed_[0-9a-f]{6}")
_LONGEST_CONDITION = 48


def group_id(members: Iterable[str], names: Names) -> str:
    return _nameless(f"bg_{_location_part(min(members))}", names)


def floor_plan_id(members: Iterable[str], names: Names) -> str:
    return _nameless(f"fp_{_location_part(min(members))}", names)


def state_id(location: str, set_name: str, state: State, names: Names) -> str:
    """`set_name` is given where the state is not of the location's main set."""
    set_part = [condition_slug(set_name, names)] if set_name else []
    conditions = "_".join(condition.name for condition in state.conditions if condition.name)
    shown = condition_slug(conditions or "changed", names) if state.conditions else NORMAL
    return _nameless("_".join([_location_part(location), *set_part, state.time, shown]), names)


def background_id(state: str, side: Side, names: Names) -> str:
    return _nameless(f"cb_{state}" if side == "front" else f"cb_{state}_{side}", names)


def unused(made: str, taken: Container[str]) -> str:
    """Two sets of one location may have one name, and so may two conditions."""
    return next(option for option in chain([made], (f"{made}_{n}" for n in count(2))) if option not in taken)


def condition_slug(condition: str, names: Names) -> str:
    """snake_case. Conditions that can't be spelled in an id get a hash, so that they stay distinct."""
    if _HASHED_CONDITION.fullmatch(condition):  # its hash may look like an entity id, and be hashed at each revision
        return condition
    slug = "_".join(re.findall(r"[^\W_]+", condition.lower())) or NORMAL
    unusable = not slug.isascii() or len(slug) > _LONGEST_CONDITION or breaches(condition, "note", names)
    return f"changed_{digest(slug, length=6)}" if unusable and slug != NORMAL else slug


def holds_a_name(text: str, names: Names) -> bool:
    return any(breach.rule == "proper_noun" for breach in breaches(text, "note", names))


def _location_part(location: str) -> str:
    """Any other id may be Korean, hold a name, or equal another once it is in lower case."""
    return location.lower() if _PLAIN_LOCATION_ID.fullmatch(location) else f"loc_{digest(location, length=10)}"


def _nameless(made: str, names: Names) -> str:
    """A character can be called Dawn."""
    return f"x{int(digest(made, length=12), 16)}" if holds_a_name(made, names) else made
