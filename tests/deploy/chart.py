"""Rendering the chart, and reading what it renders."""

import json
import os
import re
from pathlib import Path
from unittest import mock

import yaml

from bgplan.settings import Settings
from tests.deploy.programs import ROOT, helm, run

CHART = ROOT / "helm"
REQUIRED = {"image": {"repository": "registry.example.com/film/bgplan"}, "secret": {"name": "bgplan"}}
SECRET = {
    "BGPLAN_AMQP_URL": "amqps://planner:hunter2@broker.example.com/",
    "OPENAI_API_KEY": "sk-hunter2",
}
FULL_SECRET = SECRET | {
    "BGPLAN_STORE_URL": "postgresql://planner:hunter2@database.example.com/bgplan",
    "BGPLAN_REVIEW_TOKEN": "hunter2-hunter2-hunter2-hunter2",
    "RABBITMQ_MANAGEMENT_URL": "https://keda:hunter2@broker.example.com:15671/",
}
POSTGRESQL = {"store": "postgresql"}
EVERY_OPTION = yaml.safe_load(Path(__file__).with_name("every_option.yaml").read_text())


def run_helm(*args, values=None, major=4, kubeconfig=os.devnull):
    """Never with the developer's own cluster."""
    env = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
    from_stdin = () if values is None else ("--values", "-")
    return run(helm(major), *args, *from_stdin, input=json.dumps(values), env=env | {"KUBECONFIG": str(kubeconfig)})


def render(values=None, *args, release="bgplan"):
    command = ("template", release, CHART, "--namespace", "film", *args)
    return list(filter(None, yaml.safe_load_all(run_helm(*command, values=REQUIRED | (values or {})).stdout)))


def every(resources, kind):
    return [resource for resource in resources if resource["kind"] == kind]


def one(resources, kind):
    [resource] = every(resources, kind)
    return resource


def owners(resources):
    """The Deployments, the Jobs and the test's Pod, by component."""
    return {
        _pod_of(resource)["metadata"]["labels"]["app.kubernetes.io/component"]: resource
        for resource in resources
        if resource["kind"] in ("Deployment", "Job", "Pod")
    }


def pod(resources, component="worker"):
    return _pod_of(owners(resources)[component])


def container(resources, component="worker"):
    [only] = pod(resources, component)["spec"]["containers"]
    return only


def _pod_of(owner):
    return owner if owner["kind"] == "Pod" else owner["spec"]["template"]


def volumes(resources, component="worker"):
    """By the path at which each is mounted."""
    by_name = {volume["name"]: volume for volume in pod(resources, component)["spec"]["volumes"]}
    return {mount["mountPath"]: by_name[mount["name"]] for mount in container(resources, component)["volumeMounts"]}


def settings_of(resources, secret, component="worker"):
    with mock.patch.dict(os.environ, environment(container(resources, component), secret), clear=True):
        return Settings()


def environment(container, secret):
    """As the kubelet makes it."""
    env = {}
    for variable in container["env"]:
        if "value" in variable:
            expanded = re.sub(
                r"\$\$|\$\((\w+)\)", lambda found: env.get(found[1], found[0]) if found[1] else "$", variable["value"]
            )
            env[variable["name"]] = expanded
        elif (source := variable["valueFrom"]["secretKeyRef"])["key"] in secret or not source["optional"]:
            env[variable["name"]] = secret[source["key"]]
    return env


def selects(selector, pod):
    labels = pod["metadata"]["labels"]
    expressions = selector.get("matchExpressions", [])
    assert all(expression["operator"] == "In" for expression in expressions)
    return selector["matchLabels"].items() <= labels.items() and all(
        labels.get(expression["key"]) in expression["values"] for expression in expressions
    )
