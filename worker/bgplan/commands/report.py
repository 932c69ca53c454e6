"""bgplan report"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from bgplan.commands.files import BAD_INPUT, episode_from, plan_from, stop

_MOST_MISFITS = 5


class LanguageChoice(StrEnum):
    EN = "en"
    KO = "ko"


def report(
    episode: Annotated[Path, typer.Argument(help="The episode file.")],
    plan: Annotated[Path, typer.Argument(help="The plan file, or - for standard input.")],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", help="The page to write. Default: standard output.")
    ] = None,
    language: Annotated[
        LanguageChoice | None, typer.Option(help="Of the page's own words. Default: the script's.")
    ] = None,
    previous: Annotated[
        Path | None,
        typer.Option(help="An earlier plan of the episode, whose images exist. The page shows what changed."),
    ] = None,
) -> None:
    """Draw a plan as one self-contained HTML page, on which it can be corrected."""
    from bgplan.memory.diff import NotComparable
    from bgplan.review.facts import Files
    from bgplan.review.page import misfits, report_page
    from bgplan.story.index import Story

    story, made = Story(episode_from(episode)), plan_from(plan)
    if found := misfits(story, made):
        causes = (f"  {cause}" for cause in found[:_MOST_MISFITS])
        stop(BAD_INPUT, f"bgplan: {plan} doesn't fit {episode}; give the episode that it was made from", *causes)
    files = Files(**{role: str(path) for role, path in (("episode", episode), ("plan", plan)) if path.is_file()})
    before = plan_from(previous) if previous else None
    try:
        page = report_page(story, made, language.value if language else None, before, files)
    except NotComparable as error:
        stop(BAD_INPUT, f"bgplan: can't compare with {previous}: {error}")
    if output is None or str(output) == "-":
        typer.echo(page, nl=False)
    else:
        _write(page, output, inputs=(episode, plan, previous or plan))


def _write(page: bytes, output: Path, inputs: tuple[Path, ...]) -> None:
    try:
        if output.exists() and any(given.exists() and output.samefile(given) for given in inputs):
            stop(BAD_INPUT, f"bgplan: the page would overwrite its own input, {output}")
        output.write_bytes(page)
    except OSError as error:
        stop(1, f"bgplan: can't write {output}: {error.strerror}")
