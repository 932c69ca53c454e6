"""What every route works with, and the ways in which one answers."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass, field
from typing import Any

from starlette.requests import Request
from starlette.responses import HTMLResponse, JSONResponse, Response

from bgplan.review.language import LANGUAGES, Language, Words, words_in
from bgplan.review.rendering import rendered
from bgplan.review.site.preview import Preview
from bgplan.review.site.records import Recent, Records
from bgplan.settings import Price

LANGUAGE_COOKIE = "bgplan_language"
_PREVIEWS_HELD = 2  # each may hold every plan of a series


@dataclass(frozen=True)
class Site:
    records: Records
    send: Callable[[bytes], Awaitable[None]]  # a corrections message, to the workers or to this process's planner
    price: Price | None = None
    previews: Recent[Preview] = field(default_factory=lambda: Recent(_PREVIEWS_HELD))


class Declined(Exception):
    """`code` is a key of [error] and [remedy] in words/."""

    def __init__(self, status: int, code: str, detail: str = "") -> None:
        super().__init__(code)
        self.status, self.code, self.detail = status, code, detail


def site_of(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


def words_for(request: Request) -> Words:
    """The language that the reader has chosen here, or else the first of the browser's that the pages have."""
    accepted = (part.strip()[:2].lower() for part in request.headers.get("accept-language", "").split(","))
    wanted = (request.query_params.get("language"), request.cookies.get(LANGUAGE_COOKIE), *accepted)
    chosen: Language = next((language for name in wanted for language in LANGUAGES if name == language), "en")
    return words_in(chosen)


def page(request: Request, template: str, status_code: int = 200, **values: Any) -> Response:
    """It is CPU-bound: from the event loop, use a thread for all but the smallest."""
    words = words_for(request)
    query = request.url.remove_query_params("token").include_query_params(language=words.plain("page.other_code")).query
    html = rendered(template, words.language, values | {"other_language": f"?{query}"})
    response = HTMLResponse(html.encode(errors="replace"), status_code)
    if request.query_params.get("language") == words.language:
        response.set_cookie(LANGUAGE_COOKIE, words.language, max_age=365 * 86_400, httponly=True)
    return response


def declining(request: Request, declined: Declined) -> Response:
    """A page for a reader, and a sentence for the pages' script."""
    if request.method in ("GET", "HEAD"):
        return page(request, "message.html", declined.status, code=declined.code, detail=declined.detail)
    words = words_for(request)
    text = f"{words.plain(f'error.{declined.code}')}. {words.plain(f'remedy.{declined.code}')}"
    return JSONResponse({"error": text}, declined.status)
