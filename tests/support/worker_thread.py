"""The worker inside the test's process, with a planner that does as the test says."""

import asyncio
import io
import json
import logging
from collections import Counter
from contextlib import asynccontextmanager

from bgplan.messages.plan import Plan, Provenance
from bgplan.planner.handler import Handled
from bgplan.service.log_format import json_formatter
from bgplan.service.worker import Worker
from bgplan.settings import Settings
from bgplan.store import open_store
from tests.support.loop_thread import LoopThread
from tests.support.waiting import PATIENCE, wait_until
from tests.support.worker_log import WorkerLog


def episode(episode_id, **fields):
    scene = {"scene_index": 1, "primary_location": "L1", "shots": [{"shot_index": 1, "description": "A kettle."}]}
    return {"episode_id": episode_id, "locations": [{"short_id": "L1", "label": "Kitchen"}], "scenes": [scene]} | fields


class ScriptedPlanner:
    """Waits while an episode's id is in `held`, then raises what `failures` has for it, or else plans it.

    It takes the place of the worker's Handler, and has no store.
    """

    def __init__(self, held=(), failures=None):
        self.held, self.failures = set(held), dict(failures or {})
        self.store = open_store(Settings(store_url="none"))
        self.outage = None  # Raised by probes.
        self.padding = 0  # Added to each plan, in bytes.
        self.started, self.finished = Counter(), Counter()
        self.in_flight = self.most_in_flight = 0

    async def probe(self):
        if self.outage:
            raise self.outage

    async def note_failure(self, body, letter):
        pass

    @asynccontextmanager
    async def handled(self, received):
        name = received.message.episode_id
        self.started[name] += 1
        self.in_flight += 1
        self.most_in_flight = max(self.most_in_flight, self.in_flight)
        try:
            while name in self.held:
                await asyncio.sleep(0.01)
        finally:
            self.in_flight -= 1
        if name in self.failures:
            raise self.failures[name]
        self.finished[name] += 1
        body = json.dumps({"episode_id": name}).encode() + b" " * self.padding
        plan = Plan.model_construct(
            episode_id=name,
            revision=received.message.revision,
            request_id=f"request-{name}",
            degraded=False,
            provenance=Provenance(judge="rules"),
        )
        yield Handled("planned", f"episode:{name}", plan, body)

    def wait_until_started(self, *names):
        wait_until(lambda: all(self.started[name] for name in names), describe=lambda: str(self.started))


class WorkerThread(WorkerLog):
    def __init__(self, settings, planner):
        self._thread = LoopThread()
        self._log = io.StringIO()
        self._handler = logging.StreamHandler(self._log)
        self._handler.setFormatter(json_formatter())
        self._handler.addFilter(lambda record: record.thread == self._thread.ident)
        logging.getLogger("bgplan").addHandler(self._handler)
        logging.getLogger("bgplan").setLevel(logging.INFO)
        self.planner = planner
        self._worker = self._thread.call(Worker, settings, planner)
        self._run = self._thread.start(self._worker.run())

    def __enter__(self):
        return self

    def __exit__(self, *_):
        try:
            self.stop()
            self.stop()
            self.join()
        finally:
            logging.getLogger("bgplan").removeHandler(self._handler)
            self._thread.close()

    @property
    def running(self):
        return not self._run.done()

    def output(self):
        return self._log.getvalue()

    def stop(self):
        self._thread.call(self._worker.stop)

    def join(self):
        self._run.result(60)

    def pause(self):
        """The cause for which it is not consuming, or None."""
        pause = self._worker.pause()
        return pause and pause.cause

    def wait_for_pause(self, cause, seconds=PATIENCE):
        wait_until(
            lambda: self.pause() == cause, seconds, describe=lambda: f"{self._worker.pause()}\n{self.output()[-4000:]}"
        )
