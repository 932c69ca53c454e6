"""From a failure to the dead letter that tells of it."""

from datetime import UTC, datetime

from bgplan.failures import AttemptFailed, EpisodeFailed
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import DeadLetter, MessageKind, Problem
from bgplan.messages.episode import Episode
from bgplan.messages.replan import Replan

MOST_ERRORS = 100
LONGEST_TEXT = 500


def letter_for(
    failure: EpisodeFailed, attempts: int, message: Episode | Corrections | Replan | None = None
) -> DeadLetter:
    """Of a bounded size, and without the original. `message` is None if it could not be read."""
    episode_id, revision = failure.episode_id, failure.revision
    if message:
        episode_id, revision = message.episode_id, message.revision if isinstance(message, Episode) else None
    return DeadLetter(
        episode_id=episode_id and clipped(episode_id),
        revision=revision,
        reason=failure.reason,
        stage=failure.stage,
        errors=[
            Problem(path=clipped(error.path), message=clipped(error.message))
            for error in first_errors(failure.errors, MOST_ERRORS)
        ],
        attempts=attempts,
        failed_at=datetime.now(UTC),
        message=kind_of(message) if message else "corrections" if failure.of_corrections else "episode",
    )


def kind_of(message: Episode | Corrections | Replan) -> MessageKind:
    return "episode" if isinstance(message, Episode) else "replan" if isinstance(message, Replan) else "corrections"


def exhausted(failure: AttemptFailed) -> EpisodeFailed:
    return EpisodeFailed("retries_exhausted", failure.stage, [Problem(path="$", message=str(failure))])


def first_errors(errors: list[Problem], most: int) -> list[Problem]:
    if len(errors) <= most:
        return errors
    return [*errors[: most - 1], Problem(path="$", message="further errors are left out")]


def clipped(text: str) -> str:
    short = text if len(text) <= LONGEST_TEXT else text[: LONGEST_TEXT - 1] + "…"
    return short.encode(errors="replace").decode()  # JSON input can spell a lone surrogate, which UTF-8 cannot.
