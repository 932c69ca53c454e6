"""How each shot finds its set, once corrections and pins have had their say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from bgplan.memory.corrections.base import Correction
from bgplan.memory.corrections.conflicts import Conflict, few, named
from bgplan.memory.corrections.contexts import Corrected, Scope
from bgplan.memory.corrections.shots import AboutShots, NewState, SetReference, SetSide, SetTime
from bgplan.memory.corrections.structure import sets_used_at
from bgplan.memory.keys import ShotKey
from bgplan.memory.recall import Known
from bgplan.memory.record import Facing, RememberedShot
from bgplan.memory.timeline import Timeline, conditions_and_details
from bgplan.messages.arrangement import Side
from bgplan.planning.decided import Moment
from bgplan.planning.partition import Partition
from bgplan.story.ids import SetId, ShotId
from bgplan.story.states import State

DrawnSides = Mapping[SetId, tuple[Side, ...]]


def set_of(shot: RememberedShot, corrected: Corrected) -> SetId:
    return corrected.moved.get(shot.key) or judged_set_of(shot, corrected)


def judged_set_of(shot: RememberedShot, corrected: Corrected) -> SetId:
    """Unless a person has moved the shot itself."""
    if shot.staging and not shot.is_in_main_set:
        return corrected.set_at(shot.place, shot.staging.set)
    return corrected.main_sets[shot.place]


def moments_of(
    known: Known,
    corrected: Corrected,
    scope: Scope,
    applied: Sequence[Correction],
    timeline: Timeline,
    drawn: DrawnSides,
) -> tuple[dict[ShotId, Moment], list[Conflict]]:
    """`drawn` has the sides that the series has backgrounds of by now."""
    moments = {name: _own_moment(shot, corrected, timeline, name, drawn) for name, shot in known.memory.shots.items()}
    for name, shot in known.memory.shots.items():
        zoomed = moments.get(scope.shots.get(ShotKey(shot.view.zoom_of), "")) if shot.view else None
        is_open = moments[name].side is None and shot.key not in corrected.sides
        if zoomed and is_open and zoomed.state == moments[name].state and shot.key not in corrected.references:
            moments[name] = replace(moments[name], side=zoomed.side, is_side_drawn=zoomed.is_side_drawn)

    of_shots = [correction for correction in applied if isinstance(correction, AboutShots)]
    conflicts = list(_sides_of_plain_sets(of_shots, corrected, scope, moments))
    for shots, causes in _bonds(of_shots, corrected, scope):
        state, conflict = _one_state(shots, causes, of_shots, known, corrected, scope, moments)
        conflicts += filter(None, [conflict])
        for name in (scope.shots[shot] for shot in shots if not conflict):
            is_same_set = moments[name].state.set == state.set
            moments[name] = replace(moments[name], state=state) if is_same_set else Moment(state)
    references = [correction for correction in of_shots if isinstance(correction, SetReference)]
    for shots, causes in _bonds(references, corrected, scope):
        chosen = [shot for shot in shots if shot in corrected.sides]
        if len({corrected.sides[shot][0] for shot in chosen}) > 1:
            rivals = _about(SetSide, chosen, of_shots)
            message = f"gives {_listed(shots, scope)} one side, but they differ by {named(rivals)}"
            conflicts.append(Conflict(causes[-1], message, [*causes[:-1], *rivals]))
        lead = moments[scope.shots[(chosen or shots)[0]]]
        for name in (scope.shots[shot] for shot in shots):
            moments[name] = replace(moments[name], side=lead.side, is_side_drawn=lead.is_side_drawn)
    return moments, conflicts


def _own_moment(
    shot: RememberedShot, corrected: Corrected, timeline: Timeline, name: ShotId, drawn: DrawnSides
) -> Moment:
    assert shot.staging, "merging gives every shot a staging"
    shown, own = corrected.sets[set_of(shot, corrected)], corrected.own_conditions.get(shot.key)
    conditions, details = ((own,), ()) if own else conditions_and_details(timeline.showing[name], shot.staging.passing)
    state = State(shown.id, corrected.times.get(shot.key, shot.staging.time), conditions)
    if shown.design.arrangement is None:
        return Moment(state, None, details)
    facing = shot.facings.get(shown.id, Facing())
    was_drawn = facing.side in (drawn.get(shown.id, ()) if facing.drawn is None else facing.drawn)
    side, is_drawn = corrected.sides.get(shot.key, (facing.side, was_drawn))
    return Moment(state, side, details, is_drawn)


def _bonds(
    corrections: Sequence[AboutShots], corrected: Corrected, scope: Scope
) -> Iterator[tuple[list[ShotKey], list[AboutShots]]]:
    """Each run of shots that corrections tie together, in story order, with those corrections."""
    bound, binding = Partition(), dict[str, list[AboutShots]]()
    for correction in corrections:
        shots = correction.bound(corrected, scope)
        for shot in shots:
            bound.join(shots[0], shot)
            binding.setdefault(shot, []).append(correction)
    for run in bound.split(shot for shot in scope.shots if shot in binding):
        yield (
            [ShotKey(shot) for shot in run],
            list({id(cause): cause for shot in run for cause in binding[shot]}.values()),
        )


def _one_state(
    shots: list[ShotKey],
    causes: list[AboutShots],
    of_shots: Sequence[AboutShots],
    known: Known,
    corrected: Corrected,
    scope: Scope,
    moments: Mapping[ShotId, Moment],
) -> tuple[State, Conflict | None]:
    """That of the earliest, at the time and in the condition that any of them was given."""
    state, listed = moments[scope.shots[shots[0]]].state, _listed(shots, scope)
    elsewhere = [shot for shot in shots if moments[scope.shots[shot]].state.set != state.set]
    places = {known.memory.shots[scope.shots[shot]].place for shot in elsewhere}
    if moved := [shot for shot in shots if elsewhere and shot in corrected.moved]:
        rivals = [
            correction for correction in of_shots if correction.do == "move" and set(moved) & set(correction.shots)
        ]
        return state, Conflict(
            causes[-1], f"{listed} are in different sets by {named(rivals)}", [*causes[:-1], *rivals]
        )
    if any(state.set not in sets_used_at(place, corrected, scope) for place in places):
        locations = few(list(dict.fromkeys(known.story.shots[scope.shots[shot]].location for shot in shots)))
        message = f"{listed} are in different sets, at {locations}, and a background shows one set"
        return state, Conflict(causes[-1], message, causes[:-1])
    times = {corrected.times[shot] for shot in shots if shot in corrected.times}
    own = {corrected.own_conditions[shot] for shot in shots if shot in corrected.own_conditions}
    if len(times) > 1 or len(own) > 1:
        rivals = _about(SetTime if len(times) > 1 else NewState, shots, of_shots)
        message = f"gives {listed} one state, but they differ by {named(rivals)}"
        return state, Conflict(causes[-1], message, [*causes[:-1], *rivals])
    return State(state.set, next(iter(times), state.time), tuple(own) or state.conditions), None


def _sides_of_plain_sets(
    of_shots: Sequence[AboutShots], corrected: Corrected, scope: Scope, moments: Mapping[ShotId, Moment]
) -> Iterator[Conflict]:
    for correction in of_shots:
        shots = [scope.shots[shot] for shot in correction.present(scope)]
        plain = [shot for shot in shots if corrected.sets[moments[shot].state.set].design.arrangement is None]
        if (
            isinstance(correction, SetSide)
            and correction.value
            and plain
            and (correction.origin.path or plain == shots)
        ):
            yield Conflict(correction, f"the set of {few(plain)} has no sides. Give it some with `arrange`")


def _about(kind: type[AboutShots], shots: Sequence[ShotKey], of_shots: Sequence[AboutShots]) -> list[AboutShots]:
    return [found for found in of_shots if isinstance(found, kind) and not set(shots).isdisjoint(found.shots)]


def _listed(shots: Sequence[ShotKey], scope: Scope) -> str:
    return few([scope.shots[shot] for shot in shots])
