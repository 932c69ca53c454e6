"""What only PostgreSQL has: a server, or two."""

import pytest

from bgplan.failures import StoreUnavailable
from bgplan.settings import SettingsError
from bgplan.store.checking import check
from tests.support.tcp_proxy import TcpProxy
from tests.support.waiting import wait_until


async def test_a_restart_of_the_server_goes_unnoticed_and_its_absence_is_named_without_the_password(
    opened, private_postgresql
):
    store = await opened(private_postgresql.url)
    await store.answers.put("key", b"1")
    private_postgresql.restart()
    assert await store.answers.get("key") == b"1"

    private_postgresql.stop()

    with pytest.raises(StoreUnavailable, match=f"127.0.0.1:{private_postgresql.port}/bgplan: .*refused") as caught:
        await store.answers.get("key")
    assert private_postgresql.password not in str(caught.value)


async def test_with_several_hosts_it_follows_the_primary(opened, postgresql_pair):
    store = await opened(postgresql_pair.url.partition("?")[0])
    await store.answers.put("before", b"1")

    postgresql_pair.fail_over()

    await store.answers.put("after", b"2")
    assert [await store.answers.get(key) for key in ("before", "after")] == [b"1", b"2"]
    assert not any("standby" in risk.detail for risk in await check(store.database))
    postgresql_pair.primary.config.clear()
    postgresql_pair.primary.restart()
    wait_until(lambda: postgresql_pair.primary.execute("SELECT 1 FROM pg_stat_replication"))
    assert any("a failover can lose" in risk.detail for risk in await check(store.database))


async def test_a_frozen_connection_is_given_up_and_frees_its_thread(opened, postgresql_url):
    with TcpProxy(postgresql_url) as proxy:
        store = await opened(proxy.url)
        backend = store.database.backend
        for _ in range(backend.threads + 1):
            backend.patience_seconds = None
            await store.answers.put("key", b"1")
            proxy.freeze()
            backend.patience_seconds = 0.1

            with pytest.raises(StoreUnavailable, match="no answer within"):
                await store.answers.get("key")
            wait_until(lambda: not backend.engine.pool.checkedout())  # The freed thread connects again, and finishes.


async def test_a_commit_is_synced_although_the_server_would_not(opened, postgresql_url):
    store = await opened(f"{postgresql_url}?options=-c%20synchronous_commit%3Doff")

    assert await store.database.write(lambda db: db.exec_driver_sql("SHOW synchronous_commit").scalar()) == "on"


@pytest.mark.parametrize("rest", ["hunter2@db/x?colour=red", "hunter2%zz@db/x", "a@hunter2@db/x", "a/hunter2@db/x"])
async def test_a_malformed_url_is_refused_without_quoting_it(opened, rest):
    with pytest.raises(SettingsError, match="BGPLAN_STORE_URL") as caught:
        await opened(f"postgresql://me:{rest}")
    assert "hunter2" not in str(caught.value)
