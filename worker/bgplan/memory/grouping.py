"""Decides which locations share a building: from two stages' opinions, the script's links, and what is known."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace

from bgplan.memory.doubts import with_doubts
from bgplan.memory.recall import Known, Questions
from bgplan.messages.plan import Notice
from bgplan.planning.answers import Connections
from bgplan.planning.links import ClaimedLink, QuoteFinder
from bgplan.planning.notices import notice
from bgplan.planning.partition import Partition, classes, keys_of
from bgplan.story.ids import BuildingId, LocationId, SetId, building_id
from bgplan.story.sets import Building, Set


def with_groups(
    known: Known, questions: Questions, script: Connections, unconnected: Collection[int], sets_before: Collection[str]
) -> Known:
    """Groups that stand stay. One of `sets_before` stays in its building; a new set joins one if both stages agree."""
    if questions.is_earlier_text and not questions.to_connect:
        return known
    if not questions.occasion.is_revision and not questions.to_connect:
        return known
    story, places = known.story, known.memory.places
    mains = {location: known.library.sets[name] for location in story.shots_at if (name := places[location].set)}
    by_classify = {location: main.building for location, main in mains.items()}
    by_plan = by_classify if script.buildings is None else keys_of(script.buildings, story.shots_at)
    arriving = {location for location in mains if not places[location].group}
    settled = {
        location
        for location, main in mains.items()
        if main.id in sets_before and main.id not in questions.cleared.values()
    }
    sizes = Counter(found.building for found in known.library.sets.values() if found.id in sets_before)
    # A known building with no known set in this episode takes the classify stage's word: the script can't show it.
    absent = sizes.keys() - {by_classify[location] for location in settled}
    absent -= {known.library.sets[name].building for name in questions.cleared.values()}

    groups = Partition()
    standing = classes({location: places[location].group for location in mains if location not in arriving})
    for members in (*standing, *classes({location: main.id for location, main in mains.items()})):
        groups.join_all(members)
    as_known = {location: home for location, home in by_classify.items() if location in settled or home in absent}
    for members in (*classes(as_known), *classes({at: (by_classify[at], by_plan[at]) for at in mains})):
        groups.join_all(members if not arriving.isdisjoint(members) else ())
    links, doubts = _linked(known, questions, script.links, groups, mains, sizes)

    for stage, key_of in (("classify", by_classify), ("plan", by_plan)):
        for members in classes(key_of):
            if len(groups.split(members)) > 1 and not settled.issuperset(members):
                message = f"The {stage} stage sees one building here, but the other stage does not."
                doubts += notice("grouping_disagreement", sorted(members), message)
    failed = (location for index in unconnected for location in story.scene_at[index].locations if location in mains)
    firm = {location for location in mains if location in settled or by_classify[location] in absent}
    known = _with_buildings(known, groups.split(mains), mains, firm, sets_before)
    return with_doubts(_with_links(known, groups.split(mains), links), doubts + notice("connections_defaulted", failed))


def _linked(
    known: Known,
    questions: Questions,
    claims: Iterable[ClaimedLink],
    groups: Partition,
    mains: Mapping[LocationId, Set],
    sizes: Counter[BuildingId],
) -> tuple[list[ClaimedLink], list[Notice]]:
    """Joins the groups of each link whose quote is found, in story order. Returns the links that hold."""
    story, finder, doubts = known.story, QuoteFinder(known.story), list[Notice]()
    locations = {place.key: location for location, place in known.memory.places.items()}
    links = [
        replace(link, start=locations[start], end=locations[end])
        for link, start, end in known.memory.keyed_links()
        if start in locations and end in locations
    ]
    for claim in (claim for claim in claims if claim.start != claim.end and {claim.start, claim.end} <= mains.keys()):
        if (found := finder.find(claim)) is None:
            message = "The link's quote is in no scene, or pair of consecutive scenes, that holds both locations."
            doubts += notice("link_rejected", sorted((claim.start, claim.end)), message)
        elif found.scene.index in questions.to_connect:
            links.append(claim)

    def is_lone_outdoor(location: LocationId) -> bool:
        street = mains[location]
        is_alone = all(mains[member] is street for member in groups.members(location))
        return (
            not street.indoor
            and story.locations[location].kind != "indoor"
            and is_alone
            and sizes[street.building] <= 1
        )

    proven = list(dict.fromkeys(link.claim for link in finder.proven(links)))
    for link in proven:
        # A street may serve two buildings, and must not make them one.
        if link.via != "street" or is_lone_outdoor(link.start) or is_lone_outdoor(link.end):
            groups.join(link.start, link.end)
    for link in (link for link in proven if not groups.together(link.start, link.end)):
        doubts += notice(
            "link_rejected",
            sorted((link.start, link.end)),
            "The link leads to a street that another building has taken.",
        )
    return [link for link in proven if groups.together(link.start, link.end)], doubts


def _with_links(known: Known, groups: list[list[LocationId]], links: Iterable[ClaimedLink]) -> Known:
    """A group keeps a name that it had, so that a cut location finds it again."""
    memory = known.memory
    places, renamed = dict(memory.places), dict[str, str]()
    for members in groups:
        names = [places[location].group for location in members if places[location].group]
        name = min(names, default=min(places[location].key for location in members))
        renamed |= dict.fromkeys(names, name)
        places |= {location: replace(places[location], group=name) for location in members}
    keyed = (replace(link, start=places[link.start].key, end=places[link.end].key) for link in links)
    former = tuple(replace(place, group=renamed.get(place.group, place.group)) for place in memory.former_places)
    return replace(
        known,
        memory=replace(
            memory, places=places, former_places=former, links=tuple(dict.fromkeys([*memory.links, *keyed]))
        ),
    )


def _with_buildings(
    known: Known,
    groups: list[list[LocationId]],
    mains: Mapping[LocationId, Set],
    firm: Collection[LocationId],
    sets_before: Collection[str],
) -> Known:
    """Each group is one building. Its known buildings become the largest of them, and its new sets follow."""
    sets, buildings = dict(known.library.sets), dict(known.library.buildings)
    rooms: dict[BuildingId, list[SetId]] = {}
    for room in sets.values():
        rooms.setdefault(room.building, []).append(room.id)
    claimed = {mains[location].building for location in firm}
    moves: dict[SetId, BuildingId] = {}
    for members in sorted(groups, key=lambda members: -sum(len(known.story.shots_at[at]) for at in members)):
        own = dict.fromkeys(moves.get(mains[at].id, mains[at].building) for at in members if at in firm)
        free = [home for location in members if (home := mains[location].building) not in claimed]
        held = sorted(own or dict.fromkeys(free), key=lambda name: -len(rooms[name]))
        home = held[0] if held else building_id(mains[members[0]].id, "apart")
        buildings.setdefault(home, Building(home, buildings[mains[members[0]].building].look))
        claimed.update(held)
        for absorbed in held[1:]:
            moves |= dict.fromkeys((room for room in rooms[absorbed] if moves.get(room, absorbed) == absorbed), home)
            rooms[home] = [*rooms[home], *rooms[absorbed]]
        for location in members:
            moves |= dict.fromkeys([mains[location].id, *_annexes(known, location, mains, sets_before)], home)
    sets |= {name: replace(sets[name], building=home) for name, home in moves.items() if sets[name].building != home}
    return replace(known, library=replace(known.library, sets=sets, buildings=buildings))


def _annexes(
    known: Known, location: LocationId, mains: Mapping[LocationId, Set], sets_before: Collection[str]
) -> list[SetId]:
    """The new sets that the location's shots are in, and that the judge put in its building."""
    shots = (known.memory.shots[shot.id] for shot in known.story.shots_at[location])
    others = {shot.staging.set for shot in shots if shot.staging and not shot.is_in_main_set}
    others -= {main.id for main in mains.values()} if others else set()
    return sorted(
        n for n in others if n not in sets_before and known.library.sets[n].building == mains[location].building
    )
