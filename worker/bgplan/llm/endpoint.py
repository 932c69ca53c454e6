"""An OpenAI-compatible endpoint, as its callers see it: a call goes in, and a JSON object or a verdict comes out."""

import asyncio
import itertools
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial
from typing import Any, NoReturn

from bgplan.failures import AttemptFailed, Outage
from bgplan.llm.calls import Account, Call, logged_call
from bgplan.llm.dialect import Request
from bgplan.llm.errors import Adapted, BadReply, TooLong, Unanswered, WireError
from bgplan.llm.probe import LONGEST_WAIT_SECONDS, Probe, backoff
from bgplan.llm.replies import Completion, Usage, read_answer
from bgplan.llm.throttles import Throttles
from bgplan.llm.tokens import estimate_tokens
from bgplan.llm.transport import Transport
from bgplan.settings import Settings

BACKOFF_SECONDS = 0.25
# A call is suspected after two failures, or six 429s, or one reply that names a cause.
STRIKES = 6
_STRIKES_FOR = {"rate_limited": 1, "too_long": STRIKES, "outage": STRIKES}


class _Cramped(TooLong):
    """The answer was cut at a lower output limit than the settings allow."""


class Endpoint:
    def __init__(
        self, settings: Settings, samples: Sequence[Call], *, backoff_seconds: float = BACKOFF_SECONDS
    ) -> None:
        """The samples are the probe's calls: small ones of each kind, for every model that will be asked."""
        settings.require_endpoint()
        self.settings, self._backoff_seconds = settings, backoff_seconds
        self._transport = Transport(settings)
        self._throttles = Throttles(settings, counts_larger=self._transport.host.endswith(".openai.com"))
        self._under_way: set[asyncio.Event] = set()
        self.dialects = self._transport.dialects
        self.probes = {
            model: Probe(
                [call for call in samples if call.model == model], self.dialects[model], self._probe, backoff_seconds
            )
            for model in dict.fromkeys(call.model for call in samples)
        }
        # All that shapes an answer besides the call. An answer that the output limit cut is never accepted, and
        # headers are left out like the key, which is rotated.
        self.identity = (self._transport.url, settings.reasoning_effort, settings.extra_body)

    async def ask(self, call: Call, account: Account) -> dict[str, Any]:
        """Raises CallFailed if the call is at fault, Outage if the provider is, AttemptFailed, or OverBudget."""
        probe, was_in_prompt = self.probes[call.model], self.dialects[call.model].schema_in_prompt
        try:
            answer = await self._ask_with_room(call, account)
        except BadReply:
            if was_in_prompt or not await probe.finds_schema_ignored():
                raise
        else:
            probe.schema_is_read |= (is_answer := call.is_answered_by(answer))
            if is_answer or was_in_prompt or not await probe.finds_schema_ignored():
                return answer
        return await self._ask_with_room(call, account)

    async def probe(self) -> None:
        """Raises Outage unless every model answers."""
        for probe in self.probes.values():
            await probe.ask()
        # An outage drives the limit down to one, which says nothing about the provider that has come back.
        self._throttles.slots.restore()

    async def writes_json(self, model: str) -> bool:
        """If so, a call that keeps getting something else is itself the cause. Raises Outage."""
        return not any(isinstance(reply.answer, BadReply) for reply in await self.probes[model].clear(BadReply))

    async def aclose(self) -> None:
        for probe in self.probes.values():
            await probe.aclose()
        await self._transport.aclose()

    async def _ask_with_room(self, call: Call, account: Account) -> dict[str, Any]:
        with suppress(_Cramped):
            return await self._ask_until_blamed(call, account, roomy=False)
        answer = await self._ask_until_blamed(call, account, roomy=True)
        self.dialects[call.model].widen()
        return answer

    async def _ask_until_blamed(self, call: Call, account: Account, *, roomy: bool) -> dict[str, Any]:
        """Sends it again, then probes, then sends it plainer."""
        probe, dialect = self.probes[call.model], self.dialects[call.model]
        failures, strikes, answers_seen, plain = itertools.count(1), 0, probe.answers, False
        while True:
            form = dialect.form
            try:
                return await self._ask_once(call, partial(dialect.request, call, plain, roomy), account)
            except Adapted:
                continue  # each adaptation gives something up for good, so they run out
            except WireError as failure:
                error = failure
            if error.retry_after > LONGEST_WAIT_SECONDS:
                await self._leave_for_later(call, error)
            # Losing a race for a busy provider says nothing against the call. The caller's deadline ends the racing.
            lost_race = error.kind == "rate_limited" and probe.answers > answers_seen
            strikes = 0 if lost_race else strikes + _STRIKES_FOR.get(error.kind, STRIKES // 2)
            answers_seen = probe.answers
            if strikes >= STRIKES or error.kind == "timeout":
                await probe.clear((error.kind, error.status))
            # If the probe has just changed the form, the call has not been tried in that one yet.
            if strikes >= STRIKES and form == dialect.form:
                # Bounds don't make a call too large or too slow.
                if plain or error.is_slow or error.kind == "too_long":
                    raise Unanswered(error)
                plain = True
            await asyncio.sleep(backoff(self._backoff_seconds, next(failures), error))

    async def _leave_for_later(self, call: Call, error: WireError) -> NoReturn:
        probe, message = self.probes[call.model], f"the server asks for a wait of {error.retry_after:.0f} s: {error}"
        if error.kind != "rate_limited":
            await probe.ask()
            raise AttemptFailed(call.stage, message)
        # As at the end of a day's tokens. No call is to blame, even if the probe would fit.
        probe.note_spent_quota(error)
        for ended in list(self._under_way):  # The brake would cancel the few that the quota still had room for.
            await ended.wait()
        raise Outage("provider_down", message)

    async def _ask_once(self, call: Call, form: Callable[[], Request], account: Account) -> dict[str, Any]:
        """The request is formed only once its wait is over, with all that was learnt meanwhile."""
        dialect, slots = self.dialects[call.model], self._throttles.slots
        async with self._throttles.admit(account, call.input_tokens, lambda: dialect.limit(form())) as charge:
            request = form()
            try:
                with self._calling(), logged_call(call.stage, call) as entry:
                    account.calls[call.stage] += 1
                    completion = await self._transport.send(request)
                    usage = entry.usage = _usage(call, completion)
                    self._throttles.correct(charge, usage)
                    account.input_tokens[call.stage] += usage.input_tokens
                    account.output_tokens[call.stage] += usage.output_tokens
                    slots.lift()
                    self.probes[call.model].answers += 1
                    if not completion.cut:
                        dialect.note_reasoning(completion.unseen_tokens)
                    elif request.reasoning_tokens < dialect.full_reasoning:
                        raise _Cramped("the answer ran into a lowered output limit")
                    return read_answer(completion, call.system, call.user)
            except Adapted:
                self._throttles.refund(charge)
                raise
            except WireError as error:
                if error.status >= 400:
                    self._throttles.refund(charge)
                if error.kind == "rate_limited":
                    # Were the slot free at once, every waiting call would be refused in turn, and then come back
                    # in any order. This way they stay in line, and the oldest account's get what room there is.
                    await asyncio.sleep(self._backoff_seconds)
                if error.kind in ("rate_limited", "server_error"):
                    slots.lower()
                raise

    async def _probe(self, request: Request) -> dict[str, Any]:
        """It counts against the minute's limits, but waits neither for them nor for a slot."""
        call = request.call
        while True:
            with suppress(Adapted), logged_call("probe", call) as entry:
                completion = await self._transport.send(request)
                self._throttles.charge(call.input_tokens, self.dialects[call.model].limit(request))
                entry.usage = completion.usage
                return read_answer(completion, call.system, call.user)

    @contextmanager
    def _calling(self) -> Iterator[None]:
        self._under_way.add(ended := asyncio.Event())
        try:
            yield
        finally:
            self._under_way.remove(ended)
            ended.set()


def _usage(call: Call, completion: Completion) -> Usage:
    """As reported, or else estimated, so that the token limits hold on a server that reports nothing."""
    return replace(
        completion.usage,
        input_tokens=completion.usage.input_tokens or call.input_tokens,
        output_tokens=completion.usage.output_tokens or estimate_tokens(completion.text),
    )
