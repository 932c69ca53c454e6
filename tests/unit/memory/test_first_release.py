"""A plan of the first release, with pins, links, zooms and shots that have no background, goes on as memory."""

import json

import pytest

from bgplan.memory.carried import opened
from bgplan.memory.stored import Unreadable
from bgplan.messages.plan import Notice, Plan
from tests.support.episodes import renumbered
from tests.support.plans import (
    Told,
    groups_in,
    images_in,
    job,
    new_jobs,
    parents_in,
    plan_of,
    references_in,
    states_in,
    subjects_of,
)
from tests.support.samples import FORMATS

SAMPLE = FORMATS / "v1_full"


@pytest.fixture
def episode():
    return json.loads((SAMPLE / "episode.json").read_bytes())


@pytest.fixture
def old():
    return Plan.model_validate_json((SAMPLE / "plan.json").read_bytes())


def shot(episode, name):
    shots = {
        f"S{scene['scene_index']}_Shot{found['shot_index']}": found
        for scene in episode["scenes"]
        for found in scene["shots"]
    }
    return shots[name]


def copies_in(plan):
    """A shot that has a background takes no mood any more, which changes no image."""
    return {shot: source for shot, source in references_in(plan).items() if source and "atmosphere" not in source[1]}


def descriptions_in(plan):
    return {found.id: found.description for found in (*plan.plan.floor_plans, *plan.plan.chain_bg_groups)}


def areas_in(plan):
    return {found.location_id: found.area for found in plan.plan.chain_bg_groups if found.floor_plan_id == "fp_l01"}


def test_planning_it_again_asks_nothing_and_changes_nothing_that_is_rendered(episode, old):
    judge = Told()

    new = plan_of(episode, old, judge=judge)

    assert (judge.asked, images_in(new), new.images.new) == ({}, images_in(old), 0)
    for part in (groups_in, states_in, copies_in, parents_in, descriptions_in):
        assert part(new) == part(old)
    assert new.links == old.links


def test_each_location_becomes_a_set_with_no_sides(episode, old):
    sets = {found.location_ids[0]: found for found in plan_of(episode, old).sets}

    members = [member for group in old.classify.building_groups for member in group.members]
    assert {name: found.indoor for name, found in sets.items()} == {found.loc_id: found.is_indoor for found in members}
    assert [sets[name].name for name in ("L01", "L02", "L05")] == ["auditorium", "foyer", "roof"]
    assert not any(found.arrangement for found in sets.values())


def test_a_set_has_the_id_that_series_planned_by_release_0_1_know_it_by(episode, old):
    assert plan_of(episode, old).sets[0].id == "set_6e97639e"


def test_an_edit_after_the_upgrade_redoes_only_its_shot_and_the_copies(episode, old):
    shot(episode, "S12_Shot3")["description"] += " Rain."

    new = plan_of(episode, old)

    assert new_jobs(new, old) == {"S12_Shot3", "S12_Shot4", "S12_Shot7"}
    assert references_in(new)["S12_Shot4"] == ("S12_Shot3", "zoom_in_detail")


def test_a_removed_pin_gives_back_what_was_judged(episode, old):
    del episode["pins"]

    new = plan_of(renumbered(episode), old)

    assert new_jobs(new, old) == {"S7_Shot7", "S12_Shot5"}
    assert (states_in(new)["S7_Shot7"], references_in(new)["S12_Shot5"]) == (
        "l02_night_flooded",
        ("S12_Shot2", "exact_background"),
    )


def test_its_floor_plan_gives_way_to_a_free_one_with_the_same_numbers_when_it_is_rejected(episode, old):
    new = plan_of(episode, old, corrections=[{"do": "redo", "id": "fp_l01"}])

    assert (new_jobs(new, old), new.images.free) == ({"fp_l01"}, 1)
    assert areas_in(new) == areas_in(plan_of(episode, old))


def test_a_rejected_background_takes_along_what_the_first_release_built_on_it(episode, old):
    new = plan_of(episode, old, corrections=[{"do": "redo", "id": "cb_l01_day_normal"}])

    assert {"cb_l01_day_normal", "cb_l01_night_flooded", "S6_Shot3"} <= new_jobs(new, old)
    assert not {"fp_l01", "S12_Shot1"} & new_jobs(new, old)


def test_described_anew_its_floor_plan_lists_no_room_twice(episode, old):
    new = plan_of(episode, old, corrections=[{"do": "describe", "id": "fp_l01", "text": "One long shed."}])

    assert descriptions_in(new)["fp_l01"] == "One long shed."


def test_its_doubts_last_and_its_defaults_are_asked_again(episode, old):
    old.notices += [
        Notice(code="grouping_disagreement", message="Apart.", subjects=["L06", "L07"]),
        Notice(code="places_defaulted", message="Alone.", subjects=["L10"]),
    ]
    judge = Told()

    new = plan_of(episode, old, judge=judge)

    assert (subjects_of(new, "grouping_disagreement"), judge.asked["sets"]) == ([["L06", "L07"]], ["L10"])


def test_a_series_can_begin_with_it(episode, old):
    later = episode | {"episode_id": "next", "continuity": {"series": "any", "episode": 2}, "pins": {}}

    new = plan_of(later, follows=old)

    assert {found.first_episode for found in new.sets} == {1}
    for name in ("fp_l01", "cb_l01_day_normal"):
        assert job(new, name).fingerprint == job(old, name).fingerprint
    assert areas_in(new) == {
        location: number for number, location in enumerate(old.plan.floor_plans[0].location_ids, 1)
    }


@pytest.mark.parametrize(
    "spoil", [lambda plan: plan.locations.pop(0), lambda plan: plan.provenance.judgements.pop("states")]
)
def test_a_record_that_does_not_fit_its_plan_is_refused(old, spoil):
    spoil(old)

    with pytest.raises(Unreadable, match="damaged"):
        opened(old)
