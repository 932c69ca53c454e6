"""Gives each new location its set, and then says what the states question must settle."""

from collections import Counter
from collections.abc import Collection, Container, Mapping
from dataclasses import replace
from itertools import count

from bgplan.memory.changes import in_corrected_set, placed_changes
from bgplan.memory.cleaning import clean_name
from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.doubts import reporting_to, with_doubts
from bgplan.memory.moments import judged_set_of
from bgplan.memory.overlay import corrections_of, known_sets, overlaid, scope_of
from bgplan.memory.recall import Known, Questions, with_main_sets, with_sets_exchanged
from bgplan.memory.timeline import earlier_changes, entering_changes
from bgplan.planning.answers import Brief, KnownSets, Place
from bgplan.planning.notices import notice
from bgplan.planning.shots import world_key
from bgplan.story.ids import BuildingId, LocationId, SetId, building_id, set_id
from bgplan.story.images import BackgroundImage
from bgplan.story.sets import Building, Design, Set, label_key

# Two shots are enough for a reverse, and a link may yet join their building to a larger one.
_FEWEST_SHOTS_FOR_SIDES = 2


def sets_for_judge(known: Known) -> KnownSets:
    return known_sets(known, overlaid(known, scope_of(known), corrections_of(known))[0])


def with_places(known: Known, questions: Questions, shown: KnownSets, answers: Mapping[LocationId, Place]) -> Known:
    """`shown` is what the judge saw. A location with shots and no answer is outdoors, and on its own."""
    story, places = known.story, known.memory.places
    doubted = {
        location: answers[location] for location in questions.to_place if places[location].set and location in answers
    }
    found = {
        location: SetId(place.set) for location, place in doubted.items() if place.set in questions.occasion.strangers
    }
    known = with_sets_exchanged(known, found)

    sets, buildings = dict(known.library.sets), dict(known.library.buildings)
    set_for: dict[str, SetId] = {
        place.set: own for at, place in doubted.items() if at not in found and (own := places[at].set)
    }
    set_for |= {name: name for name in shown.sets}
    building_for: dict[str, BuildingId] = {
        place.building: sets[set_for[place.set]].building for place in doubted.values()
    }
    building_for |= {name: name for name in shown.buildings}
    waiting = [at for at in questions.to_place if not places[at].set and (at in answers or at in story.shots_at)]
    doubts, main_sets, reused = (
        notice("places_defaulted", (at for at in waiting if at not in answers)),
        {},
        set[SetId](),
    )
    for location in waiting:
        given = story.locations[location]
        place = answers.get(location) or Place("", given.kind == "indoor", f"alone {location}", f"alone {location}")
        if place.set not in set_for:
            was = questions.cleared.get(location)
            name = was if was and was not in reused else _unused(sets, known.episode_id, label_key(given))
            home = building_for.setdefault(place.building, building_id(name))
            buildings.setdefault(home, shown.buildings.get(home, Building(home)))
            called = clean_name(place.name, place.indoor, story.names, reporting_to(doubts, location))
            blank = sets.get(name) or Set(name, "", home, Design(False), episode_id=known.episode_id)
            sets[name] = replace(blank, name=called, building=home, design=Design(place.indoor))
            set_for[place.set] = name
            reused.add(name)
        main_sets[location] = set_for[place.set]
    known = replace(known, library=replace(known.library, sets=sets, buildings=buildings))
    return with_doubts(with_main_sets(known, main_sets), doubts)


def briefed(known: Known, questions: Questions) -> tuple[Known, Brief]:
    """Every location of a set in which something is new or in doubt. The library gains the sets that people parted."""
    corrected, _ = overlaid(known, scope_of(known), corrections_of(known))
    known, shown = with_parted_sets(known, corrected), known_sets(known, corrected)
    story, memory = known.story, known.memory
    sets_at = {location: {name} for location, name in shown.main_sets.items()}
    for name, shot in memory.shots.items():
        sets_at[story.shots[name].location].add(judged_set_of(shot, corrected))
    on_screen = {name for location in story.shots_at for name in sets_at[location]}
    played = {name for sets in sets_at.values() for name in sets} if story.episode.continuity else on_screen
    entering = entering_changes(earlier_changes(known, corrected), played)
    changes = placed_changes(story, memory, corrected)

    to_design = _to_design(known, questions, corrected, on_screen)
    to_arrange = _to_arrange(known, questions, shown, on_screen, to_design)
    changed = {*entering, *(change.set for change in changes)} if questions.edit.is_reordered else set()
    unconsidered = {name for name, found in entering.items() if any(c.id not in memory.considered for c in found)}
    remembered = {change.id: change for change in memory.changes}
    lost = [in_corrected_set(change, remembered.get(change.id), corrected) for change in questions.reworded_changes]
    opened = {*to_design, *to_arrange, *changed, *unconsidered, *(change.set for change in lost if not change.quote)}
    opened |= {name for location in _edited(known, questions) for name in sets_at.get(location, ())} & played
    locations = tuple(at for at, sets in sets_at.items() if story.scenes_at[at] and not sets.isdisjoint(opened))
    lookless = {
        name for at in locations for name in sets_at[at] & on_screen if _lacks_only_words(known.library.sets[name])
    }
    told = sorted([*changes, *(change for change in lost if change.set in shown.sets)], key=lambda change: change.scene)
    to_design |= lookless if questions.occasion.is_revision else set()
    return known, Brief(shown, locations, frozenset(to_design), frozenset(to_arrange), entering, tuple(told))


def with_parted_sets(known: Known, corrected: Corrected) -> Known:
    library = known.library
    if not corrected.parted:
        return known
    homes = {
        made.building: Building(made.building, corrected.buildings[made.building].look)
        for made in corrected.parted.values()
    }
    parted = replace(library, sets={**library.sets, **corrected.parted}, buildings={**homes, **library.buildings})
    return replace(known, library=parted)


def redescribed_sets(known: Known, questions: Questions) -> set[SetId]:
    """Only the episode that brought a set in may describe it anew, unless no episode has described it at all."""
    places = (known.memory.places[location] for location in questions.edit.redescribed)
    own = {place.set for place in places if place.set and place.shots and known.owns(place.set)}
    arriving = (
        known.memory.places[location].set for location in questions.unplaced if location in known.story.shots_at
    )
    return own | {name for name in arriving if name and _is_only_glimpsed(known.library.sets[name])}


def world_of(known: Known) -> str:
    """Upstream rewords the world rules for each episode of a series, whose sets keep those that they began with."""
    episode = known.story.episode
    return "" if episode.continuity else world_key(episode.visual_world_rules)


def _lacks_only_words(known: Set) -> bool:
    """A set of the first release gets its look in writing when it is next asked about, and does not change by that."""
    return bool(known.words) and not known.design.look


def _is_only_glimpsed(known: Set) -> bool:
    """Such as the far end of a call, at a place that no location had yet shown."""
    design = known.design
    return bool(design.key) and not (design.look or design.is_arranged or known.words)


def _to_design(known: Known, questions: Questions, corrected: Corrected, on_screen: Collection[SetId]) -> set[SetId]:
    sets, world = known.library.sets, world_of(known)
    blank = {name for name in on_screen if not sets[name].design.key}
    if not questions.occasion.is_revision:
        return {
            name
            for name in blank
            if name in corrected.parted or name in questions.cleared.values() or not sets[name].labels
        }
    outworn = {name for name in on_screen if world and sets[name].design.world != world}
    return blank | outworn | (redescribed_sets(known, questions) & set(on_screen))


def _to_arrange(
    known: Known, questions: Questions, shown: KnownSets, on_screen: Collection[SetId], to_design: Collection[SetId]
) -> set[SetId]:
    """A set gets one chance, and none once it has been drawn without."""
    story, sets = known.story, known.library.sets
    shots = Counter(shown.main_set(shot.location).building for shot in story.shots.values())
    roofed = {shown.sets[name].building for name in on_screen if shown.sets[name].indoor}
    may_ask = questions.occasion.is_revision and not questions.is_earlier_text
    wanted = {
        name
        for name in on_screen
        if not sets[name].design.is_arranged and (may_ask or name in to_design)
        if (home := shown.sets[name].building) in roofed
        if shots[home] >= _FEWEST_SHOTS_FOR_SIDES or shown.buildings[home].layout
    }
    images = known.library.images.values() if wanted.difference(to_design) else ()
    drawn = {image.background.state.set for image in images if isinstance(image, BackgroundImage)}.difference(to_design)
    refurnished = (name for name in redescribed_sets(known, questions) if name in to_design)
    return (wanted - drawn) | {name for name in refurnished if sets[name].design.arrangement}


def _edited(known: Known, questions: Questions) -> set[LocationId]:
    story, memory, edit = known.story, known.memory, questions.edit
    touched = edit.reworded | edit.in_edited_scene
    edited = {
        story.shots[name].location for name, shot in memory.shots.items() if shot.staging is None or name in touched
    }
    if questions.occasion.is_revision:
        read = memory.read_for_changes
        unread = (scene for scene in story.scenes if memory.scenes[scene.position] not in read)
        edited |= {location for scene in unread for location in scene.locations}
        edited |= {story.shots[name].location for name, shot in memory.shots.items() if shot.passage not in read}
        edited |= {location for location, place in memory.places.items() if place.passage not in read}
    return edited | questions.unplaced


def _unused(taken: Container[SetId], *content: str) -> SetId:
    return next(name for number in count() if (name := set_id(content, number)) not in taken)
