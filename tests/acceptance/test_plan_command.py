import json
import os
import pty
import re
import subprocess
import sys

import pytest

from bgplan import Plan, plan_episode
from tests.support.answers import rewording, sensible
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import EXAMPLES, example, generated

KOREAN = EXAMPLES / "korean.json"


def bgplan(*arguments, stdin=None, stderr=subprocess.PIPE, **settings):
    command = [sys.executable, "-m", "bgplan", *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | settings, input=stdin, stdout=subprocess.PIPE, stderr=stderr, encoding="utf-8"
    )


def written(path, document):
    path.write_text(json.dumps(document), encoding="utf-8")
    return path


def test_a_plan_goes_to_stdout_and_passes_check_until_it_is_tampered_with():
    planned = bgplan("plan", KOREAN, "--judge", "rules", PYTHONIOENCODING="ascii:replace")
    plan = json.loads(planned.stdout)

    assert plan["provenance"]["judge"] == "rules"
    assert "floor plan" in planned.stderr
    assert bgplan("check", KOREAN, "-", stdin=planned.stdout).stdout == "valid\n"

    plan["plan"]["floor_plans"][0]["shot_count"] += 1
    checked = bgplan("check", KOREAN, "-", stdin=json.dumps(plan))
    assert checked.returncode == 1
    assert checked.stdout.startswith("$.plan.floor_plans[0].shot_count: shot_counts_add_up")


def test_a_bad_episode_exits_2_with_its_path(tmp_path):
    episode = generated("e1")
    episode["scenes"][1]["shots"][0]["loc"] = "L99"

    done = bgplan("plan", written(tmp_path / "bad.json", episode), "--judge", "rules")

    assert (done.returncode, done.stdout) == (2, "")
    assert "invalid_episode" in done.stderr
    assert "$.scenes[1].shots[0].loc" in done.stderr


def test_no_endpoint_stops_with_one_line():
    done = bgplan("plan", KOREAN)

    assert done.returncode == 1
    assert "OPENAI_BASE_URL" in done.stderr
    assert len(done.stderr.splitlines()) == 1


def test_a_model_that_only_chats_exits_1():
    with FakeEndpoint(lambda _: "Hello!") as endpoint:
        done = bgplan("plan", KOREAN, OPENAI_BASE_URL=endpoint.url)

    assert (done.returncode, done.stdout) == (1, "")
    assert "bgplan: model_output_invalid" in done.stderr


def test_previous_carries_a_plan_over_and_must_be_of_the_same_episode(tmp_path):
    episode = written(tmp_path / "episode.json", generated("e1"))
    with FakeEndpoint(rewording(sensible)) as endpoint:
        settings = {"OPENAI_BASE_URL": endpoint.url, "BGPLAN_STORE_URL": "none"}
        old = json.loads(bgplan("plan", episode, **settings).stdout)
        previous = written(tmp_path / "old.json", old)

        new = json.loads(bgplan("plan", episode, "--previous", previous, **settings).stdout)
        wrong = bgplan("plan", KOREAN, "--previous", previous, **settings)

    assert new["render_jobs"] == [job | {"status": "kept"} for job in old["render_jobs"]]
    assert wrong.returncode == 2
    assert "is a plan of e1" in wrong.stderr


def test_a_terminal_shows_each_stage():
    screen, terminal = pty.openpty()
    bgplan("plan", KOREAN, "--judge", "rules", stderr=terminal, TERM="xterm")
    os.close(terminal)
    shown = b""
    with os.fdopen(screen, "rb", buffering=0) as reader:
        while b"Notices" not in shown:
            shown += reader.read(65536)

    assert all(stage in shown for stage in (b"classify", b"plan", b"dependency", b"done in"))


async def test_the_python_api_plans_a_dict_and_prints_nothing(capsys):
    plan = await plan_episode(example("english"), judge="rules")

    assert isinstance(plan, Plan)
    assert plan.plan.floor_plans
    assert capsys.readouterr() == ("", "")
    with pytest.raises(ValueError, match="episode_id"):
        await plan_episode({"locations": [], "scenes": []}, judge="rules")


def test_a_dry_run_counts_the_calls_that_planning_then_makes_and_makes_none(tmp_path):
    episode = written(tmp_path / "episode.json", generated("e1", shots=60, locations=6))
    with FakeEndpoint(sensible) as endpoint:
        estimate = bgplan("plan", episode, "--dry-run", OPENAI_BASE_URL=endpoint.url).stdout
        assert endpoint.requests == []
        plan = json.loads(bgplan("plan", episode, OPENAI_BASE_URL=endpoint.url).stdout)

    calls, read, _ = (
        int(figure.replace(",", ""))
        for figure in re.search(r"bgplan: (.+) calls, (.+) in, (.+) out", estimate).groups()
    )
    assert (calls, read) == (
        plan["provenance"]["calls"],
        pytest.approx(sum(map(tokens_sent, endpoint.calls)), rel=0.05),
    )
    revised = bgplan(
        "plan", episode, "--dry-run", "--previous", written(tmp_path / "plan.json", plan)
    )  # with no endpoint
    assert "bgplan: 0 calls, 0 in, 0 out" in revised.stdout


def tokens_sent(request):
    schema = json.dumps(request["response_format"]["json_schema"]["schema"], separators=(",", ":"))
    return len("".join([schema, *(message["content"] for message in request["messages"])]).encode()) / 3.6


def test_an_episode_follows_a_plan_of_its_series_and_of_no_other(tmp_path):
    one, two = (
        written(
            tmp_path / f"{n}.json",
            generated("e") | {"episode_id": f"e{n}", "continuity": {"series": "mill", "episode": n}},
        )
        for n in (1, 2)
    )
    plan = written(tmp_path / "plan.json", json.loads(bgplan("plan", one, "--judge", "rules").stdout))

    followed = bgplan("plan", two, "--judge", "rules", "--follows", plan)
    stranger = written(tmp_path / "other.json", generated("x") | {"continuity": {"series": "harbor", "episode": 2}})
    refused = bgplan("plan", stranger, "--judge", "rules", "--follows", plan)

    assert json.loads(followed.stdout)["images"]["reused"] > 0
    assert (refused.returncode, "that plan is of the series mill" in refused.stderr) == (2, True)


def test_corrections_are_applied_once_and_only_to_the_plan_that_was_reviewed(tmp_path):
    def corrected(plan, **fields):
        file = written(tmp_path / "corrections.json", message | fields)
        return bgplan(
            "plan",
            KOREAN,
            "--judge",
            "rules",
            "--previous",
            written(tmp_path / "plan.json", plan),
            "--corrections",
            file,
        )

    first = json.loads(bgplan("plan", KOREAN, "--judge", "rules").stdout)
    shot = first["render_jobs"][-1]["id"]
    message = {
        "episode_id": first["episode_id"],
        "based_on": first["request_id"],
        "corrections": [{"do": "redo", "id": shot}],
    }

    second = json.loads(corrected(first).stdout)
    again = json.loads(corrected(second).stdout)
    stale = corrected(second, based_on="0" * 32)

    assert (second["amendment"], second["images"]["new"], second["corrections"][0]["target"]) == (1, 1, shot)
    assert [again[key] for key in ("request_id", "amendment", "render_jobs")] == [
        second[key] for key in ("request_id", "amendment", "render_jobs")
    ]
    assert (stale.returncode, stale.stdout) == (2, "")
    assert "$.based_on" in stale.stderr
    assert bgplan("plan", KOREAN, "--corrections", tmp_path / "corrections.json").returncode == 2
