"""A room is drawn once for a whole series."""

import json

import pytest

from bgplan import plan_episode
from bgplan.failures import EpisodeFailed
from bgplan.messages.reading import read_episode
from tests.support.episodes import renumbered
from tests.support.plans import (
    FIRE,
    Told,
    episode_of,
    groups_in,
    in_series,
    job,
    link,
    new_jobs,
    parents_in,
    plan_of,
    references_in,
    states_in,
    subjects_of,
    telling,
)

MILL = {"buildings": [["L1", "L2", "L3"]]}


@pytest.fixture
def first():
    return plan_of(in_series(1, "L1 L1 L2", "L1 / NIGHT"), links=[link("L1", "L2")], **MILL)


def assets(ids):
    return {name for name in ids if not name.startswith("S")}


def image(plan, name):
    return job(plan, name).fingerprint


def test_a_known_set_keeps_its_id_look_and_images_whatever_its_number_and_the_world_rules(first):
    judge = Told(look="Reworded.")

    second = plan_of(renumbered(in_series(2, "L1 L1 L2", visual_world_rules="Ink wash.")), follows=first, judge=judge)

    assert (assets(new_jobs(second, first)), "sets" in judge.asked, second.notices) == (set(), False, [])
    assert second.images.model_dump() == {"total": 6, "new": 3, "kept": 0, "reused": 3, "free": 0}
    assert [(one.id, one.look, one.first_episode) for one in second.sets] == [
        (one.id, one.look, 1) for one in first.sets
    ]
    assert second.continuity.model_dump() == {"series": "mill", "season": 1, "episode": 2}


def test_a_shots_own_image_is_never_reused(first):
    assert {"S1_Shot1", "S1_Shot2"} <= new_jobs(plan_of(in_series(2, "L1 L1 L2"), follows=first), first)


def test_the_judge_recognises_a_set_under_another_label_and_code_does_from_then_on(first):
    second = plan_of(in_series(2, "L7 L7 L7"), follows=first, known={"L7": first.sets[1].id})
    third = plan_of(in_series(3, "L7 L7 L7"), follows=second)

    assert image(third, "cb_l7_day_normal") == image(second, "cb_l7_day_normal") == image(first, "cb_l2_day_normal")
    assert (image(third, "fp_l7"), third.plan.chain_bg_groups[0].area) == (image(first, "fp_l1"), 2)


def test_in_doubt_a_set_is_new_even_under_a_known_label(first):
    episode = in_series(2, "L1 L1 L1")
    episode["locations"][0]["description"] = "Another household's."

    second = plan_of(episode, follows=first)

    assert (second.images.reused, second.inherited, second.sets[0].first_episode) == (0, {}, 2)


def test_a_new_state_inherits_the_closest_earlier_image(first):
    second = plan_of(in_series(2, "L1 L1 L1 / NIGHT"), follows=first, passing={"S1": "burnt"})

    (source,) = job(second, "cb_l1_night_burnt").inherits
    assert source == image(first, "cb_l1_night_normal")
    assert (second.inherited[source].episode_id, second.inherited[source].id) == ("e1", "cb_l1_night_normal")
    assert second.inherited[source].kind == "chain_bg"


def test_a_new_state_starts_from_a_reused_one_in_the_same_plan(first):
    second = plan_of(in_series(2, "L1 / DUSK", "L1 L1"), follows=first)

    assert (parents_in(second), second.inherited) == (
        {"cb_l1_day_normal": "", "cb_l1_dusk_normal": "cb_l1_day_normal"},
        {},
    )


def test_a_floor_plan_that_gains_a_room_is_free_and_keeps_its_numbers_and_joints(first):
    second = plan_of(in_series(2, "L3 L3 L2"), follows=first, **MILL)

    (floor,) = second.plan.floor_plans
    assert assets(new_jobs(second, first)) == {"fp_l2", "cb_l3_day_normal"}
    assert (job(second, "fp_l2").inherits, second.images.free) == ([], 1)
    assert {at.location_id: at.area for at in second.plan.chain_bg_groups} == {"L3": 3, "L2": 2}
    assert all(
        part in floor.description for part in ("Area 1:", "Area 3:", "(area 1) and the room (area 2) are joined")
    )


def test_a_new_room_joins_a_known_building_of_which_the_episode_shows_nothing_else(first):
    second = plan_of(in_series(2, "L3 L3 L3"), follows=first, known_buildings={"L3": first.sets[0].id})

    assert [room.area for room in second.plan.floor_plans[0].layout.rooms] == [1, 2, 3]


def test_a_room_that_never_had_a_background_is_on_no_floor_plan(first):
    second = plan_of(in_series(2, "L3"), follows=first, known_buildings={"L3": first.sets[0].id})

    assert assets(new_jobs(plan_of(in_series(3, "L1 L1 L1"), follows=second), first)) == set()


def test_a_link_joins_two_known_buildings_and_their_rooms_keep_their_images():
    first = plan_of(in_series(1, "L1 L1 L2", "L3 L3 L3"), buildings=[["L1", "L2"]])
    episode = in_series(2, "L3 L1 L1")

    second = plan_of(episode, follows=first, links=[link("L1", "L3")])

    assert (groups_in(second), assets(new_jobs(second, first))) == ([["L1", "L3"]], {"fp_l1"})
    assert {at.location_id: at.area for at in second.plan.chain_bg_groups} == {"L3": 3, "L1": 1}
    assert new_jobs(plan_of(episode, second, follows=first), second) == set()


def test_buildings_that_an_episode_has_joined_stay_so_with_their_unshown_rooms_when_the_link_is_cut():
    first = plan_of(in_series(1, "L1 L2 L5", "L3 L3 L4"), buildings=[["L1", "L2", "L5"], ["L3", "L4"]])
    episode = in_series(2, "L3 L1 L1")
    second = plan_of(episode, follows=first, links=[link("L1", "L3")])
    episode["scenes"][0]["text"] = "Nobody moves."

    revised = plan_of(episode, second, follows=first)

    assert (revised.images.new, groups_in(plan_of(in_series(3, "L4 L2"), follows=revised))) == (0, [["L2", "L4"]])


def test_a_shot_with_no_background_inherits_an_earlier_one_unless_it_is_alone(first):
    second = plan_of(in_series(2, "L1 / NIGHT", "L2 / NIGHT"), follows=first)
    lone = plan_of(in_series(2, "L1"), follows=first)

    assert [at.inherits for at in second.render_jobs] == [
        [image(first, "cb_l1_night_normal")],
        [image(first, "cb_l2_day_normal")],
    ]
    assert (set(references_in(second).values()), second.images.total) == ({None}, 2)
    assert (lone.render_jobs[0].inherits, lone.inherited) == ([], {})


def test_new_world_rules_redo_the_shots_alone(first):
    revised = plan_of(in_series(1, "L1 L1 L2", "L1 / NIGHT", visual_world_rules="Ink wash."), first)

    assert new_jobs(revised, first) == set(states_in(first))


def test_a_revision_takes_up_the_new_library_and_keeps_the_images_of_unchanged_sets(first):
    episode = in_series(2, "L1 L1 L2 / DUSK")
    second = plan_of(episode, follows=first)
    burnt = plan_of(telling(in_series(1, "L1 L1 L2", "L1 / NIGHT"), 2, FIRE), first)

    revised = plan_of(episode, second, follows=burnt)

    assert new_jobs(revised, second) == {"cb_l1_dusk_burnt", "S1_Shot1", "S1_Shot2"}
    assert (revised.request_id != second.request_id, revised.images.reused) == (True, 0)


def test_a_revision_with_no_plan_to_follow_goes_on_with_the_library_that_it_had(first):
    episode = in_series(2, "L2 L2 L2")
    second = plan_of(episode, follows=first)

    revised = plan_of(episode, second)

    assert (revised.images.new, revised.notices) == (0, [])
    assert plan_of(in_series(3, "L1 L1 L1"), follows=revised).images.reused == 2


@pytest.mark.parametrize("followed", [True, False])
def test_a_missing_predecessor_is_a_notice(first, followed):
    (notice,) = plan_of(in_series(3, "L1"), follows=first if followed else None).notices

    assert (notice.code, notice.message[:26]) == ("series_gap", "Episode 2 has no plan yet,")


def test_once_a_gap_closes_the_episodes_own_sets_give_way_to_the_series(first):
    episode = in_series(2, "L1 L1 L1", "L7 L7 L7", "L8 L8 L8")
    alone = plan_of(episode, look="Drawn in ignorance.")

    revised = plan_of(episode, alone, follows=first, known={"L7": first.sets[1].id})

    assert [one.id for one in revised.sets] == [first.sets[0].id, first.sets[1].id, alone.sets[2].id]
    assert (assets(new_jobs(revised, first, alone)), subjects_of(revised, "series_gap")) == (set(), [])


@pytest.mark.parametrize("follows", [0, None])
def test_an_episode_may_follow_none(follows):
    plan = plan_of(in_series(3, "L1", continuity={"series": "mill", "episode": 3, "follows": follows}))

    assert (plan.notices, plan.continuity.model_dump()["follows"]) == ([], follows)


def test_an_episode_may_skip_some(first):
    assert (
        plan_of(in_series(5, "L1", continuity={"series": "mill", "episode": "5", "follows": 1}), follows=first).notices
        == []
    )


@pytest.mark.parametrize(
    ("continuity", "words"),
    [
        ("mill", "$.continuity must be an object"),
        ({"series": "mill"}, "$.continuity.episode is required"),
        ({"series": "mill", "episode": 0}, "$.continuity.episode must be 1 or more"),
        ({"series": "mill", "episode": 2, "follows": 2}, "$.continuity.follows must be below"),
    ],
)
def test_a_continuity_of_another_shape_is_refused_with_the_reason(continuity, words):
    with pytest.raises(EpisodeFailed) as failure:
        read_episode(json.dumps(episode_of("L1", continuity=continuity)).encode())

    (error,) = failure.value.errors
    assert (failure.value.reason, f"{error.path} {error.message}"[: len(words)]) == ("invalid_episode", words)


@pytest.mark.parametrize(
    ("continuity", "earlier", "words"),
    [
        (None, in_series(1, "L1"), "is in no series"),
        ({"series": "mill", "episode": 2}, episode_of("L1"), "is of no series"),
        ({"series": "harbor", "episode": 2}, in_series(1, "L1"), "of the series mill"),
    ],
)
async def test_a_plan_that_cannot_be_followed_is_refused(continuity, earlier, words):
    episode, plan = episode_of("L1", continuity=continuity), plan_of(earlier)

    with pytest.raises(ValueError, match=words):
        await plan_episode(episode, judge="rules", follows=plan)


async def test_plans_may_be_given_as_plain_documents():
    first = await plan_episode(in_series(1, "L1 L1 L1"), judge="rules")

    second = await plan_episode(in_series(2, "L1 L1 L1"), judge="rules", follows=first.model_dump(mode="json"))

    assert second.sets[0].id == first.sets[0].id


@pytest.mark.parametrize(
    ("labels", "sets"),
    [(("Apartment 1-12", "Apartment 11-2"), 2), (("Level -1", "Level 1"), 2), (("Room 1-12", "room 1.12!"), 1)],
)
def test_the_marks_within_a_number_tell_two_labels_apart(labels, sets):
    episodes = [
        in_series(n, "L1") | {"locations": [{"short_id": "L1", "label": label, "description": "Bare."}]}
        for n, label in enumerate(labels, 1)
    ]
    first = plan_of(episodes[0])

    assert len({first.sets[0].id, plan_of(episodes[1], follows=first).sets[0].id}) == sets


def test_a_revised_predecessor_that_now_shows_a_set_first_lends_it_to_the_next_revision(first):
    episode = in_series(2, "L7 L7 L7")
    second = plan_of(episode, follows=first, look="Drawn in ignorance.")
    longer = plan_of(in_series(1, "L1 L1 L2", "L1 / NIGHT", "L7 L7 L7"), first)

    revised = plan_of(episode, second, follows=longer, known={"L7": longer.sets[2].id})

    assert image(revised, "cb_l7_day_normal") == image(longer, "cb_l7_day_normal")
