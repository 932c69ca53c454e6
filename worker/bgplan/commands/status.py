"""bgplan status"""

import json
import sys
from collections.abc import Iterator
from itertools import groupby
from typing import TYPE_CHECKING, Annotated

import typer

from bgplan.commands.files import stop
from bgplan.commands.store import absence, id_from, on_store, order_words
from bgplan.review.summary import counted, summary_lines

if TYPE_CHECKING:
    from bgplan.messages.plan import Plan
    from bgplan.store import Store
    from bgplan.store.overview import EpisodeStatus


def status(
    episode_id: Annotated[
        str | None, typer.Argument(help="The episode's episode_id. Without one, all are listed.", show_default=False)
    ] = None,
    plan: Annotated[bool, typer.Option("--plan", help="Print its latest plan, as published.")] = False,
    episode: Annotated[bool, typer.Option("--episode", help="Print the episode behind that, as received.")] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print the list as JSON.")] = False,
) -> None:
    """List the store's series and episodes, or show one episode. Exits 1 if the store has nothing of it."""
    if plan + episode + as_json > 1:
        raise typer.BadParameter("give only one of --plan, --episode and --json")
    if episode_id is None:
        if plan or episode:
            raise typer.BadParameter("--plan and --episode need an episode's id")
        on_store(lambda store: _list(store, as_json=as_json))
    elif plan or episode:
        sys.stdout.buffer.write(on_store(lambda store: _stored_bytes(store, id_from(episode_id), of_plan=plan)))
    else:
        on_store(lambda store: _show(store, id_from(episode_id), as_json=as_json))


def remarks(found: "EpisodeStatus") -> Iterator[str]:
    """All that sets it apart from an episode that is simply planned."""
    if found.activity == "planning":
        yield "a worker has it"
    elif found.waits_for:
        yield f"waiting for the plan of episode {found.waits_for} of {found.series}"
    elif found.activity:
        yield "waiting for a worker"
    if found.is_unpublished:
        yield "its plan is not published yet"
    if found.out_of_date:
        yield f"out of date: {found.out_of_date}"
    if found.is_stuck:
        cause = "planning it again failed" if found.has_text else "the store lacks its text"
        yield f"{cause}, so send the episode again"
    if letter := found.refusal:
        what = f"revision {letter.revision}" if letter.message == "episode" else letter.message
        errors = "".join(f": {error.path}: {error.message}" for error in letter.errors[:1])
        yield "".join(char if char.isprintable() else " " for char in f"dead letter ({what}, {letter.reason}){errors}")


async def _list(store: "Store", *, as_json: bool) -> None:
    everything = await store.overview()
    if as_json:
        typer.echo(json.dumps([_as_json(found) for found in everything], indent=2))
        return
    typer.echo(f"Store: {store.location}" + ("" if everything else "\nIt has no episodes."))
    for series, group in groupby(everything, key=lambda found: found.series):
        members = list(group)
        waiting, stale = sum(s.activity == "waiting" for s in members), sum(bool(s.out_of_date) for s in members)
        counts = counted(len(members), "episode") + f", {waiting} waiting" * bool(waiting)
        typer.echo(
            f"\n{f'Series {series}' if series else 'In no series'}: {counts}" + f", {stale} out of date" * bool(stale)
        )
        width = max(len(found.episode_id) for found in members)
        for found in members:
            place = "S{}E{}".format(*found.position).ljust(8) if found.position else ""
            standing = order_words(*found.order) if found.order else "no plan yet"
            typer.echo(f"  {place}{found.episode_id:{width}}  {standing}")
            for remark in remarks(found):
                typer.echo(f"      {remark}")


async def _show(store: "Store", name: str, *, as_json: bool) -> None:
    found = await _status_of(store, name)
    if as_json:
        typer.echo(json.dumps([_as_json(found)], indent=2))
        return
    kept = await store.episode(name)
    lines = _plan_lines(kept.plan, found) if kept else [f"{name}: no plan yet"]
    typer.echo("\n".join([*lines, *(f"Now:     {remark}" for remark in remarks(found))]))


async def _stored_bytes(store: "Store", name: str, *, of_plan: bool) -> bytes:
    """Only the part that is asked for is opened, so it can be saved when another is unreadable."""
    from bgplan.store.episodes import text_of

    stored = (await store.plan_bodies([name])).get(name) if of_plan else await store.database.read(text_of, name)
    if stored is None:
        found = await _status_of(store, name)
        if found.order is None:
            stop(1, f"bgplan: {name} has no plan yet: {'; '.join(remarks(found))}")
        stop(1, f"bgplan: the store has a plan of {name}, but not its episode. Send the episode again")
    return stored


async def _status_of(store: "Store", name: str) -> "EpisodeStatus":
    found = next((found for found in await store.overview() if found.episode_id == name), None)
    if found is None:
        stop(1, await absence(store, name))
    return found


def _plan_lines(plan: "Plan", found: "EpisodeStatus") -> list[str]:
    lines = [*summary_lines(plan), f"Plan:    {plan.request_id}, with {counted(len(plan.corrections), 'correction')}"]
    if place := plan.continuity:
        lines.append(f"Series:  {place.series}, season {place.season}, episode {place.episode}")
    advice = "" if found.has_text else "; to correct it, send the episode again first"
    return [*lines, f"Kept:    until it is forgotten{advice}"]


def _as_json(found: "EpisodeStatus") -> dict[str, object]:
    season, number = found.position or (None, None)
    revision, amendment = found.order or (None, None)
    return {
        "episode_id": found.episode_id,
        "series": found.series,
        "season": season,
        "episode": number,
        "revision": revision,
        "amendment": amendment,
        "request_id": found.request_id,
        "has_text": found.has_text,
        "planning": found.activity == "planning",
        "waiting": found.activity == "waiting",
        "unpublished": found.is_unpublished,
        "out_of_date": found.out_of_date,
        "stuck": found.is_stuck,
        "dead_letter": found.refusal and found.refusal.model_dump(mode="json", exclude={"original_base64"}),
    }
