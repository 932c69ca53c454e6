"""bgplan doctor as a process."""

import re

from tests.support import wire_faults
from tests.support.broker_client import BrokerClient
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import generated
from tests.support.ports import reserve_port
from tests.support.worker_process import run_bgplan


def verdicts(result):
    return re.findall(r"^(\w+) +(\w+)", result.stdout.decode(), re.MULTILINE)


def test_a_sound_set_up_passes_and_a_waiting_episode_is_left_alone(amqp_url, prefix):
    with BrokerClient(amqp_url, prefix) as broker, FakeEndpoint(None) as endpoint:
        broker.declare()
        broker.listen("everything", "#")
        broker.put("episodes", generated("waiting"))
        result = run_bgplan("doctor", amqp_url=amqp_url, prefix=prefix, openai_base_url=endpoint.url)
        assert [broker.ready(queue) for queue in ("episodes", "suspects", "plans", "everything")] == [1, 0, 0, 0]
    subjects = ("settings", "broker", "topology", "publishing", "store", "endpoint")
    assert verdicts(result) == [("ok", subject) for subject in subjects], result
    assert (result.returncode, result.stderr) == (0, b"")


def test_every_failure_is_shown_with_its_remedy_and_without_a_secret(monkeypatch):
    monkeypatch.setenv("OPENAI_LOG", "debug")
    with FakeEndpoint(None) as endpoint:
        endpoint.outage = wire_faults.http_error(401, message="Wrong key: hush-key, or gate: hush-gate")
        result = run_bgplan(
            "doctor",
            max_calls="many",
            amqp_uri="amqp://user:hush1@127.0.0.1/",
            amqp_url=f"amqp://user:hush2@127.0.0.1:{reserve_port()}/",
            store_url=f"postgresql://user:hush3@127.0.0.1:{reserve_port()}/bgplan",
            openai_base_url=endpoint.url,
            openai_api_key="hush-key",
            extra_headers='{"X-Gate": "hush-gate"}',
        )
    assert verdicts(result) == [
        *[("FAILED", subject) for subject in ("settings", "settings", "broker")],
        ("skipped", "topology"),
        *[("FAILED", subject) for subject in ("store", "endpoint")],
    ], result
    assert len(re.findall(rb"^FAILED.*\n +\S", result.stdout, re.MULTILINE)) == 5
    assert (result.returncode, result.stderr) == (1, b"")
    assert b"hush" not in result.stdout
