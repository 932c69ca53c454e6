"""The doors, windows and furniture that a text names."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from itertools import takewhile

from bgplan.judges.rules.vocabulary import plain
from bgplan.messages.arrangement import LONGEST_THING_NAME, ThingKind
from bgplan.wording import english

_LONGEST_NOUN = 3  # words
_WORD = re.compile(r"[^\W_]+(?:[-'][^\W_]+)*|[^\w\s]")
_PARTICLE = re.compile(r"(?:들)?(?:이다|에서|으로|[을를이가은는에로의와과도만엔])?(?:는|도|의)?")
_COUNTS = frozenset(["two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "twelve"])
_DENIED = re.compile(r"\b(?:no|without(?: an?| any)?) $")
_KOREAN_DENIED = re.compile(r"[가-힣]* ?(?:하나 ?)?없")
_HOLDS = re.compile(r" of (?!the |an? )(?:[a-z-]+ )?[a-z]+s\b")  # a rack of film cans
_ONLY_THINGS = english.THINGS - english.ACTIONS
_ENDS_ALIKE = ("고사진", "기사진", "경사진", "밑그림")


@dataclass(frozen=True, slots=True)
class Named:
    kind: ThingKind
    noun: str  # the vocabulary's
    name: str  # in English, with the words that describe it
    start: int  # where its noun lies in the plain text
    end: int
    is_definite: bool = True  # it may have been named before: "the piano", or any Korean noun


@cache
def _tables() -> tuple[dict[str, tuple[ThingKind, str]], dict[str, str]]:
    tables = tomllib.loads((files(__package__) / "things.toml").read_text("utf-8"))

    def words(entries: str) -> Iterator[tuple[str, str]]:
        for entry in entries.split(","):
            noun, _, korean = entry.strip().partition("=")
            yield from ((word, noun) for word in filter(None, [noun, *korean.split("/")]))

    things = {word: (kind, noun) for kind, entries in tables["things"].items() for word, noun in words(entries)}
    return things, dict(words(tables["qualities"]["all"]))


def things_in(text: str) -> list[Named]:
    """In order. In "door handle" and "나무 책상", only the last noun is a thing."""
    text = plain(text)
    words = list(_WORD.finditer(text))
    found: list[Named] = []
    for number, word in enumerate(words):
        named = _english(words, number) if word[0].isascii() else _korean(words, number)
        if named and not _KOREAN_DENIED.match(text, named.end):
            found = [*(thing for thing in found if thing.end <= named.start), named]
    return found


def _english(words: list[re.Match[str]], last: int) -> Named | None:
    things, _ = _tables()
    following = words[last + 1][0] if last + 1 < len(words) else ""
    for first in range(max(0, last + 1 - _LONGEST_NOUN), last + 1):
        said = " ".join(word[0] for word in words[first : last + 1])
        forms = (said, said.removesuffix("s"), said.removesuffix("es") if said.endswith(("ches", "shes")) else "")
        if entry := next(filter(None, map(things.get, forms)), None):
            break
    else:
        return None
    is_plural = said != entry[1]
    takes_object = last + 2 < len(words) and words[last + 2][0] in english.DETERMINERS  # "pockets a key"
    if not is_plural and not takes_object and (following in things or following in _ONLY_THINGS):
        return None
    before = (word[0] for word in reversed(words[max(0, first - 3) : first]))
    describing = list(takewhile(_describes, before))
    lead_in = words[first].string[: words[first - len(describing)].start()][-20:]
    if _DENIED.search(lead_in):
        return None
    names = [" ".join([*reversed(describing[:count]), said]) for count in range(len(describing), -1, -1)]
    if (holds := _HOLDS.match(words[last].string, words[last].end())) and entry[0] in ("shelf", "low", "tall"):
        names.insert(0, names[0] + holds[0])
    name = next(name for name in names if len(name) <= LONGEST_THING_NAME)
    return Named(*entry, name, words[first].start(), words[last].end(), lead_in.endswith("the "))


def _describes(word: str) -> bool:
    if word in _COUNTS:
        return True
    is_verb = word in english.VERBS or (word.endswith("s") and not word.endswith(("ss", "ous", "canvas")))
    return word[0].isalpha() and word.isascii() and word not in english.FUNCTION_WORDS and not is_verb


def _korean(words: list[re.Match[str]], number: int) -> Named | None:
    things, qualities = _tables()
    word = words[number]
    following = words[number + 1][0] if number + 1 < len(words) else ""
    is_material = word[0] in qualities or word[0].endswith("나무")
    if word[0] in _ENDS_ALIKE or (is_material and following[:1].isalpha() and len(following) > 1):
        return None
    for end in range(len(word[0]), max(0, len(word[0]) - 4), -1):
        stem = word[0][:end]
        starts = range(max(0, end - 6), max(1, end - 1)) if _PARTICLE.fullmatch(word[0], end) else ()
        if (start := next((start for start in starts if stem[start:] in things), None)) is not None:
            kind, noun = things[stem[start:]]
            before = [*(other[0] for other in words[max(0, number - 2) : number]), stem[:start]]
            said = takewhile(qualities.__contains__, filter(None, reversed(before)))
            name = " ".join([*reversed([qualities[quality] for quality in said]), noun])
            return Named(kind, noun, name[-LONGEST_THING_NAME:], word.start(), word.start() + end)
    return None
