"""Shots: what each one shows. Code chooses the references from that."""

from collections.abc import Sequence
from functools import cached_property
from itertools import groupby
from typing import Any, get_args

from pydantic import BaseModel

from bgplan.judges.model import schemas
from bgplan.judges.model.batching import batches, shot_ranks
from bgplan.judges.model.question import Complaints, Prompt, Question, entries, excerpt, without_blanks, wording_flaws
from bgplan.llm.tokens import estimate_tokens
from bgplan.planning.references import is_same_moment_possible
from bgplan.story.index import Story, StoryShot
from bgplan.story.states import ShotSize, View
from bgplan.wording import TextKind

_MOST_ASKED, _MOST_OBJECTS = 44, 2
_LOOK_BACK = 3  # shots, for a zoom's source
_LONGEST_ASKED, _LONGEST_CONTEXT = 1500, 300
SCHEMA = schemas.record(
    shots=schemas.records(
        _MOST_ASKED,
        n=schemas.INTEGER,
        size=schemas.one_of_words(get_args(ShotSize)),
        people=schemas.text(100),
        objects=schemas.list_of(schemas.text(60), _MOST_OBJECTS),
        zoom_of=schemas.INTEGER,
    )
)


class _Entry(BaseModel):
    n: int
    size: ShotSize
    people: str
    objects: list[str] = []
    zoom_of: int = 0


class Shots(Question[StoryShot]):
    question = "shots"

    def __init__(self, story: Story) -> None:
        self._story = story
        self.views: dict[str, View] = {}

    @cached_property
    def _in_order(self) -> list[StoryShot]:
        return list(self._story.shots.values())

    def pieces(self, shots: Sequence[StoryShot], prompt_tokens: int) -> list[list[StoryShot]]:
        tokens = (2 * (40 + estimate_tokens(shot.description[:_LONGEST_ASKED])) for shot in shots)
        weights = [max(1, _MOST_ASKED * count / prompt_tokens) for count in tokens]
        return batches(shots, weights, shot_ranks(shots), _MOST_ASKED)

    def shots_touched(self, item: StoryShot) -> list[str]:
        return [item.id]

    def same_scene(self, one: StoryShot, other: StoryShot) -> bool:
        return one.scene is other.scene

    def prompt(self, items: Sequence[StoryShot], lean: bool) -> Prompt:
        # Shots are numbered within the prompt: real ids would shift with edits, and leak into answers.
        asked, scenes = set(items), []
        for scene, numbered in groupby(enumerate(self._shown(items, lean), 1), key=lambda pair: pair[1].scene):
            lists: dict[bool, list[dict[str, Any]]] = {True: [], False: []}
            for n, shot in numbered:
                length = _LONGEST_ASKED if shot in asked else _LONGEST_CONTEXT
                lists[shot in asked].append({"n": n, "shows": excerpt(shot.description, length)})
            heading = excerpt(scene.heading, 0 if lean else 200)
            scenes.append(without_blanks(heading=heading, earlier=lists[False], shots=lists[True]))
        return Prompt({"scenes": scenes}, SCHEMA, answer_tokens=200 + 80 * len(items))

    def read(self, items: Sequence[StoryShot], lean: bool, answer: dict[str, Any]) -> Complaints[StoryShot]:
        shown, complaints = dict(enumerate(self._shown(items, lean), 1)), Complaints[StoryShot]()
        given = {shown[entry.n]: entry for entry in entries(answer, "shots", _Entry) if entry.n in shown}
        for shot in items:
            if (entry := given.get(shot)) is None:
                complaints.failed[shot] = "a shot's entry is missing or has the wrong form"
                continue
            source = shown[entry.zoom_of].id if 0 < entry.zoom_of < entry.n else ""
            objects = tuple(entry.objects[:_MOST_OBJECTS])
            self.views[shot.id] = View(entry.size, entry.people, objects, source)
            fields: list[tuple[str, str, TextKind]] = [("people", f"Ignore {entry.people}.", "ignore")]
            fields += [("objects", thing, "keep") for thing in objects]
            if flaws := wording_flaws(self._story.names, fields):
                complaints.flawed[shot] = flaws
        return complaints

    def _shown(self, items: Sequence[StoryShot], lean: bool) -> list[StoryShot]:
        """With the few shots before each that it may be a zoom of."""
        shown = set(items)
        for shot in () if lean else items:
            before = self._in_order[max(0, shot.position - _LOOK_BACK) : shot.position]
            near = (other for other in before if is_same_moment_possible(shot, other))
            shown.update(other for other in near if other.scene is shot.scene or other.position == shot.position - 1)
        return sorted(shown, key=lambda shot: shot.position)
