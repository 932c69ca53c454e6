"""Creating and migrating the schema."""

import asyncio

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from alembic.script import ScriptDirectory
from sqlalchemy import column, inspect, table, update

from bgplan.failures import StoreUnavailable
from bgplan.store import migrating, schema
from tests.support.stores import connection_to, execute


async def test_the_migrations_give_the_schema_that_the_code_uses(store):
    def differences(connection):
        context = MigrationContext.configure(connection, opts={"version_table": migrating.VERSION_TABLE})
        return compare_metadata(context, schema.metadata)

    assert await store.database.read(differences) == []
    assert ScriptDirectory(migrating.MIGRATIONS).get_heads() == [migrating.SCHEMA_VERSION]


async def test_of_several_that_meet_an_empty_database_at_once_one_migrates_it(opened, store_url):
    stores = [await opened(store_url) for _ in range(4)]

    found = await asyncio.gather(*(store.database.migrate() for store in stores))

    assert sorted(found, key=bool) == [None, *[migrating.SCHEMA_VERSION] * 3]


async def test_an_interrupted_migration_leaves_nothing_and_can_be_run_again(store, store_url, monkeypatch):
    upgrade = migrating.upgrade

    def interrupted(*args):
        upgrade(*args)
        raise OSError("interrupted")

    with monkeypatch.context() as patch:
        patch.setattr(migrating, "upgrade", interrupted)
        with pytest.raises(StoreUnavailable):
            await store.overview()

    with connection_to(store_url) as connection:
        assert inspect(connection).get_table_names() == []
    assert await store.overview() == []


def test_migrate_says_what_it_did_and_refuses_a_newer_releases_schema(bgplan, store_url):
    first, second = bgplan("migrate").stdout, bgplan("migrate").stdout
    execute(store_url, update(table(migrating.VERSION_TABLE, column("version_num"))).values(version_num="9999"))

    assert ("now has the schema" in first, "has the current schema" in second) == (True, True)
    for result in (bgplan("migrate"), bgplan("status")):
        assert (result.exit_code, "is from a newer release" in result.stderr) == (1, True)


async def test_tables_that_vanish_are_not_made_anew(store, store_url):
    await store.overview()
    with connection_to(store_url) as connection:
        schema.metadata.drop_all(connection)
        connection.exec_driver_sql(f"DROP TABLE {migrating.VERSION_TABLE}")

    for _ in range(2):
        with pytest.raises(StoreUnavailable, match="bgplan_episodes"):
            await store.overview()
