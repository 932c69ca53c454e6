import asyncio
import json
import socket
import threading
from contextlib import ExitStack

import pytest
from yarl import URL

from bgplan.messages.contracts import contract_problems
from tests.support import wire_faults
from tests.support.answers import sensible, stage_of
from tests.support.broker_client import BrokerClient
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import EXAMPLES, example, generated
from tests.support.ports import reserve_port
from tests.support.waiting import wait_until
from tests.support.worker_process import WorkerProcess, run_bgplan

KEY = "sk-not-for-the-logs"
CANARY = "zebracrossing"


@pytest.fixture
def broker(amqp_url, prefix):
    with BrokerClient(amqp_url, prefix) as client:
        client.declare()
        yield client


@pytest.fixture
def endpoint():
    with FakeEndpoint(sensible) as endpoint:
        yield endpoint


@pytest.fixture
def start_worker(amqp_url, prefix, endpoint):
    usual = {"amqp_url": amqp_url, "prefix": prefix, "openai_base_url": endpoint.url, "openai_api_key": KEY}
    with ExitStack() as workers:
        yield lambda **settings: workers.enter_context(WorkerProcess(**usual | {"probe_seconds": 0.1} | settings))


def test_submitted_episodes_become_plans_and_the_log_holds_no_secret_or_script(
    amqp_url, prefix, start_worker, tmp_path, monkeypatch
):
    marked = generated('1화 "%s" {x}')
    marked["scenes"][0]["text"] += f" {CANARY}"
    marked["scenes"][0]["shots"][0]["description"] += f" {CANARY}"
    (tmp_path / "marked.json").write_text(json.dumps(marked))
    (tmp_path / "bad.json").write_text(json.dumps(marked | {"episode_id": "bad", "revision": CANARY}))
    files = [EXAMPLES / "korean.json", tmp_path / "marked.json", tmp_path / "bad.json"]
    assert run_bgplan("submit", *files, amqp_url=amqp_url, prefix=prefix).returncode == 0
    monkeypatch.setenv("OPENAI_LOG", "debug")
    worker = start_worker(log_level="debug")

    with BrokerClient(amqp_url, prefix) as broker:
        plans = broker.take_episodes("plans", [example("korean")["episode_id"], marked["episode_id"]])
        assert broker.take("dead").json["reason"] == "invalid_episode"
    for plan in plans:
        assert contract_problems("plan_ready", plan.json) == []
        assert plan.properties.message_id == plan.json["request_id"]
        ids = {name: plan.json[name] for name in ("episode_id", "request_id")}
        worker.wait_for("plan_published", **ids)
        calls = worker.events("call_finished", attempt=1, episode_id=ids["episode_id"])
        assert {call["stage"] for call in calls} == {"classify", "plan", "dependency"}
        assert sum(call["output_tokens"] for call in calls) == plan.json["provenance"]["output_tokens"]
    assert not worker.events("call_finished", episode_id="bad")
    assert worker.http("/readyz") == (200, {"consuming": True})
    assert worker.http("/elsewhere")[0] == 404

    worker.terminate()
    assert worker.exit_code() == 0
    assert worker.events()[-1]["event"] == "worker_stopped"
    assert not [secret for secret in (KEY, CANARY, f":{URL(amqp_url).password}@") if secret in worker.output()]


LAST_ATTEMPT = {"x-bgplan-attempt": 4}


def test_each_kind_of_refusal_pauses_the_worker_and_dead_letters_nothing(broker, endpoint, start_worker):
    outages = {
        "out_of_credit": wire_faults.out_of_credit(),
        "key_rejected": wire_faults.http_error(401, "invalid_api_key", f"Incorrect API key provided: {KEY}"),
    }
    worker = start_worker()
    for cause, fault in outages.items():
        endpoint.outage = fault
        broker.submit(generated(cause), headers=LAST_ATTEMPT)
        worker.wait_for("brake_on", cause=cause)
        status, readiness = worker.http("/readyz")
        assert (status, readiness["cause"], worker.http("/healthz")[0]) == (503, cause, 200)
        assert KEY not in readiness["detail"]
        endpoint.outage = None
        assert broker.take("plans").json["episode_id"] == cause
    assert broker.ready("dead") == 0
    assert KEY not in worker.output()


def test_a_provider_that_hangs_pauses_the_worker_and_spends_no_attempt(broker, endpoint, start_worker):
    endpoint.outage = wire_faults.hang()
    broker.submit(generated("e1"), headers=LAST_ATTEMPT)
    # Nothing has to succeed within these deadlines, which a busy machine could miss.
    worker = start_worker(call_seconds=1, episode_seconds=2)

    worker.wait_for("episode_handed_back", why="outage")
    assert worker.http("/readyz")[1]["cause"] == "provider_down"
    assert broker.take("episodes").headers.items() >= LAST_ATTEMPT.items()


def test_sigterm_finishes_what_it_can_hands_back_the_rest_and_exits_0(broker, endpoint, start_worker):
    draining = threading.Event()

    async def answer(request):
        while "endless" in json.dumps(request) or not draining.is_set():
            await asyncio.sleep(0.01)
        return sensible(request)

    endpoint.answerer = answer
    broker.submit(generated("brief"))
    broker.submit(generated("endless"))
    worker = start_worker(drain_seconds=3600)
    worker.wait_for("episode_received", count=2)
    worker.terminate()
    worker.wait_for("drain_started", in_flight=2)
    assert worker.http("/readyz")[1]["cause"] == "draining"
    draining.set()
    worker.wait_for("plan_published", episode_id="brief")
    worker.terminate()

    assert worker.exit_code() == 0
    assert broker.take("episodes").json["episode_id"] == "endless"
    assert broker.ready("suspects") == 0


def test_after_sigkill_only_the_calls_in_flight_are_made_again_and_a_duplicate_makes_none(
    broker, endpoint, start_worker
):
    endpoint.answerer = lambda request: wire_faults.hang() if stage_of(request) == "dependency" else sensible(request)
    broker.submit(generated("e1"))
    with start_worker() as killed:
        killed.wait_for("stage_finished", stage="classify")
        killed.wait_for("stage_finished", stage="plan")
        wait_until(lambda: endpoint.in_flight)
    before = len(endpoint.calls)
    endpoint.answerer = sensible
    worker = start_worker()

    plan = broker.take("plans")
    assert {stage_of(request) for request in endpoint.calls[before:]} == {"dependency"}
    before = len(endpoint.requests)
    broker.submit(generated("e1"))
    assert broker.take("plans").body == plan.body
    assert len(endpoint.requests) == before
    worker.wait_for("plan_published", repeat=True)


def test_an_episode_that_kills_workers_is_dead_lettered_and_its_neighbours_are_planned(broker, endpoint, start_worker):
    workers, neighbours = [], ["before", "after"]

    def answer(request):
        if "poison" in json.dumps(request):
            workers[-1].wait_for("episode_received", count=3 if len(workers) == 1 else 1)
            workers[-1].process.kill()
        return wire_faults.hang() if len(workers) == 1 else sensible(request)

    endpoint.answerer = answer
    broker.submit(generated("before"))
    broker.submit(generated("poison"), headers={"x-bgplan-returns": 7})  # As if it had killed seven already.
    broker.submit(generated("after"))
    for _ in range(3):
        workers.append(start_worker())
        assert workers[-1].exit_code() == -9
    endpoint.answerer = sensible
    start_worker()

    letter = broker.take("dead").json
    assert (letter["episode_id"], letter["reason"]) == ("poison", "delivery_limit")
    broker.take_episodes("plans", neighbours)
    assert broker.ready("dead") == 0


def test_with_the_broker_away_the_worker_is_healthy_but_not_ready_and_exits_0(start_worker):
    worker = start_worker(amqp_url=f"amqp://planner:short@127.0.0.1:{reserve_port()}/")
    worker.wait_for("broker_unavailable")
    status, readiness = worker.http("/readyz")
    assert (status, readiness["cause"], worker.http("/healthz")[0]) == (503, "broker_unavailable", 200)

    worker.terminate()
    assert worker.exit_code() == 0
    assert worker.events("worker_stopped")
    assert "short" not in worker.output() + readiness["detail"]


def refusal_line(*args, **settings):
    done = run_bgplan(*args, **settings)
    [line] = done.stderr.decode().splitlines()
    assert done.returncode == 1
    assert b"hunter" not in done.stdout + done.stderr
    return line


def test_wrong_settings_stop_start_up_with_one_line(amqp_url, prefix):
    assert "OPENAI_API_KEY" in refusal_line("worker", amqp_url=amqp_url)
    assert "BGPLAN_AMQP_URL" in refusal_line("worker", judge="rules", amqp_url="amqp://me:hunter/2@127.0.0.1/")
    wrong_password = URL(amqp_url).with_password("hunter2")
    assert "password" in refusal_line("worker", judge="rules", amqp_url=wrong_password, prefix=prefix, http_port=0)
    assert "virtual host" in refusal_line("declare", amqp_url=URL(amqp_url).with_path("/nowhere"))
    assert "cannot reach" in refusal_line("declare", amqp_url=f"amqp://me:hunter2@127.0.0.1:{reserve_port()}/")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "BGPLAN_HTTP_PORT" in refusal_line("worker", judge="rules", amqp_url=amqp_url, http_port=port)


def test_help_and_version_load_no_heavy_library(monkeypatch):
    monkeypatch.setenv("PYTHONPROFILEIMPORTTIME", "1")
    done = run_bgplan("--version")

    assert done.stdout.startswith(b"bgplan 0.")
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "typer" in imported
    assert not imported & {"openai", "aio_pika", "jsonschema", "redis"}
