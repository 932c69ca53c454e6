"""The set of each shot: its location's main set, or another of the spaces that the location's label names."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

from bgplan.judges.rules.addresses import Address, address_of
from bgplan.judges.rules.events import Placing
from bgplan.judges.rules.looks import place_name
from bgplan.judges.rules.prose import sentences
from bgplan.judges.rules.sets import known_sets_of, places_of
from bgplan.judges.rules.spaces import Space, space_of, space_told, spaces_in, spaces_of
from bgplan.judges.rules.spellings import spellings_of
from bgplan.judges.rules.survey import Survey
from bgplan.judges.rules.vocabulary import plain
from bgplan.planning.answers import KnownSets, NewSet
from bgplan.story.ids import BuildingId, LocationId, SetId, ShotId, set_id

_Key = tuple[BuildingId | None, str, bool]  # a building, a spelling and whether it is indoors


@dataclass(frozen=True, slots=True)
class Naming:
    """What one location says of one set."""

    label: str
    address: Address
    description: str


@dataclass(frozen=True, slots=True)
class Placed:
    placing: Placing
    new_sets: Mapping[SetId, NewSet]
    namings: Mapping[SetId, list[Naming]]  # in story order, those with shots first


def placed(survey: Survey, known: KnownSets) -> Placed:
    """Of the whole story, since any location may show a set that another does."""
    story, main_sets = survey.story, _with_unshot_locations(survey, known)
    located = [location for location in dict.fromkeys([*story.shots_at, *survey.labels]) if location in main_sets]
    sets_of, new_sets = _sets_of_spaces(survey, known, {location: main_sets[location] for location in located})
    shots: dict[ShotId, SetId] = {}
    namings = defaultdict(list)
    for location in located:
        home, description = main_sets[location], story.locations[location].description
        here, spaces = story.shots_at.get(location, []), survey.spaces[location]
        if not spaces:
            shots |= {shot.id: home for shot in here}
            namings[home].append(Naming(survey.labels[location], survey.addresses[location], description))
            continue
        sets = sets_of[location]
        shots |= {shot.id: sets[space] for shot, space in zip(here, spaces_of(here, spaces), strict=True)}
        told = [(space_told(plain(sentence), spaces), sentence) for sentence in sentences(description)]
        for space, name in sets.items():
            own = " ".join(sentence for about, sentence in told if (sets[about] if about else home) == name)
            namings[name].append(Naming(space.label, space.address, own))
    return Placed(Placing(shots, main_sets), new_sets, namings)


def _with_unshot_locations(survey: Survey, known: KnownSets) -> dict[LocationId, SetId]:
    """A set may be damaged in a scene whose location has no shot at all."""
    unshot = [place for place, scenes in survey.story.scenes_at.items() if scenes and place not in known.main_sets]
    places = places_of(survey, unshot, known) if unshot else {}
    found = {location: SetId(place.set) for location, place in places.items() if place.set in known.sets}
    return {**known.main_sets, **found}


def _sets_of_spaces(
    survey: Survey, known: KnownSets, main_sets: Mapping[LocationId, SetId]
) -> tuple[dict[LocationId, dict[Space, SetId]], dict[SetId, NewSet]]:
    """A space of the location's own structure is sought in its building, and one at another address anywhere."""
    divided = {location: known.sets[name] for location, name in main_sets.items() if survey.spaces[location]}
    if not divided:
        return {}, {}
    by_spelling = _by_spelling(survey, known, main_sets, {home.building for home in divided.values()})
    strangers = [space for location in divided for space in survey.spaces[location] if space.is_foreign]
    elsewhere = known_sets_of(survey, strangers, known) if strangers else {}
    sets_of: dict[LocationId, dict[Space, SetId]] = defaultdict(dict)
    new_sets: dict[SetId, NewSet] = {}
    for location, home in divided.items():
        own = space_of(home, survey.spaces[location])
        for space in survey.spaces[location]:
            building = None if space.is_foreign else home.building
            keys = list(_keys(building, space.label, space.indoor))[: 1 if space.is_foreign else None]
            options = [by_spelling[key] for key in _keys(home.building, space.label, space.indoor)]
            if space.is_foreign:
                options = [options[0], {elsewhere[space]} if space in elsewhere else by_spelling[keys[0]]]
            found = next((others for names in options if len(others := names - {home.id}) == 1), None)
            name = home.id if space is own else min(found) if found else set_id(home.id, keys[0][1:])
            sets_of[location][space] = name
            if name not in known.sets and name not in new_sets:
                called = place_name(space.label, space.address, space.indoor, survey.names)
                new_sets[name] = NewSet(called, space.indoor, building, space.label)
                for key in keys:
                    by_spelling[key].add(name)
    return sets_of, new_sets


def _by_spelling(
    survey: Survey, known: KnownSets, main_sets: Mapping[LocationId, SetId], buildings: set[BuildingId]
) -> dict[_Key, set[SetId]]:
    borne = [
        (found, label.text) for found in known.sets.values() if found.building in buildings for label in found.labels
    ]
    borne += [(known.sets[name], survey.story.locations[location].label) for location, name in main_sets.items()]
    by_spelling = defaultdict(set)
    for found, label in borne:
        if found.building in buildings:
            spaces = spaces_in(label)
            for key in _keys(found.building, space_of(found, spaces).label if spaces else label, found.indoor):
                by_spelling[key].add(found.id)
    return by_spelling


def _keys(building: BuildingId | None, label: str, indoor: bool) -> Iterator[_Key]:
    return ((building, spelling.text, indoor) for spelling in spellings_of(label, address_of(label), indoor))
