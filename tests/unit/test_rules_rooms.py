"""The rules judge's looks, arrangements, sides and zooms."""

import pytest

from bgplan.judges.rules import RulesJudge
from bgplan.messages.arrangement import SPOTS
from tests.support.rules_stories import places, scene, scenery, story_of

FORGE = "Sooty brick. An anvil at the front. On the left, a tall cupboard and a barrel. At the back, a plank door."


async def designed(description, *shots, label="Workshop"):
    answer = await scenery(story_of(scene(label, *shots), details={label: {"description": description}}))
    return answer.looks[f"new {label}"], answer.arrangements.get(f"new {label}"), answer


def names_in(arrangement):
    return {spot: [thing.name for thing in arrangement.at(spot)] for spot in SPOTS if arrangement.at(spot)}


@pytest.mark.parametrize(
    ("description", "names"),
    [
        (FORGE, {"front": ["anvil"], "left": ["tall cupboard", "barrel"], "back": ["plank door"]}),
        (
            "A green sofa, with a mirror above it. A piano opposite the sofa. A round table. No windows.",
            {"front": ["green sofa", "mirror"], "back": ["piano", "door"], "middle": ["round table"]},
        ),
        (
            "왼쪽에 낡은 철제 책상과 책장이 있다. 가운데 탁자. 오른쪽 벽에 큰 창. 거울은 없다.",
            {"left": ["worn steel desk", "bookcase"], "right": ["large window"], "back": ["door"], "middle": ["table"]},
        ),
        ("A bed faces a wardrobe on the left.", {"left": ["wardrobe"], "right": ["bed"], "back": ["door"]}),
        ("A brass door handle lies on a desk.", {"front": ["desk"], "back": ["door"]}),
    ],
)
async def test_the_things_that_a_description_names_stand_where_it_says(description, names):
    assert names_in((await designed(description))[1]) == names


@pytest.mark.parametrize(
    ("description", "look"),
    [
        (FORGE, "Sooty brick."),
        ("Limewashed walls around a stove, and a flagged floor.", "Limewashed walls, a flagged floor."),
        ("A round table and a shattered window.", "A round table and a shattered window."),
        ("붉은 벽돌 바닥에 난로가 놓였다.", "붉은 벽돌 바닥."),
        ("소파와 책장이 있는 좁은 방.", "좁은 방."),
    ],
)
async def test_a_look_names_nothing_that_one_side_would_have_behind_the_camera(description, look):
    assert (await designed(description))[0] == look


@pytest.mark.parametrize(
    ("label", "description"), [("Van", "A bench and a window."), ("Beach", "A bench."), ("Workshop", "Dust.")]
)
async def test_a_vehicle_open_country_and_a_room_with_nothing_known_have_no_arrangement(label, description):
    look, arrangement, _ = await designed(description, label=label)
    assert (look, arrangement) == (description, None)


async def test_a_door_leads_to_the_set_that_the_script_walks_into():
    walk = scene("Inn kitchen", text="Orla goes down the stairs into the cellar.")
    rooms = (await scenery(story_of(walk, "Inn cellar", "Inn attic"))).arrangements
    kitchen, cellar = rooms["new Inn kitchen"], rooms["new Inn cellar"]
    assert [(thing.kind, thing.to) for thing in kitchen.things] == [("stairs", "new Inn cellar")]
    assert [(thing.kind, thing.to) for thing in cellar.things] == [("stairs", "new Inn kitchen")]
    assert (kitchen.storey, cellar.storey) == (1, 0)


@pytest.mark.parametrize(
    ("start", "end", "text"),
    [
        ("Inn, card room", "Inn, gun room", "Orla goes through the door into the gun room."),
        ("여관 염색실", "여관 건조실", "민수가 건조실로 들어간다."),
    ],
)
async def test_a_room_that_is_called_by_its_use_is_walked_into_by_that_name(start, end, text):
    rooms = (await scenery(story_of(scene(start, text=text), end))).arrangements
    assert [thing.to for thing in rooms[f"new {start}"].things] == [f"new {end}"]


@pytest.mark.parametrize(
    ("shots", "sides"),
    [
        (["Orla at the anvil.", "Bram opens the cupboard.", "Bram frowns."], ["front", "left", None]),
        (["Orla by the barrel.", "Reverse on Bram.", "Reverse angle: Orla."], ["left", "right", "left"]),
        (["Orla talks.", "REVERSE: Bram listens."], ["front", "back"]),
        (["Orla talks.", "Reverse: Bram at the anvil."], ["back", "front"]),
        (["Orla at the anvil.", "Reverse, over the anvil: Bram."], ["front", "back"]),
        (["Wide from the door.", "Orla, between the anvil and the barrel."], ["front", None]),
        (["찬장 앞의 민수.", "리버스, 지영.", "문을 여는 지영."], ["left", "right", "back"]),
        (["Orla by the barrel pockets a nail.", "Bram eyes the barrel label."], ["left", None]),
        (["Orla puts the cart in reverse gear."], [None]),
    ],
)
async def test_a_shot_faces_the_thing_that_it_names_and_a_reverse_turns_round(shots, sides):
    *_, answer = await designed(FORGE, *shots)
    assert [staging.side for staging in answer.stagings.values()] == sides


async def test_a_reverse_has_its_own_side_in_a_room_that_nobody_described():
    *_, answer = await designed("", "Orla talks.", "Reverse on Bram.")
    assert answer.stagings["S1_Shot2"].side == "back"


@pytest.mark.parametrize(
    "sentence",
    [
        "Wenna is mending a net.",
        "Wenna mends a net.",
        "Wenna waits.",
        "Wenna Polglase slowly sharpens the blades.",
        "Wenna and Jory argue.",
        "Wenna is at the bench.",
        "Wenna types reports all day.",
        "Wenna sorted the letters.",
        "Ji-ho stirs a pot.",
        "Someone is sweeping up.",
        "The cook stirs a pot.",
        "해주가 그물을 깁는다.",
        "해주는 그물을 손질하고 있다.",
        "해주가 구석에 앉아 있다.",
        "해주가 장부를 확인했다.",
        "그물을 깁는 해주.",
        "장부를 확인하는 중.",
    ],
)
async def test_a_sentence_about_someone_is_no_part_of_an_empty_set(sentence):
    assert (await designed(f"Sooty brick. {sentence}", label="Beach"))[0] == "Sooty brick."


@pytest.mark.parametrize(
    "sentence",
    [
        "Bladderwrack covers the rocks.",
        "Bindweed is climbing the posts.",
        "Blue-white ridges to the horizon.",
        "Driftwood logs at the tide line.",
        "담쟁이가 바위를 덮고 있다.",
        "갈대가 우거져 있다.",
        "멀리 등대가 보인다.",
        "그물을 말리는 자리.",
    ],
)
async def test_a_sentence_about_the_place_is_kept(sentence):
    assert (await designed(sentence, label="Beach"))[0] == sentence


@pytest.mark.parametrize(
    ("label", "name"),
    [
        ("EXT. ASSORTED PENHALE SHOTS", "outdoor area"),
        ("EXT. PENHALE", "outdoor area"),
        ("INT. PENHALE CHANDLERY", "chandlery"),
        ("INT. JORY'S CHANDLERY", "chandlery"),
    ],
)
async def test_a_name_that_nobody_declared_is_no_part_of_a_sets_name(label, name):
    story = story_of(scene(label, text="It rains in Penhale."))
    assert (await places(story))[label].name == name


@pytest.mark.parametrize(
    ("before", "close", "zooms"),
    [
        ("Wenna at the stove.", "Close on Wenna.", True),
        ("Wenna at the stove.", "Wenna's hands, close-up.", True),
        ("Wenna lifts the kettle.", "Insert: the kettle.", True),
        ("Wide.", "Close on the ledger, page after page.", True),
        ("Wenna reads.", "Same moment, close on one line.", True),
        ("해주가 편지를 편다.", "편지 클로즈업.", True),
        ("해주가 편지를 편다.", "해주의 떨리는 손을 크게.", True),
        ("해주가 편지를 편다.", "등잔 아래의 편지 클로즈업. 글씨가 번져 있다.", True),
        ("Wenna at the stove.", "Close on Jory.", False),
        ("Wenna at the stove.", "CU JORY, watching Wenna.", False),
        ("Wide: Wenna at the stove.", "Tight on Jory by the stove.", False),
        ("Close on Wenna's face.", "Close on Jory's face.", False),
        ("Over Jory's shoulder: Wenna.", "Close on Jory.", False),
        ("The nurse waits.", "Close on the doctor.", False),
        ("Wenna at the stove.", "Close on the clock.", False),
        ("Wenna at the stove.", "Reverse close-up of Wenna.", False),
        ("Wide.", "After a while, close on the ledger.", False),
        ("해주가 웃는다.", "태식 클로즈업.", False),
        ("해주의 얼굴 클로즈업.", "태식의 얼굴 클로즈업.", False),
        ("부엌 전경, 웃는 해주.", "태식 클로즈업.", False),
        ("해주가 웃는다.", "해주를 보는 태식, 클로즈업.", False),
        ("해주가 웃는다.", "해주가 입을 크게 벌린다.", False),
    ],
)
async def test_a_close_up_is_a_zoom_only_into_a_shot_that_holds_its_subject(before, close, zooms):
    story = story_of(scene("Kitchen", before, close))
    views = (await RulesJudge(story).shots(list(story.shots.values()))).answer
    assert views["S1_Shot2"].zoom_of == ("S1_Shot1" if zooms else "")
