"""What only SQLite has: a file."""

import sqlite3
import subprocess
import sys
from contextlib import closing

import pytest

from bgplan.failures import StoreUnavailable
from bgplan.store import schema
from bgplan.store.checking import check
from tests.support.stores import first_page_of, overwrite

COUNTING = """
import asyncio, sys
from bgplan.settings import Settings
from bgplan.store import open_store, schema
from bgplan.store.episodes import forgotten_order
from bgplan.store.sql import upsert

def count(connection):
    so_far, _ = forgotten_order(connection, "e1") or (0, 0)
    upsert(connection, schema.forgotten, episode_id="e1", revision=so_far + 1, amendment=0)

async def main():
    store = open_store(Settings(store_url=sys.argv[1]))
    for _ in range(20):
        await store.database.write(count)

asyncio.run(main())
"""


@pytest.fixture
def path(tmp_path):
    return tmp_path / "folder ?#%" / "store"


@pytest.fixture
def store_url(path):
    return f"sqlite:///{path}"


async def test_the_default_file_is_in_the_data_folder_for_its_owner_alone(opened, tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))

    await (await opened(None)).overview()

    [file] = (tmp_path / "bgplan").iterdir()
    assert (file.name, file.stat().st_mode & 0o777) == ("store.sqlite3", 0o600)


async def test_it_syncs_every_commit_and_takes_a_file_out_of_wal_mode(store, path):
    path.parent.mkdir()
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript("PRAGMA journal_mode = WAL; CREATE TABLE other (a); INSERT INTO other VALUES (7)")

    def settings(connection):
        asked = ("PRAGMA journal_mode", "PRAGMA synchronous", "SELECT a FROM other")
        return [connection.exec_driver_sql(question).scalar() for question in asked]

    assert await store.database.read(settings) == ["delete", 3, 7]


def test_processes_create_one_file_together_and_lose_none_of_each_others_writes(store_url, path):
    processes = [subprocess.Popen([sys.executable, "-c", COUNTING, store_url]) for _ in range(3)]

    assert [process.wait() for process in processes] == [0] * 3
    with closing(sqlite3.connect(path)) as connection:
        assert connection.execute("SELECT revision FROM bgplan_forgotten").fetchall() == [(60,)]
    assert list(path.parent.iterdir()) == [path]


def _cut_to(size):
    def cut(path, _):
        with path.open("r+b") as file:
            file.truncate(size)

    return cut


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda path, _: overwrite(path, 0, b"junk" * 8), "damaged, or is no store"),
        (lambda path, url: overwrite(path, first_page_of(url, schema.episodes), bytes(4096)), "damaged"),
        (_cut_to(10_000), "damaged"),
        (_cut_to(0), "empty"),
    ],
    ids=["header", "page", "cut short", "emptied"],
)
def test_a_damaged_file_is_named_and_left_as_it_is(bgplan, path, store_url, damage, cause):
    bgplan("migrate")
    damage(path, store_url)
    damaged = path.read_bytes()

    for result in (bgplan("status"), bgplan("status", "e1")):
        [line] = result.stderr.splitlines()
        assert (result.exit_code, f"{path}: the file is {cause}" in line) == (1, True)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (damaged, [path])


async def test_after_a_sign_of_damage_the_check_fails_until_the_whole_file_is_sound(store, store_url, path):
    await check(store.database)
    offset = first_page_of(store_url, schema.refusals)
    before = overwrite(path, offset, bytes(4096))
    with pytest.raises(StoreUnavailable, match="damaged"):
        await store.overview()

    with pytest.raises(StoreUnavailable, match="damaged"):
        await check(store.database)
    overwrite(path, offset, before)
    await check(store.database)


def test_migrate_starts_a_store_in_an_empty_file(bgplan, path):
    path.parent.mkdir()
    path.touch()

    assert [bgplan(command).exit_code for command in ("status", "migrate", "status")] == [1, 0, 0]
