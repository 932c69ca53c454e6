"""bgplan check"""

from pathlib import Path
from typing import Annotated

import typer

from bgplan.commands.files import episode_from, json_from, stop_for
from bgplan.failures import EpisodeFailed


def check(
    episode: Annotated[Path, typer.Argument(help="The episode file.")],
    plan: Annotated[Path, typer.Argument(help="The plan file, or - for standard input.")],
) -> None:
    """Validate a plan against its episode, whoever made it. Exits 1 if it breaks a rule."""
    from bgplan.memory.corrections.pins import pin_problems
    from bgplan.planning.checks import story_plan_problems
    from bgplan.story.index import Story

    story = Story(episode_from(episode))
    if faults := pin_problems(story):
        stop_for(EpisodeFailed("invalid_episode", "input", faults))
    problems = story_plan_problems(story, json_from(plan))
    lines = "\n".join(f"{problem.path}: {problem.message}" for problem in problems) or "valid"
    typer.echo(lines.encode())
    raise typer.Exit(1 if problems else 0)
