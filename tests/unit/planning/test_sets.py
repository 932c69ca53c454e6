"""One room is one set, with one look and one first background."""

import pytest

from tests.support.plans import (
    FIRE,
    episode_of,
    groups_in,
    job,
    link,
    parents_in,
    plan_of,
    references_in,
    sets_in,
    subjects_of,
    telling,
)


def backgrounds(plan):
    return {background.id: background for background in plan.plan.chain_bg_groups}


def test_two_locations_of_one_set_are_one_building_and_one_image():
    plan = plan_of(episode_of("L1 L1", "L2"), sets=[["L1", "L2"]], by_plan=[])

    assert groups_in(plan) == sets_in(plan) == [["L1", "L2"]]
    assert parents_in(plan) == {"cb_l1_day_normal": "", "cb_l2_day_normal": "cb_l1_day_normal"}
    assert job(plan, "cb_l1_day_normal").fingerprint == job(plan, "cb_l2_day_normal").fingerprint
    assert (plan.images.total, plan.images.new, len(plan.render_jobs)) == (5, 5, 6)
    assert references_in(plan)["S2_Shot1"] == ("S1_Shot1", "exact_background")
    assert [(at.area, at.set_id) for at in plan.plan.chain_bg_groups] == [(1, plan.sets[0].id), (1, plan.sets[0].id)]


def test_one_location_may_hold_two_sets():
    plan = plan_of(episode_of("L1 L1 L1"), elsewhere={"S1_Shot3": "porch"})

    assert parents_in(plan) == {"cb_l1_day_normal": "", "cb_l1_porch_day_normal": ""}
    assert [one.name for one in plan.sets] == ["room", "porch"]
    assert references_in(plan)["S1_Shot3"] is None
    assert plan.plan.floor_plans[0].description.endswith(
        "The room (area 1) and the porch (area 2) are joined by a door."
    )


def test_a_shot_in_another_locations_set_shares_its_background():
    plan = plan_of(episode_of("L1 L1", "L2 L2"), buildings=[["L1", "L2"]], elsewhere={"S2_Shot2": "L1"})

    assert job(plan, "S2_Shot2").state == job(plan, "S1_Shot1").state
    assert sets_in(plan) == [["L1", "L2"], ["L2"]]


def test_a_shot_may_be_in_a_set_of_another_building():
    plan = plan_of(episode_of("L1 L1", "L2 L2"), buildings=[["L1", "L2"]], by_plan=[], elsewhere={"S2_Shot2": "L1"})

    assert groups_in(plan) == [["L1"], ["L2"]]
    assert sets_in(plan) == [["L1", "L2"], ["L2"]]


def test_a_location_whose_shots_all_show_another_set_is_that_set():
    plan = plan_of(episode_of("L1 L1 L1"), elsewhere=dict.fromkeys(["S1_Shot1", "S1_Shot2", "S1_Shot3"], "porch"))

    assert ([one.name for one in plan.sets], list(parents_in(plan))) == (["porch"], ["cb_l1_day_normal"])


def test_rooms_that_are_described_alike_are_still_two_images():
    episode = episode_of("L1 L1 L2 L2")
    episode["locations"][1]["label"] = episode["locations"][0]["label"]

    plan = plan_of(episode, buildings=[["L1", "L2"]])

    assert (sets_in(plan), plan.images.total) == ([["L1"], ["L2"]], 7)


def test_a_background_is_composed_of_its_buildings_look_its_sets_and_its_state():
    plan = plan_of(episode_of("L1 L1", "L1 / NIGHT"), passing={"S2": "burnt"})

    looks = "Old brick. A bare room with a bench. One tall window."
    assert [background.description for background in plan.plan.chain_bg_groups] == [
        f"Empty room, indoors by day. {looks} Light of the day.",
        f"Empty room, indoors at night. {looks} Light of the night. The bench is burnt.",
    ]
    assert [background.rationale for background in plan.plan.chain_bg_groups] == [
        "처음 그리는 낮 상태의 배경이다.",
        "앞과 달라진 밤 변화 상태의 배경이다.",
    ]


def test_a_floor_plan_lists_each_set_once_and_how_they_connect():
    episode = episode_of("L3 L1", "L2 L4")

    (floor,) = plan_of(
        episode, sets=[["L3", "L2", "L4"]], outdoor=["L1"], links=[link("L3", "L1", "stairs")]
    ).plan.floor_plans

    assert floor.location_ids == ["L3", "L1", "L2", "L4"]
    assert floor.description == (
        "Top-down floor plan of one site, with its areas numbered. Old brick. "
        "Area 1: room (indoors). A bare room with a bench. One tall window. "
        "Area 2: room (outdoors). A bare room with a bench. One tall window. "
        "The room (area 1) and the room (area 2) are joined by stairs."
    )


def test_only_a_shot_with_no_background_has_a_setting():
    plan = plan_of(episode_of("L1 L1 L1", "L2"), outdoor=["L2"], passing={"S2": "burnt"})

    assert job(plan, "S1_Shot1").setting == ""
    assert job(plan, "S2_Shot1").setting.startswith("Empty room, outdoors by day.")
    assert job(plan, "S2_Shot1").setting.endswith("The bench is burnt.")


def test_damage_is_drawn_from_the_undamaged_room_and_looks_the_same_at_every_hour():
    episode = episode_of("L1 / NIGHT", "L1", "L1 / DUSK", "L1 / DAWN", "L1 / NIGHT")

    plan = plan_of(episode, passing={"S1": "burnt", "S3": "burnt", "S4": "burnt"})

    assert parents_in(plan) == {
        "cb_l1_day_normal": "",
        "cb_l1_night_burnt": "cb_l1_day_normal",
        "cb_l1_dusk_burnt": "cb_l1_night_burnt",
        "cb_l1_dawn_burnt": "cb_l1_night_burnt",
        "cb_l1_night_normal": "cb_l1_day_normal",
    }


@pytest.mark.parametrize(
    ("joint", "parent"), [({"in_view": True}, "cb_l1_day_normal"), ({"via": "same_room"}, "cb_l1_day_normal"), ({}, "")]
)
def test_a_first_background_starts_from_another_set_only_if_that_is_in_view(joint, parent):
    plan = plan_of(episode_of("L1 L2", "L2 / NIGHT"), links=[link("L2", "L1", **joint)])

    assert parents_in(plan) == {
        "cb_l1_day_normal": "",
        "cb_l2_day_normal": parent,
        "cb_l2_night_normal": "cb_l2_day_normal",
    }


def test_a_row_of_rooms_in_view_of_each_other_is_no_chain():
    links = [link("L1", "L2", in_view=True), link("L2", "L3", in_view=True)]

    parents = parents_in(plan_of(episode_of("L1 L2 L3"), links=links))

    assert parents == {"cb_l1_day_normal": "", "cb_l2_day_normal": "cb_l1_day_normal", "cb_l3_day_normal": ""}


def test_a_set_gives_up_its_neighbour_to_show_the_same_damage_at_two_hours():
    episode = episode_of("L1 L2", "L2 / NIGHT", "L2 / DUSK")

    plan = plan_of(episode, links=[link("L1", "L2", in_view=True)], passing={"S2": "burnt", "S3": "burnt"})

    assert list(parents_in(plan).values()) == ["", "", "cb_l2_day_normal", "cb_l2_night_burnt"]


def test_a_sentence_with_banned_wording_is_dropped_whole():
    plan = plan_of(episode_of("L1 L1 L1"), look="A long hall. A man leans on the tall window.")

    assert (plan.sets[0].look, subjects_of(plan, "wording_removed"), plan.degraded) == ("A long hall.", [["L1"]], False)


@pytest.mark.parametrize(
    "told", [{"look": "A man leans on the window."}, {"look": "Oriel's desk.", "names": ("Oriel",)}]
)
def test_a_look_with_nothing_left_becomes_a_plain_one(told):
    assert plan_of(episode_of("L1 L1 L1"), **told).sets[0].look == "A plain room."


def test_a_look_in_another_language_is_kept_with_a_notice():
    plan = plan_of(episode_of("L1 L1 L1", "L2"), look="좁은 부엌.")

    assert subjects_of(plan, "not_english") == [["cb_l1_day_normal", "S2_Shot1"]]


def test_no_declared_name_can_leave_a_plan_without_descriptions():
    plan = plan_of(
        episode_of("L1 L1 L1", "L2", proper_nouns=["Empty", "Old", "A", "One", "Light", "An", "Vacant", "Set"])
    )

    assert backgrounds(plan)["cb_l1_day_normal"].description


def test_an_unanswered_state_is_the_locations_set_at_the_headings_time():
    plan = plan_of(telling(episode_of("L1 L1", "L1 / NIGHT"), 1, FIRE), failing={"states": ["S2_Shot1"]})

    assert job(plan, "S2_Shot1").state == "l1_night_burnt"
    assert (plan.degraded, subjects_of(plan, "states_defaulted")) == (True, [["L1"]])


def test_two_sets_of_one_location_with_one_name_get_distinct_ids():
    plan = plan_of(
        episode_of("L1 L1 L2 L2 L3"), buildings=[["L1", "L2", "L3"]], elsewhere={"S1_Shot1": "L2", "S1_Shot2": "L3"}
    )

    assert len({job(plan, shot).state for shot in ("S1_Shot1", "S1_Shot2")}) == 2


@pytest.mark.parametrize("name", ["", "다락방"])
def test_a_set_with_no_english_name_gets_a_plain_one(name):
    plan = plan_of(episode_of("L1", "L2"), name=name, outdoor=["L2"])

    assert [one.name for one in plan.sets] == ["room", "outdoor area"]
