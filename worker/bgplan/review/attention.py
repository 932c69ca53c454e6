"""What needs a look: the notices as cases, most pressing first, each with the corrections that could settle it."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from bgplan.hashing import digest
from bgplan.messages.plan import NOTICE_CODES, Notice
from bgplan.review.outline import Outline
from bgplan.wording import is_english

Level = Literal["check", "decide", "note"]
_STATE = ("time", "same_state", "new_state")
_ABOUT_JOINING = ("grouping_disagreement", "link_rejected")

# Each with the keys of `offers` in offers.js. The page lists the pins themselves, in place of pin_applied.
TOPICS: dict[str, tuple[Level, tuple[str, ...]]] = {
    "places_defaulted": ("check", ("indoor", "join", "same_set", "rejudge")),
    "states_defaulted": ("check", ("new_state", "rejudge")),
    "connections_defaulted": ("check", ("join", "rejudge")),
    "references_defaulted": ("check", ("reference", "rejudge")),
    "unknown": ("check", ()),
    "grouping_disagreement": ("decide", ("together",)),
    "link_rejected": ("decide", ("together",)),
    "no_previous_plan": ("decide", ()),
    "large_redo": ("decide", ()),
    "series_gap": ("decide", ()),
    "correction_lapsed": ("decide", ()),
    "key_ignored": ("decide", ()),
    "state_guessed": ("decide", _STATE),
    "not_english": ("decide", ("describe",)),
    "link_parted": ("note", ("together",)),  # a link_rejected that a person has brought about
    "scene_without_text": ("note", _STATE),
    "reference_weakened": ("note", ("reference",)),
    "reference_retargeted": ("note", ("reference",)),
    "reference_dropped": ("note", ("join",)),
    "wording_removed": ("note", ("describe",)),
}
_ABOUT_THE_PLAN = ("no_previous_plan", "large_redo", "series_gap", "correction_lapsed", "key_ignored")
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
        elif notice.code != "pin_applied":
            code = _topic(outline, notice)
            cases[code].append(_case(outline, code, notice))
    cases["not_english"] = [_case(outline, notice.code, notice) for notice in foreign.values()]
    return [Topic(code, level, cases[code]) for code, (level, _) in TOPICS.items() if cases[code]]


def _topic(outline: Outline, notice: Notice) -> str:
    if notice.code == "link_rejected":
        ends, standing = set(notice.subjects), outline.plan.corrections
        apart = [*outline.story.episode.pins.apart, *(at.locations for at in standing if at.do == "apart")]
        if any(map(ends.issubset, apart)) or any(at.do == "alone" and at.locations[0] in ends for at in standing):
            return "link_parted"
    return notice.code if notice.code in TOPICS else "unknown"


def _foreign_sources(outline: Outline, name: str) -> list[str]:
    """Where words that are not English can be mended. One set's look is in its floor plan and all its backgrounds."""
    if building := outline.floor_plans.get(name):
        sets, words = building.sets, _words_of(outline, name)
    elif state := outline.backgrounds.get(name) or (outline.shots[name].state if name in outline.shots else None):
        sets, words = [state.set], state.words
    else:
        return [name]
    return [one.planned.id for one in sets if one.planned and one.look in words and not is_english(one.look)] or [name]


def _words_of(outline: Outline, name: str) -> str:
    if one := outline.planned_sets.get(name):
        return one.look
    if (building := outline.floor_plans.get(name)) and building.floor_plan:
        return building.floor_plan.description
    if shot := outline.shots.get(name):
        return shot.state.words
    return outline.backgrounds[name].words if name in outline.backgrounds else ""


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
    if name in outline.planned_sets:
        return "set"
    return "image" if name in outline.backgrounds or name in outline.floor_plans else "text"


def _shots_of(outline: Outline, kind: Kind, name: str) -> list[str]:
    if kind == "scene":
        return outline.shots_in.get(name, [])
    if kind == "location":
        return [shot.id for shot in outline.story.shots_at.get(name, ())]
    return [name] if kind == "shot" else []


def _described(outline: Outline, subjects: list[tuple[Kind, str]]) -> Iterator[str]:
    """The ids whose words these subjects are drawn from."""
    for kind, name in subjects:
        if state := outline.backgrounds.get(name):
            yield state.background.id if state.background else name
        elif kind in ("set", "image"):
            yield name
        for shot in _shots_of(outline, kind, name):
            if planned := outline.shots[shot].state.set.planned:
                yield planned.id
