"""Which locations are one set, and which of those are known. One test serves an episode, a revision and a series."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bgplan.judges.rules.addresses import Site
from bgplan.judges.rules.looks import place_name
from bgplan.judges.rules.mentions import Fit, Mention, Surroundings, contradict, fit, mention_of
from bgplan.judges.rules.recall import bearing_on, recalled
from bgplan.judges.rules.shortlist import shortlist
from bgplan.judges.rules.sites import resolve_sites
from bgplan.judges.rules.spaces import Space
from bgplan.judges.rules.survey import Survey
from bgplan.planning.answers import KnownSets, Place
from bgplan.planning.partition import Partition, classes
from bgplan.story.ids import LocationId, SetId
from bgplan.story.sets import Label, label_of

_MOST_COMPARED = 24  # of those with one spelling, so that a thousand kitchens take no quadratic time


@dataclass(slots=True)
class _Index:
    """The mentions whose sets are settled."""

    by_key: dict[Hashable, list[Mention]] = field(default_factory=lambda: defaultdict(list))
    buildings: dict[str, Surroundings] = field(default_factory=lambda: defaultdict(Surroundings))  # the known ones

    def add(self, mention: Mention) -> None:
        for rank, spelling in enumerate(mention.spellings):
            for key in (rank, mention.site, mention.clues.description):
                self.by_key[spelling.text, mention.indoor, key].append(mention)

    def match(self, mention: Mention) -> str | None:
        """The set that fits better than any other, and that nothing said of it contradicts."""
        best: dict[str, Fit] = {}
        barred = set()
        for spelling in (spelling for spelling in mention.spellings if spelling.text):
            keys = (0, 1, *filter(None, (mention.site, mention.clues.description)))
            found = (self.by_key.get((spelling.text, mention.indoor, key), [])[-_MOST_COMPARED:] for key in keys)
            for other in {other for some in found for other in some}:
                if contradict(mention, other, spelling):
                    barred.add(other.set)
                elif likeness := fit(mention, other, spelling):
                    best[other.set] = max(likeness, best.get(other.set, likeness))
        fits = {name: likeness for name, likeness in best.items() if name not in barred}
        closest = [name for name, likeness in fits.items() if likeness == max(fits.values())]
        return closest[0] if len(closest) == 1 else None


def places_of(survey: Survey, locations: Iterable[LocationId], known: KnownSets) -> dict[LocationId, Place]:
    asked, mentions = set(locations), _mentions_in(survey)
    index = _settled(mentions, asked, known)
    ordered = [location for location in mentions if location in asked]
    # Those that name their building go first, so that a bare label sees all that it might mean.
    for location in sorted(ordered, key=lambda location: not mentions[location].is_housed):
        mentions[location].set = index.match(mentions[location]) or f"new {location}"
        index.add(mentions[location])
    buildings = _buildings(survey, mentions, index, known)
    return {
        location: Place(
            place_name(survey.labels[location], survey.addresses[location], survey.indoor[location], survey.names),
            survey.indoor[location],
            mentions[location].set,
            buildings[location],
        )
        for location in ordered
    }


def known_sets_of(survey: Survey, spaces: Sequence[Space], known: KnownSets) -> dict[Space, SetId]:
    """Those of these spaces that are known sets, of any building."""
    strangers = [
        mention_of(space.label, Label("", space.label), space.indoor, space.address, Surroundings()) for space in spaces
    ]
    index = _settled(_mentions_in(survey), set(), known, strangers)
    matches = zip(spaces, map(index.match, strangers), strict=True)
    return {space: SetId(name) for space, name in matches if name}


def _mentions_in(survey: Survey) -> dict[LocationId, Mention]:
    story, mentions = survey.story, {}
    around: dict[str, Surroundings] = defaultdict(Surroundings)
    uses = Counter((survey.labels[place], survey.indoor[place]) for place in survey.addresses if story.scenes_at[place])
    for location, address in survey.addresses.items():
        text, indoor, building = survey.labels[location], survey.indoor[location], survey.buildings[location]
        mentions[location] = mention_of(text, label_of(story, location), indoor, address, around[building])
        mentions[location].has_twin = uses[text, indoor] > 1
    return mentions


def _settled(
    mentions: Mapping[LocationId, Mention], asked: set[LocationId], known: KnownSets, strangers: Sequence[Mention] = ()
) -> _Index:
    """Of the known sets and the settled locations. Every mention learns its site on the way."""
    index, here = _Index(), [*mentions.values(), *strangers]
    # A location that is asked about again must not be recognised as itself.
    doubted = {known.main_sets[location] for location in asked & known.main_sets.keys()}
    library = shortlist((mention.label for mention in here), list(known.sets.values()))
    sets = [found for found in bearing_on(here, library) if found.id not in doubted]
    settled = [mention for found in sets for mention in recalled(found, index.buildings[found.building])]
    _resolve([*settled, *here])
    for location, mention in mentions.items():
        if location in known.main_sets and location not in asked:
            mention.set = known.main_sets[location]
            settled.append(mention)
    for mention in settled:
        index.add(mention)
    return index


def _resolve(mentions: Sequence[Mention]) -> None:
    """As if all were in one script, so that this episode's "motel" is the last one's "Blue Star Motel"."""
    numbered = {str(n): mention for n, mention in enumerate(mentions)}
    addresses = {n: mention.address for n, mention in numbered.items()}
    for n, site in resolve_sites(addresses, {n: mention.label.description for n, mention in numbered.items()}).items():
        mention = numbered[n]
        mention.site = site
        mention.around.sites.add(site)
        mention.around.names.update([site] * (mention.is_housed and site.is_named))


def _buildings(
    survey: Survey, mentions: Mapping[LocationId, Mention], index: _Index, known: KnownSets
) -> dict[LocationId, str]:
    """One set is in one building. That is a known one if a location names it, or shares it with a known set."""
    together = Partition()
    in_sets = {location: SetId(mention.set) for location, mention in mentions.items() if mention.set}
    for locations in (*classes(survey.buildings), *classes(in_sets)):
        together.join_all(locations)
    housed = {location: known.sets[name].building for location, name in in_sets.items() if name in known.sets}
    by_site: dict[Site | None, list[str]] = defaultdict(list)
    for name, building in index.buildings.items():
        for site in building.sites:
            by_site[site].append(name)

    def named_by(location: LocationId) -> set[str]:
        """A room that a person took out of a building still bears its name, but draws no other room after it."""
        site, around = mentions[location].site, mentions[location].around
        names = by_site[site][:1] if site and site.is_named else by_site[site]
        return {name for name in names if len(names) == 1 and not around.contradict(index.buildings[name])}

    found = {}
    for group in together.split(mentions):
        shared: set[str] = {housed[location] for location in group if location in housed}
        shared = shared or {name for location in group for name in named_by(location)}
        for location in group:
            options = named_by(location) or shared
            found[location] = housed.get(location) or (min(options) if len(options) == 1 else f"new {group[0]}")
    return found
