"""What the commands that work on the store share."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from contextlib import aclosing
from typing import TYPE_CHECKING, TypeVar

import typer

from bgplan.commands.files import stop
from bgplan.failures import StoreUnavailable
from bgplan.messages.field_types import clean_id

if TYPE_CHECKING:
    from bgplan.settings import Settings
    from bgplan.store import Store

T = TypeVar("T")


def on_store(work: Callable[["Store"], Awaitable[T]], settings: "Settings | None" = None) -> T:
    """Exits 1, with one line, if there is no store or it fails."""
    from bgplan.memory.stored import Unreadable
    from bgplan.settings import load_settings
    from bgplan.store import open_store

    async def run() -> T:
        async with aclosing(open_store(settings or load_settings())) as store:
            if store.is_none:
                stop(1, "bgplan: BGPLAN_STORE_URL is none, so nothing is remembered")
            return await work(store)

    # With no handler at all, Python prints these loggers' warnings, which repeat the line below at length.
    for name in ("bgplan", "psycopg", "sqlalchemy"):
        logging.getLogger(name).addHandler(logging.NullHandler())
    try:
        return asyncio.run(run())
    except StoreUnavailable as error:
        stop(1, f"bgplan: the store failed: {error}")
    except Unreadable as error:
        stop(1, f"bgplan: {error}")


def id_from(given: str) -> str:
    try:
        return clean_id(given)
    except ValueError as error:
        raise typer.BadParameter(f"an id {error}") from None


async def absence(store: "Store", name: str) -> str:
    """The line for an id of which the store has nothing."""
    from bgplan.memory.library import key_of_series

    if found := await store.overview(key_of_series(name)):
        return f"bgplan: {name} is a series, not an episode. Its episodes are {', '.join(s.episode_id for s in found)}"
    return f"bgplan: {store.location} has no plan of {name}. Check the id, and that the workers use that store"


def order_words(revision: int, amendment: int) -> str:
    return f"revision {revision}" + (f", amendment {amendment}" if amendment else "")
