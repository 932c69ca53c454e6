"""Answers the four questions from headings, labels and script text, with no endpoint."""

import asyncio
from collections.abc import Callable, Collection, Sequence
from typing import TypeVar

from bgplan.judges.protocol import Verdict
from bgplan.judges.rules.sets import places_of
from bgplan.judges.rules.states import scenery_of
from bgplan.judges.rules.survey import Survey, survey_of
from bgplan.judges.rules.views import views_of
from bgplan.planning.answers import Brief, Connections, KnownSets, Place, Scenery
from bgplan.planning.links import ClaimedLink
from bgplan.story.index import Story, StoryShot
from bgplan.story.states import View

T = TypeVar("T")


class RulesJudge:
    def __init__(self, story: Story) -> None:
        self._story = story
        self._survey: Survey | None = None
        self._surveying = asyncio.Lock()

    async def sets(self, locations: Sequence[str], known: KnownSets) -> Verdict[dict[str, Place]]:
        return await self._answer(lambda survey: places_of(survey, locations, known))

    async def connections(self, scenes: Collection[int]) -> Verdict[Connections]:
        return await self._answer(_connections)

    async def states(self, brief: Brief) -> Verdict[Scenery]:
        return await self._answer(lambda survey: scenery_of(survey, brief))

    async def shots(self, shots: Sequence[StoryShot]) -> Verdict[dict[str, View]]:
        return await self._answer(lambda survey: views_of(survey, shots))

    async def _answer(self, view: Callable[[Survey], T]) -> Verdict[T]:
        async with self._surveying:
            if self._survey is None:
                self._survey = await asyncio.to_thread(survey_of, self._story)
        return Verdict(await asyncio.to_thread(view, self._survey))


def _connections(survey: Survey) -> Connections:
    """The buildings are those of the sets question, which reads the same survey and knows the series too."""
    # An accepted link joins its ends whatever the partitions say, so none is claimed between two buildings.
    links: dict[frozenset[str], ClaimedLink] = {}
    for crossing in survey.crossings:
        if crossing.quote and survey.buildings[crossing.start] == survey.buildings[crossing.end]:
            link = ClaimedLink(crossing.start, crossing.end, crossing.via, crossing.quote)
            links.setdefault(frozenset((link.start, link.end)), link)
    return Connections(None, tuple(links.values()))
