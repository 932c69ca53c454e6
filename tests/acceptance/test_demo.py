import json
import shlex
import subprocess
import sys
from pathlib import Path

from tests.support.answers import sensible
from tests.support.endpoint import FakeEndpoint
from tests.support.wire_faults import key_rejected
from tests.support.worker_process import environment

CHECKOUT = Path(__file__).parents[2]


def run_demo(out, *numbers, **settings):
    episodes = [f"examples/series/summit_{number}.json" for number in numbers]
    command = [sys.executable, "-m", "scripts.demo", *episodes, "--out", out]
    env = environment(**settings) | {"COLUMNS": "200"}  # so that no cell of a table is wrapped
    return subprocess.run(command, cwd=CHECKOUT, env=env, capture_output=True, encoding="utf-8", timeout=180)


def test_with_no_endpoint_the_demo_plans_by_rules_and_its_second_episode_reuses_images(tmp_path):
    done = run_demo(tmp_path, 1, 2)

    assert done.returncode == 0, done.stderr
    assert done.stdout.startswith("Judge: rules")
    first, plan = (json.loads((tmp_path / f"summit_{number}.plan.json").read_bytes()) for number in (1, 2))
    drawn = [{job["fingerprint"] for job in one["render_jobs"] if job["kind"] == "chain_bg"} for one in (first, plan)]
    assert done.stdout.count("REUSED from summit-e1") == len(drawn[0] & drawn[1]) >= 3
    assert plan["classify"]["building_groups"][0]["members"][0]["label"] in done.stdout
    assert plan["request_id"] in (tmp_path / "summit_2.html").read_text(encoding="utf-8")

    assert "back: glazed door, coat stand" in done.stdout
    assert {"front", "back"} <= {entry["side"] for entry in first["plan"]["chain_bg_groups"]}
    assert [change["lasting"] for change in first["changes"] + plan["earlier_changes"]] == [True, True]

    store, judge, *command = shlex.split(done.stdout.splitlines()[-1])
    assert (judge, command[-2:]) == ("BGPLAN_JUDGE=rules", ["review", "--no-broker"])
    env = environment(judge="rules", store_url=store.removeprefix("BGPLAN_STORE_URL="))
    status = subprocess.run([*command[:-2], "status", "--json"], env=env, capture_output=True, text=True, check=True)
    assert first["request_id"] in status.stdout
    assert plan["request_id"] in status.stdout
    assert (tmp_path / "rules.sqlite3").is_file()


def test_the_demo_does_not_wait_for_a_missing_episode_and_tells_a_replanned_one_from_the_one_it_sent(tmp_path):
    out = tmp_path / "the demo's 100% ? out"
    done = run_demo(out, 2, 1, 3)

    assert done.returncode == 0, done.stderr
    assert "series_gap" in done.stdout
    saved = [json.loads((out / f"summit_{number}.plan.json").read_bytes()) for number in (1, 2, 3)]
    assert [plan["episode_id"] for plan in saved] == ["summit-e1", "summit-e2", "summit-e3"]
    assert (out / "rules.sqlite3").is_file()


def test_a_rejected_key_ends_the_demo_with_the_cause(tmp_path):
    with FakeEndpoint(sensible) as endpoint:
        endpoint.outage = key_rejected()
        done = run_demo(tmp_path, 1, openai_base_url=endpoint.url, openai_api_key="sk-mistyped")

    assert done.returncode == 1
    assert done.stdout.startswith("Judge: model")
    assert done.stderr.startswith("demo: the worker paused (key_rejected)")
