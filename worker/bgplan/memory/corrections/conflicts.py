"""The ways in which people's decisions contradict each other or a hard rule, and which of them then gives way."""

from collections.abc import Sequence
from dataclasses import dataclass

from bgplan.memory.corrections.base import Correction
from bgplan.messages.dead_letter import Problem

_MOST_NAMED = 10


@dataclass(frozen=True, slots=True)
class Conflict:
    """A correction or pin that can't hold, and the others that are in its way."""

    correction: Correction
    message: str
    others: Sequence[Correction] = ()

    @property
    def culprit(self) -> Correction:
        """A new correction gives way to all else, a standing one to the episode's pins, and a later to an earlier."""
        return max(
            [self.correction, *self.others],
            key=lambda rival: (bool(rival.id), bool(rival.origin.path), rival.origin.number if rival.id else 0),
        )

    @property
    def problem(self) -> Problem:
        if self.correction is self.culprit:
            return Problem(path=self.correction.origin.path, message=self.message)
        return Problem(path=self.culprit.origin.path, message=f"contradicts {named([self.correction])}")


def named(corrections: Sequence[Correction]) -> str:
    return few(
        [found.origin.path or f"the standing correction {found.id} (withdraw it first)" for found in corrections]
    )


def few(ids: Sequence[str]) -> str:
    return ", ".join(ids[:_MOST_NAMED]) + (", …" if len(ids) > _MOST_NAMED else "")
