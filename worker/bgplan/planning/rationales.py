"""The Korean rationales that follow from counts. Each has a spare, in case a proper noun spells one of its words."""

from bgplan.messages.arrangement import Side
from bgplan.messages.documents import Time
from bgplan.story.states import Background
from bgplan.wording import Names, breaches

_TIMES: dict[Time, str] = {"day": "낮", "dusk": "해 질 녘", "night": "밤", "dawn": "새벽", "none": "기본"}
_SIDES: dict[Side, str] = {"front": "", "right": "오른쪽 ", "back": "뒤쪽 ", "left": "왼쪽 "}
_SPARES = ("정해진 규칙에 따른 결정이다.", "샷 수로 판단함.")


def for_group(members: int, strategy: str, names: Names) -> str:
    why = f"장소 {members}곳이 한 건물로 이어진다." if members > 1 else "이어지는 장소가 없는 독립 공간이다."
    return _nameless(f"{why} {strategy}", names)


def for_floor_plan(shots: int, names: Names) -> str:
    return _nameless(f"실내를 포함해 샷이 {shots}개라 평면도를 만든다.", names)


def for_fallback(kind: str, names: Names) -> str:
    text = {
        "single_shot": "샷이 하나뿐이라 참조 없이 그린다.",
        "low_freq_2": "샷이 둘뿐이라 앞선 샷을 참조한다.",
        "outdoor_3+": "실외뿐이라 앞선 샷을 참조한다.",
    }
    return _nameless(text[kind], names)


def for_background(background: Background, is_first: bool, names: Names) -> str:
    state = background.state
    shown = " ".join(filter(None, (_TIMES[state.time], *(condition.korean for condition in state.conditions[-2:]))))
    return _nameless(
        f"{'처음 그리는' if is_first else '앞과 달라진'} {shown} 상태의 {_SIDES[background.side]}배경이다.", names
    )


def for_shared_background(names: Names) -> str:
    return _nameless("같은 공간의 같은 상태라 앞의 배경을 그대로 쓴다.", names)


def for_other_building(names: Names) -> str:
    return _nameless("다른 건물의 공간이라 그곳의 배경을 쓴다.", names)


def for_plan(floor_plans: int, backgrounds: int, others: int, names: Names) -> str:
    """`others` counts the locations that get no background."""
    if not floor_plans and not others:
        return _nameless("선택된 샷이 없어 만들 배경이 없다.", names)
    first = f"실내가 있고 샷이 3개 이상인 건물 {floor_plans}곳에 평면도와 배경 {backgrounds}장을 만든다."
    if not floor_plans:
        first = "실내가 있고 샷이 3개 이상인 건물이 없어 평면도를 만들지 않는다."
    second = f" 샷이 적거나 실외뿐인 장소 {others}곳은 전용 배경 없이 그린다." if others else ""
    return _nameless(first + second, names)


def _nameless(text: str, names: Names) -> str:
    return next((option for option in (text, *_SPARES) if not breaches(option, "note", names)), text)
