"""Everything that a run starts, all on loopback: broker, PostgreSQL, provider and workers."""

import time
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from yarl import URL

from tests.chaos.provider import Provider
from tests.chaos.scenarios import Scenario
from tests.support.broker_client import BrokerClient
from tests.support.postgresql import PostgresPair
from tests.support.rabbitmq import RabbitCluster
from tests.support.tcp_proxy import TcpProxy
from tests.support.waiting import wait_until
from tests.support.worker_process import WorkerProcess

PREFIX = "chaos"
# RabbitMQ can lose confirmed messages from a queue that was declared less than this long before it is killed.
_NEW_QUEUE_SECONDS = 3


class Seat:
    """A worker process and its successors, with their own way to each of the broker's nodes."""

    def __init__(self, stack, nodes, heartbeat_seconds, **settings):
        self._proxies = [stack.enter_context(TcpProxy(node.url)) for node in nodes]
        urls = (str(URL(proxy.url).update_query(heartbeat=heartbeat_seconds)) for proxy in self._proxies)
        self._stack, self._settings = stack, settings | {"amqp_url": ",".join(urls)}
        self.workers = []
        self.killed = []
        self.start()

    @property
    def worker(self):
        return self.workers[-1]

    def start(self):
        self.workers.append(self._stack.enter_context(WorkerProcess(**self._settings)))

    def kill(self):
        if self.worker.running:
            self.killed.append(self.worker)
        self.worker.kill()

    def cut(self):
        for proxy in self._proxies:
            proxy.cut()

    def freeze(self):
        for proxy in self._proxies:
            proxy.freeze()

    def is_ready(self):
        return self.worker.http("/readyz")[0] == 200

    def expecting(self, event):
        """A function that waits until the worker has logged the event, from now on."""
        worker, seen = self.worker, len(self.worker.output())

        def wait(seconds=90):
            wait_until(lambda: f'"{event}"' in worker.output(seen), seconds, lambda: f"no {event}")

        return wait

    def bad_exits(self):
        """Of the workers that were not killed on purpose. None is one that has not ended."""
        codes = [worker.process.poll() for worker in self.workers if worker not in self.killed]
        return [code for code in codes if code != 0]


@dataclass
class Site:
    scenario: Scenario
    cluster: RabbitCluster
    broker: BrokerClient
    database: PostgresPair
    provider: Provider
    seats: list[Seat]


@contextmanager
def running_site(scenario, seed):
    with ExitStack() as stack:
        stall = {"dead_letter_worker_publisher_confirm_timeout": scenario.stall_seconds * 1000}
        cluster = stack.enter_context(RabbitCluster(scenario.nodes, advanced=stall))
        cluster.join()
        broker = stack.enter_context(BrokerClient(cluster.nodes[0].url, PREFIX))
        broker.declare()
        safe_at = time.monotonic() + _NEW_QUEUE_SECONDS
        database = stack.enter_context(PostgresPair())
        provider = stack.enter_context(Provider(scenario.broken_share, seed))
        settings = {"prefix": PREFIX, "store_url": database.url, "drain_seconds": 2, "probe_seconds": 1}
        settings |= {"openai_base_url": provider.endpoint.url}
        seats = [
            Seat(stack, cluster.nodes, scenario.heartbeat_seconds, extra_headers=f'{{"X-Seat": "{seat}"}}', **settings)
            for seat in range(scenario.workers)
        ]
        for seat in seats:
            seat.worker.wait_until_consuming()
        time.sleep(max(0, safe_at - time.monotonic()))
        yield Site(scenario, cluster, broker, database, provider, seats)
