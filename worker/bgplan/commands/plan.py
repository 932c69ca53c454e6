"""bgplan plan"""

import asyncio
import sys
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bgplan.commands.files import BAD_INPUT, corrections_from, episode_from, plan_from, stop, stop_for
from bgplan.failures import AttemptFailed, EpisodeFailed, Outage
from bgplan.messages.corrections import Corrections
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan
from bgplan.review.summary import summary_lines
from bgplan.settings import Settings, load_settings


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
        Path | None, typer.Option(help="The plan of the episode before it in its series, whose sets it reuses.")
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
    given = episode_from(episode)
    before, earlier = _previous_plan(given, previous), _followed_plan(given, follows)
    message = corrections_from(corrections) if corrections else None
    settings = load_settings(judge=judge and judge.value)
    level = settings.log_level if "log_level" in settings.model_fields_set else "warning"
    configure_logging(level, sys.stderr, settings.secrets())
    try:
        if dry_run:
            _estimate(settings, given, before, earlier, message)
            return
        made = asyncio.run(_planned(settings, given, before, earlier, message))
    except EpisodeFailed as failure:
        stop_for(failure)
    except Outage as outage:
        stop(1, f"bgplan: {outage.cause}: {outage}")
    except AttemptFailed as failure:
        stop(1, f"bgplan: this attempt failed, and another may succeed (stage: {failure.stage}): {failure}")
    typer.echo(made.model_dump_json(indent=2).encode())
    typer.echo("\n".join(summary_lines(made)), err=True)


def _previous_plan(episode: Episode, path: Path | None) -> Plan | None:
    found = plan_from(path) if path else None
    if found and found.episode_id != episode.episode_id:
        stop(BAD_INPUT, f"bgplan: {path} is a plan of {found.episode_id}, not of {episode.episode_id}")
    return found


def _followed_plan(episode: Episode, path: Path | None) -> Plan | None:
    from bgplan.memory.library import follows_problem

    found = plan_from(path) if path else None
    if found and (problem := follows_problem(episode.continuity, found)):
        stop(BAD_INPUT, f"bgplan: can't follow {path}: {problem}")
    return found


def _estimate(
    settings: Settings, episode: Episode, previous: Plan | None, follows: Plan | None, corrections: Corrections | None
) -> None:
    from bgplan.planner.dry_run import estimate_lines, estimated_calls

    typer.echo(
        "\n".join(estimate_lines(asyncio.run(estimated_calls(settings, episode, previous, follows, corrections))))
    )


async def _planned(
    settings: Settings, episode: Episode, previous: Plan | None, follows: Plan | None, corrections: Corrections | None
) -> Plan:
    from bgplan.commands.progress import StageProgress
    from bgplan.planner.episode import Planner

    async with Planner(settings) as planner:
        with StageProgress() as display:
            return await planner.plan(episode, previous, follows=follows, corrections=corrections, watch=display.watch)
