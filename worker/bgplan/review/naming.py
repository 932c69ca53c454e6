"""What the pages call locations, sets, buildings and states. Where it can, a name is the script's own."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import TypeVar

from bgplan.messages.documents import Time
from bgplan.messages.plan import Plan
from bgplan.review.language import Words, language_of
from bgplan.story.ids import SetId
from bgplan.story.sets import Set
from bgplan.story.states import Condition

Key = TypeVar("Key")

_LONGEST_LABEL = 120  # a label is repeated for every shot
_LONGEST_CONDITION = 40
_SEPARATORS = " -–—/,:·"
# Where the name of a building may end in a label: at a dash or the like, after a possessive, or after a Korean word.
_NAME_END = re.compile(r"\s+[-–—/·]\s+|[,:/]\s*|(?<=['’][sS])\s+|(?<=[가-힣])\s+|\s+(?=\()|$")
_WORD_END = re.compile(r"(?<=[^\s,:/])(?=[\s,:/]|$)")


def location_labels(plan: Plan, words: Words) -> dict[str, str]:
    """Scripts often give a building's inside and outside one label. Those get their side, or failing that their id."""
    labels = {place.short_id: shortened(place.label, _LONGEST_LABEL) for place in plan.locations}
    members = [member for group in plan.classify.building_groups for member in group.members]
    return labels | told_apart(
        {
            member.loc_id: (labels[member.loc_id], _in_or_out(member.is_indoor, words), member.loc_id)
            for member in members
        }
    )


def set_titles(sets: Iterable[Set], words: Words) -> dict[SetId, str]:
    """By the first label that each has had."""
    return told_apart(
        {
            known.id: (
                known.labels[0].text if known.labels else known.name,
                _in_or_out(known.indoor, words),
                known.name,
            )
            for known in sets
        }
    )


def told_apart(names: Mapping[Key, tuple[str, str, str]]) -> dict[Key, str]:
    """Each is a name, what to add if another has that name, and what to add instead if that doesn't help."""
    uses, hinted = Counter(name for name, _, _ in names.values()), Counter(entry[:2] for entry in names.values())
    return {
        key: name if uses[name] == 1 else f"{name} ({hint if hinted[name, hint] == 1 else last_resort})"
        for key, (name, hint, last_resort) in names.items()
    }


def shared_name(titles: Sequence[str]) -> str:
    """What at least half of a building's rooms are called first, as in SUMMIT STATION - PLATFORM. Empty if nothing."""
    uses = Counter(title[: end.start()].lower() for title in titles for end in _WORD_END.finditer(title))
    starts = (title[: end.start()] for title in titles for end in _NAME_END.finditer(title))
    shared = [start for start in starts if uses[start.lower()] >= max(2, len(titles) / 2)]
    return max(shared, key=lambda start: (uses[start.lower()], len(start)), default="")


def building_name(titles: Sequence[str], words: Words) -> str:
    """`titles` are its rooms', the busiest first."""
    return shared_name(titles) or words.few(list(titles), 2)


def room_name(title: str, shared: str) -> str:
    """A set's title, where its building's name stands over it already."""
    rest = title[len(shared) :]
    if not (shared and title.lower().startswith(shared.lower())) or rest[:1] not in _SEPARATORS or rest[:2] == " (":
        return title
    name = rest.lstrip(_SEPARATORS) or title
    return name.capitalize() if name.isupper() and not shared.isupper() else name[:1].upper() + name[1:]


def state_name(time: Time, conditions: Iterable[Condition], words: Words) -> str:
    names = dict.fromkeys(_condition_name(condition, words) for condition in conditions)
    return " · ".join([words.plain(f"time.{time}"), *names])


def shot_name(shot: str) -> str:
    return shot.replace("_Shot", "·")


def shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rstrip() + "…"


def _condition_name(condition: Condition, words: Words) -> str:
    """One that has no name in this language gets a plain one."""
    is_made_up = not condition.name or bool(re.search(r"[0-9a-f]{6}$", condition.name))
    name = condition.korean if words.language == "ko" else condition.text if is_made_up else condition.name
    if not name or language_of(name) != words.language:
        return words.plain("state.changed")
    return shortened(" ".join(name.replace("_", " ").split()).rstrip("."), _LONGEST_CONDITION)


def _in_or_out(indoor: bool, words: Words) -> str:
    return words.plain("set.indoor" if indoor else "set.outdoor")
