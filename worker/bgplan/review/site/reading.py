"""The routes that show things."""

import asyncio
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from bgplan.memory.library import key_of_series
from bgplan.memory.stored import Unreadable
from bgplan.messages.arrangement import SIDES
from bgplan.messages.field_types import clean_id
from bgplan.review.floor_plans import sketch_of
from bgplan.review.gallery import Gallery, Picture, thumbnail
from bgplan.review.outline import outline_of
from bgplan.review.page import episode_values, fingerprints_in
from bgplan.review.site.context import Declined, page, site_of, words_for
from bgplan.review.site.season import Series, cell_of, season_number, season_of
from bgplan.review.site.set_page import set_page_of
from bgplan.store.overview import EpisodeStatus
from bgplan.story.ids import SetId
from bgplan.story.index import Story

_COVER_PICTURES = 4
_MOST_COVERS = 12  # each takes its series' library


@dataclass(frozen=True, slots=True)
class ShelvedSeason:
    series: str
    number: int
    episodes: list[EpisodeStatus]
    cover: list[Picture]


@dataclass(frozen=True, slots=True)
class OnSite:
    status: EpisodeStatus
    earlier: EpisodeStatus | None
    later: EpisodeStatus | None


async def health(_: Request) -> Response:
    return PlainTextResponse("ok")


async def home(request: Request) -> Response:
    statuses = await site_of(request).records.store.overview()
    in_series = (status for status in statuses if status.series and status.position)
    grouped = [list(some) for _, some in groupby(in_series, lambda status: (status.series, season_number(status)))]
    grouped.sort(key=_last_planned, reverse=True)
    seasons = [
        ShelvedSeason(
            some[0].series or "",
            season_number(some[0]),
            some,
            await _cover(request, some) if rank < _MOST_COVERS else [],
        )
        for rank, some in enumerate(grouped)
    ]
    lone = sorted(
        (status for status in statuses if not status.series), key=lambda status: _last_planned([status]), reverse=True
    )
    troubled = [status for status in statuses if status.refusal or status.out_of_date or status.activity]
    return await asyncio.to_thread(page, request, "home.html", seasons=seasons, lone=lone, troubled=troubled)


async def season(request: Request) -> Response:
    site, key = site_of(request), key_of_series(_id(request, "series"))
    statuses = [status for status in await site.records.store.overview(key) if status.position]
    number = _number(request, "season", season_number(statuses[0]) if statuses else 1)
    if not (own := [status for status in statuses if season_number(status) == number]):
        raise Declined(404, "not_found")
    series, has_images = await _series(request, statuses, own), site.records.images is not None
    shown = await asyncio.to_thread(season_of, series, number, _number(request, "start", 1), has_images)
    values = {"season": shown, "series": key, "has_images": has_images, "price": site.price}
    return await asyncio.to_thread(lambda: page(request, "season.html", 200, **values))


async def one_set(request: Request) -> Response:
    records, key, name = site_of(request).records, _series_key(request), SetId(_id(request, "id"))
    statuses, (library, _) = await records.store.overview(key), await records.known(key)
    showing = {episode for episode, instalment in library.instalments.items() if name in instalment.sets}
    own = [status for status in statuses if status.episode_id in showing]
    series = await _series(request, statuses, own, [name]) if own else None
    if series is None or (shown := await asyncio.to_thread(set_page_of, series, name)) is None:
        raise Declined(404, "not_found")
    values = {"shown": shown, "series": key, "gallery": series.gallery, "takes_uploads": records.images is not None}
    return await asyncio.to_thread(lambda: page(request, "set.html", 200, **values))


async def episode(request: Request) -> Response:
    site, name, words = site_of(request), _id(request, "id"), words_for(request)
    planned = await site.records.planned(name)
    statuses = await site.records.store.overview(planned.latest.memory.series if planned else None)
    position = next((number for number, status in enumerate(statuses) if status.episode_id == name), None)
    if position is None:
        raise Declined(404, "not_found")
    status = statuses[position]
    if planned is None:
        return page(request, "message.html", code="no_text" if status.request_id else "no_plan", status=status)
    plan, (library, known) = planned.latest.plan, await site.records.known(status.series_key)
    finished = await site.records.finished(fingerprints_in(plan))
    earlier, later = statuses[position - 1] if position else None, next(iter(statuses[position + 1 :]), None)

    def written() -> Response:
        outline, has_images = outline_of(Story(planned.episode), plan, library, words), site.records.images is not None
        return page(
            request,
            "episode/page.html",
            series=status.series_key,
            on_site=OnSite(status, earlier, later),
            takes_uploads=has_images,
            price=site.price,
            **episode_values(outline, known, words, Gallery(finished), finished if has_images else None),
        )

    return await asyncio.to_thread(written)


async def sketch(request: Request) -> Response:
    _, known = await site_of(request).records.known(_series_key(request))
    side = next((side for side in SIDES if side == request.query_params.get("side")), None)
    if not (side and (svg := await asyncio.to_thread(sketch_of, known, SetId(_id(request, "set")), side))):
        raise Declined(404, "not_found")
    return Response(svg, media_type="image/svg+xml")


async def image(request: Request) -> Response:
    images = site_of(request).records.images
    found = await asyncio.to_thread(images.read, request.path_params["fingerprint"]) if images else None
    if is_small := "small" in request.query_params:
        found = found and await asyncio.to_thread(thumbnail, found)
    if not found:
        raise Declined(404, "not_found")
    headers = {"Cache-Control": "private, max-age=86400"}  # A fingerprint names one picture.
    return Response(found, headers=headers, media_type="image/jpeg" if is_small else "image/png")


async def _series(
    request: Request, statuses: Sequence[EpisodeStatus], read: Iterable[EpisodeStatus], sets: Collection[str] = ()
) -> Series:
    """With the plans of `read`. If `sets` are given, the image store is asked only about their pictures."""
    records = site_of(request).records
    (library, known), extracts = await records.known(statuses[0].series_key), await records.extracts(read)
    wanted: set[str] = set()
    for extract in extracts.values():
        shots = [job for name in sets or extract.shots for job in extract.shots.get(name, ())]
        wanted.update(image for job in shots for image in job.inherits)
        backgrounds = (job for name in sets for _, job in extract.backgrounds.get(name, ()))
        wanted.update((job.fingerprint for job in (*shots, *backgrounds)) if sets else extract.images)
    return Series(statuses, extracts, library, known, Gallery(await records.finished(wanted)), words_for(request))


async def _cover(request: Request, statuses: list[EpisodeStatus]) -> list[Picture]:
    """The busiest sets of the season's first episode, those with a picture first."""
    first = [status for status in statuses if status.request_id][:1]
    try:
        series = await _series(request, statuses, first)
    except Unreadable:  # Its own pages say so, and the other series must still be listed.
        return []
    pictures = [
        cell.picture
        for status, extract in series.planned()
        for name in sorted(extract.shots, key=lambda name: -len(extract.shots[name]))
        if (cell := cell_of(series, status, name))
    ]
    return sorted(pictures, key=lambda picture: not picture.source)[:_COVER_PICTURES]


def _last_planned(statuses: Sequence[EpisodeStatus]) -> float:
    return max(status.kept_at.timestamp() if status.kept_at else 0 for status in statuses)


def _series_key(request: Request) -> str:
    kind, _, name = request.query_params.get("series", "").partition(":")
    return f"{_cleaned(kind)}:{_cleaned(name)}"


def _id(request: Request, name: str) -> str:
    return _cleaned(request.query_params.get(name, ""))


def _cleaned(given: str) -> str:
    """What can be no id must not reach the database: PostgreSQL fails on a NUL."""
    try:
        return clean_id(given)
    except ValueError:
        raise Declined(404, "not_found") from None


def _number(request: Request, name: str, default: int) -> int:
    try:
        return int(request.query_params.get(name, default))
    except ValueError:
        raise Declined(404, "not_found") from None
