"""A released plan's standing corrections, under their own ids."""

from collections.abc import Mapping
from dataclasses import replace
from typing import cast

from bgplan.memory.corrections.base import Correction, Origin
from bgplan.memory.corrections.buildings import Alone, Apart, Together
from bgplan.memory.corrections.identity import Indoor, KnownSet, OwnSet, SameSet
from bgplan.memory.corrections.looks import Describe, Target
from bgplan.memory.corrections.rejections import RedoAsset, RedoShot
from bgplan.memory.corrections.shots import NewState, SameState, SetReference, SetTime
from bgplan.memory.corrections.structure import Parting, Spot
from bgplan.memory.keys import PlaceKey
from bgplan.memory.released import forms
from bgplan.memory.released.published import shot_key
from bgplan.memory.released.release import Release
from bgplan.memory.released.structure import Step, Structure, main_set
from bgplan.messages.documents import Time
from bgplan.messages.limits import MAX_CORRECTIONS
from bgplan.planning.stock import built_on
from bgplan.story.ids import BuildingId, Fingerprint, SetId
from bgplan.story.sets import Set, label_key


def corrections_of(release: Release, structure: Structure, sets: Mapping[SetId, Set]) -> list[Correction]:
    """They are numbered in story order, since a later episode's outranked an earlier one's."""
    first = (release.plan.continuity.episode if release.plan.continuity else 0) * MAX_CORRECTIONS + 1
    corrections = []
    for number, found in enumerate(_in_order_of_effect(release.record.corrections), first):
        origin = Origin(found.id, release.plan.episode_id, number)
        if found.shots:
            corrections.append(_of_shots(found, origin))
        elif found.do in ("describe", "redo"):
            corrections.append(_of_a_look(found, origin, release, sets))
        else:
            corrections.append(_of_locations(found, origin, release, structure, sets))
    return corrections


def _in_order_of_effect(corrections: list[forms.Decision]) -> list[forms.Decision]:
    """A background's description outranked its set's, whichever came first."""
    last = {found.owner: n for n, found in enumerate(corrections) if found.do == "describe" and not found.state}

    def rank(entry: tuple[int, forms.Decision]) -> tuple[int, bool]:
        number, found = entry
        is_outranking = found.do == "describe" and found.state is not None
        return max(number, last.get(found.owner, 0) * is_outranking), is_outranking

    return [found for _, found in sorted(enumerate(corrections), key=rank)]


def _of_shots(found: forms.Decision, origin: Origin) -> Correction:
    shots = tuple(map(shot_key, found.shots))
    match found.do:
        case "time":
            return SetTime(origin=origin, shots=shots, value=cast(Time, found.value))
        case "same_state":
            return SameState(origin=origin, shots=shots)
        case "new_state":
            return NewState(origin=origin, shots=shots, text=found.text)
        case "reference":
            source = shot_key(found.source) if found.source else None
            return SetReference(origin=origin, shots=shots, source=source, usage=found.usage)
    return RedoShot(origin=origin, shot=shots[0], rejected=tuple(found.rejected))


def _of_a_look(found: forms.Decision, origin: Origin, release: Release, sets: Mapping[SetId, Set]) -> Correction:
    job, sources = found.target or "", {image: drawing.sources for image, drawing in release.drawings.items()}
    rejected: tuple[Fingerprint, ...] = tuple(sorted(built_on(found.rejected, sources)))
    if found.state:
        target = Target(found.state.set, release.background(found.state), job=job)
    elif found.worded:
        target = Target(_room_of(found, release, sets), is_floor_plan=True, job=job)
    else:
        key = forms.described_design(sets[SetId(found.owner)].design.key, found.text) if found.owner in sets else ""
        return Describe(origin=origin, target=Target(SetId(found.owner)), text=found.text, key=key, world=release.world)
    if found.do == "redo":
        return RedoAsset(origin=origin, target=target, rejected=rejected)
    return Describe(origin=origin, target=target, text=found.text, rooms=tuple(found.worded), rejected=rejected)


def _room_of(found: forms.Decision, release: Release, sets: Mapping[SetId, Set]) -> SetId:
    """One that stands for the building that the correction names."""
    drawn = (drawing.sets for drawing in release.record.drawings if drawing.owner == found.owner)
    judged = (known.id for known in sets.values() if known.building == found.owner)
    return next(iter([*next(drawn, ()), *judged, *found.worded]))


def _of_locations(
    found: forms.Decision, origin: Origin, release: Release, structure: Structure, sets: Mapping[SetId, Set]
) -> Correction:
    step = structure.steps.get(found.id, Step({}))
    partings = tuple(_with_label(parting, release, structure, sets) for parting in step.partings)
    if found.do == "known_set":
        return _known_set(found, origin, release, partings, sets)
    named = list(dict.fromkeys([*step.main_sets, *found.locations]))
    if found.do == "apart":  # the first keeps the building
        named.sort(key=lambda location: _founded(_main(location, structure), release) is not None)
    mains = {location: _main(location, structure) for location in named} | (
        {} if structure.is_settled else dict(step.main_sets)
    )
    spots = tuple(Spot(PlaceKey(location), name) for location, name in mains.items())
    leaving = tuple(replace(spot, building=_founded(spot.set, release)) for spot in spots)
    match found.do:
        case "apart":
            return Apart(origin=origin, spots=leaving, partings=partings)
        case "alone":
            annexes = [name for name in list(structure.after.get(named[0], {}).values())[1:] if name != spots[0].set]
            return Alone(origin=origin, spots=leaving, partings=partings, annexes=tuple(dict.fromkeys(annexes)))
        case "same_set":
            return SameSet(origin=origin, spots=spots)
        case "own_set":
            return OwnSet(origin=origin, spots=spots, partings=partings)
        case "indoor":
            return Indoor(origin=origin, spots=spots, value=bool(found.value))
    return Together(origin=origin, spots=spots)


def _known_set(
    found: forms.Decision, origin: Origin, release: Release, partings: tuple[Parting, ...], sets: Mapping[SetId, Set]
) -> KnownSet:
    named, value = SetId(found.owner), SetId(str(found.value)) if found.value else None
    is_own = named in sets and sets[named].building not in release.inherited.buildings
    building = _founded(partings[0].new, release) if partings and not value else None
    return KnownSet(
        origin=origin,
        set=named,
        value=value,
        partings=partings,
        brings_building=is_own and not partings,
        leaves_building=building is not None,
        building=building,
    )


def _main(location: str, structure: Structure) -> SetId | None:
    """None for a location without shots."""
    return main_set(structure.after, location) if location in structure.after else None


def _founded(name: SetId | None, release: Release) -> BuildingId | None:
    """The set's building, if one of the episode's corrections founded that."""
    drawn = (BuildingId(drawing.owner) for drawing in release.record.drawings if name in drawing.sets)
    home = release.added.sets[name].building if name in release.added.sets else next(drawn, None)
    return None if home in release.judged.buildings or home in release.inherited.buildings else home


def _with_label(parting: Parting, release: Release, structure: Structure, sets: Mapping[SetId, Set]) -> Parting:
    """A label goes along if this episode brought it, and no location that stays has it."""
    locations = release.story.locations
    key, labels = label_key(locations[parting.place]), sets[parting.old].labels if parting.old in sets else ()
    is_brought = any(label.key == key and label.episode_id for label in labels)
    staying = (location for location in structure.after if main_set(structure.after, location) == parting.old)
    goes = is_brought and all(label_key(locations[location]) != key for location in staying)
    return replace(parting, label=key) if goes else parting
