"""Short stories, and what the rules judge answers about them."""

from bgplan.judges.rules import RulesJudge
from bgplan.messages.episode import Episode, shot_id
from bgplan.planning.answers import Brief, KnownSets
from bgplan.planning.partition import classes
from bgplan.story.index import Story
from bgplan.story.sets import Building, Design, Set, label_of
from tests.support.plans import job, plan_of


class Rules:
    judge_for = RulesJudge


def scene(label, *shots, heading=None, text=""):
    """A shot is a description, or (label, description) if it is elsewhere."""
    return label, label if heading is None else heading, text, shots or ("A view.",)


def story_of(*scenes, details=None, names=(), **fields):
    """Each location's id is its label, with anything after "#" left out of the label."""
    given_scenes, places = [], {}
    for index, one in enumerate(scenes, 1):
        label, heading, text, shots = scene(one) if isinstance(one, str) else one
        shots = [(label, shot) if isinstance(shot, str) else shot for shot in shots]
        places |= dict.fromkeys([label, *(place for place, _ in shots)])
        listed = [{"shot_index": n, "loc": place, "description": said} for n, (place, said) in enumerate(shots, 1)]
        given_scenes.append(
            {"scene_index": index, "heading": heading, "text": text, "primary_location": label, "shots": listed}
        )
    locations = [{"short_id": at, "label": at.split(" #")[0], **(details or {}).get(at, {})} for at in places]
    fields = {"episode_id": "e", "proper_nouns": list(names)} | fields
    return Story(Episode(locations=locations, scenes=given_scenes, **fields))


def episode(number, *scenes, **options):
    return story_of(*scenes, episode_id=f"e{number}", continuity={"series": "tarn", "episode": number}, **options)


async def places(story, known=None):
    return (await RulesJudge(story).sets(list(story.locations), known or KnownSets())).answer


async def connections(story):
    return (await RulesJudge(story).connections([scene.index for scene in story.scenes])).answer


async def buildings(*scenes, **options):
    found = await places(story_of(*scenes, **options))
    return [set(group) for group in classes({at: place.building for at, place in found.items()}) if len(group) > 1]


async def scenery(story):
    """The answer about states when every set is new. A set's id is "new" and the id of its first location."""
    found = await places(story)
    sets = {}
    for location, place in found.items():
        design, labels = Design(place.indoor), (label_of(story, location),)
        sets.setdefault(place.set, Set(place.set, place.name, place.building, design, labels))
    housed = {place.building: Building(place.building) for place in found.values()}
    known = KnownSets(sets, housed, {location: place.set for location, place in found.items()})
    brief = Brief(known, tuple(story.locations), frozenset(sets), frozenset(sets))
    return (await RulesJudge(story).states(brief)).answer


def planned(story, **memory):
    return plan_of(story.episode, judge=Rules, **memory)


def series_of(*episodes, **options):
    """The plans of these lists of scenes, each following the one before."""
    plans = [None]
    for number, scenes in enumerate(episodes, 1):
        plans.append(planned(episode(number, *scenes, **options), follows=plans[-1]))
    return plans[1:]


def shots_in(plan):
    """Their jobs, in story order."""
    return [job(plan, shot_id(entry.scene_index, entry.shot_index)) for entry in plan.dependency.dependencies]


def set_ids(plan):
    """Each shot's, in story order."""
    return [shot.set_id for shot in shots_in(plan)]


def conditions_in(plan):
    return [shot.state.partition(f"_{shot.time}_")[2] for shot in shots_in(plan)]


def settings_of(*scenes, **options):
    """Each shot's state in words."""
    plan = planned(story := story_of(*scenes, **options))
    drawn = {shot: entry.description for entry in plan.plan.chain_bg_groups for shot in entry.shot_ids}
    return [drawn.get(shot) or job(plan, shot).setting for shot in story.shots]


async def conditions(*scenes, **options):
    return conditions_in(planned(story_of(*scenes, **options)))
