"""What every kind of correction can do: check and read a person's words, apply itself, and be listed in a plan."""

from abc import ABC, abstractmethod
from collections.abc import Container, Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from enum import IntEnum
from typing import Any, ClassVar, Self

from bgplan.memory.corrections.contexts import Corrected, Listing, Reviewed, Scope
from bgplan.messages import corrections as wire
from bgplan.messages.problems import quoted
from bgplan.story.ids import CorrectionId, SetId
from bgplan.wording import TextKind, breaches

Faults = Iterator[tuple[str, str]]  # a field of the correction, and what is wrong with it


class Layer(IntEnum):
    """Corrections are applied layer by layer, and within one in the order in which they were made."""

    STRUCTURE = 0  # which sets there are, and in which buildings
    LOOKS = 1
    FURNITURE = 2
    SHOTS = 3


@dataclass(frozen=True, slots=True)
class Origin:
    id: CorrectionId  # empty for a pin
    episode_id: str
    number: int = 0  # rises with each one that is made
    path: str = ""  # its place in the message at hand, or empty for one that stood before


@dataclass(frozen=True, slots=True, kw_only=True)
class Correction(ABC):
    """It names locations and shots by their keys, so it follows them through revisions and sleeps if they are cut."""

    do: ClassVar[wire.Action]
    layer: ClassVar[Layer]

    origin: Origin
    withdrawn: bool = False

    @property
    def id(self) -> CorrectionId:
        return self.origin.id

    @property
    def sets(self) -> tuple[SetId, ...]:
        """Those that it is about. The library holds a correction that has any, for the whole series."""
        return ()

    @classmethod
    @abstractmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        """Why it can't be made on that plan."""

    @classmethod
    @abstractmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        """From one that has no faults."""

    @abstractmethod
    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        """It changes nothing of which the subject is missing."""

    def undo(self, corrected: Corrected) -> Corrected:
        """Once it is withdrawn, for what the series has built on it meanwhile."""
        return corrected

    def holds(self, corrected: Corrected, scope: Scope) -> bool:
        """False if another correction or a pin has undone it. Where the later one simply outranks it, it holds."""
        return True

    def verdicts(self) -> Mapping[Hashable, object]:
        """What it settles, and how. Two in one message may not settle one thing in two ways."""
        return {}

    @abstractmethod
    def is_awake(self, listing: Listing) -> bool:
        """Whether that plan has its subject."""

    @abstractmethod
    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        """Its own fields of a StandingCorrection, in that plan's ids."""


def unknown(field: str, ids: str | list[str] | None, known: Container[str], what: str) -> Faults:
    named: Iterable[tuple[str, str]] = (
        ((f"{field}[{position}]", name) for position, name in enumerate(ids))
        if isinstance(ids, list)
        else [(field, ids)]
        if ids
        else []
    )
    yield from ((path, f"{quoted(name)} is no {what}") for path, name in named if name not in known)


def unknown_shots(field: str, ids: str | list[str] | None, reviewed: Reviewed) -> Faults:
    return unknown(field, ids, reviewed.shots, "shot of the plan")


def unknown_locations(field: str, ids: str | list[str] | None, reviewed: Reviewed) -> Faults:
    return unknown(field, ids, set(reviewed.scope.locations.values()), "location that has shots in the plan")


def banned_wording(field: str, text: str, reviewed: Reviewed, kind: TextKind = "set") -> Faults:
    for breach in breaches(text, kind, reviewed.names):
        yield field, f"has banned wording ({breach.rule.replace('_', ' ')}): {quoted(breach.words)}"
