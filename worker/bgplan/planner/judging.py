"""The three stages at once: asks the judge for all that memory does not settle."""

import asyncio
import time
from collections.abc import Mapping
from dataclasses import dataclass

from bgplan.concurrency import side_by_side
from bgplan.failures import EpisodeFailed
from bgplan.judges.protocol import Failure, Judge, Verdict
from bgplan.logs import log
from bgplan.memory.merging import Answers
from bgplan.memory.placing import briefed, sets_for_judge, with_places
from bgplan.memory.recall import Known, Questions
from bgplan.messages.dead_letter import Problem
from bgplan.messages.plan import Stage
from bgplan.planning.answers import STAGE_OF, Brief, Connections, KnownSets, QuestionName, Scenery
from bgplan.story.index import Story
from bgplan.story.states import View

_MOST_ERRORS = 20


@dataclass(frozen=True, slots=True)
class _Defaults:
    """Of one question."""

    question: QuestionName
    shots: int  # that they touch
    failures: Mapping[str, Failure]


async def ask(
    judge: Judge, known: Known, questions: Questions, max_defaulted: float, seconds: dict[Stage, float]
) -> tuple[Known, Answers]:
    """The known with its new locations placed, and the other answers. `seconds` gains each stage as it finishes.

    Raises EpisodeFailed if one question's defaults touch more than `max_defaulted` of the shots.
    """
    story, started = known.story, time.monotonic()
    placed, brief, unplaced = known, Brief(KnownSets(), ()), _Defaults("sets", 0, {})
    scenery, connections, views = Verdict(Scenery()), Verdict(Connections()), Verdict(dict[str, View]())

    def finished(stage: Stage) -> None:
        seconds[stage] = round(time.monotonic() - started, 3)
        log.info("stage_finished", stage=stage, seconds=seconds[stage])

    async def sets_and_then_states() -> None:
        nonlocal placed, brief, unplaced, scenery
        placed, unplaced = await _placed(judge, known, questions)
        placed, brief = await asyncio.to_thread(briefed, placed, questions)
        finished("classify")
        if brief.locations and _is_within(unplaced, story, max_defaulted):
            scenery = await judge.states(brief)

    async def links() -> None:
        nonlocal connections
        if story.shots and questions.to_connect:
            connections = await judge.connections(questions.to_connect)

    async def plan() -> None:
        await side_by_side([sets_and_then_states(), links()])
        finished("plan")

    async def dependency() -> None:
        nonlocal views
        if questions.to_view:
            views = await judge.shots([story.shots[name] for name in questions.to_view])
        finished("dependency")

    await side_by_side([plan(), dependency()])

    unconnected = {
        s.index: connections.failed[s.id]
        for s in story.scenes
        if s.id in connections.failed and s.index in questions.to_connect
    }
    unstaged = {
        shot: why
        for shot, why in scenery.failed.items()
        if shot in story.shots and not placed.memory.shots[shot].staging
    }
    for defaults in (
        unplaced,
        _Defaults(
            "connections",
            sum(shot.scene.index in unconnected for shot in story.shots.values()),
            {f"S{n}": why for n, why in unconnected.items()},
        ),
        _Defaults("states", len(unstaged), unstaged),
        _Defaults("shots", len(views.failed), views.failed),
    ):
        _limit(defaults, story, max_defaulted)
    unread = {scene.index for scene in story.scenes if scene.id in scenery.failed}
    unread |= {story.shots[shot].scene.index for shot in scenery.failed if shot in story.shots}
    return placed, Answers(brief, scenery.answer, connections.answer, views.answer, unconnected.keys(), unread)


def failure_of(question: QuestionName, summary: str, failures: Mapping[str, Failure]) -> EpisodeFailed:
    details = [f"{item}: {failure.message}" for item, failure in failures.items()][:_MOST_ERRORS]
    refused = 2 * sum(failure.refused for failure in failures.values()) > len(failures)
    errors = [Problem(path="$", message=message) for message in (summary, *details)]
    return EpisodeFailed("model_refused" if refused else "model_output_invalid", STAGE_OF[question], errors)


async def _placed(judge: Judge, known: Known, questions: Questions) -> tuple[Known, _Defaults]:
    if not questions.to_place:
        return known, _Defaults("sets", 0, {})
    shown = await asyncio.to_thread(sets_for_judge, known)
    verdict = await judge.sets(questions.to_place, shown)
    failures = {location: why for location, why in verdict.failed.items() if location not in shown.main_sets}
    shots = sum(len(known.story.shots_at.get(location, ())) for location in failures)
    return await asyncio.to_thread(with_places, known, questions, shown, verdict.answer), _Defaults(
        "sets", shots, failures
    )


def _is_within(defaults: _Defaults, story: Story, max_defaulted: float) -> bool:
    return defaults.shots / max(1, len(story.shots)) <= max_defaulted


def _limit(defaults: _Defaults, story: Story, max_defaulted: float) -> None:
    if not defaults.shots:
        return
    question, causes = defaults.question, sorted({failure.message for failure in defaults.failures.values()})
    log.warning("items_defaulted", stage=STAGE_OF[question], question=question, shots=defaults.shots, causes=causes[:3])
    if not _is_within(defaults, story, max_defaulted):
        summary = (
            f"the {question} question got no usable answer for {defaults.shots} of {len(story.shots)} shots, "
            f"and BGPLAN_MAX_DEFAULTED is {max_defaulted:g}"
        )
        raise failure_of(question, summary, defaults.failures)
