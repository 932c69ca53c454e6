"""What a heading and description show of which place this is, beyond its label."""

import re
from dataclasses import dataclass
from itertools import pairwise

from bgplan.judges.rules.addresses import DESCRIBING
from bgplan.judges.rules.indoors import is_commonplace
from bgplan.judges.rules.prose import terms_in
from bgplan.judges.rules.vocabulary import Term, korean_head, noun_for, plain, without_position
from bgplan.story.sets import bare_words
from bgplan.wording.english import ADJECTIVES, FUNCTION_WORDS

_CHARACTERS_READ = 160  # as much as a set remembers of a description
_FEWEST_SHARED, _LEAST_SHARE = 2, 1 / 3
_ROOM_NUMBER = re.compile(r"\b(?:room|suite|ward|cell|apartment|apt|unit|no)\.? #?(\d+[a-z]?)\b|(\d+) ?호")
_WORD = re.compile(r"([가-힣]{2,}?)(?:이다|에서|으로|[을를이가은는에로의와과도])*\b|([^\W_]+)")
# A Korean verb, or one letter with any particle.
_NO_THING = re.compile(
    r".[을를이가은는에의와과]?|.*(?:다|[있없하되지이리]는|며|[있하이]고|[놓걸달딸붙쌓깔][인린은여려])"
)
_ANYWHERE = frozenset(["window", "light", "창문", "창", "벽", "바닥", "가운데", "아래", "공간", "가득", "놓인"])
_PLAIN = FUNCTION_WORDS | ADJECTIVES | DESCRIBING | _ANYWHERE


@dataclass(frozen=True, slots=True)
class Clues:
    description: str  # without spacing, case or punctuation
    things: frozenset[str]  # the words of the description that another such place might lack
    owners: frozenset[str]
    numbers: frozenset[str]

    def contradict(self, other: "Clues") -> bool:
        pairs = ((self.owners, other.owners), (self.numbers, other.numbers))
        return any(ours - theirs and theirs - ours for ours, theirs in pairs)

    def agree(self, other: "Clues") -> bool:
        fewest = max(_FEWEST_SHARED, _LEAST_SHARE * min(len(self.things), len(other.things)))
        return len(self.things & other.things) >= fewest or self.description == other.description != ""

    def differ(self, other: "Clues") -> bool:
        """Both describe something, and it is not the same."""
        return bool(self.description and other.description) and not self.agree(other)


def clues_in(label: str, heading: str, description: str) -> Clues:
    texts = [plain(text[:_CHARACTERS_READ]) for text in (label, heading, description)]
    words = _stems(texts[2]) - _stems(texts[0]) - _PLAIN
    things = (word for word in words if not (noun_for(word) or is_commonplace(word) or _NO_THING.fullmatch(word)))
    return Clues(
        bare_words(texts[2]),
        frozenset(word.removesuffix("s") for word in things),
        frozenset(owner for text in texts for owner in _owners(terms_in(text))),
        frozenset("".join(found) for text in texts for found in _ROOM_NUMBER.findall(text)),
    )


def _stems(text: str) -> set[str]:
    return {korean or other for korean, other in _WORD.findall(text)}


def _owners(terms: list[Term]) -> list[str]:
    """2층의 and 언덕 위의 say where it is, and not whose."""
    owners = (owner.text for owner, place in pairwise(terms) if owner.owns and not owner.noun and place.noun)
    return [name for name in owners if not korean_head(name)[1] and not without_position(name)[1]]
