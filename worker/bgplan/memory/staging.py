"""Takes in where and when the judge puts each shot."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

from bgplan.memory.cleaning import clean_condition, clean_name
from bgplan.memory.doubts import reporting_to, with_doubts
from bgplan.memory.recall import Known, Questions, with_main_sets
from bgplan.memory.record import Facing, RememberedShot
from bgplan.messages.arrangement import Arrangement
from bgplan.messages.plan import Notice
from bgplan.planning.answers import Brief, Scenery
from bgplan.planning.notices import notice
from bgplan.story.ids import ChangeId, LocationId, SetId, building_id, set_id
from bgplan.story.index import StoryShot
from bgplan.story.sets import Building, Design, Label, Set, bare_words
from bgplan.story.states import Staging


def with_new_sets(known: Known, brief: Brief, scenery: Scenery) -> tuple[Known, Scenery]:
    """The library gains those that a shot is in, and the answer gets their lasting ids."""
    story, sets, buildings = known.story, dict(known.library.sets), dict(known.library.buildings)
    ids, doubts, asked = dict[SetId, SetId](), list[Notice](), set(brief.locations)
    for shot in (shot for shot in story.shots.values() if shot.id in scenery.stagings and shot.location in asked):
        given = scenery.stagings[shot.id].set
        if given in ids or given in brief.known.sets or (told := scenery.new_sets.get(given)) is None:
            continue
        ids[given] = made = set_id(
            brief.known.main_sets[shot.location], bare_words(told.label or told.name), told.indoor
        )
        home = told.building if told.building in brief.known.buildings else building_id(made)
        assert home
        if made not in sets or not sets[made].design.key:
            name = clean_name(told.name, told.indoor, known.names, reporting_to(doubts, shot.location))
            labels = (Label(made, told.label, episode_id=known.episode_id),) if told.label else ()
            blank = sets.get(made) or Set(made, name, home, Design(told.indoor), episode_id=known.episode_id)
            sets[made] = replace(blank, name=name, building=home, labels=labels)
            buildings.setdefault(home, brief.known.buildings.get(home, Building(home)))
    library = replace(known.library, sets=sets, buildings=buildings) if ids else known.library
    return with_doubts(replace(known, library=library), doubts), _in_lasting_ids(scenery, ids, brief)


def with_stagings(
    known: Known, questions: Questions, brief: Brief, scenery: Scenery, changes: Mapping[ChangeId, ChangeId]
) -> Known:
    """`changes` has the lasting id of each that the answer names."""
    story, shots, sets = known.story, dict(known.memory.shots), dict(known.library.sets)
    asked, defaulted, doubts = set(brief.locations), list[LocationId](), list[Notice]()
    for shot in (shot for shot in story.shots.values() if shot.location in asked):
        had, fresh = shots[shot.id], scenery.stagings.get(shot.id)
        main = brief.known.main_sets[shot.location]
        if fresh and (had.staging is None or shot.id not in scenery.guessed):
            fresh = _cleaned(fresh, sets, known, changes, doubts, shot.location)
            shots[shot.id] = _restaged(had, fresh, shot, main, questions)
            if (
                (taken := shots[shot.id].staging)
                and taken.passing
                and taken.passing.name not in sets[fresh.set].conditions
            ):
                sets[fresh.set] = replace(
                    sets[fresh.set], conditions={**sets[fresh.set].conditions, taken.passing.name: taken.passing}
                )
            doubts += notice("state_guessed", [shot.id] * (shot.id in scenery.guessed))
        elif had.staging is None:
            shows = () if shot.scene.cutaway == "flashback" else None
            shots[shot.id] = replace(had, staging=Staging(main, shot.scene.time, shows=shows), is_in_main_set=True)
            defaulted.append(shot.location)
    known = Known(story, replace(known.library, sets=sets), replace(known.memory, shots=shots))
    return _with_main_sets_mended(with_doubts(known, doubts + notice("states_defaulted", defaulted)), questions)


def _cleaned(
    fresh: Staging,
    sets: Mapping[SetId, Set],
    known: Known,
    changes: Mapping[ChangeId, ChangeId],
    doubts: list[Notice],
    location: LocationId,
) -> Staging:
    """A passing condition that the set has been seen in keeps its words, and so its backgrounds."""
    passing, had = fresh.passing, sets[fresh.set].conditions
    if passing and passing.name not in had:
        passing = clean_condition(passing, known.names, reporting_to(doubts, location))
    shows = fresh.shows and tuple(changes.get(name, name) for name in fresh.shows)
    return replace(fresh, passing=passing and had.get(passing.name, passing), shows=shows, light="")


def _restaged(
    had: RememberedShot, fresh: Staging, shot: StoryShot, main: SetId, questions: Questions
) -> RememberedShot:
    staging, facing = replace(fresh, side=None), {fresh.set: Facing(fresh.side)}
    if had.staging is None or shot.id in questions.edit.reworded or shot.location in questions.unplaced:
        return replace(had, staging=staging, is_in_main_set=fresh.set == main, facings={**had.facings, **facing})
    is_same_set = fresh.set == (main if had.is_in_main_set else had.staging.set)
    if shot.id in questions.edit.in_edited_scene and is_same_set:
        time = fresh.time if shot.scene.is_time_guessed else had.staging.time
        had = replace(had, staging=replace(had.staging, time=time, passing=fresh.passing, shows=fresh.shows))
    # A set that a person has just parted from another has sides of its own.
    return replace(had, facings={**facing, **had.facings}) if is_same_set else had


def _with_main_sets_mended(known: Known, questions: Questions) -> Known:
    """The classify stage saw no shots. If all are in another room of the building than it named, they know better."""
    story, memory, sets = known.story, known.memory, dict(known.library.sets)
    shots, main_sets = dict(memory.shots), {}
    for location in questions.unplaced & story.shots_at.keys():
        there, main = [shots[shot.id] for shot in story.shots_at[location]], memory.places[location].set
        shown = Counter(shot.staging.set for shot in there if shot.staging and not shot.is_in_main_set)
        if (
            main
            and shown.total() == len(there)
            and sets[busiest := max(shown, key=shown.__getitem__)].building == sets[main].building
        ):
            main_sets[location] = busiest
            for shot in story.shots_at[location]:
                staging = shots[shot.id].staging
                shots[shot.id] = replace(shots[shot.id], is_in_main_set=bool(staging and staging.set == busiest))
    return with_main_sets(replace(known, memory=replace(memory, shots=shots)), main_sets)


def _in_lasting_ids(scenery: Scenery, ids: Mapping[SetId, SetId], brief: Brief) -> Scenery:
    """Without whatever names a set that there is none of."""
    lasting = {**{name: name for name in brief.known.sets}, **ids} if scenery.stagings or scenery.changes else {}

    def leading(arrangement: Arrangement) -> Arrangement:
        return arrangement.with_each(lambda thing: thing.leading_to(ids.get(SetId(thing.to or ""), thing.to)))

    return replace(
        scenery,
        looks={ids.get(name, name): look for name, look in scenery.looks.items()},
        arrangements={ids.get(name, name): leading(found) for name, found in scenery.arrangements.items()},
        stagings={
            shot: replace(found, set=lasting[found.set])
            for shot, found in scenery.stagings.items()
            if found.set in lasting
        },
        changes=tuple(replace(change, set=lasting[change.set]) for change in scenery.changes if change.set in lasting),
    )
