"""Corrections that say which locations share a building."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Self

from bgplan.memory.corrections import structure
from bgplan.memory.corrections.base import Correction, Faults, Layer, Origin, unknown, unknown_locations
from bgplan.memory.corrections.contexts import Corrected, Listing, Reviewed, Scope
from bgplan.memory.corrections.structure import Parting, Spot
from bgplan.memory.keys import PlaceKey
from bgplan.messages import corrections as wire
from bgplan.planning.partition import Partition
from bgplan.story.ids import SetId


@dataclass(frozen=True, slots=True, kw_only=True)
class AboutLocations(Correction):
    layer = Layer.STRUCTURE
    fewest: ClassVar[int] = 1  # of its locations that an episode must show

    spots: tuple[Spot, ...]
    partings: tuple[Parting, ...] = ()

    @property
    def sets(self) -> tuple[SetId, ...]:
        parted = (name for parting in self.partings for name in (parting.old, parting.new))
        return tuple(dict.fromkeys([*(spot.set for spot in self.spots if spot.set), *parted]))

    def undo(self, corrected: Corrected) -> Corrected:
        return structure.without_partings(corrected, self.partings)

    def is_awake(self, listing: Listing) -> bool:
        if self.origin.episode_id == listing.scope.episode_id:
            return len(self._locations(listing)) >= self.fewest
        return any(map(listing.shows, self.sets))

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return {"locations": self._locations(listing)}

    def rooms(self, corrected: Corrected, scope: Scope) -> list[SetId]:
        return structure.sets_at(self.spots, self.origin, corrected, scope)

    def _locations(self, listing: Listing) -> list[str]:
        scope, corrected = listing.scope, listing.corrected
        if self.origin.episode_id == scope.episode_id:
            return [scope.locations[spot.place] for spot in self.spots if spot.place in scope.locations]
        rooms = self.rooms(corrected, scope)
        return [location for place, location in scope.locations.items() if corrected.main_sets[place] in rooms]


@dataclass(frozen=True, slots=True, kw_only=True)
class Together(AboutLocations):
    do = "together"
    fewest = 2

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown("locations", given.locations, reviewed.places, "location of the plan")

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        places = (reviewed.places[location] for location in given.locations)
        return cls(origin=origin, spots=structure.spots_of(places, reviewed.corrected))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        rooms = self.rooms(corrected, scope)
        return structure.with_buildings_joined(corrected, rooms) if len(rooms) > 1 else corrected

    def holds(self, corrected: Corrected, scope: Scope) -> bool:
        return len(set(map(corrected.building_of, self.rooms(corrected, scope)))) <= 1


@dataclass(frozen=True, slots=True, kw_only=True)
class Apart(AboutLocations):
    """Another room stays with the one that it has a door to, or else with the first."""

    do = "apart"
    fewest = 2

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return Together.faults(given, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        """Where two of them are one set, the less busy gets its own."""
        corrected, places = reviewed.corrected, [reviewed.places[location] for location in given.locations]
        places.sort(key=lambda place: -reviewed.shots_at.get(place, 0))
        first_at: dict[SetId, PlaceKey] = {}
        partings = [
            parting
            for place in places
            if (main := corrected.main_sets.get(place)) and first_at.setdefault(main, place) != place
            for parting in structure.parting_of([place], main, origin, corrected, reviewed.scope)
        ]
        return cls(origin=origin, spots=structure.spots_of(places, corrected, partings), partings=tuple(partings))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return self.separated(structure.with_partings(corrected, self.partings, self.origin, scope), scope)

    def separated(self, corrected: Corrected, scope: Scope, bound: Sequence[Sequence[SetId]] = ()) -> Corrected:
        """`bound` has the rooms that people have joined, which stay with each other if they can."""
        founded, rivals_in = {spot.set: spot.building for spot in self.spots}, dict[str, list[SetId]]()
        for room in dict.fromkeys(self.rooms(corrected, scope)):
            rivals_in.setdefault(corrected.sets[room].building, []).append(room)
        for building, rivals in ((building, rivals) for building, rivals in rivals_in.items() if len(rivals) > 1):
            members = [known for known in corrected.sets.values() if known.building == building]
            wings = Partition([rivals])
            for rooms in bound:
                wings.join_all(rooms)
            for known in members:
                for door in (door for door, via in known.doors.items() if via != "street"):
                    wings.join(known.id, corrected.survivor(door))
            for rival in rivals[1:]:
                wing = [known.id for known in members if wings.together(known.id, rival)]
                corrected = structure.with_rooms_taken_out(corrected, wing, rival, founded.get(rival))
        return corrected

    def holds(self, corrected: Corrected, scope: Scope) -> bool:
        rooms = self.rooms(corrected, scope)
        return len(set(map(corrected.building_of, rooms))) == len(rooms)


@dataclass(frozen=True, slots=True, kw_only=True)
class Alone(AboutLocations):
    do = "alone"

    annexes: tuple[SetId, ...] = ()  # the other sets that only this location's shots are in

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown_locations("location", given.location, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        corrected, scope, place = reviewed.corrected, reviewed.scope, reviewed.places[given.location or ""]
        others = [other for other in scope.locations if other != place]
        main, *own = structure.sets_used_at(place, corrected, scope)
        is_shared = any(corrected.main_sets[other] == main for other in others)
        partings = structure.parting_of([place], main, origin, corrected, scope) if is_shared else []
        elsewhere = {name for other in others for name in structure.sets_used_at(other, corrected, scope)}
        annexes = (
            name for name in own if name not in elsewhere and corrected.building_of(name) == corrected.building_of(main)
        )
        spots = structure.spots_of([place], corrected, partings)
        return cls(origin=origin, spots=spots, partings=tuple(partings), annexes=tuple(annexes))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        corrected = structure.with_partings(corrected, self.partings, self.origin, scope)
        for room in self.rooms(corrected, scope):
            leaving = [room, *(name for name in self.annexes if name in corrected.sets)]
            building = corrected.sets[room].building
            if any(known.building == building and known.id not in leaving for known in corrected.sets.values()):
                corrected = structure.with_rooms_taken_out(corrected, leaving, room, self.spots[0].building)
        return corrected

    def holds(self, corrected: Corrected, scope: Scope) -> bool:
        rooms = self.rooms(corrected, scope)
        users = [place for place in scope.locations if corrected.main_sets[place] in rooms]
        is_shared = len(users) > 1 and not set(rooms).isdisjoint(corrected.survivors.values())
        return not is_shared and corrected.joined.isdisjoint(map(corrected.building_of, rooms))
