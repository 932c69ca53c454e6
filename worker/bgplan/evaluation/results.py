"""Plans each labelled episode and scores the plans."""

import time
from collections.abc import AsyncIterator, Sequence
from dataclasses import dataclass, field

from bgplan.evaluation.continuity import compare_series, copy_depth, waves
from bgplan.evaluation.labels import LabelledEpisode
from bgplan.evaluation.measures import MEASURES, Measure, Miss, Score, Share, compare
from bgplan.evaluation.sides import compare_sides
from bgplan.failures import AttemptFailed, EpisodeFailed, Outage
from bgplan.memory.library import Library, series_key
from bgplan.messages.plan import Plan
from bgplan.planner.planner import Planner
from bgplan.planner.request import Request
from bgplan.settings import Settings


@dataclass(frozen=True, slots=True)
class Planned:
    labelled: LabelledEpisode
    plan: Plan | None = None
    seconds: float = 0
    failure: str | None = None


@dataclass(frozen=True, slots=True)
class Result:
    name: str
    shares: dict[Measure, Share] = field(default_factory=dict)
    copy_depth: int = 0
    waves: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0
    misses: Sequence[Miss] = ()
    failure: str | None = None


async def plans_for(episodes: Sequence[LabelledEpisode], settings: Settings) -> AsyncIterator[Planned]:
    """One episode at a time, so that its seconds are its own. Each adds to its series' library."""
    libraries: dict[str, Library] = {}
    # The planner gets no stored answers, which would hide the cost. A model that defaults a lot gets a bad score.
    async with Planner(settings.model_copy(update={"max_defaulted": 1})) as planner:
        for labelled in episodes:
            key, started = series_key(labelled.episode), time.monotonic()
            try:
                outcome = await planner.plan(Request(labelled.episode, libraries.get(key, Library(key))))
            except (EpisodeFailed, AttemptFailed, Outage) as error:
                yield Planned(labelled, failure=_cause(error))
                continue
            if labelled.episode.continuity:
                libraries[key] = outcome.library
            yield Planned(labelled, outcome.plan, time.monotonic() - started)


def _cause(error: EpisodeFailed | AttemptFailed | Outage) -> str:
    if isinstance(error, AttemptFailed):
        return f"{error.stage}: {error}"
    return f"{error.cause}: {error}" if isinstance(error, Outage) else str(error)


def results_of(episodes: Sequence[Planned]) -> list[Result]:
    """Labels name the same set throughout a series. An episode without `continuity` is a series of one."""
    all_series: dict[object, list[tuple[Plan, LabelledEpisode]]] = {}
    for number, planned in enumerate(episodes):
        if plan := planned.plan:
            key = plan.continuity.series if plan.continuity else number
            all_series.setdefault(key, []).append((plan, planned.labelled))
    scores: dict[str, Score] = {}
    for series in all_series.values():
        found = compare_series([(plan, labelled.labels) for plan, labelled in series])
        scores.update(zip((labelled.name for _, labelled in series), found, strict=True))
    return [_result(planned, scores) for planned in episodes]


def _result(planned: Planned, in_series: dict[str, Score]) -> Result:
    name, plan = planned.labelled.name, planned.plan
    if plan is None:
        return Result(name, failure=planned.failure)
    labels = planned.labelled.labels
    scores = [compare(plan, labels), compare_sides(plan, labels), in_series[name]]
    shares = {measure: share for found, _ in scores for measure, share in found.items()}
    misses = [miss for _, found in scores for miss in found]
    costs = plan.provenance.input_tokens, plan.provenance.output_tokens, planned.seconds
    return Result(name, shares, copy_depth(plan), waves(plan), *costs, misses)


def pooled(results: Sequence[Result]) -> Result:
    """Sums the counts, so a large episode weighs more, and takes the worst depth and waves. A failure has none."""
    return Result(
        "pooled",
        {measure: sum((result.shares.get(measure, Share()) for result in results), Share()) for measure in MEASURES},
        max(result.copy_depth for result in results),
        max(result.waves for result in results),
        sum(result.input_tokens for result in results),
        sum(result.output_tokens for result in results),
        sum(result.seconds for result in results),
    )
