import re
from decimal import Decimal

import pytest
import yaml

from bgplan.broker.connection import CLOSE_SECONDS
from bgplan.broker.topology import Topology
from bgplan.service.worker import HAND_BACK_SECONDS
from bgplan.settings import Price, Settings
from tests.deploy.chart import (
    CHART,
    EVERY_OPTION,
    FULL_SECRET,
    POSTGRESQL,
    REQUIRED,
    SECRET,
    container,
    environment,
    every,
    one,
    owners,
    pod,
    render,
    run_helm,
    selects,
    settings_of,
    volumes,
)
from tests.deploy.programs import ProgramFailed

SECRET_SETTINGS = (*SECRET, "BGPLAN_STORE_URL", "BGPLAN_EXTRA_HEADERS", "BGPLAN_REVIEW_TOKEN")


@pytest.mark.parametrize("major", [3, 4])
@pytest.mark.parametrize("values", [{}, EVERY_OPTION], ids=["default", "every option"])
def test_lint_passes(major, values):
    assert "0 chart(s) failed" in run_helm("lint", "--strict", CHART, values=values, major=major).stdout


def test_the_default_and_every_option_render_every_template_between_them():
    text = "".join(run_helm("template", CHART, values=REQUIRED | values).stdout for values in ({}, EVERY_OPTION))
    rendered = set(re.findall(r"# Source: bgplan/templates/(.*)", text))
    assert rendered == {path.name for path in (CHART / "templates").glob("*.yaml")}


def test_the_default_environment_is_the_workers_own_defaults():
    expected = Settings(amqp_url=SECRET["BGPLAN_AMQP_URL"], openai_api_key=SECRET["OPENAI_API_KEY"])
    assert settings_of(render(), SECRET).model_dump() == expected.model_dump()


def test_the_worker_reads_each_value_as_it_was_written():
    values = EVERY_OPTION["settings"] | {"BGPLAN_DECLARE": False, "BGPLAN_STORE_DAYS": 0.0000001}
    read = settings_of(render({"settings": values}), SECRET)
    dumped = read.model_dump(mode="json")
    del values["BGPLAN_IMAGE_PRICE"]
    assert {name: dumped[name.removeprefix("BGPLAN_").lower()] for name in values} == values
    assert read.image_price == Price(Decimal("0.04"), "USD")


def test_values_from_the_command_line_are_read_too():
    pairs = ["MAX_DEFAULTED=0.25", "DRAIN_SECONDS=0.5", r"RETRY_DELAYS=5\,7", "TOKENS_PER_MINUTE=1000000"]
    resources = render({}, *(f"--set=settings.BGPLAN_{pair}" for pair in pairs))
    read = settings_of(resources, SECRET)
    assert (read.max_defaulted, read.retry_delays, read.tokens_per_minute) == (0.25, (5, 7), 1_000_000)
    assert pod(resources)["spec"]["terminationGracePeriodSeconds"] == 31


@pytest.mark.parametrize("drain", [0, 120, 1_000_000])
def test_the_grace_period_covers_the_drain_the_hand_back_and_closing_three_connections(drain):
    spec = pod(render({"settings": {"BGPLAN_DRAIN_SECONDS": drain}}))["spec"]
    assert drain + HAND_BACK_SECONDS + 3 * CLOSE_SECONDS < spec["terminationGracePeriodSeconds"] < drain + 60


@pytest.mark.parametrize(
    ("values", "message"),
    [
        *(({"image": {"repository": name}}, "with its registry") for name in ("", "bgplan", "film/bgplan", "a.io/b:1")),
        ({"secret": {"name": ""}}, "secret.name"),
        *(({"settings": {name: "hunter2"}}, "this is a secret") for name in SECRET_SETTINGS),
        ({"settings": {"OPENAI_BASE_URL": "https://me:hunter2@example.com/v1"}}, "may hold a secret"),
        ({"settings": {"OPENAI_BASE_URL": "https://example.com/v1?key=hunter2"}}, "have a query"),
        ({"extraEnv": [{"name": "openai_api_key", "value": "hunter2"}]}, "belongs under settings or in the Secret"),
        ({"extraEnv": [{"name": "BGPLAN_PREFIX", "value": "film"}]}, "belongs under settings or in the Secret"),
        ({"keda": {"enabled": True, "minReplicas": 5}, "store": "postgresql"}, "above keda.maxReplicas"),
        ({"caBundle": {"secretName": "a", "configMapName": "b"}}, "not both"),
        ({"settings": {"BGPLAN_MODLE": "m"}}, "BGPLAN_MODLE"),
        ({"settings": {"BGPLAN_HTTP_PORT": 0}}, "BGPLAN_HTTP_PORT"),
        ({"settings": {"BGPLAN_DRAIN_SECONDS": "2m"}}, "BGPLAN_DRAIN_SECONDS"),
        ({"settings": {"BGPLAN_PREFIX": None}}, "BGPLAN_PREFIX"),
        ({"settings": {"BGPLAN_IMAGE_PRICE": "$0.04"}}, "BGPLAN_IMAGE_PRICE"),
        ({"replicas": 2}, "replicas"),
    ],
)
def test_unsafe_or_mistaken_values_are_refused_with_the_cause(values, message):
    with pytest.raises(ProgramFailed, match=message) as failure:
        render(values)
    assert "hunter2" not in str(failure.value)


@pytest.mark.parametrize("settings", [{}, {"BGPLAN_PROMPTS_DIR": "/tuned"}])
def test_the_prompts_are_mounted_where_the_worker_looks(settings):
    resources = render({"prompts": {"configMapName": "tuned"}, "settings": settings})
    assert volumes(resources)[str(settings_of(resources, SECRET).prompts_dir)]["configMap"] == {"name": "tuned"}


@pytest.mark.parametrize("values", [{}, POSTGRESQL])
def test_values_that_an_upgrade_reuses_need_none_that_were_added_later(values):
    assert render(values | dict.fromkeys(["prompts", "persistence", "migrate", "maintenance", "review"])) == render(
        values
    )


def test_extra_headers_come_from_the_secret():
    secret = SECRET | {"BGPLAN_EXTRA_HEADERS": '{"X-Team": "art"}'}
    assert environment(container(render()), secret).items() >= secret.items()


def test_the_rules_judge_needs_no_key():
    worker = container(render({"settings": {"BGPLAN_JUDGE": "rules"}}))
    assert "OPENAI_API_KEY" not in environment(worker, {"BGPLAN_AMQP_URL": "amqp://broker/"})


def test_an_image_goes_by_digest_or_by_a_tag_that_may_be_a_number():
    digest = "sha256:" + "0" * 64
    for image, name in (({"tag": 20261225}, ":20261225"), ({"tag": "1", "digest": digest}, f"@{digest}")):
        resources = render({"image": {"repository": "localhost:5000/bgplan"} | image})
        assert container(resources)["image"] == f"localhost:5000/bgplan{name}"


def test_the_hooks_and_the_test_get_the_workers_environment_and_refer_to_nothing_in_the_release():
    resources = render(EVERY_OPTION, release="own")
    for component in ("declare", "migrate", "doctor"):
        fields = ("image", "env", "volumeMounts")
        assert all(container(resources, component)[field] == container(resources)[field] for field in fields)
        assert "own-bgplan" not in str(pod(resources, component)["spec"])


def test_no_pod_gets_a_token_and_only_those_that_end_lose_their_sidecar():
    resources = render(EVERY_OPTION)
    pods = {component: pod(resources, component) for component in owners(resources)}
    assert not any(
        each["spec"]["enableServiceLinks"] or each["spec"]["automountServiceAccountToken"] for each in pods.values()
    )
    with_sidecar = {
        name for name, each in pods.items() if each["metadata"]["annotations"]["example.com/sidecar"] == "true"
    }
    assert with_sidecar == {"worker", "review"}


@pytest.mark.parametrize(
    ("values", "hooks"),
    [
        ({}, {"declare"}),
        ({"declare": {"enabled": False}}, set()),
        ({"settings": {"BGPLAN_DECLARE": False}}, set()),
        (POSTGRESQL, {"declare", "migrate"}),
        (POSTGRESQL | {"declare": {"enabled": False}}, {"migrate"}),
        (POSTGRESQL | {"migrate": {"enabled": False}}, {"declare"}),
        (POSTGRESQL | {"maintenance": True}, {"declare"}),
    ],
)
def test_a_hook_runs_unless_it_is_turned_off(values, hooks):
    resources = render(values | {"networkPolicy": {"enabled": True}})
    assert set(owners(resources)) == {"worker", "doctor", *hooks}
    assert len(every(resources, "NetworkPolicy")) == 1 + bool(hooks)


def test_each_selector_takes_its_own_pods_and_no_others():
    resources = render(EVERY_OPTION | {"podLabels": {"app.kubernetes.io/component": "mine"}})

    def selected(selector):
        return [component for component in owners(resources) if selects(selector, pod(resources, component))]

    for resource in (owners(resources)["worker"], one(resources, "PodDisruptionBudget"), one(resources, "PodMonitor")):
        assert selected(resource["spec"]["selector"]) == ["worker"]
    assert selected(owners(resources)["review"]["spec"]["selector"]) == ["review"]
    assert selected({"matchLabels": one(resources, "Service")["spec"]["selector"]}) == ["review"]


def policy_of(resources, component):
    policies = [policy["spec"] for policy in every(resources, "NetworkPolicy")]
    [policy] = [policy for policy in policies if selects(policy["podSelector"], pod(resources, component))]
    return policy


def ports_of(rules):
    return {(port["protocol"], port["port"]) for rule in rules for port in rule["ports"]}


@pytest.mark.parametrize(("maintenance", "redis_ports"), [(False, ()), (True, (6379, 6380))])
def test_every_pod_has_one_network_policy_which_lets_it_reach_its_servers(maintenance, redis_ports):
    resources = render(EVERY_OPTION | {"maintenance": maintenance})
    dns = {(protocol, port) for protocol in ("UDP", "TCP") for port in (53, 5353)}
    servers = {("TCP", port) for port in (443, 5432, 5671, 5672, 8000, 9000, *redis_ports)}
    for component in owners(resources):
        assert ports_of(policy_of(resources, component)["egress"]) == dns | servers


def test_the_review_site_is_off_by_default_and_gets_its_token_but_not_the_models_key():
    assert "review" not in owners(render(POSTGRESQL))
    resources = render(EVERY_OPTION)
    site = container(resources, "review")
    taken = set(environment(site, FULL_SECRET)) & set(FULL_SECRET)
    assert taken == {"BGPLAN_AMQP_URL", "BGPLAN_STORE_URL", "BGPLAN_REVIEW_TOKEN"}
    assert "BGPLAN_REVIEW_TOKEN" not in environment(container(resources), FULL_SECRET)
    with pytest.raises(KeyError, match="BGPLAN_REVIEW_TOKEN"):
        environment(site, {key: value for key, value in FULL_SECRET.items() if key != "BGPLAN_REVIEW_TOKEN"})


def test_the_service_and_the_network_policy_lead_to_the_port_of_the_review_site():
    resources = render(EVERY_OPTION)
    site, ingress = container(resources, "review"), policy_of(resources, "review")["ingress"]
    [port], [served] = site["ports"], one(resources, "Service")["spec"]["ports"]
    assert site["args"] == ["review", "--host", "0.0.0.0", "--port", str(port["containerPort"])]
    assert (served["targetPort"], ports_of(ingress)) == (port["name"], {("TCP", port["containerPort"])})
    assert ingress[0]["from"] == EVERY_OPTION["review"]["ingressFrom"]


def test_keda_counts_ready_and_unacked_messages_of_the_queues_that_workers_consume():
    resources = render(EVERY_OPTION)
    topology = Topology(Settings(prefix=EVERY_OPTION["settings"]["BGPLAN_PREFIX"]))
    spec = one(resources, "ScaledObject")["spec"]
    triggers = [trigger["metadata"] for trigger in spec["triggers"]]

    assert {each["queueName"]: each["value"] for each in triggers} == {topology.episodes: "5", topology.suspects: "1"}
    assert {(each["protocol"], each["excludeUnacknowledged"]) for each in triggers} == {("http", "false")}
    assert spec["minReplicaCount"] == 0 < spec["fallback"]["replicas"]
    assert spec["fallback"]["behavior"] == "currentReplicasIfHigher"
    assert spec["cooldownPeriod"] > max(Settings().retry_delays)
    assert spec["scaleTargetRef"]["name"] == owners(resources)["worker"]["metadata"]["name"]
    assert "replicas" not in owners(resources)["worker"]["spec"]
    authentication = one(resources, "TriggerAuthentication")
    assert {trigger["authenticationRef"]["name"] for trigger in spec["triggers"]} == {
        authentication["metadata"]["name"]
    }
    [tls] = authentication["spec"]["configMapTargetRef"]
    config = one(resources, "ConfigMap")
    assert (tls["parameter"], tls["name"], config["data"]) == (
        "tls",
        config["metadata"]["name"],
        {tls["key"]: "enable"},
    )


def test_the_documented_values_render():
    page = (CHART.parent / "docs/deployment.md").read_text()
    examples = re.findall(r"```yaml\n(.*?)```", page, re.DOTALL)
    kinds = {resource["kind"] for values in examples for resource in render(yaml.safe_load(values))}
    assert {"ScaledObject", "Service"} <= kinds
