"""Each correction does what it says and no more, lasts, and can be withdrawn."""

from copy import deepcopy

import pytest

from bgplan.failures import EpisodeFailed
from bgplan.memory.diff import plan_diff
from tests.support.episodes import renumbered
from tests.support.plans import (
    FIRE,
    Production,
    Told,
    episode_of,
    groups_in,
    images_in,
    in_series,
    job,
    link,
    new_jobs,
    plan_of,
    references_in,
    sets_in,
    states_in,
    subjects_of,
    telling,
    words_of,
)

EPISODE = episode_of("L1 L1 L2", "L3 L3", "L1 L1 / NIGHT", "L4 L5 L5", "L6 L6 L6", proper_nouns=["Marta"])
TOLD = {"buildings": [["L1", "L2", "L4", "L5"]], "sets": [["L4", "L5"]], "outdoor": ["L3"], "links": [link("L1", "L2")]}
ATTIC = "a low attic room, with a\nsloping pine ceiling"
DAY, NIGHT = "cb_l1_day_normal", "cb_l1_night_normal"
L1_JOBS = {DAY, NIGHT, "S1_Shot1", "S1_Shot2", "S3_Shot1", "S3_Shot2"}


@pytest.fixture(scope="module")
def first():
    return plan_of(EPISODE, **TOLD)


def corrected(plan, *corrections, episode=EPISODE, **told):
    return plan_of(episode, plan, corrections=corrections, **told)


def description(plan, name):
    return next(at.description for at in (*plan.plan.floor_plans, *plan.plan.chain_bg_groups) if at.id == name)


def withdrawn(plan, number=0, **options):
    return corrected(plan, {"do": "withdraw", "id": plan.corrections[number].id}, **options)


def refusal(plan, *corrections, **options):
    with pytest.raises(EpisodeFailed) as failure:
        corrected(plan, *corrections, **options)
    assert (failure.value.reason, failure.value.of_corrections) == ("invalid_episode", True)
    return [f"{error.path.removeprefix('$.corrections')} {error.message}" for error in failure.value.errors]


CASES = {
    "together": (
        {"locations": ["L1", "L3"]},
        lambda plan: ["L1", "L2", "L3", "L4", "L5"] in groups_in(plan),
        {"fp_l1", "cb_l3_day_normal", "S2_Shot1", "S2_Shot2"},
    ),
    "apart": (
        {"locations": ["L2", "L4"]},
        lambda plan: groups_in(plan) == [["L1", "L2"], ["L3"], ["L4", "L5"], ["L6"]],
        {"fp_l1", "fp_l4"},
    ),
    "alone": (
        {"location": "L1"},
        lambda plan: groups_in(plan) == [["L1"], ["L2", "L4", "L5"], ["L3"], ["L6"]],
        {"fp_l1", "fp_l2"},
    ),
    "same_set": (
        {"locations": ["L2", "L6"]},
        lambda plan: ["L2", "L6"] in sets_in(plan) and len(groups_in(plan)) == 2,
        {"fp_l1", "S1_Shot3"},
    ),
    "own_set": (
        {"locations": ["L4", "L5"]},
        lambda plan: len(plan.sets) == 6,
        {"fp_l1", "cb_l4_day_normal", "S4_Shot1", "S4_Shot2", "S4_Shot3"},
    ),
    "indoor": (
        {"location": "L6", "value": False},
        lambda plan: plan.plan.prev_shot_only[-1].kind == "outdoor_3+",
        {"S5_Shot1", "S5_Shot2", "S5_Shot3"},
    ),
    "time": (
        {"shots": ["S3_Shot2"], "value": "Dusk"},
        lambda plan: job(plan, "S3_Shot2").time == "dusk",
        {"cb_l1_dusk_normal", "S3_Shot2"},
    ),
    "same_state": (
        {"shots": ["S3_Shot2", "S1_Shot2"]},
        lambda plan: states_in(plan)["S3_Shot2"] == "l1_day_normal",
        {"S3_Shot2"},
    ),
    "reference": (
        {"shot": "S5_Shot3", "source": "S5_Shot2", "ref_usage": "zoom_in_detail"},
        lambda plan: references_in(plan)["S5_Shot3"] == ("S5_Shot2", "zoom_in_detail"),
        {"S5_Shot3"},
    ),
    "new_state": (
        {"shots": ["S2_Shot2"], "text": ATTIC},
        lambda plan: ATTIC in job(plan, "S2_Shot2").setting and ATTIC not in job(plan, "S2_Shot1").setting,
        {"S2_Shot2"},
    ),
    "describe": ({"id": DAY, "text": ATTIC}, lambda plan: description(plan, DAY) == ATTIC, L1_JOBS),
    "redo": ({"id": NIGHT}, lambda plan: plan.corrections[0].target == NIGHT, {NIGHT, "S3_Shot1", "S3_Shot2"}),
}


@pytest.mark.parametrize("action", CASES)
def test_a_correction_holds_costs_only_its_own_images_outlasts_renumbering_and_can_be_withdrawn(first, action):
    fields, holds, cost = CASES[action]

    second = corrected(first, {"do": action, **fields})
    revised = plan_of(renumbered(EPISODE) | {"revision": 2}, second)
    undone = withdrawn(revised, episode=renumbered(EPISODE))

    assert (holds(second), new_jobs(second, first)) == (True, cost)
    assert (second.revision, second.amendment, revised.amendment, undone.amendment) == (1, 1, 2, 3)
    assert len({first.request_id, second.request_id, revised.request_id, undone.request_id}) == 4
    assert set(second.corrections[0].displaced) == images_in(first) - images_in(second)
    assert (images_in(revised), [at.id for at in revised.corrections]) == (
        images_in(second),
        [second.corrections[0].id],
    )
    assert (images_in(undone), undone.images.new, undone.corrections) == (images_in(first), 0, [])
    assert plan_diff(revised, undone).images == undone.images


def test_describing_a_set_redraws_it_from_the_words(first):
    second = corrected(first, {"do": "describe", "id": first.sets[0].id, "text": ATTIC})

    assert (second.sets[0].look, new_jobs(second, first)) == (ATTIC, L1_JOBS)
    assert all(ATTIC in description(second, name) for name in ("fp_l1", DAY, NIGHT))
    assert job(second, DAY).inherits == []


@pytest.mark.parametrize("fields", [{"do": "redo"}, {"do": "describe", "text": ATTIC}])
def test_a_floor_plan_is_no_part_of_any_other_image(first, fields):
    second = corrected(first, {"id": "fp_l6", **fields})

    assert new_jobs(second, first) == {"fp_l6"}
    assert (job(second, "fp_l6").svg is None) == ("text" in fields)


def test_a_described_floor_plan_keeps_its_words_and_gains_a_later_room(first):
    second = corrected(first, {"do": "describe", "id": "fp_l6", "text": "One long shed."})

    third = corrected(second, {"do": "together", "locations": ["L6", "L3"]})

    assert description(second, "fp_l6") == "One long shed."
    assert description(third, "fp_l3").startswith("One long shed. Area 2: room (outdoors).")


def test_each_redo_gives_an_image_that_was_never_asked_for_before(first):
    second = corrected(first, {"do": "redo", "id": "S5_Shot1"})
    third = corrected(second, {"do": "redo", "id": "S5_Shot1"})
    again = corrected(withdrawn(second), {"do": "redo", "id": "S5_Shot1"})

    assert new_jobs(third, first, second) == new_jobs(again, first, second) == {"S5_Shot1", "S5_Shot2", "S5_Shot3"}
    assert images_in(withdrawn(third, 1)) == images_in(second)


def test_withdrawing_one_correction_leaves_the_other(first):
    second = corrected(first, {"do": "describe", "id": DAY, "text": ATTIC}, {"do": "redo", "id": "cb_l6_day_normal"})

    third = withdrawn(second)

    assert new_jobs(third, first) == {"cb_l6_day_normal", "S5_Shot1", "S5_Shot2", "S5_Shot3"}
    assert (third.images.new, [at.do for at in third.corrections]) == (0, ["redo"])


def test_a_later_correction_outranks_an_earlier_one_until_it_is_withdrawn(first):
    dusk = corrected(first, {"do": "time", "shots": ["S3_Shot2"], "value": "dusk"})
    dawn = corrected(dusk, {"do": "time", "shots": ["S3_Shot2"], "value": "dawn"})

    assert (job(dawn, "S3_Shot2").time, images_in(withdrawn(dawn, 1))) == ("dawn", images_in(dusk))


def test_a_location_that_shares_its_set_leaves_alone_with_a_look_of_its_own(first):
    second = corrected(first, {"do": "alone", "location": "L5"}, look="A tiled cellar.")

    assert groups_in(second) == [["L1", "L2", "L4"], ["L3"], ["L5"], ["L6"]]
    assert "A tiled cellar." in job(second, "S4_Shot2").setting
    assert new_jobs(plan_of(EPISODE, second, look="Reworded."), second) == set()


def test_a_parted_set_keeps_its_look_while_another_correction_hides_it(first):
    parted = corrected(first, {"do": "apart", "locations": ["L4", "L5"]}, look="A tiled cellar.")
    hidden = corrected(parted, {"do": "own_set", "locations": ["L4", "L5"]}, look="A shed.")

    assert images_in(withdrawn(hidden, 1, look="Reworded.")) == images_in(parted)


def test_a_location_leaves_alone_though_one_of_its_shots_shows_the_only_other_room():
    episode = episode_of("L1 L1 L2")
    first = plan_of(episode, buildings=[["L1", "L2"]], elsewhere={"S1_Shot2": "L2"})

    assert groups_in(corrected(first, {"do": "alone", "location": "L1"}, episode=episode)) == [["L1"], ["L2"]]


def test_a_correction_asks_the_judge_nothing_even_about_a_default():
    first, judge = (
        plan_of(
            EPISODE, failing={"sets": ["L3"], "connections": ["S2"], "states": ["S5_Shot1"], "shots": ["S1_Shot1"]}
        ),
        Told(),
    )

    second = corrected(first, {"do": "redo", "id": "S3_Shot2"}, judge=judge)

    assert (judge.asked, new_jobs(second, first)) == ({}, {"S3_Shot2"})
    assert sorted(at.code for at in second.notices) == sorted(at.code for at in first.notices)


def test_rejudge_asks_again_about_its_locations_and_does_not_stand(first):
    judge = Told(look="A tiled cellar.")

    second = corrected(first, {"do": "rejudge", "locations": ["L6"]}, judge=judge)

    shots = ["S5_Shot1", "S5_Shot2", "S5_Shot3"]
    assert judge.asked == {"sets": ["L6"], "connections": ["S5"], "states": shots, "shots": shots}
    assert (new_jobs(second, first), second.corrections) == ({"cb_l6_day_normal", *shots}, [])


def test_rejudging_all_keeps_what_comes_out_the_same_and_the_standing_corrections(first):
    second = corrected(first, {"do": "describe", "id": first.sets[0].id, "text": ATTIC})

    third = corrected(second, {"do": "rejudge"}, **TOLD)

    assert (third.images.new, len(third.corrections)) == (0, 1)
    assert corrected(second, {"do": "rejudge"}, look="Another.").sets[1].look == "Another."


def test_a_correction_follows_an_edited_shot_and_sleeps_while_it_is_cut(first):
    second = corrected(first, {"do": "time", "shots": ["S5_Shot2"], "value": "dusk"}, {"do": "redo", "id": NIGHT})
    edited = renumbered(EPISODE)
    edited["scenes"][4]["shots"][1]["description"] += " Rain."
    del edited["scenes"][2]

    third = plan_of(edited, second)
    del edited["scenes"][3]["shots"][1]
    fourth = plan_of(edited, third)

    assert ([at.shots for at in third.corrections], job(third, "S6_Shot3").time) == ([["S6_Shot3"]], "dusk")
    assert subjects_of(third, "correction_lapsed") == [[second.corrections[1].id]]
    assert (fourth.corrections, [at.id for at in fourth.dormant_corrections]) == (
        [],
        [at.id for at in second.corrections],
    )
    restored = plan_of(EPISODE, fourth)
    assert (restored.corrections, restored.images.new, images_in(restored)) == (
        second.corrections,
        0,
        images_in(second),
    )


def test_a_standing_correction_sleeps_beside_a_pin_that_contradicts_it(first):
    second = corrected(first, {"do": "together", "locations": ["L1", "L3"]})

    third = plan_of(EPISODE | {"pins": {"apart": [["L1", "L3"]]}}, second)

    assert (["L3"] in groups_in(third), third.corrections, len(subjects_of(third, "correction_lapsed"))) == (
        True,
        [],
        1,
    )


def test_a_correction_that_another_only_hides_is_back_when_that_one_is_withdrawn(first):
    second = corrected(first, {"do": "describe", "id": NIGHT, "text": ATTIC})
    third = corrected(second, {"do": "time", "shots": ["S3_Shot1", "S3_Shot2"], "value": "dusk"})

    assert images_in(withdrawn(third)) == images_in(second)


def test_a_joined_pair_is_no_longer_a_disagreement():
    first = plan_of(EPISODE, buildings=[["L1", "L3"]], by_plan=[])

    second = corrected(first, {"do": "together", "locations": ["L1", "L3"]})

    assert (subjects_of(second, "grouping_disagreement"), subjects_of(withdrawn(second), "grouping_disagreement")) == (
        [],
        [["L1", "L3"]],
    )


def test_a_rejected_shot_takes_along_one_that_only_borrowed_its_mood():
    episode = episode_of("L1 L2 L2", "L3")
    first = plan_of(episode, buildings=[["L1", "L2"]], outdoor=["L1", "L2"])

    second = corrected(first, {"do": "redo", "id": "S1_Shot1"}, episode=episode)

    assert references_in(first)["S1_Shot2"] == ("S1_Shot1", "atmosphere_reference")
    assert new_jobs(second, first) == {"S1_Shot1", "S1_Shot2", "S1_Shot3"}
    assert images_in(plan_of(renumbered(episode), second)) == images_in(second)
    assert images_in(withdrawn(second, episode=episode)) == images_in(first)


@pytest.mark.parametrize("locations", [["L4", "L5"], ["L5", "L4"]])
def test_the_busiest_location_keeps_the_images_of_a_set_that_is_parted(first, locations):
    second = corrected(first, {"do": "own_set", "locations": locations})

    assert new_jobs(second, first) == {"fp_l1", "cb_l4_day_normal", "S4_Shot1", "S4_Shot2", "S4_Shot3"}


@pytest.mark.parametrize("is_one_message", [True, False])
@pytest.mark.parametrize(
    "target", [lambda plan: plan.sets[1].id, lambda plan: "cb_l2_day_normal"], ids=["set", "state"]
)
def test_words_outlast_joining_their_set_to_a_busier_one(first, target, is_one_message):
    words, join = {"do": "describe", "id": target(first), "text": ATTIC}, {"do": "same_set", "locations": ["L6", "L2"]}

    joined = corrected(first, join, words) if is_one_message else corrected(corrected(first, words), join)

    assert ATTIC in description(joined, "cb_l6_day_normal")


def test_a_correction_under_another_judge_costs_only_its_own_images_unless_it_rejudges_all(first):
    first = first.model_copy(deep=True)
    first.provenance.judge = "model"

    second = corrected(first, {"do": "redo", "id": "S3_Shot2"}, look="Another.")
    afresh = corrected(first, {"do": "rejudge"}, look="Another.")

    assert (new_jobs(second, first), second.provenance.judge) == ({"S3_Shot2"}, "model")
    assert (afresh.sets[0].look, afresh.provenance.judge) == ("Another.", "rules")


@pytest.mark.parametrize(
    ("corrections", "fault"),
    [
        ([{"do": "alone", "location": "L9"}], '[0].location "L9" is no location that has shots in the plan'),
        ([{"do": "apart", "locations": ["L1", "l2"]}], '[0].locations[1] "l2" is no location of the plan'),
        ([{"do": "time", "shots": ["S9_Shot1"], "value": "day"}], '[0].shots[0] "S9_Shot1" is no shot of the plan'),
        ([{"do": "redo", "id": "cb_l9"}], '[0].id "cb_l9" is no render job of the plan'),
        (
            [{"do": "describe", "id": "S1_Shot1", "text": ATTIC}],
            '[0].id "S1_Shot1" is no set, floor plan or background of the plan',
        ),
        ([{"do": "withdraw", "id": "c_1"}], '[0].id "c_1" is no standing correction'),
        (
            [{"do": "describe", "id": DAY, "text": "Marta's attic."}],
            '[0].text has banned wording (proper noun): "Marta"',
        ),
        (
            [{"do": "new_state", "shots": ["S1_Shot1"], "text": "A woman by the door."}],
            '[0].text has banned wording (person): "woman"',
        ),
        (
            [{"do": "time", "shots": ["S1_Shot1"], "value": value} for value in ("day", "dusk")],
            "[1] contradicts $.corrections[0]",
        ),
        (
            [{"do": "describe", "id": DAY, "text": text} for text in ("One.", "Two.")],
            "[1] contradicts $.corrections[0]",
        ),
        (
            [{"do": do, "locations": ["L1", "L3"]} for do in ("together", "apart")],
            "[1] contradicts $.corrections[0]",
        ),
        (
            [{"do": "same_set", "locations": ["L1", "L3"]}, {"do": "alone", "location": "L3"}],
            "[1] can't hold beside $.corrections[0]",
        ),
        (
            [{"do": do, "locations": ["L1", "L2"]} for do in ("same_set", "own_set")],
            "[1] can't hold beside $.corrections[0]",
        ),
        (
            [{"do": "same_state", "shots": ["S1_Shot1", "S1_Shot3"]}],
            "[0] S1_Shot1, S1_Shot3 are in different sets, at L1, L2, and a background shows one set",
        ),
        (
            [{"do": "reference", "shot": "S1_Shot1", "source": "S1_Shot2", "ref_usage": "exact_background"}],
            "[0] S1_Shot2 is not earlier than S1_Shot1",
        ),
        (
            [
                {"do": "same_state", "shots": ["S1_Shot1", "S1_Shot2"]},
                {"do": "time", "shots": ["S1_Shot1"], "value": "dusk"},
                {"do": "time", "shots": ["S1_Shot2"], "value": "dawn"},
            ],
            "[2] contradicts $.corrections[0]",
        ),
        (
            [
                {"do": "alone", "location": "L2"},
                {"do": "reference", "shot": "S1_Shot3", "source": "S1_Shot1", "ref_usage": "atmosphere_reference"},
            ],
            "[1] S1_Shot3 is the only shot of its building group, which renders without a reference; "
            "drop the reference, or join L2 to a building with `together`",
        ),
    ],
)
def test_a_bad_message_is_refused_with_the_cause(first, corrections, fault):
    assert refusal(first, *corrections) == [fault]


def test_every_fault_is_named(first):
    assert (
        len(refusal(first, {"do": "alone", "location": "L9"}, {"do": "redo", "id": DAY}, {"do": "redo", "id": "x"}))
        == 2
    )


def test_a_correction_may_contradict_neither_the_episode_nor_a_standing_one(first):
    episode = EPISODE | {
        "locations": [at | {"kind": "indoor"} for at in EPISODE["locations"]],
        "pins": {"apart": [["L1", "L6"]]},
    }
    second = corrected(first, {"do": "alone", "location": "L1"})

    assert (
        "the kind of L6 is indoor"
        in refusal(first, {"do": "indoor", "location": "L6", "value": False}, episode=episode)[0]
    )
    assert refusal(first, {"do": "together", "locations": ["L1", "L6"]}, episode=episode)[0].startswith(
        "[0] can't hold beside $.pins.apart[0]"
    )
    assert (
        f"correction {second.corrections[0].id} (withdraw it first)"
        in refusal(second, {"do": "together", "locations": ["L1", "L2"]})[0]
    )


@pytest.mark.parametrize(
    ("fields", "path", "message"),
    [
        ({"episode_id": "e2"}, "$.episode_id", 'is not "e1", whose plan this is'),
        (
            {"request_id": "old"},
            "$.based_on",
            "is no plan of the episode's latest text. Make the corrections on the latest plan, {}",
        ),
    ],
)
def test_a_message_for_another_plan_is_refused(first, fields, path, message):
    with pytest.raises(EpisodeFailed) as failure:
        corrected(first, {"do": "redo", "id": DAY}, based_on=first.model_copy(update=fields))

    assert [(at.path, at.message) for at in failure.value.errors] == [(path, message.format(first.request_id))]


def test_another_programs_plan_cannot_be_corrected(first):
    foreign = first.model_copy(deep=True)
    foreign.provenance.judgements = {}

    assert refusal(foreign, {"do": "redo", "id": DAY}) == [
        "$.based_on is a plan that bgplan did not make, and can't correct"
    ]


def test_a_correction_that_would_leave_a_pinned_reference_alone_is_the_one_at_fault():
    pin = {"shot": "S1_Shot3", "source": "S1_Shot1", "ref_usage": "atmosphere_reference"}
    episode = EPISODE | {"pins": {"references": [pin]}}

    faults = refusal(plan_of(episode, **TOLD), {"do": "alone", "location": "L2"}, episode=episode)

    assert faults == ["[0] contradicts $.pins.references[0]"]


class TestInASeries:
    ONE, TWO = in_series(1, "L1 L1 L2", "L1 / NIGHT"), in_series(2, "L1 L1 L1 / DUSK", "L7 L7 L7")

    ONE["scenes"][0]["shots"][2]["description"] += f" {FIRE}"

    @pytest.fixture
    def one(self):
        return plan_of(self.ONE, buildings=[["L1", "L2"]])

    def test_a_look_carries_on_and_a_revision_of_a_later_episode_takes_it_up(self, one):
        two = plan_of(self.TWO, follows=one)
        described = corrected(one, {"do": "describe", "id": one.sets[0].id, "text": ATTIC}, episode=self.ONE)

        revised = plan_of(self.TWO, two, follows=described)

        assert (revised.sets[0].look, job(revised, "cb_l1_dusk_normal").inherits) == (
            ATTIC,
            [job(described, DAY).fingerprint],
        )
        assert new_jobs(revised, two, described) == {"cb_l1_dusk_normal", "S1_Shot1", "S1_Shot2", "S1_Shot3"}

    def test_what_a_later_episode_built_on_a_rejected_image_goes_too(self, one):
        two = plan_of(self.TWO, follows=one)
        redone = corrected(one, {"do": "redo", "id": DAY}, episode=self.ONE)

        revised = plan_of(self.TWO, two, follows=redone)

        assert job(revised, "cb_l1_dusk_normal").inherits == [job(redone, DAY).fingerprint]

    def test_a_reused_image_that_is_rejected_is_replaced_from_then_on(self, one):
        episode = in_series(2, "L1 L1 L1")
        two = corrected(plan_of(episode, follows=one), {"do": "redo", "id": DAY}, episode=episode)

        three = plan_of(in_series(3, "L1 L1", "L1 / NIGHT"), follows=two)

        assert job(three, DAY).fingerprint == job(two, DAY).fingerprint != job(one, DAY).fingerprint
        assert NIGHT in new_jobs(three, one)
        assert job(withdrawn(two, episode=episode), DAY).fingerprint == job(one, DAY).fingerprint

    def test_known_set_finds_the_set_as_the_series_left_it_and_code_knows_the_label_from_then_on(self, one):
        two = plan_of(self.TWO, follows=one)

        known = corrected(two, {"do": "known_set", "id": two.sets[1].id, "value": one.sets[1].id}, episode=self.TWO)

        burnt = job(one, "cb_l2_day_burnt").fingerprint
        assert (job(known, "cb_l7_day_burnt").fingerprint, groups_in(known)) == (burnt, [["L1", "L7"]])
        assert job(plan_of(in_series(3, "L7 L7 L7"), follows=known), "cb_l7_day_burnt").fingerprint == burnt
        assert plan_of(self.TWO, known, follows=one).images.new == 0

    def test_known_set_with_null_makes_a_new_set_without_the_others_look_damage_or_building(self, one):
        episode = in_series(2, "L2 L2 L2")
        two = plan_of(episode, follows=one)

        own = corrected(
            two, {"do": "known_set", "id": two.sets[0].id, "value": None}, episode=episode, look="A tiled cellar."
        )

        assert (own.sets[0].look, own.sets[0].first_episode, own.images.reused, own.inherited) == (
            "A tiled cellar.",
            2,
            0,
            {},
        )
        assert set(states_in(own).values()) == {"l2_day_normal"}
        assert images_in(plan_of(self.ONE, one, follows=own)) == images_in(one), (
            "the episode that drew the set keeps it"
        )

    def test_known_set_may_be_corrected_in_its_turn(self, one):
        episode = in_series(2, "L7 L7 L7")
        plan = plan_of(episode, follows=one)

        for known in one.sets:
            plan = corrected(plan, {"do": "known_set", "id": plan.sets[0].id, "value": known.id}, episode=episode)

        assert (len(plan.corrections), plan_of(episode, plan).sets[0].id) == (2, one.sets[1].id)

    def test_known_set_takes_only_a_set_of_the_library(self, one):
        two = plan_of(self.TWO, follows=one)

        (fault,) = refusal(two, {"do": "known_set", "id": two.sets[0].id, "value": "set_1"}, episode=self.TWO)

        assert fault.endswith("is no set of the series")

    def test_two_sets_that_were_made_one_stay_one(self, one):
        joined = corrected(one, {"do": "same_set", "locations": ["L1", "L2"]}, episode=self.ONE)

        assert sets_in(plan_of(in_series(2, "L1 L2"), follows=joined)) == [["L1", "L2"]]

    def test_no_later_link_takes_a_room_back_into_the_building_that_it_was_taken_out_of(self, one):
        parted = corrected(one, {"do": "alone", "location": "L2"}, episode=self.ONE)

        assert groups_in(plan_of(in_series(2, "L1 L2"), follows=parted, links=[link("L1", "L2")])) == [["L1"], ["L2"]]

    def test_known_set_alone_brings_the_other_rooms_of_a_new_building_along(self, one):
        episode = in_series(2, "L1 L7 L8")
        two = plan_of(episode, follows=one, buildings=[["L7", "L8"]])

        known = corrected(two, {"do": "known_set", "id": two.sets[1].id, "value": one.sets[1].id}, episode=episode)

        assert groups_in(known) == [["L1", "L7", "L8"]]

    def test_a_set_that_is_parted_from_another_gets_an_area_of_its_own(self):
        one = plan_of(self.ONE, sets=[["L1", "L2"]])
        episode = in_series(2, "L1 L1 L2")

        two = corrected(plan_of(episode, follows=one), {"do": "own_set", "locations": ["L1", "L2"]}, episode=episode)

        assert {at.location_id: at.area for at in two.plan.chain_bg_groups} == {"L1": 1, "L2": 2}

    def test_rejudge_keeps_the_sets_that_the_series_knows_by_their_labels(self, one):
        two = plan_of(self.TWO, follows=one)

        again = corrected(two, {"do": "rejudge"}, episode=self.TWO, look="Another.")

        assert [(at.id, at.look) for at in again.sets] == [(one.sets[0].id, Told.look), (two.sets[1].id, "Another.")]

    def test_sets_that_are_joined_no_longer_part_in_the_next_revision_of_a_later_episode(self, one):
        episode = in_series(2, "L1 L1 L2")
        joined = corrected(one, {"do": "same_set", "locations": ["L1", "L2"]}, episode=self.ONE)
        two = plan_of(episode, follows=joined)

        revised = plan_of(episode, two, follows=withdrawn(joined, episode=self.ONE))

        assert [at.id for at in revised.sets] == [at.id for at in one.sets]
        assert images_in(revised) == images_in(plan_of(episode, follows=one))

    @pytest.mark.parametrize(
        ("correction", "lasting"),
        [
            ({"do": "same_state", "shots": ["S1_Shot1", "S2_Shot1", "S2_Shot2"]}, "Light of the day."),
            ({"do": "new_state", "shots": ["S2_Shot1", "S2_Shot2"], "text": "Only scorched."}, "Only scorched."),
            ({"do": "new_state", "shots": ["S2_Shot2"], "text": "Snow."}, "The bench is burnt."),
            ({"do": "time", "shots": ["S2_Shot1", "S2_Shot2"], "value": "dusk"}, "The bench is burnt."),
        ],
    )
    def test_damage_lasts_unless_every_shot_of_it_is_overruled(self, correction, lasting):
        episode = telling(in_series(1, "L1", "L1 L1"), 1, FIRE)
        one = corrected(plan_of(episode), correction, episode=episode)

        (background,) = plan_of(in_series(2, "L1 L1 L1"), follows=one).plan.chain_bg_groups

        assert background.description.endswith(lasting)


def test_joining_two_buildings_leaves_apart_the_rooms_that_a_person_has_parted(first):
    second = corrected(first, {"do": "apart", "locations": ["L4", "L6"]}, {"do": "together", "locations": ["L1", "L6"]})

    assert groups_in(second) == [["L1", "L2", "L6"], ["L3"], ["L4", "L5"]]


def test_rewording_a_later_background_also_redraws_those_that_were_drawn_from_it():
    episode = telling(episode_of("L1 L1", "L1 L1", "L1 L1 / NIGHT"), 1, FIRE)
    first, burnt = plan_of(episode), "cb_l1_day_burnt"

    second = corrected(first, {"do": "describe", "id": burnt, "text": ATTIC}, episode=episode)

    assert new_jobs(second, first) == {burnt, "cb_l1_night_burnt", "S2_Shot1", "S2_Shot2", "S3_Shot1", "S3_Shot2"}
    assert images_in(withdrawn(second, episode=episode)) == images_in(first)


@pytest.mark.parametrize("fields", [{"do": "describe", "text": ATTIC}, {"do": "use_image", "value": "ab" * 32}])
def test_once_a_first_background_is_a_persons_no_other_image_is_told_the_judges_look(first, fields):
    second = corrected(first, fields | {"id": DAY})

    assert all("bench" in words_of(first, shot) for shot in ("S1_Shot2", "S3_Shot1"))
    assert not any("bench" in words_of(second, shot) for shot in ("S1_Shot2", "S3_Shot1"))
    assert subjects_of(second, "wording_removed") == []


def test_parting_two_locations_parts_them_in_the_episode_that_first_joined_them_too():
    production = Production(Told(sets=[["L1", "L2"]]))
    for number in (1, 2):
        production.send(in_series(number, "L1 L1 L1", "L2 L2"))

    production.correct("e2", {"do": "own_set", "locations": ["L1", "L2"]})
    production.send(in_series(3, "L1 L1 L1", "L2 L2"), Told())

    assert [sets_in(plan) for plan in production.plans.values()] == [[["L1"], ["L2"]]] * 3
    assert len({found.id for plan in production.plans.values() for found in plan.sets}) == 2


def test_a_correction_follows_a_shot_that_upstream_moves_to_another_location_and_scene(first):
    dusk = corrected(first, {"do": "time", "shots": ["S3_Shot2"], "value": "dusk"})
    episode = deepcopy(EPISODE)
    episode["scenes"][4]["shots"].append(episode["scenes"][2]["shots"].pop() | {"shot_index": 4, "loc": "L6"})

    moved = plan_of(episode, dusk, **TOLD)

    assert (job(moved, "S5_Shot4").time, moved.dormant_corrections) == ("dusk", [])
