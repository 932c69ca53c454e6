"""Whose fault a failure is. The probe tells a call's own from an outage, and finds a form that the server takes."""

import asyncio
import random
import time
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from bgplan.failures import Outage
from bgplan.llm.calls import Call
from bgplan.llm.dialect import Dialect, Request
from bgplan.llm.errors import BadReply, CallFailed, TooLong, WireError
from bgplan.llm.forms import TRIES, Failure, forms_to_try, may_help, most_telling, reasoning_limits

# A longer wait belongs in the broker or behind the brake, where it holds no work.
LONGEST_WAIT_SECONDS = 60
_MOST_DOUBLINGS = 5
# A pass is believed for a while, so that a server that refuses every large call is not mostly sent probes.
_BELIEVED_SECONDS, _BELIEVED_PROBE_LENGTHS = 30, 10
_LONGEST_REST_SECONDS = 600


def backoff(first_seconds: float, failures: int, error: WireError) -> float:
    """Never less than the server asked for, and spread out so that calls that failed together return apart."""
    own = 0 if error.is_verdict else first_seconds * 2.0 ** min(failures - 1, _MOST_DOUBLINGS)
    return max(own * random.uniform(0.5, 1), error.retry_after * random.uniform(1, 1.2))


@dataclass(frozen=True)
class Reply:
    request: Request  # the form that got through
    answer: dict[str, Any] | CallFailed


class Probe:
    """Asks one model the sample calls. Any completion passes, even chat or a cut one: a poor model is no outage."""

    def __init__(
        self,
        calls: Sequence[Call],
        dialect: Dialect,
        send: Callable[[Request], Awaitable[dict[str, Any]]],
        backoff_seconds: float,
    ) -> None:
        self.answers = 0  # to real calls
        self.schema_is_read = False  # once an answer has shown that, or a probe has settled it
        self.last_error: WireError | None = None
        self._calls, self._dialect, self._send, self._backoff_seconds = calls, dialect, send, backoff_seconds
        self._asking: asyncio.Task[list[Reply]] | None = None
        self._replies: list[Reply] = []
        self._believed_until = self._resting_until = 0.0
        self._cleared_until: dict[object, float] = {}

    async def ask(self) -> list[Reply]:
        """Raises Outage. Callers that overlap share one probe, which outlives any of them that is cancelled."""
        if self._asking is None or self._asking.done():
            self._asking = asyncio.create_task(self._ask_all())
            self._asking.add_done_callback(lambda task: task.cancelled() or task.exception())
        return await asyncio.shield(self._asking)

    async def clear(self, symptom: object) -> list[Reply]:
        """As `ask`, unless a probe has lately passed while calls showed the same symptom."""
        if time.monotonic() >= self._cleared_until.get(symptom, 0):
            self._replies = await self.ask()
            self._cleared_until[symptom] = self._believed_until
        return self._replies

    async def finds_schema_ignored(self) -> bool:
        """Some servers take json_schema without a word, and never show it to the model. Raises Outage."""
        if not self.schema_is_read:
            await self.ask()
        return self._dialect.schema_in_prompt

    def note_spent_quota(self, error: WireError) -> None:
        """A probe that has just passed fits in what is left. More of them would only turn the brake off and on."""
        if time.monotonic() < self._believed_until:
            self._resting_until = time.monotonic() + min(error.retry_after, _LONGEST_REST_SECONDS)

    async def aclose(self) -> None:
        if self._asking:
            self._asking.cancel()
            await asyncio.wait([self._asking])

    async def _ask_all(self) -> list[Reply]:
        """One after the other: a small quota has no room for more, and an outage costs the tries of one call."""
        started, replies, reasoning = time.monotonic(), [], self._dialect.full_reasoning
        self._believed_until = 0
        if started < self._resting_until:
            raise Outage("provider_down", f"a rate limit has no room for another {self._resting_until - started:.0f} s")
        for call in self._calls:
            usual = Request(call, self._dialect.plain, reasoning, self._dialect.schema_in_prompt, is_probe=True)
            replies.append(await self._with_schema_shown(await self._ask_until_sure(usual)))
            self._dialect.adopt(replies[-1].request)
            reasoning = replies[-1].request.reasoning_tokens
        self._dialect.most_reasoning, self.schema_is_read = reasoning, True
        now = time.monotonic()
        self._believed_until = now + max(_BELIEVED_SECONDS, _BELIEVED_PROBE_LENGTHS * (now - started))
        return replies

    async def _ask_until_sure(self, request: Request) -> Reply:
        """A busy server may turn the probe away, or keep it queued, while it answers real calls."""
        while True:
            answers = self.answers
            try:
                return await self._ask_in_each_form(request)
            except WireError as error:
                self.last_error = error
                if error.is_verdict or self.answers == answers:
                    self._cleared_until.clear()
                    raise Outage(error.cause, str(error)) from None

    async def _ask_in_each_form(self, usual: Request) -> Reply:
        failures: list[Failure] = []
        waited = 0.0
        for request in forms_to_try(usual, self._dialect):
            if failures:
                error = failures[-1].error
                if waited + error.retry_after > LONGEST_WAIT_SECONDS:
                    break
                if not may_help(request, failures):
                    continue
                waited += error.retry_after
                await asyncio.sleep(backoff(self._backoff_seconds, min(len(failures), TRIES), error))
            reply = await self._try(request)
            if isinstance(reply, WireError):
                failures.append(Failure(request, reply))
            elif isinstance(reply.answer, TooLong) and request.reasoning_tokens < usual.reasoning_tokens:
                break  # The limit that the server takes is too low for the model.
            else:
                return await self._without_needless_concessions(reply, usual)
        raise most_telling(failures)

    async def _without_needless_concessions(self, reply: Reply, usual: Request) -> Reply:
        """The fault may simply have ended, or have had only some of the causes."""
        for tokens in reasoning_limits(usual, self._dialect):
            if tokens > reply.request.reasoning_tokens:
                again = await self._try(replace(reply.request, reasoning_tokens=tokens))
                reply = again if isinstance(again, Reply) else reply
        for concession in ("schema_in_prompt", "newer_limit_name", "plain"):
            if getattr(reply.request, concession) and not getattr(usual, concession):
                stricter = replace(reply.request, **dict[str, Any]({concession: False}))
                again = await self._try(stricter)
                if isinstance(again, WireError) and again.kind != "rate_limited" and not again.is_verdict:
                    again = await self._try(stricter)  # A concession is for good, so bad luck must not make one.
                if isinstance(again, Reply):
                    reply = again
                elif again.kind == "rate_limited":
                    reply = replace(reply, request=stricter)
        return reply

    async def _with_schema_shown(self, reply: Reply) -> Reply:
        """The schema moves into the prompt if the model follows it there, and otherwise keeps failing to."""
        if reply.request.schema_in_prompt or self.schema_is_read or not _ignores_schema(reply):
            self.schema_is_read |= reply.request.call.is_answered_by(reply.answer)
            return reply
        shown = await self._try(replace(reply.request, schema_in_prompt=True))
        if isinstance(shown, WireError) or not shown.request.call.is_answered_by(shown.answer):
            return reply
        again = await self._try(reply.request)
        return again if isinstance(again, Reply) and not _ignores_schema(again) else shown

    async def _try(self, request: Request) -> Reply | WireError:
        try:
            return Reply(request, await self._send(request))
        except CallFailed as failure:
            return Reply(request, failure)
        except WireError as error:
            return error


def _ignores_schema(reply: Reply) -> bool:
    """A cut or refused answer shows nothing either way."""
    return isinstance(reply.answer, BadReply | dict) and not reply.request.call.is_answered_by(reply.answer)
