"""A change shows in every later shot of its set, at any hour, until the story undoes it."""

from copy import deepcopy
from dataclasses import replace

import pytest
from hypothesis import Phase, given, settings

from bgplan.memory.carried import opened
from bgplan.story.states import Change, Condition, View
from tests.support import plans, strategies
from tests.support.episodes import renumbered
from tests.support.plans import (
    BREAKAGE,
    FIRE,
    REPAIR,
    Production,
    Told,
    copy_depth,
    episode_of,
    images_in,
    in_series,
    job,
    new_jobs,
    plan_of,
    references_in,
    states_in,
    story_of,
    subjects_of,
    telling,
    words_of,
)

EPISODE = episode_of("L1 L1", "L1 L1 / NIGHT", "L2 L2 L2", "L1 L1")


def showing(plan, words):
    return [shot for shot in states_in(plan) if words in words_of(plan, shot)]


def in_shot(episode, scene, number, sentence):
    episode = deepcopy(episode)
    episode["scenes"][scene - 1]["shots"][number - 1]["description"] += f" {sentence}"
    return episode


def test_a_large_change_is_listed_with_its_quote_and_gets_backgrounds_until_it_is_undone():
    plan = plan_of(telling(telling(EPISODE, 1, FIRE), 2, REPAIR))

    fire, repair = plan.changes
    assert (fire.scene_index, fire.quote, fire.lasting, fire.set_id) == (1, FIRE, True, plan.sets[0].id)
    assert (repair.ends, subjects_of(plan, "lasting_change")) == ([fire.id], [[fire.id, repair.id]])
    assert sorted(showing(plan, "burnt")) == ["S2_Shot1", "S2_Shot2"]


def test_a_small_change_costs_no_background_and_outlasts_nightfall():
    plan = plan_of(in_shot(EPISODE, 1, 2, BREAKAGE))

    assert sorted(showing(plan, "Broken jar")) == ["S1_Shot2", "S2_Shot1", "S2_Shot2", "S4_Shot1", "S4_Shot2"]
    assert (len(plan.plan.chain_bg_groups), plan.changes[0].lasting) == (3, False)
    assert references_in(plan)["S4_Shot1"] == ("S1_Shot2", "exact_background")


def test_nothing_that_a_shot_is_told_to_keep_contradicts_a_change():
    told = {"look": "A jar stands whole on a bench.", "views": {"S1_Shot1": View(objects=("whole jar",))}}

    plan = plan_of(in_shot(episode_of("L1 L1"), 1, 2, BREAKAGE), **told)

    (reference,) = plan.dependency.dependencies[1].location_refs
    assert [kept.label for kept in reference.keep_elements] == ["layout and surfaces of the room"]


@pytest.mark.parametrize("outdoor", [[], ["L1"]])
@pytest.mark.parametrize("sentence", [FIRE, BREAKAGE])
def test_a_flashback_neither_shows_a_change_nor_is_built_on_a_shot_that_does(sentence, outdoor):
    plan = plan_of(in_shot(episode_of("L1 L1", "L1 / DAY (FLASHBACK)", "L1"), 1, 1, sentence), outdoor=outdoor)

    assert sorted(showing(plan, plan.changes[0].text)) == ["S1_Shot1", "S1_Shot2", "S3_Shot1"]
    assert references_in(plan)["S2_Shot1"] is None


def test_a_slight_passing_condition_costs_no_background_and_no_other_shot_copies_it():
    plan = plan_of(episode_of("L1 L1", "L1"), passing={"S1": "new"}, slight=["new"])

    assert (len(plan.plan.chain_bg_groups), sorted(showing(plan, "bench is new"))) == (1, ["S1_Shot1", "S1_Shot2"])
    assert references_in(plan)["S2_Shot1"] is None


def test_a_brawl_keeps_the_bounds_and_its_last_shot_shows_every_change(monkeypatch):
    events = {f"Jar {n} breaks.": (f"jar_{n}", False, f"Broken jar number {n}x") for n in range(20)}
    monkeypatch.setattr(plans, "_EVENTS", events)
    episode = episode_of(" ".join(["L1"] * 20))
    for number, sentence in enumerate(events, 1):
        episode = in_shot(episode, 1, number, sentence)

    plan = plan_of(episode)

    assert (copy_depth(plan) <= 3, max(found.wave for found in plan.render_jobs) < 8) == (True, True)
    assert all(text in words_of(plan, "S1_Shot20") for _, _, text in events.values())
    assert len(plan.plan.chain_bg_groups) == 3


def test_a_change_whose_quote_is_not_in_its_scene_is_dropped(monkeypatch):
    honest = plans.changes_told
    monkeypatch.setattr(plans, "changes_told", lambda *args: (replace(c, quote="never written") for c in honest(*args)))

    assert plan_of(telling(EPISODE, 1, FIRE)).changes == []


def test_a_fire_that_an_edit_starts_reaches_only_later_shots_and_cutting_its_scene_ends_it():
    first = plan_of(EPISODE)
    burning = telling(EPISODE, 2, FIRE)

    second = plan_of(burning, first)
    cut = plan_of(burning | {"scenes": [burning["scenes"][n] for n in (0, 2, 3)]}, second)

    assert new_jobs(second, first) == {"cb_l1_day_burnt", "S4_Shot1", "S4_Shot2"}
    assert (cut.changes, cut.images.new) == ([], 0)


def test_a_scene_moved_across_a_fire_takes_the_state_of_its_new_place():
    burning = telling(EPISODE, 2, FIRE)
    moved = burning | {"scenes": [burning["scenes"][0] | {"scene_index": 5}, *burning["scenes"][1:]]}

    assert states_in(plan_of(moved, plan_of(burning)))["S5_Shot1"] == "l1_day_burnt"


def test_a_change_keeps_its_id_and_images_when_its_scene_is_edited_or_its_sentence_reworded(monkeypatch):
    first = plan_of(telling(EPISODE, 1, FIRE))
    monkeypatch.setitem(plans._EVENTS, "Flames take it all.", ("burnt", True, "Everything is black."))

    for edited in (telling(telling(EPISODE, 1, FIRE), 1, "A bell rings."), telling(EPISODE, 1, "Flames take it all.")):
        second = plan_of(renumbered(edited), first)

        assert ([change.id for change in second.changes], second.images.new) == ([first.changes[0].id], 0)


def test_a_fire_whose_sentence_moves_to_a_scene_of_another_set_burns_that_set_alone():
    episode = episode_of("L1 L1", "L2 L2", "L1 L1", "L2 L2")

    moved = plan_of(telling(episode, 2, FIRE), plan_of(telling(episode, 1, FIRE)))

    assert sorted(showing(moved, "burnt")) == ["S4_Shot1", "S4_Shot2"]


def test_a_fire_whose_sentence_moves_into_a_dream_never_happened():
    episode = episode_of("L1 L1", "L1 / DAY (DREAM)", "L1 L1")

    moved = plan_of(telling(episode, 2, FIRE), plan_of(telling(episode, 1, FIRE)))

    assert (moved.changes, showing(moved, "burnt")) == ([], [])


def test_a_fire_whose_sentence_moves_to_a_later_scene_of_its_set_keeps_its_id_and_shows_from_there():
    episode = episode_of("L1 L1", "L1 L1", "L1 L1", "L1 L1")
    first = plan_of(telling(episode, 1, FIRE))

    moved = plan_of(telling(episode, 3, FIRE), first)

    assert [change.id for change in moved.changes] == [first.changes[0].id]
    assert sorted(showing(moved, "burnt")) == ["S4_Shot1", "S4_Shot2"]


def test_a_shot_that_moves_to_another_location_takes_its_change_along():
    episode = in_shot(episode_of("L1 L1", "L2 L2 L2", "L1 L1"), 1, 2, BREAKAGE)
    first = plan_of(episode)
    episode["scenes"][0]["shots"][1]["loc"] = "L2"

    assert sorted(showing(plan_of(episode, first), "Broken jar")) == ["S1_Shot2", "S2_Shot1", "S2_Shot2", "S2_Shot3"]


def test_two_shots_that_tell_of_a_fire_in_the_same_words_are_two_fires():
    episode = telling(in_shot(in_shot(episode_of("L1 L1", "L1", "L1 L1", "L1"), 1, 2, FIRE), 3, 2, FIRE), 1, REPAIR)

    plan = plan_of(episode)

    assert len({change.id for change in plan.changes}) == 3
    assert {"S3_Shot2", "S4_Shot1"} <= set(showing(plan, "burnt"))


def test_a_change_that_a_locations_description_tells_outlasts_new_punctuation(monkeypatch):
    def described(text):
        return EPISODE | {"locations": [at | {"description": text} for at in EPISODE["locations"]]}

    def told(story, brief):
        condition = Condition("The bench is burnt.", "burnt", "변화")
        yield Change("fire", brief.known.main_sets["L1"], 1, None, condition, "now a burnt-out shell", True, True)

    monkeypatch.setattr(plans, "changes_told", told)
    first = plan_of(described("A mill, now a burnt-out shell"))

    second = plan_of(described("A mill; now a burnt out shell."), first)

    assert ([change.id for change in second.changes], second.images.new) == ([first.changes[0].id], 0)
    assert second.changes[0].quote == "A mill; now a burnt out shell."


def test_a_change_that_a_judge_only_now_finds_in_unedited_text_costs_no_image(monkeypatch):
    first = plan_of(EPISODE)
    monkeypatch.setitem(plans._EVENTS, "In scene 1 a porter", ("burnt", True, "The bench is burnt."))

    assert plan_of(telling(EPISODE, 2, "A typo mended."), first).images.new == 0


def test_a_room_that_burns_in_an_episode_with_no_shot_of_it_is_burnt_in_the_next_in_any_order():
    unseen = in_series(2, "L2")
    unseen["locations"].append({"short_id": "L1", "label": "place 0"})
    unseen["scenes"].append({"scene_index": 2, "text": FIRE, "primary_location": "L1", "shots": []})
    episodes = [in_series(1, "L1 L1 L1"), unseen, in_series(3, "L1 L1 L1")]

    for order in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        production = Production()
        for number in order:
            production.send(episodes[number])

        assert [states_in(production.plans[name])["S1_Shot1"] for name in ("e1", "e3")] == [
            "l1_day_normal",
            "l1_day_burnt",
        ]


def test_a_small_change_and_a_days_dressing_do_not_outlive_their_episode():
    first = plan_of(telling(in_series(1, "L1 L1 L1"), 1, BREAKAGE), passing={"S1": "decorated"})

    second = plan_of(in_series(2, "L1 L1 L1"), follows=first)

    assert (set(states_in(second).values()), showing(second, "jar")) == ({"l1_day_normal"}, [])


@pytest.mark.parametrize("episode_id", ["e1", "e2"])
def test_a_dismissed_change_never_happened_in_any_episode_until_that_is_withdrawn(episode_id):
    production = Production()
    (fire,) = production.send(telling(in_series(1, "L1 L1", "L1"), 1, FIRE)).changes
    production.send(in_series(2, "L1 L1 L1"))
    before = dict(production.plans)

    (dismissal,) = production.correct(episode_id, {"do": "dismiss", "id": fire.id}).corrections
    assert [(plan.changes, showing(plan, "burnt")) for plan in production.plans.values()] == [([], [])] * 2

    production.correct(episode_id, {"do": "withdraw", "id": dismissal.id})
    assert all(images_in(plan) == images_in(before[name]) for name, plan in production.plans.items())


class TestTheFarEndOfACall:
    CALL = episode_of("L1 / NIGHT", "L1 L1", "L2 L2 L2 L2 L2 / NIGHT")

    def test_it_takes_the_sets_own_background_whose_job_comes_first_and_is_no_room_of_the_callers_building(self):
        plan = plan_of(self.CALL, elsewhere={"S3_Shot2": "L1"})

        (borrowed,) = (entry for entry in plan.plan.chain_bg_groups if "S3_Shot2" in entry.shot_ids)
        order = [found.id for found in plan.render_jobs]
        assert job(plan, borrowed.id).fingerprint == job(plan, "cb_l1_night_normal").fingerprint
        assert order.index("cb_l1_night_normal") < order.index(borrowed.id)
        assert (borrowed.location_id, borrowed.area) == ("L2", 0)
        assert [len(floor.layout.rooms) for floor in plan.plan.floor_plans] == [1, 1]

    def test_where_its_location_has_no_backgrounds_it_has_a_setting_and_copies_the_set(self):
        plan = plan_of(episode_of("L1 L1 L1", "L2 L2"), elsewhere={"S2_Shot2": "L1"})

        assert job(plan, "S2_Shot2").setting.startswith("Empty room")
        assert references_in(plan)["S2_Shot2"] == ("S1_Shot1", "exact_background")

    def test_a_person_can_move_a_shot_there_at_the_cost_of_that_shot(self):
        first, judge = plan_of(self.CALL), Told()

        moved = plan_of(
            self.CALL, first, corrections=[{"do": "move", "shots": ["S3_Shot2"], "id": first.sets[0].id}], judge=judge
        )

        assert (job(moved, "S3_Shot2").set_id, new_jobs(moved, first), judge.asked) == (
            first.sets[0].id,
            {"S3_Shot2"},
            {},
        )


@settings(max_examples=60, phases=[Phase.generate])
@given(strategies.episodes(), strategies.judges())
def test_for_any_answers_each_quote_is_in_the_episode_and_no_shot_names_a_change_out_of_its_time(episode, judge):
    story, plan = story_of(episode), plan_of(episode, judge=judge)
    _, memory = opened(plan)
    script = " ".join(str(story.episode.model_dump()).replace("\\n", " ").split())
    undone_in = {ended: change.scene_index for change in plan.changes for ended in change.ends}

    for change in (change for change in plan.changes if change.text.startswith("Cracked")):
        scene = story.scene_at[change.scene_index]
        texts = [scene.text, scene.heading, *(shot.description for shot in story.shots_in[scene]), script]
        assert any(change.quote in " ".join(text.split()) for text in texts)
        for shot in showing(plan, change.text):
            is_cutaway = memory.shots[shot].staging.shows is not None
            assert job(plan, shot).set_id == change.set_id
            assert is_cutaway or change.scene_index <= story.shots[shot].scene.index <= undone_in.get(change.id, 99)
