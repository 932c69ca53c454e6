import asyncio
import base64
import threading

import pytest

from bgplan.failures import AttemptFailed, EpisodeFailed, MustWait
from bgplan.messages.contracts import contract_problems
from bgplan.messages.dead_letter import Problem
from bgplan.messages.reading import read_message
from tests.support.waiting import PATIENCE, wait_until
from tests.support.worker_thread import ScriptedPlanner, episode

TRACEPARENT = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01"
TRACE = {"correlation_id": "order-7", "headers": {"traceparent": TRACEPARENT, "x-studio": "north"}}


def test_a_plan_is_queued_announced_and_traced_and_its_episode_acked(broker, start_worker):
    broker.listen("listener", "plan.ready")
    broker.submit(episode("e1"), **TRACE)
    worker = start_worker()

    for plan in (broker.take("plans"), broker.take("listener")):
        assert plan.json == {"episode_id": "e1"}
        properties = plan.properties
        assert (properties.message_id, properties.correlation_id) == ("request-e1", "order-7")
        assert (properties.delivery_mode, properties.content_type) == (2, "application/json")
        assert plan.headers["traceparent"] == TRACEPARENT
        assert "x-studio" not in plan.headers
    traced = {"episode_id": "e1", "correlation_id": "order-7", "traceparent": TRACEPARENT}
    worker.wait_for("episode_received", attempt=1, stage="input", **traced)
    assert "seconds" in worker.wait_for("plan_published", request_id="request-e1", attempt=1, stage="publish", **traced)
    worker.stop()
    worker.join()
    assert not worker.events("delivery_lost")
    assert [broker.ready(queue) for queue in ("episodes", "suspects", "plans", "dead")] == [0, 0, 0, 0]


def test_a_bad_episode_is_dead_lettered_whole_with_its_paths_and_is_not_planned(broker, start_worker):
    broker.listen("listener", "plan.dead")
    original = b'{"episode_id": "e1", "revision": 4, "locations": [{"short_id": "L1"}], "scenes": []}'
    broker.submit(original, **TRACE)
    worker = start_worker()

    dead = broker.take("dead")
    letter = dead.json
    assert contract_problems("dead_letter", letter) == []
    assert (letter["episode_id"], letter["revision"], letter["attempts"]) == ("e1", 4, 1)
    assert (letter["reason"], letter["stage"]) == ("invalid_episode", "input")
    assert [error["path"] for error in letter["errors"]] == ["$.locations[0].label"]
    assert base64.b64decode(letter.pop("original_base64")) == original
    assert (dead.properties.correlation_id, dead.headers["traceparent"]) == ("order-7", TRACEPARENT)
    assert broker.take("listener").json == letter
    worker.wait_for("episode_dead_lettered", episode_id="e1", reason="invalid_episode", paths=["$.locations[0].label"])
    assert not worker.planner.started


def test_a_failed_attempt_waits_in_the_broker_holding_no_slot_and_the_last_is_dead_lettered(broker, start_worker):
    planner = ScriptedPlanner(failures={"flaky": AttemptFailed("plan", "it kept failing")})
    broker.submit(episode("flaky"), expiration="600000", **TRACE)
    broker.submit(episode("good"))
    worker = start_worker(planner, retry_delays=(1, 3600), max_episodes=1)

    assert broker.take("plans").json["episode_id"] == "good"
    worker.wait_for("retry_scheduled", attempt=1, delay_seconds=1, stage="plan")
    waiting = broker.take("retry.3600")
    assert waiting.headers["x-bgplan-attempt"] == 3
    assert (waiting.properties.correlation_id, waiting.properties.expiration) == ("order-7", None)

    broker.put("episodes", waiting.body, headers=waiting.headers)
    letter = broker.take("dead").json
    assert (letter["reason"], letter["stage"], letter["attempts"]) == ("retries_exhausted", "plan", 3)
    assert (letter["episode_id"], letter["errors"][0]["message"]) == ("flaky", "it kept failing")
    assert planner.started["flaky"] == 3


def test_an_attempt_that_is_not_spent_is_made_again_however_often(broker, start_worker):
    planner = ScriptedPlanner(failures={"slow": AttemptFailed("worker", "out of time", spent=False)})
    broker.submit(episode("slow"))
    worker = start_worker(planner)

    worker.wait_for("episode_handed_back", count=4, why="unfinished")
    planner.failures = {}

    assert broker.take("plans").json["episode_id"] == "slow"
    assert {event["attempt"] for event in worker.events("episode_received")} == {1}


def test_a_wait_spends_no_attempt_and_is_far_shorter_than_the_retry_queues_delay(broker, start_worker):
    planner = ScriptedPlanner(failures={"e1": MustWait("lease")})
    broker.submit(episode("e1"), headers={"x-bgplan-wait": '{"cause": 7'})
    worker = start_worker(planner, retry_delays=(3600,))

    wait_until(lambda: planner.started["e1"] > 3)
    planner.failures = {}

    assert worker.wait_for("plan_published")["attempt"] == 1
    assert len(worker.events("episode_received")) == 1


def test_corrections_from_any_publisher_are_urgent_once_a_worker_has_seen_them(broker, start_worker):
    corrections = {"episode_id": "e1", "based_on": "abc", "corrections": [{"do": "rejudge"}]}
    broker.publish(broker.prefix, "episode.corrected", corrections)
    start_worker(ScriptedPlanner(failures={"e1": AttemptFailed("plan", "failed")}), retry_delays=(3600,)).wait_for(
        "retry_scheduled"
    )

    assert broker.take("retry.3600").properties.priority == 9


@pytest.mark.parametrize("error", [KeyError, TimeoutError, asyncio.CancelledError])
def test_a_bug_gives_internal_error_and_a_traceback_without_its_text(broker, start_worker, error):
    broker.submit(episode("e1"))
    worker = start_worker(ScriptedPlanner(failures={"e1": error("the butler did it")}))

    letter = broker.take("dead").json
    assert (letter["reason"], letter["episode_id"]) == ("internal_error", "e1")
    logged = worker.wait_for("unexpected_error", episode_id="e1", error_type=error.__name__)
    assert logged["traceback"][-1].endswith("in handled")
    assert "butler" not in worker.output() + str(letter["errors"])


def test_a_dead_letter_arrives_however_many_and_long_its_errors(broker, start_worker):
    errors = [Problem.model_construct(path="$.x" * 5000, message="\ud800" + "가" * 20_000)] * 1000
    broker.submit(episode("e1"))
    start_worker(ScriptedPlanner(failures={"e1": EpisodeFailed("model_output_invalid", "plan", errors)}))

    letter = broker.take("dead").json
    assert (letter["reason"], len(letter["errors"])) == ("model_output_invalid", 100)


def test_an_original_too_large_to_wrap_arrives_as_it_came_with_the_reason_in_headers(broker, start_worker):
    original = b"x" * (13 << 20)
    broker.submit(original)
    start_worker()

    dead = broker.take("dead")
    assert dead.headers["x-bgplan-reason"] == "too_large"
    assert dead.body == original


def test_a_worker_fills_its_slots_and_leaves_the_rest_of_a_backlog_to_others(broker, start_worker):
    names = [f"e{number}" for number in range(8)]
    for name in names:
        broker.submit(episode(name))
    first, second = ScriptedPlanner(held=names), ScriptedPlanner()
    start_worker(first, max_episodes=3)
    wait_until(lambda: first.in_flight == 3)
    start_worker(second, max_episodes=3)

    broker.take_episodes("plans", set(names) - set(first.started))
    assert (len(first.started), len(second.finished)) == (3, 5)


def test_reading_a_large_episode_stalls_neither_heartbeats_nor_other_episodes(broker, start_worker, monkeypatch):
    reading, other_planned = threading.Event(), threading.Event()

    def read_slowly(body):
        if b"large" in body:
            reading.set()
            other_planned.wait(2 * PATIENCE)  # longer than we wait for the small one
        return read_message(body)

    monkeypatch.setattr("bgplan.planner.handler.read_message", read_slowly)
    broker.submit(episode("large"))
    start_worker()
    wait_until(reading.is_set)
    broker.submit(episode("small"))

    assert broker.take("plans").json["episode_id"] == "small"
    other_planned.set()
    assert broker.take("plans").json["episode_id"] == "large"


def test_large_episodes_take_turns_by_their_bytes_and_a_small_one_passes_them(broker, start_worker):
    paddings = {"first": "x" * 900_000, "many arrays": [[]] * 50_000, "last": "x" * 900_000, "small": ""}
    worker = start_worker(planner := ScriptedPlanner(held=paddings), max_bytes=2_000_000)
    for name, padding in paddings.items():
        broker.submit(episode(name, padding=padding))

    planner.wait_until_started("first", "small")
    planner.held.remove("small")
    worker.wait_for("plan_published", episode_id="small")
    for name, so_far in (("first", 2), ("many arrays", 3), ("last", 4)):
        planner.wait_until_started(name)
        assert len(planner.started) == so_far
        planner.held.remove(name)
    broker.take_episodes("plans", paddings)


def test_checking_for_a_quorum_makes_no_suspect_and_takes_no_more_than_the_prefetch(broker, start_worker, monkeypatch):
    monkeypatch.setattr("bgplan.broker.consumer.QUORUM_CHECK_SECONDS", 0.001)
    worker = start_worker(planner := ScriptedPlanner(held=["held 1", "held 2"]), max_episodes=2)
    for number in range(40):
        broker.submit(episode(f"e{number}"))
        worker.wait_for("plan_published", episode_id=f"e{number}")
    assert {event["queue"] for event in worker.events("episode_received")} == {broker.name("episodes")}

    for name in planner.held:
        broker.submit(episode(name))
        planner.wait_until_started(name)
    for number in range(20):
        broker.submit(episode(f"later {number}"))
    assert broker.ready("episodes") >= 18  # A check may have been under way as the held ones came.
