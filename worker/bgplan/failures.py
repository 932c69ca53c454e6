"""The four ways in which planning ends without a plan. Each asks something else of the caller."""

from collections.abc import Iterable
from typing import Literal

from bgplan.messages.dead_letter import Problem, Reason

OutageCause = Literal[
    "provider_down", "out_of_credit", "key_rejected", "unknown_model", "request_rejected", "store_unavailable"
]
# An earlier episode has arrived and will have a plan. A predecessor has not been seen.
WaitCause = Literal["lease", "earlier_episode", "predecessor"]


class EpisodeFailed(RuntimeError):
    """Trying again would not help: the episode becomes a dead letter."""

    def __init__(
        self,
        reason: Reason,
        stage: str,
        errors: Iterable[Problem],
        *,
        episode_id: str | None = None,
        revision: int | None = None,
        of_corrections: bool = False,
    ) -> None:
        self.reason, self.stage, self.errors = reason, stage, list(errors)
        # Set by the reader, which may make out these two in an episode that it refuses.
        self.episode_id, self.revision = episode_id, revision
        self.of_corrections = of_corrections  # and not of an episode
        super().__init__(f"{reason}: " + "; ".join(f"{error.path}: {error.message}" for error in self.errors[:5]))


class AttemptFailed(RuntimeError):
    """This attempt failed although the provider works; a later one may succeed."""

    def __init__(self, stage: str, message: str, *, spent: bool = True) -> None:
        self.stage = stage
        self.spent = spent  # It isn't if it gained answers, or its time went to other episodes' calls.
        super().__init__(message)


class Outage(RuntimeError):
    """The provider or the store serves nobody. It is not the episode's fault, so no attempt is spent."""

    def __init__(self, cause: OutageCause, message: str) -> None:
        self.cause = cause
        super().__init__(message)


class StoreUnavailable(Outage):
    """The store is away, full, read-only or damaged. The message names it, and the cause."""

    def __init__(self, message: str) -> None:
        super().__init__("store_unavailable", message)


class MustWait(RuntimeError):
    """The message can't be planned yet. It goes back to the broker, and no attempt is spent."""

    def __init__(self, cause: WaitCause, idle_seconds: float | None = None) -> None:
        self.cause = cause
        self.idle_seconds = idle_seconds  # since its series last moved, if that is known
        super().__init__(f"waiting for: {cause}")
