"""Apply: sending one corrections message, and telling the page how it fares."""

from collections.abc import Sequence

from pydantic import BaseModel
from starlette.requests import Request
from starlette.responses import JSONResponse, Response

from bgplan.failures import EpisodeFailed
from bgplan.logs import log
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.reading import read_corrections
from bgplan.review.site.context import site_of, words_for
from bgplan.review.site.correcting import sent_as


class Sending(BaseModel):
    message: str  # as the preview gave it. A refusal is found again by these very bytes
    refused_before: str = ""  # when they were last refused before this sending, if ever


async def apply(request: Request) -> Response:
    site, body = site_of(request), (await sent_as(Sending, request)).message.encode()
    earlier = await site.records.store.refusal(body)
    try:
        message = read_corrections(body)
        await site.send(body)
    except EpisodeFailed as failure:
        return _refused(request, failure.errors)
    log.info("corrections_sent", episode_id=message.episode_id, count=len(message.corrections))
    return await _progress(request, message, body, earlier.failed_at.isoformat() if earlier else "")


async def progress(request: Request) -> Response:
    sending = await sent_as(Sending, request)
    try:
        message = read_corrections(body := sending.message.encode())
    except EpisodeFailed as failure:
        return _refused(request, failure.errors)
    return await _progress(request, message, body, sending.refused_before)


async def _progress(request: Request, message: Corrections, body: bytes, refused_before: str) -> Response:
    """It is done only when the rest of its series has followed, since the pages will show that too."""
    store, words = site_of(request).records.store, words_for(request)
    kept = await store.episode(message.episode_id)
    if kept and kept.memory.has_handled(message):
        statuses = await store.overview(kept.memory.series)
        due = sum(bool(status.out_of_date and not status.is_stuck) for status in statuses)
        replanning = {"state": "replanning", "text": words.plain("progress.replanning", n=due)}
        return JSONResponse(replanning if due else {"state": "applied"})
    if (letter := await store.refusal(body)) and letter.failed_at.isoformat() != refused_before:
        return _refused(request, letter.errors)
    return JSONResponse({"state": "queued", "text": words.plain("progress.queued"), "refused_before": refused_before})


def _refused(request: Request, problems: Sequence[Problem]) -> Response:
    words = words_for(request)
    told = "; ".join(f"{problem.path} {problem.message}" for problem in problems[:3])
    text = f"{words.plain('progress.refused')}\n{words.plain('page.original')}: {told}"
    return JSONResponse({"state": "refused", "text": text})
