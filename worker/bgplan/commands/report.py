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
    """Save a plan's page as one read-only HTML file. With BGPLAN_IMAGES_URL, it holds the finished pictures."""
    from bgplan.images import ImageStoreUnavailable, open_image_store
    from bgplan.memory.diff import NotComparable
    from bgplan.review.fit import misfits
    from bgplan.review.page import report_page
    from bgplan.settings import load_settings
    from bgplan.story.index import Story

    story, made = Story(episode_from(episode)), plan_from(plan)
    if found := misfits(story, made):
        causes = (f"  {cause}" for cause in found[:_MOST_MISFITS])
        stop(BAD_INPUT, f"bgplan: {plan} doesn't fit {episode}; give the episode that it was made from", *causes)
    before, settings = plan_from(previous) if previous else None, load_settings()
    images = open_image_store(settings.images_url) if settings.images_url else None
    try:
        page = report_page(story, made, language.value if language else None, before, images, settings.image_price)
    except ImageStoreUnavailable as error:
        stop(1, f"bgplan: the image store failed: {error}")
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
