"""Where the story passes from one location straight to another, and how plainly it does so on foot."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice, pairwise

from bgplan.judges.rules.addresses import Address
from bgplan.judges.rules.locations import places_in, surroundings_in
from bgplan.judges.rules.prose import action, terms_in
from bgplan.judges.rules.vocabulary import plain
from bgplan.messages.plan import Via
from bgplan.story.index import Story, StoryScene

# The weights of the evidence: a sentence that walks there, no break in time, a building's outside just before,
# or only the same people in the next scene.
WALKED, UNBROKEN, ESTABLISHED, FOLLOWS = 4, 3, 2, 1

_SHORTEST_QUOTE = 8
_SENTENCES_AT_A_CUT = 3
_MOST_SENTENCES = 60
_CONTINUOUS = re.compile(r"\bcontinu|\bcont'd|\b(?:moments?|seconds) later|계속|연속|연결|이어서|직후")
_SAME_BUILDING = re.compile(
    r"[^가-힣]*(?:[씬신][^가-힣]+)?(?:동|같은 (?:집|건물))[ ,.]+(?!시각|시간|[낮밤])[가-힣]"
)  # 동 복도
_ELSEWHERE = re.compile(
    r"\bintercut|\bmontage|\bmeanwhile|\bflash ?back|\bdream|\bsame time|교차|몽타주|회상|같은 ?시각|꿈"
)
_BY_PHONE = re.compile(r"\bphone\b|\bintercut|\bv\.o\.|전화|통화|수화기")
_MOVES = re.compile(
    r"\b(?:(?:walk|step|run|rush|head|climb|burst|storm|slip|follow|lead|move|stumble|bolt|dart|race|creep|sneak|duck)s?"
    r"|go|goes|comes?|hurr(?:y|ies)|cross(?:es)?|push(?:es)?|dash(?:es)?|pass(?:es)?|carr(?:y|ies)|drags?)\b"
    r"[^.]{0,40}?\b(?:into|in|out|through|onto|down|up|to|from|inside|outside|upstairs|downstairs)\b"
    r"|\b(?:enter|exit|emerge|descend|ascend)s?\b"
    r"|들어[가간서선오온와]|나[가간서선오온와]|올라[가간오온와]|내려[가간오온와]|오른다|뛰어[들든]|향한다|건너[가간]"
)
_TRAVELS = re.compile(
    r"\b(?:cross(?:es)?|across|down|up) the (?:street|road|highway|square|bridge|river)\b|\bacross town|\bnext door"
    r"|\b(?:drive|ride|speed)s? (?:off|away|to)\b|\b(?:into|in) (?:the|a|his|her|their) (?:car|taxi|cab|truck|van)\b"
    r"|(?:길|도로|횡단보도|다리|강)[을를] ?건너|(?:차|택시|버스|말)[에를을] ?(?:타|탄|오른|올라)|옆집|건너편|맞은편"
)
# Anyone who leaves anywhere leaves "the room" by "the door".
_ANYWHERE = frozenset({"room", "door", "floor", "wall", "bed", "desk", "counter", "doorway", "entrance", "front door"})
_STAIRS = re.compile(r"stair|\bsteps (?:to|of)|\bthe steps|\bladder|\belevator|계단|층계|사다리|엘리베이터|승강기")


@dataclass(frozen=True, slots=True)
class Crossing:
    start: str
    end: str
    weight: int
    quote: str = ""  # the sentence that walks there
    introduces: bool = False  # the start is an empty exterior, there only to say where the next scene is
    is_described: bool = False  # a description puts the two side by side

    @property
    def is_next_door(self) -> bool:
        return bool(self.quote) or self.is_described

    @property
    def via(self) -> Via:
        return "stairs" if _STAIRS.search(plain(self.quote)) else "door"


@dataclass(frozen=True, slots=True)
class _Move:
    """A sentence in which someone goes somewhere."""

    sentence: str
    places: frozenset[str]
    travels: bool  # by road, so to another building


@dataclass(frozen=True, slots=True)
class _CutSide:
    """How one scene ends, or the next begins."""

    scene: StoryScene
    place: str
    address: Address
    indoor: bool
    people: frozenset[str]
    moves: list[_Move]


def find_crossings(
    story: Story, addresses: Mapping[str, Address], indoor: Mapping[str, bool], cast: Sequence[frozenset[str]]
) -> Iterator[Crossing]:
    actions = [list(action(scene)) for scene in story.scenes]
    routes = [list(scene.locations[:1]) for scene in story.scenes]
    for scene, shots in groupby(story.shots.values(), key=lambda shot: shot.scene):
        routes[scene.position] = [place for place, _ in groupby(shot.location for shot in shots)]
        yield from _within(scene, routes[scene.position], actions[scene.position], addresses)

    def side(scene: StoryScene, place: str, sentences: list[str]) -> _CutSide:
        return _CutSide(scene, place, addresses[place], indoor[place], cast[scene.position], _moves(sentences))

    for before, after in pairwise(story.scenes):
        if before.locations and after.locations:
            start = side(before, routes[before.position][-1], actions[before.position][-_SENTENCES_AT_A_CUT:])
            end = side(after, routes[after.position][0], actions[after.position][:_SENTENCES_AT_A_CUT])
            if start.place != end.place and (crossing := _at_cut(start, end)):
                yield crossing


def _at_cut(start: _CutSide, end: _CutSide) -> Crossing | None:
    crossing, before, after = partial(Crossing, start.place, end.place), start.scene, end.scene
    if _SAME_BUILDING.match(plain(after.heading)):
        return crossing(WALKED)
    if _travels(start.moves) or _is_elsewhere(before) != _is_elsewhere(after):
        return None
    if before.time != after.time and "none" not in (before.time, after.time):
        return crossing(FOLLOWS) if _stays_home(start, end) else None
    quote = _naming(start.moves, end.address) or _naming(end.moves, start.address)
    # In one kitchen, "the kitchen" is no other.
    if quote and (start.address.head, start.address.called) != (end.address.head, end.address.called):
        return crossing(WALKED, quote)
    if _BY_PHONE.search(plain(before.text)) and _BY_PHONE.search(plain(after.text)):
        return None
    if _CONTINUOUS.search(plain(after.heading)) and (start.people & end.people or not start.people or not end.people):
        return crossing(UNBROKEN)
    if _establishes(start.address, start.indoor) and end.indoor:
        is_empty = bool(before.text and end.people) and not start.people
        return crossing(UNBROKEN if is_empty else ESTABLISHED, introduces=is_empty)
    return _at_bare_cut(start, end)


def _at_bare_cut(start: _CutSide, end: _CutSide) -> Crossing | None:
    if end.indoor and end.address.head and end.address.head.is_whole and not start.address.site:
        return None  # a bare room, then a whole building: the story has moved on
    return Crossing(start.place, end.place, FOLLOWS) if start.people & end.people else None


def described_neighbours(story: Story, addresses: Mapping[str, Address]) -> Iterator[Crossing]:
    """From "a cubbyhole off the kitchen", if the episode has one kitchen."""
    by_head = defaultdict(list)
    for place, address in addresses.items():
        if address.head and address.head.is_part:
            by_head[address.head.english, address.number].append(place)
    for place in addresses:
        for said in surroundings_in(story.locations[place].description):
            if said.head and not said.site and (said.number or said.head.english not in _ANYWHERE):
                found = by_head[said.head.english, said.number]
                if len(found) == 1 and found != [place]:
                    yield Crossing(found[0], place, UNBROKEN, is_described=True)


def _within(
    scene: StoryScene, route: list[str], sentences: list[str], addresses: Mapping[str, Address]
) -> Iterator[Crossing]:
    if len(route) < 2 or _is_elsewhere(scene):
        return
    moves = _moves(sentences)
    is_one_stage = (
        len(places_in(scene.heading)) == 1 and not _travels(moves) and not _BY_PHONE.search(plain(scene.text))
    )
    for start, end in pairwise(route):
        if quote := _naming(moves, addresses[end]):
            yield Crossing(start, end, WALKED, quote)
        elif is_one_stage:
            yield Crossing(start, end, UNBROKEN)


def _is_elsewhere(scene: StoryScene) -> bool:
    return bool(_ELSEWHERE.search(plain(scene.heading)))


def _stays_home(start: _CutSide, end: _CutSide) -> bool:
    """People stay at home from one time of day to the next, but a guest leaves the host's."""
    if start.address.site and start.address.site.is_owned_by(start.people - end.people):
        return False
    return bool(start.people & end.people) and _is_homely(start.address) and _is_homely(end.address)


def _is_homely(address: Address) -> bool:
    if address.site and address.site.family:
        return address.site.family == "home"
    return address.head is not None and "home" in address.head.families


def _establishes(address: Address, indoor: bool) -> bool:
    """A building seen from outside, which a script follows with one of its rooms."""
    return not indoor and address.head is not None and address.head.kind in ("building", "estate")


def _moves(sentences: list[str]) -> list[_Move]:
    moving = (one for one in sentences if len(one) >= _SHORTEST_QUOTE)
    return [
        _Move(one, frozenset(term.noun.english for term in terms_in(one) if term.noun), travels)
        for one in islice(moving, _MOST_SENTENCES)
        if (travels := bool(_TRAVELS.search(plain(one)))) or _MOVES.search(plain(one))
    ]


def _travels(moves: list[_Move]) -> bool:
    return any(move.travels for move in moves)


def _naming(moves: list[_Move], address: Address) -> str:
    if address.called:
        return next(
            (move.sentence for move in moves if address.called in plain(move.sentence) and not move.travels), ""
        )
    if not address.head or address.head.english in _ANYWHERE:
        return ""
    return next((move.sentence for move in moves if address.head.english in move.places and not move.travels), "")
