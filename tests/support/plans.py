"""Plans made by the real planner from a judge that says what a test tells it to."""

import asyncio
import re
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field

from bgplan.judges.protocol import Failure, Verdict
from bgplan.memory import stored
from bgplan.memory.library import Library, series_key
from bgplan.messages.arrangement import Arrangement, Thing
from bgplan.messages.corrections import Corrections
from bgplan.messages.episode import Episode, shot_id
from bgplan.messages.plan import Plan, Provenance
from bgplan.planner.episode import planned
from bgplan.planner.files import request_from_plans
from bgplan.planner.request import Latest, Request, is_answered
from bgplan.planning.answers import Connections, NewSet, Place, Scenery
from bgplan.planning.links import ClaimedLink
from bgplan.story.index import Story
from bgplan.story.states import Change, Condition, Staging, View

DOOR_QUOTE = "walks through the door"
FURNISHED = Arrangement(
    front=(Thing(kind="window", name="bay window"),),
    right=(Thing(kind="shelf", name="bookcase"),),
    back=(Thing(kind="door", name="plank door"), Thing(kind="hung", name="wall clock")),
    left=(Thing(kind="tall", name="tiled stove"),),
    middle=(Thing(kind="table", name="long table"),),
)
# A scene or shot that holds one of these sentences has that change: its name, whether it is large and lasts, its text.
FIRE, FLOOD, REPAIR, BREAKAGE = "Fire guts the room.", "Water fills the room.", "All is mended.", "The jar breaks."
_EVENTS = {
    FIRE: ("burnt", True, "The bench is burnt."),
    FLOOD: ("flooded", True, "The bench is flooded."),
    BREAKAGE: ("broken_jar", False, "Broken jar on the floor"),
}


def episode_of(*scenes, **fields):
    """Each scene is its shots' locations and optionally a heading, as in "L1 L1 L2 / NIGHT"."""
    parsed = [(places.split(), heading.strip() or "DAY") for places, _, heading in (s.partition("/") for s in scenes)]
    names = dict.fromkeys(place for places, _ in parsed for place in places)
    return {
        "episode_id": "e1",
        "locations": [{"short_id": name, "label": _label_of(name)} for name in names],
        "scenes": [
            {
                "scene_index": index,
                "heading": f"SOMEWHERE - {heading}",
                "text": f"In scene {index} a porter {DOOR_QUOTE}.",
                "shots": [
                    {"shot_index": number, "description": f"Frame {number} of {index}.", "loc": place}
                    for number, place in enumerate(places, 1)
                ],
            }
            for index, (places, heading) in enumerate(parsed, 1)
        ],
    } | fields


def _label_of(name):
    return f"place {int(name[1:]) - 1 if re.fullmatch('L[0-9]+', name) else name.encode().hex()}"


def in_series(number, *scenes, **fields):
    """Locations with equal ids have equal labels, and so are recognised."""
    return episode_of(*scenes, episode_id=f"e{number}", continuity={"series": "mill", "episode": number}) | fields


def telling(episode, index, sentence):
    """A copy in which that scene ends with the sentence. What it tells shows after the scene's last shot."""
    scenes = [
        scene | {"text": f"{scene['text']} {sentence}"} if scene["scene_index"] == index else scene
        for scene in episode["scenes"]
    ]
    return episode | {"scenes": scenes}


def story_of(episode):
    return Story(Episode.model_validate(episode))


def link(start, end, via="door", quote=DOOR_QUOTE, in_view=False):
    return ClaimedLink(start, end, via, quote, in_view)


@dataclass
class Told:
    """A judge. Unless a field says otherwise, each location is an indoor set, with one state per heading time."""

    buildings: list = ()  # lists of locations
    by_plan: list | None = None  # the same, if the plan stage disagrees
    sets: list = ()  # lists of locations
    known: dict = field(default_factory=dict)  # a known set's id, by location
    known_buildings: dict = field(default_factory=dict)  # the id of a known set in its building, by location
    outdoor: list = ()
    links: list = ()
    names: tuple = ()
    name: str = "room"
    look: str = "A bare room with a bench. One tall window."
    arrangement: Arrangement | None = None  # of every set that is to be arranged
    sides: dict = field(default_factory=dict)  # by shot
    passing: dict = field(default_factory=dict)  # a condition's name, by shot or by scene as in "S2"
    slight: list = ()  # those of these conditions that the shots' words carry
    times: dict = field(default_factory=dict)  # by scene; else its heading's
    elsewhere: dict = field(default_factory=dict)  # by shot: another location, or the name of a set that has none
    views: dict = field(default_factory=dict)  # by shot
    failing: dict = field(default_factory=dict)  # by question: the ids that get no answer
    asked: dict = field(default_factory=dict)  # by question: the ids that it was asked about

    def judge_for(self, story):
        return _ToldJudge(self, story)


class _ToldJudge:
    def __init__(self, told, story):
        self.told, self.story = told, story

    def _answered(self, question, ids):
        self.told.asked.setdefault(question, []).extend(ids)
        failed = {item: Failure("no answer") for item in ids if item in self.told.failing.get(question, ())}
        return [item for item in ids if item not in failed], failed

    async def sets(self, locations, known):
        told, (answered, failed) = self.told, self._answered("sets", locations)
        sets = {at: known.main_sets[at] for at in known.main_sets if at not in locations} | told.known
        buildings = {at: known.sets[name].building for at, name in (sets | told.known_buildings).items()}

        def key(groups, keys, location):
            group = next((group for group in groups if location in group), [location])
            return next((keys[at] for at in group if at in keys), group[0])

        places = {
            at: Place(
                told.name,
                at not in told.outdoor,
                key(told.sets, sets, at),
                key([*told.buildings, *told.sets], buildings, at),
            )
            for at in answered
        }
        return Verdict(places, failed)

    async def connections(self, scenes):
        told, (_, failed) = self.told, self._answered("connections", [f"S{index}" for index in sorted(scenes)])
        groups = told.buildings if told.by_plan is None else told.by_plan
        return Verdict(Connections(tuple(map(tuple, groups)), tuple(told.links), told.names), failed)

    async def states(self, brief):
        told, known = self.told, brief.known
        asked = [shot.id for shot in self.story.shots.values() if shot.location in brief.locations]
        (answered, failed), stagings, new_sets = self._answered("states", asked), {}, {}
        for shot in map(self.story.shots.get, answered):
            where, home = told.elsewhere.get(shot.id, shot.location), known.main_set(shot.location)
            name = known.main_sets.get(where, where)
            if name not in known.sets:
                new_sets[name] = NewSet(where, home.indoor, home.building)
            passing = told.passing.get(shot.id) or told.passing.get(shot.scene.id)
            time = told.times.get(shot.scene.id, shot.scene.time)
            stagings[shot.id] = Staging(
                name,
                time,
                told.sides.get(shot.id),
                f"Light of the {time}.",
                passing and Condition(f"The bench is {passing}.", passing, "변화", is_slight=passing in told.slight),
                shows=() if shot.scene.cutaway else None,
            )
        shown = {staging.set for staging in stagings.values()}
        scenery = Scenery(
            building_looks={known.sets[name].building: "Old brick." for name in shown if name in known.sets},
            new_sets=new_sets,
            looks=dict.fromkeys(shown & {*brief.to_design, *new_sets}, told.look),
            arrangements=dict.fromkeys({*brief.to_arrange, *new_sets} if told.arrangement else (), told.arrangement),
            stagings=stagings,
            changes=tuple(changes_told(self.story, brief)),
        )
        return Verdict(scenery, failed)

    async def shots(self, shots):
        answered, failed = self._answered("shots", [shot.id for shot in shots])
        return Verdict({shot: self.told.views.get(shot, View(people="the porter")) for shot in answered}, failed)


def changes_told(story, brief):
    """One for each of the sentences above. A repair ends all that is in force."""
    in_force = {name: [change.id for change in changes] for name, changes in brief.entering.items()}
    for scene in story.scenes:
        told = [(shot.location, shot.id, shot.description) for shot in story.shots_in[scene]]
        told += [(location, None, scene.text) for location in scene.locations[:1]]
        for location, shot, text in (entry for entry in told if entry[0] in brief.locations and not scene.cutaway):
            name = brief.known.main_sets[location]
            for quote in sorted(filter(text.__contains__, [*_EVENTS, REPAIR]), key=text.index):
                made = f"{scene.id} {shot} {quote}"
                if quote == REPAIR:
                    yield Change(made, name, scene.index, shot, None, quote, True, True, tuple(in_force.pop(name, ())))
                else:
                    called, is_large, words = _EVENTS[quote]
                    in_force.setdefault(name, []).append(made)
                    yield Change(
                        made, name, scene.index, shot, Condition(words, called, "변화"), quote, is_large, is_large
                    )


def outcome_of(request, judge, judge_name="rules"):
    work = planned(request, lambda story, _: judge.judge_for(story), lambda: Provenance(judge=judge_name), 1)
    with ThreadPoolExecutor(1) as thread:  # the caller may be on a loop of its own
        return thread.submit(asyncio.run, work).result()


def as_received(plan):
    return Plan.model_validate_json(plan.model_dump_json())


def message_for(plan, corrections):
    return Corrections(episode_id=plan.episode_id, based_on=plan.request_id, corrections=corrections)


def plan_of(
    episode, previous=None, *, follows=None, corrections=None, based_on=None, judge=None, judge_name="rules", **told
):
    """As `bgplan plan` makes it from files. `corrections` is a list, made on `based_on` or else `previous`."""
    message = corrections and message_for(based_on or previous, corrections)
    request = request_from_plans(Episode.model_validate(episode), previous, follows, message)
    return as_received(outcome_of(request, judge or Told(**told), judge_name).plan)


class Production:
    """What workers and their store do with each message, replanning included. All passes through its stored form."""

    def __init__(self, judge=None):
        self.judge = judge or Told()
        self.libraries, self.memories, self.texts = {}, {}, {}
        self.plans = {}  # the latest of each episode
        self.published = []
        self.out_of_date = {}

    def send(self, episode, judge=None, replan=True):
        episode = Episode.model_validate(episode)
        return self._handle(episode, episode, judge, replan)

    def correct(self, episode_id, *corrections, based_on=None, judge=None, replan=True):
        message = message_for(based_on or self.plans[episode_id], list(corrections))
        return self._handle(self.texts[episode_id], message, judge, replan)

    def replan(self, judge=None):
        """Returns the episodes that it has gone through, in order."""
        done = []
        while self.out_of_date:
            name = min(self.out_of_date, key=self._position)
            self._keep(self._request(self.texts[name], cause=self.out_of_date.pop(name)), judge)
            done.append(name)
        return done

    def library_of(self, episode_id):
        return self.libraries[self.memories[episode_id].series]

    def _position(self, name):
        return self.library_of(name).instalments[name].position

    def _handle(self, episode, message, judge, replan):
        request = self._request(episode, corrections=None if message is episode else message)
        if not (request.latest and is_answered(message, request.latest)):
            self._keep(request, judge)
            self.out_of_date.pop(episode.episode_id, None)
        answer = self.plans[episode.episode_id]
        if replan:
            self.replan(judge)
        return answer

    def _request(self, episode, **fields):
        name, key = episode.episode_id, series_key(episode)
        latest = Latest(self.plans[name], self.memories[name]) if name in self.plans else None
        lone = self.library_of(name) if latest and latest.memory.series != key else None
        return Request(episode, self.libraries.get(key, Library(key)), latest, own_library=lone, **fields)

    def _keep(self, request, judge):
        outcome, name = outcome_of(request, judge or self.judge), request.episode.episode_id
        library = stored.with_entries(request.library, stored.changed_entries(request.library, outcome.library))
        memory = stored.memory_from(stored.memory_json(outcome.memory))
        assert (library, memory) == (outcome.library, outcome.memory), "the stored form loses something"
        self.libraries[library.series], self.memories[name], self.texts[name] = library, memory, request.episode
        self.out_of_date |= outcome.out_of_date
        if outcome.is_new_plan:
            self.plans[name] = as_received(outcome.plan)
            self.published.append(self.plans[name])


def job(plan, name):
    return next(job for job in plan.render_jobs if job.id == name)


def images_in(plan):
    return {job.fingerprint for job in plan.render_jobs}


def new_jobs(plan, *earlier):
    """The ids of the jobs whose images no earlier plan has made."""
    had = set().union(*map(images_in, earlier))
    return {job.id for job in plan.render_jobs if job.fingerprint not in had}


def words_of(plan, shot):
    """All that the image model is told of the set for that shot."""
    told = [entry.description for entry in plan.plan.chain_bg_groups if shot in entry.shot_ids]
    entry = next(
        found for found in plan.dependency.dependencies if shot_id(found.scene_index, found.shot_index) == shot
    )
    kept = [element.label for reference in entry.location_refs for element in reference.keep_elements]
    return " ".join([*told, job(plan, shot).setting, *kept])


def sets_in(plan):
    return sorted(sorted(one.location_ids) for one in plan.sets)


def parents_in(plan):
    return {background.id: background.parent_id for background in plan.plan.chain_bg_groups}


def copy_depth(plan):
    depth = {}
    for shot, reference in references_in(plan).items():
        depth[shot] = depth[reference[0]] + 1 if reference and reference[1] != "atmosphere_reference" else 0
    return max(depth.values(), default=0)


def groups_in(plan):
    return sorted(sorted(member.loc_id for member in group.members) for group in plan.classify.building_groups)


def references_in(plan):
    """By shot id: (source, usage), or None."""
    return {
        shot_id(entry.scene_index, entry.shot_index): next(
            ((shot_id(ref.scene_index, ref.shot_index), ref.ref_usage) for ref in entry.location_refs), None
        )
        for entry in plan.dependency.dependencies
    }


def states_in(plan):
    return {job.id: job.state for job in plan.render_jobs if job.kind == "shot"}


def subjects_of(plan, code):
    return [notice.subjects for notice in plan.notices if notice.code == code]


def changed_jobs(old, new):
    """The ids of the new plan's jobs that would have to be rendered."""
    done = {job.id: job.fingerprint for job in old.render_jobs}
    return {job.id for job in new.render_jobs if done.get(job.id) != job.fingerprint}
