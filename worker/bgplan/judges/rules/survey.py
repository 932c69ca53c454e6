"""All that the rules read from a story by itself. The answers are views of it, so they agree."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from bgplan.judges.rules.addresses import Address, Site, address_of
from bgplan.judges.rules.buildings import group_buildings
from bgplan.judges.rules.crossings import Crossing, described_neighbours, find_crossings
from bgplan.judges.rules.indoors import judge_indoor
from bgplan.judges.rules.locations import read_addresses
from bgplan.judges.rules.prose import casts
from bgplan.judges.rules.sites import resolve_sites
from bgplan.judges.rules.spaces import Space, spaces_in
from bgplan.story.ids import LocationId
from bgplan.story.index import Story
from bgplan.wording import Names


@dataclass(frozen=True, slots=True)
class Survey:
    """Its mappings are in story order, so that no answer depends on the ids."""

    story: Story
    spaces: Mapping[LocationId, list[Space]]  # empty for a label that names one
    labels: Mapping[LocationId, str]  # the part that names its main set
    addresses: Mapping[LocationId, Address]
    indoor: Mapping[LocationId, bool]
    sites: Mapping[LocationId, Site]
    buildings: Mapping[LocationId, LocationId]  # the smallest id in each one's building
    crossings: Sequence[Crossing]
    cast: frozenset[str]
    names: Names


def survey_of(story: Story) -> Survey:
    given = {location: story.locations[location] for location in story.locations_in_order}
    spaces = {location: spaces_in(place.label, place.kind) for location, place in given.items()}
    main = {location: space for location, several in spaces.items() for space in several if space.is_main}
    labels = {location: main[location].label if location in main else place.label for location, place in given.items()}
    spelt = {
        location: main[location].address if location in main else address_of(labels[location]) for location in given
    }
    addresses = read_addresses(story, spelt)
    indoor = judge_indoor(story, addresses)
    sites = resolve_sites(addresses, {location: place.description for location, place in given.items()})
    by_scene = casts(story)
    cast = frozenset(name for names in by_scene for name in names) - {"he", "she"}
    crossings = [*find_crossings(story, addresses, indoor, by_scene), *described_neighbours(story, addresses)]
    people = {
        location: frozenset(name for scene in scenes for name in by_scene[scene.position])
        for location, scenes in story.scenes_at.items()
    }
    buildings = group_buildings(addresses, sites, crossings, people)
    # Someone who never speaks is no part of a set either.
    names = story.names.with_judged({name.title() for name in cast if name.isascii()})
    return Survey(story, spaces, labels, addresses, indoor, sites, buildings, crossings, cast, names)
