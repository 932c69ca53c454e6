"""bgplan plan"""

import asyncio
import sys
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bgplan.commands.files import BAD_INPUT, corrections_from, episode_from, plan_from, stop, stop_for
from bgplan.failures import AttemptFailed, EpisodeFailed, Outage
from bgplan.messages.plan import Plan
from bgplan.review.summary import summary_lines
from bgplan.settings import Settings, load_settings

if TYPE_CHECKING:
    from bgplan.planner.request import Request


class JudgeChoice(StrEnum):
    MODEL = "model"
    RULES = "rules"


def plan(
    episode: Annotated[Path, typer.Argument(help="The episode file, or - for standard input.")],
    judge: Annotated[JudgeChoice | None, typer.Option(help="Overrides BGPLAN_JUDGE.")] = None,
    previous: Annotated[
        Path | None, typer.Option(help="The episode's previous plan; what the edit did not touch is kept.")
    ] = None,
    follows: Annotated[
        Path | None, typer.Option(help="The series' most recent plan, which carries its library.")
    ] = None,
    corrections: Annotated[Path | None, typer.Option(help="Corrections of the previous plan.")] = None,
    dry_run: Annotated[
        bool, typer.Option("--dry-run", help="Print the calls and tokens it would take; call nothing.")
    ] = False,
) -> None:
    """Plan one episode without a broker, and write the plan to standard output.

    Exits 2 for bad or too large input, and 1 for any other failure.
    """
    from bgplan.service.log_format import configure_logging

    if corrections and not previous:
        stop(BAD_INPUT, "bgplan: --corrections needs --previous, the plan that was reviewed")
    request = _request(episode, previous, follows, corrections)
    settings = load_settings(judge=judge and judge.value)
    level = settings.log_level if "log_level" in settings.model_fields_set else "warning"
    configure_logging(level, sys.stderr, settings.secrets())
    try:
        if dry_run:
            _estimate(settings, request)
            return
        made = asyncio.run(_planned(settings, request))
    except EpisodeFailed as failure:
        stop_for(failure)
    except Outage as outage:
        stop(1, f"bgplan: {outage.cause}: {outage}")
    except AttemptFailed as failure:
        stop(1, f"bgplan: this attempt failed, and another may succeed (stage: {failure.stage}): {failure}")
    typer.echo(made.model_dump_json(indent=2).encode())
    typer.echo("\n".join(summary_lines(made)), err=True)


def _request(episode: Path, previous: Path | None, follows: Path | None, corrections: Path | None) -> "Request":
    from bgplan.planner.files import UnusablePlan, request_from_plans

    given = episode_from(episode)
    before, earlier = (plan_from(path) if path else None for path in (previous, follows))
    try:
        return request_from_plans(given, before, earlier, corrections_from(corrections) if corrections else None)
    except UnusablePlan as unusable:
        use = f"follow {follows}" if unusable.which == "follows" else f"go on from {previous}"
        stop(BAD_INPUT, f"bgplan: can't {use}: {unusable.problem}")


def _estimate(settings: Settings, request: "Request") -> None:
    from bgplan.planner.dry_run import estimate_lines, estimated_calls

    typer.echo("\n".join(estimate_lines(asyncio.run(estimated_calls(settings, request)))))


async def _planned(settings: Settings, request: "Request") -> Plan:
    from bgplan.commands.progress import StageProgress
    from bgplan.planner.files import plan_for_file

    with StageProgress() as display:
        return await plan_for_file(settings, request, display.watch)
