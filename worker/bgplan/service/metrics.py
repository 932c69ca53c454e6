"""/metrics. What has happened is counted from log events; what is so now is read from the worker at each scrape."""

import logging
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from itertools import product
from typing import Any, get_args

from prometheus_client import (
    CollectorRegistry,
    Counter,
    Gauge,
    Histogram,
    ProcessCollector,
    disable_created_metrics,
    generate_latest,
)
from prometheus_client.metrics import MetricWrapperBase

from bgplan.failures import OutageCause, WaitCause
from bgplan.llm.calls import CALL_OUTCOMES
from bgplan.logs import log
from bgplan.messages.dead_letter import Reason
from bgplan.messages.plan import STAGES
from bgplan.service.worker import Worker

Event = Mapping[str, Any]

_EPISODE_OUTCOMES = ("planned", "degraded", "repeat", "retried", "returned", "dead_lettered")
_CALL_STAGES = (*STAGES, "probe")
_TOKEN_KINDS = ("input", "output", "cached")
_STORE_KINDS = ("answer", "plan", "previous_plan")
_IMAGE_KINDS = ("new", "kept", "reused")
_CORRECTIONS_OUTCOMES = ("applied", "repeat", "dead_lettered")
_REPLAN_OUTCOMES = ("planned", "unchanged", "dead_lettered")
# Up to the default deadlines of a call, and of a held delivery.
_CALL_BUCKETS = (0.25, 0.5, 1, 2, 4, 8, 15, 30, 60, 120, 300)
_EPISODE_BUCKETS = (0.1, *_CALL_BUCKETS, 600, 1200, 1800)


class Metrics:
    def __init__(self, worker: Worker) -> None:
        disable_created_metrics()  # type: ignore[no-untyped-call]  # They would double the number of series.
        self.registry = CollectorRegistry()
        ProcessCollector(registry=self.registry)
        self._measure_state(worker)

        self._episodes = self._counter("episodes", "Deliveries, by how they ended.", outcome=_EPISODE_OUTCOMES)
        self._dead_letters = self._counter("dead_letters", "Dead letters published.", reason=get_args(Reason))
        self._calls = self._counter("calls", "HTTP calls to the model.", stage=_CALL_STAGES, outcome=CALL_OUTCOMES)
        self._tokens = self._counter("tokens", "Cached ones are part of input.", stage=_CALL_STAGES, kind=_TOKEN_KINDS)
        self._repairs = self._counter("repairs", "Items asked again.", stage=STAGES)
        self._defaults = self._counter("defaults", "Shots touched by a defaulted item.", stage=STAGES)
        self._store_hits = self._counter("store_hits", "Entries found in the store.", kind=_STORE_KINDS)
        self._store_errors = self._counter("store_errors", "Failed reads and writes of the store.")
        self._images = self._counter("images", "The bills of newly made plans.", kind=_IMAGE_KINDS)
        self._corrections = self._counter("corrections", "Corrections messages.", outcome=_CORRECTIONS_OUTCOMES)
        self._waited = self._counter("waiting_seconds", "Its rate is the messages waiting.", cause=get_args(WaitCause))
        self._replans = self._counter("replans", "Episodes planned again for their series.", outcome=_REPLAN_OUTCOMES)
        self._episode_seconds = self._histogram("episode", "From delivery to a newly made plan.", _EPISODE_BUCKETS)
        self._stage_seconds = self._histogram("stage", "One stage of one episode.", _EPISODE_BUCKETS, stage=STAGES)
        self._call_seconds = self._histogram("call", "One HTTP call to the model.", _CALL_BUCKETS, stage=_CALL_STAGES)
        self._calls_in_flight = self._gauge("calls_in_flight", "HTTP calls to the model that are under way.")

    def scrape(self) -> bytes:
        return generate_latest(self.registry)

    @contextmanager
    def counting(self) -> Iterator[None]:
        """The logger must pass every level: BGPLAN_LOG_LEVEL is applied by the handler that writes."""
        listener = _Listener(self._count)
        logging.getLogger("bgplan").addHandler(listener)
        try:
            yield
        finally:
            logging.getLogger("bgplan").removeHandler(listener)

    def _count(self, event: Event) -> None:
        self._count_ending(event)
        self._count_planning(event)
        self._count_memory(event)
        self._count_replanning(event)

    def _count_ending(self, event: Event) -> None:
        match event["event"]:
            case "plan_published" if event["repeat"]:
                self._episodes.labels("repeat").inc()
                self._store_hits.labels("plan").inc()
            case "plan_published":
                self._episodes.labels("degraded" if event["degraded"] else "planned").inc()
                if event["message"] != "outbox":
                    self._episode_seconds.observe(event["seconds"])
            case "episode_dead_lettered":
                self._episodes.labels("dead_lettered").inc()
                self._dead_letters.labels(event["reason"]).inc()
            case "retry_scheduled":
                self._episodes.labels("retried").inc()
            case "episode_handed_back" | "episode_rejected":
                self._episodes.labels("returned").inc()
            # At "publish" only the ack failed, and the event of what was published follows.
            case "delivery_lost" if event["stage"] != "publish":
                self._episodes.labels("returned").inc()

    def _count_planning(self, event: Event) -> None:
        match event["event"]:
            case "call_started":
                self._calls_in_flight.inc()
            case "call_finished":
                self._count_call(event)
            case "stage_finished":
                self._stage_seconds.labels(event["stage"]).observe(event["seconds"])
            case "items_asked_again":
                self._repairs.labels(event["stage"]).inc(event["items"])
            case "items_defaulted":
                self._defaults.labels(event["stage"]).inc(event["shots"])
            case "answer_reused":
                self._store_hits.labels("answer").inc()
            case "previous_plan_found":
                self._store_hits.labels("previous_plan").inc()
            case "store_failed":
                self._store_errors.inc(event["failures"])

    def _count_memory(self, event: Event) -> None:
        match event["event"]:
            case "plan_published":
                if event["message"] == "corrections":
                    self._corrections.labels("repeat" if event["repeat"] else "applied").inc()
                for kind in () if event["repeat"] else _IMAGE_KINDS:
                    self._images.labels(kind).inc(event[f"{kind}_images"])
            case "episode_dead_lettered" if event["message"] == "corrections":
                self._corrections.labels("dead_lettered").inc()
            case "wait_measured":
                self._waited.labels(event["cause"]).inc(event["seconds"])

    def _count_replanning(self, event: Event) -> None:
        match event["event"]:
            case "plan_published" if event["message"] == "replan":
                self._replans.labels("planned").inc()
            case "replan_unchanged":
                self._replans.labels("unchanged").inc()
            case "episode_dead_lettered" if event["message"] == "replan":
                self._replans.labels("dead_lettered").inc()

    def _count_call(self, event: Event) -> None:
        self._calls_in_flight.dec()
        self._calls.labels(event["stage"], event["outcome"]).inc()
        self._call_seconds.labels(event["stage"]).observe(event["seconds"])
        for kind in _TOKEN_KINDS:
            self._tokens.labels(event["stage"], kind).inc(event[f"{kind}_tokens"])

    def _measure_state(self, worker: Worker) -> None:
        def braked_by(cause: OutageCause) -> Callable[[], float]:
            return lambda: (outage := worker.outage) is not None and outage.cause == cause

        self._gauge("episodes_in_flight", "Deliveries that the worker holds.").set_function(lambda: worker.in_flight)
        self._gauge("consuming", "1 while /readyz answers 200.").set_function(lambda: worker.pause() is None)
        self._gauge("episodes_out_of_date", "In the whole store.").set_function(lambda: worker.backlog.out_of_date)
        self._gauge("episodes_stuck", "Out of date, and needing a person.").set_function(lambda: worker.backlog.stuck)
        self._gauge("plans_unpublished", "Kept, and not confirmed.").set_function(lambda: worker.backlog.unpublished)
        brake = self._gauge("brake_on", "1 for the cause of the provider's or store's outage, while it lasts.", "cause")
        for cause in get_args(OutageCause):
            brake.labels(cause).set_function(braked_by(cause))

    def _gauge(self, name: str, meaning: str, *labels: str) -> Gauge:
        return Gauge(f"bgplan_{name}", meaning, labels, registry=self.registry)

    def _counter(self, name: str, meaning: str, **labels: tuple[str, ...]) -> Counter:
        counter = Counter(f"bgplan_{name}_total", meaning, labels, registry=self.registry)
        _start_at_zero(counter, labels)
        return counter

    def _histogram(self, name: str, meaning: str, buckets: tuple[float, ...], **labels: tuple[str, ...]) -> Histogram:
        histogram = Histogram(f"bgplan_{name}_seconds", meaning, labels, registry=self.registry, buckets=buckets)
        _start_at_zero(histogram, labels)
        return histogram


def _start_at_zero(metric: MetricWrapperBase, labels: Mapping[str, tuple[str, ...]]) -> None:
    """Prometheus sees no increase in a series that first appears at 1, so an alert would miss the first case."""
    if labels:
        for values in product(*labels.values()):
            metric.labels(*values)


class _Listener(logging.Handler):
    def __init__(self, count: Callable[[Event], None]) -> None:
        super().__init__()
        self._count = count

    def emit(self, record: logging.LogRecord) -> None:
        if not isinstance(record.msg, dict):
            return
        try:
            self._count(record.msg)
        except Exception:  # It would surface in whoever logged, and cost an episode.
            log.exception("unexpected_error", stage="metrics")
