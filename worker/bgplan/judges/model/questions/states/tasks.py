"""The items of the states question, and how they are cut into calls."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bgplan.hashing import digest
from bgplan.judges.model.batching import Rank, batches, packed
from bgplan.judges.model.passages import PASSAGE_LENGTH, passage_starts
from bgplan.judges.model.questions.states.form import MOST_SETS, MOST_SHOTS
from bgplan.llm.tokens import estimate_tokens
from bgplan.planning.answers import Brief
from bgplan.story.ids import BuildingId, SetId
from bgplan.story.index import Story, StoryScene, StoryShot

# A call's time goes on its answer. These are the tokens that its parts usually take, and that one call may.
BUILDING_TOKENS, LOOK_TOKENS, ROOM_TOKENS, STATE_TOKENS, SHOT_TOKENS = 25, 32, 125, 26, 10
CALL_TOKENS = 1150
assert CALL_TOKENS // SHOT_TOKENS <= MOST_SHOTS
LONGEST_SHOT, LONGEST_DESCRIPTION = 1500, 2000
_MOST_READERS = 3  # The sets of one scene for which all its text is read. The others' calls get a part, as context.


@dataclass(frozen=True, slots=True)
class DesignTask:
    """A set's look, its arrangement, or both."""

    home: SetId


@dataclass(frozen=True, slots=True)
class ReadTask:
    """A scene, or a passage of a long one, to be read for changes."""

    home: SetId
    scene: StoryScene
    start: int


@dataclass(frozen=True, slots=True)
class ShotTask:
    home: SetId  # its location's main set
    shot: StoryShot

    @property
    def scene(self) -> StoryScene:
        return self.shot.scene


Task = DesignTask | ReadTask | ShotTask
# Calls that are made in order, each told what those before it found.
Run = list[list[Task]]


def scene_of(task: Task) -> StoryScene | None:
    return None if isinstance(task, DesignTask) else task.scene


def tasks_by_set(story: Story, brief: Brief) -> dict[SetId, list[Task]]:
    """For each set, its design and then its scenes in story order. The sets of a building are together."""
    known, asked = brief.known, set(brief.locations)
    designed = brief.to_design | brief.to_arrange
    found: dict[SetId, list[Task]] = {}
    for scene in story.scenes:
        homes = dict.fromkeys(known.main_sets[location] for location in scene.locations if location in asked)
        for number, home in enumerate(homes):
            tasks = found.setdefault(home, [DesignTask(home)] if home in designed else [])
            if number < _MOST_READERS:
                tasks += [ReadTask(home, scene, start) for start in passage_starts(scene.text)]
        for shot in story.shots_in[scene]:
            if shot.location in asked:
                found[known.main_sets[shot.location]].append(ShotTask(known.main_sets[shot.location], shot))
    found |= {home: [DesignTask(home)] for home in sorted(designed - found.keys())}
    buildings: dict[BuildingId, list[SetId]] = {}
    for home in found:
        buildings.setdefault(known.sets[home].building, []).append(home)
    return {home: found[home] for homes in buildings.values() for home in homes if found[home]}


def runs_of(story: Story, brief: Brief, prompt_tokens: int) -> list[Run]:
    """Small buildings share a call, a large one is cut between its sets, and a busy set has a run to itself."""
    tasks = tasks_by_set(story, brief)
    weights = {home: list(_weights(tasks[home], brief, prompt_tokens)) for home in tasks}
    homes = list(tasks)
    buildings = [brief.known.sets[home].building for home in homes]
    ranks = [
        (number > 0 and buildings[number - 1] == buildings[number], digest(home)) for number, home in enumerate(homes)
    ]
    totals = [max(sum(weights[home]), CALL_TOKENS / MOST_SETS) for home in homes]
    groups = packed(batches(homes, totals, ranks, CALL_TOKENS), dict(zip(homes, totals, strict=True)), CALL_TOKENS)
    return [
        batches(tasks[group[0]], weights[group[0]], _ranks(tasks[group[0]]), CALL_TOKENS)
        if len(group) == 1
        else [[task for home in group for task in tasks[home]]]
        for group in groups
    ]


def _weights(tasks: Sequence[Task], brief: Brief, prompt_tokens: int) -> Iterator[float]:
    """Of one set's tasks: the tokens of each one's answer, or its like share of the prompt if that is larger."""
    times, scenes = set[str](), set[StoryScene]()
    for task in tasks:
        match task:
            case DesignTask(home):
                answer = (BUILDING_TOKENS + LOOK_TOKENS) * (home in brief.to_design) + ROOM_TOKENS * (
                    home in brief.to_arrange
                )
                text = ""
            case ReadTask(_, scene, start):
                answer, text = 2, scene.heading[:200] + scene.text[start : start + PASSAGE_LENGTH]
                scenes.add(scene)
            case ShotTask(_, shot):
                answer = SHOT_TOKENS + STATE_TOKENS * (shot.scene.time not in times)
                context = "" if shot.scene in scenes else shot.scene.text[:PASSAGE_LENGTH]
                text = shot.description[:LONGEST_SHOT] + context
                times.add(shot.scene.time)
                scenes.add(shot.scene)
        # The rest of the prompt's budget is for the sets.
        yield max(answer, CALL_TOKENS * (10 + estimate_tokens(text)) / (prompt_tokens * 0.8))


def _ranks(tasks: Sequence[Task]) -> list[Rank]:
    """A set's calls are cut between scenes if they can be, and last of all between its design and its first scene."""
    ranks = []
    for before, task in zip([tasks[0], *tasks], tasks, strict=False):
        closeness = 2 if isinstance(before, DesignTask) else int(scene_of(before) is scene_of(task))
        match task:
            case DesignTask():
                words = ""
            case ReadTask(_, scene, start):
                words = scene.heading[:200] + scene.text[start : start + 100]
            case ShotTask(_, shot):
                words = shot.description[:200]
        ranks.append((closeness, digest(words)))
    return ranks
