"""The worker as a process: its signals, and /healthz, /readyz and /metrics.

Those are served from a thread, so that they answer while the event loop is busy.
"""

import asyncio
import json
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import aclosing, contextmanager, suppress
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler
from socketserver import ThreadingTCPServer
from time import monotonic
from typing import Any, NamedTuple

from bgplan.broker.errors import BrokerError
from bgplan.logs import log
from bgplan.planner.handler import Handler
from bgplan.service.log_format import configure_logging, log_uncaught_exceptions
from bgplan.service.metrics import Metrics
from bgplan.service.worker import Pause, Worker
from bgplan.settings import Settings, SettingsError
from bgplan.store import open_store

STOP_SIGNALS = (signal.SIGTERM, signal.SIGINT)
STUCK_AFTER_SECONDS = 60
_METRICS_FORMAT = "text/plain; version=0.0.4; charset=utf-8"


def run_worker(settings: Settings) -> None:
    configure_logging(settings.log_level, sys.stdout, settings.secrets())
    log_uncaught_exceptions()
    try:
        asyncio.run(_serve(settings))
    except (SettingsError, BrokerError):
        raise
    except Exception:
        log.exception("worker_crashed")
        sys.exit(1)
    finally:
        for number in STOP_SIGNALS:  # A closed loop restores the default, which would turn exit 0 into a kill.
            signal.signal(number, signal.SIG_IGN)


async def _serve(settings: Settings) -> None:
    async with aclosing(open_store(settings)) as store, Handler(settings, store) as handler:
        worker = Worker(settings, handler)
        for number in STOP_SIGNALS:
            asyncio.get_running_loop().add_signal_handler(number, worker.stop)
        metrics = Metrics(worker)
        routes = {
            "/healthz": Pulse().health,
            "/readyz": lambda: readiness(worker.pause()),
            "/metrics": lambda: Reply(HTTPStatus.OK, metrics.scrape(), _METRICS_FORMAT),
        }
        with metrics.counting(), serving(settings.http_port, routes):
            await worker.run()


class Reply(NamedTuple):
    status: HTTPStatus
    body: bytes
    content_type: str = "application/json"


Routes = Mapping[str, Callable[[], Reply]]


class Pulse:
    """Shows that the event loop still turns. It depends on neither broker nor provider."""

    def __init__(self) -> None:
        self._beat()

    def _beat(self) -> None:
        self._last = monotonic()
        asyncio.get_running_loop().call_later(1, self._beat)

    def health(self) -> Reply:
        silence = monotonic() - self._last
        if silence > STUCK_AFTER_SECONDS:
            return _json(HTTPStatus.SERVICE_UNAVAILABLE, healthy=False, stuck_seconds=round(silence))
        return _json(HTTPStatus.OK, healthy=True)


def readiness(pause: Pause | None) -> Reply:
    if pause:
        return _json(HTTPStatus.SERVICE_UNAVAILABLE, consuming=False, cause=pause.cause, detail=pause.detail)
    return _json(HTTPStatus.OK, consuming=True)


@contextmanager
def serving(port: int, routes: Routes) -> Iterator[None]:
    """Port 0 serves nothing."""
    if port == 0:
        yield
        return
    try:
        server = _Server(port, routes)
    except OSError as error:
        raise SettingsError(f"BGPLAN_HTTP_PORT: cannot listen on {port} ({error.strerror}); 0 turns it off") from None
    with server:
        threading.Thread(target=server.serve_forever, args=(0.1,), name="probes", daemon=True).start()
        try:
            yield
        finally:
            server.shutdown()


def _json(status: HTTPStatus, **fields: object) -> Reply:
    return Reply(status, json.dumps(fields).encode() + b"\n")


class _Server(ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True
    # A pod's address may be of either family.
    address_family = socket.AF_INET6 if socket.has_dualstack_ipv6() else socket.AF_INET

    def __init__(self, port: int, routes: Routes) -> None:
        self.routes = routes
        super().__init__(("", port), _Handler)

    def server_bind(self) -> None:
        if self.address_family == socket.AF_INET6:
            self.socket.setsockopt(socket.IPPROTO_IPV6, socket.IPV6_V6ONLY, 0)
        super().server_bind()

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.exception("unexpected_error", stage="http")


class _Handler(BaseHTTPRequestHandler):
    server: _Server
    timeout = 10

    def handle(self) -> None:
        with suppress(ConnectionError):  # The kubelet hangs up as soon as it has the status.
            super().handle()

    def do_GET(self) -> None:
        route = self.server.routes.get(self.path.partition("?")[0])
        reply = route() if route else _json(HTTPStatus.NOT_FOUND, paths=sorted(self.server.routes))
        self.send_response(reply.status)
        self.send_header("Content-Type", reply.content_type)
        self.send_header("Content-Length", str(len(reply.body)))
        self.end_headers()
        self.wfile.write(reply.body)

    def log_message(self, *_: Any) -> None:
        """Probes come every few seconds, and would drown the events."""
