"""The answer about states: looks, arrangements, changes, and where and when each shot is."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from bgplan.judges.rules.arrangements import Furnishing, arranged
from bgplan.judges.rules.bare_looks import without_things
from bgplan.judges.rules.facing import is_reverse, sides_faced
from bgplan.judges.rules.looks import building_look, look_in
from bgplan.judges.rules.placing import Naming, Placed, placed
from bgplan.judges.rules.signs import Here, damage_in, here_of
from bgplan.judges.rules.survey import Survey
from bgplan.judges.rules.timelines import Stage, read_timelines
from bgplan.messages.arrangement import Arrangement, Side
from bgplan.messages.plan import Via
from bgplan.planning.answers import Brief, KnownSets, Scenery
from bgplan.planning.partition import classes
from bgplan.story.ids import BuildingId, SetId, ShotId
from bgplan.story.index import StoryShot
from bgplan.story.sets import Set
from bgplan.story.states import Staging


def scenery_of(survey: Survey, brief: Brief) -> Scenery:
    story, known = survey.story, brief.known
    where = placed(survey, known)
    set_of = where.placing.shots
    asked = [shot for location in brief.locations for shot in story.shots_at.get(location, ())]
    shown = [*(set_of[shot.id] for shot in asked), *(known.main_sets[location] for location in brief.locations)]
    here = {name: here_of((said.label, said.address) for said in where.namings[name]) for name in shown}
    shots_in = defaultdict(list)
    for shot in story.shots.values():
        shots_in[set_of.get(shot.id)].append(shot)

    arrangements = _arrangements(survey, brief, where, {name: shots_in[name] for name in here})
    rooms, looks, stages = dict(arrangements), {}, {}
    for name, called in here.items():
        had = known.sets.get(name)
        if had and had.design.arrangement:
            rooms.setdefault(name, had.design.arrangement)
        if name in brief.to_design or had is None:
            looks[name] = _look(survey, where.namings[name], called, rooms.get(name), had)
        look = looks.get(name) or (had.design.look if had else "")
        stages[name] = Stage(called, frozenset(damage_in(look, called)))
    changes, showings = read_timelines(story, brief, stages, where.placing)
    sides = _sides({name: shots_in[name] for name in rooms}, rooms)
    stagings = {
        shot.id: Staging(
            set_of[shot.id],
            shot.scene.time,
            sides.get(shot.id),
            passing=showings[shot.id].passing,
            shows=showings[shot.id].shows,
        )
        for shot in asked
    }
    new_sets = {name: new for name, new in where.new_sets.items() if name in here}
    return Scenery(_building_looks(survey, known), new_sets, looks, arrangements, stagings, changes=tuple(changes))


def _look(survey: Survey, namings: Sequence[Naming], here: Here, room: Arrangement | None, had: Set | None) -> str:
    """From the first description in the episode that brought the set in, or a later one that shows no damage."""
    looks = (look_in(said.description, survey.names) for said in namings)
    is_new = had is None or not had.design.key or had.episode_id == survey.story.episode.episode_id
    first = next(looks, "") if is_new else ""
    look = first or next((look for look in looks if look and not damage_in(look, here)), "")
    return without_things(look, room, here) if room and not (had and look == had.design.look) else look


def _arrangements(
    survey: Survey, brief: Brief, where: Placed, shots_in: Mapping[SetId, Sequence[StoryShot]]
) -> dict[SetId, Arrangement]:
    doors, found = _doors(survey, brief.known), {}
    for name, shots in shots_in.items():
        known, new = brief.known.sets.get(name), where.new_sets.get(name)
        if name in brief.to_arrange or (new and new.building):
            first = where.namings[name][0]
            room = Furnishing(
                first.label,
                first.address,
                indoor=known.indoor if known else where.new_sets[name].indoor,
                description=next(filter(None, (said.description for said in where.namings[name])), ""),
                doors={**(known.doors if known else {}), **doors[name]},
                has_reverse=any(is_reverse(shot.description) for shot in shots),
            )
            if arrangement := arranged(room, survey.names):
                found[name] = arrangement
    return found


def _doors(survey: Survey, known: KnownSets) -> dict[SetId, dict[SetId, Via]]:
    """Between the sets of one building that a sentence walks between, or that a description puts side by side."""
    doors: dict[SetId, dict[SetId, Via]] = defaultdict(dict)
    for crossing in survey.crossings:
        ends = [known.main_set(end) for end in (crossing.start, crossing.end) if end in known.main_sets]
        is_shown = crossing.start in survey.story.shots_at and crossing.end in survey.story.shots_at
        if crossing.is_next_door and is_shown and len({end.id for end in ends}) == 2:
            start, end = ends
            if start.building == end.building:
                doors[start.id].setdefault(end.id, crossing.via)
                doors[end.id].setdefault(start.id, crossing.via)
    return doors


def _sides(
    shots_in: Mapping[SetId, Sequence[StoryShot]], rooms: Mapping[SetId, Arrangement]
) -> dict[ShotId, Side | None]:
    return {
        shot.id: side
        for name, shots in shots_in.items()
        for shot, side in zip(shots, sides_faced(shots, rooms[name]), strict=True)
    }


def _building_looks(survey: Survey, known: KnownSets) -> dict[BuildingId, str]:
    housed = {place: known.main_set(place).building for place in survey.story.shots_at if place in known.main_sets}
    return {
        housed[locations[0]]: building_look((survey.addresses[place], survey.sites.get(place)) for place in locations)
        for locations in classes(housed)
    }
