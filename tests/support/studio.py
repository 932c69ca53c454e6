"""Real workers, a broker and a store, as a studio runs them."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from typer.testing import CliRunner

from bgplan import Plan
from bgplan.commands import app
from tests.support.answers import rewording, sensible
from tests.support.broker_client import BrokerClient
from tests.support.endpoint import FakeEndpoint
from tests.support.stores import expire_leases
from tests.support.waiting import PATIENCE, wait_until
from tests.support.worker_process import WorkerProcess, environment


class Studio:
    """Worker processes on one broker and store. Their model never words an answer the same way twice."""

    def __init__(self, stack, broker, store_url):
        self.broker, self.workers, self.answerer = broker, [], rewording(sensible)
        self.held = set()  # A call that holds one of these texts gets no answer yet.
        self.endpoint = stack.enter_context(FakeEndpoint(self._answer))
        self.store_url, self._stack = store_url, stack
        self._settings = {"amqp_url": broker.url, "prefix": broker.prefix, "store_url": store_url}

    async def _answer(self, request):
        while any(text in request["messages"][-1]["content"] for text in self.held):
            await asyncio.sleep(0.01)
        return self.answerer(request)

    def launch(self, **settings):
        settings = self._settings | {"openai_base_url": self.endpoint.url, "probe_seconds": 0.1} | settings
        self.workers.append(self._stack.enter_context(WorkerProcess(**settings)))
        return self.workers[-1]

    def start(self, count=1, **settings):
        started = [self.launch(**settings) for _ in range(count)]
        for worker in started:
            worker.wait_until_consuming()
        return started[0]

    def kill_all(self):
        """Their leases run out at once, so that no test waits for that."""
        for worker in self.workers:
            worker.kill()
        self.workers = []
        expire_leases(self.store_url)

    def events(self, name, **fields):
        return [event for worker in self.workers for event in worker.events(name, **fields)]

    def next_plan(self, seconds=PATIENCE):
        return Plan.model_validate_json(self.broker.take("plans", seconds=seconds).body)

    def planned(self, episode):
        self.broker.submit(episode)
        return self.next_plan()

    def correct(self, message):
        self.broker.publish(self.broker.prefix, "episode.corrected", message)

    def corrected(self, plan, *corrections):
        self.correct({"episode_id": plan.episode_id, "based_on": plan.request_id, "corrections": corrections})
        return self.next_plan()

    def run(self, *args, **settings):
        env = environment(**self._settings | {"openai_base_url": self.endpoint.url} | settings)
        with ThreadPoolExecutor(1) as thread:  # Playwright keeps a loop running in this one.
            return thread.submit(
                CliRunner().invoke, app, list(map(str, args)), env=env, catch_exceptions=False
            ).result()

    def status(self):
        return {found["episode_id"]: found for found in json.loads(self.run("status", "--json").stdout)}

    def plans_once_settled(self):
        """All that were published, repeats included, by the time when the store has nothing left to do."""

        def is_settled():
            listed = self.status().values()
            busy = [found for found in listed if found["planning"] or found["waiting"] or found["unpublished"]]
            return not busy and all(found["stuck"] or not found["out_of_date"] for found in listed)

        wait_until(is_settled, describe=lambda: self.run("status").output)
        return [Plan.model_validate_json(message.body) for message in self.broker.take_all("plans")]

    def stored(self, episode_id, **settings):
        return Plan.model_validate_json(self.run("status", episode_id, "--plan", **settings).stdout_bytes)


@contextmanager
def running_studio(amqp_url, prefix, store_url):
    with ExitStack() as stack:
        yield Studio(stack, stack.enter_context(BrokerClient(amqp_url, prefix)), store_url)
