"""Compares a published plan with its labels."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal, get_args

from bgplan.evaluation.labels import Labels
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Plan, ShotJob

Measure = Literal[
    "indoor",
    "building_precision",
    "building_recall",
    "time",
    "states",
    "references",
    "same_side",
    "other_side",
    "copies",
    "defaulted",
    "one_look",
    "right_set",
    "right_state",
    "paid_over_needed",
]
MEASURES: tuple[Measure, ...] = get_args(Measure)


@dataclass(frozen=True, slots=True)
class Share:
    count: int = 0
    of: int = 0

    def __add__(self, other: "Share") -> "Share":
        return Share(self.count + other.count, self.of + other.of)

    @property
    def value(self) -> float | None:
        return self.count / self.of if self.of else None


@dataclass(frozen=True, slots=True)
class Miss:
    measure: Measure
    subjects: tuple[str, ...]
    expected: str
    got: str


Score = tuple[dict[Measure, Share], list[Miss]]


def compare(plan: Plan, labels: Labels) -> Score:
    """Locations and scenes without shots are in no plan, so their labels are not scored."""
    shots = {job.id: job for job in plan.render_jobs if isinstance(job, ShotJob)}
    planned = [[member.loc_id for member in group.members] for group in plan.classify.building_groups]
    checks: dict[Measure, Iterable[Miss | None]] = {
        "indoor": _indoor(plan, labels),
        "building_precision": _pairs("building_precision", planned, labels.buildings),
        "building_recall": _pairs("building_recall", labels.buildings, planned),
        "time": _times(plan, labels, shots),
        "states": _states(labels, shots),
        "references": _references(plan, labels),
    }
    shares, misses = tally(checks)
    return shares | {"defaulted": _defaulted(plan, shots)}, misses


def tally(checks: Mapping[Measure, Iterable[Miss | None]]) -> Score:
    """Each check gives None for an item that is right."""
    shares, misses = {}, []
    for measure, outcomes in checks.items():
        share = [0, 0]
        for miss in outcomes:
            share[miss is not None] += 1
            if miss:
                misses.append(miss)
        shares[measure] = Share(share[0], sum(share))
    return shares, misses


def _indoor(plan: Plan, labels: Labels) -> Iterator[Miss | None]:
    side = {True: "indoor", False: "outdoor"}
    for member in (member for group in plan.classify.building_groups for member in group.members):
        if (expected := labels.indoor.get(member.loc_id)) is not None:
            miss = Miss("indoor", (member.loc_id,), side[expected], side[member.is_indoor])
            yield None if member.is_indoor == expected else miss


def _pairs(measure: Measure, groups: list[list[str]], against: list[list[str]]) -> Iterator[Miss | None]:
    """Each pair that one partition joins, among the locations that both hold: does the other join it too?"""
    group_of = {place: number for number, group in enumerate(against) for place in group}
    expected, got = ("apart", "together") if measure == "building_precision" else ("together", "apart")
    for group in groups:
        for first, second in combinations([place for place in group if place in group_of], 2):
            yield None if group_of[first] == group_of[second] else Miss(measure, (first, second), expected, got)


def _times(plan: Plan, labels: Labels, shots: dict[str, ShotJob]) -> Iterator[Miss | None]:
    """A scene's time is that of its first shot: a heading says how a scene opens."""
    opening: dict[int, ShotJob] = {}
    for entry in plan.dependency.dependencies:
        opening.setdefault(entry.scene_index, shots[shot_id(entry.scene_index, entry.shot_index)])
    for index, expected in labels.times.items():
        if shot := opening.get(index):
            yield None if shot.time == expected else Miss("time", (f"S{index}",), expected, shot.time)


def _states(labels: Labels, shots: dict[str, ShotJob]) -> Iterator[Miss | None]:
    """Shots of different locations seldom share a state, so counting their pairs would flatter any judge."""
    word = {True: "same", False: "different"}
    shots_at = defaultdict(list)
    for name in labels.states:
        shots_at[shots[name].location_id].append(name)
    for names in shots_at.values():
        for first, second in combinations(names, 2):
            expected, got = labels.states[first] == labels.states[second], shots[first].state == shots[second].state
            yield None if expected == got else Miss("states", (first, second), word[expected], word[got])


def _references(plan: Plan, labels: Labels) -> Iterator[Miss | None]:
    for entry in plan.dependency.dependencies:
        name = shot_id(entry.scene_index, entry.shot_index)
        if name in labels.references:
            listed = [f"{source.shot} {source.usage}" if source.shot else "none" for source in labels.references[name]]
            accepted = listed or ["none"]
            chosen = (f"{shot_id(ref.scene_index, ref.shot_index)} {ref.ref_usage}" for ref in entry.location_refs)
            got = next(chosen, "none")
            yield None if got in accepted else Miss("references", (name,), " or ".join(accepted), got)


def _defaulted(plan: Plan, shots: dict[str, ShotJob]) -> Share:
    """The shots that a default touches, directly or through their location."""
    subjects = {name for notice in plan.notices if notice.code.endswith("_defaulted") for name in notice.subjects}
    return Share(sum(shot.id in subjects or shot.location_id in subjects for shot in shots.values()), len(shots))
