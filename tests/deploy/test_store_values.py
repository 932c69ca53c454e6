"""Where the chart keeps the store."""

import pytest

from tests.deploy.chart import (
    FULL_SECRET,
    POSTGRESQL,
    SECRET,
    container,
    environment,
    every,
    one,
    owners,
    pod,
    render,
    selects,
    volumes,
)
from tests.deploy.programs import ProgramFailed


def data_volume(resources, component="worker"):
    return volumes(resources, component).get(environment(container(resources, component), SECRET)["XDG_DATA_HOME"])


@pytest.mark.parametrize("store", ["", "sqlite", "pod"])
def test_sqlite_is_on_a_claim_that_one_pod_at_a_time_is_given(store):
    resources = render({"store": store, "rollingUpdate": {"maxSurge": 1, "maxUnavailable": 0}})
    claim, deployment = one(resources, "PersistentVolumeClaim"), owners(resources)["worker"]["spec"]

    assert data_volume(resources)["persistentVolumeClaim"] == {"claimName": claim["metadata"]["name"]}
    assert (deployment["replicas"], deployment["strategy"]) == (1, {"type": "Recreate"})
    assert data_volume(resources, "declare") is None, "the hook runs before the claim exists"


def test_the_test_pod_checks_sqlite_from_the_workers_node():
    resources = render()
    [term] = pod(resources, "doctor")["spec"]["affinity"]["podAffinity"][
        "requiredDuringSchedulingIgnoredDuringExecution"
    ]

    assert data_volume(resources, "doctor") == data_volume(resources)
    assert (term["topologyKey"], selects(term["labelSelector"], pod(resources))) == ("kubernetes.io/hostname", True)


def test_the_claim_can_be_chosen_or_brought():
    chosen = one(render({"persistence": {"size": "50Gi", "storageClassName": "ssd"}}), "PersistentVolumeClaim")["spec"]
    brought = render({"persistence": {"existingClaim": "mine"}})

    assert (chosen["storageClassName"], chosen["resources"]["requests"]["storage"]) == ("ssd", "50Gi")
    assert data_volume(brought)["persistentVolumeClaim"] == {"claimName": "mine"}
    assert every(brought, "PersistentVolumeClaim") == []


@pytest.mark.parametrize("store", ["postgresql", "none"])
def test_other_stores_take_no_volume_and_any_number_of_replicas(store):
    assert "ersistentVolumeClaim" not in str(render({"store": store, "replicaCount": 3}))


def test_the_choice_of_store_reaches_the_worker():
    def store_url(store, secret):
        return environment(container(render({"store": store})), secret).get("BGPLAN_STORE_URL")

    url = FULL_SECRET["BGPLAN_STORE_URL"]
    assert [store_url(store, FULL_SECRET) for store in ("postgresql", "", "sqlite", "none")] == [url, url, None, "none"]
    assert store_url("", SECRET) is None
    with pytest.raises(KeyError):
        store_url("postgresql", SECRET)


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"store": "redis"}, "bgplan migrate --from"),
        *(({"store": store, "replicaCount": 2}, "replica needs PostgreSQL") for store in ("", "sqlite", "pod")),
        ({"keda": {"enabled": True, "maxReplicas": 1}}, "KEDA needs PostgreSQL"),
        *(({"store": store, "review": {"enabled": True}}, "site needs PostgreSQL") for store in ("", "none")),
        ({"extraEnv": [{"name": "XDG_DATA_HOME", "value": "/tmp"}]}, "off its volume"),
        ({"extraVolumeMounts": [{"name": "tmp", "mountPath": "/var/lib/bgplan/bgplan/"}]}, "holds the store"),
        ({"persistence": {"enabled": False}}, "enabled"),
    ],
)
def test_values_that_would_lose_or_split_the_store_are_refused(values, message):
    with pytest.raises(ProgramFailed, match=message):
        render(values)


@pytest.mark.parametrize("values", [{"replicaCount": 0}, POSTGRESQL | {"replicaCount": 4}])
def test_maintenance_replaces_the_workers_with_one_idle_pod_that_has_their_store(values):
    working, idle = render(values), render(values | {"maintenance": True})
    deployment = owners(idle)["worker"]["spec"]

    assert (deployment["replicas"], deployment["strategy"]) == (1, {"type": "Recreate"})
    assert (container(idle)["env"], volumes(idle)) == (container(working)["env"], volumes(working))
    assert container(idle)["command"][0] == "sleep"
    assert not [field for field in container(idle) if field.endswith("Probe")]


def test_maintenance_holds_keda_at_one_pod():
    scaled = one(render(POSTGRESQL | {"maintenance": True, "keda": {"enabled": True}}), "ScaledObject")
    assert scaled["metadata"]["annotations"] == {"autoscaling.keda.sh/paused-replicas": "1"}
