import json
import subprocess

import pytest

from tests.support.reports import eventful_episode, eventful_plan
from tests.support.worker_process import BGPLAN, environment


@pytest.fixture
def bgplan(tmp_path):
    """Runs in a folder with the episodes and plans `old`, `new` (one shot edited) and `other`."""
    edited = eventful_episode()
    edited["scenes"][0]["shots"][1]["description"] = "문이 열린다."
    for name, episode in (("old", eventful_episode()), ("new", edited), ("other", eventful_episode(episode_id="e2"))):
        (tmp_path / f"{name}.json").write_text(json.dumps(episode))
        (tmp_path / f"{name}.plan").write_text(eventful_plan(episode).model_dump_json(), encoding="utf-8")

    def run(line):
        env = environment() | {"PYTHONIOENCODING": "ascii:replace"}
        return subprocess.run([*BGPLAN, *line.split()], cwd=tmp_path, env=env, capture_output=True, encoding="utf-8")

    return run


def test_diff_lists_the_jobs_as_a_table_or_as_json(bgplan):
    table, found = bgplan("diff old.plan new.plan").stdout, json.loads(bgplan("diff old.plan new.plan --json").stdout)

    assert "redo S1_Shot2 shot description changed" in " ".join(table.split())
    assert found["redo"] == [
        {"id": "S1_Shot2", "kind": "shot", "changed": ["description"], "redone_inputs": [], "reuse": None},
        {"id": "S1_Shot3", "kind": "shot", "changed": [], "redone_inputs": ["S1_Shot2"], "reuse": None},
    ]


def test_report_writes_one_page_to_a_file_or_to_stdout_in_utf8(bgplan, tmp_path):
    done = bgplan("report new.json new.plan -o plan.html --language ko")

    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")
    assert "건물과 세트" in (tmp_path / "plan.html").read_text(encoding="utf-8")
    page = bgplan("report new.json new.plan --previous old.plan").stdout
    assert "2 new images to pay for" in page
    assert "문이 열린다." in page


@pytest.mark.parametrize("line", ["check old.json bad.plan", "plan old.json --judge rules --previous bad.plan"])
@pytest.mark.parametrize(
    ("sound", "broken", "cause"),
    [
        ('"degraded":', '"links":[],"degraded":', "$.links: is a repeated key"),
        ('"name":"', '"name":"\\ud83d', ".name: holds half of a surrogate pair"),
    ],
)
def test_a_plan_that_readers_would_differ_on_is_refused(bgplan, tmp_path, line, sound, broken, cause):
    text = (tmp_path / "old.plan").read_text(encoding="utf-8")
    (tmp_path / "bad.plan").write_text(text.replace(sound, broken, 1), encoding="utf-8")

    done = bgplan(line)

    assert (done.returncode, done.stdout) == (2, "")
    assert cause in done.stderr


@pytest.mark.parametrize(
    ("line", "status", "cause"),
    [
        ("diff old.plan other.plan", 2, "different episodes: e1 and e2"),
        ("report old.json other.plan -o plan.html", 2, "it is a plan of e2, and the episode is e1"),
        ("report old.json old.plan --previous other.plan -o plan.html", 2, "different episodes: e2 and e1"),
        ("report new.json new.plan --previous old.plan -o old.plan", 2, "would overwrite its own input"),
        ("report old.json old.plan -o old.plan", 2, "would overwrite its own input"),
        ("report old.json old.plan -o missing/plan.html", 1, "can't write missing/plan.html"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(bgplan, tmp_path, line, status, cause):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}

    done = bgplan(line)

    assert (done.returncode, done.stdout) == (status, "")
    assert cause in done.stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before
