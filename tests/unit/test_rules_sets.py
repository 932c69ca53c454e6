"""Which locations the rules judge takes for one set, within an episode and through a series."""

import pytest

from bgplan.judges.rules import recall
from bgplan.planning.answers import KnownSets
from bgplan.story.sets import Design, Label, Set
from tests.support.plans import groups_in, new_jobs
from tests.support.rules_stories import episode, places, planned, scene, series_of, set_ids, story_of

ONE_SET = [
    ("VIP 룸", "VIP룸"),
    ("Map room", "MAP-ROOM."),
    ("INT. BOILER ROOM - NIGHT", "Boiler room"),
    ("INT. KITCHEN - DAY", "KITCHEN NIGHT"),
    ("S#4. 옥탑방 (밤)", "옥탑 방"),
    ("The Heron - taproom", "HERON TAPROOM (CONTINUOUS)"),
    ("HARBOURMASTER'S OFFICE", "CUSTOMS BUILDING, HARBOURMASTER'S OFFICE"),
    ("Harbourmasters office", "Harbourmaster’s Office"),
    ("Projection booth, Rialto cinema", "RIALTO CINEMA - PROJECTION BOOTH"),
    ("Kitchen of the Tarn Inn", "Tarn Inn kitchen"),
    ("CHART ROOM", "SKIPPER'S CHART ROOM"),
    ("Orla's kitchen", "ORLA'S HOUSE - KITCHEN"),
    ("Miller house - Orla's bedroom", "Orla's bedroom"),
    ("Blue Star Motel - lobby", "Motel lobby"),
    ("BlueStar Motel lobby", "Blue Star Motel - Lobby"),
    ("EXT. TARN BANK", "Tarn Bank exterior", "Outside the Tarn Bank"),
    ("Tarn Motel, room 12", "Room 12"),
    ("Orla's study", "Orla's study (flashback)", "ORLA'S STUDY - TEN YEARS AGO", "Orla's study (after the fire)"),
    ("민수네 거실", "민수네 집 거실", "민수의 집 / 거실 / 낮", "민수집 거실"),
    ("한빛병원 원장실", "원장실"),
    ("한빛 병원 옥상", "병원 옥상 (새벽)"),
    ("민수의 차 안", "민수의 차 내부", "민수의 차안"),
    ("암호해독실", "암호 해독실", "정보국 건물 암호 해독실"),
]
SEVERAL_SETS = [
    ("Room 201", "Room 203"),
    ("Tarn Motel - 201", "Tarn Motel - 203"),
    ("County hospital - Ward - A", "County hospital - Ward - B"),
    ("Stage - Two", "Stage - Three"),
    ("201호", "203호"),
    ("1-12반 교실", "11-2반 교실", "2-11반 교실"),
    ("2학년 1반", "2학년 3반"),
    ("강력1팀", "강력2팀"),
    ("민수네 거실", "지영이네 거실"),
    ("민수네 거실", "거실"),
    ("Orla's kitchen", "Bram's kitchen", "Kitchen"),
    ("INT. TARN DINER", "EXT. TARN DINER"),
    ("편의점 앞", "편의점 안", "편의점 뒤"),
    ("Courtroom", "Outside the courtroom"),
    ("Behind the Tarn Inn", "In front of the Tarn Inn"),
    ("Town hall, clerk's office", "Courthouse, clerk's office", "Clerk's office"),
    ("Tarn Motel - lobby", "Sunray Motel - lobby"),
    ("Orla's room", "Orla's hotel room"),
    ("VIP lounge", "Lounge"),
    ("Day room", "Room"),
    ("강회장 저택", "강회장 별장"),
    ("Orla's house - bedroom", "Orla's house - spare bedroom"),
    ("School", "School bus"),
]


def described(**descriptions):
    return {label.replace("_", " #"): {"description": text} for label, text in descriptions.items()}


@pytest.mark.parametrize("labels", ONE_SET)
def test_labels_that_differ_only_in_form_are_one_set_and_so_one_building(labels):
    plan = planned(story_of(*labels))
    assert len(set(set_ids(plan))) == 1
    assert len(groups_in(plan)) == 1


@pytest.mark.parametrize("labels", SEVERAL_SETS)
def test_places_that_are_only_alike_stay_apart(labels):
    assert len(set(set_ids(planned(story_of(*labels))))) == len(labels)


@pytest.mark.parametrize("labels", [*ONE_SET, *(labels for labels in SEVERAL_SETS if len(labels) == 2)])
@pytest.mark.parametrize("step", [1, -1])
def test_a_series_joins_just_what_an_episode_would(labels, step):
    plans = series_of(*([label] for label in labels[::step]))
    assert len({one for plan in plans for one in set_ids(plan)}) == (1 if labels in ONE_SET else 2)


@pytest.mark.parametrize("label", ["거실", "Hallway", "Motel room", "Street", "아파트 거실", "Back room", "2층 복도"])
def test_one_generic_label_under_two_ids_is_two_sets(label):
    assert len(set(set_ids(planned(story_of(f"{label} #a", f"{label} #b"))))) == 2


@pytest.mark.parametrize("label", ["VIP 룸", "Orla's bedroom", "Room 12", "민수네 거실", "Tarn Motel lobby"])
def test_one_particular_label_under_two_ids_is_one_set(label):
    assert len(set(set_ids(planned(story_of(f"{label} #a", f"{label} #b"))))) == 1


DESCRIPTIONS = [
    ("거실", "자개장과 뻐꾸기시계가 있는 거실.", "뻐꾸기시계 아래 자개장이 놓여 있다.", True),
    ("거실", "낡은 소파와 TV가 있는 좁은 거실.", "가죽 소파와 대형 TV가 있는 넓은 거실.", False),
    ("거실", "민수네 집 거실. 어항과 피아노.", "지영이네 집 거실. 어항과 피아노.", False),
    ("거실", "민수네 거실이다.", "햇빛이 드는 민수네 거실.", True),
    ("사장실", "3층의 사무실. 금고와 박제.", "민수의 사무실. 박제와 금고.", True),
    ("거실", "벽난로와 세계지도.", "벽난로가 타고 세계지도가 걸렸다.", True),
    ("병실", "201호. 가습기와 링거대.", "203호. 가습기와 링거대.", False),
    ("Kitchen", "Copper pans over a green range.", "The green range, with its copper pans and a cat.", True),
    ("Kitchen", "A small kitchen with a table and chairs.", "A large kitchen with a table and chairs.", False),
    ("Kitchen", "Orla's kitchen, with copper pans.", "Bram's kitchen, with copper pans.", False),
    ("Tarn Diner", "Red booths and a jukebox.", "Red booths and a jukebox.", True),
]


@pytest.mark.parametrize(("label", "first", "second", "is_one"), DESCRIPTIONS)
def test_descriptions_tell_whether_a_generic_label_is_one_set(label, first, second, is_one):
    details = {f"{label} #a": {"description": first}, f"{label} #b": {"description": second}}
    assert (len(set(set_ids(planned(story_of(*details, details=details))))) == 1) is is_one
    one, other = series_of(*([name] for name in details), details=details)
    assert (set_ids(one) == set_ids(other)) is is_one


@pytest.mark.parametrize(
    ("label", "headings", "is_one"),
    [
        ("거실", ("민수네 집 거실 / 낮", "민수네 거실 / 밤"), True),
        ("거실", ("민수네 집 거실 / 낮", "지영이네 집 거실 / 낮"), False),
        ("Card room", ("INT. TARN HOTEL - CARD ROOM", "INT. SUNRAY CASINO - CARD ROOM"), False),
        ("Bedroom", ("INT. MILLER HOUSE - ORLA'S BEDROOM", "INT. MILLER HOUSE - BRAM'S BEDROOM"), False),
        ("Motel room", ("INT. MOTEL - ROOM 4", "INT. MOTEL - ROOM 9"), False),
    ],
)
def test_headings_tell_whose_room_it_is(label, headings, is_one):
    scenes = [scene(f"{label} #{n}", heading=heading) for n, heading in enumerate(headings)]
    assert (len(set(set_ids(planned(story_of(*scenes))))) == 1) is is_one
    one, other = series_of(scenes[:1], scenes[1:])
    assert (set_ids(one) == set_ids(other)) is is_one


def test_a_bare_room_is_the_named_one_once_the_script_walks_there():
    walk = scene("Orla's house - hall", text="Orla walks into the kitchen.")
    named, _, bare = set_ids(planned(story_of("Orla's kitchen", walk, "Kitchen")))
    assert named == bare


def test_two_households_keep_their_living_rooms_through_a_series():
    details = described(
        거실_a="자개장과 뻐꾸기시계가 있다.",
        거실_b="통유리 너머 야경, 대리석 벽난로.",
        거실_c="대리석 벽난로 옆으로 통유리가 나 있다.",
        거실_d="뻐꾸기시계가 걸려 있고 자개장이 놓였다.",
        거실_e="빨래 건조대와 장난감 상자.",
    )
    first, second = map(set_ids, series_of(list(details)[:2], list(details)[2:], details=details))
    assert second[:2] == first[::-1]
    assert second[2] not in first


def test_each_of_many_kitchens_is_found_again():
    owners = [f"{first}{second}ra" for first in "BDFGKLMT" for second in "aeiou"]
    plans = series_of([f"{name}'s kitchen" for name in owners], [f"{name}'s house - kitchen" for name in owners])
    assert set_ids(plans[0]) == set_ids(plans[1])
    assert len(plans[1].sets) == len(owners)


@pytest.mark.parametrize(
    ("known", "room"),
    [
        ("Tarn Inn kitchen", "Tarn Inn cellar"),
        ("Tarn Inn kitchen", scene("Cellar", heading="INT. TARN INN - CELLAR")),
        ("민수네 거실", "민수네 집 다락방"),
        ("한빛병원 로비", "병원 복도"),
    ],
)
@pytest.mark.parametrize("is_shown_again", [False, True])
def test_a_new_room_joins_the_known_building_that_it_names(known, room, is_shown_again):
    first, second = series_of([known] * 3, [room] * 3 + [known] * is_shown_again)
    (floor,) = second.plan.floor_plans
    assert {room.set_id for room in floor.layout.rooms} == {*set_ids(first), *set_ids(second)}
    assert "grouping_disagreement" not in {notice.code for notice in second.notices}


def test_a_new_room_joins_a_building_whose_name_only_an_earlier_episode_gave():
    _, second = series_of(["Town hall, clerk's office"], ["Clerk's office", "Beach", "Town hall lobby"])
    assert ["Clerk's office", "Town hall lobby"] in groups_in(second)


def test_a_room_that_was_taken_out_of_its_building_takes_no_later_room_along():
    rooms = ["Tarn Inn kitchen", "Tarn Inn taproom", "Tarn Inn cellar"]
    first = episode(1, *rooms[:2])
    parted = planned(first, previous=planned(first), corrections=[{"do": "alone", "location": rooms[1]}])

    assert groups_in(planned(episode(2, *rooms), follows=parted)) == [[rooms[2], rooms[0]], [rooms[1]]]


@pytest.mark.parametrize("room", ["Sunray Inn cellar", "Cellar"])
def test_a_new_room_that_names_no_known_building_joins_none(room):
    _, second = series_of(["Tarn Inn kitchen"] * 3, [room] * 3)
    assert len(second.plan.floor_plans[0].layout.rooms) == 1


def test_a_revision_that_respells_a_label_or_adds_a_spelling_keeps_the_set():
    first = planned(story_of(*["Map room"] * 3))
    second = planned(story_of(*["MAP ROOM - DAY"] * 3, "INT. MAP-ROOM"), previous=first)
    assert set(set_ids(second)) == set(set_ids(first))


@pytest.mark.parametrize(
    ("label", "shots", "sides"),
    [
        ("가게 앞/안", ["간판 아래 민수.", "문을 열고 들어간다.", "둘러본다.", "손.", "가게 앞, 지영."], "ooiio"),
        ("가게 안팎", ["진열대 옆의 민수.", "창밖을 내다본다.", "밖에서 기다리는 지영."], "iio"),
        ("민수네 마당 ~ 거실", ["마당을 쓰는 민수.", "거실 쪽을 본다.", "거실에 앉은 지영."], "ooi"),
        ("CAR PARK / INSIDE THE PLANE", ["The plane waits.", "Inside the plane, Orla sits.", "She nods."], "oii"),
        ("AIRFIELD / INSIDE THE PLANE", ["Orla runs.", "The cockpit.", "Bram waves from the airfield."], "oio"),
        ("INT./EXT. TARN DINER", ["A booth by the counter.", "Orla walks out.", "She shivers."], "iio"),
        ("Inn - outside / inside", ["Orla arrives.", "She looks inside.", "Orla enters, past the counter."], "ooi"),
    ],
)  # fmt: skip
def test_each_shot_of_a_location_with_two_spaces_goes_to_its_own(label, shots, sides):
    plan = planned(story_of(scene(label, *shots)))
    indoor = {one.id: one.indoor for one in plan.sets}
    assert "".join("i" if indoor[one] else "o" for one in set_ids(plan)) == sides
    assert len(indoor) == 2


def test_two_rooms_of_one_label_are_told_by_their_names_and_a_scene_starts_where_its_heading_says():
    label = "Orla's kitchen / hallway"
    story = story_of(
        scene(label, "Orla cooks.", "Bram waits in the hallway.", "He sighs."),
        scene(label, "Bram paces.", "Orla in the kitchen.", heading="INT. HALLWAY"),
    )
    plan = planned(story)
    names = {one.id: one.name for one in plan.sets}
    assert [names[one] for one in set_ids(plan)] == ["kitchen", "hallway", "hallway", "hallway", "kitchen"]


@pytest.mark.parametrize(
    "label", ["병원/복도", "민수네 집 / 거실 / 밤", "SCHOOL / PLAYGROUND", "2층/복도", "Bar & Grill"]
)
def test_a_slash_from_the_wider_place_to_the_narrower_names_one_space(label):
    plan = planned(story_of(scene(label, "Outside, under the sky.", "Inside, at a table.")))
    assert len(plan.sets) == 1


@pytest.mark.parametrize(("label", "indoor"), [("가게 앞/안", True), ("CAR PARK / INSIDE THE PLANE", False)])
def test_the_main_set_is_the_inside_of_one_structure_or_else_the_first(label, indoor):
    plan = planned(story_of(scene(label, "Outside, under the sky.", "Inside, at a table.")))
    assert plan.classify.building_groups[0].members[0].is_indoor is indoor


def test_a_second_space_is_the_set_that_another_location_of_its_building_shows():
    both = scene("민수의 가게 앞/안", "가게 앞의 민수.", "가게 안의 지영.")
    front, outside, inside, within = set_ids(planned(story_of("민수의 가게 앞", both, "민수의 가게 안")))
    assert (front, inside) == (outside, within)


def test_a_vehicle_does_not_join_the_places_where_it_stops():
    stops = [scene(f"{at} / inside Orla's van", "Orla waits.", "Inside the van.") for at in ("Quay", "Quarry")]
    first, second = series_of([*stops, "Inside Orla's van"], ["INT. ORLA'S VAN", "Quay", "Quarry"])
    assert len(groups_in(first)) == len(groups_in(second)) == 3
    assert set_ids(second)[0] == set_ids(first)[-1]


@pytest.mark.parametrize(
    ("later", "spaces"),
    [
        (scene("INT./EXT. TARN DINER", "Outside again.", "Inside again."), [0, 1]),
        (scene("Tarn Diner - inside / outside", "Outside again.", "Inside again."), [0, 1]),
        ("Outside the Tarn Diner", [0]),
        ("INT. TARN DINER", [1]),
    ],
)
def test_a_later_episode_finds_both_spaces_again(later, spaces):
    both = scene("INT./EXT. TARN DINER", "Outside, Orla waits.", "Inside, Bram eats.", "He pays.")
    first, second = series_of([both], [later, later, later])
    assert set_ids(second)[: len(spaces)] == [set_ids(first)[n] for n in spaces]
    assert not [name for name in new_jobs(second, first) if not name.startswith("S")]


def test_a_space_that_no_shot_showed_is_still_a_set_of_its_own_later():
    episodes = [scene("가게 앞/안", "가게 앞의 민수.")], [scene("가게 앞/안", "가게 안의 지영.", "가게 앞의 민수.")]
    (outside,), (inside, again) = map(set_ids, series_of(*episodes))
    assert outside == again != inside


CALLS = [
    ("Orla's kitchen", "Bram's office", "{} / {}", ["Orla stirs a pot.", "Bram listens.", "Orla nods."]),
    ("Orla's kitchen", "Bram's kitchen", "{} & {}", ["Orla stirs a pot.", "Bram listens to Orla.", "Orla nods."]),
    ("Orla's garage", "Bram's study", "{} / {} (intercut)", ["Orla dials.", "In the study, a sigh.", "The garage."]),
    ("Orla's house", "Bram's office", "INT. {} / INT. {}", ["Orla dials.", "Bram at his desk.", "Orla nods."]),
    ("Police station", "Bram's kitchen", "INT. {} / INT. {}", ["A phone.", "Bram listens.", "The police station."]),
    ("민수네 거실", "지영의 사무실", "{} / {}", ["전화하는 민수.", "지영이 받는다.", "거실의 민수."]),
    ("한빛병원 로비", "정민이네 부엌", "{} ↔ {}", ["로비에서 전화하는 민수.", "정민이가 받는다.", "로비의 민수."]),
]  # fmt: skip


@pytest.mark.parametrize(("near", "far", "form", "shots"), CALLS)
def test_each_half_of_a_location_with_two_addresses_is_its_own_set_in_its_own_building(near, far, form, shots):
    call = scene(form.format(near, far), *shots)
    plan = planned(story_of(f"INT. {far}", call))
    before, here, there, back = set_ids(plan)
    assert (there, back) == (before, here)
    assert here != there
    assert len(groups_in(plan)) == 2

    first, second = map(set_ids, series_of([f"INT. {far}"], [call]))
    assert second[1] == first[0]
    first, second = map(set_ids, series_of([call], [f"INT. {far}", f"INT. {near}"]))
    assert second == [first[1], first[0]]


async def test_an_old_set_is_found_in_a_large_library_without_reading_the_rest(monkeypatch):
    owners = [f"{first}{second}{third}a" for first in "BDFGKLMT" for second in "aeiou" for third in "lmnrv"]
    labels = [f"{owner}'s house - {room}" for owner in owners for room in ("kitchen", "attic", "cellar", "porch")]
    sets = {
        label: Set(label, "room", label.partition("'")[0], Design(True), (Label(label, label),)) for label in labels
    }
    read, keys = set(), recall._label_keys
    monkeypatch.setattr(recall, "_label_keys", lambda text, *rest: read.add(text) or keys(text, *rest))

    found = await places(story_of("Bala's kitchen", "Bama's bathroom"), KnownSets(sets))
    assert (found["Bala's kitchen"].set, found["Bama's bathroom"].building) == ("Bala's house - kitchen", "Bama")
    assert len(read) < len(labels) / 4
