from copy import deepcopy
from functools import cache

import pytest

from bgplan.planning.checks import RULES, plan_problems
from tests.support.plans import BREAKAGE, FURNISHED, episode_of, link, plan_of, story_of

EPISODE = episode_of(
    "L1 L1 L2",
    "L1 L1 / NIGHT",
    "L3 L3 L3",
    "L4",
    "L5 L5",
    "L1",
    proper_nouns=["Marta"],
    pins={
        "together": [["L1", "L2"]],
        "apart": [["L1", "L3"]],
        "same_state": [["S3_Shot1", "S3_Shot2"]],
        "references": [{"shot": "S3_Shot3", "source": None}],
    },
)
EPISODE["scenes"][5]["text"] += f" {BREAKAGE}"
EPISODE["locations"][0]["kind"] = "indoor"
EPISODE["locations"][3]["description"] = "Whitewashed."
GROUPS, FLOORS, CHAINS = "classify.building_groups", "plan.floor_plans", "plan.chain_bg_groups"
FALLBACKS, ENTRIES = "plan.prev_shot_only", "dependency.dependencies"
REF = f"{ENTRIES}.1.location_refs.0"
ROOMS = f"{FLOORS}.0.layout.rooms"
DELETE = object()
INHERITED = {"episode_id": "e0", "id": "cb_l4_day_normal", "kind": "chain_bg", "description": "A shed."}


@cache
def valid_plan():
    told = {"links": [link("L1", "L2")], "passing": {"S1_Shot3": "wet"}, "arrangement": FURNISHED}
    plan = plan_of(EPISODE, **told).model_dump(mode="json")
    plan["plan"]["chain_bg_groups"].sort(key=lambda entry: entry["location_id"])
    return plan


def at(document, path):
    for step in filter(None, path.split(".")):
        if isinstance(document, list):
            document = document[int(step)] if step.isdigit() else next(job for job in document if job["id"] == step)
        else:
            document = document[step]
    return document


def copy_of(path):
    return lambda plan: at(plan, path)


def reversed_list(path):
    return lambda plan: at(plan, path)[::-1]


BREAKS = [
    ("groups_partition_the_locations", {f"{GROUPS}.0.members.1": DELETE}),
    ("groups_partition_the_locations", {f"{GROUPS}.2.members": []}),
    ("members_echo_the_episode", {f"{GROUPS}.0.members.0.label": "another"}),
    ("members_echo_the_episode", {f"{GROUPS}.0.members.0.shot_count": 9}),
    ("given_kind_decides_indoor", {f"{GROUPS}.0.members.0.is_indoor": False}),
    ("anchor_is_the_busiest_indoor_member", {f"{GROUPS}.0.anchor_loc": "L2"}),
    ("group_kind_follows_the_counts", {f"{GROUPS}.3.kind": "chain_bg"}),
    ("links_stay_within_a_group", {"links.0.to": "L3"}),
    ("links_quote_the_script", {"links.0.quote": "a line that nobody wrote"}),
    ("links_quote_the_script", {"links.0.quote": "door"}),
    ("links_quote_the_script", {"links.0.scene_index": 4}),
    ("each_location_is_planned_once", {f"{FALLBACKS}.0": DELETE}),
    ("floor_plans_need_three_shots_and_an_interior", {f"{FLOORS}.1.location_ids": ["L5"]}),
    ("floor_plans_need_three_shots_and_an_interior", {f"{GROUPS}.1.members.0.is_indoor": False}),
    ("fallbacks_are_on_no_floor_plan", {f"{FALLBACKS}.0.location_id": "L2"}),
    ("no_assets_without_a_chain_bg_group", {f"{GROUPS}.0.kind": "prev_shot_ref", f"{GROUPS}.1.kind": "prev_shot_ref"}),
    ("floor_plans_mirror_their_groups", {f"{FLOORS}.0.building_group": "bg_other"}),
    ("floor_plans_mirror_their_groups", {f"{FLOORS}.0.primary_location_id": "L2"}),
    ("floor_plans_mirror_their_groups", {f"{FLOORS}.0.location_ids": ["L1"]}),
    ("shot_counts_add_up", {f"{FLOORS}.0.shot_count": 7}),
    ("shot_counts_add_up", {f"{FALLBACKS}.0.shot_count": 7}),
    ("fallback_kind_follows_the_group_total", {f"{FALLBACKS}.0.kind": "outdoor_3+"}),
    ("orders_list_each_id_once", {"plan.floor_plan_order.1": "fp_l1"}),
    ("orders_list_each_id_once", {"plan.chain_bg_order.3": DELETE}),
    ("busiest_floor_plans_come_first", {"plan.floor_plan_order": reversed_list("plan.floor_plan_order")}),
    ("backgrounds_are_on_their_floor_plan", {f"{CHAINS}.0.floor_plan_id": "fp_l3"}),
    ("backgrounds_name_real_shots_of_their_location", {f"{CHAINS}.0.shot_ids.0": "S9_Shot9"}),
    ("backgrounds_name_real_shots_of_their_location", {f"{CHAINS}.0.shot_ids": []}),
    ("each_floor_plan_shot_has_one_background", {f"{CHAINS}.0.shot_ids.1": DELETE}),
    ("each_floor_plan_shot_has_one_background", {f"{CHAINS}.2.shot_ids.0": "S1_Shot1"}),
    ("background_scenes_follow_their_shots", {f"{CHAINS}.0.scenes": [6, 1]}),
    ("each_floor_plan_has_a_root", {f"{CHAINS}.3.kind": "anchor_state"}),
    ("roots_are_the_backgrounds_without_a_parent", {f"{CHAINS}.1.kind": "anchor_root"}),
    ("parents_are_on_the_same_floor_plan", {f"{CHAINS}.3.parent_id": copy_of(f"{CHAINS}.0.id")}),
    ("parents_come_earlier_in_the_order", {"plan.chain_bg_order": reversed_list("plan.chain_bg_order")}),
    ("no_background_is_its_own_ancestor", {f"{CHAINS}.0.parent_id": copy_of(f"{CHAINS}.1.id")}),
    ("one_background_is_one_state", {"render_jobs.S1_Shot2.state": "other"}),
    ("one_background_is_one_state", {f"{CHAINS}.0.time": "dusk"}),
    ("one_background_is_one_state", {"render_jobs.S1_Shot3.state": copy_of("render_jobs.S1_Shot1.state")}),
    ("sets_hold_their_shots", {"render_jobs.S1_Shot1.set_id": "set_other"}),
    ("sets_hold_their_shots", {"sets.0.location_ids": ["L2"]}),
    ("sets_hold_their_shots", {"sets.1.id": copy_of("sets.0.id")}),
    ("sets_hold_their_shots", {f"{CHAINS}.0.set_id": copy_of("sets.1.id")}),
    ("sets_hold_their_shots", {"render_jobs.S4_Shot1.setting": ""}),
    ("each_set_has_one_first_background", {f"{CHAINS}.1.parent_id": ""}),
    ("each_set_has_one_first_background", {f"{CHAINS}.1.parent_id": copy_of(f"{CHAINS}.2.id")}),
    ("a_background_has_the_area_of_its_room", {f"{CHAINS}.0.area": 2}),
    ("copies_stay_on_one_side", {"render_jobs.S1_Shot2.side": "back"}),
    ("a_shot_that_faces_away_from_its_background_has_a_setting", {"render_jobs.S1_Shot1.side": "back"}),
    ("only_arranged_sets_have_sides", {"sets.0.arrangement": None}),
    ("rooms_do_not_overlap", {f"{ROOMS}.1.x": copy_of(f"{ROOMS}.0.x"), f"{ROOMS}.1.y": copy_of(f"{ROOMS}.0.y")}),
    ("rooms_do_not_overlap", {f"{ROOMS}.1.area": 1}),
    ("sketches_are_listed", {"sketches": {}}),
    ("drawings_are_plain_svg", {"render_jobs.fp_l1.svg": "<svg><script/></svg>"}),
    ("drawings_are_plain_svg", {"render_jobs.fp_l1.svg": '<svg><use href="other.svg"/></svg>'}),
    ("drawings_are_plain_svg", {"sketches": lambda plan: dict.fromkeys(plan["sketches"], "no markup")}),
    ("changes_quote_the_episode", {"changes.0.quote": "a line that nobody wrote"}),
    ("changes_quote_the_episode", {"changes.0.scene_index": 1}),
    ("a_change_ends_only_earlier_ones_of_its_set", {"changes.0.ends": ["change_1"]}),
    ("the_bill_adds_up", {"images.free": 999}),
    ("inherited_lists_what_jobs_inherit", {"render_jobs.0.inherits": ["a1"]}),
    ("inherited_lists_what_jobs_inherit", {"render_jobs.S4_Shot1.inherits": ["a1"], "inherited": {"a1": INHERITED}}),
    ("the_bill_adds_up", {"images.kept": 1}),
    ("descriptions_show_empty_sets_in_common_nouns", {"render_jobs.S4_Shot1.setting": "Marta's kitchen."}),
    ("each_shot_has_one_entry_in_story_order", {f"{ENTRIES}.0": DELETE}),
    ("each_shot_has_one_entry_in_story_order", {ENTRIES: reversed_list(ENTRIES)}),
    ("references_are_strictly_earlier", {f"{REF}.shot_index": 2}),
    ("references_are_strictly_earlier", {f"{REF}.scene_index": 0}),
    ("a_lone_shot_has_no_reference", {f"{ENTRIES}.8.location_refs": copy_of(f"{ENTRIES}.1.location_refs")}),
    ("exact_and_zoom_stay_in_one_set_and_state", {f"{ENTRIES}.11.location_refs.0.scene_index": 2}),
    ("exact_and_zoom_stay_in_one_set_and_state", {f"{ENTRIES}.11.location_refs.0.scene_index": 3}),
    ("a_zoom_is_from_the_same_or_preceding_scene", {f"{ENTRIES}.11.location_refs.0.ref_usage": "zoom_in_detail"}),
    ("the_plan_is_for_this_episode", {"revision": 2}),
    ("the_plan_is_for_this_episode", {"locations.0": DELETE}),
    ("the_plan_is_for_this_episode", {"locations.3.description": DELETE}),
    ("the_plan_is_for_this_episode", {"locations": lambda plan: plan["locations"] * 2}),
    ("the_plan_has_a_request_id", {"request_id": ""}),
    ("jobs_mirror_the_documents", {"render_jobs.S1_Shot2.needs": []}),
    ("jobs_mirror_the_documents", {"render_jobs.0": DELETE}),
    ("jobs_follow_their_needs_in_the_earliest_wave", {"render_jobs.S6_Shot1.wave": 9}),
    ("jobs_follow_their_needs_in_the_earliest_wave", {"render_jobs": reversed_list("render_jobs")}),
    ("jobs_have_fingerprints", {"render_jobs.0.fingerprint": ""}),
    ("shot_jobs_echo_their_shots", {"render_jobs.S1_Shot1.description": "Another frame."}),
    ("shot_jobs_echo_their_shots", {"render_jobs.S1_Shot1.extra": {"made": "up"}}),
    ("degraded_follows_the_notices", {"notices.0.code": "states_defaulted"}),
    ("ids_are_unique_snake_case", {f"{GROUPS}.1.group_id": "bg_l1"}),
    ("ids_are_unique_snake_case", {f"{GROUPS}.1.group_id": "bg_l3\n"}),
    ("ids_hold_no_proper_noun", {f"{GROUPS}.2.group_id": "bg_marta_home"}),
    ("rationales_are_korean", {"plan.rationale_summary": "Two buildings."}),
    ("assets_have_descriptions", {f"{CHAINS}.0.description": " "}),
    ("descriptions_show_empty_sets_in_common_nouns", {f"{CHAINS}.0.description": "Marta's kitchen."}),
    ("descriptions_show_empty_sets_in_common_nouns", {f"{FLOORS}.0.description": "A door to L02."}),
    ("descriptions_show_empty_sets_in_common_nouns", {f"{CHAINS}.0.description": "A woman stands in a kitchen."}),
    ("explanations_hold_no_proper_noun", {f"{REF}.reason": "Marta is still here."}),
    ("a_state_has_one_set_and_time", {"render_jobs.S5_Shot2.time": "dusk"}),
    ("a_state_has_one_set_and_time", {"render_jobs.S4_Shot1.state": copy_of("render_jobs.S5_Shot1.state")}),
    ("references_are_strictly_earlier", {f"{REF}.scene_index": 99, f"{REF}.ref_usage": "zoom_in_detail"}),
    ("the_plan_is_for_this_episode", {"locations.0.kind": "outdoor"}),
    ("keep_elements_hold_no_people", {f"{REF}.keep_elements.0.label": "a woman asleep on the bench"}),
    ("ignore_elements_hold_no_condition_or_instruction", {f"{REF}.ignore_elements": "Ignore the cart if it shows."}),
    ("ignore_elements_hold_no_condition_or_instruction", {f"{REF}.ignore_elements": "Replace the cart."}),
    ("pinned_groupings_hold", {f"{GROUPS}.1.members.0.loc_id": "L2"}),
    ("pinned_groupings_hold", {f"{GROUPS}.0.members.1.loc_id": "L3", f"{GROUPS}.1": DELETE}),
    ("pinned_states_hold", {"render_jobs.S3_Shot2.state": "other"}),
    ("pinned_references_hold", {f"{ENTRIES}.7.location_refs": copy_of(f"{ENTRIES}.1.location_refs")}),
]


def problems_after(edits):
    plan = deepcopy(valid_plan())
    for path, value in edits.items():
        parent, _, last = path.rpartition(".")
        key = int(last) if last.isdigit() else last
        if value is DELETE:
            del at(plan, parent)[key]
        else:
            at(plan, parent)[key] = value(plan) if callable(value) else value
    return plan_problems(story_of(EPISODE).episode, plan)


def test_the_unbroken_plan_has_no_problem():
    assert problems_after({}) == []


def test_another_planner_may_explain_itself_with_ids_and_omit_our_additions():
    edits = {f"{REF}.reason": "As in S1_Shot1.", "provenance": {"judge": "model"}, "locations.0.kind": DELETE}

    assert problems_after(edits) == []


def test_pins_hold_through_a_location_without_shots():
    plain = episode_of("L1", "L2", "L3")
    plain["locations"].append({"short_id": "L4", "label": "landing"})
    plan = plan_of(plain, buildings=[["L2", "L3"]]).model_dump(mode="json")

    for pins in ({"together": [["L1", "L4"], ["L4", "L2"]]}, {"together": [["L2", "L4"]], "apart": [["L3", "L4"]]}):
        (problem,) = plan_problems(story_of(plain | {"pins": pins}).episode, plan)
        assert problem.message.startswith("pinned_groupings_hold")


@pytest.mark.parametrize(("extra", "ending"), [(10, "S9_Shot9"), (11, "S9_Shot8, …")])
def test_a_problem_lists_ten_ids_at_most(extra, ending):
    entries = [{"scene_index": 9, "shot_index": n, "location_refs": []} for n in range(extra)]

    problems = problems_after({ENTRIES: lambda plan: at(plan, ENTRIES) + entries})

    assert problems[0].message.endswith(ending)


def test_every_rule_is_broken_by_some_test():
    assert {rule for rule, _ in BREAKS} == {rule.__name__ for rule in RULES}


@pytest.mark.parametrize(("rule", "edits"), BREAKS, ids=[rule for rule, _ in BREAKS])
def test_a_broken_rule_is_reported_by_name_with_the_place_and_the_fault(rule, edits, snapshot):
    found = [f"{at.path}: {at.message}" for at in problems_after(edits) if at.message.startswith(f"{rule}: ")]

    assert found
    assert "\n".join(found) == snapshot


@pytest.mark.parametrize(
    ("edits", "path"),
    [
        ({f"{CHAINS}.0.time": "noon"}, "$.plan.chain_bg_groups[0].time"),
        ({f"{GROUPS}.0.group_id": "본관"}, "$.classify.building_groups[0].group_id"),
        (
            {f"{REF}.keep_elements.0.kind": "person"},
            "$.dependency.dependencies[1].location_refs[0].keep_elements[0].kind",
        ),
    ],
)
def test_a_breach_of_the_contract_is_reported_by_path(edits, path):
    assert [problem.path for problem in problems_after(edits)] == [path]


@pytest.mark.parametrize("document", [None, [], {}, "plan"])
def test_json_that_is_no_plan_is_a_problem_and_not_a_crash(document):
    assert plan_problems(story_of(EPISODE).episode, document)
