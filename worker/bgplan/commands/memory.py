"""The commands that restore and delete what the store holds: bgplan remember and forget."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bgplan.commands.files import BAD_INPUT, plan_from, stop
from bgplan.commands.store import absence, id_from, on_store, order_words
from bgplan.failures import MustWait

if TYPE_CHECKING:
    from bgplan.memory.library import Library
    from bgplan.messages.plan import Plan
    from bgplan.planner.upkeep import Remembered
    from bgplan.store import Store
    from bgplan.store.episodes import KeptEpisode


def remember(plans: Annotated[list[Path], typer.Argument(help="Plan files, in any order.")]) -> None:
    """Restore episodes, and their series' libraries, from their plans. None replaces a newer one.

    Revisions and later episodes then build on them. Corrections need the episode too: send it again, unchanged.
    """
    from bgplan.planner import upkeep

    async def remember_all(store: "Store") -> None:
        typer.echo(f"Store: {store.location}", err=True)
        for path in plans:
            episode, carried = _opened(path)
            with _unless_busy(episode.plan.episode_id):
                typer.echo(_line_for(episode.plan, await upkeep.remember(store, episode, carried)))

    for path in plans:  # All are checked before any is written.
        _opened(path)
    on_store(remember_all)


def forget(
    episode_ids: Annotated[list[str] | None, typer.Argument(help="Episodes.", show_default=False)] = None,
    series: Annotated[str | None, typer.Option(help="Every episode of this series, and its library.")] = None,
) -> None:
    """Delete episodes' plans and corrections from the store, for good. `status --plan` saves a copy.

    An episode's series keeps its sets, images and their corrections, and loses that episode's changes. Each episode
    leaves its revision and amendment behind, so that its next plan counts as newer.
    """
    if bool(episode_ids) == (series is not None):
        raise typer.BadParameter("give either episode ids or --series")
    if series is not None:
        on_store(lambda store: _forget_series(store, id_from(series)))
        return
    names = list(dict.fromkeys(map(id_from, episode_ids or ())))

    async def forget_all(store: "Store") -> list[bool]:
        return [await _forget_episode(store, name) for name in names]

    if not all(on_store(forget_all)):
        raise typer.Exit(1)


def _opened(path: Path) -> tuple["KeptEpisode", "Library"]:
    from bgplan.memory.carried import opened
    from bgplan.memory.stored import Unreadable
    from bgplan.store.episodes import KeptEpisode

    if str(path) == "-":
        raise typer.BadParameter("give files, not standard input")
    plan = plan_from(path)
    try:
        carried = opened(plan)
    except Unreadable as error:
        stop(BAD_INPUT, f"bgplan: {path} can't be remembered: {error}")
    if carried is None:
        stop(BAD_INPUT, f"bgplan: {path} has no provenance.judgements that this release can read, and so no memory")
    library, memory = carried
    return KeptEpisode(plan, plan.model_dump_json().encode(), memory, None), library


def _line_for(plan: "Plan", result: "Remembered") -> str:
    name, given = plan.episode_id, order_words(plan.revision, plan.amendment)
    match result.outcome:
        case "newer_is_kept" if result.had:
            return f"left {name} at {order_words(*result.had.order)}, which is newer than {given}"
        case "rival_is_kept":
            return f"left {name} at another plan of {given}; to replace that, forget the episode first"
        case "in_another_series":
            return f"left {name} in another series; to move it, forget the episode first"
    return f"remembered {name}, {given}" + ("" if result.has_text else "; to correct it, send the episode again")


async def _forget_episode(store: "Store", name: str) -> bool:
    from bgplan.planner.upkeep import forget_episode

    with _unless_busy(name):
        out_of_date = await forget_episode(store, name)
    if out_of_date is None:
        typer.echo(await absence(store, name), err=True)
        return False
    typer.echo(f"forgot {name}" + (f"; now out of date: {', '.join(out_of_date)}" if out_of_date else ""))
    return True


async def _forget_series(store: "Store", name: str) -> None:
    from bgplan.planner.upkeep import forget_series

    with _unless_busy(name):
        forgotten = await forget_series(store, name)
    if forgotten is None:
        stop(1, f"bgplan: the store has no episode of the series {name}")
    typer.echo("\n".join(f"forgot {episode_id}" for episode_id in forgotten) or f"forgot the library of {name}")


@contextmanager
def _unless_busy(name: str) -> Iterator[None]:
    try:
        yield
    except MustWait:
        stop(1, f"bgplan: a worker is planning {name} or its series, so it and the rest are unchanged. Try again later")
