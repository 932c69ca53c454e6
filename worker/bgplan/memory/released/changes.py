"""From the release's conditions to changes. It gave each shot one condition, and each set one to be left in."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

from bgplan.memory.keys import PassageKey, PlaceKey
from bgplan.memory.library import NO_PLAN, Instalment, StoryOrder, unnamed_episode
from bgplan.memory.record import Memory, RememberedChange
from bgplan.memory.released import forms
from bgplan.memory.released.published import shot_key
from bgplan.memory.released.release import Release, name_of_new_state
from bgplan.memory.released.structure import Structure, main_set
from bgplan.memory.revising import UNKNOWN_SCENE
from bgplan.memory.timeline import MOST_DETAILS
from bgplan.story.ids import ChangeId, SetId, ShotId, change_id
from bgplan.story.states import Change, Condition


def lasting_id(name: SetId, condition: str) -> ChangeId:
    """Any episode can tell it, so one that enters with a condition names the very change that an earlier one made."""
    return change_id("released", name, condition)


def stand_in(release: Release) -> Instalment | None:
    """For the episode that it follows: the sets as that one left them, whatever happened before."""
    if not (number := release.followed.episode):
        return None
    changes = tuple(
        Change(
            id=lasting_id(known.id, known.left),
            set=known.id,
            scene=0,
            shot=None,
            condition=release.condition(known.id, known.left),
            quote="",
            lasting=True,
            large=True,
            ends=tuple(lasting_id(known.id, other) for other in known.conditions if other != known.left),
        )
        for known in release.inherited.sets.values()
        if known.conditions or known.left != forms.NORMAL
    )
    return Instalment(unnamed_episode(number), StoryOrder(1, number), NO_PLAN, changes=changes)


def uncorrected_conditions(release: Release) -> dict[ShotId, str]:
    """The published one, unless a person gave the shot that. A run of small changes may have made it."""
    by_hand = {name_of_new_state(found) for found in release.record.corrections if found.do == "new_state"}
    return {
        shot: _judged_condition(shot, release)
        if shot in release.followers or state.condition in by_hand
        else state.condition
        for shot, state in release.shown.items()
    }


def _judged_condition(shot: ShotId, release: Release) -> str:
    """A shot that found one set as the series had left it, and was moved to another, found that one so too."""
    judged, inherited = release.judged.states[shot], release.inherited.sets
    was, now = (
        inherited[name].left if name in inherited else forms.NORMAL for name in (judged.set, release.shown[shot].set)
    )
    return now if judged.condition == was else judged.condition


def changes_of(release: Release, structure: Structure, memory: Memory) -> list[RememberedChange]:
    conditions, shots_in = uncorrected_conditions(release), dict[SetId, list[ShotId]]()
    for shot, job in release.jobs.items():
        shots_in.setdefault(structure.after[job.location_id][release.judged.states[shot].set], []).append(shot)
    return [
        change
        for name, shots in shots_in.items()
        for change in (
            *_lasting(name, shots, conditions, release, structure, memory),
            *_small(name, shots, release, structure),
        )
    ]


def _lasting(
    name: SetId,
    shots: Sequence[ShotId],
    conditions: Mapping[ShotId, str],
    release: Release,
    structure: Structure,
    memory: Memory,
) -> Iterator[RememberedChange]:
    """From what the set entered in to what the judge left it in, and on to what people's corrections did."""
    inherited, judged, added = (shelf.sets.get(name) for shelf in (release.inherited, release.judged, release.added))
    had = inherited.left if inherited else forms.NORMAL
    for left in (copy.left for copy in (judged, added) if copy):
        if left != had:
            showing = _showing(left, had, shots, conditions)
            is_repair = left == forms.NORMAL
            yield RememberedChange(
                change_id(release.plan.episode_id, name, had, "ends") if is_repair else lasting_id(name, left),
                name,
                _place_of(name, showing or shots, release, structure),
                release.condition(name, left),
                lasting=True,
                large=True,
                ends=() if had == forms.NORMAL else (lasting_id(name, had),),
                unquoted=tuple(map(shot_key, showing)),
                rests_on=_passages_before(showing, shots, memory) if not judged or left == judged.left else frozenset(),
            )
        had = left


def _showing(left: str, had: str, shots: Sequence[ShotId], conditions: Mapping[ShotId, str]) -> list[ShotId]:
    """Those that come before the last shot in the earlier condition are a glimpse ahead, unless there are no others."""
    last = max((position for position, shot in enumerate(shots) if conditions[shot] == had), default=-1)
    showing = [shot for shot in shots[last + 1 :] if conditions[shot] == left]
    return showing or [shot for shot in shots if conditions[shot] == left != forms.NORMAL]


def _passages_before(showing: Sequence[ShotId], shots: Sequence[ShotId], memory: Memory) -> frozenset[PassageKey]:
    """From the set's last shot without the change to the first with it, but for the scenes of other sets' shots."""
    first = shots.index(showing[0]) if showing else len(shots)
    ends = [memory.shots[shot] for shot in shots[max(0, first - 1) : first + 1]]
    if UNKNOWN_SCENE in memory.scenes:
        return frozenset(shot.passage for shot in ends)
    start = memory.scenes.index(ends[0].scene) if first else 0
    between = memory.scenes[start : memory.scenes.index(ends[-1].scene) if showing else None]
    shotless = set(between).difference(shot.scene for shot in memory.shots.values())
    return frozenset([*shotless, *(key for shot in ends for key in (shot.scene, shot.passage))])


def _small(name: SetId, shots: Sequence[ShotId], release: Release, structure: Structure) -> list[RememberedChange]:
    """Only as many as the shots' words can carry: with more, the set would need new backgrounds."""
    first_with: dict[str, ShotId] = {}
    for shot in shots:
        if text := release.judged.views.get(shot, forms.View()).change:
            first_with.setdefault(text, shot)
    return [
        RememberedChange(
            change_id(release.plan.episode_id, name, text),
            name
            if name in structure.parents
            else structure.before[release.jobs[shot].location_id][release.judged.states[shot].set],
            _place_of(name, [shot], release, structure),
            Condition(text, "changed"),
            lasting=False,
            large=False,
            unquoted=(shot_key(shot),),
        )
        for text, shot in list(first_with.items())[-MOST_DETAILS:]
    ]


def _place_of(name: SetId, shots: Iterable[ShotId], release: Release, structure: Structure) -> PlaceKey | None:
    locations = (release.jobs[shot].location_id for shot in shots)
    return next((PlaceKey(location) for location in locations if main_set(structure.after, location) == name), None)
