import asyncio
import threading

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from bgplan.judges.rules import RulesJudge
from bgplan.judges.rules import judge as judge_module
from bgplan.planning.answers import KnownSets
from tests.support.plans import references_in
from tests.support.rules_stories import conditions, episode, places, planned, scene, settings_of, story_of

INDOOR = """Cabin in the woods; Car - highway; Hallway outside the courtroom; Bridge of the starship; Diner, Elm Street;
Indoor pool; Mr. Hill's study; Garden room; Inside the lighthouse; Subway platform; INT. ZORBATRON; 민수네 부엌; 차안;
달리는 버스 안; 지하 주차장; 실내 수영장; 교실 앞; 바닷가 횟집;
경복궁 근정전; 병원복도; 안방; 우주선 함교; 학교 앞 문방구;
강력3팀; 1학년 4반; Taproom; Orla's place"""
OUTDOOR = """Roof of the hotel; Outside Joe's Diner; Bank exterior; Church Street; River bank; Castle courtyard;
Bus shelter; Road to the inn; EXT. KITCHEN;
해안; 실외 수영장; 숲 속; 시내; 집앞; 연못가; 주막 마당; 현관 앞; 배 위; 집 근처 공원;
외부 계단; 성당 앞 계단; 대비전 앞"""


@pytest.mark.parametrize(
    ("label", "indoor"), [(one.strip(), some is INDOOR) for some in (INDOOR, OUTDOOR) for one in some.split(";")]
)
async def test_the_head_noun_and_its_position_word_tell_indoor_from_outdoor(label, indoor):
    assert (await places(story_of(label)))[label].indoor is indoor


async def test_a_heading_mark_outranks_the_label_and_the_episodes_kind_outranks_both():
    marked = scene("Greenhouse", heading="EXT. GREENHOUSE - DAY")
    assert not (await places(story_of(marked)))["Greenhouse"].indoor
    assert (await places(story_of(marked, details={"Greenhouse": {"kind": "indoor"}})))["Greenhouse"].indoor


async def test_a_heading_mark_is_not_applied_to_another_place_in_the_scene():
    found = await places(story_of(scene("Quay", "Gulls.", ("Cellar", "Barrels."), heading="EXT. QUAY - DAY")))
    assert (found["Quay"].indoor, found["Cellar"].indoor) == (False, True)


@pytest.mark.parametrize(("text", "indoor"), [("Stools and a counter.", True), ("Weeds under a wide sky.", False)])
async def test_the_description_decides_for_a_bare_building(text, indoor):
    assert (await places(story_of("Tavern", details={"Tavern": {"description": text}})))["Tavern"].indoor is indoor


@pytest.mark.parametrize("label", ["Bakery", "Barn", "The Heron"])
async def test_two_locations_with_one_buildings_label_are_its_outside_and_inside(label):
    found = await places(story_of(f"{label} #a", f"{label} #b"))
    assert [place.indoor for place in found.values()] == [False, True]


async def test_a_headings_side_is_not_applied_to_a_second_location_of_that_kind():
    both = scene("택시 안", "민수.", ("택시", "가로등 아래, 도로에 선 택시."), heading="택시 안 ~ 도로")
    assert [place.indoor for place in (await places(story_of(both))).values()] == [True, False]


async def test_a_description_of_the_outside_outranks_what_the_shots_mention():
    details = {"Taxi": {"description": "The taxi, seen from outside."}}
    story = story_of(scene("Taxi", "A lamp lights the seat and the dashboard."), details=details)
    assert not (await places(story))["Taxi"].indoor


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("민수네 집 거실", "living room"),
        ("한빛병원 복도", "hospital corridor"),
        ("편의점 앞", "convenience store exterior"),
        ("INT. ORLA'S VOLVO", "car interior"),
        ("Tarn Motel, room 12", "motel room 12"),
        ("INT. MAP ROOM - NIGHT", "map room"),
        ("청화당 앞", "building exterior"),
    ],
)
async def test_a_place_is_named_in_english_common_nouns(label, name):
    assert (await places(story_of(label)))[label].name == name


async def test_damage_lasts_but_not_into_a_flashback():
    found = await conditions(
        scene("Study", "Books.", "The room is on fire."),
        "Study",
        scene("Study", heading="STUDY (FLASHBACK)"),
        "Study",
        scene("Study", "The rebuilt shelves."),
    )
    assert found == ["normal", "on_fire", "burnt", "normal", "burnt", "normal"]


async def test_a_sentence_with_a_person_is_left_out_whole():
    text = "Copper pans hang over a stove, where a cook stirs a pot. A clock above the door."
    (setting,) = settings_of("Kitchen", details={"Kitchen": {"description": text}})
    assert setting == "Empty kitchen, indoors. A clock above the door."


def test_a_korean_description_goes_on_after_a_sentence_that_names_the_building():
    details = {"염색실": {"description": "청화당 뒤편의 방. 큰 솥과 나무 건조대가 있다."}}
    (setting,) = settings_of("염색실", details=details, names=["청화당"])
    assert setting == "Empty room, indoors. 큰 솥과 나무 건조대가 있다."


async def test_someone_who_only_acts_is_no_part_of_the_set():
    details = {"Road": {"description": "Deep ruts between hedges. Osric rides past."}}
    (setting,) = settings_of(scene("Road", text="Osric rides past."), details=details)
    assert setting == "Empty road, outdoors. Deep ruts between hedges."


async def test_an_unknown_place_that_bears_a_name_is_called_by_its_side_of_the_walls():
    found = await places(story_of("INT. ORLA'S ZORBATRON", "INT. ZORBATRON", names=["Orla"]))
    assert found["INT. ORLA'S ZORBATRON"].name == "room"
    assert "zorbatron" in found["INT. ZORBATRON"].name


async def test_a_power_cut_ends_with_its_scene():
    found = await conditions("거실", scene("거실", "정전된 거실.", "촛불."), "거실")
    assert found == ["normal", "blackout", "blackout", "normal"]


async def test_damage_that_the_location_always_has_is_its_normal_state():
    details = {"Mill": {"description": "A burnt-out mill."}}
    assert await conditions("Mill", scene("Mill", "Charred beams."), details=details) == ["normal", "normal"]


async def test_a_year_is_another_era_unless_it_is_the_storys_own():
    headings = ["MILL - DAY (1990)", "MILL - DAY (1952)", "MILL - DAY (1990)", "MILL - DAY - TWENTY YEARS AGO"]
    found = await conditions(*(scene("Mill", heading=heading) for heading in headings))
    assert found == ["normal", "year_1952", "normal", "years_earlier"]


async def test_a_state_describes_the_set_at_its_time_without_people_or_sound():
    text = "Copper pans over a black stove. A woman kneads dough. Wipes the board. Music plays. A clock above the door."
    (setting,) = settings_of(
        scene("Orla's kitchen", heading="INT. KITCHEN - NIGHT"), details={"Orla's kitchen": {"description": text}}
    )
    assert setting == "Empty kitchen, indoors at night. Copper pans over a black stove. A clock above the door."


def test_camera_words_choose_the_anchor_and_the_zooms():
    story = story_of(
        scene("Inn kitchen", "Wide.", "Close on the kettle.", "She sits.", heading="INN KITCHEN - DAY"),
        scene("Inn cellar", heading="INN CELLAR - DAY"),
        scene("Inn kitchen", heading="INN KITCHEN - NIGHT"),
        scene("Beach", heading="BEACH - NIGHT"),
        scene(
            "Inn kitchen",
            "Close on the kettle.",
            "Tighter on its spout.",
            "Reverse close-up.",
            heading="INN KITCHEN - DAY",
        ),
    )
    assert {shot: found for shot, found in references_in(planned(story)).items() if found} == {
        "S1_Shot2": ("S1_Shot1", "zoom_in_detail"),
        "S1_Shot3": ("S1_Shot1", "exact_background"),
        "S5_Shot1": ("S1_Shot1", "exact_background"),
        "S5_Shot2": ("S5_Shot1", "zoom_in_detail"),
    }


async def test_questions_at_once_read_the_story_once_and_off_the_event_loop(monkeypatch):
    threads, survey = [], judge_module.survey_of
    monkeypatch.setattr(judge_module, "survey_of", lambda story: threads.append(threading.get_ident()) or survey(story))
    judge = RulesJudge(story_of("Attic"))
    await asyncio.gather(judge.sets(["Attic"], KnownSets()), judge.connections([1]))
    assert len(threads) == 1
    assert threads != [threading.get_ident()]


PIECES = (
    "INT.|/| - |, |(|)|of|outside|near|'s|Orla|house|room|bridge|ship|car|street|office|3|night|집|앞|안|네|의|실|방|\n"
    "|INT./EXT.|inside|~|안팎|the|on fire|rebuilt|goes in"
)
SCRAPS = st.lists(
    st.sampled_from([*PIECES.split("|"), " ", " "]) | st.characters(categories="LMNPSZ"), max_size=10
).map("".join)


@settings(max_examples=60, deadline=None)
@example([("네의 거실", "", ""), ("Outside, near the kitchen", "", "")])
@given(st.lists(st.tuples(SCRAPS, SCRAPS, SCRAPS), min_size=1, max_size=4))
def test_any_text_gets_an_answer_for_every_item(scenes):
    story = story_of(
        *(scene(f"L{n}", f"{text}.", heading=heading, text=text) for n, (_, heading, text) in enumerate(scenes)),
        details={f"L{n}": {"label": f"{label}.", "description": text} for n, (label, _, text) in enumerate(scenes)},
        continuity={"series": "tarn", "episode": 1},
    )

    first = planned(story)
    assert not first.degraded
    relabelled = {f"L{n}": {"label": f".{label}"} for n, (label, _, _) in enumerate(scenes)}
    assert not planned(episode(2, *relabelled, details=relabelled), follows=first).degraded
