"""A series that release 0.1 planned goes on with every image and correction. tests/formats describes the sample."""

import json
from functools import cache, reduce
from itertools import permutations

import pytest

from bgplan import Episode
from bgplan.memory.carried import opened
from bgplan.memory.library import PlanOrder
from bgplan.memory.overlay import corrected_library
from bgplan.memory.series import merged
from bgplan.memory.stored import Unreadable
from tests.support.episodes import renumbered
from tests.support.plans import (
    FIRE,
    FURNISHED,
    Production,
    Told,
    groups_in,
    images_in,
    in_series,
    job,
    new_jobs,
    plan_of,
    references_in,
    sets_in,
    subjects_of,
    telling,
    words_of,
)
from tests.support.samples import SERIES, released_episode, released_plan

NUMBERS = (1, 2, 3)
PINE = "A low room with a sloping pine ceiling."
BROUGHT_BACK = json.loads((SERIES / "brought_back.json").read_bytes())
each_episode = pytest.mark.parametrize("number", NUMBERS)
each_correction = pytest.mark.parametrize(
    ("number", "correction"),
    [pytest.param(n, found, id=f"e{n} {found.do}") for n in NUMBERS for found in released_plan(n).corrections],
)


@cache
def opened_sample(number):
    return opened(released_plan(number))


def migrated(order=NUMBERS):
    production = Production()
    library = reduce(merged, (opened_sample(number)[0] for number in order))
    production.libraries[library.series] = library
    for number in order:
        name = f"e{number}"
        production.plans[name], production.memories[name] = released_plan(number), opened_sample(number)[1]
        production.texts[name] = Episode.model_validate(released_episode(number))
    return production


def fourth(*scenes, **labels):
    """`labels` are by location."""
    episode = in_series(4, *scenes)
    return episode | {"locations": [{"short_id": name, "label": label} for name, label in labels.items()]}


def standing(number, do):
    return next(found for found in released_plan(number).corrections if found.do == do)


def shot_images(plan):
    return {found.id: found.fingerprint for found in plan.render_jobs if found.kind == "shot"}


def areas_in(plan):
    return {(found.set_id, found.area) for found in plan.plan.chain_bg_groups}


def paid_jobs(plan):
    return {found.id for found in plan.render_jobs if found.status == "new" and not getattr(found, "svg", None)}


def test_the_sample_has_every_kind_of_correction_that_could_stand():
    kinds = "together apart alone same_set own_set known_set indoor time same_state new_state reference describe redo"

    assert {found.do for number in NUMBERS for found in released_plan(number).corrections} == set(kinds.split())


@each_episode
@pytest.mark.parametrize("way", ["previous", "previous and follows", "store"])
def test_an_unchanged_revision_asks_nothing_and_keeps_every_image_and_correction(number, way):
    old, episode, judge = released_plan(number), released_episode(number, revision=2), Told(arrangement=FURNISHED)
    follows = released_plan(number - 1) if "follows" in way and number > 1 else None

    new = migrated().send(episode, judge) if way == "store" else plan_of(episode, old, follows=follows, judge=judge)

    assert (judge.asked, images_in(new), new.images.new) == ({}, images_in(old), 0)
    for part in (shot_images, groups_in, sets_in, references_in, areas_in):
        assert part(new) == part(old)
    own = [found for found in new.corrections if found.episode_id == old.episode_id]
    assert [(found.id, found.do, found.displaced) for found in own] == [
        (found.id, found.do, found.displaced) for found in old.corrections
    ]
    assert (new.dormant_corrections, subjects_of(new, "series_gap")) == ([], [])
    assert (new.revision, new.amendment) == (2, old.amendment + 1)


def test_revising_every_episode_twice_replans_no_other():
    production = migrated()

    for revision in (2, 3):
        for number in NUMBERS:
            production.send(released_episode(number, revision=revision))

    assert [(plan.episode_id, plan.images.new) for plan in production.published] == [
        ("e1", 0),
        ("e2", 0),
        ("e3", 0),
    ] * 2


def test_renumbering_and_a_full_stop_cost_nothing():
    episode = renumbered(released_episode(3, revision=2, visual_world_rules="."))
    episode["locations"][0]["label"] += "."

    new = migrated().send(episode)

    assert (images_in(new), new.dormant_corrections) == (images_in(released_plan(3)), [])


@each_correction
def test_withdrawing_a_correction_brings_back_what_it_displaced(number, correction):
    old = released_plan(number)

    new = plan_of(released_episode(number), old, corrections=[{"do": "withdraw", "id": correction.id}])

    assert images_in(new) >= set(BROUGHT_BACK[correction.id])
    assert {found.id for found in old.corrections} - {found.id for found in new.corrections} == {correction.id}


@each_episode
def test_withdrawing_all_of_an_episodes_corrections_costs_nothing(number):
    withdrawals = [{"do": "withdraw", "id": found.id} for found in released_plan(number).corrections]

    assert paid_jobs(plan_of(released_episode(number), released_plan(number), corrections=withdrawals)) == set()


@pytest.mark.parametrize("order", list(permutations(NUMBERS)), ids=str)
def test_the_library_takes_a_corrections_version_in_whatever_order_plans_are_merged(order):
    production, workshop = migrated(order), standing(2, "describe").target
    assert corrected_library(production.library_of("e1")).sets[workshop].design.look == PINE

    production.correct("e3", {"do": "withdraw", "id": standing(2, "describe").id})

    first = job(released_plan(1), "cb_l1_day_normal").fingerprint
    assert {job(production.plans[f"e{number}"], "cb_l1_day_normal").fingerprint for number in NUMBERS} == {first}


def test_an_episode_keeps_its_own_look_of_a_set_until_a_message_touches_that_set():
    production = migrated()
    first, third = (production.send(released_episode(number, revision=2)) for number in (1, 3))
    assert PINE not in words_of(first, "S1_Shot1")
    assert subjects_of(first, "set_differs") == [[job(first, "S1_Shot1").set_id]]
    assert subjects_of(third, "set_differs") == []
    assert [PINE in {found.text for found in plan.corrections} for plan in (first, third)] == [False, True]

    production.correct("e3", {"do": "redo", "id": "cb_l1_day_normal"})

    backgrounds = {job(plan, "cb_l1_day_normal").fingerprint for plan in production.plans.values()}
    assert len(backgrounds) == 1
    assert PINE in words_of(production.plans["e1"], "S1_Shot1")
    assert subjects_of(production.plans["e1"], "set_differs") == []
    assert job(production.plans["e1"], "cb_l2_night_burnt") == job(production.published[0], "cb_l2_night_burnt")


def test_a_released_description_that_is_sent_again_reaches_every_episode_and_costs_its_own_nothing():
    production = migrated()
    workshop = job(released_plan(2), "cb_l1_day_normal")

    again = production.correct("e2", {"do": "describe", "id": "set_70641dee", "text": PINE})

    assert again.images.new == again.images.free
    assert job(production.plans["e1"], workshop.id).fingerprint == workshop.fingerprint


@pytest.mark.parametrize("way", ["follows", "store"])
def test_a_new_room_costs_only_its_own_background_and_the_shots(way):
    episode = fourth("L1 L1", "L2 L2", "L3 L3", L1="workshop", L2="store room", L3="drying room")
    judge, third = Told(buildings=[["L1", "L2", "L3"]], arrangement=FURNISHED), released_plan(3)

    new = migrated().send(episode, judge) if way == "store" else plan_of(episode, follows=third, judge=judge)

    assert paid_jobs(new) - shot_images(new).keys() == {"cb_l3_day_normal"}
    for name in ("cb_l1_day_normal", "cb_l2_day_normal"):
        assert job(new, name).fingerprint == job(third, name).fingerprint
    numbered = {(room.set_id, room.area) for room in new.plan.floor_plans[0].layout.rooms}
    assert {
        (found.set_id, found.area) for found in third.plan.chain_bg_groups if found.floor_plan_id == "fp_l1"
    } < numbered
    assert [bool(found.arrangement) for found in new.sets] == [False, False, True]


def test_a_new_episode_with_no_new_room_keeps_the_paid_floor_plan_and_a_label_with_numbers_is_recognised():
    judge = Told()

    new = migrated().send(fourth("L1 L1 L1", "L11 L11 L11", L1="workshop", L11="flat 1-12"), judge)

    assert "sets" not in judge.asked
    assert job(new, "fp_l1").fingerprint == job(released_plan(3), "fp_l1").fingerprint
    assert job(new, "fp_l11").fingerprint == job(released_plan(2), "fp_l11").fingerprint


def test_lasting_damage_reaches_an_episode_that_is_planned_later_and_a_rejected_image_does_not():
    episode = fourth("L2 L2 L2 / NIGHT", L2="store room") | {"continuity": {"series": "mill", "episode": 2}}
    production = migrated((1, 3))

    new = production.send(episode)

    assert job(new, "cb_l2_night_burnt").fingerprint == job(released_plan(3), "cb_l2_night_burnt").fingerprint
    assert [(change.episode_id, change.text) for change in new.earlier_changes] == [("e1", "The bench is burnt.")]


def test_dismissing_released_damage_mends_the_later_episodes():
    production = migrated()
    [fire] = [change for change in production.send(released_episode(1, revision=2)).changes if change.lasting]

    production.correct("e1", {"do": "dismiss", "id": fire.id})

    assert not any("burnt" in found.id for plan in production.plans.values() for found in plan.render_jobs)


def test_damage_that_is_added_to_a_released_episode_reaches_the_later_ones_and_can_be_cut_again():
    production = migrated()

    production.send(telling(released_episode(1, revision=2), 6, FIRE))

    assert all("burnt" in words_of(production.plans[name], "S1_Shot1") for name in ("e2", "e3"))

    production.send(released_episode(1, revision=3))

    assert [images_in(production.plans[f"e{n}"]) for n in NUMBERS] == [images_in(released_plan(n)) for n in NUMBERS]


def test_released_damage_stays_through_an_edit_of_its_scene_if_the_judge_finds_it_there():
    episode = released_episode(1, revision=2)
    episode["scenes"][4]["shots"][0]["description"] += f" {FIRE}"
    production = migrated()

    new = production.send(episode)

    assert [(change.quote, change.text) for change in new.changes if change.lasting] == [(FIRE, "The bench is burnt.")]
    assert (new_jobs(new, released_plan(1)), production.published) == ({"S5_Shot1"}, [new])


def test_released_damage_that_is_edited_out_goes_from_later_episodes_and_returns_with_its_text():
    production, episode = migrated(), released_episode(1, revision=2)
    episode["scenes"][4]["text"] = "All is quiet."

    production.send(episode)
    assert not any("burnt" in found.id for plan in production.plans.values() for found in plan.render_jobs)

    production.send(released_episode(1, revision=3))
    assert [images_in(production.plans[f"e{n}"]) for n in NUMBERS] == [images_in(released_plan(n)) for n in NUMBERS]


def test_an_edited_shot_still_shows_a_small_change_and_nothing_else_is_redone():
    episode = released_episode(1, revision=2)
    episode["scenes"][0]["shots"][2]["description"] += " Dust."

    new = migrated().send(episode)

    assert new_jobs(new, released_plan(1)) == {"S1_Shot3"}
    assert "toppled stool" in job(new, "S1_Shot3").setting


def test_an_episode_keeps_its_images_though_an_earlier_one_has_since_left_the_set_otherwise():
    production, first = migrated((2,)), released_plan(1)
    for library in (first.provenance.judgements["judgements"], first.library["added"]):
        for known in library["sets"].values():
            known["left"] = "flooded"
    production.libraries = {key: merged(library, opened(first)[0]) for key, library in production.libraries.items()}

    assert images_in(production.send(released_episode(2, revision=2))) == images_in(released_plan(2))


def test_a_correction_that_a_newer_released_plan_lacks_was_withdrawn():
    newer = released_plan(2)
    newer.amendment += 1
    newer.corrections.pop()
    newer.provenance.judgements["corrections"].pop()

    for library in (merged(opened_sample(2)[0], opened(newer)[0]), merged(opened(newer)[0], opened_sample(2)[0])):
        assert released_plan(2).corrections[-1].id not in library.corrections
        assert library.instalments["e2"].order == PlanOrder(1, newer.amendment)


def test_scenes_that_the_judge_had_failed_on_are_asked_about_and_no_image_is_redone():
    old, judge = released_plan(2), Told(buildings=[["L1", "L2", "L6", "L7"]])
    old.provenance.judgements["scenes_read"].pop(2)

    new = plan_of(released_episode(2, revision=2), old, judge=judge)

    assert (judge.asked, images_in(new)) == ({"connections": ["S3"]}, images_in(old))


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda plan: plan.provenance.judgements.update(version=4), "Upgrade bgplan"),
        (lambda plan: plan.provenance.judgements.update(version="2"), "damaged"),
        (lambda plan: plan.provenance.judgements.pop("states"), "damaged"),
        (lambda plan: plan.provenance.judgements["judgements"]["sets"].clear(), "damaged"),
        (lambda plan: plan.provenance.judgements["corrections"][0].update(do="repaint"), "damaged"),
        (lambda plan: plan.provenance.judgements.pop("corrections"), "damaged"),
        (lambda plan: plan.provenance.judgements["drawings"].pop(), "damaged"),
        (lambda plan: plan.library.update(version=2), "damaged"),
        (lambda plan: setattr(plan, "library", None), "damaged"),
        (lambda plan: plan.render_jobs.pop(), "damaged"),
    ],
)
def test_a_record_that_is_damaged_or_newer_is_refused(spoil, cause):
    plan = released_plan(2)
    spoil(plan)

    with pytest.raises(Unreadable, match=cause):
        opened(plan)
