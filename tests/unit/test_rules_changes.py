"""Which sentences the rules judge takes for a change to the set in which they are said."""

import pytest

from bgplan.planning.quotes import quoted
from tests.support.rules_stories import scene, scenery, story_of


async def changes_by(label, *shots, text=""):
    story = story_of(label, scene(label, *shots, text=text), label)
    answer = await scenery(story)
    assert all(quoted(story, change) for change in answer.changes)
    passing = {staging.passing.name for staging in answer.stagings.values() if staging.passing}
    return [change.condition.name for change in answer.changes if change.condition] or sorted(passing)


EVENTS = {
    "burnt": [
        ("Cellar", "The curtains catch fire."),
        ("Cellar", "The cellar burns to the ground."),
        ("Cellar", "Fire guts the cellar."),
        ("Cellar", "Flames race across the ceiling."),
        ("Cellar", "Orla sets fire to the cellar."),
        ("Cellar", "The whole room is ablaze."),
        ("Cellar", "The cellar, gutted."),
        ("Cellar", "After the fire, the cellar stands black and dripping."),
        ("Cellar", "Orla picks her way across the burnt-out cellar."),
        ("Bakery", "The shop goes up in flames."),
        ("Bakery", "A fire breaks out in the bakery."),
        ("Map room", "The map room has burned down."),
        ("Chandlery", "The chandlery bursts into flames."),
        ("Orla's kitchen", "The house is on fire."),
        ("창고", "창고에 불이 붙는다."),
        ("창고", "창고가 불길에 휩싸인다."),
        ("창고", "창고가 전소된다."),
        ("빵집", "불이 나서 빵집이 모두 타 버린다."),
        ("빵집", "가게는 잿더미가 되었다."),
        ("거실", "불길이 천장을 덮는다."),
        ("거실", "새까맣게 타 버린 기둥."),
        ("거실", "거실이 불에 탄다."),
        ("통제실", "통제실에 화재가 발생한다."),
    ],
    "wrecked": [
        *(("Cellar", text) for text in ("The boiler explodes.", "A grenade goes off.", "The ceiling caves in.")),
        *(("Cellar", text) for text in ("The gas main blows up with a roar.", "The aisle is strewn with wreckage.")),
        *(("Cellar", text) for text in ("Orla digs through the rubble.", "The cellar has been ransacked.")),
        ("Cellar", "Orla runs in from the yard as the roof collapses."),
        ("Garage", "The ceiling caves in on the van."),
        ("Laboratory", "An explosion rips through the lab."),
        *(("거실", text) for text in ("보일러가 폭발한다.", "천장이 무너져 내린다.", "잔해가 널려 있다.")),
        *(("거실", text) for text in ("지붕이 폭삭 주저앉는다.", "잔해 더미를 뒤지는 소방관.", "난장판이 된 거실.")),
    ],
    "flooded": [
        ("Cellar", "Water floods the room."),
        ("Cellar", "The cellar is flooded."),
        ("거실", "바닥이 온통 물바다다."),
    ],
    "bloodstained": [("Cellar", "A pool of blood."), ("거실", "바닥에 핏자국이 남았다.")],
    "broken_window": [("Cellar", "Orla smashes the window."), ("거실", "돌로 창문을 깬다.")],
}


@pytest.mark.parametrize(
    ("label", "event", "after"), [(*case, after) for after, cases in EVENTS.items() for case in cases]
)
async def test_an_event_changes_the_set_whether_a_shot_or_only_the_action_shows_it(label, event, after):
    assert await changes_by(label, event) == [after]
    assert await changes_by(label, text=f"Pipes tick. A long wait. {event}") == [after]


FIGURES = """
After ten years of nights, Orla is completely burnt out.
Orla, burned out, drops into a chair.
A burnt-out detective enters the room.
Bram looks gutted.
Bram is trashed.
His career is in shambles.
Her plan goes up in flames.
Fire spreads through her veins.
Flames climb in the hearth.
The room is ablaze with colour.
The room explodes with laughter.
The room is flooded with light.
The switchboard is flooded.
Memories flooded back.
She explodes.
He collapses on the floor.
The walls come down between them.
She sits amid the wreckage of her marriage.
The study looks like a bomb goes off in it daily.
It feels as though the ceiling caves in.
Her soul is stripped bare.
Heavy blackout curtains.
The toast is charred.
웃음이 터진다.
분노가 폭발한다.
억장이 무너진다.
철벽이 무너진다.
민수의 속이 새까맣게 타 버렸다.
머릿속이 난장판이다.
화장이 엉망이 된 지영.
검게 그을린 얼굴의 민수.
장례식은 눈물바다가 된다.
민수의 눈에서 불길이 치솟는다.
민수는 발전소 도면을 본다.
꿈이 잿더미가 되었다.
창문이 깨끗하다.
"""
ELSEWHERE = """
The barn is on fire.
Through the window, the house is on fire.
On the TV, a burning building.
A photo of the burnt-out mill.
The roof of the chapel caves in.
Bram's house burns down.
A fire breaks out in the barn.
The engine room is flooded.
A bomb goes off in the distance.
Bram tells her that the ceiling collapsed.
Orla remembers how the room burned down.
The room burned down twenty years ago.
Bram reads the telegram: "All lost. The roof collapsed. Come home."
It has not been ransacked.
The boiler does not explode.
The ceiling almost caves in.
천장이 무너질 듯 흔들린다.
집에 불이 붙지 않는다.
난장판이 될 뻔했다.
창밖으로 불타는 건물이 보인다.
공장이 불길에 휩싸인다.
옆집에 불이 났다.
민수는 천장이 무너졌다고 한다.
건물이 폭발했다는 전화가 온다.
"""


@pytest.mark.parametrize("sentence", [*FIGURES.strip().splitlines(), *ELSEWHERE.strip().splitlines()])
async def test_a_figure_of_speech_or_news_of_another_place_changes_nothing(sentence):
    label = "Orla's study" if sentence.isascii() else "민수네 서재"
    assert await changes_by(label, sentence, text=sentence) == []


@pytest.mark.parametrize(
    "text",
    [
        "Pipes tick.\n\nORLA\nThe boiler explodes, and that is that.",
        "Pipes tick.\nOrla\nThe ceiling caves in.",
        "Orla: The ceiling caves in.",
        "ORLA Listen. The ceiling caves in.",
        "Pipes tick. ORLA (V.O.) Next, the ceiling caves in. BRAM Nonsense.",
        "DR. VOSS Then the room burned down.",
        "“The ceiling caves in,” Orla whispers.",
        "민수: 천장이 무너진다.",
        "민수\n천장이 무너진다!",
        "민수 (다급하게) 천장이 무너진다!",
        "민수 천장이 무너졌어요.",
        '민수가 외친다. "천장이 무너진다!"',
    ],
)
async def test_what_is_only_spoken_changes_nothing(text):
    assert await changes_by("Cellar", text=text) == []


@pytest.mark.parametrize("filler", ["Orla counts the barrels. ", "the barrels stand in rows and ", "Drip.\n"])
async def test_a_scene_is_read_whole(filler):
    text = f"{filler * 900}. The ceiling caves in. {filler * 900}"
    assert await changes_by("Cellar", text=text) == ["wrecked"]


async def test_a_shot_is_read_whole():
    assert await changes_by("Cellar", f"{'Barrels. ' * 400}The ceiling caves in.") == ["wrecked"]


async def test_a_change_is_dated_by_its_shot_and_a_repair_names_what_it_ends():
    story = story_of(
        scene("Cellar", "Barrels.", "The ceiling caves in.", text="Quiet. Later, water floods the cellar."),
        scene("Cellar", "The cellar has been rebuilt."),
    )
    fall, flood, repair = (await scenery(story)).changes
    assert [(change.scene, change.shot) for change in (fall, flood, repair)] == [
        (1, "S1_Shot2"),
        (1, None),
        (2, "S2_Shot1"),
    ]
    assert (fall.quote, repair.condition, repair.ends) == ("The ceiling caves in.", None, (fall.id, flood.id))


async def test_in_a_scene_of_two_sets_the_action_changes_the_one_that_it_names():
    both = scene("Inn kitchen", "Pans.", ("Inn cellar", "Barrels."), text="Quiet. Water floods the cellar.")
    (change,) = (await scenery(story_of(both))).changes
    assert change.set == "new Inn cellar"
