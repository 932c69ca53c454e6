"""Whether a text is about a person whom the episode never introduces: "Mina is mending a net"."""

import re

from bgplan.judges.rules.vocabulary import korean_head, noun_for
from bgplan.wording import Names, breaches, english, korean

_OPENING = re.compile(r"(?:[A-Z][a-z]*\. )?([A-Z][\w-]+)(?: [A-Z][\w-]+)?(?:, [^,]{1,40},)? (?:\w+ly )?(.*)")
# What the parts of a set do too.
_SCENERY = (
    r"(?:cover|line|fill|hang|climb|run|frame|surround|dominate|flank|border|stretch|rise|grow|spill|stream|filter"
    r"|glow|light|lie|lead|divide|separate|block|coat|crowd|litter|clutter|overlook|face|drip|peel|creep|cling|hide"
    r"|pile|stack|stain|shade|span|support|carpet|panel|tile|blanket|choke|mark|dot|edge|seep|sprout|trail|take)"
)
_OF_SCENERY = re.compile(rf"(?:(?:is|are) )?(?:{_SCENERY}(?:e?[sd])?|{_SCENERY.replace('e|', '|')}\w?ing)\b")
_DOES = re.compile(
    r"(?:who|and [A-Z]\w+|(?:is|are|was|were) (?:\w+ )?\w+ing|(?:is|was) (?:at|in|on|by|alone|busy|asleep)"
    r"|\w+ed (?:an?|the|his|her|their)"
    r"|\w+[^s\W]s (?:an?|the|his|her|their|some|up|down|out|at|for|to|into|over|through))\b|\w+[^s\W]s$"
)
_KOREAN_SUBJECT = re.compile(r"(?:^|(?<= ))([가-힣]{2,4}?)(?:이?[가는]|[이은]|,) ")
_KOREAN_DOING = re.compile(r"(?:[가-힣]다|고 있다|는 중(?:이다)?)$")
_KOREAN_STILL = re.compile(
    r"(?:(?<!고 )있다|없다|이다|보인다|난다|든다|진다|[았었렸였졌났찼]다|가득했다"
    r"|(?:덮|채우|메우|가리|두르|둘러싸|차지하|비추|받치|막|이루|나누)고 있다|덮는다|채운다|메운다|가린다|비춘다)$"
)
_FINAL_N = 4  # the place of ㄴ among the endings of a Hangul syllable
_KOREAN_POSE = re.compile(r"(?:앉아|누워|엎드려|잠들어) ?있다$|는 중(?:이다)?$")
_KOREAN_DOER = re.compile(r"[을를] [가-힣]+(?: 있)?는 ([가-힣]{2,4})$")  # 그물을 깁는 민수


def is_about_someone(sentence: str, names: Names) -> bool:
    if any(breach.rule == "person" for breach in breaches(sentence, "set", names)):
        return True
    return _is_english_action(sentence, names) or _is_korean_action(sentence)


def may_be_name(word: str, names: Names) -> bool:
    """For a word that is capitalised."""
    key = word.lower()
    if "-" in key and key.partition("-")[0] in english.ADJECTIVES | english.THINGS:
        return False  # Blue-white, but not Ji-ho
    is_known = key in names.distinct or key in names.ambiguous
    return is_known or not (names.usage.is_ordinary(key) or noun_for(key) or key.endswith(("ly", "ing", "ed")))


def _is_english_action(sentence: str, names: Names) -> bool:
    match = _OPENING.match(sentence)
    if not match or not may_be_name(match[1], names):
        return False
    rest = match[2]
    if _OF_SCENERY.match(rest) or rest.partition(" ")[0] in english.THINGS:  # "Formica tables by the door"
        return False
    verb = rest.partition(" ")[0]
    return bool(_DOES.match(rest)) or (verb.endswith("s") and verb in english.VERBS and not match[1].endswith("s"))


def _is_korean_action(sentence: str) -> bool:
    if doer := _KOREAN_DOER.search(sentence):
        return not _is_thing(doer[1])
    if _KOREAN_POSE.search(sentence):
        return True
    if not _KOREAN_DOING.search(sentence) or _KOREAN_STILL.search(sentence):
        return False
    subjects = _KOREAN_SUBJECT.findall(sentence)
    # An adjective ends in 다 too, but only a verb in ㄴ다, 했다 or 고 있다.
    is_verb = sentence.endswith(("고 있다", "했다")) or (ord(sentence[-2]) - ord("가")) % 28 == _FINAL_N
    return is_verb and not (subjects and all(map(_is_thing, subjects)))


def _is_thing(word: str) -> bool:
    return korean.is_thing(word) or korean_head(word)[1] is not None
