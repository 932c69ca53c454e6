import pytest

from bgplan.failures import EpisodeFailed
from bgplan.memory.corrections.pins import pin_problems
from tests.support.plans import (
    episode_of,
    groups_in,
    link,
    new_jobs,
    plan_of,
    references_in,
    sets_in,
    states_in,
    story_of,
    subjects_of,
)


def pinned(**pins):
    return episode_of("L1 L1 L2", "L3", "L1 L1 / NIGHT", pins=pins)


def reference_pin(shot, source, usage="exact_background"):
    return {"shot": shot, "source": source, "ref_usage": usage}


def test_together_joins_what_no_judge_did():
    plan = plan_of(pinned(together=[["L1", "L3"]]))

    assert groups_in(plan) == [["L1", "L3"], ["L2"]]
    assert subjects_of(plan, "pin_applied") == [["L1", "L3"]]


def test_apart_outranks_both_stages_and_a_room_stays_with_its_door():
    links = [link("L2", "L3"), link("L1", "L3")]
    episode = episode_of("L2 L3", "L1", pins={"apart": [["L1", "L2"]]})

    plan = plan_of(episode, buildings=[["L1", "L2", "L3"]], links=links)

    assert groups_in(plan) == [["L1"], ["L2", "L3"]]
    assert [(found.from_, found.to) for found in plan.links] == [("L2", "L3")]


def test_same_state_moves_the_named_shots_alone():
    states = states_in(plan_of(pinned(same_state=[["S3_Shot1", "S1_Shot2"]])))

    assert states["S3_Shot1"] == states["S1_Shot1"] == "l1_day_normal"
    assert states["S3_Shot2"] == "l1_night_normal"


def test_a_pinned_exact_reference_brings_the_sources_state():
    plan = plan_of(pinned(references=[reference_pin("S3_Shot2", "S1_Shot1")]))

    assert references_in(plan)["S3_Shot2"] == ("S1_Shot1", "exact_background")
    assert states_in(plan)["S3_Shot2"] == "l1_day_normal"


def test_a_shot_can_be_pinned_to_no_reference():
    plan = plan_of(pinned(references=[{"shot": "S1_Shot2", "source": None}]))

    assert references_in(plan)["S1_Shot2"] is None


@pytest.mark.parametrize(
    ("pins", "path", "named"),
    [
        ({"together": [["L1", "L9"]]}, "together[0][1]", "L9"),
        ({"same_state": [["S1_Shot1", "S9_Shot1"]]}, "same_state[0][1]", "S9_Shot1"),
        ({"references": [reference_pin("S1_Shot2", "S0_Shot1")]}, "references[0].source", "S0_Shot1"),
        ({"together": [["L1", "L2"], ["L2", "L3"]], "apart": [["L1", "L3"]]}, "apart[0]", "$.pins.together[1]"),
        ({"references": [reference_pin("S1_Shot1", "S1_Shot2")]}, "references[0]", "not earlier"),
        ({"references": [reference_pin("S1_Shot1", "S1_Shot1")]}, "references[0]", "not earlier"),
        ({"references": [reference_pin("S3_Shot1", "S1_Shot1", "zoom_in_detail")]}, "references[0]", "preceding scene"),
        (
            {"references": [reference_pin("S1_Shot2", "S1_Shot1"), {"shot": "S1_Shot2", "source": None}]},
            "references[1]",
            "$.pins.references[0]",
        ),
    ],
)
def test_pins_that_cannot_hold_are_named(pins, path, named):
    (problem,) = pin_problems(story_of(pinned(**pins)))

    assert problem.path == f"$.pins.{path}"
    assert named in problem.message


def test_pins_that_cannot_hold_are_listed_up_to_the_limit_of_any_errors():
    problems = pin_problems(story_of(pinned(together=[["L1", "L2"]] * 100, apart=[["L1", "L2"]] * 100)))

    assert (len(problems), problems[-1].message) == (50, "has more errors than are listed here")


def test_a_pinned_reference_for_a_groups_only_shot_is_an_invalid_episode():
    episode = pinned(references=[reference_pin("S2_Shot1", "S1_Shot1", "atmosphere_reference")])

    with pytest.raises(EpisodeFailed, match=r"invalid_episode: \$\.pins\.references\[0\]: S2_Shot1 is the only shot"):
        plan_of(episode)
    assert references_in(plan_of(episode, buildings=[["L1", "L3"]]))["S2_Shot1"] == ("S1_Shot1", "atmosphere_reference")


def test_the_episode_is_not_blamed_when_a_default_left_that_shot_alone():
    episode = pinned(references=[reference_pin("S2_Shot1", "S1_Shot1", "atmosphere_reference")])

    with pytest.raises(EpisodeFailed, match="model_output_invalid"):
        plan_of(episode, buildings=[["L1", "L3"]], failing={"sets": ["L3"]})


@pytest.mark.parametrize(
    "pins", [{"same_state": [["S1_Shot1", "S1_Shot3"]]}, {"references": [reference_pin("S1_Shot3", "S1_Shot1")]}]
)
def test_two_locations_share_a_pinned_state_only_if_they_are_one_set(pins):
    states = states_in(plan_of(pinned(**pins), sets=[["L1", "L2"]], passing={"S1_Shot3": "wet"}))
    assert states["S1_Shot3"] == states["S1_Shot1"]

    with pytest.raises(EpisodeFailed, match=r"invalid_episode: \$\.pins\.\w+\[0\]: .* different sets, at L1, L2"):
        plan_of(pinned(**pins), buildings=[["L1", "L2"]])


def test_apart_makes_two_sets_of_what_the_judge_took_for_one():
    plan = plan_of(pinned(apart=[["L1", "L2"]]), sets=[["L1", "L2"]])

    assert groups_in(plan) == sets_in(plan) == [["L1"], ["L2"], ["L3"]]


@pytest.mark.parametrize(
    "pins",
    [
        {"together": [["L1", "L3"]]},
        {"same_state": [["S3_Shot1", "S1_Shot2"]]},
        {"references": [{"shot": "S1_Shot2", "source": None}]},
    ],
)
def test_a_pin_leaves_no_trace_once_it_is_removed(pins):
    first = plan_of(pinned())
    second = plan_of(pinned(**pins), first)

    third = plan_of(pinned(), second)

    assert new_jobs(second, first)
    assert new_jobs(third, first, second) <= {"fp_l1"}  # it inherits the floor plan that had the other room
    assert (groups_in(third), states_in(third)) == (groups_in(first), states_in(first))
    assert references_in(third)["S1_Shot2"] == ("S1_Shot1", "exact_background")


@pytest.mark.parametrize(
    ("fields", "key", "meant"),
    [
        ({"pins": {"togther": [["L1", "L3"]]}}, "$.pins.togther", "together"),
        ({"pins": {"Same-State": [["S1_Shot1", "S3_Shot1"]]}}, '$.pins["Same-State"]', "same_state"),
        ({"pins": {"join": [["L1", "L3"]]}}, "$.pins.join", "together or apart"),
        ({"references": [{"shot": "S1_Shot2", "source": None}]}, "$.references", "$.pins.references"),
        ({"pin": {"together": [["L1", "L3"]]}}, "$.pin", "$.pins"),
        ({"corrections": [{"do": "alone", "location": "L1"}]}, "$.corrections", "a corrections message"),
    ],
)
def test_a_key_that_looks_like_a_pin_is_named_in_a_notice(fields, key, meant):
    (notice,) = plan_of(pinned() | fields).notices

    assert notice.code == "key_ignored"
    assert notice.message.startswith(f"{key} is")
    assert f"Did you mean {meant}" in notice.message


def test_a_pin_inside_a_scene_or_shot_is_named_and_other_unknown_keys_are_not():
    episode = pinned() | {"producer": "shot selection", "series": "mill", "references": []}
    episode["scenes"][1] |= {"pins": {"apart": [["L1", "L3"]]}, "page": 4}
    episode["scenes"][2]["shots"][1]["reference"] = {"source": "S1_Shot1"}

    keys = [notice.message.split()[0] for notice in plan_of(episode).notices]

    assert keys == ["$.scenes[1].pins", "$.scenes[2].shots[1].reference"]


@pytest.mark.parametrize(
    "told",
    [
        {"buildings": [["L1", "L2", "L3", "L4"]]},
        {"buildings": [["L1", "L4"], ["L2", "L3"]]},
        {"sets": [["L1", "L4"], ["L2", "L3"]]},
    ],
    ids=["one building", "across two buildings", "across two sets"],
)
def test_pins_that_agree_hold_whatever_the_judge_has_joined(told):
    pins = {"together": [["L1", "L3"]], "apart": [["L1", "L2"], ["L3", "L4"]]}

    assert ["L1", "L3"] in groups_in(plan_of(episode_of("L1 L2 L3 L4", pins=pins), **told))
