import asyncio
import compileall
import gc
import logging
import os
import uuid

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.support.postgresql import PostgresPair, PostgresServer
from tests.support.rabbitmq import RabbitNode
from tests.support.redis_server import RedisServer
from tests.support.shared_broker import BrokerHost, broker_url, delete_topology

# The same examples on every run, and no verdict that depends on how busy the machine is.
settings.register_profile(
    "deterministic", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("deterministic")
# Hypothesis also draws constants from those of our modules that earlier tests happen to have imported.
providers.HypothesisProvider._local_constants = providers.Constants()

BROKER_HOST = pytest.StashKey[str]()


def pytest_configure(config):
    if hasattr(config, "workerinput"):
        config.stash[BROKER_HOST] = config.workerinput["broker_host"]
    else:
        # Hundreds of processes import the package. Under PYTHONDONTWRITEBYTECODE, each would compile it.
        compileall.compile_dir(config.rootpath / "worker", quiet=1)
        host = BrokerHost()
        config.add_cleanup(host.close)
        config.stash[BROKER_HOST] = host.address


def pytest_collection_finish():
    gc.freeze()  # Every full collection would walk all the modules and tests again.


@pytest.hookimpl(optionalhook=True)
def pytest_configure_node(node):
    node.workerinput["broker_host"] = node.config.stash[BROKER_HOST]


@pytest.fixture(autouse=True)
def _isolated_environment(tmp_path_factory):
    """No test sees the developer's settings, key or store."""
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.upper().startswith(("BGPLAN_", "OPENAI_", "AWS_", "PG")) and not name.startswith("BGPLAN_TEST_"):
                patch.delenv(name)
        patch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / f"cache-{uuid.uuid4().hex}"))
        patch.setenv("XDG_DATA_HOME", str(tmp_path_factory.getbasetemp() / f"data-{uuid.uuid4().hex}"))
        yield


@pytest.fixture(autouse=True)
def _logging_enabled_again():
    """`bgplan doctor` turns it off for its whole process, which in some tests is ours."""
    yield
    logging.disable(logging.NOTSET)


@pytest.fixture(scope="session")
def amqp_url(pytestconfig):
    """The broker that all tests share. Keep to your `prefix` on it."""
    return os.environ.get("BGPLAN_TEST_AMQP_URL") or broker_url(pytestconfig.stash[BROKER_HOST])


@pytest.fixture
def prefix(request):
    name = f"bgplan-test-{uuid.uuid4().hex[:12]}"
    yield name
    # A broker that we started is thrown away whole.
    if (url := os.environ.get("BGPLAN_TEST_AMQP_URL")) and "amqp_url" in request.fixturenames:
        asyncio.run(delete_topology(url, name))


@pytest.fixture
def private_broker():
    """A running node that the test may restart, kill or alarm."""
    with RabbitNode() as node:
        yield node


@pytest.fixture
def redis_server():
    with RedisServer() as server:
        yield server


@pytest.fixture(scope="session")
def shared_postgresql():
    """The server that the tests of this process share. Keep to your own database on it."""
    with PostgresServer() as server:
        yield server


@pytest.fixture
def postgresql_url(shared_postgresql):
    """An empty database of this test's own."""
    with shared_postgresql.database() as url:
        yield url


@pytest.fixture(params=["sqlite", "postgresql"])
def store_url(request, tmp_path):
    """An empty store, with no schema yet. A test that takes it runs on both databases."""
    if request.param == "sqlite":
        return f"sqlite:///{tmp_path / 'store.sqlite3'}"
    return request.getfixturevalue("postgresql_url")


@pytest.fixture
def private_postgresql():
    """A running server that the test may stop, crash and start."""
    with PostgresServer() as server:
        yield server


@pytest.fixture
def postgresql_pair():
    """A primary, and a synchronous standby that the test may promote."""
    with PostgresPair() as pair:
        yield pair
