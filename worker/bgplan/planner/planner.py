"""The core with what it can't have itself: a judge with an endpoint and stored answers, a deadline, and a clock."""

import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Self

from bgplan.judges.model.asking import Access
from bgplan.judges.model.judge import ModelJudge
from bgplan.judges.model.prompts import prompt_version
from bgplan.judges.model.samples import open_endpoint
from bgplan.judges.protocol import Judge
from bgplan.judges.rules import RULES_VERSION, RulesJudge
from bgplan.llm.calls import Account
from bgplan.llm.throttles import Share
from bgplan.messages.plan import STAGES, Provenance, Stage, StageProvenance
from bgplan.planner.attempt import attempt
from bgplan.planner.episode import JudgeOptions, planned
from bgplan.planner.request import Outcome, Request
from bgplan.planning.answers import STAGE_OF
from bgplan.settings import Settings
from bgplan.store.answers import Answers, NoAnswers
from bgplan.story.index import Story


@dataclass(frozen=True, slots=True)
class Progress:
    """A live view of one episode's planning."""

    account: Account
    finished: Mapping[Stage, float]

    def calls(self, stage: Stage) -> int:
        return self.account.calls[stage]

    def seconds(self, stage: Stage) -> float | None:
        """None until the stage has finished."""
        return self.finished.get(stage)


class Planner:
    def __init__(self, settings: Settings, answers: Answers | None = None) -> None:
        settings.require_endpoint()
        self._settings, self._answers = settings, answers or NoAnswers()
        self._endpoint = open_endpoint(settings) if settings.judge == "model" else None

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await self.aclose()

    async def aclose(self) -> None:
        if self._endpoint:
            await self._endpoint.aclose()

    async def probe(self) -> None:
        """Raises Outage unless the judge can work."""
        if self._endpoint:
            await self._endpoint.probe()

    async def plan(self, request: Request, watch: Callable[[Progress], None] | None = None) -> Outcome:
        """Raises EpisodeFailed, AttemptFailed or Outage."""
        started = time.monotonic()
        finished: dict[Stage, float] = {}
        async with attempt(self._settings.episode_seconds, self._endpoint, self._answers) as account:
            progress = Progress(account, finished)
            if watch:
                watch(progress)
            return await planned(
                request,
                lambda story, options: self._judge_for(story, options, account),
                lambda: self._provenance(progress, time.monotonic() - started),
                self._settings.max_defaulted,
                finished,
            )

    def _judge_for(self, story: Story, options: JudgeOptions, account: Account) -> Judge:
        settings = self._settings
        if self._endpoint is None:
            return RulesJudge(story)
        share = Share(account, settings.max_calls, len(STAGE_OF))
        access = Access(self._endpoint, self._answers, account, share, options.salt)
        # In a revision, an item that fails may have an older answer, so failures don't show that all is lost.
        return ModelJudge(story, settings, access, 1 if options.has_fallbacks else settings.max_defaulted)

    def _provenance(self, progress: Progress, seconds: float) -> Provenance:
        settings, account = self._settings, progress.account
        stages = {
            stage: StageProvenance(
                model=settings.model_for(stage) if self._endpoint else None,
                prompt_version=prompt_version(stage, settings.prompts_dir) if self._endpoint else RULES_VERSION,
                calls=account.calls[stage],
                input_tokens=account.input_tokens[stage],
                output_tokens=account.output_tokens[stage],
                seconds=progress.seconds(stage) or 0,
            )
            for stage in STAGES
        }
        return Provenance(
            judge=settings.judge,
            stages=stages,
            calls=account.calls.total(),
            input_tokens=account.input_tokens.total(),
            output_tokens=account.output_tokens.total(),
            seconds=round(seconds, 3),
        )
