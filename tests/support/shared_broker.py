"""The one broker that every test process of a run shares."""

import os
import threading
import warnings
from contextlib import ExitStack, closing
from xmlrpc.client import ServerProxy
from xmlrpc.server import SimpleXMLRPCServer

import aio_pika

from tests.support.ports import is_listening, reserve_port
from tests.support.rabbitmq import RabbitNode

_IMAGE = "rabbitmq:4.2"
# AMQP can't list queues, so these are the names that a test may leave under its prefix.
_RETRY_DELAYS = (*range(1, 11), 60, 300, 3600)
_QUEUES = ("episodes", "suspects", "plans", "dead", "listener", *(f"retry.{delay}" for delay in _RETRY_DELAYS))


class BrokerHost:
    """Lives in pytest's main process, which outlasts the xdist workers, and starts a broker when one first asks."""

    def __init__(self) -> None:
        self._cleanup = ExitStack()
        self._url: str | None = None
        self._failure: Exception | None = None
        self._server = SimpleXMLRPCServer(("127.0.0.1", 0), logRequests=False)
        self._server.register_function(self._broker_url, "broker_url")
        self.address = f"http://127.0.0.1:{self._server.server_address[1]}"
        threading.Thread(target=self._server.serve_forever, args=(0.05,), daemon=True).start()

    def close(self) -> None:
        with self._cleanup, closing(self._server.socket):
            self._server.shutdown()

    def _broker_url(self) -> str:
        if self._failure:
            raise self._failure
        try:
            self._url = self._url or self._start()
        except Exception as error:
            self._failure = error
            raise
        return self._url

    def _start(self) -> str:
        in_docker = not os.environ.get("BGPLAN_TEST_RABBITMQ_SERVER") and start_container(self._cleanup)
        return in_docker or self._cleanup.enter_context(RabbitNode()).url


def start_container(cleanup: ExitStack) -> str | None:
    """The broker's URL. None if there is no Docker engine on this machine, or it can't pull or run the image."""
    if not _docker_runs():
        return None
    # testcontainers' own RabbitMQ class needs pika, which nothing else here uses.
    from docker.errors import DockerException
    from testcontainers.core.config import testcontainers_config
    from testcontainers.core.container import DockerContainer
    from testcontainers.core.wait_strategies import LogMessageWaitStrategy

    testcontainers_config.ryuk_disabled = True  # That container listens on every interface, and can remove any other.
    port = reserve_port()
    container = DockerContainer(_IMAGE).waiting_for(LogMessageWaitStrategy("Server startup complete"))
    container.ports["5672/tcp"] = ("127.0.0.1", port)  # The image lets guest log in from anywhere.
    try:
        cleanup.enter_context(container)
    except (DockerException, OSError, RuntimeError) as error:
        warnings.warn(f"Docker could not run {_IMAGE}, so RabbitMQ comes from conda-forge: {error}", stacklevel=1)
        return None
    return f"amqp://guest:guest@127.0.0.1:{port}/" if is_listening(port) else None


def broker_url(host_address: str) -> str:
    with ServerProxy(host_address) as host:
        return host.broker_url()


async def delete_topology(url: str, prefix: str) -> None:
    async with await aio_pika.connect(url) as connection:
        channel = await connection.channel()
        for name in _QUEUES:
            await channel.queue_delete(f"{prefix}.{name}")
        await channel.exchange_delete(prefix)


def _docker_runs() -> bool:
    """Many machines have the client and no engine."""
    import docker

    try:
        with closing(docker.from_env(timeout=5)) as client:
            return client.ping()
    except (docker.errors.DockerException, OSError):
        return False
