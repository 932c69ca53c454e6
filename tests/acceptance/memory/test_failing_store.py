"""A store that fails pauses the worker with its cause. After the repair nothing is missing."""

import resource
from contextlib import contextmanager
from pathlib import Path

import pytest
from sqlalchemy import insert

from bgplan.store import schema
from tests.support.episodes import edited, generated
from tests.support.stores import execute, first_page_of, overwrite
from tests.support.studio import running_studio
from tests.support.waiting import wait_until

REDO = {"do": "redo", "id": "S1_Shot1"}
JUNK = b"\xa5" * 512


def file_of(studio):
    return Path(studio.store_url.removeprefix("sqlite:///"))


@contextmanager
def full_disk(studio):
    """A limit on the size of the worker's files stands in for it, since a test can't mount a small one."""
    ballast = insert(schema.answers).values(key="ballast", expires_at=2e10, body=bytes(4 * 2**20))
    execute(studio.store_url, ballast)  # It uses up the file's free pages, and leaves the log room under the limit.
    process = studio.workers[0].process.pid
    before = resource.prlimit(process, resource.RLIMIT_FSIZE)
    resource.prlimit(process, resource.RLIMIT_FSIZE, (file_of(studio).stat().st_size, before[1]))
    yield "full"
    resource.prlimit(process, resource.RLIMIT_FSIZE, before)


@contextmanager
def read_only_file(studio):
    """By the write version in its header, which binds root too."""
    before = overwrite(file_of(studio), 18, b"\x03")
    yield "read-only"
    overwrite(file_of(studio), 18, before)


@contextmanager
def damaged_page(studio):
    offset = first_page_of(studio.store_url, schema.episodes)
    before = overwrite(file_of(studio), offset, JUNK)
    yield "damaged"
    for command in ("status", "doctor"):
        result = studio.run(command, judge="rules")
        assert (result.exit_code, "the file is damaged" in result.output) == (1, True)
    assert overwrite(file_of(studio), offset, before) == JUNK


@contextmanager
def missing_file(studio):
    away = file_of(studio).rename(file_of(studio).with_suffix(".away"))
    yield "missing"
    assert not file_of(studio).exists()
    away.rename(file_of(studio))


@contextmanager
def stopped_server(server):
    server.stop()
    yield "refused"
    server.start()


@contextmanager
def read_only_server(server):
    server.config.append("default_transaction_read_only = on")
    server.restart()
    yield "read-only"
    server.config.pop()
    server.restart()


@contextmanager
def damaged_server_page(server):
    [(path,)] = server.execute(f"SELECT pg_relation_filepath('{schema.episodes.name}')", "bgplan")
    server.stop()
    before = overwrite(server.data / path, 0, JUNK)
    server.start()
    yield "invalid page"
    server.stop()
    overwrite(server.data / path, 0, before)
    server.start()


def live_through(studio, faults):
    worker, episode = studio.start(), generated("old")
    latest = studio.corrected(studio.planned(episode), REDO)
    for count, fault in enumerate(faults):
        studio.plans_once_settled()
        with fault as cause:
            studio.broker.submit(edited(episode, revision=count + 2))
            studio.broker.submit(generated(f"new{count}", shots=30))

            def is_paused_for_it():
                status, body = worker.http("/readyz")
                return status == 503 and body["cause"] == "store_unavailable" and cause in body["detail"]

            wait_until(is_paused_for_it, describe=lambda: worker.output()[-3000:])
            assert f"new{count}" not in {event["episode_id"] for event in worker.events("plan_published")}

        studio.broker.take_episodes("plans", ["old", f"new{count}"])
        before, latest = latest, studio.stored("old")
        assert (latest.revision, latest.images.new, len(latest.corrections)) == (count + 2, 1, 1), cause
        assert latest.provenance.carried_from == before.request_id
    assert {event["attempt"] for event in worker.events("plan_published") if "attempt" in event} == {1}
    assert studio.broker.get("dead") is None


@pytest.mark.parametrize("store_url", ["sqlite"], indirect=True)
def test_sqlite_on_a_full_disk_read_only_damaged_or_missing(studio):
    live_through(studio, [fault(studio) for fault in (full_disk, read_only_file, damaged_page, missing_file)])


def test_postgresql_stopped_read_only_or_damaged(amqp_url, prefix, private_postgresql):
    with running_studio(amqp_url, prefix, private_postgresql.url) as studio:
        studio.broker.declare()
        faults = (stopped_server, read_only_server, damaged_server_page)
        live_through(studio, [fault(private_postgresql) for fault in faults])


def test_a_worker_waits_for_its_store_at_start_and_publishes_no_plan_that_it_could_not_keep(
    amqp_url, prefix, private_postgresql
):
    with running_studio(amqp_url, prefix, private_postgresql.url) as studio:
        studio.broker.declare()
        studio.broker.submit(generated("e1"))
        studio.held.add("")
        with stopped_server(private_postgresql):
            worker = studio.launch(probe_seconds=2)
            worker.wait_for("brake_on", cause="store_unavailable")
            assert (studio.broker.consumers("episodes"), studio.endpoint.calls) == (0, [])
            assert 'bgplan_brake_on{cause="store_unavailable"} 1.0' in worker.http("/metrics")[1]
            assert private_postgresql.password not in worker.output()

        wait_until(lambda: studio.endpoint.in_flight)
        with stopped_server(private_postgresql):
            studio.held.clear()
            worker.wait_for("episode_handed_back", why="outage")
            assert studio.broker.get("plans") is None

        assert studio.next_plan() == studio.stored("e1")
