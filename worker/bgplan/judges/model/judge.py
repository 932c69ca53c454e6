"""The model judge: puts the four questions to an endpoint."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import Collection, Sequence

from bgplan.concurrency import side_by_side
from bgplan.judges.model.asking import Access, Asker, DefaultLimit
from bgplan.judges.model.question import Item, Question
from bgplan.judges.model.questions.connections import ScriptConnections
from bgplan.judges.model.questions.sets import sets_question
from bgplan.judges.model.questions.shots import Shots
from bgplan.judges.model.questions.states.merging import merged, news_for
from bgplan.judges.model.questions.states.question import States
from bgplan.judges.model.questions.states.rewording import Rewording
from bgplan.judges.model.questions.states.sites import sites_of
from bgplan.judges.model.questions.states.tasks import ReadTask, ShotTask, runs_of
from bgplan.judges.protocol import Failure, Verdict
from bgplan.planning.answers import STAGE_OF, Brief, Connections, KnownSets, Place, Scenery
from bgplan.settings import Settings
from bgplan.story.index import Story, StoryShot
from bgplan.story.states import View


class Questioner(ABC):
    """Cuts each question into calls, and gathers what `settle` has had answered."""

    def __init__(self, story: Story, settings: Settings) -> None:
        self.story, self.settings = story, settings

    @abstractmethod
    async def settle(self, form: Question[Item], pieces: Sequence[Sequence[Item]]) -> dict[Item, Failure]:
        """Returns the items that got no answer."""

    async def sets(self, locations: Sequence[str], known: KnownSets) -> Verdict[dict[str, Place]]:
        form = await asyncio.to_thread(sets_question, self.story, locations, known)
        failed = await self.settle(form, await asyncio.to_thread(form.pieces, self.settings.prompt_tokens))
        return Verdict(form.result(), failed)

    async def connections(self, scenes: Collection[int]) -> Verdict[Connections]:
        form = ScriptConnections(self.story)
        failed = await self.settle(form, await asyncio.to_thread(form.pieces, scenes, self.settings.prompt_tokens))
        return Verdict(form.result(), {passage.scene.id: failure for passage, failure in failed.items()})

    async def states(self, brief: Brief) -> Verdict[Scenery]:
        sites = await asyncio.to_thread(sites_of, self.story, brief)
        cuts = await asyncio.to_thread(runs_of, self.story, brief, self.settings.prompt_tokens)
        runs = [(States(sites), pieces) for pieces in cuts]
        # The longest first, since the last to finish sets the episode's time.
        failures = await side_by_side(self.settle(*run) for run in sorted(runs, key=lambda run: -len(run[1])))
        findings = [run.findings for run, _ in runs]
        news = await asyncio.to_thread(news_for, findings, sites)
        await side_by_side(
            self.settle(run, run.take_news(changes, pieces))
            for (run, pieces), changes in zip(runs, news, strict=True)
            if changes
        )
        rewording = Rewording(self.story.names, await asyncio.to_thread(merged, findings, sites))
        await self.settle(rewording, await asyncio.to_thread(rewording.pieces))
        failed = [pair for found in failures for pair in found.items()]
        return Verdict(
            await asyncio.to_thread(rewording.result),
            {task.scene.id: failure for task, failure in failed if isinstance(task, ReadTask)}
            | {task.shot.id: failure for task, failure in failed if isinstance(task, ShotTask)},
        )

    async def shots(self, shots: Sequence[StoryShot]) -> Verdict[dict[str, View]]:
        form = Shots(self.story)
        pieces = await asyncio.to_thread(form.pieces, shots, self.settings.prompt_tokens)
        failed = await self.settle(form, sorted(pieces, key=len, reverse=True))
        return Verdict(form.views, {shot.id: failure for shot, failure in failed.items()})


class ModelJudge(Questioner):
    def __init__(self, story: Story, settings: Settings, access: Access, give_up_past: float) -> None:
        super().__init__(story, settings)
        self._access = access
        self._limits = {question: DefaultLimit(len(story.shots), give_up_past) for question in STAGE_OF}

    async def settle(self, form: Question[Item], pieces: Sequence[Sequence[Item]]) -> dict[Item, Failure]:
        model = self.settings.model_for(STAGE_OF[form.question])
        asker = Asker(form, model, self._access, self._limits[form.question])
        await asker.settle(pieces)
        return asker.failures
