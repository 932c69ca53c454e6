"""What a sentence shows happening to the set in which it is said, and not to a person or another place."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import dropwhile, takewhile

from bgplan.judges.rules.addresses import DESCRIBING, Address
from bgplan.judges.rules.conditions import CLEANED, CONDITIONS, ON_FIRE, REPAIRED
from bgplan.judges.rules.prose import terms_in, unquoted
from bgplan.judges.rules.sign_words import ANY, BESIDE_THE_SET, FABRIC, NOT_SHOWN, NOT_SO, NOT_SO_AFTER, WHOLE
from bgplan.judges.rules.vocabulary import LONGEST_LABEL, SEPARATORS, Noun, Term, phrases_of, plain
from bgplan.wording.english import ADJECTIVES, FUNCTION_WORDS

_OWN, _ELSEWHERE = "room", "elsewhere"
_KOREAN_OWN = "방"
_WORD = re.compile(r"[^\W_]+(?:'s\b)?")
_CLAUSE_END = re.compile(r"[,;:()–—]|\b(?:as|while|when|but|then)\b")
_ARTICLE = re.compile(r"(?:\b(?:the|his|her|their)|'s) (?!(?:roof|ceiling|wall|floor|building) )(?:\w+ )?$")
_NAMES_THE_SET = re.compile(rf"\b{_OWN}|(?<![가-힣]){_KOREAN_OWN}")
_OF_ELSEWHERE = re.compile(rf" (?:(?:of|in|at|inside|back at|over at) (?:[\w']+ ){{0,2}})?{_ELSEWHERE}")
_LINKING = re.compile(
    r"is|are|was|were|has|have|been|looks?|stands?|lies|now|all|as|still|\w+ly|모두|다|이미|완전히|온통|순식간에|새?까맣게"
)
# Any set has these.
_ANYWHERE = re.compile(
    r"room|building|house|home|wall|roof|floor|(?:front |back )?door|doorway|counter|desk|bed|aisle|stair(?:s|case)?"
    r"|step|entrance|exit|ground|air|water|ruin|way|surface|bench|tank|plant|site|space|cloud|rock|cupboard|closet"
    r"|pool|well|pass|range|block|brush|wood|joint|hold|track|drive|lot|base|center|centre"
)


@dataclass(frozen=True, slots=True)
class Here:
    """What a script may call one set."""

    words: frozenset[str] = frozenset()  # of its labels
    nouns: frozenset[str] = frozenset()  # in English: its own, and its building's
    families: frozenset[str] = frozenset()  # of the buildings that it may be in

    def is_called(self, noun: Noun) -> bool:
        """ "Lab" is short for "laboratory", and "the shop" may be any kind of shop."""
        is_own = any(name.startswith(noun.english) or noun.english.startswith(name) for name in self.nouns)
        return is_own or (noun.is_whole and not noun.families.isdisjoint(self.families))


@dataclass(frozen=True, slots=True)
class Sign:
    name: str  # of a condition, or of a way to end one
    quote: str
    names_the_set: bool = False  # by a word of its label


def here_of(places: Iterable[tuple[str, Address]]) -> Here:
    """From each of a set's labels, with all that is known of its address."""
    words, nouns, families = set[str](), set[str](), set[str]()
    for label, address in places:
        terms = [term for phrase in phrases_of(label) for term in phrase.terms]
        words.update(term.text for term in terms)
        nouns.update(term.noun.english for term in terms if term.noun)
        if not any(term.noun for term in terms):  # a place that the vocabulary lacks goes by its last word
            nouns.update([term.text for term in terms if len(term.text) > 1 and not ANY.match(term.text)][-1:])
        head, site = address.head, address.site
        nouns.update(filter(None, [head.english if head else "", site.noun if site else ""]))
        families.update([site.family] if site and site.family else head.families or head.usual if head else [])
    return Here(frozenset(words), frozenset(nouns), frozenset(families))


def signs_in(text: str, here: Here) -> list[Sign]:
    """Of damage and of its end, in the order of the text."""
    return [sign for sentence in unquoted(text) for sign in _signs_of(sentence, here)]


def signs_in_title(title: str, here: Here | None = None) -> list[Sign]:
    """A heading or a label is read part by part: STUDY - DAY (AFTER THE FIRE)."""
    parts = (part.strip() for part in SEPARATORS.split(title[:LONGEST_LABEL]))
    return [sign for part in parts for sign in _signs_of(part, here or Here())]


def damage_in(text: str, here: Here) -> set[str]:
    return {sign.name for sign in signs_in(text, here)} & CONDITIONS.keys()


def _signs_of(sentence: str, here: Here) -> list[Sign]:
    text = plain(sentence)
    if not ANY.search(text) or NOT_SHOWN.search(text):
        return []
    text, names_the_set = _with_places_marked(text, here)
    found = [(match.start(), name) for name, pattern in WHOLE.items() for match in _stated(pattern, text)]
    found += [
        (match.start(), name)
        for name, pattern in BESIDE_THE_SET.items()
        for match in _stated(pattern, text)
        if _is_beside_the_set(match)
    ]
    # A fire comes before what it leaves, and "the burnt-out shop has been rebuilt" names damage that is gone.
    names = list(dict.fromkeys(name for _, name in sorted(found, key=lambda sign: (sign[0], sign[1] != ON_FIRE))))
    if mended := [name for name in names if name in (REPAIRED, CLEANED)]:
        names = [*mended, *(name for name in names if name == ON_FIRE)]
    return [Sign(name, sentence, names_the_set) for name in names]


def _with_places_marked(text: str, here: Here) -> tuple[str, bool]:
    """With one word for this set and one for any other place, and whether a word of its label was among them."""
    terms = terms_in(text)
    marked, position, names_the_set = list[str](), 0, False
    for before, term in zip([None, *terms], terms, strict=False):
        if (start := text.find(term.text, position)) < 0:
            continue
        mark = _mark(term, before, here) if _is_a_place(term, text, start) else ""
        if (
            before and marked and start == position and term.text == "실"
        ):  # the end of a compound, which says which room
            mark = _OWN if before.text in here.words else _ELSEWHERE
            names_the_set |= mark == _OWN
            marked.pop()
        word = _KOREAN_OWN if mark == _OWN and not term.text.isascii() else mark or term.text
        marked += [text[position:start], word]
        position = start + len(term.text)
        names_the_set |= mark == _OWN and term.text in here.words and term.text not in (_OWN, _KOREAN_OWN)
    return "".join([*marked, text[position:]]), names_the_set


def _is_a_place(term: Term, text: str, start: int) -> bool:
    """A roof "caves in" and somebody "digs"; 불길 is no 길, and 그대로 no 대로."""
    if not term.text.isascii():
        return not (term.noun and term.noun.kind == "open" and text[start - 1 : start].isalpha())
    return not term.text.endswith("s") or not term.noun or bool(_ARTICLE.search(text[max(0, start - 24) : start]))


def _mark(term: Term, before: Term | None, here: Here) -> str:
    noun = term.noun
    if not noun:
        return _OWN if term.text in here.nouns and not term.text.isdigit() else ""
    is_another = before is not None and before.text not in here.words and _says_which(before, noun)
    if noun.english in ("room", "house", "building", "home") and is_another:
        return _ELSEWHERE
    if _ANYWHERE.fullmatch(noun.english):
        return _OWN if noun.english == "room" else ""
    return _OWN if here.is_called(noun) and not is_another else _ELSEWHERE


def _says_which(before: Term, noun: Noun) -> bool:
    """As in "Joe's kitchen", "the next house" and "the map room"."""
    if before.owns or before.text in ("next", "other", "another", "neighbouring", "neighboring", "옆", "이웃", "앞"):
        return True
    word = before.text
    is_plain = word in FUNCTION_WORDS | ADJECTIVES | DESCRIBING or word in ("whole", "entire", "out", "down")
    is_noun = word.isascii() and not is_plain and not word.endswith(("ed", "ing", "en", "nt", "ss", "y"))
    return noun.english == "room" and is_noun


def _stated(pattern: re.Pattern[str], text: str) -> Iterator[re.Match[str]]:
    for match in pattern.finditer(text):
        before, after = text[: match.start()], text[match.end() :]
        clause = _CLAUSE_END.split(before)[-1] + match[0]
        is_elsewhere = (_ELSEWHERE in clause and not _NAMES_THE_SET.search(clause)) or _OF_ELSEWHERE.match(after)
        if not is_elsewhere and not NOT_SO.search(before[-55:]) and not NOT_SO_AFTER.match(after):
            yield match


def _is_beside_the_set(match: re.Match[str]) -> bool:
    """It follows a word for the set, or describes one, or is all that its sentence says."""
    before = list(dropwhile(_LINKING.fullmatch, reversed(_WORD.findall(match.string[: match.start()]))))
    rest = match.string[match.end() :]
    after = _WORD.findall(_CLAUSE_END.split(rest.lstrip(", "), 1)[0])
    if match[0].startswith("after") or not before:  # "After the fire, the room stands black."
        after = list(dropwhile(lambda word: word == "the", after))
    described = list(takewhile(lambda word: word not in FUNCTION_WORDS, after))[: 3 if match[0].isascii() else 6]
    # In Korean, a particle closes the phrase.
    closed = next((n + 1 for n, word in enumerate(described) if re.search("[가-힣][이가을를에와과의]$", word)), None)
    beside = [*before[:1], *described[:closed]]
    return not (before or _WORD.search(rest)) or any(map(FABRIC.fullmatch, beside))
