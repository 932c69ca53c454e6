"""Connections: buildings, quoted links and proper nouns, from the whole script."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import astuple, dataclass
from functools import cached_property
from itertools import groupby
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from bgplan.hashing import digest
from bgplan.judges.model import schemas
from bgplan.judges.model.batching import batches
from bgplan.judges.model.passages import PASSAGE_LENGTH, passage_starts, passages_of, without_blank_lines
from bgplan.judges.model.question import Complaints, Prompt, Question, entries, excerpt, without_blanks
from bgplan.llm.tokens import estimate_tokens
from bgplan.messages.plan import Via
from bgplan.planning.answers import Connections
from bgplan.planning.links import ClaimedLink, QuoteFinder, scenes_holding
from bgplan.planning.partition import Partition
from bgplan.story.index import Story, StoryScene

_MOST_LISTED = 120
_LONGEST_NAME = 40
SCHEMA = schemas.record(
    buildings=schemas.list_of(schemas.list_of(schemas.INTEGER, _MOST_LISTED), 60),
    links=schemas.records(
        100,
        a=schemas.INTEGER,
        b=schemas.INTEGER,
        via=schemas.one_of_words(get_args(Via)),
        quote=schemas.text(100),
        in_view=schemas.BOOLEAN,
    ),
    names=schemas.list_of(schemas.text(_LONGEST_NAME), 150),
)


@dataclass(frozen=True, slots=True, eq=False)
class Passage:
    """A scene, or a part of a long one."""

    position: int
    scene: StoryScene
    start: int


class _Link(BaseModel):
    a: int
    b: int
    via: Via
    quote: str
    in_view: bool = False


class _Answer(BaseModel):
    buildings: list[list[int]]
    links: list[Any]
    names: list[Any] = []


class ScriptConnections(Question[Passage]):
    question = "connections"

    def __init__(self, story: Story) -> None:
        self._story, self._finder = story, QuoteFinder(story)
        self._buildings = Partition()
        self._links: set[ClaimedLink] = set()
        self._names: set[str] = set()
        self._grouped: set[Passage] = set()

    @cached_property
    def _passages(self) -> list[Passage]:
        starts = [(scene, start) for scene in self._story.scenes for start in passage_starts(scene.text)]
        return [Passage(position, scene, start) for position, (scene, start) in enumerate(starts)]

    def pieces(self, scenes: Collection[int], prompt_tokens: int) -> list[list[Passage]]:
        """With the passage after each of these scenes, since a link may span the cut."""
        wanted = {part.position + after for part in self._passages if part.scene.index in scenes for after in (0, 1)}
        passages = [passage for passage in self._passages if passage.position in wanted]
        texts = [part.scene.heading + part.scene.text[part.start : part.start + PASSAGE_LENGTH] for part in passages]
        weights = [20 + estimate_tokens(text) for text in texts]
        repeats = Counter[str]()
        ranks = []
        for passage in passages:
            repeats[passage.scene.heading] += 1
            ranks.append((bool(passage.start), digest(passage.scene.heading, repeats[passage.scene.heading])))
        # The rest of the budget is for the location list.
        return batches(passages, weights, ranks, prompt_tokens * 0.8)

    def shots_touched(self, item: Passage) -> list[str]:
        shots_at = self._story.shots_at
        return [
            shot.id for place in item.scene.locations for shot in shots_at.get(place, ()) if shot.scene is item.scene
        ]

    def same_scene(self, one: Passage, other: Passage) -> bool:
        return one.scene is other.scene

    def prompt(self, items: Sequence[Passage], lean: bool) -> Prompt:
        shown = self._shown(items, lean)
        listed = self._listed(shown, lean)
        number_of = {location: number for number, location in enumerate(listed, 1)}
        present = {location for passage in shown for location in passage.scene.locations}
        texts = {
            scene: passages_of(scene.text, (passage.start for passage in passages))
            for scene, passages in groupby(shown, key=lambda passage: passage.scene)
        }
        locations = [
            without_blanks(
                n=number_of[name],
                label=excerpt(place.label, 200),
                kind=place.kind,
                description="" if lean or name not in present else self._description(name, texts),
            )
            for name in listed
            if (place := self._story.locations[name])
        ]
        scenes = [
            without_blanks(
                scene=scene.position + 1,
                heading=excerpt(scene.heading, 300),
                at=[number_of[location] for location in scene.locations],
                text=text,
            )
            for scene, text in texts.items()
        ]
        world = excerpt(self._story.episode.visual_world_rules, 0 if lean else 2000)
        material = without_blanks(world=world, locations=locations, scenes=scenes)
        return Prompt(material, SCHEMA, answer_tokens=1000 + 50 * len(listed) + 150 * len(present))

    def read(self, items: Sequence[Passage], lean: bool, answer: dict[str, Any]) -> Complaints[Passage]:
        shown = self._shown(items, lean)
        listed = dict(enumerate(self._listed(shown, lean), 1))
        try:
            given = _Answer.model_validate(answer)
        except ValidationError:
            return Complaints(failed=dict.fromkeys(items, "the answer lacks its lists of buildings and links"))
        buildings = [[listed[n] for n in dict.fromkeys(group) if n in listed] for group in given.buildings]
        links = [
            ClaimedLink(listed[link.a], listed[link.b], link.via, link.quote, link.in_view)
            for link in entries(answer, "links", _Link)
            if link.a in listed and link.b in listed
        ]
        # Asked again for a quote, the model sees a few scenes only. Its first grouping knew more.
        first = not self._grouped.issuperset(items)
        if first:
            self._grouped.update(items)
            self._group(buildings, {location for passage in shown for location in passage.scene.locations})
        self._links.update(links)
        self._names.update(
            name for name in map(str.strip, map(str, filter(None, given.names))) if _could_be_a_name(name)
        )
        # A model that misquotes twice can't quote, and these are the dearest calls.
        return Complaints(flawed=self._misquoted(items, links) if first else {})

    def result(self) -> Connections:
        proven = {frozenset((link.start, link.end)) for link in self._links if self._finder.find(link)}
        links = [
            link for link in self._links if self._finder.find(link) or frozenset((link.start, link.end)) not in proven
        ]
        return Connections(
            tuple(tuple(members) for members in self._buildings.split(self._story.shots_at) if len(members) > 1),
            tuple(sorted(links, key=astuple)),
            tuple(sorted(self._names)),
        )

    def _description(self, location: str, texts: Mapping[StoryScene, str]) -> str:
        """None is sent if it was cut from a scene that is."""
        description = self._story.locations[location].description
        copied = without_blank_lines(description)
        is_repeated = any(copied in texts[scene] for scene in self._story.scenes_at[location] if scene in texts)
        return "" if is_repeated else excerpt(description, 300)

    def _group(self, buildings: list[list[str]], present: set[str]) -> None:
        """A location that was put in two buildings, such as a street, joins neither."""
        claims = Counter(location for members in buildings for location in members)
        for members in buildings:
            if not present.isdisjoint(members):
                self._buildings.join_all(location for location in members if claims[location] == 1)

    def _misquoted(self, items: Sequence[Passage], links: list[ClaimedLink]) -> dict[Passage, str]:
        """The passages in which a link with a wrong quote could still be proved."""
        story, problems = self._story, dict[StoryScene, str]()
        for link in links:
            if (
                link.start != link.end
                and {link.start, link.end} <= story.shots_at.keys()
                and not self._finder.find(link)
            ):
                problem = f"this quote is too short, or not in the text of the link's scenes: {link.quote}"
                problems |= dict.fromkeys(scenes_holding(story, link.start, link.end), problem)
        return {passage: problems[passage.scene] for passage in items if passage.scene in problems}

    def _shown(self, items: Sequence[Passage], lean: bool) -> list[Passage]:
        """Each run of passages comes with the one before it, so that no cut hides a step between two scenes."""
        positions = {passage.position - back for passage in items for back in ((0,) if lean else (0, 1))}
        return [self._passages[position] for position in sorted(positions) if position >= 0]

    def _listed(self, shown: Sequence[Passage], lean: bool) -> list[str]:
        if not lean and len(self._story.locations) <= _MOST_LISTED:
            return self._story.locations_in_order
        present = dict.fromkeys(location for passage in shown for location in passage.scene.locations)
        return list(present) or self._story.locations_in_order[:1]


def _could_be_a_name(name: str) -> bool:
    return 1 < len(name) <= _LONGEST_NAME and not name[0].islower() and name[0].isalpha() and len(name.split()) <= 4
