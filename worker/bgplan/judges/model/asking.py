"""Gets one question's items answered: from the store or the endpoint, in smaller pieces, or by asking again."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Generic

from bgplan.concurrency import side_by_side
from bgplan.failures import AttemptFailed, EpisodeFailed
from bgplan.hashing import digest
from bgplan.judges.model.batching import halves
from bgplan.judges.model.prompts import prompt_for
from bgplan.judges.model.question import Complaints, Item, Prompt, Question
from bgplan.judges.protocol import Failure
from bgplan.llm.calls import Account, Call
from bgplan.llm.endpoint import Endpoint
from bgplan.llm.errors import BadReply, CallFailed, OverBudget, Refused, TooLong, Unanswered, WireError
from bgplan.llm.throttles import Share
from bgplan.logs import log
from bgplan.messages.dead_letter import Problem
from bgplan.planning.answers import STAGE_OF, QuestionName
from bgplan.settings import Settings
from bgplan.store.answers import Answers

MOST_ATTEMPTS = 3
# Local servers read <|im_end|>, </s>, [INST] and the like as control tokens, wherever in a prompt they stand.
_CONTROL_TOKEN = re.compile(r"<(?=[|｜/a-zA-Z_<])|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_))")
_MOST_PROBLEMS, _LONGEST_PROBLEM = 20, 300


@dataclass(frozen=True, slots=True)
class Access:
    """One episode's way to answers."""

    endpoint: Endpoint
    answers: Answers
    account: Account
    share: Share
    salt: str = ""  # With another salt, no earlier answer is found. It must be the same in every attempt.


class DefaultLimit:
    """Past it the episode will be dead-lettered, and more calls would only cost money."""

    def __init__(self, shots: int, max_defaulted: float) -> None:
        self._shots, self._max_defaulted = shots, max_defaulted
        self._lost: set[str] = set()

    def lose(self, shots: Iterable[str]) -> None:
        self._lost.update(shots)

    @property
    def share(self) -> float:
        return len(self._lost) / max(1, self._shots)

    @property
    def passed(self) -> bool:
        return self.share > self._max_defaulted


class Asker(Generic[Item]):
    def __init__(self, form: Question[Item], model: str, access: Access, limit: DefaultLimit) -> None:
        self._form, self._model, self._access, self._limit = form, model, access, limit
        self._log = log.bind(stage=STAGE_OF[form.question], question=form.question)
        self._usable: set[Item] = set()
        self._unanswered: dict[Item, WireError] = {}
        self.failures: dict[Item, Failure] = {}

    async def settle(self, pieces: Sequence[Sequence[Item]]) -> None:
        """Afterwards each item has an answer in the question, or an entry in `failures`."""
        await self._settle_each(pieces, attempt=1)
        if self._unanswered:
            await self._confirm_unanswered()

    async def _settle_each(self, pieces: Sequence[Sequence[Item]], attempt: int, lean: bool = False) -> None:
        if self._form.in_order:
            for items in pieces:
                await self._settle(items, attempt, lean)
        else:
            await side_by_side(self._settle(items, attempt, lean) for items in pieces)

    async def _settle(self, items: Sequence[Item], attempt: int, lean: bool = False) -> None:
        problems: Mapping[Item, str] = {}
        while items:
            if problems:
                self._log.info("items_asked_again", attempt=attempt, items=len(items))
            failure, reused = None, False
            try:
                async with self._access.share.place(self._form.question):
                    complaints, reused = await self._ask(items, attempt, lean, problems)
            except CallFailed as caught:
                failure = caught
                if len(items) > 1 and await self._may_pass_in_halves(items, failure):
                    await self._settle_halves(items, min(attempt, MOST_ATTEMPTS - 1), failure)
                    return
                if isinstance(failure, TooLong | Unanswered) and not lean:
                    lean = True  # the last way to a smaller piece, so no attempt is spent
                    continue
                complaints = Complaints(failed=dict.fromkeys(items, str(failure)))
                lean = lean or (len(items) == 1 and (attempt > 1 or isinstance(failure, Refused)))
            self._note(items, complaints, failure)
            problems = {} if isinstance(failure, Unanswered) else complaints.failed | complaints.flawed
            if attempt >= MOST_ATTEMPTS:
                # An answer is stored for its good items. Its bad ones must not fail a replay with no call made.
                problems = {item: why for item, why in problems.items() if reused and item in self.failures}
            if self._is_hopeless:
                return
            lost = (item for item in items if item in self.failures and item not in problems)
            self._limit.lose(shot for item in lost for shot in self._form.shots_touched(item))
            items, attempt = [item for item in items if item in problems], attempt + 1

    async def _may_pass_in_halves(self, items: Sequence[Item], failure: CallFailed) -> bool:
        """A second reply that isn't JSON, from a model that can write it, is a refusal or a cut by another name."""
        if not isinstance(failure, BadReply):
            return True
        return all(item in self.failures for item in items) and await self._access.endpoint.writes_json(self._model)

    async def _settle_halves(self, items: Sequence[Item], attempt: int, failure: CallFailed) -> None:
        self._log.info("call_split", attempt=attempt, items=len(items), cause=str(failure))
        parts = halves(items, self._form.same_scene)
        if isinstance(failure, Unanswered) and failure.error.is_slow and not self._is_hopeless:
            await self._settle_each(parts, attempt)  # One timeout after another would outlast the deadline.
            return
        # One after the other, so that a model that fails every call is found out before every item has been tried.
        for half in parts:
            if self._is_hopeless:
                self._note(half, Complaints(failed=dict.fromkeys(half, str(failure))), failure)
            else:
                await self._settle(half, attempt)

    async def _confirm_unanswered(self) -> None:
        """An item defaults for a failure on the wire only if it fails again after the probe has passed."""
        if not self._reason_to_retry():
            await self._access.endpoint.probes[self._model].ask()
            if not self._is_hopeless:
                await self._settle_each([[item] for item in self._unanswered], attempt=1, lean=True)
        if error := self._reason_to_retry():
            raise AttemptFailed(STAGE_OF[self._form.question], f"{self._form.question}: {Unanswered(error)}")

    def _reason_to_retry(self) -> WireError | None:
        """A quota or a key says nothing of a scene. And a fault that takes too many may pass, unlike an overflow."""
        hopeless = self._is_hopeless
        for error in self._unanswered.values():
            if error.kind in ("rate_limited", "outage") or (hopeless and error.kind != "too_long"):
                return error
        return None

    @property
    def _is_hopeless(self) -> bool:
        # A revision's limit is looser, since it has old answers to fall back on, but they are no cure for the wire.
        too_many = self._limit.share > self._access.endpoint.settings.max_defaulted
        return self._limit.passed or (too_many and any(each.kind != "too_long" for each in self._unanswered.values()))

    def _note(self, items: Sequence[Item], complaints: Complaints[Item], failure: CallFailed | None) -> None:
        for item in items:
            self._unanswered.pop(item, None)
            if item not in complaints.failed:
                self._usable.add(item)
                self.failures.pop(item, None)
            elif item not in self._usable:
                self.failures[item] = Failure(complaints.failed[item], isinstance(failure, Refused))
                if isinstance(failure, Unanswered):
                    self._unanswered[item] = failure.error

    async def _ask(
        self, items: Sequence[Item], attempt: int, lean: bool, problems: Mapping[Item, str]
    ) -> tuple[Complaints[Item], bool]:
        """The complaints, and whether the answer came from the store."""
        form, access = self._form, self._access
        prompt = form.prompt(items, lean)
        call = call_for(form.question, self._model, prompt, access.endpoint.settings, attempt, problems.values())
        key = "answer:" + digest(access.endpoint.identity, access.salt, call.model, call.system, call.user, call.schema)

        if (stored := _decoded(await access.answers.get(key))) is not None:
            complaints = form.read(items, lean, stored)
            if len(complaints.failed) < len(items):
                self._log.info("answer_reused", attempt=attempt)
                return complaints, True
        try:
            answer = await access.endpoint.ask(call, access.account)
        except OverBudget as over:
            raise EpisodeFailed(
                "too_large", call.stage, [Problem(path="$", message=f"planning needs {over}")]
            ) from None
        complaints = form.read(items, lean, answer)
        if len(complaints.failed) < len(items):
            await access.answers.put(key, json.dumps(answer).encode())
            access.account.last_stored = key
        return complaints, False


def call_for(
    question: QuestionName,
    model: str,
    prompt: Prompt,
    settings: Settings,
    attempt: int = 1,
    problems: Iterable[str] = (),
) -> Call:
    # The attempt makes a repeated question a new one, both for the store and for a deterministic model.
    told = [problem[:_LONGEST_PROBLEM] for problem in dict.fromkeys(problems)][:_MOST_PROBLEMS]
    retry = {"retry": {"attempt": attempt, "problems": told}} if attempt > 1 else {}
    system, user = prompt_for(prompt.instructions or question, settings.prompts_dir), _as_data(prompt.material | retry)
    return Call(STAGE_OF[question], question, model, system, user, prompt.schema, prompt.answer_tokens, attempt)


def _as_data(material: dict[str, Any]) -> str:
    """As JSON strings, script text can't pose as a part of the prompt. Escaped Korean would cost four times more."""
    text = json.dumps(material, ensure_ascii=False, separators=(",", ":"))
    return _CONTROL_TOKEN.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


def _decoded(stored: bytes | None) -> dict[str, Any] | None:
    if stored is None:
        return None
    try:
        answer = json.loads(stored)
    except ValueError:
        answer = None
    if isinstance(answer, dict):
        return answer
    log.warning("stored_entry_unreadable", entry="answer")
    return None
