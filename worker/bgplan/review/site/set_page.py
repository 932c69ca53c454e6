"""A set as its page shows it: its backgrounds, its sides, its changes, and every shot in it."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bgplan.messages.arrangement import SIDES, Side
from bgplan.messages.documents import ChainBackground
from bgplan.messages.plan import AssetJob, PlanSet, ShotJob
from bgplan.review.backdrops import conditions_of
from bgplan.review.floor_plans import annotated_plan, sketch_of
from bgplan.review.gallery import Picture
from bgplan.review.naming import room_name, shared_name, state_name
from bgplan.review.site.records import Extract
from bgplan.review.site.season import ChangeTold, Series, changes_told, season_number
from bgplan.store.overview import EpisodeStatus
from bgplan.story.ids import SetId

_MOST_ROOMS = 12  # of a larger building, the floor plan shows the set and the rooms that it leads to


@dataclass(frozen=True, slots=True)
class Appearance:
    status: EpisodeStatus
    planned: PlanSet
    backgrounds: list[str]  # their jobs, one for each image
    shots: list[tuple[ShotJob, Picture]]


@dataclass(frozen=True, slots=True)
class SetBackground:
    entry: ChainBackground  # of the first episode to show it, like the job
    job: AssetJob
    name: str
    picture: Picture
    episodes: list[EpisodeStatus]


@dataclass(frozen=True, slots=True)
class SetSide:
    name: Side
    picture: Picture
    shots: int


@dataclass(frozen=True, slots=True)
class SetPage:
    title: str
    building: str  # empty unless its rooms share a name
    room: str
    area: int | None
    labels: list[str]
    floor_plan: str | None
    sides: list[SetSide]
    backgrounds: list[SetBackground]
    changes: list[ChangeTold]
    appearances: list[Appearance]

    @property
    def shot_count(self) -> int:
        return sum(len(appearance.shots) for appearance in self.appearances)

    @property
    def spans_seasons(self) -> bool:
        return len({season_number(appearance.status) for appearance in self.appearances}) > 1


def set_page_of(series: Series, name: SetId) -> SetPage | None:
    """None if no episode's latest plan has the set."""
    appearances = list(_appearances(series, name))
    if not appearances or (known := series.known.sets.get(name)) is None:
        return None
    rooms = [other.id for other in series.known.sets.values() if other.building == known.building]
    titles, layout = series.titles(set(rooms)), series.known.buildings[known.building].layout
    shared, backgrounds = shared_name(list(titles.values())), _backgrounds(series, name)
    if len(rooms) > _MOST_ROOMS and name in layout:
        doors = [doorway.to for doorway in layout[name].doorways if doorway.to in titles]
        rooms = [name, *filter(None, doors[: _MOST_ROOMS - 1])]
    names = {room: room_name(titles[room], shared) for room in rooms}
    cameras = {name: {background.entry.side for background in backgrounds if background.entry.side}}
    return SetPage(
        title=titles[name],
        building=shared,
        room=room_name(titles[name], shared),
        area=layout[name].area if name in layout else None,
        labels=list(dict.fromkeys(label.text for label in known.labels)),
        floor_plan=annotated_plan(series.known, names, cameras, series.words) if name in layout else None,
        sides=list(_sides(series, name, appearances)),
        backgrounds=backgrounds,
        changes=changes_told(series, {name: titles[name]}),
        appearances=appearances,
    )


def _appearances(series: Series, name: str) -> Iterator[Appearance]:
    for status, extract in series.planned():
        if planned := next((entry for entry in extract.sets if entry.id == name), None):
            jobs = {job.fingerprint: job.id for _, job in extract.backgrounds.get(name, ())}
            yield Appearance(status, planned, list(jobs.values()), list(_shots(series, extract, name)))


def _shots(series: Series, extract: Extract, name: str) -> Iterator[tuple[ShotJob, Picture]]:
    behind = {shot: (entry, job) for entry, job in extract.backgrounds.get(name, ()) for shot in entry.shot_ids}
    for shot in extract.shots.get(name, ()):
        side, background = shot.side, next(iter(shot.inherits), None)
        if shot.id in behind and not shot.sketch:
            side, background = behind[shot.id][0].side, behind[shot.id][1].fingerprint
        yield shot, series.picture(name, shot.fingerprint, shot.time, side, background)


def _backgrounds(series: Series, name: str) -> list[SetBackground]:
    found: dict[str, SetBackground] = {}
    for status, extract in series.planned():
        for entry, job in extract.backgrounds.get(name, ()):
            if job.fingerprint not in found:
                conditions = conditions_of(series.library, job.fingerprint, "", entry.time)
                picture = series.picture(name, job.fingerprint, entry.time, entry.side)
                state = state_name(entry.time, conditions, series.words)
                found[job.fingerprint] = SetBackground(entry, job, state, picture, [])
            if status not in found[job.fingerprint].episodes[-1:]:
                found[job.fingerprint].episodes.append(status)
    return list(found.values())


def _sides(series: Series, name: SetId, appearances: Sequence[Appearance]) -> Iterator[SetSide]:
    facing = Counter(job.side for appearance in appearances for job, _ in appearance.shots)
    for side in SIDES:
        if sketch := sketch_of(series.known, name, side, labelled=True):
            yield SetSide(side, series.gallery.picture(None, sketch=sketch), facing[side])
