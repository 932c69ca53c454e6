"""bgplan review"""

import secrets
import signal
import socket
import sys
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, Annotated
from urllib.parse import urlencode

import typer

from bgplan.commands.files import stop
from bgplan.commands.store import on_store

if TYPE_CHECKING:
    from bgplan.settings import Settings
    from bgplan.store import Store


def review(
    host: Annotated[str, typer.Option(help="The address to listen on.")] = "127.0.0.1",
    port: Annotated[int, typer.Option(min=0, max=65535, help="0 takes any free one.")] = 8081,
    no_broker: Annotated[
        bool, typer.Option("--no-broker", help="Apply corrections in this process. Nothing is published.")
    ] = False,
    judge: Annotated[str | None, typer.Option(help="With --no-broker: model or rules. Overrides BGPLAN_JUDGE.")] = None,
) -> None:
    """Serve the store as a web site, on which plans are seen and corrected. Prints the link to open."""
    # The server raises the signal again once it has drained, and process 1 would otherwise ignore an early one.
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: sys.exit(0))

    from bgplan.service.log_format import configure_logging
    from bgplan.settings import load_settings

    settings = load_settings(judge=judge)
    if no_broker:
        settings.require_endpoint()
    given = settings.review_token.get_secret_value() if settings.review_token else None
    token = given or secrets.token_urlsafe(24)
    configure_logging(settings.log_level, sys.stderr, [token, *settings.secrets()])
    with _listening(host, port) as listener:
        link = f"http://{_as_in_a_link(host)}:{listener.getsockname()[1]}/?"
        # A token that the operator chose is a lasting secret, and this output may be a log.
        link += "token=BGPLAN_REVIEW_TOKEN" if given else urlencode({"token": token})
        on_store(lambda store: _serve(settings, store, listener, token, link, no_broker), settings)


async def _serve(
    settings: "Settings", store: "Store", listener: socket.socket, token: str, link: str, no_broker: bool
) -> None:
    from bgplan.images import open_image_store
    from bgplan.planner.handler import Handler
    from bgplan.planner.in_process import handled_here
    from bgplan.review.site.app import review_app, serve
    from bgplan.review.site.context import Site
    from bgplan.review.site.records import Records
    from bgplan.service.sending import send

    async with AsyncExitStack() as stack:
        handler = await stack.enter_async_context(Handler(settings, store)) if no_broker else None

        async def apply(message: bytes) -> None:
            if handler is None:
                await send(settings, [("the corrections", message)], urgent=True)
                return
            async for _ in handled_here(handler, message):
                pass

        images = open_image_store(settings.images_url) if settings.images_url else None
        app = review_app(Site(Records(store, images), apply, settings.image_price), token)
        await serve(app, listener, lambda: typer.echo(f"Open {link}"))


def _listening(host: str, port: int) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        stop(1, f"bgplan: can't listen on {host}, port {port}: {error.strerror}. Try another --host or --port")


def _as_in_a_link(host: str) -> str:
    named = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"[{named}]" if ":" in named else named
