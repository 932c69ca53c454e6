"""A background is one side of a state, and a reverse shot is never told to keep the wall behind the camera."""

import pytest

from bgplan.failures import EpisodeFailed
from bgplan.planner import message
from bgplan.story.states import View
from tests.support.plans import (
    FURNISHED,
    Production,
    Told,
    episode_of,
    images_in,
    in_series,
    job,
    link,
    new_jobs,
    parents_in,
    plan_of,
    references_in,
    subjects_of,
)

FRONT, BACK = "cb_l1_day_normal", "cb_l1_day_normal_back"
PICTURE = "ab" * 32
ROOM = episode_of("L1 L1 L1 L1")
REVERSES = {"S1_Shot1": "front", "S1_Shot2": "back", "S1_Shot3": "front", "S1_Shot4": "back"}


def furnished(episode, *sides, **told):
    facing = {f"S1_Shot{number}": side for number, side in enumerate(sides, 1)}
    return plan_of(episode, **{"arrangement": FURNISHED, "sides": facing} | told)


def entry(plan, name):
    return next(found for found in plan.plan.chain_bg_groups if found.id == name)


def corrected(plan, *corrections):
    return plan_of(ROOM, plan, corrections=corrections)


@pytest.fixture(scope="module")
def first():
    return furnished(ROOM, sides=REVERSES)


def test_a_side_that_two_shots_face_gets_a_background_from_the_first_and_references_stay_on_their_side(first):
    assert parents_in(first) == {FRONT: "", BACK: FRONT}
    assert [found and found[0] for found in references_in(first).values()] == [None, None, "S1_Shot1", "S1_Shot2"]
    assert len({first.sketches[job(first, name).sketch] for name in (FRONT, BACK)}) == 2


def test_a_description_leads_with_its_side_and_names_nothing_behind_the_camera():
    plan = furnished(ROOM, sides=REVERSES, look="Limewashed walls, a deep bay window, a brass clock.")

    front, back = entry(plan, FRONT).description, entry(plan, BACK).description
    assert front.startswith("Empty room, facing bay window;")
    assert back.startswith("Empty room, facing plank door and wall clock from left to right;")
    assert ("clock" in front, "window" in back, "Limewashed" in back) == (False, False, True)


def test_a_lone_shot_of_an_undrawn_side_costs_no_background_and_gets_that_sides_sketch_and_words():
    plan = furnished(ROOM, "front", "left", None, None)

    lone = job(plan, "S1_Shot2")
    assert (list(parents_in(plan)), lone.side, references_in(plan)["S1_Shot2"]) == ([FRONT], "left", None)
    assert ("with tiled stove" in lone.setting, lone.sketch in plan.sketches) == (True, True)
    assert lone.sketch != job(plan, FRONT).sketch


def test_an_open_shot_takes_a_background_that_its_state_has_anyway_and_an_open_zoom_its_sources_side():
    assert list(parents_in(furnished(ROOM, None, "back", "back", None))) == [BACK]
    zoomed = furnished(ROOM, "front", "back", "back", None, views={"S1_Shot4": View("close", zoom_of="S1_Shot3")})
    assert references_in(zoomed)["S1_Shot4"] == ("S1_Shot3", "zoom_in_detail")


def test_a_zoom_across_sides_is_none():
    plan = furnished(ROOM, sides=REVERSES, views={"S1_Shot4": View("close", zoom_of="S1_Shot3")})

    assert references_in(plan)["S1_Shot4"] == ("S1_Shot2", "exact_background")


def test_a_lone_shot_takes_a_side_that_the_series_had_drawn_when_it_was_first_planned_and_only_then():
    production = Production(Told(arrangement=FURNISHED, sides={"S1_Shot2": "back", "S1_Shot4": "back"}))
    early = production.send(in_series(1, "L1 L1 L1"))
    drawing = production.send(in_series(2, "L1 L1 L1 L1"))

    late = production.send(in_series(3, "L1 L1 L1"))
    again = production.send(in_series(1, "L1 L1 L1", revision=2))

    assert job(late, BACK).fingerprint == job(drawing, BACK).fingerprint
    assert images_in(again) == images_in(early)


def test_cutting_one_of_a_sides_two_shots_costs_no_image(first):
    (scene,) = ROOM["scenes"]

    cut = plan_of(ROOM | {"scenes": [scene | {"shots": scene["shots"][:3]}]}, first)

    assert (cut.images.new, entry(cut, BACK).shot_ids) == (0, ["S1_Shot2"])


def test_withdrawing_a_join_takes_away_the_door_that_it_had_brought():
    episode = episode_of("L1 L1 L2 L3")
    told = {"buildings": [["L1", "L2", "L3"]], "links": [link("L1", "L2"), link("L2", "L3")]}
    before = plan_of(episode, **told)
    joined = plan_of(episode, before, corrections=[{"do": "same_set", "locations": ["L1", "L2"]}])

    after = plan_of(episode, joined, corrections=[{"do": "withdraw", "id": joined.corrections[0].id}])

    assert (after.plan.floor_plans, after.images.new) == (before.plan.floor_plans, 0)


def test_a_set_with_no_arrangement_has_no_sides_and_no_sketch_and_is_a_plain_area():
    plan = plan_of(ROOM, sides=REVERSES)

    assert ({found.side for found in plan.render_jobs if found.kind == "shot"}, plan.sketches) == ({None}, {})
    assert (entry(plan, FRONT).side, len(plan.plan.floor_plans[0].layout.rooms)) == (None, 1)
    with pytest.raises(EpisodeFailed, match="has no sides"):
        corrected(plan, {"do": "side", "shots": ["S1_Shot1"], "value": "back"})


def test_a_floor_plan_is_free_and_lists_its_doors():
    plan = furnished(episode_of("L1 L1 L2"), links=[link("L1", "L2")])

    (door,) = plan.plan.floor_plans[0].layout.doors
    assert (sorted(door.sets), door.touching) == (sorted(found.id for found in plan.sets), True)
    assert (plan.images.free, job(plan, "fp_l1").svg[:4]) == (1, "<svg")


def test_of_a_building_with_over_twelve_rooms_a_floor_plan_shows_those_that_the_episode_uses():
    rooms = [f"L{number}" for number in range(1, 14)]
    large = plan_of(in_series(1, " ".join(rooms)), buildings=[rooms], arrangement=FURNISHED)

    later = plan_of(in_series(2, "L3 L3 L13"), follows=large)

    placed = large.plan.floor_plans[0].layout.rooms
    assert later.plan.floor_plans[0].layout.rooms == [placed[2], placed[12]]


def test_a_person_can_turn_a_shot(first):
    turned = corrected(first, {"do": "side", "shots": ["S1_Shot3"], "value": "Back"})

    assert (new_jobs(turned, first), entry(turned, BACK).shot_ids) == (
        {"S1_Shot3"},
        ["S1_Shot2", "S1_Shot3", "S1_Shot4"],
    )


def test_a_pinned_copy_takes_its_sources_side(first):
    pinned = corrected(
        first, {"do": "reference", "shot": "S1_Shot3", "source": "S1_Shot2", "ref_usage": "exact_background"}
    )

    assert job(pinned, "S1_Shot3").side == "back"


def test_arrange_changes_the_furniture_and_leaves_the_outline_and_doors(first):
    furniture = {"size": "huge", "front": [{"kind": "bed", "name": "iron cot"}, {"kind": "door", "name": "hatch"}]}

    arranged = corrected(first, {"do": "arrange", "id": first.sets[0].id, "arrangement": furniture})

    assert sorted(thing.name for thing in arranged.sets[0].arrangement.things) == ["iron cot", "plank door"]
    assert arranged.plan.floor_plans[0].layout == first.plan.floor_plans[0].layout
    assert entry(arranged, FRONT).description.startswith("Empty room, facing iron cot;")


@pytest.mark.parametrize("target", ["set", FRONT])
@pytest.mark.parametrize("fields", [{"do": "describe", "text": "A low attic."}, {"do": "use_image", "value": PICTURE}])
def test_a_persons_words_or_picture_clear_the_furniture_and_sketches_unless_an_arrange_stands(first, fields, target):
    overruled = corrected(first, {"id": first.sets[0].id if target == "set" else target, **fields})
    cot = {"do": "arrange", "id": first.sets[0].id, "arrangement": {"left": [{"kind": "bed", "name": "iron cot"}]}}

    assert ([thing.name for thing in overruled.sets[0].arrangement.things], overruled.sketches) == (["plank door"], {})
    assert (parents_in(overruled), BACK in new_jobs(overruled, first)) == ({FRONT: "", BACK: FRONT}, True)
    assert job(corrected(overruled, cot), BACK).sketch


def test_no_side_of_a_set_that_a_person_has_described_is_called_bare(first):
    described = corrected(first, {"do": "describe", "id": first.sets[0].id, "text": "Books from floor to ceiling."})

    assert entry(described, FRONT).description.startswith("Empty room, facing its front side; indoors")


def test_a_supplied_picture_is_free_is_its_own_fingerprint_and_takes_what_was_drawn_from_it_when_it_goes(first):
    supplied = corrected(first, {"do": "use_image", "id": FRONT, "value": PICTURE.upper()})
    undone = corrected(supplied, {"do": "withdraw", "id": supplied.corrections[0].id})

    assert (job(supplied, FRONT).fingerprint, job(supplied, FRONT).supplied, supplied.images.free) == (PICTURE, True, 2)
    assert (images_in(undone), undone.images.new) == (images_in(first), 0)
    with pytest.raises(EpisodeFailed, match="a picture that a person supplied"):
        corrected(supplied, {"do": "redo", "id": FRONT})


def test_a_supplied_floor_plan_has_no_svg_and_changes_nothing_else(first):
    supplied = corrected(first, {"do": "use_image", "id": "fp_l1", "value": PICTURE})

    assert (new_jobs(supplied, first), job(supplied, "fp_l1").svg, job(supplied, "fp_l1").supplied) == (
        {"fp_l1"},
        None,
        True,
    )


def test_sketches_are_left_out_of_a_plan_that_would_be_too_large_for_the_broker(monkeypatch):
    whole = Production(Told(arrangement=FURNISHED)).send(ROOM)
    monkeypatch.setattr(message, "MAX_MESSAGE_BYTES", len(whole.model_dump_json().encode()) - 1)

    plan = Production(Told(arrangement=FURNISHED)).send(ROOM)

    assert (plan.sketches, job(plan, FRONT).sketch, subjects_of(plan, "sketches_left_out")) == ({}, None, [["e1"]])
    assert images_in(plan) == images_in(whole)
