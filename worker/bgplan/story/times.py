"""The time of day that a scene heading states, in English or Korean."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from bgplan.messages.documents import Time
from bgplan.wording.words import normalised

Stated = Time | Literal["same"]

_LONGEST_HEADING = 300  # characters read from each end; what is longer is not a heading

# Tried in this order, so that "late evening" is not dusk and "early morning" is not day.
_WORDS: dict[Time, str] = {
    "night": r"night(?: ?time)?|nite|midnight|tonight|overnight|late evening|after dark|(?:wee|small) hours"
    r"|(?:한|깊은|늦은|오|오늘|그날|어젯|지난|다음날|간|달)?밤(?:중|늦게|새)?"
    r"|심야|야간|자정|야밤|늦은 ?저녁|저녁 ?늦게|깊은 ?새벽",
    "dawn": r"(?:pre ?)?dawn|sun ?rise|sun ?up|daybreak|first light|early morning|morning twilight"
    r"|(?:이른|꼭두|신|첫|어스름|다음날)?새벽(?: ?녘)?|여명|일출"
    r"|동 ?틀 ?(?:녘|무렵|때)|해 ?뜰 ?(?:녘|무렵|때)|이른 ?아침",
    "dusk": r"dusk|sun ?set|sun ?down|twilight|evening|nightfall|(?:magic|golden|blue) hour|dinner ?time|supper ?time"
    r"|(?:초|이른|그날|다음날)?저녁(?:때|녘|나절|무렵|노을)?|해 ?질 ?(?:녘|무렵|때|녁)"
    r"|황혼|석양|노을|일몰|땅거미|해거름|어스름|저물 ?(?:녘|무렵)",
    "day": r"day(?: ?time|light)?|morning|(?:after|fore)?noon|midday|lunch ?time"
    r"|(?:한|대|그날|다음날)?낮|(?:늦은|그날|다음날)?(?:아침|오전|오후)(?:나절)?|정오|주간|점심(?:때| ?시간)?",
}
_SAME = (
    r"continu?ous(?:ly)?|continued|continuing|continuation|cont'?d?|later|same|simultaneous(?:ly)?|meanwhile|intercut"
    r"|(?:moments?|seconds?|minutes?|shortly|soon|immediately|right|just) (?:after(?:wards?)?|before|earlier)"
    r"|that moment|as before"
    r"|계속|연속|연결|이어서|이어짐|직후|동시|동시각|동시간대?|(?:같은|그|동) ?(?:시각|시간|때)"
    r"|(?:잠시|조금|얼마|한참|\d*분|\d*시간) ?(?:후|뒤)|시간 ?경과"
)
# Words that may stand beside a time without making it part of a place's name.
_FILLER = (
    r"the|a|an|that|this|next|following|previous|another|one|two|three|four|five|ten|few|several|some|very|early|late"
    r"|mid|middle|dead|of|at|in|on|to|into|and|toward|towards|just|almost|nearly|near|about|around|before|after|still"
    r"|earlier|time|action|little|bit|while|short|much|moments?|seconds?|minutes?|hours?|half|present|flashback"
    r"|moving|establishing|rainy|stormy|snowy|sunny|foggy|dark|bright|broad|high|spring|summer|autumn|fall|winter"
    r"|(?:mon|tues|wednes|thurs|fri|satur|sun)day|\d+(?:s|년|분|일)?|다음|다음날|그날|날|이튿날|이른|늦은|깊은|무렵|경|쯤|몇"
    r"|현재|과거|회상|실내|실외|봄|여름|가을|겨울"
)
_KOREAN_ENDING = r"(?:에서|에|경|쯤|까지|부터)?"
_LETTERS: dict[str, Time] = {"d": "day", "n": "night", "m": "day", "e": "dusk"}


def _word(pattern: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![^\W\d])(?:{pattern}){_KOREAN_ENDING}(?![\w'])")


_TIMES = {time: _word(pattern) for time, pattern in _WORDS.items()}
_ANY_TIME = "|".join(_WORDS.values())
_INHERITS = _word(_SAME)
_TIME_TALK = _word(f"{_ANY_TIME}|{_SAME}|{_FILLER}")
_AT_THE_END = re.compile(rf"(?<!\bof )(?<!\bthe )(?<!\w)(?:{_ANY_TIME}|continuous|later|계속|잠시 ?후)(?: \d+)?$")
_AT_THE_START = re.compile(rf"(?=[가-힣])(?:{_ANY_TIME})(?= )")
# Korean joins a time to its place, as in 밤바다 and 옥상새벽. But 밤 is also a chestnut, and 낮은 is "low".
_JOINED = re.compile(
    r"(?<![가-힣])(?:(?:이른|늦은|깊은)?(?:새벽|아침|저녁|한밤|한낮|대낮|심야|오전|오후|해질녘|해질무렵)"
    r"|(?:늦은|깊은)?밤(?!나무|[섬꽃밭톨색낮]|골(?!목)|빵(?!집)|송이|고개|고구마|가시|나들)|낮(?![은게고아춘추잠]))"
    r"|(?<=[가-힣])(?:새벽|아침|저녁|(?<![군알꿀생찐햇])밤|(?<![밤민])낮)(?![가-힣])"
)
# These say which day of the story it is, and its hour only if nothing else does.
_DATE = re.compile(
    r"\b(?:(?:same|next|that|following|previous|another|one|present|a) day(?! ?time)"
    r"|(?:day|night) (?:\d{1,3}|one|two|three|four|five|ten)\b(?! (?:\d\d|[ap] ?m)\b)"
    r"|day (?:after|before|later|earlier))\b"
)
_PLACE = re.compile(r"\b(?:int|ext)\b[./ ]*+(?!int\b|ext\b)([a-z]+) ?[-–—,(]")  # a club may be called TWILIGHT
_YEARS_LATER = re.compile(r"\b(?:years?|decades?) (?:later|after)|년 ?(?:후|뒤)")
_LONG_GAP = re.compile(
    rf"\b(?:days|weeks?|months?) (?:later|after)|(?:며칠|일|주|달|개월) ?(?:후|뒤)|{_YEARS_LATER.pattern}"
)
_SIDE_MARKS = re.compile(r"\b(?:i ?/ ?e|e ?/ ?i|int|ext)\b\.?")
_SEPARATORS = re.compile(
    r"\s-+|-+\s|--+|[–—―/|,;:()\[\]<>{}~·•→_*#]|\.(?!\w)|(?<=[\d가-힣])\.|(?<=[가-힣])-|\n"
    r"|(?<=[가-힣])(?<![동관]) (?=[dn]\W*$)"  # 거실 N, but 101동 D is an address
)
_CLOCK = re.compile(
    r"(?<![\w:#])(?:(?P<half>오전|오후|새벽|아침|낮|저녁|밤|am|pm) ?)?(?P<hour>\d{1,2})"
    r"(?:(?::[0-5]\d){0,2} ?(?P<m>[ap])\.?m\b|(?::[0-5]\d){1,2}(?!\d)"
    r"|시(?:경|쯤|반)?(?![가-힣])|[0-5]\d (?:hours|hrs)\b)"
)
_NUMBER = r"[a-z]{0,2}\d{1,4}(?:[-.]\d{1,2})?[a-z]{0,2}(?: ?pt\.? ?\d?)?"
_LEFT_MARGIN = re.compile(rf"[\s*]*({_NUMBER})\.?(?=\s)")
_RIGHT_MARGIN = re.compile(rf"(?:\s[(#]?{_NUMBER}[)#.]?){{1,2}}(?=(?:\s*\([^()]*\))?$)")
_NO_SCENE_NUMBER = re.compile(r"\W*(?:[dn]\d{1,2}|\d+(?:[ap]m|s)?)\W*")  # N3, 5PM, 1970s, DAY 3
_NOTE = re.compile(r"\[\[.*?\]\]")  # Fountain's, which are no part of the script
_KOREAN_NUMBER = re.compile(r"\W*(?:(?:s|scene|씬|신|장면) ?#? ?\d|#\s?\d|\d+(?:-\d+)?[.)]).*[가-힣]", re.DOTALL)
_VALUE = r"\]?\s*[:=]\s*(.*?)(?=\s[^\W\d]+ ?[:=]|[\n|;]|$)"
_TIME_FIELD = re.compile(rf"(?<!\w)(?:time(?: of day)?|tod|when|d(?:ay)? ?/ ?n(?:ight)?|시간대?|시각|때){_VALUE}")
_CAST_FIELD = re.compile(rf"(?<!\w)(?:characters?|cast|starring|props?|(?:등장 ?)?인물|출연|소품){_VALUE}")


@dataclass(frozen=True, slots=True)
class Reading:
    time: Stated  # "same" if the scene carries on from another
    is_plain: bool = False  # one time is stated, apart from the place's name
    is_date: bool = False  # it comes only from words for the story's day, such as PRESENT DAY


def read_time(heading: str) -> Reading:
    """What one heading says by itself."""
    text = plain_heading(heading)
    if field := _TIME_FIELD.search(text):
        reading = _read(field[1])
        if reading.time != "none":
            return reading
        if found := _time_in(field[1]):
            return Reading(found)
    return _read(_CAST_FIELD.sub("/", text))


def _read(text: str) -> Reading:
    parts = _parts(_SIDE_MARKS.sub("/", text))
    apart = [part for part in parts if is_time_phrase(part)]
    place = _PLACE.findall(text)[:1]
    undated = [_DATE.sub("", part) for part in apart if [part] != place]
    worded = _first(map(_time_in, undated))
    clock = _clock_time(text)
    # 새벽 runs from midnight to sunrise, so its hour decides.
    if found := (clock or worded if "새벽" in text else worded or clock):
        return Reading(found, is_plain=len({time for part in undated for time in _times_in(part)}) < 2)
    # A letter may be a ward's or a wing's, so the last counts, and E and M count least.
    letters = [part for part in reversed(apart) if _letter_time(part)]
    if lettered := [_letter_time(part) for part in letters if part[0] in "dn"]:
        return Reading(lettered[0] or "none", is_plain=len(set(lettered)) == 1)
    if found := _first(map(_time_in, apart[::-1])):
        return Reading(found, is_date=not any(re.search(r"(?:day|night) \d", part) for part in apart))
    if any(_INHERITS.search(part) for part in apart):
        return Reading("same")
    beside = _time_beside_place(parts)
    if beside == "none":
        return Reading(_first(map(_letter_time, letters)) or "none")
    return Reading(beside, is_date=bool(_DATE.search(text)))


def is_master_heading(heading: str) -> bool:
    """It has what opens a new scene: INT. or EXT., or in Korean a scene number."""
    text = _plain(heading)
    return bool(_SIDE_MARKS.search(text) or _KOREAN_NUMBER.match(text))


def is_long_after(heading: str, *, years_only: bool = False) -> bool:
    return bool((_YEARS_LATER if years_only else _LONG_GAP).search(_plain(heading)))


def plain_heading(heading: str) -> str:
    """In lower case, without notes, revision marks or the scene numbers in its margins."""
    text = _NOTE.sub(" ", _plain(heading)).rstrip("* \t\r\n")
    if left := _LEFT_MARGIN.match(text):
        is_repeated = text[left.end() :].rstrip(".").endswith(left[1])
        if is_repeated:
            return text[left.end() :].rstrip(".").removesuffix(left[1]).rstrip().removesuffix(left[1]).strip()
        if not _NO_SCENE_NUMBER.fullmatch(left[1]):
            text = text[left.end() :]
    right = _RIGHT_MARGIN.search(text)
    is_margin = right and not _NO_SCENE_NUMBER.fullmatch(right[0])
    return (text[: right.start()] + text[right.end() :] if right and is_margin else text).strip()


def is_time_phrase(part: str) -> bool:
    """Whether a lower-case part of a heading speaks of nothing but time."""
    return bool(_letter_time(part)) or not any(map(str.isalpha, _TIME_TALK.sub("", part)))


def _plain(heading: str) -> str:
    if len(heading) > 2 * _LONGEST_HEADING:
        heading = f"{heading[:_LONGEST_HEADING]} {heading[-_LONGEST_HEADING:]}"
    return normalised(heading).lower().replace("’", "'")


def _parts(text: str) -> list[str]:
    parts = (" ".join(re.findall(r"[\w']+", part)) for part in _SEPARATORS.split(text))
    return [part for part in parts if part]


def _first(times: Iterable[Time | None]) -> Time | None:
    return next(filter(None, times), None)


def _letter_time(part: str) -> Time | None:
    """Shooting scripts write (N) or /D, sometimes with the story day's number."""
    return _LETTERS.get(part[0]) if re.fullmatch(r"[dn]\d{0,2}|[me]", part) else None


def _time_in(part: str) -> Time | None:
    """The first time named, since "day to night" opens by day."""
    return _first(_times_in(part))


def _times_in(part: str) -> list[Time]:
    """In order. The "evening" of "late evening" is no second time."""
    found = [(match.start(), -match.end(), time) for time, words in _TIMES.items() if (match := words.search(part))]
    times, reached = [], 0
    for start, negated_end, time in sorted(found):
        if start >= reached:
            times.append(time)
            reached = -negated_end
    return times


def _time_beside_place(parts: list[str]) -> Stated:
    """KITCHEN NIGHT and 밤 골목 have no separator. English puts no time first: that is NIGHT CLUB."""
    for part in reversed(parts):
        if _LONG_GAP.search(part):
            continue
        if match := _AT_THE_END.search(part) or _AT_THE_START.match(part):
            return _time_in(match[0]) or "same"
    return _first(_time_in(match[0]) for part in parts for match in _JOINED.finditer(part)) or "none"


def _clock_time(text: str) -> Time | None:
    match = _CLOCK.search(text)
    if not match or (hour := int(match["hour"])) > 24:
        return None
    half = match["half"] or f"{match['m']}m"
    if half == "밤":
        return "night"
    if half in ("pm", "오후", "저녁") or (half == "낮" and hour < 7):
        hour = hour % 12 + 12
    elif half in ("am", "오전", "새벽"):
        hour %= 12
    if 4 <= hour < 7:
        return "dawn"
    if 7 <= hour < 18:
        return "day"
    return "dusk" if 18 <= hour < 20 else "night"
