import asyncio
import json
import os
import secrets
import shutil
import sqlite3
import threading
from contextlib import ExitStack, closing
from itertools import count

import httpx2
import pytest

from bgplan.messages.contracts import contract_problems
from tests.deploy.chart import POSTGRESQL, container, environment, pod, render, volumes
from tests.deploy.image import Container, Image, Mount
from tests.deploy.programs import ROOT
from tests.support import wire_faults
from tests.support.answers import rewording, sensible
from tests.support.broker_client import BrokerClient
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import example, generated
from tests.support.ports import is_listening, reserve_port
from tests.support.rabbitmq import RabbitNode
from tests.support.waiting import wait_until

pytestmark = pytest.mark.timeout(1800)  # The first also builds the base and the image.


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    folder = tmp_path_factory.mktemp("image")
    try:
        yield Image(folder)
    finally:
        shutil.rmtree(folder)


@pytest.fixture(scope="module")
def broker_urls(certificates):
    """Plain and TLS."""
    port = reserve_port()
    files = {"certfile": "server.crt", "keyfile": "server.key", "cacertfile": "ca.crt"}
    config = [f"ssl_options.{option} = {certificates / name}" for option, name in files.items()]
    with RabbitNode([f"listeners.ssl.1 = 127.0.0.1:{port}", *config]) as node:
        yield node.url, f"amqps://guest:guest@127.0.0.1:{port}/"


@pytest.fixture
def broker(broker_urls, prefix):
    with BrokerClient(broker_urls[0], prefix) as client:
        yield client


@pytest.fixture
def endpoint():
    with FakeEndpoint(sensible) as endpoint:
        yield endpoint


@pytest.fixture
def release(prefix, endpoint):
    def rendered(values=None, **settings):
        usual = {"BGPLAN_PREFIX": prefix, "OPENAI_BASE_URL": endpoint.url, "BGPLAN_HTTP_PORT": reserve_port()}
        return render({"settings": usual | settings, "caBundle": {"secretName": "broker-ca"}} | (values or {}))

    return rendered


@pytest.fixture
def claim(tmp_path):
    """A persistent volume, as fsGroup leaves it."""
    folder = tmp_path / "claim"
    folder.mkdir()
    os.chown(folder, 0, pod(render())["spec"]["securityContext"]["fsGroup"])
    folder.chmod(0o2770)
    return folder


@pytest.fixture
def start(image, broker_urls, certificates, claim, tmp_path):
    """Runs a component's pod. `changes` replaces fields of its container."""
    logs = (tmp_path / f"{number}.log" for number in count())

    def mount(volume):
        if "emptyDir" in volume:
            return None
        if "persistentVolumeClaim" in volume:
            return Mount(claim, "rw")
        [item] = volume["secret"]["items"]
        (tmp_path / "ca").mkdir(exist_ok=True)
        shutil.copy(certificates / item["key"], tmp_path / "ca" / item["path"])
        return Mount(tmp_path / "ca", "ro")

    def started(resources, component, changes=None, **secret):
        spec = container(resources, component) | (changes or {})
        mounts = {path: mount(volume) for path, volume in volumes(resources, component).items()}
        env = environment(spec, {"BGPLAN_AMQP_URL": broker_urls[1]} | secret)
        return running.enter_context(Container(image, next(logs), spec, env, mounts))

    with ExitStack() as running:
        yield started


def probe(resources, name):
    spec = container(resources)
    request = spec[name]["httpGet"]
    [port] = [port["containerPort"] for port in spec["ports"] if port["name"] == request["port"]]
    return httpx2.get(f"http://127.0.0.1:{port}{request['path']}", trust_env=False, timeout=30).status_code


def succeeded(container):
    assert container.exit_code() == 0, container.output()
    return container.output()


def test_the_image_has_the_charts_user_and_no_build_tool_or_source(image):
    ids = pod(render())["spec"]["securityContext"]
    assert image.config["User"] == f"{ids['runAsUser']}:{ids['runAsGroup']}"
    [packages] = image.root.glob("opt/bgplan/lib/*/site-packages")
    assert not [name for name in ("pip", "hatchling", "pytest") if (packages / name).exists()]
    assert not (image.root / "source").exists()
    assert list(packages.glob("bgplan/__pycache__/*.pyc")), "a read-only root would compile at every start"


def test_an_episode_published_after_the_hook_is_planned_by_the_first_pod(release, start, broker):
    resources = release()
    hook = start(resources, "declare")
    assert hook.exit_code() == 0, hook.output()
    broker.submit(example("korean"))
    worker = start(resources, "worker")
    worker.wait_for("plan_published")

    plan = broker.take("plans").json
    assert (plan["provenance"]["judge"], plan["degraded"], contract_problems("plan_ready", plan)) == (
        "model",
        False,
        [],
    )
    worker.wait_until_consuming()
    assert [probe(resources, name) for name in ("startupProbe", "livenessProbe", "readinessProbe")] == [200] * 3
    status = dict(line.split(":", 1) for line in (worker.proc / "status").read_text().splitlines())
    assert (status["NSpid"].split()[-1], status["Uid"].split()[0], int(status["CapEff"], 16)) == ("1", "10001", 0)
    with pytest.raises(OSError, match="Read-only"):
        (worker.proc / "root/opt/written").touch()
    assert not worker.events("store_failed")


def test_sigterm_lets_an_episode_finish_and_the_container_exits_0(release, start, broker, endpoint):
    draining = threading.Event()

    async def answer(request):
        while not draining.is_set():
            await asyncio.sleep(0.01)
        return sensible(request)

    endpoint.answerer = answer
    resources = release()
    worker = start(resources, "worker")
    worker.wait_until_consuming()
    broker.submit(generated("brief"))
    worker.wait_for("episode_received")
    worker.terminate()
    worker.wait_for("drain_started", in_flight=1)
    assert (probe(resources, "readinessProbe"), probe(resources, "livenessProbe")) == (503, 200)
    draining.set()

    assert worker.exit_code() == 0
    assert broker.take("plans").json["episode_id"] == "brief"


def test_what_the_drain_cannot_finish_goes_back_to_the_queue(release, start, broker, endpoint):
    endpoint.answerer = lambda _: wire_faults.hang()
    worker = start(release(BGPLAN_DRAIN_SECONDS=0.5), "worker")
    worker.wait_until_consuming()
    broker.submit(generated("endless"))
    worker.wait_for("episode_received")
    worker.terminate()

    assert worker.exit_code() == 0
    assert broker.take("episodes").json["episode_id"] == "endless"
    assert broker.ready("suspects") == 0


def test_the_hook_fails_on_a_setting_that_the_worker_would_refuse(release, start):
    hook = start(release(BGPLAN_PROMPT_TOKENS=5), "declare")
    assert hook.exit_code() == 1
    assert "BGPLAN_PROMPT_TOKENS" in hook.output()


def test_with_the_default_store_a_new_pod_remembers_the_old_pods_images(release, start, broker, endpoint):
    endpoint.answerer = rewording(sensible)
    resources, episode, plans = release(), generated("lasting"), []
    succeeded(start(resources, "declare"))
    for revision in (1, 2):
        worker = start(resources, "worker")
        broker.submit(episode | {"revision": revision})
        worker.wait_for("plan_published")
        plans.append(broker.take("plans").json["images"])
        succeeded(start(resources, "doctor"))
        worker.terminate()
        succeeded(worker)

    assert (plans[1]["new"], plans[1]["kept"]) == (0, plans[0]["new"])


def test_the_hook_and_the_test_pod_pass_with_postgresql_and_fail_without_it(release, start, broker, private_postgresql):
    broker.declare()
    resources, secret = release(POSTGRESQL), {"BGPLAN_STORE_URL": private_postgresql.url}
    succeeded(start(resources, "migrate", **secret))
    assert private_postgresql.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public'", "bgplan")
    succeeded(start(resources, "doctor", **secret))
    private_postgresql.stop()
    hook, doctor = (start(resources, component, **secret) for component in ("migrate", "doctor"))

    assert (hook.exit_code(), doctor.exit_code()) == (1, 1)
    assert "FAILED  store" in doctor.output()
    assert private_postgresql.password not in hook.output() + doctor.output()


def test_the_pod_of_maintenance_can_copy_a_redis_store_onto_the_volume(release, start, redis_server):
    """The store is the first release's sample."""
    with closing(sqlite3.connect(":memory:")) as sample:
        sample.executescript((ROOT / "tests/formats/v1/store.sql").read_text())
        for key, value in sample.execute("SELECT key, value FROM entries_v1"):
            redis_server.command("SET", f"bgplan:v1:{key}", value)
    resources = release({"maintenance": True})
    idle = start(resources, "worker")
    succeeded(start(resources, "worker", {"command": ["bgplan", "migrate", "--from", redis_server.url]}))
    listed = succeeded(start(resources, "worker", {"command": ["bgplan", "status"]}))

    assert json.loads((ROOT / "tests/formats/v1/episode.json").read_text())["episode_id"] in listed
    assert idle.running


def test_the_review_site_serves_with_the_secrets_token_and_stops_on_sigterm(release, start, postgresql_url):
    resources, port, token = release(POSTGRESQL | {"review": {"enabled": True}}), reserve_port(), secrets.token_hex()
    spec = container(resources, "review")
    # Containers here share the machine's network.
    on_loopback = {"args": [{"0.0.0.0": "127.0.0.1", "8081": str(port)}.get(word, word) for word in spec["args"]]}
    succeeded(start(resources, "migrate", BGPLAN_STORE_URL=postgresql_url))
    site = start(resources, "review", on_loopback, BGPLAN_STORE_URL=postgresql_url, BGPLAN_REVIEW_TOKEN=token)
    wait_until(lambda: is_listening(port) or not site.running)
    assert site.running, site.output()
    paths = [spec["readinessProbe"]["httpGet"]["path"], "/", f"/?token={token}"]
    with httpx2.Client(base_url=f"http://127.0.0.1:{port}", trust_env=False, follow_redirects=True, timeout=60) as web:
        assert [web.get(path).status_code for path in paths] == [200, 401, 200]
    site.terminate()

    assert token not in succeeded(site)
