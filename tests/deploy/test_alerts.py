"""promtool evaluates the rendered rules over made-up series, with one sample a minute."""

import json

import pytest
import yaml

from tests.deploy.chart import CHART, EVERY_OPTION, one, render
from tests.deploy.programs import promtool, run

POD = 'namespace="film", pod="bgplan-5d9c7b-x2x4z"'
OTHER_RELEASE = 'namespace="film", pod="bgplan-eu-5d9c7b-x2x4z"'
DEAD = f'bgplan_dead_letters_total{{{POD}, reason="too_large"}}'
BRAKE = f'bgplan_brake_on{{{POD}, cause="out_of_credit"}}'
STORE_BRAKE = f'bgplan_brake_on{{{POD}, cause="store_unavailable"}}'
OUT_OF_DATE, STUCK = (f"bgplan_episodes_{state}{{{POD}}}" for state in ("out_of_date", "stuck"))
REPLANNED = f'bgplan_replans_total{{{POD}, outcome="planned"}}'
UNPUBLISHED = f"bgplan_plans_unpublished{{{POD}}}"
CONSUMING = f"bgplan_consuming{{{POD}}}"
STORE = f"bgplan_store_errors_total{{{POD}}}"
PLANNED, RETURNED = (f'bgplan_episodes_total{{{POD}, outcome="{outcome}"}}' for outcome in ("planned", "returned"))


def depth(queue, metric="rabbitmq_detailed_queue_messages"):
    return f'{metric}{{queue="bgplan.{queue}", vhost="/"}}'


# The alert, its series, and whether it fires at each of some minutes.
CASES = {
    "no dead letter": ("DeadLetters", {DEAD: "0x60"}, {5: False, 30: False}),
    "a dead letter": ("DeadLetters", {DEAD: "0x29 1x60"}, {29: False, 31: True, 50: False}),
    "one before a pod's first scrape": ("DeadLetters", {DEAD: "_x30 1x60"}, {31: True, 50: False}),
    "one on a pod that then goes": ("DeadLetters", {DEAD: "_x30 1 stale"}, {40: True, 50: False}),
    "one after a restart": ("DeadLetters", {DEAD: "3x40 1x30"}, {39: False, 42: True}),
    "an old one after a gap in scraping": ("DeadLetters", {DEAD: "1x30 _x40 1x30"}, {75: False, 90: False}),
    "another release's": ("DeadLetters", {DEAD.replace(POD, OTHER_RELEASE): "0+1x30"}, {20: False}),
    "dead letters left lying": (
        "DeadLettersWaiting",
        {depth("dead"): "0x9 2x70 0x9"},
        {60: False, 75: True, 85: False},
    ),
    "a long outage": ("BrakeOn", {BRAKE: "0x9 1x20 0x20"}, {14: False, 20: True, 40: False}),
    "a short outage": ("BrakeOn", {BRAKE: "0x9 1x2 0x20"}, {13: False, 16: False, 18: False}),
    "a brake that lets go for moments": ("BrakeOn", {BRAKE: "1 1 1 0 " * 8}, {20: True, 23: True}),
    "the broker away": ("NotConsuming", {CONSUMING: "1x4 0x30", BRAKE: "0x35"}, {10: False, 20: True}),
    "not consuming because of the brake": ("NotConsuming", {CONSUMING: "0x30", BRAKE: "1x30"}, {20: False}),
    "the store away": ("StoreFailing", {STORE: "0x9 1+5x10 51x20"}, {12: False, 17: True, 30: False}),
    "a failover of the store": ("StoreFailing", {STORE: "0x9 9x30"}, {12: False, 16: False}),
    "a pause for the store": ("StoreFailing", {STORE_BRAKE: "0x9 1x20 0x20"}, {13: False, 18: True, 36: False}),
    "a short pause for the store": ("StoreFailing", {STORE_BRAKE: "0x9 1x1 0x20"}, {12: False, 16: False}),
    "the store is not the provider": ("BrakeOn", {STORE_BRAKE: "1x30"}, {20: False}),
    "the provider is not the store": ("StoreFailing", {BRAKE: "1x30"}, {20: False}),
    "an episode that can't be planned again": (
        "EpisodesStuck",
        {STUCK: "0x9 1x10 0x9"},
        {12: False, 17: True, 25: False},
    ),
    "replanning that stands still": (
        "EpisodesOutOfDate",
        {OUT_OF_DATE: "3x60", STUCK: "1x60", REPLANNED: "7x60"},
        {29: False, 31: True},
    ),
    "replanning that goes on": (
        "EpisodesOutOfDate",
        {OUT_OF_DATE: "3x60", STUCK: "0x60", REPLANNED: "0+1x60"},
        {45: False},
    ),
    "only stuck episodes": ("EpisodesOutOfDate", {OUT_OF_DATE: "1x60", STUCK: "1x60"}, {45: False}),
    "plans that can't be published": (
        "PlansUnpublished",
        {UNPUBLISHED: "0x9 2x20 0x9"},
        {20: False, 27: True, 33: False},
    ),
    "plans on their way out": ("PlansUnpublished", {UNPUBLISHED: "1 1 0 " * 10}, {25: False}),
    "a backlog and no worker": ("BacklogStalled", {depth("episodes"): "3x60"}, {29: False, 31: True}),
    "suspects and no worker": ("BacklogStalled", {depth("episodes"): "0x60", depth("suspects"): "1x60"}, {31: True}),
    "the per-object endpoint": ("BacklogStalled", {depth("episodes", "rabbitmq_queue_messages"): "3x60"}, {31: True}),
    "episodes only handed back": (
        "BacklogStalled",
        {depth("episodes"): "3x60", PLANNED: "7x60", RETURNED: "0+1x60"},
        {31: True},
    ),
    "slow progress": ("BacklogStalled", {depth("episodes"): "9x70", PLANNED: "0x24 1x24 2x24"}, {45: False, 70: False}),
    "idle": ("BacklogStalled", {depth("episodes"): "0x60", PLANNED: "7x60"}, {45: False}),
    "RabbitMQ not scraped": ("QueueDepthMissing", {PLANNED: "0x30"}, {10: False, 20: True}),
    "RabbitMQ scraped": ("QueueDepthMissing", {depth("episodes"): "0x30"}, {20: False}),
}


def rules(values):
    return one(render(values), "PrometheusRule")["spec"]


@pytest.fixture(scope="module")
def rule_file(tmp_path_factory):
    path = tmp_path_factory.mktemp("rules") / "rules.yaml"
    path.write_text(yaml.safe_dump(rules({"alerts": {"enabled": True}})))
    return path


@pytest.mark.parametrize("case", CASES)
def test_an_alert_fires_when_it_should_and_only_then(case, rule_file, tmp_path):
    alert, series, firing = CASES[case]
    query = f'count(ALERTS{{alertname="Bgplan{alert}", alertstate="firing", namespace="film"}}) or vector(0)'
    test = {
        "interval": "1m",
        "input_series": [{"series": name, "values": values.strip()} for name, values in series.items()],
        "promql_expr_test": [
            {"expr": query, "eval_time": f"{minute}m", "exp_samples": [{"labels": "{}", "value": int(fires)}]}
            for minute, fires in firing.items()
        ],
    }
    (tmp_path / "test.yaml").write_text(yaml.safe_dump({"rule_files": [str(rule_file)], "tests": [test]}))
    assert "SUCCESS" in run(promtool(), "test", "rules", tmp_path / "test.yaml").stdout


def test_promtool_accepts_the_rules_with_every_option(tmp_path):
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump(rules(EVERY_OPTION)))
    assert "SUCCESS" in run(promtool(), "check", "rules", "--lint-fatal", tmp_path / "rules.yaml").stdout


def test_each_alert_is_tested_documented_and_can_be_left_out():
    def names(disabled):
        [group] = rules({"alerts": {"enabled": True, "disabled": disabled}})["groups"]
        return {rule["alert"] for rule in group["rules"]}

    schema = json.loads((CHART / "values.schema.json").read_text())
    known = set(schema["properties"]["alerts"]["properties"]["disabled"]["items"]["enum"])
    assert names([]) == known == {f"Bgplan{alert}" for alert, *_ in CASES.values()}
    assert names(["BgplanBrakeOn"]) == known - {"BgplanBrakeOn"}
    assert all(name in (CHART.parent / "docs/monitoring.md").read_text() for name in known)
