"""The site's addresses, what it answers when something fails, and running it."""

import socket
from collections.abc import Callable

import uvicorn
from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.middleware import Middleware
from starlette.middleware.exceptions import ExceptionMiddleware
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.routing import Route

from bgplan.broker.errors import BrokerError
from bgplan.failures import AttemptFailed, Outage, StoreUnavailable
from bgplan.images import ImageStoreUnavailable
from bgplan.logs import log
from bgplan.memory.stored import Unreadable
from bgplan.review.site import applying, correcting, reading
from bgplan.review.site.context import Declined, Site, declining
from bgplan.review.site.guard import Guard

_DRAIN_SECONDS = 10
ROUTES = [
    Route("/healthz", reading.health),
    Route("/", reading.home),
    Route("/season", reading.season),
    Route("/set", reading.one_set),
    Route("/episode", reading.episode),
    Route("/sketch", reading.sketch),
    Route("/images/{fingerprint}.png", reading.image),
    Route("/form", correcting.form, methods=["POST"]),
    Route("/check", correcting.check, methods=["POST"]),
    Route("/preview", correcting.preview, methods=["POST"]),
    Route("/uploads", correcting.upload, methods=["POST"]),
    Route("/apply", applying.apply, methods=["POST"]),
    Route("/progress", applying.progress, methods=["POST"]),
]
# The first that fits names the failure.
_FAILURES: dict[type[Exception], str] = {
    StoreUnavailable: "store",
    ImageStoreUnavailable: "images",
    BrokerError: "broker",
    Outage: "judge",
    AttemptFailed: "judge",
    Unreadable: "unreadable",
}


def review_app(site: Site, token: str) -> Starlette:
    # Failures are answered inside the guard, so that their pages have its headers too.
    failures = Middleware(ExceptionMiddleware, handlers={Exception: _failed})
    app = Starlette(
        routes=ROUTES,
        middleware=[Middleware(Guard, token=token), failures],
        exception_handlers={HTTPException: _failed},
    )
    app.router.redirect_slashes = False
    app.state.site = site
    return app


async def serve(app: Starlette, listener: socket.socket, on_ready: Callable[[], None]) -> None:
    """Until SIGTERM or SIGINT. There is no access log, because the first request holds the token."""
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,
        server_header=False,
        lifespan="off",
        ws="none",
        timeout_graceful_shutdown=_DRAIN_SECONDS,
    )
    on_ready()  # The socket is listening, so a request that comes now waits to be taken.
    await uvicorn.Server(config).serve([listener])


async def _failed(request: Request, error: Exception) -> Response:
    if isinstance(error, Declined):
        return declining(request, error)
    if isinstance(error, HTTPException):
        return declining(request, Declined(error.status_code, "not_found"))
    if isinstance(error, ClientDisconnect):
        return Response(status_code=400)
    if code := next((code for kind, code in _FAILURES.items() if isinstance(error, kind)), None):
        log.warning("review_failed", cause=code, error_type=type(error).__name__)
        return declining(request, Declined(503, code, str(error) if isinstance(error, Unreadable) else ""))
    log.error("unexpected_error", stage="review", exc_info=error)
    return declining(request, Declined(500, "unexpected"))
