"""The four questions."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar

from bgplan.planning.answers import Brief, Connections, KnownSets, Place, Scenery
from bgplan.story.index import StoryShot
from bgplan.story.states import View

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Failure:
    message: str  # holds no script or answer text, because it is logged
    refused: bool = False


@dataclass(frozen=True, slots=True)
class Verdict(Generic[T]):
    answer: T
    failed: Mapping[str, Failure] = field(default_factory=dict)  # by location, scene (S12) or shot id


class Judge(Protocol):
    """Judges one story. Only `states` waits for another question, which is `sets`."""

    async def sets(self, locations: Sequence[str], known: KnownSets) -> Verdict[dict[str, Place]]:
        """The main set of each of these locations: one of the known sets, or a new one. Some may have no shot."""

    async def connections(self, scenes: Collection[int]) -> Verdict[Connections]:
        """Which locations the scenes with these indexes show to be one building, and the lines that show it."""

    async def states(self, brief: Brief) -> Verdict[Scenery]:
        """A staging for each shot at the brief's locations, their scenes' changes, and the designs that it asks for.

        `failed` lists the scenes that could not be read, and the shots that could not be staged.
        """

    async def shots(self, shots: Sequence[StoryShot]) -> Verdict[dict[str, View]]:
        """What each of these shots shows."""
