"""A look serves every side of its set, so it must not name what stands along one of them."""

import re

from bgplan.judges.rules.arrangements import CLAUSE_END
from bgplan.judges.rules.prose import sentences
from bgplan.judges.rules.signs import Here, damage_in
from bgplan.judges.rules.things import things_in
from bgplan.judges.rules.vocabulary import plain
from bgplan.messages.arrangement import SIDES, Arrangement
from bgplan.wording.english import PREPOSITIONS

_BEFORE_A_THING = re.compile(r"(.+?) (?:a?round|behind|beside|under|beneath|above|over|by|near|between|facing) ")
_KOREAN_SURFACE = re.compile(r"((?:[가-힣]+ )+(?:벽|바닥|천장))에 ")  # 흰 타일 벽에 창
_KOREAN_ROOM = re.compile(
    r" (?:있는|놓인|걸린|쌓인|달린|늘어선|(?:안쪽|너머|옆|앞|뒤)의) ((?:[가-힣]+ )+[가-힣]+)$"
)  # 우물이 있는 흙 마당
_IS_A_BEARING = re.compile(r"^(?:on|at|to|in|along)\b|[쪽편] |정면")
_LEANS_BACK = re.compile(r"\b(?:it|them)$|^(?:on|to|at) the (?:left|right|back|front)\b|^(?:그|옆|위|아래)에? ")


def without_things(look: str, arrangement: Arrangement, here: Here) -> str:
    """Damage stays in it, and so do the things in the middle, which every side shows."""
    along = {thing.name for side in SIDES for thing in arrangement.at(side)}
    nouns = {named.noun for name in along for named in things_in(name)}
    kept = (_bare_sentence(sentence, nouns, here) for sentence in sentences(look))
    return " ".join(filter(None, kept))


def _bare_sentence(sentence: str, nouns: set[str], here: Here) -> str:
    first, *rest = CLAUSE_END.split(sentence.rstrip("."))
    clauses = [first, *rest[1::2]]
    bare = [clause if damage_in(clause, here) else _bare_clause(clause, nouns) for clause in clauses]
    if bare == clauses:
        return sentence
    words, is_whole = "", False
    for joint, clause, left in zip(["", *rest[::2]], clauses, bare, strict=True):
        leans = _LEANS_BACK.search(left.lower()) or (not is_whole and left.partition(" ")[0].lower() in PREPOSITIONS)
        if left and not leans:
            words += (joint if is_whole else ", " * bool(words)) + left
        is_whole = left == clause and not leans
    words = re.sub(r"(?<=[가-힣])[과와](?=,|$)", "", words)
    return f"{words[0].upper()}{words[1:]}." if words else ""


def _bare_clause(clause: str, nouns: set[str]) -> str:
    """What is left of "whitewashed walls round a cable drum" is the walls."""
    found = [thing for thing in things_in(clause) if thing.noun in nouns]
    if not found:
        return clause
    text = plain(clause)
    if (before := _BEFORE_A_THING.match(text) or _KOREAN_SURFACE.match(text)) and before.end() <= found[0].start:
        words = clause[: before.end(1)]
        return words if " " in words and not _IS_A_BEARING.search(plain(words)) else ""
    after = _KOREAN_ROOM.search(text, found[-1].end)
    return after[1] if after else ""
