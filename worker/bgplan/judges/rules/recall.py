"""The few known sets that a script may mean, and how earlier scripts mentioned them."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from bgplan.judges.rules.addresses import Address, address_of
from bgplan.judges.rules.locations import recalled_address, subject_of, surroundings_in
from bgplan.judges.rules.mentions import Mention, Surroundings, mention_of
from bgplan.judges.rules.spaces import Space, space_of, spaces_in
from bgplan.story.sets import Label, Set

# Starts the key of the label that release 0.1 gave to a van at a quay, which it kept in the quay's building.
_FOREIGN = "foreign"
_MOST_FOR_A_KEY = 8  # the newest, so that a thousand kitchens take no longer than a few
_SET, _BUILDING = "=", "@"  # each starts one kind of key


def bearing_on(mentions: Iterable[Mention], library: Sequence[Set]) -> list[Set]:
    """In order, those that share a spelling or a name with a mention, and a room that names each one's building."""
    room_for = {key: _MOST_FOR_A_KEY for mention in mentions for key in _keys(mention)}
    wanted, told, chosen = set(room_for), set[tuple[str, str]](), set[str]()
    for known in reversed(library):
        for label in known.labels:
            keys = _label_keys(label.text, label.heading, label.description, known.design.indoor)
            for key in () if wanted.isdisjoint(keys) else wanted.intersection(keys):
                if (key, teller := known.id if key.startswith(_SET) else known.building) not in told:
                    told.add((key, teller))
                    chosen.add(known.id)
                    room_for[key] -= 1
                    wanted.difference_update([] if room_for[key] else [key])
    buildings = {known.building for known in library if known.id in chosen}
    for known in (known for known in library if known.building in buildings):
        for label in known.labels:
            keys = _label_keys(label.text, label.heading, label.description, known.design.indoor)
            if any(key.startswith(_BUILDING) and "/" in key for key in keys):
                chosen.add(known.id)
                buildings.discard(known.building)
    return [known for known in library if known.id in chosen]


def recalled(known: Set, around: Surroundings) -> Iterator[Mention]:
    """One for each label that the set may be found by."""
    for label in known.labels:
        spaces = _spaces(label.text)
        space = space_of(known, spaces) if spaces else None
        if not label.key.startswith(_FOREIGN) and not (space and space.is_foreign):
            mention = _mention(label, space, known.indoor, around)
            mention.set = known.id
            yield mention


@lru_cache(maxsize=2048)
def _spaces(label: str) -> list[Space]:
    return spaces_in(label)


def _mention(label: Label, space: Space | None, indoor: bool, around: Surroundings) -> Mention:
    text, own = (space.label, space.address) if space else (label.text, address_of(label.text))
    return mention_of(text, label, indoor, _address(own, "" if space else label.heading, label.description), around)


_address = lru_cache(maxsize=2048)(recalled_address)


@lru_cache(maxsize=4096)
def _label_keys(text: str, heading: str, description: str, indoor: bool) -> tuple[str, ...]:
    label = Label("", text, description, heading)
    spaces: Sequence[Space | None] = spaces_in(text) or [None]
    return tuple({key for space in spaces for key in _keys(_mention(label, space, indoor, Surroundings()))})


def _keys(mention: Mention) -> Iterator[str]:
    """Two mentions that have none in common have nothing to do with each other."""
    said = [mention.address, *surroundings_in(mention.label.description), subject_of(mention.label.description)]
    buildings = [key for address in said if address for key in _building_keys(address)]
    yield from buildings
    for rank, spelling in enumerate(mention.spellings):
        spelt = f"{_SET}{spelling.text} {mention.indoor}"
        yield spelt
        yield from (f"{spelt} {detail}" for detail in [*buildings, *mention.clues.things, *mention.clues.numbers])
        yield from [f"{spelt} whole"] * (rank == 0)


def _building_keys(address: Address) -> Iterator[str]:
    sites = list(filter(None, [address.site, address.alias]))
    names = [*(site.proper_name for site in sites), *address.names]
    yield from (f"{_BUILDING}{word}" for name in names for word in name)
    yield from (f"{_BUILDING}{' '.join(sorted(site.name))}/{site.family}" for site in sites if site.is_named)
    yield from (f"{_BUILDING}a {site.noun}" for site in sites if site.noun)
    if head := address.head:
        yield from [f"{_BUILDING}a {head.english}"] * (head.kind == "premises")
        yield from (f"{_BUILDING}some {family}" for family in head.families if len(head.families) == 1)
    yield from (f"{_BUILDING}some {site.family}" for site in sites if site.family)
    yield from [f"{_BUILDING}{address.owned}"] * bool(address.owned)
