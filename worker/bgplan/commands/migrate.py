"""bgplan migrate: the store's tables, and what another store holds."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from bgplan.commands.files import stop
from bgplan.commands.store import on_store
from bgplan.failures import MustWait

if TYPE_CHECKING:
    from bgplan.store import Store
    from bgplan.store.importing.source import Contents, Source

_LEFT = {
    "newer": "this store has a newer plan of it",
    "forgotten": "it was forgotten here",
    "rival": "this store has another plan under that id",
}


def migrate(
    url: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="URL", help="A store to copy in: sqlite:///PATH or redis://HOST.", show_default=False
        ),
    ] = None,
) -> None:
    """Create the store's tables or bring them up to date, and copy another store in. Safe to repeat.

    Stop that store's workers first. It is only read, and nothing is published.
    """
    if url is None or on_store(lambda store: _is_at(store, url)):
        on_store(_upgrade)
        return
    from sqlalchemy.exc import IntegrityError

    from bgplan.store.importing.opening import source_at
    from bgplan.store.importing.source import SourceFailed

    try:
        with source_at(url) as source:
            contents = source.contents()
            if not (contents.series or contents.problems or any(rows for _, rows in source.other_rows())):
                stop(1, f"bgplan: {source.location} holds nothing of bgplan's. Check the URL")
            is_whole = on_store(lambda store: _copy(store, source, contents))
    except SourceFailed as error:
        stop(1, f"bgplan: --from: {error}")
    except (MustWait, IntegrityError):
        stop(1, "bgplan: a worker is planning one of the series, so not all was copied. Stop it, and run this again")
    if not is_whole:
        raise typer.Exit(1)


async def _is_at(store: "Store", url: str) -> bool:
    """A file of release 0.1 is migrated where it lies."""
    from bgplan.store.importing.opening import path_in

    return (path := path_in(url)) is not None and _is_one_file(path, Path(store.location))


def _is_one_file(first: Path, second: Path) -> bool:
    return first.resolve() == second.resolve()


async def _upgrade(store: "Store") -> None:
    from bgplan.store.migrating import SCHEMA_VERSION

    found = await store.database.migrate()
    done = "has the current schema" if found == SCHEMA_VERSION else "now has the schema"
    typer.echo(f"{store.location} {done}, {SCHEMA_VERSION}")


async def _copy(store: "Store", source: "Source", contents: "Contents") -> bool:
    """False if something could not be read."""
    from bgplan.review.summary import counted
    from bgplan.store.importing.copying import copied_in

    await _upgrade(store)
    problems, counts = list(contents.problems), Counter[str]()
    async for series in copied_in(store.database, source, contents):
        for name, standing in series.found.items():
            if standing in _LEFT:
                typer.echo(f"left {name}: {_LEFT[standing]}")
        counts.update(new=len(series.copied), had=list(series.found.values()).count("copied"))
        problems += series.problems
    had = f"; {counts['had']:,} had been copied before" if counts["had"] else ""
    typer.echo(f"copied {counted(counts['new'], 'episode')} from {source.location}{had}")
    for problem in problems:
        typer.echo(f"bgplan: {problem}", err=True)
    return not problems
