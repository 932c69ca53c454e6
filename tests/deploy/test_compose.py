"""compose.yaml as Compose reads it. No Docker engine is used."""

import json
import os
from urllib.parse import urlsplit

import pytest

from bgplan.settings import Settings
from tests.deploy.programs import ROOT, compose, run


@pytest.fixture
def services():
    command = (compose(), "--file", ROOT / "compose.yaml", "--env-file", os.devnull, "config", "--format", "json")
    done = run(*command, env=os.environ | {"BGPLAN_JUDGE": "rules"})
    assert done.stderr == ""
    return json.loads(done.stdout)["services"]


def test_the_workers_environment_is_valid_and_names_the_services_that_it_waits_for(services, monkeypatch):
    for name, value in services["worker"]["environment"].items():
        assert name.removeprefix("BGPLAN_").lower() in Settings.model_fields
        monkeypatch.setenv(name, value)
    settings = Settings()

    settings.require_endpoint()
    hosts = {urlsplit(url.get_secret_value()).hostname for url in (settings.amqp_url, settings.store_url)}
    assert hosts == set(services["worker"]["depends_on"])
    store, database = urlsplit(settings.store_url.get_secret_value()), services["postgresql"]["environment"]
    assert (store.username, store.password) == (database["POSTGRES_USER"], database["POSTGRES_PASSWORD"])
    assert store.path == f"/{database['POSTGRES_USER']}", "the image names its database after the user"
    assert all("healthcheck" in services[host] for host in hosts)


def test_the_worker_is_built_here_and_no_port_leaves_the_machine(services):
    assert "image" not in services["worker"]
    assert {port["host_ip"] for service in services.values() for port in service.get("ports", [])} == {"127.0.0.1"}
