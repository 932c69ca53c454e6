"""An image is made again only when what it shows has changed."""

import pytest

from bgplan.story.states import View
from tests.support.episodes import renumbered
from tests.support.plans import (
    Told,
    episode_of,
    groups_in,
    job,
    link,
    new_jobs,
    plan_of,
    references_in,
    sets_in,
    states_in,
    subjects_of,
)
from tests.support.strategies import AnyJudge

MILL = {"buildings": [["L1", "L2", "L9"]], "outdoor": ["L3"], "links": [link("L1", "L2")]}


@pytest.fixture
def episode():
    return episode_of("L1 L1 L2", "L3 L3", "L1 L1 / NIGHT", "L2 L1", visual_world_rules="A mill town, in 1920")


@pytest.fixture
def first(episode):
    return plan_of(episode, **MILL)


def shot(episode, scene, number):
    return episode["scenes"][scene - 1]["shots"][number - 1]


def added(episode, location, label=None):
    episode["locations"] += [{"short_id": location, "label": label}] if label else []
    shots = [{"shot_index": 1, "description": "Something else entirely.", "loc": location}]
    episode["scenes"].append({"scene_index": 9, "heading": "DAY", "text": "Dust settles.", "shots": shots})
    return episode


def message_of(plan, code):
    return next(notice.message for notice in plan.notices if notice.code == code)


@pytest.mark.parametrize(
    "revised",
    [
        lambda episode: episode,
        renumbered,
        lambda episode: episode | {"visual_world_rules": " a mill-town in 1920."},
        lambda episode: (
            episode | {"locations": [at | {"label": at["label"].upper() + "!"} for at in episode["locations"]]}
        ),
    ],
    ids=["nothing", "ids", "world's punctuation", "labels' punctuation"],
)
def test_what_changes_no_picture_costs_no_question_and_no_image(episode, first, revised):
    judge = Told()

    second = plan_of(revised(episode) | {"revision": 2}, first, judge=judge)

    assert (judge.asked, new_jobs(second, first), second.notices) == ({}, set(), [])
    assert (second.images.kept, second.provenance.carried_from) == (first.images.total, first.request_id)
    assert ([one.id for one in second.sets], len(second.links)) == ([one.id for one in first.sets], 1)


def test_renumbered_locations_keep_their_places_on_the_floor_plan(episode, first):
    (floor,) = plan_of(renumbered(episode), first).plan.floor_plans

    assert (floor.location_ids, floor.description) == (["L2", "L3"], first.plan.floor_plans[0].description)


def test_locations_with_one_label_are_told_apart_by_their_shots():
    episode = episode_of("L1 L1 L1", "L2 L2 L2")
    episode["locations"][1]["label"] = episode["locations"][0]["label"]
    first = plan_of(episode)
    episode["scenes"][0]["scene_index"] = 3

    assert new_jobs(plan_of(renumbered(episode), first, look="Another room."), first) == set()


def test_an_edited_shot_redoes_itself_and_what_copies_it(episode, first):
    shot(episode, 1, 1)["description"] += " Rain."
    judge = Told(look="Reworded.", **MILL)

    second = plan_of(episode, first, judge=judge)

    assert new_jobs(second, first) == {"S1_Shot1", "S1_Shot2", "S4_Shot2"}
    assert judge.asked == {
        "shots": ["S1_Shot1"],
        "states": ["S1_Shot1", "S1_Shot2", "S3_Shot1", "S3_Shot2", "S4_Shot2"],
    }


def test_another_extra_redoes_its_shot_and_asks_nothing(episode, first):
    shot(episode, 1, 2)["extra"], judge = {"lens": 35}, Told()

    assert (new_jobs(plan_of(episode, first, judge=judge), first), judge.asked) == ({"S1_Shot2"}, {})


def test_an_edit_does_not_reach_a_shot_that_only_borrows_its_mood():
    episode, told = episode_of("L1 L2"), {"buildings": [["L1", "L2"]]}
    first = plan_of(episode, **told)
    shot(episode, 1, 1)["description"] += " Rain."

    second = plan_of(episode, first, **told)

    assert (new_jobs(second, first), references_in(second)["S1_Shot2"]) == (
        {"S1_Shot1"},
        ("S1_Shot1", "atmosphere_reference"),
    )


def test_a_better_anchor_that_is_added_redoes_no_finished_shot(episode, first):
    episode["scenes"][0]["shots"].append({"shot_index": 0, "description": "The whole mill.", "loc": "L1"})

    assert new_jobs(plan_of(episode, first, views={"S1_Shot0": View("wide")}), first) == {"S1_Shot0"}


def test_with_no_background_a_new_first_shot_decides_how_the_place_looks(episode, first):
    episode["scenes"][1]["shots"].append({"shot_index": 0, "description": "The whole yard.", "loc": "L3"})

    assert new_jobs(plan_of(episode, first), first) == {"S2_Shot0", "S2_Shot1", "S2_Shot2"}


def test_a_zoom_that_a_new_scene_parts_from_its_source_is_one_no_longer():
    episode = episode_of("L1 L1", "L2", "L1")
    without = episode | {"scenes": episode["scenes"][::2]}
    first = plan_of(without, views={"S3_Shot1": View(zoom_of="S1_Shot2")})

    second = plan_of(episode, first)

    assert (references_in(second)["S3_Shot1"], new_jobs(second, first)) == (
        ("S1_Shot1", "exact_background"),
        {"S2_Shot1", "S3_Shot1"},
    )


def test_a_new_room_costs_only_its_own_images_and_a_free_floor_plan(episode, first):
    judge = Told(**MILL)

    second = plan_of(added(episode, "L9", "attic"), first, judge=judge)

    assert new_jobs(second, first) == {"fp_l1", "cb_l9_day_normal", "S9_Shot1"}
    assert (second.images.new, second.images.free, second.inherited) == (3, 1, {})
    assert judge.asked == {"sets": ["L9"], "connections": ["S9"], "states": ["S9_Shot1"], "shots": ["S9_Shot1"]}


def test_a_new_id_for_a_known_room_costs_no_background(episode, first):
    second = plan_of(added(episode, "L9", "the same room"), first, sets=[["L1", "L9"]])

    assert (new_jobs(second, first), sets_in(second)[0]) == ({"S9_Shot1"}, ["L1", "L9"])


def test_another_indoor_flag_redoes_the_floor_plan_and_that_room(episode, first):
    episode["locations"][1]["kind"] = "outdoor"

    assert new_jobs(plan_of(episode, first), first) == {"fp_l1", "cb_l2_day_normal", "S1_Shot3", "S4_Shot1"}


@pytest.mark.parametrize(
    ("look", "redone"),
    [("", set()), (Told.look, set()), ("A tiled room.", {"cb_l2_day_normal", "S1_Shot3", "S4_Shot1"})],
)
def test_a_redescribed_location_is_redrawn_only_if_its_look_no_longer_fits(episode, first, look, redone):
    episode["locations"][1]["description"] = "Tiled."

    second = plan_of(episode, first, look=look)

    assert (new_jobs(second, first), job(second, "cb_l2_day_normal").inherits) == (redone, [])


def test_a_relabelled_location_is_the_same_set_if_its_description_or_the_judge_says_so(episode):
    episode["locations"][0]["description"] = "Millstones."
    first = plan_of(episode, **MILL)
    episode["locations"][0]["label"], episode["locations"][1]["label"] = "stone floor", "cellar"

    assert new_jobs(plan_of(episode, first, known={"L2": first.sets[1].id}), first) == set()
    assert "cb_l2_day_normal" in new_jobs(other := plan_of(episode, first, **MILL), first)
    assert "cb_l1_day_normal" not in new_jobs(other, first)


def test_a_shot_that_moves_to_another_location_takes_a_state_there(episode, first):
    shot(episode, 4, 2)["loc"] = "L2"

    second = plan_of(episode, first)

    assert (states_in(second)["S4_Shot2"], new_jobs(second, first)) == ("l2_day_normal", {"S4_Shot2"})


def test_a_new_heading_moves_its_shots_to_that_time(episode, first):
    episode["scenes"][2]["heading"] = "DUSK"

    second = plan_of(episode, first, failing={"states": ["S3_Shot2"]})

    assert new_jobs(second, first) == {"cb_l1_dusk_normal", "S3_Shot1", "S3_Shot2"}


def test_a_state_that_replaces_the_only_one_of_its_set_inherits_its_image():
    episode = episode_of("L1 L1 L1")
    first = plan_of(episode, passing={"S1": "burnt"})
    episode["scenes"][0]["text"] += " A flood, not a fire."

    second = plan_of(episode, first, passing={"S1": "flooded"})

    assert job(second, "cb_l1_day_flooded").inherits == [job(first, "cb_l1_day_burnt").fingerprint]


@pytest.mark.parametrize("seed", range(10))
def test_whatever_the_judge_says_an_edit_of_the_last_shot_costs_little(episode, first, seed):
    shot(episode, 4, 2)["description"] += " Rain."

    assert plan_of(episode, first, judge=AnyJudge(seed)).images.new <= 3


def test_a_reread_scene_parts_no_building_but_a_new_link_joins_two(episode, first):
    episode["scenes"][1]["text"] += " She crosses the yard."

    assert groups_in(plan_of(episode, first, by_plan=[])) == groups_in(first)
    assert groups_in(plan_of(episode, first, links=[link("L2", "L3", quote="In scene 1 a porter")])) == groups_in(first)
    assert groups_in(plan_of(episode, first, links=[link("L2", "L3", quote="crosses the yard")])) == [
        ["L1", "L2", "L3"]
    ]


def test_new_world_rules_redo_every_image_under_the_same_ids_and_say_so(episode, first):
    second = plan_of(episode | {"visual_world_rules": "A mill town, in 2020"}, first, look="A steel shed.")

    assert (second.images.kept, second.inherited, second.sets[0].look) == (1, {}, "A steel shed."), "but the floor plan"
    assert [one.id for one in second.sets] == [one.id for one in first.sets]
    assert (
        message_of(second, "large_redo")
        == "12 of 13 images are made again, because the words of visual_world_rules changed."
    )


def test_only_redoing_over_a_quarter_is_a_large_redo(episode, first):
    shot(episode, 1, 1)["description"] += " Rain."
    assert plan_of(episode, first).notices == []

    shot(episode, 4, 1)["description"] += " Rain."
    assert message_of(plan_of(episode, first), "large_redo").startswith("4 of 13 images are made again, because scenes")


def test_another_judge_starts_afresh(episode, first):
    first.provenance.judge = "model"

    second = plan_of(episode | {"revision": 2}, first, look="A steel shed.")

    assert (second.sets[0].look, second.provenance.carried_from) == ("A steel shed.", None)
    assert subjects_of(second, "no_previous_plan") == [["e1"]]
    assert message_of(second, "large_redo").endswith("because the judge changed.")


def test_another_programs_plan_carries_nothing_over(episode, first):
    first.provenance.judgements = {}

    assert subjects_of(plan_of(episode | {"revision": 2}, first), "no_previous_plan") == [["e1"]]


@pytest.mark.parametrize(
    ("question", "item"), [("sets", "L3"), ("connections", "S2"), ("states", "S2_Shot1"), ("shots", "S2_Shot1")]
)
def test_what_took_a_default_is_asked_again(episode, question, item):
    first, judge = plan_of(episode, failing={question: [item]}, **MILL), Told(**MILL)

    second = plan_of(episode, first, judge=judge)

    assert (first.degraded, second.degraded, judge.asked[question][0]) == (True, False, item)


def test_a_doubt_outlasts_a_revision_under_its_new_ids(episode):
    first = plan_of(episode, buildings=[["L1", "L3"]], by_plan=[])

    assert subjects_of(plan_of(renumbered(episode), first), "grouping_disagreement") == [["L2", "L1"]]


def test_another_episodes_plan_is_refused(episode, first):
    with pytest.raises(ValueError, match="that is a plan of e1, not of e2"):
        plan_of(episode | {"episode_id": "e2"}, first)


def test_a_plan_of_a_later_release_is_refused_and_not_planned_afresh(episode, first):
    first.provenance.judgements["version"] = 4

    with pytest.raises(ValueError, match="is of format 4, and this release reads up to 3"):
        plan_of(episode, first)


def test_going_back_to_an_earlier_text_brings_back_its_looks_groups_and_images(episode, first):
    edited = renumbered(episode) | {"visual_world_rules": "Ink wash."}
    edited["locations"][0]["description"] = "Tiled."
    edited["scenes"][1]["text"] += " She crosses the yard."
    second = plan_of(edited, first, look="A tiled room.", links=[link("L3", "L1", quote="crosses the yard")])
    judge = Told(look="Yet another.")

    third = plan_of(episode, second, judge=judge)

    assert (len(groups_in(second)), groups_in(third), third.sets) == (1, groups_in(first), first.sets)
    assert (judge.asked, third.images.new) == ({}, 0)


@pytest.mark.parametrize("revised", [lambda episode: episode, renumbered], ids=["same id", "renumbered"])
def test_a_location_stays_itself_when_its_description_and_its_first_and_last_shots_are_reworded(episode, revised):
    first = plan_of(episode, plan_of(episode, **MILL), corrections=[{"do": "alone", "location": "L1"}])
    episode["locations"][0]["description"] = "Millstones."
    for scene, number in ((1, 1), (4, 2)):
        shot(episode, scene, number)["description"] = f"Quite another view, {scene}."

    second = plan_of(revised(episode), first)

    assert ([found.do for found in second.corrections], len(groups_in(second))) == (["alone"], 3)


def test_upstream_may_reword_a_location_that_a_person_has_described(episode, first):
    described = plan_of(
        episode, first, corrections=[{"do": "describe", "id": first.sets[0].id, "text": "A low attic."}]
    )
    episode["locations"][0]["description"] = "Tiled."

    assert plan_of(episode, described, look="A tiled room.").images.new == 0


@pytest.mark.parametrize(("heading", "time"), [("MILL", "night"), ("MILL - DAY", "day")])
def test_an_edited_scene_may_tell_the_time_only_if_its_heading_does_not(heading, time):
    episode = episode_of("L1 L1 L1")
    episode["scenes"][0]["heading"] = heading
    first = plan_of(episode)
    episode["scenes"][0]["text"] += " The moon is up."

    assert job(plan_of(episode, first, times={"S1": "night"}), "S1_Shot1").time == time
