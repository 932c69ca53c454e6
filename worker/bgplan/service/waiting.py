"""How long a message has waited, for what, and when it is looked at again.

It waits in the shortest retry queue, under an expiration of its own, and carries its clocks in a header.
"""

import time
from contextlib import suppress
from typing import Self

from pydantic import BaseModel, FiniteFloat, ValidationError

from bgplan.failures import MustWait, WaitCause
from bgplan.logs import log
from bgplan.planner.turns import Waited

# These always end, so no clock runs while a message waits for them.
_UNCLOCKED: tuple[WaitCause, ...] = ("lease", "earlier_episode")
# Each look sends the whole episode through two quorum queues, so a long wait is looked at less often.
_SHORTEST_PAUSE_SECONDS, _LONGEST_PAUSE_SECONDS, _PAUSE_SHARE = 1, 10, 0.05
_LOG_EVERY_SECONDS = 60
# After an outage, the episodes that it held up get this long to be seen again.
_GRACE_SECONDS = 60


class Wait(BaseModel):
    cause: WaitCause | None = None
    since: FiniteFloat = 0  # when it was last looked at, in Unix seconds
    began: FiniteFloat = 0  # when it first waited or, if that is later, when its series last moved
    clocks: dict[WaitCause, FiniteFloat] = {}  # seconds
    suspect: bool = False

    @classmethod
    def of(cls, header: str | None) -> Self:
        with suppress(ValidationError):
            # Release 0.1 also waited for a failing store. That clock has no use now, but the rest of the header has.
            return cls.model_validate_json((header or "{}").replace('"store"', '"lease"'))
        return cls()

    def waited(self, limit: float, working_since: float) -> Waited:
        """`working_since` is the worker's start, or its latest outage's end."""
        is_past_grace = time.time() - working_since >= min(limit, _GRACE_SECONDS)
        is_overdue = is_past_grace and self._clocks_now(working_since).get("predecessor", -1) >= limit
        # Behind a backlog, the time away is far more than the pause.
        return Waited(is_overdue, away_seconds=max(0, time.time() - self.since) if self.cause else 0)

    def renewed(self, reason: MustWait, working_since: float, *, suspect: bool) -> "Wait":
        cause = reason.cause
        now, clocks = round(time.time(), 3), self._clocks_now(working_since)
        if self.cause:
            log.debug("wait_measured", cause=self.cause, seconds=round(max(0, now - self.since), 3))
        if cause != self.cause or now // _LOG_EVERY_SECONDS != self.since // _LOG_EVERY_SECONDS:
            log.info("episode_waiting", cause=cause, clock_seconds=round(clocks.get(cause, 0)))
        moved_at = 0 if reason.idle_seconds is None else round(now - reason.idle_seconds, 3)
        return Wait(cause=cause, since=now, began=max(self.began or now, moved_at), clocks=clocks, suspect=suspect)

    @property
    def pause_seconds(self) -> int:
        share = (self.since - self.began) * _PAUSE_SHARE
        return int(min(max(_SHORTEST_PAUSE_SECONDS, share), _LONGEST_PAUSE_SECONDS))

    def _clocks_now(self, working_since: float) -> dict[WaitCause, float]:
        if self.cause is None or self.cause in _UNCLOCKED:
            return self.clocks
        elapsed = max(0, time.time() - max(self.since, working_since))
        return self.clocks | {self.cause: round(self.clocks.get(self.cause, 0) + elapsed, 3)}
