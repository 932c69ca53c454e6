"""One worker through the life of a three-node cluster. It is one test, since the cluster is slow to form."""

from bgplan.broker import consumer
from tests.support.broker_client import BrokerClient
from tests.support.rabbitmq import RabbitCluster
from tests.support.worker_thread import ScriptedPlanner, WorkerThread, episode


def test_a_worker_follows_a_cluster_that_grows_loses_a_node_and_loses_and_regains_its_majority(monkeypatch):
    monkeypatch.setattr(consumer, "QUORUM_CHECK_SECONDS", 1)
    with RabbitCluster() as cluster, BrokerClient(cluster.nodes[2].url, "p") as broker:
        first, second, third = cluster.nodes
        broker.declare(amqp_url=first.url, retry_delays=(1,))
        cluster.join()
        assert {len(queue["online"]) for queue in cluster.queues().values()} == {1}
        for node in (second, third):
            node.ctl("grow", node.name, "all", tool="rabbitmq-queues")
        assert {len(queue["online"]) for queue in cluster.queues().values()} == {3}

        first.stop()
        with WorkerThread(broker.settings(amqp_url=cluster.url, retry_delays=(1,)), ScriptedPlanner()) as worker:
            worker.wait_for_pause(None)
            broker.submit(episode("e1"))
            broker.take_episodes("plans", ["e1"])

        # Its only node stays up, so no connection breaks.
        with WorkerThread(broker.settings(amqp_url=third.url, retry_delays=(1,)), ScriptedPlanner()) as worker:
            worker.wait_for_pause(None)
            second.kill()
            worker.wait_for_pause("broker_unavailable")

            cluster.start()
            worker.wait_for_pause(None)
            broker.disconnect()
            broker.submit(episode("e2"))
            broker.take_episodes("plans", ["e2"])
