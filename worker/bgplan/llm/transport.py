"""One HTTP call, under a deadline, ending in a completion or in an exception that is safe to log."""

import asyncio
import json
import re
import socket
from collections import defaultdict
from typing import Any

import httpx2

from bgplan.certificates import how_to_mend
from bgplan.llm.dialect import Dialect, Request
from bgplan.llm.errors import Adapted, ServerError, WireError, meaning_of, retry_after
from bgplan.llm.replies import Completion, read_completion
from bgplan.llm.streams import assembled
from bgplan.settings import Settings, SettingsError

_OPENAI_URL = "https://api.openai.com/v1"
_CONNECT_SECONDS = 10
# A NAT forgets a connection that is silent for a few minutes, as one is while a model reasons.
_KEEPALIVE = {"TCP_KEEPIDLE": 30, "TCP_KEEPALIVE": 30, "TCP_KEEPINTVL": 10, "TCP_KEEPCNT": 6}
# Providers echo a wrong key whole, or with stars in its middle.
_KEY_LIKE = re.compile(r"\bsk-\S+|\S*\*{3}\S*")


class Transport:
    def __init__(self, settings: Settings) -> None:
        import openai  # It takes half a second, which a command that calls no model should not wait for.

        url = _base_url(settings)
        self.url, self.host = str(url.copy_with(userinfo=b"")).rstrip("/"), url.host
        self._address, self._seconds = url.netloc.decode(), settings.call_seconds
        self._secrets = sorted(settings.provider_secrets(), key=len, reverse=True)
        is_openai = url.host.endswith((".openai.com", ".openai.azure.com"))
        self.dialects: dict[str, Dialect] = defaultdict(lambda: Dialect(settings, is_openai=is_openai))
        self._client = openai.AsyncOpenAI(
            base_url=url,
            # The SDK wants a key even where the server doesn't.
            api_key=settings.openai_api_key.get_secret_value() if settings.openai_api_key else "unused",
            default_headers={name: value.get_secret_value() for name, value in (settings.extra_headers or {}).items()},
            max_retries=0,
            timeout=httpx2.Timeout(None, connect=_CONNECT_SECONDS),
            # The call slots are the only limit: a pool's queue would be unfair, and would eat into the deadline.
            http_client=openai.DefaultAsyncHttpxClient(
                limits=httpx2.Limits(max_connections=None, max_keepalive_connections=settings.max_calls),
                event_hooks={"request": [_keep_alive]},
            ),
        )

    async def send(self, request: Request) -> Completion:
        """Servers echo prompts in their errors, so only the probe's are quoted."""
        model = request.call.model
        sent = self.dialects[model].body(request)
        response = await self._post(sent)
        status, body = response.status_code, _decoded(response.content)
        if body is None and (body := assembled(response.content)):
            self.dialects[model].streams = True
        if response.is_success:
            if completion := read_completion(body):
                return completion
            if not (isinstance(body, dict) and body.get("error")):
                problem = f"HTTP {status} without a chat completion"
                raise WireError("broken_response", problem, status, retry_after(response.headers))
        error = ServerError.read(status, body)
        if parameter := self.dialects[model].learn(error, request, sent):
            raise Adapted(parameter)
        description = f"{self._without_secrets(error.summary)} from {self._address} for model {model}"
        if request.is_probe and error.message:
            description += ": " + " ".join(self._without_secrets(error.message).split())[:300]
        raise meaning_of(error, description, response.headers)

    async def aclose(self) -> None:
        await self._client.close()

    async def _post(self, body: dict[str, Any]) -> httpx2.Response:
        import openai

        content = json.dumps(body, ensure_ascii=False, separators=(",", ":")).encode(errors="replace")
        try:
            # The SDK's timeout is for each read, so a reply that trickles in would never meet it.
            async with asyncio.timeout(self._seconds):
                # chat.completions.create sends the same, but walks the schema in Python and builds models besides.
                return await self._client.post("/chat/completions", cast_to=httpx2.Response, content=content)
        except openai.APIStatusError as error:
            return error.response
        except TimeoutError:
            failure = WireError("timeout", f"no answer from {self._address} within {self._seconds:g} s")
        except (openai.APIConnectionError, httpx2.HTTPError, OSError) as error:
            failure = WireError("unreachable", f"the connection to {self._address} failed ({_root_cause(error)})")
        # Raised out here so that no traceback leads to the library's error, which may quote a header.
        raise failure

    def _without_secrets(self, text: str) -> str:
        for secret in self._secrets:
            text = re.sub(rf"(?<![A-Za-z0-9]){re.escape(secret)}(?![A-Za-z0-9])", "[hidden]", text)
        return _KEY_LIKE.sub("[hidden]", text)


async def _keep_alive(request: httpx2.Request) -> None:
    """Socket options need a transport of one's own, and a client that is given one ignores HTTPS_PROXY."""

    async def trace(event: str, info: dict[str, Any]) -> None:
        if event.endswith("connect_tcp.complete"):
            connection = info["return_value"].get_extra_info("socket")
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for name in _KEEPALIVE.keys() & vars(socket).keys():  # each system has only some
                connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), _KEEPALIVE[name])

    request.extensions["trace"] = trace


def _base_url(settings: Settings) -> httpx2.URL:
    try:
        return httpx2.URL(settings.openai_base_url or _OPENAI_URL)
    except httpx2.InvalidURL:
        raise SettingsError("OPENAI_BASE_URL: the HTTP client can't use this URL") from None


def _decoded(content: bytes) -> Any:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return None


def _root_cause(error: BaseException) -> str:
    """The class of the innermost system or TLS error: enough to tell DNS from a refusal or a certificate."""
    chain = [error]
    while (cause := chain[-1].__cause__ or chain[-1].__context__) and cause not in chain:
        chain.append(cause)
    root = next((link for link in reversed(chain) if isinstance(link, OSError)), chain[-1])
    return how_to_mend(root) or type(root).__name__
