"""Whether a place is indoors: from its marks, its head noun and the things that its texts mention."""

import re
from collections import defaultdict
from collections.abc import Mapping

from bgplan.judges.rules.addresses import Address
from bgplan.judges.rules.vocabulary import Kind, plain
from bgplan.story.index import Story

# How strongly a head noun speaks for indoors. The text adds or takes at most _MOST_FROM_TEXT.
_LEANING: dict[Kind, float] = {
    "room": 5,
    "premises": 2.5,
    "vehicle": 1.5,
    "building": 0.5,
    "estate": -1.5,
    "grounds": -5,
    "open": -5,
}
_UNKNOWN = -0.5
_MOST_FROM_TEXT = 4
_EITHER_SIDE = {
    **dict.fromkeys(["staircase", "stairs", "stair", "stairway", "landing", "passage", "stage", "entrance hall"], 1.5),
    **dict.fromkeys(
        ["door", "front door", "back door", "doorway", "entrance", "exit", "pool", "platform", "wall", "space", "site"],
        -0.5,
    ),
    **dict.fromkeys(["parking lot", "balcony", "market", "stall", "court", "range", "deck", "step", "bridge"], -2.5),
}
_SHOTS_READ = 3
_CHARACTERS_READ = 600
_INSIDE = re.compile(
    r"\b(?:ceiling|room|carpet|rug|sofa|couch|armchair|chair|stool|desk|table|bed|shelf|shelve|bookcase|cabinet|counter"
    r"|booth|curtain|wallpaper|fireplace|stove|fridge|sink|lamp|chandelier|fluorescent|floor|hallway|corridor|aisle"
    r"|furniture|furnished|television|tv|monitor|computer|console|dashboard|steering wheel|windshield|rear-?view|seat"
    r"|seated|indoor|interior|inside|enclosed|windowless|underground|bartender|waitress|waiter|enter|on the wall)s?\b"
    r"|천장|형광등|조명|소파|의자|책상|탁자|테이블|식탁|침대|이불|선반|진열대|카운터|계산대|커튼|벽지|장판|냉장고|모니터|복도|실내|내부"
    r"|지하|운전석|조수석|좌석|핸들|백미러|룸미러|창밖|창가|병풍|방석|촛불|등잔|가구|벽에"
)
_FROM_OUTSIDE = re.compile(
    r"\b(?:from (?:the )?outside|exterior|establishing shot|facade)\b|외관|외경|겉모습|밖에서 (?:본|보)"
)
_OUTSIDE = re.compile(
    r"\b(?:sky|sun|moon|star|cloud|horizon|wind|breeze|rain|snow|tree|grass|weed|bush|lawn|gravel|dirt|mud|sand|asphalt"
    r"|ground|street|road|highway|sidewalk|curb|traffic|streetlight|parking lot|parked|driveway|porch|yard|fence|gate"
    r"|roof|facade|field|hill|mountain|landscape|horse|outdoor|exterior|outside|open[ -]air|establishing|aerial"
    r"|in the distance|dismount|(?:pull|drive|ride|roll|walk)s? (?:up|away|off|into)|comes? out of|approache)s?\b"
    r"|하늘|구름|햇살|달빛|노을|바람|빗줄기|눈발|나무들|가로수|잔디|잡초|자갈|흙|모래|아스팔트|도로|거리|골목|가로등|전봇대|간판|담장"
    r"|대문|마당|지붕|외벽|외관|외경|전경|야외|실외|노천|파도|들판|멀리|주차된"
)


def judge_indoor(story: Story, addresses: Mapping[str, Address]) -> dict[str, bool]:
    with_rooms = {one.site for one in addresses.values() if one.site and one.head and one.head.kind == "room"}
    with_outside = {one.site for one in addresses.values() if one.site and one.side == "outside"}
    indoor, scores, twins = {}, {}, defaultdict(list)
    for place, address in addresses.items():
        if kind := story.locations[place].kind:
            indoor[place] = kind == "indoor"
        elif address.marked is not None:
            indoor[place] = address.marked
        else:
            scores[place] = leaning(address) + _from_text(story, place)
        if address.side or (address.head and not address.head.is_whole and address.head.kind != "premises"):
            continue
        twins[story.locations[place].label].append(place)
        if place in scores and address.site in with_outside:
            scores[place] += 1
        elif place in scores and address.site in with_rooms and _is_english_house(story, place, address):
            scores[place] -= 1
    indoor |= {place: score > 0 for place, score in scores.items()}
    # Two locations for one building are its outside and inside, and a script shows the outside first.
    for places in twins.values():
        descriptions = {story.locations[place].description or place for place in places}
        if len(places) == len(descriptions) == 2 and all(place in scores for place in places):
            outside, inside = sorted(places, key=scores.__getitem__)
            indoor[outside], indoor[inside] = False, True
    return indoor


def _is_english_house(story: Story, place: str, address: Address) -> bool:
    """Its inside goes by its rooms' names. A flat has no outside, and Korean says 앞 or 전경 for one."""
    is_flat = address.head is not None and address.head.english in ("apartment", "flat", "penthouse", "loft")
    return not is_flat and not re.search("[가-힣]", story.locations[place].label)


def leaning(address: Address) -> float:
    head = address.head
    if address.side == "inside":  # 숲 속 and 마당 안 are still under the sky
        return -5 if head and head.kind in ("open", "grounds") else 5
    if address.side:  # outside a room is a corridor
        if not head or head.kind != "room" or head.english == "entrance hall":
            return -5
        return -0.5 if head.english in _EITHER_SIDE or head.families == {"palace"} else 0.5
    if not head:
        return _UNKNOWN
    return _EITHER_SIDE.get(head.english, _LEANING[head.kind])


def _from_text(story: Story, place: str) -> float:
    if _FROM_OUTSIDE.search(plain(story.locations[place].description[:_CHARACTERS_READ])):
        return -_MOST_FROM_TEXT
    shots = story.shots_at.get(place, [])[:_SHOTS_READ]
    texts = [story.locations[place].description, *(shot.description for shot in shots)]
    text = plain("\n".join(text[:_CHARACTERS_READ] for text in texts))
    return max(-_MOST_FROM_TEXT, min(_MOST_FROM_TEXT, indoor_balance(text)))


def indoor_balance(text: str) -> int:
    """How many more indoor things than outdoor ones it mentions."""
    return len(set(_INSIDE.findall(text))) - len(set(_OUTSIDE.findall(text))) - 2 * bool(_FROM_OUTSIDE.search(text))


def is_commonplace(word: str) -> bool:
    """Any room may have a table, and any street a sky."""
    return bool(_INSIDE.fullmatch(word) or _OUTSIDE.fullmatch(word))
