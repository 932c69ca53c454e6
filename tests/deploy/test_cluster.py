import subprocess

import pytest

from tests.deploy.chart import EVERY_OPTION, FULL_SECRET, POSTGRESQL, SECRET, one, owners, render, selects
from tests.deploy.cluster import control_plane
from tests.deploy.namespace import Namespace
from tests.deploy.programs import ROOT, ProgramFailed

ON_POSTGRESQL = POSTGRESQL | {"secret": {"name": "full"}}
EVERYTHING = EVERY_OPTION | ON_POSTGRESQL
FOUR = ON_POSTGRESQL | {"replicaCount": 4}
RELEASE = "ddaa427"


@pytest.fixture(scope="module")
def cluster(tmp_path_factory, certificates):
    folder = tmp_path_factory.mktemp("cluster")
    with control_plane(folder, certificates) as api:
        yield api, folder / "kubeconfig"


@pytest.fixture
def namespace(cluster):
    namespace = Namespace(*cluster)
    namespace.create("secrets", "bgplan", stringData=SECRET)
    namespace.create("secrets", "full", stringData=FULL_SECRET)
    namespace.create("serviceaccounts", EVERY_OPTION["serviceAccountName"])
    return namespace


@pytest.mark.parametrize("major", [3, 4])
@pytest.mark.parametrize(
    ("first", "then", "commands"),
    [
        ({}, EVERYTHING, ["declare", "declare", "migrate", "doctor"]),
        (EVERYTHING, {}, ["declare", "migrate", "declare", "doctor"]),
    ],
    ids=["default", "every option"],
)
def test_install_upgrade_test_and_uninstall_succeed_with_no_warning(namespace, major, first, then, commands):
    outputs = [namespace.install(first, major=major)]
    pods = namespace.wait_for_workers(1)
    outputs.append(namespace.install(then, major=major))
    namespace.wait_for_workers(1, besides=pods)
    outputs.append(namespace.helm("test", "bgplan", major=major))
    stored = namespace.helm("get", "all", "bgplan", major=major).stdout
    outputs.append(namespace.helm("uninstall", "bgplan", major=major))

    assert [done.stderr for done in outputs] == [""] * 4
    assert [pod["spec"]["containers"][0]["args"] for pod, _ in namespace.hooks] == [[name] for name in commands]
    assert "hunter2" not in stored
    assert namespace.items("networkpolicies", "networking.k8s.io/v1") == []


@pytest.mark.parametrize(
    "values",
    [{}, EVERY_OPTION, EVERY_OPTION | {"caBundle": {"configMapName": "roots"}}, EVERY_OPTION | {"maintenance": True}],
    ids=["default", "every option", "authority in a ConfigMap", "maintenance"],
)
def test_the_server_knows_every_field_of_every_resource_and_hook(namespace, values):
    for resource in render(values, release="r" * 53):
        reply = namespace.dry_run(resource)
        assert (reply.status_code, reply.headers.get("Warning")) == (201, None), reply.text


def test_the_server_would_notice_a_wrong_field_or_a_privileged_pod(namespace):
    resources = render(EVERY_OPTION | {"securityContext": {"allowPrivilegeEscalation": True}})
    assert "PodSecurity" in namespace.dry_run(owners(resources)["worker"]).headers["Warning"]
    for kind in ("ScaledObject", "TriggerAuthentication", "PodMonitor", "PrometheusRule"):
        resource = one(resources, kind)
        resource["spec"]["misspelt"] = 1
        assert "unknown field" in namespace.dry_run(resource).text


def test_the_hooks_run_under_the_new_egress_rules_on_install_and_on_upgrade(namespace):
    for port in (5672, 5673):
        rule = {"ports": [{"protocol": "TCP", "port": port}]}
        namespace.install(ON_POSTGRESQL | {"networkPolicy": {"enabled": True, "egress": [rule]}})
        for pod, policies in namespace.hooks[-2:]:
            [policy] = [policy for policy in policies if selects(policy["spec"]["podSelector"], pod)]
            assert policy["spec"]["egress"][1:] == [rule]


def test_an_upgrade_whose_hook_does_not_succeed_touches_no_worker(namespace):
    namespace.install()
    [before] = namespace.items("deployments", "apps/v1")
    with pytest.raises(ProgramFailed, match="pre-upgrade hooks failed"):
        namespace.install({"settings": {"BGPLAN_MODEL": "another"}}, "--timeout=2s", hooks_end="Failed")
    assert namespace.items("deployments", "apps/v1")[0]["spec"] == before["spec"]


def test_an_upgrade_keeps_the_number_of_replicas_that_the_autoscaler_chose(namespace):
    namespace.install(EVERYTHING)
    headers = {"Content-Type": "application/merge-patch+json"}
    scale = {"spec": {"replicas": 3}}
    namespace.request("PATCH", "deployments/bgplan/scale", "apps/v1", json=scale, headers=headers).raise_for_status()
    namespace.install(EVERYTHING | {"podLabels": {"changed": "yes"}})
    assert namespace.items("deployments", "apps/v1")[0]["spec"]["replicas"] == 3


def test_a_changed_setting_replaces_braked_pods_although_no_new_one_gets_ready(namespace):
    namespace.install(FOUR)
    braked = namespace.wait_for_workers(4)
    namespace.set_ready(braked, False)
    namespace.install(FOUR | {"settings": {"BGPLAN_MODEL": "another"}})

    for pod in namespace.wait_for_workers(4, besides=braked):
        assert {"name": "BGPLAN_MODEL", "value": "another"} in pod["spec"]["containers"][0]["env"]


@pytest.mark.parametrize(
    ("ready", "evicted"),
    [(False, [True] * 4), (True, [True, True, False, False]), (True, [True])],
    ids=["every braked pod", "half of the working pods", "the only pod"],
)
def test_a_node_drain_evicts(namespace, ready, evicted):
    namespace.install(FOUR | {"replicaCount": len(evicted)})
    pods = namespace.wait_for_workers(len(evicted))
    namespace.set_ready(pods, ready)
    assert [namespace.evict(pod) for pod in pods] == evicted


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"BGPLAN_AMQP_URL": ""}, "lacks BGPLAN_AMQP_URL"),
        ({"OPENAI_API_KEY": None}, "lacks OPENAI_API_KEY"),
        ({"BGPLAN_STORE_URL": None}, "lacks BGPLAN_STORE_URL"),
        ({"RABBITMQ_MANAGEMENT_URL": None}, "lacks RABBITMQ_MANAGEMENT_URL"),
        ({"BGPLAN_REVIEW_TOKEN": None}, "lacks BGPLAN_REVIEW_TOKEN"),
        ({"BGPLAN_STORE_URL": "sqlite:///hunter2.db"}, "must be a postgresql://"),
        ({"BGPLAN_STORE_URL": "redis://:hunter2@redis.example.com/0"}, "bgplan migrate --from"),
        ({"RABBITMQ_MANAGEMENT_URL": SECRET["BGPLAN_AMQP_URL"]}, "must be an http://"),
        ({"BGPLAN_PREFIX": "film"}, "BGPLAN_PREFIX, which would be ignored"),
    ],
)
def test_a_secret_that_cannot_work_stops_the_install_and_is_not_quoted(namespace, change, message):
    data = {key: value for key, value in (FULL_SECRET | change).items() if value is not None}
    namespace.create("secrets", "wrong", stringData=data)
    with pytest.raises(ProgramFailed, match=message) as failure:
        namespace.install(
            POSTGRESQL | {"secret": {"name": "wrong"}, "keda": {"enabled": True}, "review": {"enabled": True}}
        )
    assert "hunter2" not in str(failure.value)


OWN_VOLUMES = {
    "secret": {"name": "own"},
    "extraVolumes": [
        {"name": "own", "persistentVolumeClaim": {"claimName": "own"}},
        {"name": "scratch", "emptyDir": {}},
    ],
    "extraVolumeMounts": [{"name": "own", "mountPath": "/own"}, {"name": "scratch", "mountPath": "/own/scratch"}],
}


@pytest.mark.parametrize(
    ("url", "message"),
    [
        ("rediss://:hunter2@redis.example.com/0", "bgplan migrate --from"),
        (FULL_SECRET["BGPLAN_STORE_URL"], "set store=postgresql"),
        *(
            (f"sqlite:///{path}", "lost with the pod")
            for path in ("/tmp/db", "db", "/own/scratch/db", "/own/../tmp/db")
        ),
    ],
)
def test_with_no_choice_of_store_the_secret_cannot_name_another_kind_or_a_passing_file(namespace, url, message):
    namespace.create("secrets", "own", stringData=SECRET | {"BGPLAN_STORE_URL": url})
    with pytest.raises(ProgramFailed, match=message) as failure:
        namespace.install(OWN_VOLUMES)
    assert "hunter2" not in str(failure.value)


def test_the_secret_may_name_a_file_on_a_claim_of_ones_own(namespace):
    namespace.create("secrets", "own", stringData=SECRET | {"BGPLAN_STORE_URL": "sqlite:////own/db"})
    namespace.install(OWN_VOLUMES)
    namespace.wait_for_workers(1)


@pytest.mark.parametrize("major", [3, 4])
def test_the_claim_outlives_a_change_of_store_and_an_uninstall_and_a_new_install_takes_it_back(namespace, major):
    def claims():
        found = [claim["metadata"] for claim in namespace.items("persistentvolumeclaims")]
        return [(claim["uid"], claim.get("deletionTimestamp")) for claim in found]

    namespace.install(major=major)
    [(uid, _)] = claims()
    for values in (ON_POSTGRESQL, {}):
        namespace.install(values, major=major)
    namespace.helm("uninstall", "bgplan", major=major)
    assert claims() == [(uid, None)]
    namespace.install(major=major)
    assert claims() == [(uid, None)]


@pytest.fixture(scope="module")
def released_chart(tmp_path_factory):
    folder = tmp_path_factory.mktemp("release")
    archive = subprocess.run(["git", "archive", RELEASE, "helm"], cwd=ROOT, stdout=subprocess.PIPE, check=True)
    subprocess.run(["tar", "-x", "-C", folder], input=archive.stdout, check=True)
    return folder / "helm"


@pytest.mark.parametrize("major", [3, 4])
@pytest.mark.parametrize(
    ("old", "new", "replicas"),
    [({}, {}, 1), ({"store": "redis", "secret": {"name": "redis"}, "replicaCount": 4}, FOUR, 4)],
    ids=["emptyDir", "Redis"],
)
def test_the_released_chart_is_upgraded_by_way_of_maintenance(namespace, released_chart, major, old, new, replicas):
    namespace.create("secrets", "redis", stringData=SECRET | {"BGPLAN_STORE_URL": "redis://redis.example.com/0"})
    namespace.install(old, chart=released_chart, major=major)
    old_workers = namespace.wait_for_workers(replicas)
    namespace.install(new | {"maintenance": True}, major=major)
    [idle] = namespace.wait_for_workers(1, besides=old_workers)
    namespace.install(new, major=major)
    workers = namespace.wait_for_workers(replicas, besides=[idle])

    assert "command" in idle["spec"]["containers"][0]
    assert not any("command" in worker["spec"]["containers"][0] for worker in workers)


@pytest.mark.parametrize("major", [3, 4])
def test_a_missing_secret_stops_the_install_unless_it_is_said_to_be_on_its_way(cluster, major):
    empty = Namespace(*cluster)
    with pytest.raises(ProgramFailed, match="there is no Secret bgplan"):
        empty.install(major=major)
    empty.install({"secret": {"name": "bgplan", "verify": False}}, major=major)
    empty.wait_for_workers(1)
