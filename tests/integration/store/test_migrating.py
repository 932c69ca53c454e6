"""Stores of release 0.1, where they lie and through `migrate --from`; and SQLite to PostgreSQL."""

import asyncio
import json
import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import insert, select

from bgplan import Plan
from bgplan.hashing import digest
from bgplan.memory.library import key_of_series
from bgplan.store import schema
from bgplan.store.backend import Unusable
from bgplan.store.importing import writing
from bgplan.store.packing import packed
from tests.support.plans import images_in
from tests.support.ports import reserve_port
from tests.support.samples import (
    SERIES,
    fill_redis,
    query,
    released_entries,
    released_episode,
    released_plan,
    sample_database,
)
from tests.support.seasons import episode_of, files_of
from tests.support.stores import execute

NUMBERS = (1, 2, 3)
on_sqlite = pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)


@pytest.fixture
def old(tmp_path):
    sample_database("v2_series", tmp_path / "old" / "store.sqlite3")
    return tmp_path / "old" / "store.sqlite3"


@pytest.fixture
def migrate(bgplan, old):
    return lambda source=f"sqlite:///{old}", **settings: bgplan("migrate", "--from", source, **settings)


@pytest.fixture
def submit(bgplan, tmp_path):
    def submitted(*episodes, **settings):
        return bgplan("submit", "--no-broker", "--judge", "rules", *files_of(tmp_path, *episodes), **settings)

    return submitted


@pytest.fixture
def assert_whole(bgplan, submit):
    """Each episode has its plan and text byte for byte, nothing is to be done, and a revision costs nothing."""

    def check(**settings):
        listed = json.loads(bgplan("status", "--json", **settings).stdout)
        assert [(found["episode_id"], bool(found["out_of_date"] or found["unpublished"])) for found in listed] == [
            (f"e{number}", False) for number in NUMBERS
        ]
        for name in (f"e{number}" for number in NUMBERS):
            assert (
                bgplan("status", name, "--plan", **settings).stdout_bytes.strip()
                == (SERIES / f"{name}.plan.json").read_bytes()
            )
            assert (
                bgplan("status", name, "--episode", **settings).stdout_bytes.strip()
                == (SERIES / f"{name}.json").read_bytes()
            )
        assert submit(*(released_episode(number, revision=2) for number in NUMBERS), **settings).exit_code == 0
        for number in NUMBERS:
            before = released_plan(number)
            after = Plan.model_validate_json(bgplan("status", f"e{number}", "--plan", **settings).stdout_bytes)
            assert (after.revision, images_in(after), after.images.new) == (2, images_in(before), 0)
            assert {found.id for found in before.corrections} <= {found.id for found in after.corrections}

    return check


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def plan_key(episode_id):
    return f"{{memory}}:plan:{digest(episode_id)}"


def rewrite(path, episode_id, old_text, new_text):
    statement = "UPDATE entries_v1 SET value = replace(CAST(value AS TEXT), ?, ?) WHERE key = ?"
    query(path, statement, old_text, new_text, plan_key(episode_id))


@on_sqlite
def test_a_named_store_is_migrated_where_it_lies_and_its_old_table_stays(old, assert_whole):
    before = released_entries(old)

    assert_whole(store_url=f"sqlite:///{old}")

    assert released_entries(old) == before


@on_sqlite
def test_the_default_store_is_copied_out_of_the_cache_folder_once(bgplan):
    cached = Path(os.environ["XDG_CACHE_HOME"]) / "bgplan" / "store.sqlite3"
    sample_database("v2_series", cached)
    before = files_in(cached.parent)

    assert bgplan("forget", "e3", store_url=None).stdout == "forgot e3\n"

    assert "Series mill: 2 episodes\n" in bgplan("status", store_url=None).stdout
    assert files_in(cached.parent) == before


@on_sqlite
def test_a_damaged_default_store_stops_every_command_until_it_is_mended(bgplan, assert_whole):
    cached = Path(os.environ["XDG_CACHE_HOME"]) / "bgplan" / "store.sqlite3"
    sample_database("v2_series", cached)
    sound = cached.read_bytes()
    cached.write_bytes(sound[: len(sound) // 2])

    for result in (bgplan("status", store_url=None), bgplan("status", store_url=None)):
        assert (result.exit_code, str(cached) in result.stderr) == (1, True)
    cached.write_bytes(sound)
    assert_whole(store_url=None)


def test_a_released_sqlite_store_is_copied_whole_and_not_altered(migrate, old, assert_whole):
    before = files_in(old.parent)

    first, second = migrate(), migrate()

    assert (first.exit_code, first.stdout.splitlines()[-1]) == (0, f"copied 3 episodes from {old}")
    assert second.stdout.splitlines()[-1] == f"copied 0 episodes from {old}; 3 had been copied before"
    assert files_in(old.parent) == before
    assert_whole()


def test_a_released_redis_store_is_copied_whole_by_a_user_who_may_only_read(migrate, old, redis_server, assert_whole):
    fill_redis(redis_server, old)
    redis_server.command("ACL", "SETUSER", "reader", "on", ">secret", "~*", "+@read", "+@connection")

    result = migrate(redis_server.url.replace("//", "//reader:secret@"))

    assert (result.exit_code, result.stdout.splitlines()[-1]) == (0, f"copied 3 episodes from {redis_server.url}")
    assert_whole()


@on_sqlite
def test_what_a_killed_worker_left_in_its_write_ahead_log_is_copied_too(migrate, old, bgplan, tmp_path):
    with closing(sqlite3.connect(old)) as running:
        with running:
            running.execute("DELETE FROM entries_v1 WHERE key = ?", (plan_key("e3"),))
        for name in ("store.sqlite3", "store.sqlite3-wal"):
            (tmp_path / f"left-{name}").write_bytes((old.parent / name).read_bytes())

    assert "copied 2 episodes" in migrate(f"sqlite:///{tmp_path}/left-store.sqlite3").stdout


@pytest.mark.parametrize("episodes_written", [0, 2])
def test_an_interrupted_migration_can_be_run_again(migrate, assert_whole, monkeypatch, episodes_written):
    steps = iter([writing.write_episode] * episodes_written)

    def write_episode(*given):
        if (step := next(steps, None)) is None:
            raise Unusable("the power is cut")
        step(*given)

    with monkeypatch.context() as patch:
        patch.setattr(writing, "write_episode", write_episode)
        assert migrate().exit_code == 1

    assert f"copied {3 - episodes_written} episode" in migrate().stdout
    assert_whole()


@on_sqlite
def test_running_it_again_later_undoes_nothing(migrate, bgplan, submit):
    migrate()
    submit(released_episode(1, revision=2))
    bgplan("forget", "e3")

    lines = migrate().stdout.splitlines()

    assert lines[1:3] == ["left e1: this store has a newer plan of it", "left e3: it was forgotten here"]
    assert [found["episode_id"] for found in json.loads(bgplan("status", "--json").stdout)] == ["e1", "e2"]


@on_sqlite
def test_a_plan_that_has_expired_but_is_still_there_is_kept(migrate, old, assert_whole):
    query(old, "UPDATE entries_v1 SET expires_at = 1")

    migrate()

    assert_whole()


@on_sqlite
def test_episodes_that_share_a_number_are_not_refused(migrate, old, submit):
    rewrite(old, "e3", '"continuity":{"series":"mill","episode":3}', '"continuity":{"series":"mill","episode":2}')
    migrate()

    result = submit(*(released_episode(n, revision=2, continuity={"series": "mill", "episode": 2}) for n in (2, 3)))

    assert [line.split(": ")[1][:12] for line in result.stdout.splitlines()] == ["0 new images"] * 2


@on_sqlite
@pytest.mark.parametrize(
    ("old_text", "new_text", "cause"),
    [
        ('"judgements":{"version":2', '"judgements":{"version":9', "Upgrade bgplan"),
        ('"main_sets"', '"mean_sets"', "damaged"),
        ('"render_jobs":[', '"render_jobs":', "can't be read"),
    ],
)
def test_an_unreadable_plan_fails_its_own_episode_until_a_sound_copy_is_remembered(
    migrate, old, submit, bgplan, old_text, new_text, cause
):
    rewrite(old, "e2", old_text, new_text)

    result = migrate()

    assert (result.exit_code, "the plan of e2 can't be read" in result.stderr) == (1, True)
    failed = submit(released_episode(2, revision=2))
    assert (failed.exit_code, cause in failed.stderr) == (1, True)
    assert "0 new images" in submit(released_episode(3, revision=2)).stdout
    assert bgplan("remember", SERIES / "e2.plan.json").exit_code == 0
    assert "0 new images" in submit(released_episode(2, revision=2)).stdout


@on_sqlite
def test_a_source_that_cant_be_read_gets_one_line_and_no_store_is_made(migrate, tmp_path, redis_server):
    (tmp_path / "notes").write_text("These are notes, and no database. " * 10)
    query(tmp_path / "other", "CREATE TABLE other (number)")
    causes = {
        f"sqlite:///{tmp_path}/missing": "No such file",
        f"sqlite:///{tmp_path}/notes": "not a database",
        f"sqlite:///{tmp_path}/other": "no store of bgplan's",
        redis_server.url: "holds nothing",
        f"redis://:secret@127.0.0.1:{reserve_port()}": "refused",
        "redis://:secret@/1": "expected redis://",
        "store.sqlite3": "expected sqlite:///",
    }

    for source, cause in causes.items():
        result = migrate(source)
        assert (result.exit_code, result.stderr.count("\n")) == (1, 1)
        assert cause in result.stderr
        assert "secret" not in result.stderr
    assert not (tmp_path / "store.sqlite3").exists()


@on_sqlite
def test_copying_a_file_into_itself_migrates_it_where_it_lies(migrate, old, assert_whole):
    assert migrate(store_url=f"sqlite:///{old}").exit_code == 0

    assert_whole(store_url=f"sqlite:///{old}")


def test_released_plans_can_be_remembered_in_any_order(bgplan, submit):
    assert bgplan("remember", *(SERIES / f"e{number}.plan.json" for number in (3, 1, 2))).exit_code == 0

    result = submit(*(released_episode(number, revision=2) for number in NUMBERS))

    assert [line.split(": ")[1][:12] for line in result.stdout.splitlines()] == ["0 new images"] * 3


async def test_a_sqlite_store_moves_whole_with_the_work_that_it_has_left_to_do(bgplan, store_url, opened, tmp_path):
    source = sample_database("v2_series", tmp_path / "outgrown")

    def prepare():
        episodes = files_of(
            tmp_path, episode_of(1, "tide", with_fire=True), episode_of(2, "tide"), episode_of(1, "gone")
        )
        bgplan("submit", "--no-broker", *episodes, store_url=source)
        bgplan("forget", "tide-e1", "gone-e1", store_url=source)
        unsent = {"series": key_of_series("mill"), "episode_id": "e3", "request_id": "unsent", "plan": packed("{}")}
        execute(source, insert(schema.outbox).values(version=1, **unsent))
        before = (tmp_path / "outgrown").read_bytes()
        assert [bgplan("migrate", "--from", source).exit_code for _ in range(2)] == [0, 0]
        assert (tmp_path / "outgrown").read_bytes() == before

    await asyncio.to_thread(prepare)

    for table in (schema.episodes, schema.forgotten, schema.out_of_date, schema.answers):
        rows = [
            sorted(map(tuple, execute(url, select(*(c for c in table.c if c.name != "kept_at")))))
            for url in (source, store_url)
        ]
        assert rows[0] == rows[1] != []
    assert execute(store_url, select(schema.outbox.c.request_id)) == [("unsent",)]
    stores = [await opened(url) for url in (source, store_url)]
    for key in map(key_of_series, ("mill", "tide", "gone")):
        first, second = [await store.library(key) for store in stores]
        assert (first, list(first.sets)) == (second, list(second.sets))
        assert first.sets
