"""What needs a look: the notices as cases, most pressing first, each with the corrections that could settle it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bgplan.hashing import digest
from bgplan.messages.plan import NOTICE_CODES, Notice
from bgplan.review.backdrops import Backdrop
from bgplan.review.outline import Outline
from bgplan.wording import is_english

Level = Literal["check", "decide", "note"]
_STATE = ("time", "same_state", "new_state")
_ABOUT_JOINING = ("grouping_disagreement", "link_rejected")

_LISTED_ELSEWHERE = ("pin_applied", "lasting_change")  # the page shows the pins and the changes themselves

# Each with the forms of site/offers.py that could settle it.
TOPICS: dict[str, tuple[Level, tuple[str, ...]]] = {
    "places_defaulted": ("check", ("indoor", "join", "same_set", "rejudge")),
    "states_defaulted": ("check", ("new_state", "rejudge")),
    "connections_defaulted": ("check", ("join", "rejudge")),
    "changes_defaulted": ("check", ("rejudge",)),
    "references_defaulted": ("check", ("reference", "rejudge")),
    "unknown": ("check", ()),
    "grouping_disagreement": ("decide", ("together",)),
    "link_rejected": ("decide", ("together",)),
    "no_previous_plan": ("decide", ()),
    "large_redo": ("decide", ()),
    "series_gap": ("decide", ()),
    "set_differs": ("decide", ("describe",)),
    "series_changed": ("note", ()),
    "sketches_left_out": ("note", ()),
    "correction_lapsed": ("decide", ()),
    "key_ignored": ("decide", ()),
    "state_guessed": ("decide", _STATE),
    "not_english": ("decide", ("describe",)),
    "scene_without_text": ("note", _STATE),
    "reference_weakened": ("note", ("reference",)),
    "reference_retargeted": ("note", ("reference",)),
    "reference_dropped": ("note", ("join",)),
    "wording_removed": ("note", ("describe",)),
}
_ABOUT_THE_PLAN = (
    "no_previous_plan",
    "large_redo",
    "series_gap",
    "series_changed",
    "correction_lapsed",
    "key_ignored",
    "sketches_left_out",
)
_ABOUT_SHOTS = ("reference", "state_guessed")

Kind = Literal["scene", "shot", "location", "set", "image", "text"]


@dataclass(frozen=True, slots=True)
class Case:
    key: str  # the same in a corrected plan, so that it stays ticked off
    subjects: list[tuple[Kind, str]]
    quote: str  # the words that it is about
    remark: str  # the notice's message, where it says more than its code
    outcome: str  # a key of [outcome] in words/
    offers: dict[str, list[str]]  # each with what it may be applied to


@dataclass(frozen=True, slots=True)
class Topic:
    code: str
    level: Level
    cases: list[Case]


def topics_of(outline: Outline) -> list[Topic]:
    cases = defaultdict(list)
    foreign: dict[str, Notice] = {}
    for notice in outline.plan.notices:
        if notice.code == "not_english":
            for source in (source for name in notice.subjects for source in _foreign_sources(outline, name)):
                foreign.setdefault(source, notice.model_copy(update={"subjects": [source]}))
        elif notice.code not in _LISTED_ELSEWHERE:
            code = notice.code if notice.code in TOPICS else "unknown"
            cases[code].append(_case(outline, code, notice))
    cases["not_english"] = [_case(outline, notice.code, notice) for notice in foreign.values()]
    return [Topic(code, level, cases[code]) for code, (level, _) in TOPICS.items() if cases[code]]


def _foreign_sources(outline: Outline, name: str) -> list[str]:
    """Where words that are not English can be mended. One set's look is in its floor plan and all its backgrounds."""
    if building := outline.floor_plans.get(name):
        sets = building.sets
    elif backdrop := _backdrop_of(outline, name):
        sets = (outline.sets[backdrop.set_key],)
    else:
        return [name]
    words = _words_of(outline, name)
    return [shown.key for shown in sets if shown.look and shown.look in words and not is_english(shown.look)] or [name]


def _backdrop_of(outline: Outline, name: str) -> Backdrop | None:
    return outline.shots[name].backdrop if name in outline.shots else outline.backgrounds.get(name)


def _words_of(outline: Outline, name: str) -> str:
    if (shown := outline.sets.get(name)) and shown.planned:
        return shown.look
    if (building := outline.floor_plans.get(name)) and building.floor_plan:
        return building.floor_plan.description
    return backdrop.words if (backdrop := _backdrop_of(outline, name)) else ""


def _case(outline: Outline, code: str, notice: Notice) -> Case:
    subjects = [(_kind(outline, code, name), name) for name in notice.subjects if code not in _ABOUT_THE_PLAN]
    shots = [shot for kind, name in subjects for shot in _shots_of(outline, kind, name)]
    locations = list(dict.fromkeys(outline.story.shots[shot].location for shot in shots))
    outcome, offered = code, TOPICS[code][1]
    if code in _ABOUT_JOINING and len({outline.building_at[location] for location in locations}) < 2:
        outcome, offered = "joined_anyway", ("alone",)
    targets = {"describe": list(dict.fromkeys(_described(outline, subjects)))}
    targets |= dict.fromkeys((*_STATE, "reference"), shots)
    targets["indoor"] = [location for location in locations if not outline.story.locations[location].kind]
    return Case(
        key=digest(outline.plan.revision, notice.code, notice.message, notice.subjects, length=12),
        subjects=subjects,
        quote=_words_of(outline, notice.subjects[0]) if code == "not_english" else "",
        remark=notice.message if notice.message != NOTICE_CODES.get(notice.code) else "",
        outcome=outcome,
        offers={offer: targets.get(offer, locations) for offer in offered},
    )


def _kind(outline: Outline, code: str, name: str) -> Kind:
    """The episode chooses its location ids, so one may equal a scene's or a shot's. The code settles which is meant."""
    if code == "scene_without_text" and name[1:].isdigit():
        return "scene"
    if name in outline.shots and (name not in outline.labels or code.startswith(_ABOUT_SHOTS)):
        return "shot"
    if name in outline.labels:
        return "location"
    if name in outline.sets:
        return "set"
    return "image" if name in outline.backgrounds or name in outline.floor_plans else "text"


def _shots_of(outline: Outline, kind: Kind, name: str) -> list[str]:
    if kind == "scene":
        return [shot.job.id for shot in outline.shots.values() if shot.told.scene.id == name]
    if kind == "location":
        return [shot.id for shot in outline.story.shots_at.get(name, ())]
    return [name] if kind == "shot" else []


def _described(outline: Outline, subjects: list[tuple[Kind, str]]) -> Iterator[str]:
    """The ids whose words these subjects are drawn from."""
    for kind, name in subjects:
        if kind in ("set", "image"):
            yield name
        yield from filter(None, (outline.shots[shot].job.set_id for shot in _shots_of(outline, kind, name)))
