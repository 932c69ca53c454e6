import json
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from bgplan.commands.evaluate import evaluate
from tests.support import wire_faults
from tests.support.answers import question_of, sensible
from tests.support.endpoint import FakeEndpoint

EXAMPLES = Path(__file__).parents[2] / "examples" / "episodes"


@pytest.fixture(autouse=True)
def _logging_left_alone(monkeypatch):
    """It would keep writing to the runner's stream, which is closed when the command ends."""
    monkeypatch.setattr("bgplan.service.log_format.configure_logging", lambda *_: None)


@pytest.fixture
def endpoint(monkeypatch):
    with FakeEndpoint(sensible) as fake:
        monkeypatch.setenv("OPENAI_BASE_URL", fake.url)
        yield fake


def run(*arguments):
    app = typer.Typer(add_completion=False)
    app.command()(evaluate)
    return CliRunner().invoke(app, list(map(str, arguments)), catch_exceptions=False)


def write(folder, name, labels, **fields):
    shots = [{"shot_index": n, "description": "A view.", "loc": place} for n, place in enumerate(["L1", "L1", "L2"], 1)]
    episode = {
        "episode_id": name,
        "locations": [{"short_id": "L1", "label": "Attic"}, {"short_id": "L2", "label": "Beach"}],
        "scenes": [{"scene_index": 1, "heading": "ATTIC - DAY", "text": "Dust.", "shots": shots}],
    }
    (folder / f"{name}.json").write_text(json.dumps(episode | fields))
    if labels is not None:
        (folder / f"{name}.labels.json").write_text(labels if isinstance(labels, str) else json.dumps(labels))


def test_the_table_pools_counts_and_lists_misses_on_request(tmp_path):
    write(tmp_path, "one", {"indoor": {"L1": True, "L2": False}, "labelled_by": "a model"})
    write(tmp_path, "two", {"indoor": {"L2": True}})
    write(tmp_path, "bare", None)
    result = run(tmp_path, "--judge", "rules", "--misses")
    miss, _, *rows = result.stdout.splitlines()
    assert result.exit_code == 0
    assert miss == "two indoor: L2 [Beach]: expected indoor, got outdoor"
    assert [" ".join(row.split()[:4]) for row in rows] == ["one 100.0% (2) -", "two 0.0% (1) -", "pooled 66.7% (3) -"]
    assert "bare.json: it has no labels" in result.stderr


def test_a_series_is_planned_in_its_own_order_and_each_episode_follows_the_last(tmp_path):
    shots = [{"shot_index": n, "description": "A view.", "loc": "L1"} for n in (1, 2, 3)]
    names = {f"S1_Shot{n}": "attic" for n in (1, 2, 3)}
    for name, series, season, time in [("a", "mill", 2, "DUSK"), ("b", "mill", 1, "DAY"), ("c", "pier", 1, "NIGHT")]:
        scenes = [{"scene_index": 1, "heading": f"ATTIC - {time}", "text": "Dust.", "shots": shots}]
        continuity = {"series": series, "season": season, "episode": 9 - season}
        write(tmp_path, name, {"sets": names}, scenes=scenes, continuity=continuity)
    found = json.loads(run(tmp_path, "--judge", "rules", "--json").stdout)
    assert list(found["episodes"]) == ["b", "a", "c"]
    assert found["pooled"]["one_look"] == {"share": 1, "count": 9, "of": 9}
    assert (found["pooled"]["copy_depth"], found["pooled"]["waves"]) == (1, 4)


def test_the_rules_judge_keeps_its_level_on_the_shipped_episodes():
    pooled = json.loads(run(EXAMPLES, "--judge", "rules", "--json").stdout)["pooled"]
    floors = {"indoor": 0.88, "building_precision": 0.95, "building_recall": 0.45, "time": 0.95, "references": 0.85}
    assert {name: pooled[name] for name, floor in floors.items() if pooled[name]["share"] < floor} == {}


def test_the_rules_judge_finds_the_sides_and_the_fire_of_the_shipped_series():
    pooled = json.loads(run(EXAMPLES.with_name("series"), "--judge", "rules", "--json").stdout)["pooled"]
    assert [name for name in ("same_side", "other_side", "copies", "right_state") if pooled[name]["share"] < 0.85] == []


def test_a_second_run_pays_for_its_answers_again(tmp_path, endpoint):
    write(tmp_path, "one", {})
    first, second = (json.loads(run(tmp_path, "--json").stdout)["pooled"] for _ in range(2))
    assert first["output_tokens"] == second["output_tokens"] > 0


def test_a_model_that_answers_badly_gets_a_score(tmp_path, endpoint):
    endpoint.answerer = lambda request: wire_faults.prose() if question_of(request) == "sets" else sensible(request)
    write(tmp_path, "one", {"indoor": {"L1": True}})
    pooled = json.loads(run(tmp_path, "--json").stdout)["pooled"]
    assert (pooled["defaulted"]["share"], pooled["indoor"]["share"]) == (1, 0)


def test_an_episode_that_fails_is_reported_and_the_rest_are_scored(tmp_path):
    write(tmp_path, "bad", {}, pins={"together": [["L1", "L2"]], "apart": [["L1", "L2"]]})
    write(tmp_path, "good", {"times": {"1": "day"}})
    table, document = run(tmp_path, "--judge", "rules"), run(tmp_path, "--judge", "rules", "--json")
    assert (table.exit_code, document.exit_code) == (1, 1)
    assert "bad failed, and is not pooled: invalid_episode" in table.stdout
    found = json.loads(document.stdout)
    assert (list(found["failed"]), list(found["episodes"])) == (["bad"], ["good"])


def test_a_rejected_key_is_named(tmp_path, endpoint):
    endpoint.outage = wire_faults.http_error(401, "invalid_api_key")
    write(tmp_path, "one", {})
    result = run(tmp_path)
    assert result.exit_code == 1
    assert "key_rejected" in result.stdout


@pytest.mark.parametrize(
    ("labels", "says"),
    [
        ("{", "Invalid JSON"),
        ({"indoors": {}}, "did you mean indoor?"),
        ({"indoor": {"L1": "yes"}}, "indoor.L1"),
        ({"indoor": {"L9": True}}, "no location L9"),
        ({"buildings": [["L1"], ["L1"]]}, "L1 is listed 2 times"),
        ({"times": {"1": "noon"}}, "times.1"),
        ({"times": {"7": "day"}}, "no scene 7"),
        ({"sets": {"S2_Shot1": "x"}}, "sets: the episode has no shot S2_Shot1"),
        ({"views": {"S1_Shot9": "x"}}, "views: the episode has no shot S1_Shot9"),
        ({"states": {"S1_Shot9": "x"}}, "no shot S1_Shot9"),
        ({"references": {"S1_Shot2": [{"shot": "S0_Shot1", "usage": "exact_background"}]}}, "no shot S0_Shot1"),
        ({"references": {"S1_Shot2": [{"shot": "S1_Shot1", "usage": None}]}}, "both"),
    ],
)
def test_bad_labels_are_named_before_any_call_is_paid_for(tmp_path, endpoint, labels, says):
    write(tmp_path, "a_good", {})
    write(tmp_path, "bad", labels)
    result = run(tmp_path)
    assert (result.exit_code, result.stdout, endpoint.requests) == (2, "", [])
    assert "bad.labels.json: " in result.stderr
    assert says in result.stderr


def test_a_bad_folder_is_named(tmp_path):
    def complaint(folder):
        result = run(folder, "--judge", "rules")
        assert result.exit_code == 2
        return result.stderr

    assert "not a folder" in complaint(tmp_path / "absent")
    assert "no labelled episodes" in complaint(tmp_path)
    (tmp_path / "one.labels.json").write_text("{}")
    assert "one.json: No such file" in complaint(tmp_path)
    (tmp_path / "one.json").write_text("{}")
    assert "one.json: invalid_episode" in complaint(tmp_path)
