import pytest

from bgplan.story.chronology import moments

HEADINGS = {
    "day": [
        "INT. BAKERY - MORNING",
        "EXT. PIER -- LATE AFTERNOON (1974)",
        "INT. NIGHT CLUB - DAY",
        "INT. KITCHEN DAY",
        "INT. KITCHEN-DAY",
        "EXT. FIELD - DAY TO NIGHT",
        "INT. OFFICE - THE NEXT DAY",
        "INT. OFFICE - 2:30 P.M.",
        "I/E. VAN - DAY 3",
        "S#4. 교무실 / 낮",
        "12. 밤나무 숲 (D)",
        "#3 시장 /D",
        "2. 신문사, 편집국 D",
        "S#9 병원 복도, 오후 3시",
        "7. 마당. 다음날 아침",
        "INT. HOUSE - SAME DAY",
        "INT. TWILIGHT - DAY",
        "INT. TWILIGHT - DAY 2",
        "INT. BAR - NIGHT 3 - 11 A.M.",
        "INT. DAY - KITCHEN",
        "S#2. 병동 (N) / 낮",
        "S#5. 교실 (M)",
        "41B EXT. PIER - DAY 41B",
        "Place: Pier | Time of day: early afternoon | Cast: Dawn",
        "4. 아침식탁",
        "4. 교실낮",
    ],
    "night": [
        "EXT. SUNSET BOULEVARD - NIGHT",
        "INT. DAY CARE - NIGHT (FLASHBACK)",
        "INT. BARN - LATER THAT NIGHT",
        "INT. BARN - CONTINUOUS - NIGHT",
        "INT. DINER — LATE EVENING",
        "INT. LAB - 3 A.M.",
        "EXT. BASE - 2300 HOURS",
        "NIGHT. EXT. HARBOUR",
        "S#2. 골목 (N)",
        "S#2. 골목 （밤）",
        "5. 포장마차 밤",
        "6. 마루 (회상 N)",
        "5.포장마차.밤.실내",
        "S#8. 편의점 / 새벽 2시",
        "씬 3. 대전 - 한밤중",
        "밤 골목",
        "INT. HOUSE - SAME DAY - NIGHT",
        "INT. BAR - DAY 3 - NIGHT",
        "INT. BAR - NIGHT - DAY 3",
        "INT. BAR - DAY TWO, NIGHT",
        "INT. BAR - DAY 3 NIGHT",
        "INT. BAR - NIGHT 3",
        "INT. BAR - DAY 3 (N)",
        "INT. WARD (E) - NIGHT",
        "INT. WING (D) - NIGHT",
        "INT. WARD (E) NIGHT",
        "EXT. FARM (PRESENT DAY) - NIGHT",
        "EXT. FARM - THE NEXT DAY - 11 PM",
        "EXT. FARM - THE FOLLOWING DAY AT MIDNIGHT",
        "EXT. FARM - ONE DAY LATER - NIGHT",
        "EXT. FARM - THE DAY BEFORE - NIGHT",
        "INT. SUNSET - NIGHT",
        "S#3. 병동 (E) / 밤",
        "S#3. 병동 (E) / N",
        "S#3. 거실 (D2) / 밤",
        "S#3. 거실 / 같은 날 / 밤",
        "112C\tEXT. PIER - NIGHT\t112C",
        "EXT. PIER - NIGHT      AA9 **",
        "EXT. PIER - NIGHT 6B 6B",
        "6B EXT. PIER - NIGHT6B",
        "D4 EXT. PIER NIGHT D4",
        "8pt2 EXT. PIER - NIGHT 8pt2",
        "EXT. PIER - NIGHT #6-B#",
        "EXT. PIER - NIGHT (6B)",
        "EXT. PIER - NIGHT [[was DAY]]",
        "3-1. 부두 / 밤 3-1",
        "6B. 부두 밤 6B",
        "Cast: Dawn, Eve\nSet: Pier\nTime: 11:30 pm",
        "SET: Sunset Pier TIME: night, raining CAST: Dawn",
        "Set=Pier; D/N=N",
        "장소: 부두 시간: 밤 등장인물: 노을, 민수",
        "9. 밤바다",
        "S#9.밤골목",
        "A6  EXT. PIER - NIGHT  A6 (CONT'D)",
        "9. 심야버스 안",
        "9. 비 내리는 밤의 부두",
        "9. 옥상밤",
    ],
    "dusk": [
        "EXT. ROOF - SUNSET",
        "강가 (저물녘)",
        "INT. INN - EVENING, 1888",
        "S#1. 강둑 / 해질녘",
        "3. 식당 (저녁)",
        "둑길 - 해 질 무렵",
        "EXT. PIER - THE NEXT DAY - EVENING",
        "EXT. PIER - LATER THAT DAY (SUNSET)",
        "S#4. 부두 (D3) / 저녁",
        "S#4. 부두 (E)",
        "S#4 저녁강변",
    ],
    "dawn": [
        "EXT. CAMP - PRE-DAWN",
        "EXT. CAMP - EARLY MORNING",
        "EXT. CAMP - 5:10 AM",
        "S#6. 부두 / 새벽",
        "산길, 동틀 녘",
        "EXT. CAMP - DAY 12 - DAWN",
        "S#6. 새벽부두",
        "Time: 5am",
        "EXT. CAMP - ANOTHER DAY - 05:30",
    ],
    "none": [
        "3. 101동 D",
        "",
        "INT. NIGHT CLUB",
        "INT. DAY CARE",
        "INT. DAY-CARE CENTER",
        "EXT. SUNSET BOULEVARD",
        "INT. DAWN'S ROOM",
        "INT. TEMPLE OF DAWN",
        "I/E. TRUCK",
        "INT. WARD D",
        "INT. ROOM 12",
        "S#3. 밤나무 숲",
        "S#3. 낮은 언덕",
        "S#12 시장",
        "EXT. FARM - TEN YEARS LATER",
        "THREE WEEKS LATER",
        "INT. PIER\nCast: Dawn, Eve",
        "S#3. 밤섬",
        "S#3. 군밤 가게",
    ],
}


def moments_of(*scenes):
    """A scene is a heading at a place of its own, or (heading, place)."""
    return moments([(scene, f"L{n}") if isinstance(scene, str) else scene for n, scene in enumerate(scenes)])


def scene_times(scenes):
    return [moment.time for moment in moments_of(*scenes)]


@pytest.mark.parametrize(("heading", "time"), [(text, time) for time, texts in HEADINGS.items() for text in texts])
def test_a_heading_gives_its_time_whatever_came_before(heading, time):
    before = "EXT. ROAD - DUSK" if time == "dawn" else "EXT. ROAD - DAWN"
    assert scene_times([before, heading])[1] == time


@pytest.mark.parametrize(
    "heading",
    [
        "INT. HALL - CONTINUOUS",
        "INT. HALL - MOMENTS LATER",
        "INT. HALL - SAME TIME",
        "INT. DAY CARE (CONT'D)",
        "INT. HALL LATER",
        "INT. WARD (E) - CONTINUOUS",
        "S#2. 복도 / 계속",
        "S#2. 복도 (잠시 후)",
        "S#2. 복도 - 같은 시각",
        "S#2. 복도 / 10분 뒤",
        "7A INT. HALL - CONTINUOUS 7A",
        "Set: Hall Time: Continuous",
        "UNDER THE BRIDGE",
        "12B ANGLE ON THE DITCH",
        "INSERT - THE MAP",
        "S#2. 인서트 - 지도",
    ],
)
def test_a_heading_that_carries_on_inherits_the_time(heading):
    assert scene_times(["EXT. ROAD - NIGHT", heading, heading]) == ["night"] * 3


def test_a_first_scene_has_nothing_to_inherit():
    assert scene_times(["INT. HALL - CONTINUOUS"]) == ["none"]


def test_the_time_at_the_end_of_an_endless_heading_is_found():
    assert scene_times(["INT. " + "VERY " * 100_000 + "LONG HALL - NIGHT"]) == ["night"]


FERRY = ("INT. FERRY - NIGHT", "ferry")
CUTAWAYS = {
    "flashback": [
        "EXT. DUNES - DAY - FLASHBACK",
        "FLASH-BACK: EXT. DUNES - MORNING",
        "EXT. DUNES - DAY (SIX YEARS EARLIER)",
        "EXT. DUNES - DAY (1987)",
        "EXT. DUNES - DAY - ORLA'S MEMORY",
        "S#2. 모래밭 / 낮 (회상)",
        "S#2. 모래밭 (3일 전, 낮)",
    ],
    "imagined": [
        "EXT. DUNES - DAY (DREAM)",
        "DREAM SEQUENCE - DUNES - DAY",
        "S#2. 민수의 꿈 / 낮",
        "2. 모래밭, 낮 (상상)",
    ],
    None: ["INSERT - POSTCARD OF THE DUNES - DAY", "S#2. 인서트 / 낮", "22 OMITTED 22", "22. (OMIT)", "S#2. 삭제"],
}
RETURNS = [
    "INT. FERRY - CONTINUOUS",
    "INT. FERRY - MOMENTS LATER",
    "BACK TO SCENE:",
    "RESUME FERRY",
    "INT. FERRY - AS BEFORE",
    "S#3. 배 안 (계속)",
    "S#3. 다시 배 안",
]


@pytest.mark.parametrize(("away", "kind"), [(text, kind) for kind, texts in CUTAWAYS.items() for text in texts])
def test_a_scene_that_carries_on_passes_over_a_cutaway(away, kind):
    present = (
        ["INT. FERRY", "INT. FERRY - PRESENT DAY", "END OF FLASHBACK", "S#3. 배 안 (현재)", "S#3. 현실로"]
        if kind
        else []
    )
    for back in [*RETURNS, *present]:
        found = moments_of(FERRY, away, (back, "ferry"), "EXT. DECK - CONTINUOUS")
        assert [moment.cutaway for moment in found] == [None, kind, None, None], back
        assert [moment.time for moment in found[2:]] == ["night", "night"], back


@pytest.mark.parametrize(
    "heading",
    [
        "INT. CLUB FANTASY - DAY",
        "EXT. MEMORY LANE - DAY",
        "2. 교회상가 / 낮",
        "2. 과거 시험장 / 낮",
        "2. 제일 전자 / 낮",
    ],
)
def test_a_name_that_only_sounds_like_a_cutaway_is_none(heading):
    assert moments_of(FERRY, heading)[1].cutaway is None


def test_a_scene_with_no_heading_and_no_place_is_passed_over():
    assert scene_times([FERRY, ("", None), "EXT. DECK - CONTINUOUS"])[2] == "night"


def test_a_return_that_states_its_time_has_that_time():
    assert scene_times([FERRY, "EXT. DUNES (FLASHBACK)", ("INT. FERRY - BACK TO PRESENT - DAWN", "ferry")])[2] == "dawn"


@pytest.mark.parametrize(
    "inside",
    [
        [("EXT. DUNES - DAY (FLASHBACK)", "dunes"), ("EXT. DUNES - CONTINUOUS", "dunes")],
        ["EXT. DUNES - DAY (FLASHBACK)", "INT. HUT - CONTINUOUS (FLASHBACK)"],
        ["EXT. DUNES - DAY (FLASHBACK)", "INT. HUT - CONTINUOUS", "INT. SHED - DAY"],
        [("EXT. DUNES - DAY (FLASHBACK)", "dunes"), "INSERT - A SHELL", ("BACK TO SCENE", "dunes")],
        ["BEGIN FLASHBACK - EXT. DUNES - DAY", ("INT. FERRY - DAY", "ferry")],
    ],
)
def test_a_flashback_of_several_scenes_keeps_its_own_hour(inside):
    found = moments_of(FERRY, *inside, ("BACK TO THE PRESENT", "ferry"))
    assert {(moment.time, moment.cutaway) for moment in found[1:-1]} == {("day", "flashback")}
    assert (found[-1].time, found[-1].cutaway) == ("night", None)


@pytest.mark.parametrize(("away", "back"), [("EXT. DUNES - DAY", "BACK TO SCENE"), ("EXT. DUNES", "INT. FERRY - SAME")])
def test_a_scene_is_resumed_after_a_cutaway_that_no_heading_marks(away, back):
    assert scene_times([FERRY, away, (back, "ferry")])[2] == "night"


@pytest.mark.parametrize(
    ("headings", "eras"),
    [
        (["MILL (2044) - DAY", "MILL - LATER", "MILL - DAY"], ["", "", ""]),
        (["1. 방앗간 (1974년) / 낮", "2. 방앗간 / 밤", "3. 방앗간 / 낮"], ["", "", ""]),
        (["MILL, 2044 - DAY", "MILL (1990)", "MILL - PRESENT", "MILL - DAY"], ["", "1990", "", ""]),
        (["MILL (1952) - DAY", "MILL - PRESENT DAY", "MILL - DAY"], ["1952", "", ""]),
        (["MILL (1952) - DAY", "MILL - FORTY YEARS LATER", "MILL - DAY"], ["1952", "", ""]),
        (["MILL (1952) - DAY", "MILL (1990) - DAY", "MILL - DAY", "MILL - DAY"], ["1952", "", "", ""]),
        (["MILL (1990)", "MILL (1952)", "MILL (1990)", "MILL - TEN YEARS AGO"], ["", "1952", "", "years earlier"]),
    ],
)
def test_the_opening_year_dates_the_story_unless_it_is_a_prologue(headings, eras):
    found = moments_of(*((heading, "mill") for heading in headings))
    assert [(moment.era, bool(moment.cutaway)) for moment in found] == [(era, bool(era)) for era in eras]


@pytest.mark.parametrize(
    ("heading", "is_guessed"),
    [
        *((text, False) for text in ("INT. HALL - LATE EVENING", "3. 복도 (N)", "Time: Dusk", "9A INT. HALL - DAY 9A")),
        *((text, True) for text in ("INT. HALL", "INT. HALL - LATER", "INT. HALL - THE NEXT DAY", "3. 밤바다")),
        *((text, True) for text in ("INT. HALL - DAY TO NIGHT", "3. 복도 (저녁~밤)", "3. 복도 (D/N)")),
    ],
)
def test_a_time_that_is_not_stated_once_and_plainly_is_a_guess(heading, is_guessed):
    assert moments_of(FERRY, heading)[1].is_guessed is is_guessed
