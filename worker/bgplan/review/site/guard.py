"""Who may see the site: whoever has the token, and only through the site's own pages."""

import hmac
from dataclasses import dataclass
from functools import cached_property
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bgplan.logs import log
from bgplan.review.rendering import policy
from bgplan.review.site.context import Declined, declining

_COOKIE_SECONDS = 30 * 86_400


@dataclass(frozen=True)
class Guard:
    app: ASGIApp
    token: str

    @cached_property
    def _cookie(self) -> tuple[str, str]:
        """Browsers share cookies among a host's ports, so two sites need two names. Neither part reveals the token."""
        name, value = (hmac.new(self.token.encode(), purpose, "sha256").hexdigest() for purpose in (b"name", b"value"))
        return f"bgplan_{name[:8]}", value

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            await self.app(scope, receive, send)
            return

        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                _protect(MutableHeaders(scope=message))
            await send(message)

        request = Request(scope)
        try:
            answer = self._intercepted(request)
        except Declined as declined:
            log.info("review_refused", cause=declined.code)
            answer = declining(request, declined)
        await (answer or self.app)(scope, receive, with_headers)

    def _intercepted(self, request: Request) -> Response | None:
        if request.scope["path"] == "/healthz":
            return None
        name, value = self._cookie
        given = request.query_params.get("token", "")  # A + that was pasted into the link arrives as a space.
        is_link = request.method == "GET" and _is_same(given.replace(" ", "+"), self.token.replace(" ", "+"))
        if not (is_link or _is_same(request.cookies.get(name, ""), value)):
            raise Declined(401, "no_token")
        if _is_from_another_site(request):
            raise Declined(403, "other_site")
        if not is_link:
            return None
        # The token leaves the address bar, and the history. A path that starts with // would name another host.
        query, path = request.url.remove_query_params("token").query, request.scope["path"].strip("/")
        response = RedirectResponse(f"/{path if path.isalpha() else ''}{'?' if query else ''}{query}", 303)
        is_secure = "https" in (request.url.scheme, request.headers.get("x-forwarded-proto"))
        response.set_cookie(name, value, _COOKIE_SECONDS, httponly=True, samesite="lax", secure=is_secure)
        return response


def _is_same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def _is_from_another_site(request: Request) -> bool:
    """A link from elsewhere may open a page, and that is all. Another port of this host is another site."""
    headers = request.headers
    if (site := headers.get("sec-fetch-site")) == "same-origin":
        return False
    if site not in (None, "none"):
        return not (request.method == "GET" and headers.get("sec-fetch-dest") == "document")
    # Browsers send no Sec-Fetch-Site over plain HTTP, except to this machine.
    if (origin := headers.get("origin")) is None:
        return False
    try:
        return urlsplit(origin).netloc.lower() != headers.get("host", "").lower()
    except ValueError:
        return True


def _protect(headers: MutableHeaders) -> None:
    headers.setdefault("Content-Security-Policy", policy(served=True))
    headers.setdefault("Cache-Control", "no-store")
    headers["X-Content-Type-Options"] = "nosniff"
    headers["Referrer-Policy"] = "same-origin"  # With no-referrer, a browser would send its own posts' Origin as null.
    headers["Cross-Origin-Resource-Policy"] = "same-origin"
