"""From what is judged to what is decided: every pin holds, and so does each correction that can."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bgplan.failures import EpisodeFailed
from bgplan.memory.changes import placed_changes
from bgplan.memory.corrections.base import Correction, Layer
from bgplan.memory.corrections.buildings import AboutLocations
from bgplan.memory.corrections.conflicts import Conflict, named
from bgplan.memory.corrections.contexts import Corrected, Scope
from bgplan.memory.corrections.identity import Indoor
from bgplan.memory.corrections.pins import impossible_reference
from bgplan.memory.corrections.reading import refusal
from bgplan.memory.corrections.shots import SetReference
from bgplan.memory.images import drawn_sides, resembled, stock_of
from bgplan.memory.keys import ShotKey
from bgplan.memory.moments import moments_of, set_of
from bgplan.memory.overlay import corrections_of, overlaid, scope_of
from bgplan.memory.recall import Known
from bgplan.memory.timeline import Timeline, as_corrected, earlier_changes, entering_changes, timeline_of
from bgplan.messages.dead_letter import Problem
from bgplan.messages.problems import first_problems
from bgplan.planning.decided import Choice, Decided
from bgplan.planning.partition import Partition, classes
from bgplan.planning.stock import Stock
from bgplan.story.ids import ChangeId, CorrectionId, LocationId, SetId
from bgplan.story.states import Change, View


@dataclass(frozen=True, slots=True)
class Settled:
    """`decided` and `stock` are for laying the plan out. The rest says how they came about."""

    decided: Decided
    stock: Stock
    scope: Scope
    corrected: Corrected
    timeline: Timeline
    entering: Mapping[SetId, tuple[Change, ...]]
    changes_in_view: Collection[ChangeId]  # the dismissed ones too
    outvoted: frozenset[CorrectionId] = frozenset()  # standing corrections that can't hold in this revision


def correct(known: Known) -> Settled:
    """Raises EpisodeFailed if a pin or a new correction can't hold. A standing one that can't hold sleeps."""
    scope, corrections = scope_of(known), corrections_of(known)
    standing = [correction for correction in corrections if not correction.origin.path]
    outvoted: set[CorrectionId] = set()
    while True:
        settled, conflicts = _tried(known, scope, [found for found in standing if found.id not in outvoted])
        if not (giving_way := {conflict.culprit.id for conflict in conflicts if conflict.culprit.id}):
            break
        outvoted |= giving_way
    if len(standing) < len(corrections):
        settled, conflicts = _tried(known, scope, [found for found in corrections if found.id not in outvoted])
        if conflicts:
            new = [correction for correction in corrections if correction.origin.path]
            raise refusal(first_problems(_blaming(conflict, new).problem for conflict in conflicts))
    if conflicts:
        raise _unholdable_pins(known, conflicts)
    return replace(settled, outvoted=frozenset(outvoted))


def _tried(known: Known, scope: Scope, corrections: Sequence[Correction]) -> tuple[Settled, list[Conflict]]:
    story, memory = known.story, known.memory
    corrected, applied = overlaid(known, scope, corrections)
    sets = {name: set_of(shot, corrected) for name, shot in memory.shots.items()}
    played = {*sets.values(), *corrected.main_sets.values()}
    earlier, own = earlier_changes(known, corrected), placed_changes(story, memory, corrected)
    played |= {change.set for change in own}
    timeline = timeline_of(known, sets, earlier, list(as_corrected(own, corrected)))
    stock = stock_of(known, corrected, played)
    moments, conflicts = moments_of(known, corrected, scope, applied, timeline, drawn_sides(stock, corrected, played))

    main_sets = {location: corrected.main_sets[place] for place, location in scope.locations.items()}
    kinds = {location: story.locations[location].kind for location in main_sets}
    decided = Decided(
        story,
        known.library.series,
        corrected.sets,
        corrected.buildings,
        main_sets,
        groups=_groups(known, corrected, main_sets),
        indoor={at: kind == "indoor" if kind else corrected.sets[main_sets[at]].indoor for at, kind in kinds.items()},
        moments=moments,
        views={name: _view_in_ids(shot.view or View(), scope) for name, shot in memory.shots.items()},
        links=tuple(
            replace(link, start=scope.locations[start], end=scope.locations[end])
            for link, start, end in memory.keyed_links()
            if start in scope.locations and end in scope.locations
        ),
        references={
            scope.shots[shot]: choice and Choice(scope.shots[choice[0]], choice[1])
            for shot, choice in corrected.references.items()
        },
        survivors=corrected.survivors,
        unfurnished=corrected.unfurnished,
        shown_elsewhere=known.library.shown_beside(known.episode_id),
        resembles=resembled(known, corrected, played),
    )
    conflicts += [*_undone(applied, corrected, scope), *_against_kind(known, applied, scope)]
    conflicts += _bad_references(applied, decided, corrected, scope)
    dismissed_earlier = (change.id for found in known.library.instalments.values() for change in found.changes)
    in_view = {*(change.id for change in own), *dismissed_earlier}
    return Settled(decided, stock, scope, corrected, timeline, entering_changes(earlier, played), in_view), conflicts


def _groups(
    known: Known, corrected: Corrected, main_sets: Mapping[LocationId, SetId]
) -> tuple[tuple[LocationId, ...], ...]:
    """As judged, but parted where corrections have parted their buildings, and joined where they have joined them."""
    building = {location: corrected.sets[name].building for location, name in main_sets.items()}
    judged = {location: (known.memory.places[location].group, building[location]) for location in main_sets}
    by_hand = {location: home for location, home in building.items() if home in corrected.joined | corrected.whole}
    groups = Partition()
    for members in (*classes(judged), *classes(main_sets), *classes(by_hand)):
        groups.join_all(members)
    return tuple(map(tuple, groups.split(main_sets)))


def _view_in_ids(view: View, scope: Scope) -> View:
    return replace(view, zoom_of=scope.shots.get(ShotKey(view.zoom_of), "")) if view.zoom_of else view


def _undone(applied: Sequence[Correction], corrected: Corrected, scope: Scope) -> Iterator[Conflict]:
    structural = [correction for correction in applied if correction.layer == Layer.STRUCTURE]
    for correction in (correction for correction in structural if not correction.holds(corrected, scope)):
        buildings = set(map(corrected.building_of, correction.sets))
        near = (found for found in structural if not buildings.isdisjoint(map(corrected.building_of, found.sets)))
        others = [found for found in near if found is not correction and found.do != correction.do]
        yield Conflict(
            correction, f"can't hold beside {named(others)}" if others else "can't hold in this episode", others
        )


def _against_kind(known: Known, applied: Sequence[Correction], scope: Scope) -> Iterator[Conflict]:
    for correction in applied:
        if isinstance(correction, Indoor) and correction.origin.episode_id == scope.episode_id:
            location = scope.locations.get(correction.spots[0].place)
            kind = known.story.locations[location].kind if location else None
            if kind and correction.value != (kind == "indoor"):
                yield Conflict(correction, f"contradicts the episode, where the kind of {location} is {kind}")


def _bad_references(
    applied: Sequence[Correction], decided: Decided, corrected: Corrected, scope: Scope
) -> Iterator[Conflict]:
    story = decided.story
    references = [found for found in applied if isinstance(found, SetReference) and found.present(scope)]
    pins = {pin.shots[0]: pin for pin in references if not pin.id}
    group_shots = Counter[LocationId]()
    for members in decided.groups if references else ():
        group_shots.update(dict.fromkeys(members, sum(len(story.shots_at[member]) for member in members)))
    for reference in references:
        shot, pin = story.shots[scope.shots[reference.shots[0]]], pins.get(reference.shots[0])
        if pin and pin.choice != reference.choice:
            yield Conflict(reference, f"gives {shot.id} another reference than {pin.origin.path} does", [pin])
        elif not (reference.source and reference.is_chosen(corrected, scope)):
            continue
        elif message := impossible_reference(story, shot.id, scope.shots[reference.source], reference.usage):
            yield Conflict(reference, message)
        elif group_shots[shot.location] == 1:
            parting = [
                found
                for found in applied
                if isinstance(found, AboutLocations) and found.do in ("apart", "alone")
                if decided.main_sets[shot.location] in found.rooms(corrected, scope)
            ]
            message = (
                f"{shot.id} is the only shot of its building group, which renders without a reference; "
                f"drop the reference, or join {shot.location} to a building with `together`"
            )
            yield Conflict(reference, message, parting)


def _blaming(conflict: Conflict, new: Sequence[Correction]) -> Conflict:
    """All else held before the new corrections came, so one of them is at fault even where it is not in plain sight."""
    culprit = conflict.culprit
    return conflict if culprit.id and culprit.origin.path else replace(conflict, others=[*conflict.others, new[0]])


def _unholdable_pins(known: Known, conflicts: Sequence[Conflict]) -> EpisodeFailed:
    problems = first_problems(conflict.problem for conflict in conflicts)
    if any(doubt.code in ("places_defaulted", "connections_defaulted") for doubt in known.memory.doubts):
        cause = Problem(path="$", message="the grouping took defaults, and a pin can't hold under them")
        return EpisodeFailed("model_output_invalid", "validate", [cause, *problems])
    return EpisodeFailed("invalid_episode", "validate", problems)
