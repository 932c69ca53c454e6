"""A series through a real production: out of order, corrected late, cut and restored. Each test is a worker's view."""

import pytest

from bgplan.failures import EpisodeFailed
from bgplan.memory.carried import opened
from bgplan.memory.library import Library, PlanOrder, series_key
from bgplan.memory.series import merged, without_episode
from bgplan.messages.episode import Episode
from bgplan.planner import episode as planner
from bgplan.planner.request import Request
from tests.support.plans import (
    FIRE,
    REPAIR,
    Production,
    Told,
    episode_of,
    images_in,
    in_series,
    job,
    new_jobs,
    outcome_of,
    plan_of,
    states_in,
    subjects_of,
    telling,
)

ATTIC, DAY = "A low attic.", "cb_l1_day_normal"
KITCHEN = "L1 L1 L1"


def season(*scenes):
    """One episode for each scene."""
    production = Production()
    for number, scene in enumerate(scenes, 1):
        production.send(in_series(number, scene))
    return production


def amendments(production):
    return [plan.amendment for plan in production.plans.values()]


def refusal(send, *args, **options):
    with pytest.raises(EpisodeFailed) as failure:
        send(*args, **options)
    (error,) = failure.value.errors
    return failure.value.reason, f"{error.path} {error.message}"


def test_a_set_that_is_reworded_in_any_episode_reaches_all_that_show_it_and_no_other():
    production = season(KITCHEN, "L2 L2 L2", f"{KITCHEN} / NIGHT", KITCHEN)
    judge = Told()

    production.correct("e3", {"do": "describe", "id": production.plans["e3"].sets[0].id, "text": ATTIC}, judge=judge)
    fifth = production.send(in_series(5, KITCHEN))

    plans = production.plans
    assert (amendments(production), judge.asked) == ([1, 0, 1, 1, 0], {})
    assert [plan.sets[0].look == ATTIC for plan in plans.values()] == [True, False, True, True, True]
    assert job(plans["e1"], DAY).fingerprint == job(plans["e4"], DAY).fingerprint == job(fifth, DAY).fingerprint
    (notice,) = (found for found in plans["e1"].notices if found.code == "series_changed")
    assert ("episode e3" in notice.message, plans["e1"].revision) == (True, 1)


def test_a_correction_of_a_set_is_listed_in_every_episode_that_shows_it_and_withdrawn_from_any():
    production = season(KITCHEN, "L2", KITCHEN)
    before = dict(production.plans)
    production.correct("e1", {"do": "redo", "id": DAY})
    (listed,) = production.plans["e3"].corrections
    assert (listed.episode_id, listed.target, production.plans["e2"].corrections) == ("e1", DAY, [])

    production.correct("e3", {"do": "withdraw", "id": listed.id})

    for name in ("e1", "e3"):
        plan = production.plans[name]
        assert (images_in(plan), plan.images.new, plan.corrections) == (images_in(before[name]), 0, [])


def test_a_fire_that_is_added_reaches_the_later_episodes_and_cutting_it_costs_no_image():
    production = season(KITCHEN, KITCHEN, "L2", KITCHEN)
    before = dict(production.plans)

    production.send(telling(in_series(2, KITCHEN, revision=2), 1, FIRE))
    burnt = production.plans["e4"]
    production.send(in_series(2, KITCHEN, revision=3))

    assert (set(states_in(burnt).values()), [c.episode_id for c in burnt.earlier_changes]) == ({"l1_day_burnt"}, ["e2"])
    assert (images_in(production.plans["e4"]), production.plans["e4"].images.new) == (images_in(before["e4"]), 0)
    assert amendments(production) == [0, 2, 0, 2]


def test_a_repair_that_was_read_before_its_fire_arrived_is_found_by_asking_about_that_set_alone():
    production, judge = Production(), Told()
    production.send(telling(in_series(2, "L1", "L1 L1", "L2 L2 L2"), 1, REPAIR))
    third = production.send(in_series(3, KITCHEN))

    production.send(telling(in_series(1, KITCHEN), 1, FIRE), replan=False)
    production.replan(judge)

    states = states_in(production.plans["e2"])
    assert (states["S1_Shot1"], states["S2_Shot1"], production.plans["e3"]) == ("l1_day_burnt", "l1_day_normal", third)
    assert judge.asked == {"states": ["S1_Shot1", "S2_Shot1", "S2_Shot2"]}


def test_replanning_fails_whole_if_the_judge_cannot_read_that_set():
    production = season(KITCHEN, KITCHEN)
    production.send(telling(in_series(1, KITCHEN, revision=2), 1, FIRE), replan=False)

    assert refusal(production.replan, Told(failing={"states": ["S1_Shot1"]}))[0] == "model_output_invalid"


def test_out_of_order_each_room_is_drawn_once_and_a_gap_that_changes_no_picture_gives_no_plan():
    production = Production()
    for number, scenes in ((1, [KITCHEN]), (3, ["L2 L2 L2"]), (2, ["L2 L2 L2", "L3 L3 L3"]), (4, ["L3 L3 L3"])):
        production.send(in_series(number, *scenes))

    backgrounds = {at.fingerprint for plan in production.published for at in plan.render_jobs if at.kind == "chain_bg"}
    assert (len(backgrounds), len(production.published)) == (3, 4)


def test_a_room_that_another_episode_adds_gives_no_new_plan_even_when_the_episode_is_looked_at_again():
    production = season(KITCHEN)
    first = production.plans["e1"]
    production.send(in_series(2, "L1 L2 L2 / NIGHT"), Told(buildings=[["L1", "L2"]]))

    production.correct("e2", {"do": "redo", "id": "cb_l1_night_normal"}, replan=False)

    assert (production.replan(), production.plans["e1"]) == (["e1"], first)


def test_a_second_season_has_the_library_and_comes_after_the_first():
    production = Production()
    opening = production.send(
        in_series(1, KITCHEN, episode_id="s2e1", continuity={"series": "mill", "season": 2, "episode": 1})
    )

    finale = production.send(telling(in_series(8, KITCHEN), 1, FIRE))

    assert job(finale, DAY).fingerprint == job(opening, DAY).fingerprint
    assert set(states_in(production.plans["s2e1"]).values()) == {"l1_day_burnt"}


def test_two_shows_never_share_an_image():
    harbor = in_series(1, KITCHEN, episode_id="h1", continuity={"series": "harbor", "episode": 1})

    assert images_in(plan_of(harbor)).isdisjoint(images_in(plan_of(in_series(1, KITCHEN))))


@pytest.mark.parametrize(
    ("episode", "words"),
    [
        (
            in_series(1, "L1", continuity={"series": "harbor", "episode": 1}),
            '$.episode_id is an episode of the series "mill"',
        ),
        (episode_of("L1", revision=2), "$.continuity is missing"),
        (
            in_series(1, "L1", episode_id="s02e01"),
            '$.continuity season 1, episode 1 is already "e1". For another season',
        ),
    ],
    ids=["another series", "no continuity", "a second id"],
)
def test_an_episode_that_would_take_anothers_place_is_refused(episode, words):
    reason, message = refusal(season(KITCHEN).send, episode)

    assert (reason, message[: len(words)]) == ("invalid_episode", words)


def test_an_episode_that_joins_a_series_keeps_its_images_and_takes_the_sets_that_the_series_knows():
    production = season(KITCHEN)
    alone = production.send(episode_of(KITCHEN, "L2 L2 L2", episode_id="e2"))

    joined = production.send(in_series(2, KITCHEN, "L2 L2 L2", revision=2))

    assert job(joined, DAY).fingerprint == job(production.plans["e1"], DAY).fingerprint
    assert job(joined, "S2_Shot1").fingerprint == job(alone, "S2_Shot1").fingerprint


def test_a_rejected_image_stays_rejected_through_a_cut_and_the_scene_gets_its_images_back():
    production = Production()
    first = production.send(episode_of(KITCHEN, "L1 / NIGHT"))
    redone = production.correct("e1", {"do": "redo", "id": "cb_l1_night_normal"})

    cut = production.send(episode_of(KITCHEN, revision=2))
    restored = production.send(episode_of(KITCHEN, "L1 / NIGHT", revision=3))

    assert (cut.corrections, subjects_of(cut, "correction_lapsed")) == ([], [[redone.corrections[0].id]])
    assert (images_in(restored), restored.images.new) == (images_in(redone), 0)
    assert new_jobs(restored, first) == {"cb_l1_night_normal", "S2_Shot1"}


def test_every_correction_sleeps_through_a_revision_with_no_shots():
    episode, production = episode_of("L1 L1 L2", "L3 L3 L3", "L4 L4 L4", "L5 L6"), Production()
    first = production.send(episode)
    corrected = production.correct(
        "e1",
        {"do": "together", "locations": ["L1", "L2"]},
        {"do": "apart", "locations": ["L1", "L3"]},
        {"do": "same_set", "locations": ["L5", "L6"]},
        {"do": "alone", "location": "L4"},
        {"do": "indoor", "location": "L2", "value": False},
        {"do": "describe", "id": first.sets[0].id, "text": ATTIC},
        {"do": "redo", "id": "cb_l3_day_normal"},
        {"do": "redo", "id": "S3_Shot3"},
        {"do": "time", "shots": ["S2_Shot3"], "value": "dusk"},
        {"do": "new_state", "shots": ["S3_Shot2"], "text": "Snow."},
        {"do": "reference", "shot": "S1_Shot2", "source": None},
        {"do": "same_state", "shots": ["S2_Shot1", "S2_Shot2"]},
        {"do": "move", "shots": ["S4_Shot2"], "id": first.sets[0].id},
    )

    empty = production.send(episode | {"revision": 2, "scenes": []})
    restored = production.send(episode | {"revision": 3})

    assert (len(corrected.corrections), empty.corrections, len(empty.dormant_corrections)) == (13, [], 13)
    assert (restored.corrections, restored.images.new) == (corrected.corrections, 0)


def test_a_late_duplicate_undoes_no_edit_and_a_lower_revision_gets_the_latest_plan():
    production, text, edited = Production(), episode_of(KITCHEN, revision=2), episode_of("L1 L1 L1 L1", revision=2)
    production.send(text)
    production.send(edited)
    corrected = production.correct("e1", {"do": "redo", "id": "S1_Shot4"})

    assert production.send(text) is production.send(episode_of("L1")) is corrected
    assert (corrected.revision, corrected.amendment) == (2, 2)


def test_corrections_may_be_based_on_any_plan_of_the_current_text_unless_the_rejected_image_has_changed():
    production = season(KITCHEN)
    reviewed = production.plans["e1"]
    production.correct("e1", {"do": "redo", "id": "S1_Shot3"})

    assert len(production.correct("e1", {"do": "redo", "id": "S1_Shot2"}, based_on=reviewed).corrections) == 2
    again = ({"do": "time", "shots": ["S1_Shot1"], "value": "dusk"}, {"do": "redo", "id": "S1_Shot3"})
    assert refusal(production.correct, "e1", *again, based_on=reviewed)[1].startswith(
        "$.corrections[1].id has had another"
    )
    production.send(in_series(1, "L1 L1", revision=2))
    assert refusal(production.correct, "e1", again[0], based_on=reviewed)[1].startswith("$.based_on is no plan of")


def test_after_forget_the_amendment_goes_on_and_a_lower_revision_is_refused():
    def sent(revision):
        episode = Episode.model_validate(episode_of("L1", revision=revision))
        return outcome_of(Request(episode, Library(series_key(episode)), forgotten=PlanOrder(3, 7)), Told()).plan

    assert sent(3).amendment == 8
    assert refusal(sent, 2)[1].endswith("Send it as revision 3 or higher")


def test_forgetting_an_episode_removes_its_changes_and_leaves_its_sets():
    production = Production()
    production.send(telling(in_series(1, KITCHEN), 1, FIRE))
    production.send(in_series(2, KITCHEN))
    library = production.library_of("e1")

    left, out_of_date = without_episode(library, "e1")

    assert (left.sets, left.images, list(out_of_date)) == (library.sets, library.images, ["e2"])


def test_of_two_drawn_sets_that_are_joined_the_one_drawn_first_survives_in_every_episode():
    production = season(KITCHEN, "L2 L2 L2", "L2 L2 L2 L1")
    lost = job(production.plans["e2"], "cb_l2_day_normal").fingerprint

    joined = production.correct("e3", {"do": "same_set", "locations": ["L2", "L1"]})

    kept = job(production.plans["e1"], DAY).fingerprint
    assert job(production.plans["e2"], "cb_l2_day_normal").fingerprint == kept
    assert (lost in joined.corrections[0].displaced, amendments(production)) == (True, [0, 1, 1])


def test_a_recurring_exterior_resembles_its_anchor_in_another_episode_unless_it_is_a_single_shot():
    production = Production(Told(outdoor=["L1"]))
    first, second, lone = (production.send(in_series(n, scene)) for n, scene in enumerate((KITCHEN, "L1 L1", "L1"), 1))

    assert [found.resembles for found in second.render_jobs] == [job(first, "S1_Shot1").fingerprint, None]
    assert (lone.render_jobs[0].resembles, images_in(second)) == (None, images_in(plan_again(production, "e2")))


def plan_again(production, name):
    return production.send(production.texts[name].model_dump() | {"revision": 2})


def test_a_workers_plan_carries_only_what_it_uses_and_the_latest_plans_rebuild_the_library():
    production = Production()
    production.send(telling(in_series(1, KITCHEN), 1, FIRE))
    production.send(in_series(2, "L2 L2 L2"))
    third = production.send(in_series(3, KITCHEN))
    parts = [opened(plan)[0] for plan in production.plans.values()]

    assert [len(part.sets) for part in parts] == [1, 1, 1]
    assert merged(merged(parts[2], parts[1]), parts[0]) == production.library_of("e1")
    assert plan_of(in_series(3, KITCHEN, revision=2), third).images.new == 0
    with pytest.raises(ValueError, match="holds only the sets that it shows"):
        plan_of(in_series(4, KITCHEN), follows=third)


def test_a_plan_carries_no_label_that_only_a_third_episode_used_and_the_latest_plans_hold_them_all():
    production = Production()
    (kitchen,) = production.send(in_series(1, KITCHEN)).sets
    for number in (2, 3):
        locations = [{"short_id": "L1", "label": f"kitchen {number}"}]
        production.send(in_series(number, KITCHEN, locations=locations), Told(known={"L1": kitchen.id}))
    first, second, third = (opened(plan)[0] for plan in production.plans.values())

    assert [label.text for label in third.sets[kitchen.id].labels] == ["place 0", "kitchen 3"]
    assert merged(merged(first, second), third).sets == production.library_of("e1").sets


def test_a_series_past_its_limit_of_sets_is_too_large_and_is_named(monkeypatch):
    monkeypatch.setattr(planner, "MAX_SETS", 2)

    assert refusal(season("L1", "L2").send, in_series(3, "L3")) == (
        "too_large",
        '$.continuity.series the series "mill" would have 3 sets; the limit is 2',
    )
