"""Lays corrections and pins over the judgements. The judgements stay as they were, so a correction can be withdrawn."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from bgplan.memory.corrections import pins as pinning
from bgplan.memory.corrections.base import Correction, Layer
from bgplan.memory.corrections.buildings import Apart, Together
from bgplan.memory.corrections.contexts import Corrected, Scope
from bgplan.memory.corrections.reading import ReadCorrections
from bgplan.memory.holdover import heeded
from bgplan.memory.keys import PlaceKey
from bgplan.memory.library import Library
from bgplan.memory.recall import Known
from bgplan.messages.episode import Pins
from bgplan.planning.answers import KnownSets
from bgplan.story.ids import SetId
from bgplan.story.sets import label_of


def corrections_of(known: Known) -> list[Correction]:
    """The series' and the episode's own, the withdrawn ones too."""
    return [*known.library.corrections.values(), *known.memory.corrections]


def with_corrections(known: Known, read: ReadCorrections) -> Known:
    """The library takes those that are about a set, and remembers the withdrawn ones. The memory takes the others."""
    held = known.library.corrections
    changed = {name: replace(held[name], withdrawn=True) for name in read.withdrawn if name in held}
    changed |= {correction.id: correction for correction in read.added if correction.sets}
    own = [correction for correction in known.memory.corrections if correction.id not in read.withdrawn]
    own += [correction for correction in read.added if not correction.sets]
    library = replace(known.library, corrections={**held, **changed}) if changed else known.library
    return Known(known.story, library, replace(known.memory, corrections=tuple(own)))


def scope_of(known: Known) -> Scope:
    story, memory = known.story, known.memory
    other_sets: dict[PlaceKey, dict[SetId, None]] = {}
    for shot in memory.shots.values():
        if shot.staging and not shot.is_in_main_set:
            other_sets.setdefault(shot.place, {})[shot.staging.set] = None
    return Scope(
        known.episode_id,
        locations={memory.places[location].key: location for location in story.shots_at},
        shots={shot.key: name for name, shot in memory.shots.items()},
        labels={place.key: label_of(story, location) for location, place in memory.places.items() if place.set},
        other_sets=other_sets,
    )


def overlaid(known: Known, scope: Scope, corrections: Iterable[Correction]) -> tuple[Corrected, list[Correction]]:
    """Also returns what it has applied, the pins included."""
    main_sets = {place.key: place.set for place in known.memory.places.values() if place.set}
    judged = Corrected(known.library.sets, known.library.buildings, main_sets)
    return _applied(judged, scope, heeded(corrections, known.library, known.memory), known.story.episode.pins)


def known_sets(known: Known, corrected: Corrected) -> KnownSets:
    """For a judge, which is shown no set that has been emptied."""
    mains = ((location, corrected.main_sets.get(place.key)) for location, place in known.memory.places.items())
    main_sets = {location: name for location, name in mains if name}
    staged = (corrected.set_at(shot.place, shot.staging.set) for shot in known.memory.shots.values() if shot.staging)
    in_use = {*main_sets.values(), *staged}
    sets = {name: found for name, found in corrected.sets.items() if found.labels or found.design.key or name in in_use}
    return KnownSets(sets, corrected.buildings, main_sets)


def corrected_library(library: Library) -> Corrected:
    """Its sets and buildings as people have corrected them, apart from any one episode."""
    return _applied(Corrected(library.sets, library.buildings), Scope(), library.corrections.values(), Pins())[0]


def _applied(
    corrected: Corrected, scope: Scope, corrections: Iterable[Correction], pins: Pins
) -> tuple[Corrected, list[Correction]]:
    in_order = sorted(corrections, key=lambda correction: (correction.layer, correction.origin.number, correction.id))
    structural = [correction for correction in in_order if correction.layer == Layer.STRUCTURE]
    corrected = _in_turn(corrected, scope, structural)

    # Pins name locations, so they are read once it is settled which sets those have.
    corrected = pinning.with_pinned_sets_parted(pins, corrected, scope)
    together, apart = pinning.building_pins(pins, corrected, scope)
    corrected = _in_turn(corrected, scope, together)

    # Joining two buildings brings all their rooms together, so those that must be apart are taken out again.
    standing = [correction for correction in (*together, *apart, *structural) if not correction.withdrawn]
    bound = [joining.rooms(corrected, scope) for joining in standing if isinstance(joining, Together)]
    for parting in (correction for correction in standing if isinstance(correction, Apart)):
        corrected = parting.separated(corrected, scope, bound)

    later = [*pinning.shot_pins(pins, scope), *in_order[len(structural) :]]
    return _in_turn(corrected, scope, later), [*standing, *(found for found in later if not found.withdrawn)]


def _in_turn(corrected: Corrected, scope: Scope, corrections: Sequence[Correction]) -> Corrected:
    for correction in corrections:
        corrected = correction.undo(corrected) if correction.withdrawn else correction.apply(corrected, scope)
    return corrected
