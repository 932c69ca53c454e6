"""What planning an episode would cost, with no endpoint and no store."""

from collections.abc import Iterator

from bgplan.judges.model.estimate import Estimate, EstimatingJudge
from bgplan.planner.judging import ask
from bgplan.planner.opening import opening_of
from bgplan.planner.request import Request
from bgplan.planning.answers import STAGE_OF
from bgplan.settings import Settings


async def estimated_calls(settings: Settings, request: Request) -> list[Estimate]:
    """Raises EpisodeFailed for whatever would be refused before the first call."""
    opening = opening_of(request, settings.judge)
    judge = EstimatingJudge(opening.known.story, settings)
    if settings.judge == "model":
        await ask(judge, opening.known, opening.questions, max_defaulted=1, seconds={})
    return judge.calls


def estimate_lines(calls: list[Estimate]) -> Iterator[str]:
    def totals(some: list[Estimate]) -> tuple[int, int, int]:
        return len(some), sum(call.input_tokens for call in some), sum(call.output_tokens for call in some)

    yield f"{'STAGE':12}{'QUESTION':12}{'CALLS':>6}{'TOKENS IN':>12}{'TOKENS OUT':>12}"
    for question, stage in STAGE_OF.items():
        count, read, written = totals([call for call in calls if call.question == question])
        yield f"{stage:12}{question:12}{count:6,}{read:12,}{written:12,}"
    yield "bgplan: {:,} calls, {:,} in, {:,} out".format(*totals(calls))
    yield "An estimate: it counts no reasoning tokens and no question asked again, and uses no stored answer."
