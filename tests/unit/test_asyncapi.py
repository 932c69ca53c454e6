"""contracts/asyncapi.yaml against the code. `make test-asyncapi` checks it under the official parser."""

from pathlib import Path

import pytest
import yaml

from bgplan.broker import envelope
from bgplan.broker.topology import CORRECTIONS_KEY, DEAD_KEY, PLAN_KEY, Topology
from bgplan.service import dead_letters
from bgplan.settings import Settings

CONTRACTS = Path(__file__).parents[2] / "contracts"


@pytest.fixture(scope="module")
def contract():
    return yaml.safe_load((CONTRACTS / "asyncapi.yaml").read_text(encoding="utf-8"))


def test_its_channels_are_the_default_topology(contract):
    settings = Settings()
    topology = Topology(settings)
    described = {}
    for name, channel in contract["channels"].items():
        amqp = channel["bindings"]["amqp"]
        described[name] = (channel["address"], amqp["queue" if amqp["is"] == "queue" else "exchange"]["name"])
    assert described == {
        "episodeReady": (settings.input_key, topology.input_exchange),
        "episodeCorrected": (CORRECTIONS_KEY, topology.input_exchange),
        "planReady": (PLAN_KEY, topology.exchange),
        "planDead": (DEAD_KEY, topology.exchange),
        "episodes": (topology.episodes, topology.episodes),
        "plans": (topology.plans, topology.plans),
        "dead": (topology.dead, topology.dead),
    }


def test_its_headers_are_those_of_the_code(contract):
    constants = [value for module in (envelope, dead_letters) for value in vars(module).values()]
    ours = {value for value in constants if isinstance(value, str) and value.startswith("x-bgplan-")}
    messages = contract["components"]["messages"].values()
    described = {header for message in messages for header in message["headers"].get("properties", {})}
    assert described == ours | {envelope.TRACEPARENT, "x-death"}


@pytest.mark.parametrize(
    ("message", "schema"),
    [
        ("episode", "episode_ready"),
        ("corrections", "corrections"),
        ("replan", "replan"),
        ("plan", "plan_ready"),
        ("deadLetter", "dead_letter"),
    ],
)
def test_each_payload_refers_to_its_schema(contract, message, schema):
    reference = contract["components"]["messages"][message]["payload"]["schema"]["$ref"]
    assert (CONTRACTS / reference).samefile(CONTRACTS / f"{schema}.schema.json")
