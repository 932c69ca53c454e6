import json
from datetime import UTC, datetime
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from bgplan.bundled import bundled_text
from bgplan.messages.contracts import contract_problems
from bgplan.messages.dead_letter import DeadLetter
from bgplan.messages.limits import MAX_PROBLEMS
from bgplan.messages.plan import NOTICE_CODES, Plan
from scripts.write_contracts import CONTRACTS, FOLDER, contract
from tests.support.sent_episodes import ABSENT, changed, clean_episode


def schema(name):
    return json.loads(bundled_text("contracts", f"{name}.schema.json"))


def paths(name, document):
    return [problem.path for problem in contract_problems(name, document)]


def dependency_document(**changes):
    reference = {"scene_index": 1, "shot_index": 1, "reason": "", "ref_usage": "exact_background"}
    reference |= {"ignore_elements": "", "keep_elements": [{"label": "a door", "kind": "environment"}]}
    return {"dependencies": [{"scene_index": 1, "shot_index": 2, "location_refs": [reference | changes]}]}


def plan_document():
    job = {"id": "fp_a", "needs": [], "wave": 0, "fingerprint": "0"}
    lists = ["floor_plans", "chain_bg_groups", "prev_shot_only", "floor_plan_order", "chain_bg_order"]
    plan = Plan(
        episode_id="e",
        revision=1,
        request_id="0",
        visual_world_rules="",
        locations=[{"short_id": "L1", "label": "room"}],
        classify={"building_groups": []},
        plan={name: [] for name in lists} | {"rationale_summary": ""},
        dependency=dependency_document(),
        links=[{"from": "L1", "to": "L2", "via": "door", "scene_index": 1, "quote": "through the door"}],
        render_jobs=[
            job | {"kind": "floor_plan"},
            job | {"kind": "shot", "description": "", "location_id": "L1", "time": "day", "state": "s"},
        ],
        degraded=False,
        notices=[{"code": "from_a_later_release", "message": "", "subjects": []}],
        provenance={"judge": "rules"},
    )
    return plan.model_dump(mode="json")


@pytest.mark.parametrize("name", CONTRACTS)
def test_each_contract_is_a_valid_schema_in_step_with_its_model(name):
    assert bundled_text("contracts", f"{name}.schema.json") == contract(name), "run `make contracts`"
    Draft202012Validator.check_schema(schema(name))


def test_no_contract_is_left_without_a_model():
    assert {path.name.removesuffix(".schema.json") for path in FOLDER.glob("*.schema.json")} == set(CONTRACTS)


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        ({"added": 1, "pins": ABSENT, "scenes.0.shots.0.loc": ABSENT}, []),
        ({"scenes.0.scene_index": "2"}, ["$.scenes[0].scene_index"]),
        ({"locations.0.kind": "INT."}, ["$.locations[0].kind"]),
        ({"scenes.0.primary_location": None, "scenes.0.shots.1.loc": ABSENT}, ["$.scenes[0].shots[1].loc"]),
        ({"pins.references.0.ref_usage": ABSENT}, ["$.pins.references[0].ref_usage"]),
        ({"episode_id": ABSENT, "scenes": ABSENT}, ["$.episode_id", "$.scenes"]),
    ],
)
def test_the_episode_contract_describes_the_clean_form(changes, expected):
    assert paths("episode_ready", changed(changes)) == expected


def test_a_plan_may_gain_fields_and_notice_codes():
    plan = plan_document()
    for part in (plan, plan["plan"], plan["render_jobs"][1], plan["provenance"]):
        part["added"] = 1
    assert paths("plan_ready", plan) == []


def test_the_plan_contract_requires_the_version_but_not_what_another_planner_may_omit():
    plan = plan_document()
    del plan["schema_version"], plan["render_jobs"][1]["extra"], plan["provenance"]["carried_from"]
    assert paths("plan_ready", plan) == ["$.schema_version"]


def test_a_bad_render_job_is_faulted_at_its_field():
    plan = plan_document()
    plan["render_jobs"][0]["kind"], plan["render_jobs"][1]["time"] = "poster", "teatime"
    assert paths("plan_ready", plan) == ["$.render_jobs[0].kind", "$.render_jobs[1].time"]


def test_the_plan_contract_lists_the_notice_codes():
    assert schema("plan_ready")["$defs"]["Notice"]["properties"]["code"]["x-codes"] == NOTICE_CODES


@pytest.mark.parametrize(
    ("changes", "field"),
    [
        ({"added": 1}, "added"),
        ({"ref_usage": "zoom"}, "ref_usage"),
        ({"scene_index": True}, "scene_index"),
        ({"reason": None}, "reason"),
        ({"keep_elements": [{"label": "a man", "kind": "person"}]}, "keep_elements[0].kind"),
        ({"keep_elements": [{"kind": "static_prop"}]}, "keep_elements[0].label"),
    ],
)
def test_the_dependency_contract_refuses_added_fields_and_wrong_values(changes, field):
    assert paths("dependency", dependency_document(**changes)) == [f"$.dependencies[0].location_refs[0].{field}"]


def test_a_shot_has_at_most_one_reference():
    document = dependency_document()
    document["dependencies"][0]["location_refs"] *= 2
    assert paths("dependency", document) == ["$.dependencies[0].location_refs"]


def test_a_dead_letter_is_valid_with_and_without_its_original():
    letter = DeadLetter(
        episode_id=None,
        revision=None,
        reason="invalid_episode",
        stage="input",
        errors=[{"path": "$", "message": "is empty"}],
        attempts=1,
        failed_at=datetime.now(UTC),
        original_base64="",
    ).model_dump(mode="json")
    assert paths("dead_letter", letter) == []
    del letter["original_base64"], letter["revision"]
    assert paths("dead_letter", letter) == ["$.revision"]


def test_problems_are_bounded_and_quote_no_value():
    problems = contract_problems("episode_ready", clean_episode() | {"scenes": ["the butler did it"] * 500})
    assert len(problems) == MAX_PROBLEMS
    assert "butler" not in repr(problems)


@pytest.mark.parametrize("sample", ["v1/plan.json", "v1_full/plan.json", "v2/plan.json", "v3/plan.json"])
def test_the_plans_of_earlier_releases_keep_the_contract(sample):
    plan = json.loads((Path(__file__).parents[2] / "formats" / sample).read_bytes())

    assert contract_problems("plan_ready", plan) == []
