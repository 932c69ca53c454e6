"""Writes into the library what an episode has shown of its sets: looks, arrangements, labels, doors and light."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from bgplan import drawing
from bgplan.hashing import digest
from bgplan.memory.changes import placed_changes
from bgplan.memory.cleaning import Report, clean_arrangement, clean_sentences
from bgplan.memory.doubts import reporting_to, with_doubts
from bgplan.memory.moments import set_of
from bgplan.memory.overlay import corrections_of, overlaid, scope_of
from bgplan.memory.placing import redescribed_sets, world_of
from bgplan.memory.recall import Known, Questions
from bgplan.memory.timeline import as_corrected, conditions_and_details, earlier_changes, timeline_of
from bgplan.messages.arrangement import SPOTS, Arrangement
from bgplan.messages.plan import Notice, Via
from bgplan.planning.answers import Brief, Scenery
from bgplan.story.ids import LocationId, SetId
from bgplan.story.sets import Design, Set, label_of, light_key, with_design


def with_designs(known: Known, questions: Questions, brief: Brief, scenery: Scenery) -> Known:
    """A set that the judge failed on stays blank, and is asked about again at the next revision."""
    sets, buildings, doubts = dict(known.library.sets), dict(known.library.buildings), list[Notice]()
    redescribed, continuity = redescribed_sets(known, questions), known.story.episode.continuity
    answered = {*scenery.looks, *(staging.set for staging in scenery.stagings.values())}
    for name, location in _shown_at(known, brief).items():
        had, report = sets[name], reporting_to(doubts, location)
        is_blank = not had.design.key
        if name in brief.to_design or name in brief.to_arrange or (is_blank and name in answered):
            design = (
                _design(known, had, brief, scenery, name in redescribed, report)
                if name in answered or not is_blank
                else had.design
            )
            sets[name] = with_design(had, design)
            if is_blank:  # a set that has only been heard of belongs to the episode that first shows it
                sets[name] = replace(
                    sets[name], episode_id=known.episode_id, first_episode=continuity.episode if continuity else None
                )
            elif design.key != had.design.key:
                sets[name] = replace(sets[name], lights={}, words={})
        told = scenery.building_looks.get(
            brief.known.sets[name].building if name in brief.known.sets else had.building, ""
        )
        if told and not buildings[had.building].look:
            look = clean_sentences(told, "the building's look", known.names, report)
            buildings[had.building] = replace(buildings[had.building], look=look)
    known = replace(known, library=replace(known.library, sets=sets, buildings=buildings))
    return with_doubts(_with_kinds(known) if questions.occasion.is_revision else known, doubts)


def with_labels(known: Known) -> Known:
    sets = dict(known.library.sets)
    for location, place in known.memory.places.items():
        if place.set and known.story.scenes_at[location]:
            label, bearer = label_of(known.story, location), sets[place.set]
            if all(label.key != borne.key for borne in bearer.labels):
                sets[bearer.id] = replace(bearer, labels=(*bearer.labels, label))
    return replace(known, library=replace(known.library, sets=sets))


def with_doors(known: Known) -> Known:
    """Those that links prove, that arrangements name, and that lie between the sets of one location."""
    sets = dict(known.library.sets)
    for start, end, via in _doors(known):
        if start != end and end in sets and sets[start].building == sets[end].building and end not in sets[start].doors:
            sets[start] = replace(sets[start], doors={**sets[start].doors, end: via})
            sets[end] = replace(sets[end], doors={**sets[end].doors, start: via})
    return replace(known, library=replace(known.library, sets=sets))


def with_lights(known: Known, scenery: Scenery) -> Known:
    """The first words for a state's light hold for the whole series."""
    lit = {shot: told.light for shot, told in scenery.stagings.items() if told.light and shot in known.memory.shots}
    if not lit:
        return known
    story, memory, sets, doubts = known.story, known.memory, dict(known.library.sets), list[Notice]()
    corrected, _ = overlaid(known, scope_of(known), corrections_of(known))
    own = list(as_corrected(placed_changes(story, memory, corrected), corrected))
    shown = {name: set_of(shot, corrected) for name, shot in memory.shots.items()}
    showing = timeline_of(known, shown, earlier_changes(known, corrected), own).showing
    for name, light in lit.items():
        staging, told = memory.shots[name].staging, scenery.stagings[name]
        if staging and (told.set, told.time) == (shown[name], staging.time):
            conditions, _ = conditions_and_details(showing[name], staging.passing)
            key, lights = light_key(staging.time, conditions[-1] if conditions else None), sets[told.set].lights
            if key not in lights:
                clean = clean_sentences(
                    light, "a state's light", known.names, reporting_to(doubts, story.shots[name].location)
                )
                sets[told.set] = replace(sets[told.set], lights={**lights, key: clean})
    return with_doubts(replace(known, library=replace(known.library, sets=sets)), doubts)


def _shown_at(known: Known, brief: Brief) -> dict[SetId, LocationId]:
    """The sets of the brief's locations that have shots, each with the first such location."""
    shown: dict[SetId, LocationId] = {}
    for location in (location for location in brief.locations if location in known.story.shots_at):
        shots = (known.memory.shots[shot.id] for shot in known.story.shots_at[location])
        others = (shot.staging.set for shot in shots if shot.staging and not shot.is_in_main_set)
        for name in (brief.known.main_sets[location], known.memory.places[location].set, *others):
            shown.setdefault(name or brief.known.main_sets[location], location)
    return shown


def _design(known: Known, had: Set, brief: Brief, scenery: Scenery, is_redescribed: bool, report: Report) -> Design:
    old, world = had.design, world_of(known)
    is_outworn = bool(world) and old.world != world
    told = scenery.looks.get(had.id, "") if had.id in brief.to_design or not old.key else ""
    look = (
        clean_sentences(told, "the set's look", known.names, report)
        if not old.key or (had.words and not old.look) or is_redescribed or is_outworn
        else ""
    )
    is_anew = not old.key or (is_redescribed and look not in ("", old.look))
    design = replace(old, look=look or old.look)
    if is_anew or (had.id in brief.to_arrange and not old.is_arranged):
        arrangement = _arrangement(known, had, scenery.arrangements.get(had.id), report)
        is_arranged = old.is_arranged or had.id in brief.to_arrange or arrangement is not None
        design = replace(design, arrangement=arrangement or old.arrangement, is_arranged=is_arranged)
    if is_anew or is_outworn:
        things = design.arrangement and [[(t.kind, t.name) for t in design.arrangement.at(spot)] for spot in SPOTS]
        design = replace(design, key=digest(design.look, things, world, length=16), world=world)
    return design


def _arrangement(known: Known, room: Set, told: Arrangement | None, report: Report) -> Arrangement | None:
    """A door to a set of another building is a spare one here."""
    if told is None:
        return None
    sets = known.library.sets

    def is_abroad(to: str | None) -> bool:
        return (found := sets.get(SetId(to or ""))) is not None and found.building != room.building

    at_home = told.with_each(lambda thing: thing.leading_to(None) if is_abroad(thing.to) else thing)
    clean = clean_arrangement(at_home, known.names, report)
    return drawing.tidied(clean, lambda to: SetId(to) if to in sets and to != room.id else None)


def _with_kinds(known: Known) -> Known:
    """The episode outranks the judge. Of a set that another episode brought in, it changes only the location's flag."""
    kinds = {
        place.set: kind
        for location, place in reversed(list(known.memory.places.items()))
        if place.set and (kind := known.story.locations[location].kind) and known.owns(place.set)
    }
    sets = known.library.sets
    changed = {
        name: with_design(sets[name], replace(sets[name].design, indoor=kind == "indoor"))
        for name, kind in kinds.items()
        if sets[name].indoor != (kind == "indoor")
    }
    return replace(known, library=replace(known.library, sets={**sets, **changed})) if changed else known


def _doors(known: Known) -> Iterator[tuple[SetId, SetId, Via]]:
    memory, sets = known.memory, known.library.sets
    mains: Mapping[str, SetId] = {place.key: place.set for place in memory.places.values() if place.set}
    yield from (
        (mains[link.start], mains[link.end], link.via)
        for link in memory.links
        if link.start in mains and link.end in mains
    )
    annexes = {
        shot.staging.set: mains[shot.place]
        for shot in memory.shots.values()
        if shot.staging and not shot.is_in_main_set
    }
    for name in dict.fromkeys([*mains.values(), *annexes]):
        arrangement = sets[name].design.arrangement
        for thing in (thing for thing in (arrangement.things if arrangement else ()) if thing.to):
            yield name, SetId(thing.to or ""), "stairs" if thing.kind == "stairs" else "door"
    yield from (
        (main, annex, "door")
        for annex, main in annexes.items()
        if annex not in mains.values() and not sets[annex].doors
    )
