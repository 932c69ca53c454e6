"""What the alerts and KEDA read is what a real worker and a real broker report. KEDA itself is not run."""

import re

import httpx2
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.chart import one, render
from tests.support.broker_client import BrokerClient
from tests.support.ports import reserve_port
from tests.support.rabbitmq import RabbitNode
from tests.support.waiting import wait_until
from tests.support.worker_process import WorkerProcess


class MonitoredNode(RabbitNode):
    def __init__(self):
        self.ports = {"management": reserve_port(), "prometheus": reserve_port()}
        listeners = [f"{name}.tcp.port = {port}\n{name}.tcp.ip = 127.0.0.1" for name, port in self.ports.items()]
        super().__init__([*listeners, "collect_statistics_interval = 500"])
        (self._home / "enabled_plugins").write_text("[rabbitmq_management, rabbitmq_prometheus].\n")

    def get(self, plugin, path):
        url = f"http://127.0.0.1:{self.ports[plugin]}{path}"
        return httpx2.get(url, auth=("guest", "guest"), trust_env=False, timeout=30).raise_for_status()


@pytest.fixture(scope="module")
def node():
    with MonitoredNode() as node:
        yield node


@pytest.fixture
def broker(node, prefix):
    with BrokerClient(node.url, prefix) as client:
        client.declare(retry_delays="1")
        yield client


@pytest.fixture
def resources(prefix):
    options = {name: {"enabled": True} for name in ("keda", "alerts", "podMonitor")}
    return render(options | {"store": "postgresql", "settings": {"BGPLAN_PREFIX": prefix}})


def samples(text):
    return [sample for family in text_string_to_metric_families(text) for sample in family.samples]


def wanted_series(resources, start):
    """The name and own labels of each series that a rule selects. Prometheus adds namespace and pod."""
    [group] = one(resources, "PrometheusRule")["spec"]["groups"]
    expressions = " ".join(rule["expr"] for rule in group["rules"])
    for name, matchers in re.findall(rf"({start}\w*)\{{(.*?)\}}", expressions):
        own = [pair for pair in re.findall(r'(\w+)=~?"(.*?)"', matchers) if pair[0] not in ("namespace", "pod")]
        yield from [(name, {label: value}) for label, values in own for value in values.split("|")] or [(name, {})]


def missing(wanted, found):
    assert wanted
    return [
        (name, labels)
        for name, labels in wanted
        if not any(sample.name == name and labels.items() <= sample.labels.items() for sample in found)
    ]


def test_a_new_worker_has_every_series_that_the_alerts_select(node, prefix, resources):
    [endpoint] = one(resources, "PodMonitor")["spec"]["podMetricsEndpoints"]
    with WorkerProcess(judge="rules", amqp_url=node.url, prefix=prefix) as worker:
        worker.wait_until_consuming()
        found = samples(worker.http(endpoint["path"])[1])
    grouped_by = [
        ("bgplan_dead_letters_total", {"reason": "too_large"}),
        ("bgplan_brake_on", {"cause": "key_rejected"}),
    ]
    assert missing([*wanted_series(resources, "bgplan_"), *grouped_by], found) == []


@pytest.mark.parametrize(
    ("path", "metric"),
    [
        ("/metrics/detailed?family=queue_coarse_metrics", "rabbitmq_detailed_queue_messages"),
        ("/metrics/per-object", "rabbitmq_queue_messages"),
    ],
)
def test_rabbitmq_reports_the_depth_of_each_queue_that_the_alerts_select(node, broker, resources, path, metric):
    wanted = list(wanted_series(resources, metric))
    wait_until(lambda: not missing(wanted, samples(node.get("prometheus", path).text)))


def test_with_no_worker_a_retry_comes_back_to_a_watched_queue_and_still_counts_while_unacked(node, broker, resources):
    def watched(field):
        queues = [trigger["metadata"]["queueName"] for trigger in one(resources, "ScaledObject")["spec"]["triggers"]]
        return [node.get("management", f"/api/queues/%2F/{queue}").json().get(field) for queue in queues]

    broker.put("retry.1", {"episode_id": "again"})
    # KEDA's trigger reads `messages`.
    wait_until(lambda: watched("messages") == [1, 0])
    broker.take("episodes", answer=None)
    wait_until(lambda: watched("messages_ready") == [0, 0])
    assert watched("messages") == [1, 0]
