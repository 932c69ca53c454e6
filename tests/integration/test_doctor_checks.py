"""Each of the doctor's checks against a real service, working and broken."""

import socket

import pytest
from sqlalchemy import select
from yarl import URL

from bgplan.doctor.broker import check_broker
from bgplan.doctor.store import check_store
from bgplan.settings import Settings
from bgplan.store import schema
from tests.support.broker_client import BrokerClient
from tests.support.ports import reserve_port
from tests.support.stores import execute


@pytest.fixture
def broker(amqp_url, prefix):
    with BrokerClient(amqp_url, prefix) as client:
        yield client


@pytest.fixture
def declared(broker):
    broker.declare()
    return broker


def unwell(findings):
    return [f"{it.verdict} {it.subject}: {it.detail} | {it.remedy}" for it in findings if not it.is_well]


async def test_a_missing_topology_is_named_and_not_created(broker):
    for _ in range(2):
        (problem,) = unwell(await check_broker(broker.settings()))
        assert f"missing: exchange {broker.prefix}, queue {broker.name('plans')}" in problem
        assert "bgplan declare" in problem


async def test_a_queue_with_other_arguments_fails_unless_declaring_is_off(declared):
    declared.delete("plans")
    declared.create("plans")
    declared.delete("retry.60")
    differs, missing = unwell(await check_broker(declared.settings()))
    assert "inequivalent arg" in differs
    assert f"delete {declared.name('plans')}" in differs
    assert f"missing: queue {declared.name('retry.60')} |" in missing

    findings = await check_broker(declared.settings(declare=False, retry_delays=(10,)))
    assert unwell(findings) == []
    assert [finding.verdict for finding in findings if "inequivalent" in finding.detail] == ["note"]


async def test_a_missing_input_exchange_is_named(declared):
    (problem,) = unwell(await check_broker(declared.settings(input_exchange=declared.name("absent"))))
    assert "BGPLAN_INPUT_EXCHANGE" in problem


async def test_a_wrong_password_is_told_from_a_silent_broker(broker):
    url = str(URL(broker.url).with_user("nobody").with_password("wrong"))
    refused, skipped = unwell(await check_broker(broker.settings(amqp_url=url)))
    assert "user or password" in refused
    assert skipped.startswith("skipped topology")

    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"amqp://127.0.0.1:{silent.getsockname()[1]}/"
        assert "no answer from" in unwell(await check_broker(broker.settings(amqp_url=url), seconds=0.2))[0]


@pytest.fixture
def own_node(private_broker):
    with BrokerClient(private_broker.url, "bgplan") as client:
        client.declare()
    return private_broker


async def test_an_alarm_and_missing_permissions_are_found(own_node):
    own_node.raise_memory_alarm()
    (blocked,) = unwell(await check_broker(Settings(amqp_url=own_node.url)))
    assert "memory or disk alarm" in blocked

    own_node.clear_memory_alarm()
    own_node.ctl("set_permissions", URL(own_node.url).user, "^$", "^$", ".*")
    configuring, writing = unwell(await check_broker(Settings(amqp_url=own_node.url)))
    assert "may not configure bgplan, bgplan.plans" in configuring
    assert "write permission" in writing
    assert unwell(await check_broker(Settings(amqp_url=own_node.url, declare=False))) == [writing]


async def test_a_store_that_cannot_be_written_gets_the_remedy_for_its_kind(tmp_path):
    (tmp_path / "file").touch()
    assert "writable" in unwell(await check_store(Settings(store_url=f"sqlite:///{tmp_path}/file/store")))[0]
    assert (
        "server runs" in unwell(await check_store(Settings(store_url=f"postgresql://127.0.0.1:{reserve_port()}/x")))[0]
    )
    assert [finding.verdict for finding in await check_store(Settings(store_url="none"))] == ["note"]


async def test_each_address_of_a_cluster_is_checked(declared):
    mistyped = f"amqp://127.0.0.1:{reserve_port()}{URL(declared.url).raw_path}"
    (problem,) = unwell(await check_broker(declared.settings(amqp_url=f"{declared.url},{mistyped}")))
    assert mistyped in problem


async def test_a_working_store_is_named_and_left_with_no_sample(store_url):
    works, *notes = await check_store(Settings(store_url=store_url))

    assert (works.verdict, store_url.rpartition("/")[2] in works.detail) == ("ok", True)
    assert any("fsync off" in note.detail for note in notes) == store_url.startswith("postgresql")  # as in all tests
    assert execute(store_url, select(schema.answers)) == []
