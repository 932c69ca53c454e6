"""The commands that hand messages over, to the workers or to this process: bgplan submit and correct."""

import asyncio
import logging
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bgplan.commands.files import corrections_from, message_bytes, stop, stop_for
from bgplan.commands.status import remarks
from bgplan.commands.store import on_store, order_words
from bgplan.failures import AttemptFailed, EpisodeFailed, Outage, StoreUnavailable
from bgplan.messages.episode import Episode
from bgplan.messages.reading import read_message
from bgplan.review.summary import counted

if TYPE_CHECKING:
    from bgplan.planner.handler import Handled
    from bgplan.settings import Settings
    from bgplan.store import Store

NoBroker = Annotated[
    bool, typer.Option("--no-broker", help="Do the workers' job here, against the store. Nothing is published.")
]
Judge = Annotated[str | None, typer.Option(help="With --no-broker: model or rules. Overrides BGPLAN_JUDGE.")]


def submit(
    episodes: Annotated[list[Path], typer.Argument(exists=True, dir_okay=False, help="Episode files.")],
    urgent: Annotated[bool, typer.Option("--urgent", help="Go ahead of the backlog. Needs RabbitMQ 4.")] = False,
    no_broker: NoBroker = False,
    judge: Judge = None,
) -> None:
    """Put episodes on the work queue, byte for byte. The worker is what checks them.

    With --no-broker they are planned here, in story order. That exits 2 for bad input, and 1 for any other failure.
    """
    if no_broker:
        messages = [(path, message_bytes(path)) for path in episodes]
        _handle_here(sorted(messages, key=lambda message: _story_order(*message)), judge)
    else:
        _enqueue(episodes, judge, urgent=urgent)


def correct(
    corrections: Annotated[Path, typer.Argument(exists=True, dir_okay=False, help="A corrections file.")],
    no_broker: NoBroker = False,
    judge: Judge = None,
) -> None:
    """Send corrections of a plan to the workers, ahead of the backlog. Exits 2 if the file is malformed.

    The worker checks them against the plan, and publishes the corrected plan or a dead letter.
    """
    episode = shlex.quote(corrections_from(corrections).episode_id)
    if no_broker:
        _handle_here([(corrections, message_bytes(corrections))], judge)
    else:
        _enqueue([corrections], judge, urgent=True)
        typer.echo(f"If no corrected plan comes, see why with: bgplan dead-letters show --episode {episode}", err=True)


def _enqueue(files: list[Path], judge: str | None, *, urgent: bool) -> None:
    from bgplan.broker.topology import Topology
    from bgplan.service.sending import send
    from bgplan.settings import load_settings

    if judge:
        raise typer.BadParameter("--judge needs --no-broker, since each worker has a judge of its own")
    for library in ("aiormq", "aio_pika"):  # Their warnings would repeat the BrokerError at length.
        logging.getLogger(library).addHandler(logging.NullHandler())
    settings = load_settings()
    queue, messages = Topology(settings).episodes, ((str(path), message_bytes(path)) for path in files)
    asyncio.run(
        send(settings, messages, urgent=urgent, on_confirmed=lambda name: typer.echo(f"submitted {name} to {queue}"))
    )


def _story_order(path: Path, body: bytes) -> tuple[bool, str, int, int, int]:
    """Corrections come last, in the order in which they were given. A malformed file stops the command."""
    try:
        message = read_message(body)
    except EpisodeFailed as failure:
        stop_for(failure, path)
    if not isinstance(message, Episode):
        return True, "", 0, 0, 0
    place = message.continuity
    return False, *((place.series, place.season, place.episode) if place else ("", 0, 0)), message.revision


def _handle_here(files: list[tuple[Path, bytes]], judge: str | None) -> None:
    from bgplan.service.log_format import configure_logging
    from bgplan.settings import load_settings

    settings = load_settings(judge=judge)
    settings.require_endpoint()
    level = settings.log_level if "log_level" in settings.model_fields_set else "error"
    configure_logging(level, sys.stderr, settings.secrets())
    on_store(lambda store: _handle_all(settings, store, files), settings)


async def _handle_all(settings: "Settings", store: "Store", files: list[tuple[Path, bytes]]) -> None:
    """Stops at the first that fails, or the episodes after it would be planned with a gap."""
    from bgplan.planner.handler import Handler
    from bgplan.planner.in_process import handled_here

    touched = set()
    async with Handler(settings, store) as handler:
        for path, body in files:
            try:
                is_replanning = False
                async for handled in handled_here(handler, body):
                    touched.add(handled.series)
                    if handled.outcome != "unchanged":
                        typer.echo(_line_for(handled, is_replanning=is_replanning))
                    is_replanning = True
            except EpisodeFailed as failure:
                stop_for(failure, path)
            except StoreUnavailable:
                raise
            except Outage as outage:
                stop(1, f"bgplan: {path}: {outage.cause}: {outage}")
            except AttemptFailed as failure:
                stop(
                    1,
                    f"bgplan: {path}: this attempt failed, and another may succeed (stage: {failure.stage}): {failure}",
                )
    typer.echo(
        f"Kept in {store.location}. `bgplan status` lists it, and `bgplan review --no-broker` shows it.", err=True
    )
    if left := [found for found in await store.overview() if found.series_key in touched and found.out_of_date]:
        stop(1, *(f"bgplan: {found.episode_id} is {'; '.join(remarks(found))}" for found in left))


def _line_for(handled: "Handled", *, is_replanning: bool) -> str:
    plan = handled.plan
    named = f"{plan.episode_id}, {order_words(plan.revision, plan.amendment)}"
    if handled.outcome == "repeat":
        return f"already planned {named}"
    bill = (
        f": {counted(images.new, 'new image')}, {images.kept:,} kept, {images.reused:,} reused"
        if (images := plan.images)
        else ""
    )
    return f"{'replanned' if is_replanning else 'planned'} {named}{bill}" + ("; DEGRADED" if plan.degraded else "")
