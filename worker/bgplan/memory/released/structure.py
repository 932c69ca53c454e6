"""Which set and building each location had, before and after the episode's corrections.

The record holds only the judgements and the corrections. To find which correction made which set, they are played
through again as the release played them.
"""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

from bgplan.memory.corrections.structure import Parting
from bgplan.memory.keys import PlaceKey
from bgplan.memory.released import forms
from bgplan.memory.released.release import Release
from bgplan.story.ids import BuildingId, CorrectionId, LocationId, SetId

SetsAt = dict[LocationId, dict[SetId, SetId]]  # for each set that a location's shots were judged into, another


@dataclass(frozen=True, slots=True)
class Step:
    """What one correction did."""

    main_sets: Mapping[LocationId, SetId]  # of its locations, once it had parted them
    partings: tuple[Parting, ...] = ()


@dataclass(frozen=True, slots=True)
class Structure:
    before: SetsAt
    after: SetsAt
    steps: Mapping[CorrectionId, Step]
    parents: Mapping[SetId, SetId]  # for each set that was parted from another
    homes: Mapping[SetId, BuildingId] = field(default_factory=dict)  # where it differs from what was judged
    is_settled: bool = False  # `before` is `after`


def played_through(release: Release) -> Structure:
    judged = release.judged
    before = {
        location: {name: name for name in (main, *(judged.states[shot.id].set for shot in shots))}
        for location, shots in release.story.shots_at.items()
        for main in [judged.main_sets[location]]
    }
    now, steps = {location: dict(before[location]) for location in judged.order}, {}
    for found in sorted(release.record.corrections, key=lambda found: found.do == "alone"):
        if found.do in ("same_set", "own_set", "known_set", "alone"):
            steps[found.id] = _played(found, now, release)

    # A set that ended up in two buildings was parted too, for an `apart` or for a pin.
    parents = {parting.new: parting.old for step in steps.values() for parting in step.partings}
    for location, judged_set, shown in _published_sets(release):
        if (had := now[location][judged_set]) != shown:
            if shown not in judged.sets and shown not in release.inherited.sets:
                parents.setdefault(shown, had)
            now[location][judged_set] = shown
            parting = (found for found in release.record.corrections if found.do in ("apart", "alone"))
            cause = max(parting, key=lambda found: location in found.locations, default=None)
            if cause and shown in parents:
                step = steps.get(cause.id, Step({}))
                steps[cause.id] = replace(step, partings=(*step.partings, Parting(PlaceKey(location), had, shown)))
            else:
                before[location][judged_set] = shown
    return Structure(before, now, steps, parents)


def as_published(structure: Structure, release: Release) -> Structure:
    """Takes the outcome for what was judged. Withdrawing a correction then leaves the sets where they are."""
    owners = {release.groups[location]: main_set(structure.after, location) for location in structure.after}
    homes = {
        name: release.added.sets[name].building
        if name in release.added.sets
        else forms.building_id((release.plan.episode_id, owners[release.groups[location]]))
        for location, sets in structure.after.items()
        for name in sets.values()
    }
    homes = {known.id: known.building for known in release.added.sets.values()} | homes
    return replace(structure, before=structure.after, homes=homes, is_settled=True)


def main_set(sets: SetsAt, location: LocationId) -> SetId:
    return next(iter(sets[location].values()))


def _played(correction: forms.Decision, now: SetsAt, release: Release) -> Step:
    named = [location for location in correction.locations if location in now]
    if correction.do == "same_set":
        mains = {location: main_set(now, location) for location in named}
        mains = dict(sorted(mains.items(), key=lambda entry: entry[1] not in release.inherited.sets))
        for other in list(mains.values())[1:]:
            _move(now, _users(now, other), other, next(iter(mains.values())))
        return Step(mains)
    if correction.do == "known_set":
        return Step({}, _exchanged(correction, now, release))
    partings: list[Parting] = []
    for location in reversed(named):
        main = main_set(now, location)
        for name in list(dict.fromkeys(now[location].values())) if correction.do == "own_set" else [main]:
            others = [other for other in _users(now, name) if other != location]
            if any(main_set(now, other) == name for other in others) or (others and name != main):
                partings += _parted(now, [location], name, release)
    return Step({location: main_set(now, location) for location in named}, tuple(partings))


def _exchanged(correction: forms.Decision, now: SetsAt, release: Release) -> tuple[Parting, ...]:
    """Of an earlier episode's set, it took only this episode's locations away."""
    old = SetId(correction.owner)
    if not (users := _users(now, old)) or old == correction.value:
        return ()
    partings = _parted(now, users, old, release) if old in release.inherited.sets else ()
    if correction.value:
        _move(now, users, partings[0].new if partings else old, SetId(str(correction.value)))
    return partings


def _parted(now: SetsAt, locations: list[LocationId], old: SetId, release: Release) -> tuple[Parting, ...]:
    new = forms.set_id((old, forms.label_key(release.story.locations[locations[0]])))
    _move(now, locations, old, new)
    return tuple(Parting(PlaceKey(location), old, new) for location in locations)


def _users(now: SetsAt, name: SetId) -> list[LocationId]:
    return [location for location, sets in now.items() if name in sets.values()]


def _move(now: SetsAt, locations: Iterable[LocationId], old: SetId, new: SetId) -> None:
    for location in locations:
        now[location] = {judged: new if name == old else name for judged, name in now[location].items()}


def _published_sets(release: Release) -> list[tuple[LocationId, SetId, SetId]]:
    """For a location and a set that its shots were judged into, the set that they were published in."""
    seen: dict[tuple[LocationId, SetId], Counter[SetId]] = {}
    for location, shots in release.story.shots_at.items():
        judged_sets = {shot.id: release.judged.states[shot.id].set for shot in shots}
        is_one_set = len(set(judged_sets.values())) == 1
        # Taking another shot's state may have put a shot in another of its location's sets.
        for shot in (shot for shot in judged_sets if is_one_set or shot not in release.followers):
            seen.setdefault((location, judged_sets[shot]), Counter())[release.shown[shot].set] += 1
    return [(location, judged, shown.most_common(1)[0][0]) for (location, judged), shown in seen.items()]
