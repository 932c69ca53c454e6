"""The rules judge's timeline of each set, through an episode, a series and revisions, and its words for them."""

import random

import pytest

from bgplan.messages.episode import Episode
from bgplan.story.index import Story
from tests.support import plans
from tests.support.plans import Production, images_in, new_jobs, plan_of
from tests.support.rules_stories import (
    Rules,
    conditions,
    conditions_in,
    episode,
    planned,
    scene,
    series_of,
    settings_of,
    story_of,
)

STUDY = "Orla's study"


def told(event):
    """Only the action tells of it, after the scene's shot."""
    return scene(STUDY, text=f"A clock ticks. A long wait. {event}")


def without_shots(story, position):
    given = story.episode.model_dump()
    given["scenes"][position]["shots"] = []
    return Story(Episode(**given))


async def test_a_set_has_one_timeline_under_all_its_labels():
    found = await conditions(STUDY, scene("ORLA'S STUDY - NIGHT", "The ceiling caves in."), STUDY, "Orla's attic")
    assert found == ["normal", "wrecked", "wrecked", "normal"]


def test_a_scene_counts_though_its_location_has_no_shot():
    given = story_of(STUDY, scene("INT. ORLA'S STUDY", text="The room is on fire."), STUDY)
    assert conditions_in(planned(without_shots(given, 1))) == ["normal", "burnt"]


async def test_damage_stays_in_its_own_space_of_a_location():
    both = scene("가게 앞/안", "가게 안은 난장판이다.", "가게 앞의 민수.", "가게 안의 지영.")
    assert await conditions(both) == ["wrecked", "normal", "wrecked"]


@pytest.mark.parametrize(
    ("shots", "last"),
    [
        (["Charred beams.", "A shattered window."], "burnt"),
        (["A shattered window.", "The ceiling caves in."], "wrecked"),
        (["The ceiling caves in.", "A pool of blood."], "wrecked_bloodstained"),
        (["Charred beams.", "The power goes out."], "burnt_blackout"),
        (["The power goes out.", "The lights come back on."], "normal"),
        (["정전이 된다.", "전기가 다시 들어온다."], "normal"),
        (["The room is on fire.", "Smouldering ruins."], "burnt"),
        (["A pool of blood.", "The floor has been scrubbed."], "normal"),
        (["Charred beams.", "The room has been tidied."], "burnt"),
        (["방이 난장판이다.", "컵을 깨끗이 닦는다."], "wrecked"),
        (["방이 난장판이다.", "말끔히 치워진 방."], "normal"),
    ],
)
async def test_damage_adds_up_and_lesser_damage_does_not_hide_greater(shots, last):
    assert (await conditions(scene(STUDY, *shots)))[-1] == last


@pytest.mark.parametrize(
    ("words", "ends_it"),
    [
        *((words, True) for words in ("The burnt-out room has been rebuilt.", "The ceiling is mended.")),
        *((words, True) for words in ("The repairs are finished.", "A newly renovated study.")),
        *((words, True) for words in ("수리를 마친 서재.", "보수 공사가 끝났다.", "새로 단장한 방.", "천장을 고쳤다.")),
        *((words, True) for words in ("The room is back to normal.", "원래대로 돌아온 작고 낡은 서재.")),
        *((words, False) for words in ("A mended watch in the study.", "수리된 시계가 서재에 있다.")),
        ("예전 모습 그대로 돌아온 넓고 환한 낡은 서재에 해가 든다.", True),
        *((words, False) for words in ("The barn has been rebuilt.", "Her good name is restored.")),
        *((words, False) for words in ("The room will be rebuilt.", "It has not been rebuilt.", "A rebuilt engine.")),
        *(
            (words, False)
            for words in ("아직 수리되지 않은 서재.", "수리 중인 서재.", "화장을 고쳤다.", "수리된 시계.")
        ),
    ],
)
async def test_only_a_finished_repair_of_the_set_ends_damage(words, ends_it):
    found = await conditions(scene(STUDY, "Charred beams."), scene(STUDY, words), STUDY)
    assert found[1:] == ["normal" if ends_it else "burnt"] * 2


@pytest.mark.parametrize(
    "shot",
    [
        *(
            "천장이 무너질 듯 흔들린다.",
            "집에 불이 붙지 않는다.",
            "난장판이 될 뻔했다.",
            "창밖으로 불타는 건물이 보인다.",
        ),
        *("Through the window, the barn is on fire.", "On the TV, a burning building."),
    ],
)
async def test_damage_that_does_not_happen_here_changes_nothing(shot):
    assert await conditions(scene(STUDY, shot), STUDY) == ["normal", "normal"]


async def test_damage_in_a_dream_ends_with_it():
    dream = scene(STUDY, "The room is on fire.", heading="STUDY - DREAM")
    assert await conditions(dream, STUDY) == ["on_fire", "normal"]


async def test_a_later_label_or_description_may_tell_of_the_damage():
    details = {"ORLA'S STUDY": {"description": "Charred beams and ash."}}
    assert await conditions(STUDY, "ORLA'S STUDY", details=details) == ["normal", "burnt"]
    assert await conditions(STUDY, "Orla's study (ransacked)") == ["normal", "wrecked"]


@pytest.mark.parametrize(
    ("ending", "left"),
    [
        (scene(STUDY, "The room is on fire."), "burnt"),
        (told("The ceiling caves in."), "wrecked"),
        (scene(STUDY, "The power goes out."), "normal"),
        (scene(STUDY, "The ceiling caves in.", "The power goes out."), "wrecked"),
        (scene(STUDY, "The ceiling caves in.", heading="STUDY (FLASHBACK)"), "normal"),
        (scene(STUDY, heading="STUDY - TEN YEARS AGO"), "normal"),
    ],
)
def test_the_next_episodes_find_a_set_in_its_lasting_condition(ending, left):
    *_, third = series_of([STUDY, ending], ["Beach"], ["INT. ORLA'S STUDY"])
    assert conditions_in(third) == [left]


def test_a_scene_after_the_last_shot_decides_how_a_set_is_left():
    given = episode(1, STUDY, scene(STUDY, text="The boiler explodes."))
    assert conditions_in(planned(episode(2, STUDY), follows=planned(without_shots(given, 1)))) == ["wrecked"]


def test_a_flashback_and_a_repair_take_the_images_from_before_the_damage():
    flashback, repair = scene(STUDY, heading="STUDY (회상)"), scene(STUDY, "The room has been repaired.")
    made = series_of([STUDY, STUDY, scene(STUDY, "Charred beams.")], [STUDY, flashback, STUDY, repair], [STUDY] * 3)
    assert [conditions_in(plan) for plan in made[1:]] == [["burnt", "normal", "burnt", "normal"], ["normal"] * 3]
    assert all(name.startswith("S") for plan in made[1:] for name in new_jobs(plan, made[0]))


def test_damage_that_a_later_episode_describes_is_a_state_of_the_known_set():
    details = {"ORLA'S STUDY": {"description": "A burnt-out room."}}
    assert conditions_in(series_of([STUDY], ["ORLA'S STUDY"], details=details)[1]) == ["burnt"]


def test_another_judges_change_is_carried_as_it_is_until_a_repair(monkeypatch):
    monkeypatch.setitem(plans._EVENTS, plans.FIRE, ("ceiling_down", True, "The ceiling is down."))
    first = plan_of(episode(1, STUDY, STUDY, scene(STUDY, plans.FIRE)).episode)
    shots = ["A view.", "The collapsed ceiling.", "The room has been tidied.", "The ceiling is repaired."]
    second = planned(episode(2, scene(STUDY, *shots)), follows=first)
    assert conditions_in(second) == ["ceiling_down"] * 3 + ["normal"]
    assert all(name.startswith("S") for name in new_jobs(second, first))

    dark = planned(episode(2, scene(STUDY, "A power cut.", "Dark.", "Dark.")), follows=first)
    assert "The ceiling is down. The power is out" in dark.plan.chain_bg_groups[0].description
    assert conditions_in(planned(episode(3, STUDY), follows=dark)) == ["ceiling_down"]


def test_a_room_that_burns_in_an_episode_with_no_shot_of_it_is_burnt_in_the_next():
    unseen = without_shots(episode(2, told("Flames race across the ceiling."), "Beach"), 0)
    second = planned(unseen, follows=planned(episode(1, STUDY)))
    assert [change.quote for change in second.changes] == ["Flames race across the ceiling."]
    assert conditions_in(planned(episode(3, STUDY), follows=second)) == ["burnt"]


def test_a_repair_that_was_read_before_its_fire_arrived_ends_that_fire():
    show = Production(Rules)
    show.send(episode(2, STUDY, scene(STUDY, "The study has been rebuilt.")).episode)
    show.send(episode(1, told("The room is on fire.")).episode)
    assert conditions_in(show.plans["e2"]) == ["burnt", "normal"]


def test_a_dream_shows_the_damage_so_far_and_a_scene_that_carries_on_a_flashback_does_not():
    headings = ["STUDY - DAY (DREAM)", "BACK TO SCENE", "BEGIN FLASHBACK - STUDY", "STUDY - LATER", "END FLASHBACK"]
    story = story_of(told("The ceiling caves in."), *(scene(STUDY, heading=heading) for heading in headings))
    assert conditions_in(planned(story))[1:] == ["wrecked", "wrecked", "normal", "normal", "wrecked"]


EVENTS = ["Nothing stirs.", "The room is on fire.", "Water floods the room.", "The room has been repaired."]


@pytest.mark.parametrize("how", [told, lambda event: scene(STUDY, event)])
@pytest.mark.parametrize(("before", "after"), [(one, other) for one in EVENTS for other in EVENTS if one != other])
def test_a_revision_follows_an_edit_that_starts_ends_or_replaces_damage(before, after, how):
    def story(event, *later):
        return episode(1, scene(STUDY, "A shattered window."), how(event), *later)

    for later in ([scene(STUDY, heading="STUDY (FLASHBACK)"), scene("ORLA'S STUDY", "Later.")], []):
        revised, afresh = (
            planned(story(after, *later), previous=planned(story(before, *later))),
            planned(story(after, *later)),
        )
        assert conditions_in(revised) == conditions_in(afresh)
        following = [conditions_in(planned(episode(2, STUDY), follows=plan)) for plan in (revised, afresh)]
        assert following[0] == following[1]


def test_a_revision_follows_the_cut_of_the_scene_that_did_the_damage():
    opening, later = scene(STUDY, "Books."), scene(STUDY, "Later.")
    first = planned(story_of(opening, told("The boiler explodes."), later))
    assert conditions_in(planned(story_of(opening, later), previous=first)) == ["normal", "normal"]


def test_a_revision_follows_damage_to_a_second_space_into_the_location_that_shares_it():
    def story(shot):
        return story_of(scene("민수의 가게 앞/안", "가게 안의 지영.", shot), "민수의 가게 앞")

    first = planned(story("가게 앞에 선 민수가 하늘을 본다."))
    revised = planned(story("가게 앞에 선 민수가 깨진 유리창을 본다."), previous=first)
    assert conditions_in(revised) == ["normal", "broken_window", "broken_window"]


@pytest.mark.parametrize("seed", range(5))
def test_other_ids_in_another_order_and_other_scene_numbers_change_no_fingerprint(seed):
    given = story_of(
        *("Bakery #a", "Bakery #b", "Bakery #b", "Town hall, clerk's office", "CLERK'S OFFICE", "Town hall lobby"),
        *(
            "거실 #a",
            scene("거실 #b", "난장판이다.", "민수.", "지영."),
            "Orla's kitchen",
            STUDY,
            "Orla's house - kitchen",
        ),
        scene("가게 앞/안", "가게 앞의 민수.", "가게 안의 지영.", "손."),
    ).episode
    other, shuffle = given.model_dump(), random.Random(seed).shuffle
    shuffle(other["locations"])
    ids = {place["short_id"]: f"L{n}" for n, place in enumerate(other["locations"])}
    for place in other["locations"]:
        place["short_id"] = ids[place["short_id"]]
    for one in other["scenes"]:
        one["scene_index"], one["primary_location"] = 7 * one["scene_index"], ids[one["primary_location"]]
        one["shots"] = [shot | {"loc": ids[shot["loc"]]} for shot in one["shots"]]
    assert images_in(planned(Story(Episode(**other)))) == images_in(planned(Story(given)))


def test_a_description_is_composed_of_the_building_the_set_and_its_condition():
    details = {"한빛병원 복도": {"description": "Green linoleum and a row of steel benches."}}
    story = story_of(scene("한빛병원 복도", "민수.", "지영.", "바닥이 물바다다.", heading="복도 / 밤"), details=details)
    flooded = planned(story).plan.chain_bg_groups[-1]
    assert flooded.description == (
        "Empty hospital corridor, facing steel benches; indoors at night. Part of a hospital, with pale, plain "
        "finishes. Green linoleum. Flooded, with standing water over the floor."
    )
    assert "침수" in flooded.rationale


def test_each_space_of_a_location_takes_its_own_sentences_of_the_description():
    details = {"INT./EXT. DINER": {"description": "Red booths and a counter. Outside, a neon sign over gravel."}}
    outside, inside = settings_of(scene("INT./EXT. DINER", "Outside.", "Inside."), details=details)
    assert ("neon" in outside, "booths" in outside, "neon" in inside, "booths" in inside) == (True, False, False, True)
