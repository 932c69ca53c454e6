"""What is settled before a judge is asked, and what must be asked."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from functools import lru_cache

from bgplan.hashing import digest
from bgplan.memory.changes import with_changes_followed
from bgplan.memory.keys import PlaceKey
from bgplan.memory.library import Library
from bgplan.memory.matching import sets_by_label
from bgplan.memory.record import Memory
from bgplan.memory.revising import Edit, revised
from bgplan.planning.shots import world_key
from bgplan.story.ids import LocationId, SetId, ShotId
from bgplan.story.index import Story
from bgplan.story.sets import Design, with_design
from bgplan.story.states import Change
from bgplan.wording import Names


@dataclass(frozen=True, slots=True)
class Known:
    """An episode, with its series' library and its own memory in that text's ids."""

    story: Story
    library: Library
    memory: Memory

    @property
    def episode_id(self) -> str:
        return self.story.episode.episode_id

    @property
    def names(self) -> Names:
        """With the proper nouns that the judge has found."""
        return _with_judged(self.story.names, self.memory.names)

    def owns(self, name: SetId) -> bool:
        return self.library.sets[name].episode_id == self.episode_id


@dataclass(frozen=True, slots=True)
class Occasion:
    """Why the episode is being planned."""

    # Its text was sent. Otherwise only what people corrected, or other episodes changed, may change.
    is_revision: bool = True
    rejudged: frozenset[PlaceKey] = frozenset()
    # Sets that another copy of the library has brought in since the last plan. One of its own may be one of them.
    strangers: frozenset[SetId] = frozenset()
    asks_about_strangers: bool = False


@dataclass(frozen=True, slots=True)
class Questions:
    occasion: Occasion
    edit: Edit
    to_place: tuple[LocationId, ...] = ()
    to_connect: frozenset[int] = frozenset()  # scenes, by index
    to_view: tuple[ShotId, ...] = ()
    unplaced: frozenset[LocationId] = frozenset()  # they had no set, whether or not a label has now settled it
    cleared: Mapping[LocationId, SetId] = field(default_factory=dict)  # the emptied set of one that starts afresh
    reworded_changes: tuple[Change, ...] = ()  # an edit took their quotes away, so the judge must find them again
    is_earlier_text: bool = False


def recall(story: Story, library: Library, memory: Memory, occasion: Occasion) -> tuple[Known, Questions]:
    carried, edit = revised(memory, story)
    known, cleared = _with_judgements_dropped(_with_lost_sets_unplaced(Known(story, library, carried)), occasion)
    followed = with_changes_followed(story, known.memory, memory)
    known = replace(known, memory=followed.memory)
    edit = replace(edit, is_reordered=edit.is_reordered or followed.has_moved)
    is_earlier_text = text_key(known) in known.memory.earlier_texts and not occasion.rejudged
    if is_earlier_text and occasion.is_revision:
        known, edit = _as_that_text_had_it(known), Edit()
    known = _with_strangers_by_label(known, occasion)

    unplaced = _unplaced(known, occasion)
    known = with_main_sets(known, sets_by_label(story, unplaced, known.library.sets.values()))
    places, unread = known.memory.places, unread_for_links(known) if occasion.is_revision else set()
    doubted = _own_sets(known) if occasion.asks_about_strangers and occasion.strangers else {}
    arriving = {location for location in story.shots_at if not places[location].group}
    return known, Questions(
        occasion,
        edit,
        to_place=(*(location for location in unplaced if not places[location].set), *doubted),
        to_connect=frozenset(
            scene.index for scene in story.scenes if scene.index in unread or not arriving.isdisjoint(scene.locations)
        ),
        to_view=tuple(name for name, shot in known.memory.shots.items() if shot.view is None),
        unplaced=frozenset(unplaced),
        cleared=cleared,
        reworded_changes=followed.in_doubt,
        is_earlier_text=is_earlier_text and not arriving,
    )


def text_key(known: Known) -> str:
    """Equal for two texts that differ only in their ids."""
    memory, episode = known.memory, known.story.episode
    places = sorted((place.passage, known.story.locations[name].kind or "") for name, place in memory.places.items())
    shots = [(shot.passage, shot.scene, shot.place) for shot in memory.shots.values()]
    return digest(places, shots, memory.scenes, world_key(episode.visual_world_rules), length=16)


def unread_for_links(known: Known) -> set[int]:
    memory = known.memory
    return {scene.index for scene in known.story.scenes if memory.scenes[scene.position] not in memory.read_for_links}


def with_main_sets(known: Known, main_sets: Mapping[LocationId, SetId]) -> Known:
    places = known.memory.places
    placed = {location: replace(places[location], set=name) for location, name in main_sets.items()}
    return replace(known, memory=replace(known.memory, places={**places, **placed}))


def with_sets_exchanged(known: Known, exchanged: Mapping[LocationId, SetId]) -> Known:
    """These locations turn out to be other episodes' sets. Their own lose the labels, so that no label is in doubt."""
    if not exchanged:
        return known
    places, sets = dict(known.memory.places), dict(known.library.sets)
    given_up = {places[location].set for location in exchanged}
    places |= {location: replace(places[location], set=name, group="") for location, name in exchanged.items()}
    for name in filter(None, given_up - {place.set for place in places.values()}):
        sets[name] = replace(sets[name], labels=())
    return Known(known.story, replace(known.library, sets=sets), replace(known.memory, places=places))


@lru_cache(maxsize=8)
def _with_judged(names: Names, judged: tuple[str, ...]) -> Names:
    return names.with_judged(judged)


def _unplaced(known: Known, occasion: Occasion) -> list[LocationId]:
    """A location without shots matters for what its scenes do to a set, so it is placed when one is to be read."""
    story, memory = known.story, known.memory

    def is_to_be_read(location: LocationId) -> bool:
        scenes = (scene for scene in story.scenes_at[location] if scene.text.strip())
        is_unread = any(memory.scenes[scene.position] not in memory.read_for_changes for scene in scenes)
        return is_unread and occasion.is_revision and bool(story.shots or story.episode.continuity)

    return [
        location
        for location, place in memory.places.items()
        if not place.set and (location in story.shots_at or is_to_be_read(location))
    ]


def _with_lost_sets_unplaced(known: Known) -> Known:
    """A library that was rebuilt from the latest plans lacks the sets that only earlier texts showed."""
    memory, sets = known.memory, known.library.sets
    places = {
        name: place if place.set is None or place.set in sets else replace(place, set=None, group="")
        for name, place in memory.places.items()
    }
    shots = {
        name: replace(shot, staging=None)
        if shot.staging and not shot.is_in_main_set and shot.staging.set not in sets
        else shot
        for name, shot in memory.shots.items()
    }
    return replace(known, memory=replace(memory, places=places, shots=shots))


def _with_judgements_dropped(known: Known, occasion: Occasion) -> tuple[Known, dict[LocationId, SetId]]:
    """Those that a person wants made afresh and, in a revision, those that took a default."""
    story, memory = known.story, known.memory

    def defaulted(code: str) -> set[str]:
        return {key for doubt in memory.doubts if doubt.code == code and occasion.is_revision for key in doubt.subjects}

    rejudged: set[str] = set(occasion.rejudged)
    unplaced = rejudged | defaulted("places_defaulted")
    # Their scenes are unread, and so are asked again.
    is_lifted = ("connections_defaulted", "changes_defaulted") * occasion.is_revision
    memory = replace(memory, doubts=tuple(doubt for doubt in memory.doubts if doubt.code not in is_lifted))
    known = replace(known, memory=memory)
    unstaged, unseen = unplaced | defaulted("states_defaulted"), defaulted("references_defaulted")
    if not (unstaged or unseen):
        return known, {}
    emptied = _sets_only_at(known, unplaced)
    places = {
        name: replace(place, set=None, group="") for name, place in memory.places.items() if place.key in unplaced
    }
    shots = dict(memory.shots)
    for name, shot in memory.shots.items():
        if shot.place in unstaged:
            shots[name] = shot = replace(shot, staging=None, facings={})
        if shot.place in rejudged or shot.key in unseen:
            shots[name] = replace(shot, view=None)
    reread = {
        memory.scenes[scene.position]
        for at, place in memory.places.items()
        if place.key in rejudged
        for scene in story.scenes_at[at]
    }
    reread |= {item.passage for item in memory.places.values() if item.key in rejudged}
    reread |= {shot.passage for shot in memory.shots.values() if shot.place in rejudged}
    asked_again = {"states_defaulted": unstaged, "references_defaulted": unseen | unplaced}
    gone = unplaced | {shot.key for shot in memory.shots.values() if shot.place in rejudged}
    doubts = (
        doubt.model_copy(update={"subjects": [key for key in doubt.subjects if key not in dropped and key not in gone]})
        for doubt in memory.doubts
        for dropped in [asked_again.get(doubt.code, set())]
    )
    afresh = replace(
        memory,
        places={**memory.places, **places},
        shots=shots,
        read_for_changes=memory.read_for_changes - reread,
        changes=tuple(
            change for change in memory.changes if change.place not in rejudged and change.set not in emptied
        ),
        links=tuple(link for link in memory.links if rejudged.isdisjoint((link.start, link.end))),
        doubts=tuple(doubt for doubt in doubts if doubt.subjects),
        earlier_texts={} if unplaced else memory.earlier_texts,
    )
    cleared = {name: was for name in places if (was := memory.places[name].set) and was in emptied}
    return Known(story, _with_sets_emptied(known.library, emptied), afresh), cleared


def _sets_only_at(known: Known, places: Collection[str]) -> set[SetId]:
    """The episode's own sets that no other location and no other episode shows."""
    uses: list[tuple[str, SetId | None]] = [(place.key, place.set) for place in known.memory.places.values()]
    uses += [
        (shot.place, shot.staging.set)
        for shot in known.memory.shots.values()
        if shot.staging and not shot.is_in_main_set
    ]
    there = {name for key, name in uses if name and key in places and known.owns(name)}
    return there - {name for key, name in uses if key not in places} - known.library.shown_beside(known.episode_id)


def _with_sets_emptied(library: Library, emptied: Collection[SetId]) -> Library:
    sets = {
        name: replace(with_design(room, Design(room.indoor)), labels=(), doors={}, conditions={}, lights={}, words={})
        for name, room in library.sets.items()
        if name in emptied
    }
    homes = {room.building for room in sets.values()}
    homes -= {room.building for room in library.sets.values() if room.id not in emptied}
    buildings = {name: replace(library.buildings[name], look="") for name in homes}
    return replace(library, sets={**library.sets, **sets}, buildings={**library.buildings, **buildings})


def _as_that_text_had_it(known: Known) -> Known:
    earlier, sets = known.memory.earlier_texts[text_key(known)], dict(known.library.sets)
    for name, appearance in earlier.appearances.items():
        if name in sets and sets[name].appearance != appearance:
            versions = (with_design(sets[name], design) for design in sets[name].earlier_designs)
            sets[name] = next((version for version in versions if version.appearance == appearance), sets[name])
    places = {
        name: replace(place, group=earlier.groups.get(place.key, place.key))
        if place.set and place.shots and place.group
        else place
        for name, place in known.memory.places.items()
    }
    return Known(known.story, replace(known.library, sets=sets), replace(known.memory, places=places))


def _own_sets(known: Known) -> dict[LocationId, SetId]:
    """The locations whose set may yet give way to another episode's. One of the first release never does."""
    elsewhere, sets = known.library.shown_beside(known.episode_id), known.library.sets
    return {
        location: place.set
        for location, place in known.memory.places.items()
        if place.set
        and place.shots
        and known.owns(place.set)
        and place.set not in elsewhere
        and not sets[place.set].words
    }


def _with_strangers_by_label(known: Known, occasion: Occasion) -> Known:
    if not occasion.strangers:
        return known
    strangers = (other for other in known.library.sets.values() if other.id in occasion.strangers)
    return with_sets_exchanged(known, sets_by_label(known.story, _own_sets(known), strangers))
