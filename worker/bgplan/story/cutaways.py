"""What a heading says of its scene's place in the story: a flashback, a dream, an insert, or the return from one."""

import re
from dataclasses import dataclass
from typing import Literal

from bgplan.story.times import plain_heading

Cutaway = Literal["flashback", "imagined"]
YEARS_EARLIER = "years earlier"

_BREAK = r"(?:^|$|[-–—/|,;:.()\[\]<>#\n])"
_AWAY = r"(?:flash[ -]?(?:back|forward)s?|(?:day)?dream|nightmare|fantasy|hallucination|vision|memory)"
_KOREAN_AWAY = r"(?:회상|플래[시쉬] ?백|과거|꿈|악몽|상상|환상|환각)"
_YEARS_AGO = re.compile(r"\b(?:years?|decades?) (?:ago|earlier|before)|년 ?전(?![가-힣])|(?:어린|학창|젊은) ?시절")
_FLASHBACK = re.compile(
    r"\bflash[ -]?back|\(f\.?b\.?\)|\b(?:hours?|days?|nights?|weeks?|months?) (?:ago|earlier)|\bearlier that\b"
    rf"|{_BREAK} ?(?:\w+'s )?memory(?: sequence)? ?{_BREAK}"
    r"|(?<![가-힣])(?:과거)?회상|플래[시쉬] ?백|(?<![가-힣])과거(?![가-힣]| ?시험)"
    r"|(?:며칠|(?:\d|몇|한|두|세|일) ?(?:시간|일|주일?|달|개월)) ?전(?![가-힣])"
)
# A club may be called FANTASY, so the word must stand alone, or be someone's.
_IMAGINED = re.compile(
    rf"(?:{_BREAK}|'s|\b(?:day|night|begin|start|in an?)) ?"
    rf"(?:(?:day)?dream|nightmare|fantasy|hallucination|vision|imagined|imagination)(?: begins| starts)? ?{_BREAK}"
    r"|\b(?:dream|nightmare|fantasy) sequence|\bflash[ -]?forward"
    r"|(?<![가-힣])(?:꿈|악몽|상상|환상|환각) ?속?(?![가-힣])"
)
_OPENS = re.compile(rf"\b(?:begin|start)(?: of)? {_AWAY}|{_AWAY} (?:begins|starts)|{_KOREAN_AWAY} ?시작")
_CLOSES = re.compile(
    rf"\b(?:end|out)(?: of)?(?: the)? {_AWAY}|{_AWAY}(?: sequence)? (?:ends?|over)\b"
    r"|\b(?:back|returns?) (?:to|in) (?:the )?(?:present|reality|real time)"
    rf"|{_KOREAN_AWAY} ?(?:끝|종료|에서 ?(?:깨|돌아))|다시 ?현[재실]|현[재실]로"
)
_PRESENT = re.compile(
    rf"\bpresent[ -](?:day|time)\b|(?:{_BREAK}|\b(?:the|day|night)) ?(?:present|reality) ?{_BREAK}"
    r"|(?<![가-힣])현[재실](?![가-힣])"
)
_RESUMES = re.compile(
    rf"{_BREAK} ?(?:(?:back|returns?) (?:to|on|in|with|at)|resum(?:e|es|ed|ing))\b|(?<![가-힣])다시(?![가-힣])"
)
_INSERT = re.compile(
    rf"{_BREAK} ?(?:inserts?|cutaway|(?:title|intertitle)(?: card)?|super|on (?:the )?(?:tv|screen|monitor))"
    rf"(?: shot)? ?{_BREAK}|^insert\b|인서트|(?<![가-힣])자막(?![가-힣])|\bins\."
)
_OMITTED = re.compile(
    rf"(?:{_BREAK}|\d|\bscenes?) ?(?:omit(?:ted)?|deleted|(?:[씬신] ?|장면 ?)?(?:삭제|생략|결번)됨?) ?{_BREAK}"
)
_YEAR = re.compile(
    r"(?:[(,/–—-]|\d\.|[가-힣]|^(?=\d{4}년)) ?(1[0-9]\d\d|2[01]\d\d)(?:s|년대?)?(?![\w:]| ?(?:hours|hrs))"
)


@dataclass(frozen=True, slots=True)
class Marks:
    cutaway: Cutaway | None
    era: str  # a year, YEARS_EARLIER, or nothing
    opens: bool  # BEGIN FLASHBACK: the cutaway lasts until a heading ends it
    is_present: bool  # PRESENT DAY, END OF DREAM
    resumes: bool  # BACK TO SCENE, END OF DREAM
    is_aside: bool  # an insert or a struck scene, which the story's clock passes over


def marks_in(heading: str) -> Marks:
    text = plain_heading(heading)
    closes = bool(_CLOSES.search(text))
    is_present = closes or bool(_PRESENT.search(text))
    is_long_ago = not is_present and bool(_YEARS_AGO.search(text))
    cutaway: Cutaway | None = None
    if is_long_ago or (not is_present and _FLASHBACK.search(text)):
        cutaway = "flashback"
    elif not closes and _IMAGINED.search(text):
        cutaway = "imagined"
    year = _YEAR.search(text)
    return Marks(
        cutaway,
        era=year[1] if year else YEARS_EARLIER if is_long_ago else "",
        opens=bool(cutaway and _OPENS.search(text)),
        is_present=is_present and not cutaway,
        resumes=closes or bool(_RESUMES.search(text)),
        is_aside=bool(_INSERT.search(text) or _OMITTED.search(text)),
    )
