"""The steps that corrections of sets and buildings are made of: joining and parting."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, replace

from bgplan.memory.corrections.base import Origin
from bgplan.memory.corrections.contexts import Corrected, Scope
from bgplan.memory.keys import PlaceKey
from bgplan.story.ids import BuildingId, SetId, building_id, set_id
from bgplan.story.sets import Building, Design, Set


@dataclass(frozen=True, slots=True)
class Spot:
    """A location that a correction names. In other episodes, and while it is cut, its set stands for it."""

    place: PlaceKey
    set: SetId | None
    building: BuildingId | None = None  # the one that release 0.1 took it out into, which later episodes have added to


@dataclass(frozen=True, slots=True)
class Parting:
    """A location leaves a set that it shared, for one of its own."""

    place: PlaceKey
    old: SetId
    new: SetId
    label: str = ""  # the key of a label that goes with it, and takes other episodes' locations along


def spots_of(places: Iterable[PlaceKey], corrected: Corrected, partings: Iterable[Parting] = ()) -> tuple[Spot, ...]:
    own = {(parting.place, parting.old): parting.new for parting in partings}
    mains = ((place, corrected.main_sets.get(place)) for place in dict.fromkeys(places))
    return tuple(Spot(place, main and own.get((place, main), main)) for place, main in mains)


def sets_at(spots: Iterable[Spot], origin: Origin, corrected: Corrected, scope: Scope) -> list[SetId]:
    is_own = origin.episode_id == scope.episode_id
    found = ((is_own and corrected.main_sets.get(spot.place)) or spot.set for spot in spots)
    return [name for named in found if named and (name := corrected.survivor(named)) in corrected.sets]


def parting_of(
    places: Collection[PlaceKey], old: SetId, origin: Origin, corrected: Corrected, scope: Scope
) -> list[Parting]:
    """These locations go to one new set. A label that none of the others has goes too, if this episode brought it.

    So does one whose episode also brought a label that stays, since that episode made the same mistake.
    """
    new = set_id(old, origin.episode_id, origin.id, min(places))
    staying = {label.key for place, label in scope.labels.items() if place not in places}
    labels = corrected.sets[old].labels
    mistaken = {origin.episode_id, *(label.episode_id for label in labels if label.key in staying)}
    brought = {label.key for label in labels if label.episode_id in mistaken} - staying
    keys = {place: scope.labels[place].key for place in places if corrected.main_sets[place] == old and origin.id}
    return [Parting(place, old, new, key if (key := keys.get(place, "")) in brought else "") for place in places]


def with_partings(corrected: Corrected, partings: Iterable[Parting], origin: Origin, scope: Scope) -> Corrected:
    for parting in partings:
        if (old := corrected.sets.get(corrected.survivor(parting.old))) is None or old.id == parting.new:
            continue
        blank = Set(parting.new, old.name, old.building, Design(old.indoor), episode_id=origin.episode_id)
        new = corrected.sets.get(parting.new, blank)
        going = tuple(label for label in old.labels if label.key == parting.label)
        staying = tuple(label for label in old.labels if label.key != parting.label)
        places = (
            [parting.place]
            if origin.episode_id == scope.episode_id
            else [place for place, label in scope.labels.items() if label.key == parting.label]
        )
        corrected = replace(
            corrected,
            sets={
                **corrected.sets,
                old.id: replace(old, labels=staying),
                new.id: replace(new, labels=new.labels + going),
            },
            parted={**corrected.parted, **({new.id: blank} if new is blank else {})},
        )
        corrected = with_places_moved(corrected, places, old.id, new.id)
    return corrected


def with_places_moved(corrected: Corrected, places: Collection[PlaceKey], old: SetId, new: SetId) -> Corrected:
    earlier = {key: new for key, name in corrected.exchanged.items() if key[0] in places and name == old}
    return replace(
        corrected,
        main_sets={
            place: new if place in places and name == old else name for place, name in corrected.main_sets.items()
        },
        exchanged={**corrected.exchanged, **earlier, **{(place, old): new for place in places}},
    )


def without_partings(corrected: Corrected, partings: Iterable[Parting]) -> Corrected:
    """Locations that were matched to a parted set since go where it came from."""
    for parting in partings:
        corrected = with_sets_joined(corrected, parting.old, [parting.new])
    return corrected


def with_sets_joined(corrected: Corrected, survivor: SetId, others: Iterable[SetId]) -> Corrected:
    kept = corrected.sets.get(corrected.survivor(survivor))
    lost = [corrected.sets[name] for name in dict.fromkeys(map(corrected.survivor, others)) if name in corrected.sets]
    if kept is None or not (gone := {other.id: kept.id for other in lost if other is not kept}):
        return corrected
    for other in (other for other in lost if other.id in gone):
        kept = replace(kept, labels=kept.labels + other.labels, doors={**other.doors, **kept.doors})
    return replace(
        corrected,
        sets={name: kept if name == kept.id else known for name, known in corrected.sets.items() if name not in gone},
        main_sets={place: gone.get(name, name) for place, name in corrected.main_sets.items()},
        survivors={**{name: gone.get(into, into) for name, into in corrected.survivors.items()}, **gone},
    )


def with_buildings_joined(corrected: Corrected, rooms: Iterable[SetId]) -> Corrected:
    """The largest stays, and the others' rooms move into it."""
    buildings = list(dict.fromkeys(filter(None, map(corrected.building_of, rooms))))
    if not buildings:
        return corrected
    sizes = (
        Counter(known.building for known in corrected.sets.values()) if len(buildings) > 1 else Counter[BuildingId]()
    )
    home = max(buildings, key=sizes.__getitem__)
    moving = [known.id for known in corrected.sets.values() if known.building in buildings and known.building != home]
    return replace(with_rooms_in(corrected, dict.fromkeys(moving, home)), joined=corrected.joined | {home})


def with_rooms_taken_out(
    corrected: Corrected, rooms: Collection[SetId], founder: SetId, made: BuildingId | None = None
) -> Corrected:
    """Into a building of their own, which looks like the one that they were designed to fit."""
    old = corrected.buildings[corrected.sets[founder].building]
    made = made or building_id("taken out", founder)
    if made == old.id:  # it was taken out before, and other rooms have joined it since
        made = building_id(made)
    founded = corrected.buildings.get(made) or Building(made, old.look)
    corrected = replace(corrected, buildings={**corrected.buildings, made: founded}, whole=corrected.whole | {made})
    return with_rooms_in(corrected, dict.fromkeys(rooms, made))


def with_rooms_in(corrected: Corrected, homes: Mapping[SetId, BuildingId]) -> Corrected:
    moved = {name: replace(corrected.sets[name], building=home) for name, home in homes.items()}
    return replace(corrected, sets={**corrected.sets, **moved})


def sets_used_at(place: PlaceKey, corrected: Corrected, scope: Scope) -> list[SetId]:
    """Its main set first."""
    others = (corrected.set_at(place, name) for name in scope.other_sets.get(place, ()))
    return list(dict.fromkeys([corrected.main_sets[place], *others]))
