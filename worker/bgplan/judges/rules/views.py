"""What a shot shows, from the camera words in its description."""

import re
from collections.abc import Sequence

from bgplan.judges.rules.facing import is_reverse
from bgplan.judges.rules.people import may_be_name
from bgplan.judges.rules.prose import sentences, stems
from bgplan.judges.rules.survey import Survey
from bgplan.judges.rules.things import things_in
from bgplan.judges.rules.vocabulary import plain
from bgplan.story.ids import ShotId
from bgplan.story.index import StoryShot
from bgplan.story.states import ShotSize, View
from bgplan.wording import english, korean

_CLOSE = re.compile(
    r"\b(?:close[ -]?ups?|close (?:on|shot|view)|closer(?: on|[:.,])|e?cu|tight(?:er)? (?:on|shot)|detail (?:of|shot)"
    r"|fills? the (?:frame|screen)|insert(?= ?[:.,–—-]| of| shot| on)|macro|(?:zoom|punch)(?:s|es|ing)? in|push[ -]in)"
    r"(?!\w)|^(?:close|insert|detail|tight(?:er)?)\b"
    r"|클로즈 ?업|인서트|접사|줌 ?인|확대(?!경)|타이트|화면(?:을|에)? ?가득|만 크게|[을를] 크게(?:[.,]|$)|크게 잡"
    r"|바짝(?:[.,]| 당)|(?<![a-z])c\.u"
)
_WIDE = re.compile(
    r"\b(?:wide|establishing|aerial|(?:long|full|master) shot|bird'?s[ -]eye|high angle|e?ws)\b"
    r"|전경|부감|와이드|(?:풀|롱|마스터) ?[숏샷]|(?<![a-z])[fl]\.s"
)
_ANOTHER_VIEW = re.compile(
    r"\b(?:reverse|opposite|later|afterwards?|after(?= (?:an?|the|s?he|they)\b|[,.])|pov|pulls? (?:back|out)"
    r"|wide (?:shot|on))\b|맞은편|반대[편쪽]|시점|(?:잠시|[간난된진]) ?(?:후|뒤)"
)
_SAME_VIEW = re.compile(
    r"\b(?:same (?:moment|angle|shot)|closer|tighter|(?:push|zoom|punch)\w*[ -]in)\b|같은 순간|줌 ?인"
)
# Whoever the camera looks past has their back to it.
_LOOKED_PAST = re.compile(r"\bover (?:\w+'s shoulder|the shoulder of \w+)|[가-힣]+ (?:어깨|등) ?너머")
_WORD = re.compile(r"[^\W_]+(?:'s\b)?|[.,;]")
_KOREAN_IDLE = frozenset(["얼굴", "표정", "눈", "손", "사이의", "아래의", "너머의", "으로", "로", "숏", "샷"])
_CHARACTERS_READ = 600


def views_of(survey: Survey, shots: Sequence[StoryShot]) -> dict[ShotId, View]:
    """Word lists can't tell that nobody is in a shot, so each is taken to have people."""
    in_order, views = list(survey.story.shots.values()), {}
    for shot in shots:
        size = _size(shot)
        before = in_order[shot.position - 1] if shot.position else None
        zooms = before and before.scene is shot.scene and size == "close" and _is_detail_of(shot, before, survey)
        views[shot.id] = View(size, zoom_of=before.id if before and zooms else "")
    return views


def _text(shot: StoryShot) -> str:
    return plain(shot.description[:_CHARACTERS_READ])


def _size(shot: StoryShot) -> ShotSize:
    return "close" if _CLOSE.search(text := _text(shot)) else "wide" if _WIDE.search(text) else "medium"


def _is_detail_of(shot: StoryShot, before: StoryShot, survey: Survey) -> bool:
    """A close-up enlarges the shot before only if its subject is in that shot."""
    text = _text(shot)
    if _ANOTHER_VIEW.search(text) or is_reverse(text):
        return False
    seen = set(stems(_LOOKED_PAST.sub(" ", _text(before))))
    if korean.is_korean(text):
        return _is_korean_detail(text, seen, _size(before) == "wide")
    subject = _subject(text)
    capitalised = re.findall(r"\b[A-Z][A-Za-z]+", shot.description[:_CHARACTERS_READ])
    people = survey.cast | {word.lower() for word in capitalised if may_be_name(word, survey.names)}
    if person := next((word for word in subject if word in people or word in english.PERSONS), None):
        return person in seen
    is_shown = not seen.isdisjoint(subject)
    # A wide shot shows every thing, but perhaps not the owner of "her eyes".
    is_in_view = _size(before) == "wide" and not re.search(r"\b(?:face|eyes)\b", text)
    return is_shown or is_in_view or bool(_SAME_VIEW.search(text))


def _is_korean_detail(text: str, seen: set[str], is_wide: bool) -> bool:
    """Korean puts its subject last, unless a particle marks an owner or a doer. Any unknown word may be a name."""
    said = _CLOSE.sub(" ", next((sentence for sentence in sentences(text) if _CLOSE.search(sentence)), text))
    words = [word for word in _WORD.findall(said) if word[0].isalnum() and word not in _KOREAN_IDLE]
    marked = next((word for word in words if len(word) > 2 and word.endswith(("의", "가", "은"))), None)
    subject = marked or " ".join(words[-2:])
    is_thing = any(korean.is_thing(word) or things_in(word) for word in subject.split()[-1:])
    return not seen.isdisjoint(stems(subject)) or (is_wide and is_thing) or bool(_SAME_VIEW.search(text))


def _subject(text: str) -> list[str]:
    """The first phrase after the camera words, or else before them."""
    close = _CLOSE.search(text)
    assert close, "only a close shot has a subject"
    words: list[str] = []
    for word in [*_WORD.findall(text[close.end() :]), ".", *_WORD.findall(text[: close.start()])]:
        if word[0].isalnum() and word not in english.FUNCTION_WORDS and not (words and word.endswith("ing")):
            words.append(word.removesuffix("'s"))
        elif words and word != "of":
            break
    return words
