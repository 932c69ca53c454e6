"""A season as its page shows it: the sets by episode, the lasting changes, and the bill."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

from bgplan.memory.library import Library
from bgplan.messages.arrangement import Side
from bgplan.messages.documents import Time
from bgplan.messages.plan import PlanChange
from bgplan.planning.answers import KnownSets
from bgplan.review.backdrops import conditions_of
from bgplan.review.gallery import Gallery, Picture
from bgplan.review.language import Words
from bgplan.review.naming import building_name, room_name, set_titles, shared_name, state_name
from bgplan.review.rendering import address
from bgplan.review.site.records import Extract
from bgplan.store.overview import EpisodeStatus
from bgplan.story.ids import Fingerprint, SetId

COLUMNS = 6  # episodes side by side


@dataclass(frozen=True, slots=True)
class Series:
    """What the pages about many episodes are written from."""

    statuses: Sequence[EpisodeStatus]  # all of the series, in story order
    extracts: Mapping[str, Extract]  # of the episodes that the page needs
    library: Library
    known: KnownSets
    gallery: Gallery
    words: Words

    def planned(self) -> Iterator[tuple[EpisodeStatus, Extract]]:
        return (
            (status, self.extracts[status.episode_id]) for status in self.statuses if status.episode_id in self.extracts
        )

    def titles(self, names: Collection[str]) -> dict[str, str]:
        sets = (known for name, known in self.known.sets.items() if name in names)
        return {str(name): title for name, title in set_titles(sets, self.words).items()}

    def picture(
        self, name: str, fingerprint: str | None, time: Time, side: Side | None, background: str | None = None
    ) -> Picture:
        """Of an image that shows this side of the set."""
        picture = self.gallery.picture(fingerprint, time, background=background, sketch=self._sketch(name, side))
        known = self.known.sets.get(SetId(name))
        return picture.of(known.design.look, known.indoor) if known else picture

    def _sketch(self, name: str, side: Side | None) -> str | None:
        known = self.known.sets.get(SetId(name))
        if not (known and known.indoor and known.design.arrangement):
            return None
        return address("sketch", series=self.library.series, set=name, side=side or "front")


@dataclass(frozen=True, slots=True)
class Cell:
    status: EpisodeStatus
    picture: Picture
    name: str  # of the state that the picture shows
    is_changed: bool
    is_reused: bool


@dataclass(frozen=True, slots=True)
class Row:
    set_id: str
    title: str
    indoor: bool
    shots: int
    cells: list[Cell | None]


@dataclass(frozen=True, slots=True)
class BuildingRows:
    name: str
    shot_count: int
    rows: list[Row]


@dataclass(frozen=True, slots=True)
class ChangeTold:
    status: EpisodeStatus
    told: PlanChange
    title: str  # its set's
    is_ended: bool


@dataclass(frozen=True, slots=True)
class EpisodeLine:
    status: EpisodeStatus
    shots: int
    reused: int
    to_pay: int  # an image that several episodes show counts for the first


@dataclass(frozen=True, slots=True)
class Season:
    series: str
    number: int
    numbers: list[int]  # of all the series' seasons
    episodes: list[EpisodeLine]
    pages: list[tuple[int, int]]  # each one's first and last episode
    columns: Sequence[EpisodeStatus]
    buildings: list[BuildingRows]
    changes: list[ChangeTold]
    parts: dict[str, int]
    set_count: int

    @property
    def to_pay(self) -> int:
        return sum(line.to_pay for line in self.episodes)

    @property
    def saved(self) -> int:
        return sum(line.reused for line in self.episodes)

    @property
    def shot_count(self) -> int:
        return sum(line.shots for line in self.episodes)


def season_number(status: EpisodeStatus) -> int:
    return status.position.season if status.position else 1


def episode_number(status: EpisodeStatus) -> int:
    return status.position.episode if status.position else 1


def season_of(series: Series, number: int, start: int, has_images: bool) -> Season:
    """`start` is an episode that is to be among the columns."""
    statuses = [status for status in series.statuses if season_number(status) == number]
    pages = [statuses[first : first + COLUMNS] for first in range(0, len(statuses), COLUMNS)]
    columns = next((page for page in pages if episode_number(page[-1]) >= start), pages[-1])
    titles = series.titles({planned.id for extract in series.extracts.values() for planned in extract.sets})
    lines, parts = _bill(series, statuses, has_images)
    return Season(
        series=statuses[0].series or "",
        number=number,
        numbers=sorted(set(map(season_number, series.statuses))),
        episodes=lines,
        pages=[(episode_number(page[0]), episode_number(page[-1])) for page in pages],
        columns=columns,
        buildings=list(_buildings(series, columns, titles)),
        changes=[change for change in changes_told(series, titles) if change.told.lasting or change.told.ends],
        parts=parts,
        set_count=len({name for extract in series.extracts.values() for name in extract.shots if name}),
    )


def changes_told(series: Series, titles: Mapping[str, str]) -> list[ChangeTold]:
    instalments = series.library.instalments.values()
    ended: set[str] = {name for instalment in instalments for change in instalment.changes for name in change.ends}
    ended.update(name for extract in series.extracts.values() for change in extract.changes for name in change.ends)
    return [
        ChangeTold(status, change, titles[change.set_id], change.id in ended)
        for status, extract in series.planned()
        for change in extract.changes
        if change.set_id in titles
    ]


def cell_of(series: Series, status: EpisodeStatus, name: str) -> Cell | None:
    """The set's busiest background in the episode, or its first shot if it has none."""
    extract = series.extracts.get(status.episode_id)
    if extract is None or name not in extract.shots:
        return None
    shot, drawn = extract.shots[name][0], extract.backgrounds.get(name, [])
    side, background = shot.side, next(iter(shot.inherits), None)
    if drawn:
        entry, job = max(drawn, key=lambda pair: len(pair[0].shot_ids))
        shot = next((other for other in extract.shots[name] if other.id in entry.shot_ids), shot)
        side, background = entry.side, job.fingerprint
    leading = background if drawn else shot.fingerprint
    picture = series.picture(name, leading, shot.time, side, background)
    image = series.library.images.get(Fingerprint(background or ""))
    return Cell(
        status,
        picture,
        state_name(shot.time, conditions_of(series.library, background, shot.state, shot.time), series.words),
        is_changed=any(change.set_id == name and (change.lasting or change.ends) for change in extract.changes),
        is_reused=image is not None and image.episode_id != status.episode_id,
    )


def _bill(
    series: Series, statuses: Sequence[EpisodeStatus], has_images: bool
) -> tuple[list[EpisodeLine], dict[str, int]]:
    """Without an image store, what an episode of another season first asked for counts as that season's."""
    own, finished = {status.episode_id for status in statuses}, series.gallery.finished
    elsewhere = {str(name) for name, image in series.library.images.items() if image.episode_id not in own}
    seen: set[str] = set()
    lines, parts = [], Counter[str]()
    for status in statuses:
        extract = series.extracts.get(status.episode_id)
        images, paid = (extract.images, extract.paid) if extract else (frozenset[str](), frozenset[str]())
        first = images - seen
        done = first.intersection(finished if has_images else elsewhere)
        to_pay = len((first - done) & paid)
        parts.update({"unrendered" if has_images else "new": to_pay, "free": len(first - done) - to_pay})
        parts["finished" if has_images else "reused"] += len(done)
        shots = sum(map(len, extract.shots.values())) if extract else 0
        lines.append(EpisodeLine(status, shots, len(paid & seen | paid & elsewhere), to_pay))
        seen |= images
    return lines, dict(+parts)


def _buildings(series: Series, columns: Sequence[EpisodeStatus], titles: Mapping[str, str]) -> Iterator[BuildingRows]:
    """Those of several rooms first, and then the busiest first."""
    shots = Counter[str]()
    for extract in filter(None, (series.extracts.get(status.episode_id) for status in columns)):
        shots.update({name: len(jobs) for name, jobs in extract.shots.items() if name in titles})
    building_of = {name: series.known.sets[SetId(name)].building for name in shots}
    ordered = sorted(shots, key=lambda name: (building_of[name], -shots[name]))
    buildings = [list(names) for _, names in groupby(ordered, building_of.__getitem__)]
    for names in sorted(buildings, key=lambda names: (len(names) == 1, -sum(shots[name] for name in names))):
        rooms = [titles[name] for name in names]
        shared = shared_name(rooms)
        rows = [
            Row(
                name,
                room_name(titles[name], shared),
                series.known.sets[SetId(name)].indoor,
                shots[name],
                [cell_of(series, status, name) for status in columns],
            )
            for name in names
        ]
        yield BuildingRows(building_name(rooms, series.words), sum(shots[name] for name in names), rows)
