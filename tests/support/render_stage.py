"""examples/consumer.py as a process, and the run of a series that it must survive."""

import asyncio
import json
import re
import sys
from contextlib import contextmanager

from bgplan.images import open_image_store
from tests.support.broker_client import BrokerClient
from tests.support.daemon import Daemon
from tests.support.episodes import EXAMPLES
from tests.support.image_model import MODEL, FakeImageModel, error
from tests.support.waiting import wait_until
from tests.support.worker_process import WorkerProcess, environment

CONSUMER = EXAMPLES.parent / "consumer.py"
SERIES = [EXAMPLES.parent / f"series/summit_{number}.json" for number in (1, 2)]
BEFORE_THE_KILL = 12  # images


@contextmanager
def consuming(log, env, *arguments):
    with Daemon([sys.executable, "-u", CONSUMER, *arguments], log, env) as consumer:
        yield consumer


def outcomes(consumer):
    return re.findall(r"revision (\d+): (\w+)$", consumer.output(), re.MULTILINE)


def planned_series(broker):
    """Leaves the plans in their queue."""
    broker.declare()
    broker.listen("listener", "plan.ready")
    episodes = [json.loads(path.read_bytes()) for path in SERIES]
    with WorkerProcess(amqp_url=broker.url, prefix=broker.prefix, judge="rules", max_episodes=1):
        for episode in episodes:
            broker.submit(episode)
        return [broker.take("listener").json for _ in episodes]


def check_a_series_with_a_refusal_and_a_kill(amqp_url, prefix, tmp_path, url, variables):
    store = open_image_store(url)
    with BrokerClient(amqp_url, prefix) as broker, FakeImageModel() as model:
        plans = planned_series(broker)
        jobs = {job["fingerprint"]: job for plan in plans[::-1] for job in plan["render_jobs"][::-1]}
        drawn = {fingerprint for fingerprint, job in jobs.items() if not job.get("svg")}
        # A shot that another is built on.
        needed = {need for job in plans[0]["render_jobs"] for need in job["needs"]}
        refused = next(job for job in plans[0]["render_jobs"] if job["kind"] == "shot" and job["id"] in needed)

        def refusing(asked):
            return error(400, "moderation_blocked") if refused["description"] in asked.prompt else None

        async def stalling(asked):
            return await asyncio.Event().wait() if len(model.paid) >= BEFORE_THE_KILL else refusing(asked)

        env = environment(amqp_url=amqp_url, prefix=prefix) | model.environment | variables
        model.gate = stalling
        with consuming(tmp_path / "log", env, url, "--model", MODEL) as consumer:
            consumer.wait_until(lambda: model.waiting and len(store.existing(drawn)) == BEFORE_THE_KILL)
        wait_until(lambda: not model.waiting)

        model.gate = refusing
        for plan in plans:
            broker.put("plans", plan)  # as duplicates
        with consuming(tmp_path / "log", env, url, "--model", MODEL) as consumer:
            consumer.wait_until(lambda: len(outcomes(consumer)) >= 4)
        wait_until(lambda: broker.consumers("plans") == 0)
        assert broker.take_all("plans") == []

    assert sorted(outcome for _, outcome in outcomes(consumer)) == ["rendered"] * 2 + ["repeat"] * 2
    assert f"the model refused {refused['id']}" in consumer.output()
    assert plans[1]["images"]["reused"] > 0
    assert jobs.keys() - store.existing(jobs) == {refused["fingerprint"]}
    stored = [model.request_for(store.read(image)).serial for image in drawn - {refused["fingerprint"]}]
    assert sorted(stored) == sorted(asked.serial for asked in model.paid)  # Each that was paid for is kept, and once.
    assert sum(refused["description"] in asked.prompt for asked in model.asked) <= 2  # The kill may cut one try short.
