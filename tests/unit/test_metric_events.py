"""The events that tests/acceptance/test_metrics.py does not provoke."""

import logging
from types import SimpleNamespace

import pytest

from bgplan.logs import log
from bgplan.service.metrics import Metrics
from bgplan.store.backlog import Backlog


@pytest.fixture
def value_of(caplog):
    caplog.set_level(logging.DEBUG, "bgplan")
    metrics = Metrics(SimpleNamespace(in_flight=0, outage=None, backlog=Backlog(), pause=lambda: None))
    with metrics.counting():
        yield lambda name, **labels: metrics.registry.get_sample_value(f"bgplan_{name}", labels)


@pytest.mark.parametrize(
    ("event", "stage", "outcome", "count"),
    [
        ("retry_scheduled", "plan", "retried", 1),
        ("episode_rejected", "publish", "returned", 1),
        ("delivery_lost", "worker", "returned", 1),
        ("delivery_lost", "publish", "returned", 0),
    ],
)
def test_a_delivery_is_counted_once_by_its_ending(value_of, event, stage, outcome, count):
    log.warning(event, stage=stage)
    assert value_of("episodes_total", outcome=outcome) == count


def test_images_are_counted_once_and_corrections_by_their_outcome(value_of):
    bill = {"new_images": 1, "kept_images": 2, "reused_images": 3, "degraded": False, "seconds": 1}
    for message, repeat in (("episode", False), ("corrections", False), ("corrections", True)):
        log.info("plan_published", message=message, repeat=repeat, **bill)
    for message in ("episode", "corrections"):
        log.error("episode_dead_lettered", message=message, reason="invalid_episode")

    assert [value_of("images_total", kind=kind) for kind in ("new", "kept", "reused")] == [2, 4, 6]
    assert {value_of("corrections_total", outcome=outcome) for outcome in ("applied", "repeat", "dead_lettered")} == {1}


def test_replanning_is_counted_by_its_outcome(value_of):
    bill = {"new_images": 1, "kept_images": 2, "reused_images": 3, "degraded": False, "seconds": 1, "repeat": False}
    for message in ("replan", "outbox"):
        log.info("plan_published", message=message, **bill)
    log.info("replan_unchanged")
    log.error("episode_dead_lettered", message="replan", reason="model_refused")

    assert {value_of("replans_total", outcome=outcome) for outcome in ("planned", "unchanged", "dead_lettered")} == {1}
    assert (value_of("episodes_total", outcome="planned"), value_of("episode_seconds_count")) == (2, 1)


def test_each_failure_of_the_store_is_counted(value_of):
    log.warning("store_failed", failures=1)
    assert value_of("store_errors_total") == 1


def test_an_event_that_cannot_be_counted_is_reported_and_does_not_fail_its_caller(value_of, caplog):
    log.info("plan_published")
    assert [record.msg["stage"] for record in caplog.records if record.msg["event"] == "unexpected_error"] == [
        "metrics"
    ]
