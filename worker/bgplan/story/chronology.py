"""When each scene plays. One that carries on takes the hour of the scene that it resumes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from bgplan.messages.documents import Time
from bgplan.story.cutaways import YEARS_EARLIER, Cutaway, Marks, marks_in
from bgplan.story.ids import LocationId
from bgplan.story.times import Reading, is_long_after, is_master_heading, read_time

_LONGEST_CUTAWAY = 8  # scenes, unless its first heading says that it begins
_MONTAGE = re.compile(r"montage|series of shots|몽타주", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Moment:
    time: Time = "none"
    is_guessed: bool = True
    cutaway: Cutaway | None = None
    era: str = ""  # a year or YEARS_EARLIER, if it is not the story's own


@dataclass(frozen=True, slots=True)
class _Scene:
    heading: str
    location: LocationId | None
    reading: Reading
    marks: Marks


@dataclass(frozen=True, slots=True)
class _Played:
    location: LocationId | None
    moment: Moment
    has_master: bool  # its heading, or that of the scene which it carries on, has INT., EXT. or a Korean scene number


def moments(scenes: Sequence[tuple[str, LocationId | None]]) -> list[Moment]:
    """One for each heading and its location, in story order."""
    read = [_Scene(heading, location, read_time(heading), marks_in(heading)) for heading, location in scenes]
    found: list[Moment] = []
    played: list[_Played] = []
    present: _Played | None = None
    follows_aside = False
    for scene in _with_spans(_with_eras(read)):
        resumed = _resumed(scene, played, present, follows_aside)
        found.append(moment := _moment(scene, resumed))
        is_blank = not scene.heading.strip() and scene.location is None
        follows_aside = is_blank or (scene.marks.is_aside and not scene.marks.resumes)
        if not follows_aside:
            has_master = is_master_heading(scene.heading) or bool(resumed and resumed.has_master)
            played.append(_Played(scene.location, moment, has_master))
            present = present if moment.cutaway else played[-1]
    return found


def _moment(scene: _Scene, resumed: _Played | None) -> Moment:
    reading, marks = scene.reading, scene.marks
    stated: Time = "none" if reading.time == "same" else reading.time
    if resumed is None:
        return Moment(stated, not reading.is_plain, marks.cutaway, marks.era)
    before = resumed.moment
    cutaway, era = (marks.cutaway, marks.era) if marks.cutaway else (before.cutaway, marks.era or before.era)
    if stated == "none" or (reading.is_date and (marks.is_present or marks.resumes)):
        return Moment(before.time, True, cutaway, era)
    return Moment(stated, not reading.is_plain, cutaway, era)


def _resumed(scene: _Scene, played: Sequence[_Played], present: _Played | None, follows_aside: bool) -> _Played | None:
    """The scene that this one carries on, if it does."""
    if not played:
        return None
    last, marks = played[-1], scene.marks
    is_away = last.moment.cutaway is not None
    if marks.cutaway:
        is_secondary = is_away and _is_secondary(scene, last)
        return last if scene.reading.time == "same" or is_secondary else None
    if marks.is_present and is_away:
        return present
    # Where the cutaway was, and the story was not, the cutaway goes on.
    stays_away = present is None or scene.location == last.location != present.location
    if marks.resumes and not marks.is_present and (is_away or follows_aside):
        return last if follows_aside and stays_away else present
    if marks.resumes:  # from a cutaway that no heading marked
        return _last_at(scene.location, played[-_LONGEST_CUTAWAY:]) or present
    if marks.is_aside and scene.reading.time in ("same", "none"):
        return last
    return _carried_on(scene, played, present, stays_away)


def _carried_on(scene: _Scene, played: Sequence[_Played], present: _Played | None, stays_away: bool) -> _Played | None:
    """For a heading that marks neither a cutaway nor a return."""
    last, is_timeless = played[-1], scene.reading.time == "none"
    is_back = bool(last.moment.cutaway and present and scene.location == present.location)
    if is_timeless and is_back and not stays_away and not is_long_after(scene.heading):
        return present
    if scene.reading.time != "same" and not _is_secondary(scene, last):
        return None
    if last.moment.cutaway:
        return last if stays_away or (is_timeless and not is_back) else present
    if last.moment.time == "none" and scene.location != last.location:
        return _last_at(scene.location, played[-2:]) or last
    return last


def _last_at(location: LocationId | None, played: Sequence[_Played]) -> _Played | None:
    here = (scene for scene in reversed(played) if scene.location == location and not scene.moment.cutaway)
    return next(here, None) if location else None


def _is_secondary(scene: _Scene, last: _Played) -> bool:
    """BEHIND THE COUNTER, after INT. SHOP - NIGHT, is a new angle in the same scene."""
    heading = scene.heading
    if scene.reading.time != "none" or is_master_heading(heading) or is_long_after(heading) or _MONTAGE.search(heading):
        return False
    return scene.location == last.location or (last.has_master and bool(heading.strip()))


def _with_eras(scenes: Sequence[_Scene]) -> list[_Scene]:
    """The story's own year is no era, and an earlier one is a flashback."""
    own = _own_year(scenes)

    def dated(marks: Marks) -> Marks:
        if marks.era in ("", YEARS_EARLIER):
            return marks
        if marks.era == own or marks.is_present:
            return replace(marks, era="")
        return marks if own and marks.era > own else replace(marks, cutaway=marks.cutaway or "flashback")

    return [replace(scene, marks=dated(scene.marks)) for scene in scenes]


def _own_year(scenes: Sequence[_Scene]) -> str:
    """The one that most headings carry, or else the opening's, unless that is a prologue."""
    years = [scene.marks.era if scene.marks.era.isdigit() and not scene.marks.cutaway else "" for scene in scenes]
    if not years or (commonest := Counter(years).most_common(1)[0][0]):
        return commonest if years else ""
    opening = next((number for number, scene in enumerate(scenes) if not scene.marks.is_aside or years[number]), 0)
    for scene, year in zip(scenes[opening + 1 :], years[opening + 1 :], strict=True):
        if scene.marks.is_present or year > years[opening] or is_long_after(scene.heading, years_only=True):
            return year if years[opening] else ""
        if scene.marks.cutaway or year not in ("", years[opening]):
            break
    return years[opening]


def _with_spans(scenes: list[_Scene]) -> list[_Scene]:
    """A heading that returns to the present shows that the scenes since the last cutaway were part of it."""
    spanned = list(scenes)
    start: int | None = None
    interrupted: LocationId | None = None
    for number, scene in enumerate(scenes):
        if scene.marks.cutaway:
            start = start if start is not None and scenes[start].marks.opens else number
        elif start is None:
            interrupted = interrupted if scene.marks.is_aside else scene.location
        elif scene.marks.is_present:
            first = scenes[start].marks
            for inside in range(start + 1, number):
                marks = scenes[inside].marks
                marks = replace(marks, cutaway=marks.cutaway or first.cutaway, era=marks.era or first.era)
                spanned[inside] = replace(scenes[inside], marks=marks)
            start, interrupted = None, scene.location
        elif not scenes[start].marks.opens and (scene.location == interrupted or number - start >= _LONGEST_CUTAWAY):
            start, interrupted = None, scene.location
    return spanned
