"""What is asked of a store that is copied in."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from sqlalchemy import Table

from bgplan.memory.library import Library, PlanOrder
from bgplan.store.episodes import PackedEpisode

Row = dict[str, Any]
Rows = tuple[Table, Sequence[Row]]


class SourceFailed(Exception):
    """It can't be read. The message names it, without credentials."""


class Listed(NamedTuple):
    episode_id: str
    order: PlanOrder
    request_id: str


@dataclass(frozen=True, slots=True)
class Arriving:
    """An episode, and the rows of other tables that go with its plan."""

    row: PackedEpisode
    chores: Sequence[Rows] = ()


@dataclass(frozen=True, slots=True)
class Opened:
    """Episodes of one series."""

    library: Library
    episodes: Sequence[Arriving] = ()
    problems: Sequence[str] = ()  # a sentence for each thing that could not be read


@dataclass(frozen=True, slots=True)
class Contents:
    series: Mapping[str, Sequence[Listed]]  # by key, each in story order
    problems: Sequence[str] = ()


class Source(Protocol):
    """Nothing here writes to it. Every method blocks, and may raise SourceFailed."""

    @property
    def location(self) -> str:
        """Without credentials."""

    def contents(self) -> Contents: ...

    def opened(self, series: str, episode_ids: Collection[str]) -> Opened: ...

    def other_rows(self) -> Iterator[Rows]:
        """Those that belong to no plan, such as the model's answers, a batch at a time."""
