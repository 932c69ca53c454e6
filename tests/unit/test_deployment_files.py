"""The chart and the compose file repeat a few facts of the code. `make test-deploy` runs them."""

import json
import re
import tomllib
from pathlib import Path

import yaml
from jsonschema import Draft7Validator

from bgplan.broker.topology import Topology
from bgplan.settings import Settings

ROOT = Path(__file__).resolve().parents[2]
VALUES = yaml.safe_load((ROOT / "helm/values.yaml").read_text())
SCHEMA = json.loads((ROOT / "helm/values.schema.json").read_text())
TEMPLATES = "".join(path.read_text() for path in (ROOT / "helm/templates").iterdir())
FIELDS = {field.validation_alias or f"BGPLAN_{name.upper()}": field for name, field in Settings.model_fields.items()}


def test_the_chart_offers_every_setting_and_no_other():
    set_by_ca_bundle = {"BGPLAN_AMQP_CA_FILE"}
    assert set(SCHEMA["properties"]["settings"]["properties"]) == set(FIELDS) - set_by_ca_bundle
    assert set(re.findall(r"\b(?:BGPLAN|OPENAI)_[A-Z_]+", TEMPLATES)) <= set(FIELDS)


def test_the_chart_treats_as_secret_what_the_code_does():
    offered = SCHEMA["properties"]["settings"]["properties"]
    secret = {name for name, schema in offered.items() if schema == {"$ref": "#/definitions/secret"}}
    assert secret == {name for name, field in FIELDS.items() if "SecretStr" in str(field.annotation)}


def test_the_charts_defaults_are_the_codes():
    assert VALUES["settings"] == {name: FIELDS[name].default for name in VALUES["settings"]}
    assert f'default "{Settings().input_key}"' in TEMPLATES


def test_the_schema_admits_each_of_the_codes_defaults():
    defaults = {name: field.default for name, field in FIELDS.items() if field.default is not None}
    del defaults["BGPLAN_AMQP_URL"]
    Draft7Validator(SCHEMA).validate(VALUES | {"settings": json.loads(json.dumps(defaults))})


def test_the_chart_names_only_queues_that_are_declared():
    named = re.findall(r'"bgplan\.(?:queue|depth)" \(list \S+ "(\w+)"\)', TEMPLATES)
    assert named
    assert {f"bgplan.{queue}" for queue in named} <= set(Topology(Settings()).queues())


def test_the_image_keeps_its_data_where_the_chart_mounts_the_volume():
    [folder] = re.findall(r'define "bgplan.dataFolder" -}}\n(.*)', TEMPLATES)
    dockerfile = (ROOT / "Dockerfile").read_text()
    assert f" XDG_DATA_HOME={folder} " in dockerfile
    assert f"\nVOLUME {folder}\n" in dockerfile


def test_the_charts_versions_are_the_packages():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    chart = yaml.safe_load((ROOT / "helm/Chart.yaml").read_text())
    assert chart["version"] == chart["appVersion"] == project["version"]


def test_compose_waits_for_the_drain_and_publishes_the_workers_port():
    worker, settings = yaml.safe_load((ROOT / "compose.yaml").read_text())["services"]["worker"], Settings()
    assert worker["stop_grace_period"] == f"{settings.drain_seconds + 30:g}s"
    assert worker["ports"] == [f"127.0.0.1:{settings.http_port}:{settings.http_port}"]
