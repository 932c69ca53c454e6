"""The routes that the pages' script calls: forms, previews and uploads."""

import asyncio
from collections.abc import Sequence
from typing import Any, TypeVar, get_args

from pydantic import BaseModel, ValidationError
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from bgplan.hashing import digest
from bgplan.images import MAX_UPLOAD_BYTES, UploadRefused
from bgplan.logs import log
from bgplan.messages.arrangement import PASSAGES, SIDES, SPOTS, ThingKind
from bgplan.messages.field_types import Id
from bgplan.messages.limits import MAX_CORRECTIONS_BYTES
from bgplan.review.bill import money
from bgplan.review.floor_plans import corrected_sets, sketch_of
from bgplan.review.gallery import Gallery, image_address, svg_address
from bgplan.review.language import Words
from bgplan.review.outline import outline_of
from bgplan.review.page import EpisodePictures, fingerprints_in
from bgplan.review.rendering import rendered
from bgplan.review.site.context import Declined, Site, site_of, words_for
from bgplan.review.site.drafts import Draft, Entry, carried, correction_in, lasting_names, without_superseded
from bgplan.review.site.forms import Form, Upload
from bgplan.review.site.offers import ABOUT_A_LOCATION, ABOUT_A_TARGET, ABOUT_LOCATIONS, Desk, of_locations
from bgplan.review.site.preview import Cost, Preview, corrected, cost_of, preview_of
from bgplan.review.site.shot_offers import ABOUT_SHOTS, excerpt
from bgplan.review.site.tray import Line, lines_of
from bgplan.store.overview import EpisodeStatus
from bgplan.story.ids import SetId
from bgplan.story.index import Story

Sent = TypeVar("Sent", bound=BaseModel)

_MOST_BYTES = 3 * MAX_CORRECTIONS_BYTES
_FURNITURE = [kind for kind in get_args(ThingKind) if kind not in PASSAGES]
_FORM_TERMS = {"SPOTS": SPOTS, "PASSAGES": PASSAGES, "FURNITURE": _FURNITURE}


class FormWanted(BaseModel):
    draft: Draft
    episode: Id
    plan: str  # the request_id that the page shows
    offer: str
    on: list[str]
    chosen: str | None = None  # which of those, for a form that takes one


class CheckWanted(BaseModel):
    draft: Draft
    episode: Id
    sketched: str = ""  # a set to draw as the draft would leave it


async def form(request: Request) -> Response:
    records, words, wanted = site_of(request).records, words_for(request), await sent_as(FormWanted, request)
    planned = await records.planned(wanted.episode)
    if planned is None:
        raise Declined(404, "no_text")
    plan = planned.latest.plan
    if plan.request_id != wanted.plan:  # The button's ids may mean something else by now.
        raise Declined(409, "moved_on")
    library, known = await records.known(planned.latest.memory.series)
    gallery = Gallery(await records.finished(fingerprints_in(plan)), is_fragment=True)

    def written() -> str:
        followed = (carried(entry, planned.latest, library) for entry in wanted.draft.entries)
        drafted = [correction_in(entry, plan) for entry in followed if isinstance(entry, Entry)]
        outline = outline_of(Story(planned.episode), plan, library, words)
        desk = Desk(outline, EpisodePictures(outline, known, gallery), words, list(filter(None, drafted)))
        try:
            shown, subjects = _form_for(desk, wanted.offer, wanted.on, wanted.chosen or wanted.on[0])
        except LookupError:
            raise Declined(400, "bad_request") from None
        values = {"form": shown, "subjects": subjects, "chosen": wanted.chosen}
        return rendered("form.html", words.language, values | _FORM_TERMS)

    return JSONResponse({"html": await asyncio.to_thread(written), "names": lasting_names(planned.latest.memory)})


async def check(request: Request) -> Response:
    """One episode's part of a draft, which is quick enough to follow typing."""
    records, words, wanted = site_of(request).records, words_for(request), await sent_as(CheckWanted, request)
    if (planned := await records.planned(wanted.episode)) is None:
        raise Declined(404, "no_text")
    library = await records.store.library(planned.latest.memory.series)
    entries = [entry for entry in wanted.draft.entries if entry.episode_id == wanted.episode]
    after = await corrected(records, Preview(library), planned, entries)

    def written() -> dict[str, Any]:
        lines = lines_of(entries, planned, library, after, words)
        known = corrected_sets(after.library) if wanted.sketched else None
        sketches = {side: known and sketch_of(known, SetId(wanted.sketched), side, labelled=True) for side in SIDES}
        return {
            "entries": [line.entry.model_dump() for line in lines],
            "refusals": {
                line.entry.key: [{"field": each.field, "text": each.text} for each in line.refusals] for line in lines
            },
            "sketches": {side: svg_address(svg) for side, svg in sketches.items() if svg},
        }

    return JSONResponse(await asyncio.to_thread(written))


async def preview(request: Request) -> Response:
    site, words, draft = site_of(request), words_for(request), await sent_as(Draft, request)
    statuses, entries = await _statuses(site, draft), without_superseded(draft.entries)
    after = await _preview(site, draft.series, statuses, entries)
    listed = await _listed(site, statuses, entries, after, words)
    lines = [line for _, some in listed for line in some]
    cost = await cost_of(site.records, statuses, after) if after.steps else None
    refused = sum(bool(line.refusals) for line in lines)
    values = {"has_images": site.records.images is not None, "price": site.price}
    brief = _brief(cost, site, words)
    return JSONResponse(
        {
            "html": rendered(
                "tray.html", words.language, values | {"listed": listed, "cost": cost, "refused": refused}
            ),
            "brief": " · ".join(filter(None, [brief, words.plain("tray.refused", n=refused) if refused else ""])),
            "verdict": words.plain("tray.verdict", cost=brief) if cost else "",
            "entries": [line.entry.model_dump() for line in lines],
            "subjects": {line.entry.key: line.subjects for line in lines},
            "superseded": sorted({entry.key for entry in draft.entries} - {entry.key for entry in entries}),
            "accepted": [key for step in after.steps for key in step.keys],
            # Apply goes ahead only if this is still what the reader was shown.
            "stamp": digest([step.message.decode() for step in after.steps], cost and cost.new, length=16),
            "next": {"keys": after.steps[0].keys, "message": after.steps[0].message.decode()} if after.steps else None,
        }
    )


async def upload(request: Request) -> Response:
    if (images := site_of(request).records.images) is None:
        raise Declined(409, "no_uploads")
    try:
        fingerprint = await asyncio.to_thread(images.put_upload, await _body(request, MAX_UPLOAD_BYTES))
    except UploadRefused as refusal:
        log.info("upload_refused", cause=refusal.reason)
        limits = Upload()
        text = words_for(request).plain(
            f"upload.{refusal.reason}", mebibytes=limits.mebibytes, megapixels=limits.megapixels
        )
        return JSONResponse({"error": text}, 413 if refusal.reason == "too_large" else 422)
    log.info("upload_kept", fingerprint=fingerprint)
    return JSONResponse({"image": fingerprint, "address": f"{image_address(fingerprint)}?small"})


async def sent_as(kind: type[Sent], request: Request) -> Sent:
    """Another site's form can't send this type, and its script may not without our leave."""
    if request.headers.get("content-type", "").partition(";")[0] != "application/json":
        raise Declined(415, "bad_request")
    if len(body := await _body(request, _MOST_BYTES)) > _MOST_BYTES:
        raise Declined(413, "too_large")
    try:
        return kind.model_validate_json(body)
    except ValidationError:
        raise Declined(400, "bad_request") from None


async def _body(request: Request, most: int) -> bytes:
    """One byte more than `most`, at most. The rest is read and dropped, or a browser would not show the answer."""
    kept = bytearray()
    async for chunk in request.stream():
        kept += chunk[: most + 1 - len(kept)]
    return bytes(kept)


def _form_for(desk: Desk, offer: str, on: Sequence[str], chosen: str) -> tuple[Form, dict[str, str]]:
    """With the subjects to choose among, if the form takes one and the button has several."""
    if offer in ABOUT_LOCATIONS:
        return of_locations(offer, desk, on), {}
    if offer in ABOUT_A_LOCATION:
        return ABOUT_A_LOCATION[offer](desk, chosen), {location: desk.places([location]) for location in on}
    if offer in ABOUT_A_TARGET:
        return ABOUT_A_TARGET[offer](desk, chosen), {target: desk.name(target) for target in on}
    shots = [desk.outline.shots[name] for name in on]
    if offer != "reference" and all(shot.backdrop is shots[0].backdrop for shot in shots):
        return ABOUT_SHOTS[offer](desk, shots), {}
    return ABOUT_SHOTS[offer](desk, [desk.outline.shots[chosen]]), {shot.job.id: excerpt(shot) for shot in shots}


async def _statuses(site: Site, draft: Draft) -> list[EpisodeStatus]:
    """An episode that has been forgotten since is listed last, so that its entries can be seen and removed."""
    statuses = {status.episode_id: status for status in await site.records.store.overview(draft.series)}
    for entry in draft.entries:
        statuses.setdefault(entry.episode_id, EpisodeStatus(entry.episode_id, draft.series))
    return list(statuses.values())


async def _preview(site: Site, series: str, statuses: Sequence[EpisodeStatus], entries: Sequence[Entry]) -> Preview:
    """Every page of a series asks for the same one, until the draft or a plan changes."""
    standing = [(status.episode_id, status.request_id, status.has_text, status.out_of_date) for status in statuses]
    key = digest(series, standing, [entry.model_dump(exclude={"said"}) for entry in entries])
    if (after := site.previews.get(key)) is None:
        after = await preview_of(site.records, series, statuses, entries)
        if after.steps and not after.refusals:  # A refusal may be for want of a picture that has arrived since.
            site.previews.put(key, after)
    return after


async def _listed(
    site: Site, statuses: Sequence[EpisodeStatus], entries: Sequence[Entry], after: Preview, words: Words
) -> list[tuple[EpisodeStatus, list[Line]]]:
    listed = []
    for status in statuses:
        if own := [entry for entry in entries if entry.episode_id == status.episode_id]:
            planned = await site.records.planned(status.episode_id) if status.request_id else None
            library = await site.records.store.library(status.series_key)
            listed.append((status, await asyncio.to_thread(lines_of, own, planned, library, after, words)))
    return listed


def _brief(cost: Cost | None, site: Site, words: Words) -> str:
    if cost is None:
        return ""
    images = words.plain("tray.cost" if cost.is_complete else "tray.cost_at_least", n=cost.new)
    return " · ".join(filter(None, [images, money(cost.new, site.price)]))
