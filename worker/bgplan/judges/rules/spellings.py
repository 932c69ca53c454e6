"""A label as it is compared with others: its words without spacing, marks, time or notes, and without its building."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bgplan.judges.rules.addresses import DESCRIBING, Address
from bgplan.judges.rules.signs import signs_in_title
from bgplan.judges.rules.vocabulary import (
    HANGUL,
    SEPARATORS,
    Term,
    english_terms,
    korean_terms,
    without_marks,
    without_position,
)
from bgplan.story.cutaways import marks_in
from bgplan.story.times import is_time_phrase, read_time

_WORD = re.compile(r"\d+(?:-\d+)+|[^\W_]+(?:'s\b|(?<=s)')?")
_CLOCK = re.compile(r"\b\d{1,2}(?::\d\d)+(?: ?[ap]\.?m\b)?")
_NUMBER = re.compile(
    r"\d[\d-]*[a-z]?|[a-ce-mo-z]|one|two|three|four|five|six|seven|eight|nine|ten"
)  # D and N are times
_POSSESSIVE = re.compile("이?네|의| ")
_INSIDE = frozenset(["inside", "interior", "within", "aboard", "안", "안쪽", "내부", "내", "속"])
_OUTSIDE = frozenset(["outside", "exterior", "외부", "외경", "외관", "전경", "바깥", "밖"])
_JOINING = frozenset(["of", "at", "in"])
_VAGUE = re.compile(
    r"\d+(?:st|nd|rd|th)|an?|on|to|by|near|behind|outside|some(?:where)?|unknown|place|location|어느|어딘가|모처|장소"
    r"|근처|[^\d]"
)


@dataclass(frozen=True, slots=True)
class Spelling:
    text: str
    is_particular: bool  # it says more than what kind of place it is: "map room", "room 12"
    is_unique: bool  # it says whose it is, or gives a number


def spellings_of(label: str, address: Address, indoor: bool) -> tuple[Spelling, ...]:
    """The whole label, then what is left without its building if it names one. `address` is the label's own."""
    is_open = address.head is not None and address.head.kind in ("open", "grounds")
    # Which side of the walls it is on is compared apart. But outside a room is a corridor, and outside a park a street.
    marks = _INSIDE if indoor or is_open else _INSIDE | _OUTSIDE
    terms = [term for part in _parts(label) for term in _without(marks, part)]
    room = _without_building(terms, address)
    return tuple(map(_spelling, [terms, room] if len(room) < len(terms) else [terms]))


def names_a_place(label: str) -> bool:
    """A time of day or a note names none."""
    return any(True for _ in _parts(label))


def _parts(label: str) -> Iterator[list[Term]]:
    for part in SEPARATORS.split(_CLOCK.sub("", without_marks(label))):
        words = _WORD.findall(part)
        if len(words) > 1 and _is_hour(words[-1]) and not is_time_phrase(" ".join(words)):  # KITCHEN NIGHT
            words.pop()
        text, terms = " ".join(words), list(_terms(words))
        if _NUMBER.fullmatch(text) or any(term.noun for term in terms) or not _is_note(text):
            yield terms


def _is_note(text: str) -> bool:
    if is_time_phrase(text):
        return True
    marks = marks_in(text)
    return bool(marks.cutaway or marks.era or signs_in_title(text))


def _is_hour(word: str) -> bool:
    return (len(word) > 1 or not word.isascii()) and is_time_phrase(word) and read_time(word).time != "none"


def _terms(words: list[str]) -> Iterator[Term]:
    if not HANGUL.search("".join(words)):
        yield from english_terms([word for word in words if word != "the"])
        return
    for word in words:
        stem, side = without_position(word)
        yield from korean_terms(stem)
        yield from [Term(word[len(stem) :])] if side else []


def _without(marks: frozenset[str], terms: list[Term]) -> Iterator[Term]:
    for at, term in enumerate(terms):
        if term.text not in marks and not (term.text == "of" and at and terms[at - 1].text in marks):
            yield term


def _without_building(terms: list[Term], address: Address) -> list[Term]:
    """Only before or after the rest: "Mina's hotel room" is not "Mina's room"."""
    site, head = address.site, address.head
    heads = [at for at, term in enumerate(terms) if head and term.noun and term.noun.english == head.english]
    if not site or not heads:
        return terms
    names = [
        not site.name.isdisjoint((term.text, term.text.removesuffix("s")))
        or (term.noun is not None and term.noun.english == site.noun)
        or term.text in _JOINING
        for term in terms
    ]
    start = next(at for at in range(len(terms)) if at == heads[-1] or not names[at])
    end = next(at for at in reversed(range(len(terms))) if at == heads[-1] or not names[at])
    if not site.stated and (owners := [at for at in range(start) if terms[at].owns]):
        start = owners[-1] + 1  # "chart" is no part of the name in "skipper's chart room"
    return terms[start : end + 1]


def _spelling(terms: Sequence[Term]) -> Spelling:
    text = "".join(f"{term.text}s" if term.owns and term.text.isascii() else term.text for term in terms)
    floors = {at - 1 for at, term in enumerate(terms) if term.noun and term.noun.english == "floor"}
    words = [term for at, term in enumerate(terms) if not term.noun and at not in floors]
    is_unique = any(term.owns or (term.text != "a" and _NUMBER.fullmatch(term.text)) for term in words)
    is_titled = any(term.noun and term.noun.english.endswith(" office") for term in terms)  # 원장실 is someone's
    is_named = any(term.text not in DESCRIBING | _JOINING and not _VAGUE.fullmatch(term.text) for term in words)
    return Spelling(_POSSESSIVE.sub("", text), is_unique or is_titled or is_named, is_unique)
