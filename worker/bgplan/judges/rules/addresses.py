"""What a label or heading says of a place: what it is, which side of the walls, and whose building."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import takewhile

from bgplan.judges.rules.vocabulary import LONGEST_LABEL, Noun, Phrase, Side, Term, marked_indoor, phrases_of

_NO_PART_OF_A_NAME = {
    "the",
    "a",
    "an",
    "mr",
    "mrs",
    "ms",
    "miss",
    "dr",
    "st",
    "s",
    "and",
    "family",
    "그",
    "동",
    "한",
    "어느",
}
# These tell one room from the next, and say nothing of whose building it is.
_ADJECTIVES = """
small little tiny large big huge long narrow wide dark dim darkened bright empty crowded busy quiet old new dirty
dingy filthy messy cramped abandoned ruined burnt burned secret hidden private public main master spare guest back
front rear side upper lower inner outer top bottom first second third fourth fifth last north south east west left
right central grand another other different same next adjacent adjoining underground open covered service staff
utility supply security men women ladies gents boy boys girl girls kid kids children baby dining game play rec tv
sun wine coat interview observation training changing holding swimming stone wooden spiral glass white red black
green blue corner end far middle edge part section area his her their my emergency maintenance freight employee
작은 큰 좁은 넓은 긴 어두운 빈 텅 낡은 허름한 다른 옆 뒷 앞 윗 아랫 안 남자 여자 공중 공용 직원
비밀 중앙 야외 고급 일각 임원 본관 별관 한쪽 구석 끝
"""
DESCRIBING = frozenset(_ADJECTIVES.split())
_DOING = re.compile(r"moving|parked|speeding|\w+[는던]|주차된|멈춘")  # 달리는 버스 is the same bus
_ABOARD = {"bridge": "command bridge", "cabin": "cabin"}
_FRONTAGE = {"street", "road", "avenue", "boulevard", "lane", "sidewalk", "pavement", "alley", "square", "plaza"}
# Open places that are a building's own when the label names one: "school field", 병원 앞 벤치.
_ON_THE_GROUNDS = frozenset(
    [
        "field",
        "playground",
        "court",
        "pitch",
        "ground",
        "bench",
        "pond",
        "well",
        "fountain",
        "pavilion",
        "parking space",
    ]
)
_OPPOSITE = re.compile(r"across the (?:street|road|way)|next door|건너편|맞은편", re.IGNORECASE)
_TITLES = {
    **dict.fromkeys(["principal", "headmaster", "headmistress", "dean", "professor", "teacher", "faculty"], "school"),
    **dict.fromkeys(["sheriff", "police", "detective", "homicide", "superintendent"], "police"),
    "warden": "prison",
}
_RENTED = frozenset({"hotel", "hospital", "prison"})


@dataclass(frozen=True, slots=True)
class Site:
    """A building as a script names it. "Mina's bedroom" gives a name and no noun, "motel" a noun and no name."""

    name: frozenset[str]
    noun: str
    family: str
    stated: bool = True  # false if only an owner suggests it

    @property
    def is_named(self) -> bool:
        """ "Old mill" is described, not named."""
        return bool(self.proper_name)

    def is_owned_by(self, people: Iterable[str]) -> bool:
        return any(name.removesuffix("s") in self.name for name in people)

    @property
    def proper_name(self) -> frozenset[str]:
        return self.name - DESCRIBING


@dataclass(frozen=True, slots=True)
class Address:
    head: Noun | None = None
    side: Side | None = None  # relative to the head
    site: Site | None = None
    marked: bool | None = None  # indoor, by INT. or EXT.
    number: str = ""
    owned: str = ""  # "mayor's office", wherever the label puts it
    names: frozenset[frozenset[str]] = frozenset()  # that may be its building's: "yard behind the Anchor"
    called: str = ""  # "tea room", for a room that the vocabulary has no noun for
    alias: Site | None = None  # what its headings call the building, if the label calls it something else


def address_of(label: str) -> Address:
    return _address_of(label[:LONGEST_LABEL])


@lru_cache(maxsize=4096)
def _address_of(label: str) -> Address:
    phrases = phrases_of(label)
    at = _head_phrase(phrases)
    sides = [phrase.side for phrase in phrases if not phrase.head]
    side = next(filter(None, sides if at is None else [phrases[at].side, *sides]), None)
    if at is None:
        name = _name([term for phrase in phrases[:1] for term in phrase.terms])
        site = Site(name, "", "", stated=False) if name and side != "near" else None
        return Address(None, side, site, marked_indoor(label))
    head = phrases[at].head
    assert head
    if head.english == "staircase" and any(
        phrase.side == "outside" and phrase.head and phrase.head.is_whole for phrase in phrases
    ):
        head = replace(head, kind="grounds", english="step")  # 교회 앞 계단
    if head.english in _ABOARD and (vessel := _vessel(phrases, head)):
        head = Noun(_ABOARD[head.english], "room", vessel.families)
    if head.english in _ON_THE_GROUNDS and any(_is_built(term) for phrase in phrases for term in phrase.terms):
        head = replace(head, kind="grounds")
    site = None if side == "near" or _OPPOSITE.search(label) else _site(phrases, at, head)
    if head.is_part and not head.families:
        head = replace(head, families=_families_beside(phrases))
    number = next((term.text for term in phrases[at].terms if term.text.isdigit()), "")
    owned = next((f"{term.text}'s {head.english}" for term in reversed(phrases[at].terms) if term.owns), "")
    beside = [phrase.terms for n, phrase in enumerate(phrases) if n != at and phrase.side != "near"]
    names = frozenset(filter(None, map(_name, [*beside, takewhile(lambda term: not term.noun, phrases[at].terms)])))
    return Address(head, side, site, marked_indoor(label), number, owned, names, _called(phrases[at].terms))


def _called(terms: tuple[Term, ...]) -> str:
    if len(terms) < 2 or terms[-1].text not in ("room", "실"):
        return ""
    use = terms[-2]
    if use.noun or use.owns or use.text in DESCRIBING | _NO_PART_OF_A_NAME:
        return ""
    return f"{use.text} room" if terms[-1].text == "room" else f"{use.text}실"


def _is_built(term: Term) -> bool:
    return term.noun is not None and term.noun.kind in ("building", "estate", "grounds")


def _families_beside(phrases: list[Phrase]) -> frozenset[str]:
    """An "ICU corridor" is a hospital's, and "Principal Hart's office" a school's."""
    for term in (term for phrase in phrases if phrase.side != "near" for term in phrase.terms):
        if term.text in _TITLES:
            return frozenset([_TITLES[term.text]])
        if term.noun and term.noun.is_part and term.noun.families:
            return term.noun.families
    return frozenset()


def _head_phrase(phrases: list[Phrase]) -> int | None:
    """The last that names a place, unless a list runs narrow to wide: "kitchen, farmhouse", "car - highway"."""
    heads = [(at, phrase.head) for at, phrase in enumerate(phrases) if phrase.head]
    if not heads:
        return None
    heads = [(at, noun) for at, noun in heads if phrases[at].side != "near"] or heads
    last, noun = heads[-1]
    for at, earlier in reversed(heads[:-1] if phrases[last].listed else []):
        is_named = len(phrases[last].terms) > 1
        if noun.is_whole and earlier.is_part and (earlier.kind != "premises" or is_named):
            return at
        is_its_address = earlier.is_whole and noun.english in _FRONTAGE and is_named
        if noun.kind == "open" and (earlier.kind in ("vehicle", "room") or is_its_address):
            return at
    return last


def _vessel(phrases: list[Phrase], head: Noun) -> Noun | None:
    nouns = (term.noun for phrase in phrases for term in phrase.terms if term.noun and term.noun != head)
    return next((noun for noun in nouns if noun.is_whole and noun.families & {"ship", "plane", "train", "car"}), None)


def _site(phrases: list[Phrase], at: int, head: Noun) -> Site | None:
    terms = phrases[at].terms
    if head.kind == "vehicle":  # a school bus is no part of the school
        first = next(n for n, term in enumerate(terms) if term.noun and term.noun.kind == "vehicle")
        return _whole(terms, first)
    if head.kind == "open":  # Church Street is no part of the church, but the street outside it is
        for phrase in phrases if head.english in _FRONTAGE else []:
            if phrase.side == "outside" and phrase.head and phrase.head.kind != "open":
                return _site([phrase], 0, phrase.head)
        return None
    for n, phrase in enumerate(phrases):
        # A shop in front of a school is a building of its own.
        if n != at and (phrase.side == "near" or (phrase.side == "outside" and head.is_whole)):
            continue
        first = _first_whole(phrase.terms)
        if first >= 0 and (n == at or (phrase.head and phrase.head.kind != "open")):
            wider = [term for before in phrases[:n] if not before.head for term in before.terms]
            return _whole((*wider, *phrase.terms), len(wider) + first)
    return _site_without_building(phrases, at, head)


def _first_whole(terms: tuple[Term, ...]) -> int:
    """A ranch house is on the ranch, but a train station is no train and a university hospital no university."""
    wholes = [
        (term.noun.kind == "vehicle", "hospital" not in term.noun.families, at)
        for at, term in enumerate(terms)
        if term.noun and term.noun.is_whole
    ]
    return min(wholes)[-1] if wholes else -1


def _whole(terms: tuple[Term, ...], at: int) -> Site:
    noun = terms[at].noun
    assert noun
    (family,) = noun.families
    before, after = terms[:at], terms[at + 1 :]
    if family in _RENTED and after:  # "Mina's hotel room" is not Mina's hotel
        before = tuple(term for term in before if not term.owns)
    numbers = [term for term in after[:1] if term.text.isdigit() and len(after) == 1 and noun.english != "apartment"]
    brand = [terms[at]] if terms[at].text.isascii() and not terms[at].text.startswith(noun.english) else []
    return Site(_name([*before, *brand, *numbers]), noun.english, family)


def _site_without_building(phrases: list[Phrase], at: int, head: Noun) -> Site | None:
    """From "Mina's kitchen", "Park office - lobby" or "Nostromo - galley"."""
    terms = [term for phrase in phrases[: at + 1] if phrase.side != "near" for term in phrase.terms]
    first = next((n for n, term in enumerate(terms) if term.noun), 0)
    noun = terms[first].noun or head
    name = _name(terms[:first]) - DESCRIBING
    if noun.kind == "open":
        return None
    if noun.kind == "premises":
        return Site(name, noun.english, "", stated=False) if name or noun != head or phrases[at].side else None
    if not name or any(word[0].isdigit() for word in name):
        return None
    site = Site(name, "", "", stated=False)
    if any(term.owns for term in terms[:first]):
        at_home = not noun.families or "home" in noun.families
        return replace(site, family="home") if at_home else None
    if at > 0 and not phrases[0].head:
        return replace(site, stated=True)
    # "Radio room" and 보관실 say what a room is for. 민수 방 says whose it is.
    return None if noun.english == "room" and terms[first].text != "방" else site


def _name(terms: Iterable[Term]) -> frozenset[str]:
    """ "Smiths'", "Smith's" and "Smith" are one name."""
    words = (term.text for term in terms if term.text not in _NO_PART_OF_A_NAME and not _DOING.fullmatch(term.text))
    return frozenset(word if word in DESCRIBING else word.removesuffix("s") for word in words if word)
