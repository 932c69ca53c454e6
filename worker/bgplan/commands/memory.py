"""The commands that show, restore and delete what the workers remember: bgplan status, remember and forget."""

import asyncio
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import aclosing, asynccontextmanager
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, TypeVar

import typer

from bgplan.commands.files import BAD_INPUT, plan_from, stop
from bgplan.messages.field_types import clean_id
from bgplan.review.summary import counted, summary_lines

if TYPE_CHECKING:
    from bgplan.planner.memories import Latest, Memories, Memory
    from bgplan.store import Lease

T = TypeVar("T")


def status(
    episode_id: Annotated[str, typer.Argument(help="The episode's episode_id.")],
    plan: Annotated[bool, typer.Option("--plan", help="Print its latest plan, as published.")] = False,
    episode: Annotated[bool, typer.Option("--episode", help="Print the episode behind that, as received.")] = False,
) -> None:
    """Show what the store holds of an episode. Exits 1 if it holds nothing."""
    if plan and episode:
        raise typer.BadParameter("give --plan or --episode, not both")
    name = _id(episode_id)

    async def read(memories: "Memories") -> tuple["Memory | None", str | None]:
        memory, activity = (await memories.latest(name)).memory, await _activity(memories, name)
        if memory is None and not activity:
            stop(1, await _absence(memories, name))
        return memory, activity

    memory, activity = _on_store(read)
    if memory is None and (plan or episode):
        stop(1, f"bgplan: {name} has no plan yet: {activity}")
    if memory and (plan or episode):
        if not (body := memory.body if plan else memory.episode):
            stop(1, f"bgplan: the store has a plan of {name}, but not its episode. Send the episode again")
        sys.stdout.buffer.write(body)
    else:
        lines = _memory_lines(memory) if memory else [f"{name}: no plan yet"]
        typer.echo("\n".join([*lines, *([f"Now:     {activity}"] if activity else [])]))


def remember(plans: Annotated[list[Path], typer.Argument(help="Plan files, best oldest first.")]) -> None:
    """Restore episodes' memory from their plans. None replaces a newer one.

    Revisions and later episodes then build on them. Corrections need the episode too: send it again, unchanged.
    """
    for path in plans:  # All are checked before any is written.
        _memory_in(path)

    async def keep_all(memories: "Memories") -> None:
        for path in plans:
            typer.echo(await _keep(memories, _memory_in(path)))

    _on_store(keep_all)


def forget(
    episode_ids: Annotated[list[str] | None, typer.Argument(help="Episodes.", show_default=False)] = None,
    series: Annotated[str | None, typer.Option(help="Every episode of this series.")] = None,
) -> None:
    """Delete episodes' plans and corrections from the store, for good. `status --plan` saves a copy.

    Later episodes keep the sets that they have taken over, and stored answers expire by themselves. Raise the
    revision of a corrected episode before sending it again, or the render stage drops its plan as older.
    """
    if bool(episode_ids) == (series is not None):
        raise typer.BadParameter("give either episode ids or --series")
    names, wanted = [_id(name) for name in episode_ids or ()], series if series is None else _id(series)

    async def forget_all(memories: "Memories") -> list[bool]:
        listed = await memories.episodes_of(wanted) if wanted else names
        return [await _forget(memories, name, wanted) for name in dict.fromkeys(listed)]

    forgotten = _on_store(forget_all)
    if wanted and not any(forgotten):
        stop(1, f"bgplan: the store has no episode of the series {wanted}")
    if names and not all(forgotten):
        raise typer.Exit(1)


async def _absence(memories: "Memories", name: str) -> str:
    if episodes := await memories.episodes_of(name):
        return f"bgplan: {name} is a series, not an episode. Its episodes are {', '.join(episodes)}"
    return f"bgplan: {memories.store.location} has no plan of {name}. Check the id, and that the workers use that store"


async def _activity(memories: "Memories", name: str) -> str | None:
    if await memories.is_leased(name):
        return "a worker has it"
    if mark := await memories.mark_of(name):
        place = mark.continuity
        awaited = f"the plan of episode {place.predecessor} of {place.series}, or " if place.predecessor else ""
        return f"waiting for {awaited}a worker"
    return None


def _memory_lines(memory: "Memory") -> list[str]:
    plan, place = memory.plan, memory.plan.continuity
    lines = [*summary_lines(plan), f"Plan:    {plan.request_id}, with {counted(len(plan.corrections), 'correction')}"]
    if place:
        basis = f", built on episode {memory.followed}" if memory.followed else ""
        lines.append(f"Series:  {place.series}, episode {place.episode}{basis}")
    life = "until it is forgotten" if memory.is_lasting else "for BGPLAN_STORE_DAYS"
    return [*lines, f"Kept:    {life}" + ("" if memory.episode else "; to correct it, send the episode again first")]


def _memory_in(path: Path) -> "Memory":
    from bgplan.memory.formats import record_of
    from bgplan.planner.memories import Memory

    if str(path) == "-":
        raise typer.BadParameter("give files, not standard input")
    plan = plan_from(path)
    if record_of(plan) is None:
        stop(BAD_INPUT, f"bgplan: {path} has no provenance.judgements that this release can read, and so no memory")
    return Memory.of(plan, plan.model_dump_json().encode(), None)


async def _keep(memories: "Memories", memory: "Memory") -> str:
    name = memory.plan.episode_id
    async with _leased(memories, name) as (lease, latest):
        if (had := latest.memory) and had.order > memory.order:
            return f"left {name} at {_order(had)}, which is newer than {_order(memory)}"
        if had and had.order == memory.order and not _may_replace(memory, had):
            return f"left {name} at another plan of {_order(had)}; to replace that, forget the episode first"
        if had and had.episode_hash == memory.episode_hash:
            memory = replace(memory, episode=had.episode)
        _require(await memories.keep(lease, latest, memory), name)
    return f"remembered {name}, {_order(memory)}" + (
        "" if memory.episode else "; to correct it, send the episode again"
    )


def _may_replace(memory: "Memory", had: "Memory") -> bool:
    """An episode that is edited or joins a series under the same revision has two plans that no number orders."""
    return had.plan.request_id in (memory.plan.request_id, memory.plan.provenance.carried_from)


async def _forget(memories: "Memories", name: str, series: str | None) -> bool:
    async with _leased(memories, name) as (lease, latest):
        place = latest.memory.plan.continuity if latest.memory else None
        if series and not (place and place.series == series):
            return False
        _require(await memories.forget(lease, name, latest), name)
    typer.echo(f"forgot {name}" if latest.memory else await _absence(memories, name), err=not latest.memory)
    return latest.memory is not None


@asynccontextmanager
async def _leased(memories: "Memories", name: str) -> AsyncIterator[tuple["Lease", "Latest"]]:
    async with memories.lease(name) as lease:
        # An episode that waits has the lease for a moment at each look.
        for _ in range(10):
            if is_taken := await lease.take():
                break
            await asyncio.sleep(0.15)
        _require(is_taken, name)
        yield lease, await memories.latest(name)


def _require(is_ours: bool, name: str) -> None:
    if not is_ours:
        stop(1, f"bgplan: a worker is planning {name}, so it and the rest are unchanged. Try again when it is done")


def _order(memory: "Memory") -> str:
    return f"revision {memory.plan.revision}" + (
        f", amendment {memory.plan.amendment}" if memory.plan.amendment else ""
    )


def _id(given: str) -> str:
    try:
        return clean_id(given)
    except ValueError as error:
        raise typer.BadParameter(f"an id {error}") from None


def _on_store(work: Callable[["Memories"], Awaitable[T]]) -> T:
    from bgplan.planner.memories import Memories
    from bgplan.settings import load_settings
    from bgplan.store import StoreError, open_store

    async def run() -> T:
        settings = load_settings()
        async with aclosing(open_store(settings, patience_seconds=20)) as store:
            if store.is_none:
                stop(1, "bgplan: BGPLAN_STORE_URL is none, so nothing is remembered")
            if not settings.store_url:
                typer.echo("bgplan: BGPLAN_STORE_URL is unset, so this is the store in your cache folder", err=True)
            return await work(Memories(store))

    try:
        return asyncio.run(run())
    except StoreError as error:
        stop(1, f"bgplan: the store failed: {error}")
