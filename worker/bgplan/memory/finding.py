"""Takes in the changes that the judge has found. Text that was read before can only add an end to a new change."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import replace

from bgplan.memory.changes import Passage, keys_in, passages_in
from bgplan.memory.cleaning import clean_condition
from bgplan.memory.doubts import reporting_to, with_doubts
from bgplan.memory.recall import Known, Questions
from bgplan.memory.record import RememberedChange, Sighting
from bgplan.messages.plan import Notice
from bgplan.planning.answers import Brief, Scenery
from bgplan.planning.ids import condition_slug
from bgplan.planning.quotes import quoted
from bgplan.story.ids import ChangeId, LocationId, change_id
from bgplan.story.sets import bare_words
from bgplan.story.states import Change


def with_changes(
    known: Known, questions: Questions, brief: Brief, scenery: Scenery
) -> tuple[Known, dict[ChangeId, ChangeId]]:
    """Also returns the lasting id of each change of the answer that is kept."""
    story, memory = known.story, known.memory
    kept, doubts = {change.id: change for change in memory.changes}, list[Notice]()
    entering = {change.id for changes in brief.entering.values() for change in changes}
    ids = {name: name for name in (*entering, *(change.id for change in brief.changes))}
    new = set(ids) if questions.edit.is_reordered else entering - memory.considered
    reworded = {change.id for change in questions.reworded_changes}
    proven = [replace(change, quote=quote) for change in scenery.changes if (quote := quoted(story, change))]
    for found, same in zip(proven, _recognised(proven, brief.changes, reworded, known), strict=True):
        scene = story.scene_at[found.scene]
        passage = next(told for told in passages_in(story, memory, scene) if told.offset_of(found.quote) is not None)
        location = _location_of(found, known, brief)
        ends = tuple(ids[name] for name in found.ends if name in ids)
        late_ends = tuple(name for name in ends if name in new)
        if same and same not in reworded:
            kept[same] = _confirmed(kept[same], _sighting(found, known), late_ends, known)
        elif same:
            kept[same] = _sighted_again(kept[same], passage, _sighting(found, known), ends)
        elif _is_unread(passage, location, known, questions):
            report = reporting_to(doubts, location or scene.locations[0])
            condition = found.condition and clean_condition(found.condition, known.names, report)
            if condition and (shown := known.library.sets.get(found.set)) and shown.is_as_released:
                condition = shown.conditions.get(condition.name, condition)  # Its words have backgrounds already.
            same = _added(kept, replace(found, condition=condition, ends=ends), passage, location, known)
            new.update(filter(None, [same]))
        elif late_ends:  # a repair that was read before its damage arrived. It must show nothing if that goes again
            same = _added(kept, replace(found, condition=None, ends=late_ends), passage, location, known)
        ids |= {found.id: same} if same else {}
    return with_doubts(replace(known, memory=replace(memory, changes=tuple(kept.values()))), doubts), ids


def _recognised(
    found: Sequence[Change], had: Sequence[Change], reworded: Collection[ChangeId], known: Known
) -> list[ChangeId | None]:
    """For each, the known change that it repeats. From the strongest evidence to the weakest."""

    def name_of(change: Change) -> str:
        return condition_slug(change.condition.name, known.names) if change.condition else ""

    def shares_quote(change: Change, other: Change) -> bool:
        return change.scene == other.scene and (change.quote in other.quote or other.quote in change.quote)

    by_set: dict[str, list[Change]] = {}
    for other in had:
        by_set.setdefault(other.set, []).append(other)
    same: list[ChangeId | None] = [None] * len(found)
    taken: set[ChangeId] = set()
    evidence: list[Callable[[Change, Change], bool]] = [
        lambda change, other: shares_quote(change, other) and name_of(change) == name_of(other),
        lambda change, other: (
            (other.id in reworded or change.scene == other.scene) and name_of(change) == name_of(other)
        ),
        lambda change, other: other.id not in reworded and shares_quote(change, other),
    ]
    for is_same in evidence:
        for number, change in enumerate(found):
            free = (other for other in by_set.get(change.set, ()) if other.id not in taken)
            if same[number] is None and (match := next((other for other in free if is_same(change, other)), None)):
                same[number] = match.id
                taken.add(match.id)
    return same


def _location_of(change: Change, known: Known, brief: Brief) -> LocationId | None:
    """The one whose main set it changes, if any is."""
    mains = brief.known.main_sets
    return next(
        (at for at in (*known.story.scene_at[change.scene].locations, *mains) if mains.get(at) == change.set), None
    )


def _is_unread(passage: Passage, location: LocationId | None, known: Known, questions: Questions) -> bool:
    """A scene is read afresh for a location that has another set now, or that has its first shots."""
    place = known.memory.places[location] if location else None
    is_arriving = location in questions.unplaced or bool(place and place.shots and not place.group)
    return is_arriving or (passage.key not in known.memory.read_for_changes and questions.occasion.is_revision)


def _sighting(change: Change, known: Known) -> Sighting:
    shots = [shot.id for shot in known.story.shots_in[known.story.scene_at[change.scene]]]
    showing = shots[shots.index(change.shot) :] if change.shot in shots else []
    return Sighting(change.quote, tuple(known.memory.shots[shot].key for shot in showing))


def _confirmed(change: RememberedChange, seen: Sighting, ends: Iterable[ChangeId], known: Known) -> RememberedChange:
    """The answer counts only for shots that are new, so no finished image changes."""
    fresh = {shot.key for shot in known.memory.shots.values() if shot.staging is None}.intersection(seen.shots)
    sightings = {key: replace(told, shots=(*told.shots, *sorted(fresh))) for key, told in change.sightings.items()}
    return replace(change, sightings=sightings, ends=tuple(dict.fromkeys([*change.ends, *ends])))


def _sighted_again(
    change: RememberedChange, passage: Passage, seen: Sighting, ends: Iterable[ChangeId]
) -> RememberedChange:
    sightings = {**change.sightings, passage.key: seen}
    return replace(change, sightings=sightings, ends=tuple(dict.fromkeys([*change.ends, *ends])))


def _added(
    kept: dict[ChangeId, RememberedChange], found: Change, passage: Passage, location: LocationId | None, known: Known
) -> ChangeId | None:
    """One that an earlier text had in the same words is that change again, so a dismissal of it holds."""
    if found.condition is None and not found.ends:
        return None
    place, what = known.memory.places[location].key if location else None, found.condition and found.condition.name
    made = change_id(known.episode_id, place or found.set, bare_words(found.quote), what)
    current = keys_in(known.memory) if made in kept else set()
    while made in kept and passage.key not in kept[made].sightings and not current.isdisjoint(kept[made].sightings):
        made = change_id(made)  # the same words, in another passage
    blank = RememberedChange(made, found.set, place, found.condition, found.lasting, found.large)
    kept[made] = _sighted_again(kept.get(made, blank), passage, _sighting(found, known), found.ends)
    return made
