"""One call to a model, the account that pays for it, and its two log events."""

import asyncio
import json
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, get_args

from bgplan.llm.errors import Adapted, BadReply, Refused, TooLong, WireError, WireErrorKind
from bgplan.llm.replies import Usage
from bgplan.llm.tokens import estimate_tokens
from bgplan.logs import log

_OUTCOMES = {BadReply: "bad_reply", TooLong: "too_long", Refused: "refused", Adapted: "adapted"}
CALL_OUTCOMES = tuple(
    dict.fromkeys(("ok", *_OUTCOMES.values(), *get_args(WireErrorKind), "cancelled", "internal_error"))
)


@dataclass(frozen=True, repr=False)
class Call:
    stage: str  # a label for logs and accounts
    question: str
    model: str
    system: str
    user: str
    schema: dict[str, Any]
    answer_tokens: int
    attempt: int = 1

    @cached_property
    def input_tokens(self) -> int:
        return sum(map(estimate_tokens, (self.system, self.user, json.dumps(self.schema, separators=(",", ":")))))

    def is_answered_by(self, answer: object) -> bool:
        """In outline, which a model that has not seen the schema doesn't guess. The caller checks the rest."""
        return isinstance(answer, dict) and all(name in answer for name in self.schema.get("required", ()))


@dataclass(eq=False, kw_only=True)
class Account:
    """What one piece of work has spent, and what it has to show for it. Call slots are shared out between accounts."""

    calls: Counter[str] = field(default_factory=Counter)
    input_tokens: Counter[str] = field(default_factory=Counter)
    output_tokens: Counter[str] = field(default_factory=Counter)
    tokens_in_flight: int = 0
    opened: float = field(default_factory=time.monotonic)
    backlog: int = 0  # calls that are wanted and not yet answered
    seconds_behind: float = 0  # its age when it last waited for a slot that an older account held
    last_stored: str | None = None  # the key of the latest answer that it paid for

    @property
    def tokens(self) -> int:
        return self.input_tokens.total() + self.output_tokens.total() + self.tokens_in_flight


@dataclass
class Entry:
    usage: Usage = field(default_factory=Usage)


@contextmanager
def logged_call(stage: str, call: Call) -> Iterator[Entry]:
    entry, started, ending = Entry(), time.monotonic(), {"outcome": "ok"}
    log.debug("call_started", stage=stage, question=call.question, model=call.model, attempt=call.attempt)
    try:
        yield entry
    except BaseException as error:
        ending = _ending(error)
        raise
    finally:
        log.info(
            "call_finished",
            stage=stage,
            question=call.question,
            model=call.model,
            attempt=call.attempt,
            **ending,
            seconds=round(time.monotonic() - started, 3),
            input_tokens=entry.usage.input_tokens,
            output_tokens=entry.usage.output_tokens,
            cached_tokens=entry.usage.cached_tokens,
        )


def _ending(error: BaseException) -> dict[str, str]:
    named = (outcome for kind, outcome in _OUTCOMES.items() if isinstance(error, kind))
    if outcome := error.kind if isinstance(error, WireError) else next(named, None):
        return {"outcome": outcome, "error": str(error)}
    return {"outcome": "cancelled" if isinstance(error, asyncio.CancelledError) else "internal_error"}
