"""examples/producer.py and examples/consumer.py as processes, with a worker between them."""

import asyncio
import json
import re
import subprocess
import sys
import threading

from bgplan.broker.envelope import ORDINARY
from tests.support.broker_client import BrokerClient
from tests.support.episodes import EXAMPLES, example
from tests.support.image_model import MODEL, FakeImageModel, error, notes_of
from tests.support.render_stage import CONSUMER, check_a_series_with_a_refusal_and_a_kill, consuming, outcomes
from tests.support.waiting import wait_until
from tests.support.worker_process import WorkerProcess, environment

PRODUCER = EXAMPLES.parent / "producer.py"
RELEASED_PLAN = EXAMPLES.parents[1] / "tests/formats/v1_full/plan.json"


def produce(env, *paths):
    return subprocess.run([sys.executable, PRODUCER, *paths], env=env, capture_output=True, text=True, timeout=120)


def test_a_revision_redoes_only_what_changed_and_repeats_are_dropped(amqp_url, prefix, tmp_path):
    env, first, second = environment(amqp_url=amqp_url, prefix=prefix), EXAMPLES / "english.json", tmp_path / "2.json"
    edited = example("english") | {"revision": 2}
    edited["scenes"][-1]["shots"][-1]["description"] += " A gull lands."
    second.write_text(json.dumps(edited))

    with BrokerClient(amqp_url, prefix) as broker:
        broker.declare()
        assert produce(env, first, first, second, first).returncode == 0
        # One at a time, so that the plans keep this order.
        with (
            WorkerProcess(amqp_url=amqp_url, prefix=prefix, judge="rules", max_episodes=1) as worker,
            consuming(tmp_path / "log", env, tmp_path / "images") as consumer,
        ):
            assert worker.wait_for("plan_published", count=4)["correlation_id"]
            consumer.wait_until(lambda: len(outcomes(consumer)) == 4)
        wait_until(lambda: broker.consumers("plans") == 0)
        assert broker.take_all("plans") == []

    output = consumer.output()
    # The worker answers the late first revision with its latest plan.
    assert outcomes(consumer) == [("1", "rendered"), ("1", "repeat"), ("2", "rendered"), ("2", "repeat")], output
    (record,) = tmp_path.glob("images/*/held.json")
    images = json.loads(record.read_text())["images"]
    assert re.findall(r"made (\d+)", output) == [str(len(set(images.values()))), "1"]
    last_shot = f"S{edited['scenes'][-1]['scene_index']}_Shot{edited['scenes'][-1]['shots'][-1]['shot_index']}"
    assert "A gull lands." in notes_of((tmp_path / f"images/stand-ins/{images[last_shot]}.png").read_bytes())["prompt"]


def test_a_series_is_rendered_through_a_refusal_and_a_kill(amqp_url, prefix, tmp_path):
    check_a_series_with_a_refusal_and_a_kill(amqp_url, prefix, tmp_path, str(tmp_path / "images"), {})


def test_on_sigterm_the_images_under_way_are_stored_and_the_plan_stays_queued(amqp_url, prefix, tmp_path):
    signalled = threading.Event()

    async def slow(_):
        await asyncio.to_thread(signalled.wait, 120)

    with BrokerClient(amqp_url, prefix) as broker, FakeImageModel() as model:
        broker.declare()
        broker.put("plans", RELEASED_PLAN.read_bytes())
        model.gate = slow
        env = environment(amqp_url=amqp_url, prefix=prefix, images_url=tmp_path / "images") | model.environment
        with consuming(tmp_path / "log", env, "--model", MODEL) as consumer:
            consumer.wait_until(lambda: model.waiting)
            consumer.process.terminate()
            consumer.wait_until(lambda: "stopping" in consumer.output())
            signalled.set()
            assert consumer.process.wait(120) == 0, consumer.output()
        assert broker.take("plans").body == RELEASED_PLAN.read_bytes()
    assert len(list(tmp_path.glob("images/*.png"))) == len(model.asked) <= 8


def test_plan_files_are_rendered_without_a_broker_and_a_second_run_makes_what_failed(tmp_path):
    async def unauthorised(_):
        return error(401, "invalid_api_key") if len(model.paid) >= 3 else None

    with FakeImageModel() as model:
        command = [sys.executable, CONSUMER, tmp_path, "--model", MODEL, "--plans", RELEASED_PLAN]
        options = {"env": environment() | model.environment, "capture_output": True, "text": True, "timeout": 120}
        model.gate = unauthorised
        first = subprocess.run(command, **options)
        assert (first.returncode, first.stdout.split()[-1]) == (1, "unfinished"), first.stderr
        model.gate = lambda _: asyncio.sleep(0)
        second = subprocess.run(command, **options)

    assert (second.returncode, second.stdout.split()[-1]) == (0, "rendered"), second.stderr
    images = {job["fingerprint"] for job in json.loads(RELEASED_PLAN.read_bytes())["render_jobs"]}
    assert {path.stem for path in tmp_path.glob("*.png")} == images
    assert len(model.paid) == len(images)


def test_the_producers_episodes_rank_as_those_of_submit(amqp_url, prefix):
    with BrokerClient(amqp_url, prefix) as broker:
        broker.declare()
        assert produce(environment(amqp_url=amqp_url, prefix=prefix), EXAMPLES / "english.json").returncode == 0
        assert broker.take("episodes").properties.priority == ORDINARY


def test_the_producer_fails_if_no_queue_takes_the_episode(amqp_url, prefix):
    with BrokerClient(amqp_url, prefix) as broker:
        broker.do("exchange_declare", prefix, exchange_type="topic", durable=True)
    result = produce(environment(amqp_url=amqp_url, prefix=prefix), EXAMPLES / "english.json")
    assert (result.returncode, result.stdout) == (1, "")
    assert "bgplan declare" in result.stderr


def test_the_examples_need_nothing_of_ours():
    for path in EXAMPLES.parent.glob("*.py"):
        assert not re.search(r"^\s*(from|import) (bgplan|tests)", path.read_text(), re.MULTILINE)
