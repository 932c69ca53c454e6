"""What the site reads: the store and the image store. It writes to neither here."""

import asyncio
from collections import OrderedDict
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bgplan.failures import EpisodeFailed
from bgplan.images import ImageStore
from bgplan.memory.library import Library
from bgplan.memory.stored import Unreadable
from bgplan.messages.documents import ChainBackground
from bgplan.messages.episode import Episode
from bgplan.messages.plan import AssetJob, Plan, PlanChange, PlanSet, RenderJob, ShotJob
from bgplan.messages.reading import read_episode
from bgplan.planner.recalling import latest_of
from bgplan.planner.request import Latest
from bgplan.planning.answers import KnownSets
from bgplan.review.bill import is_free
from bgplan.review.floor_plans import corrected_sets
from bgplan.store import Store
from bgplan.store.overview import EpisodeStatus

Value = TypeVar("Value")

_MOST_JOBS_HELD = 80_000  # some 150 MB: two long seasons
_MOST_LIBRARIES_HELD = 4
_PLANS_READ_AT_ONCE = 20


@dataclass(slots=True)
class Recent(Generic[Value]):
    """The values last used, up to a total weight."""

    capacity: int
    held: OrderedDict[str, tuple[Value, int]] = field(default_factory=OrderedDict)

    def get(self, key: str) -> Value | None:
        if key not in self.held:
            return None
        self.held.move_to_end(key)
        return self.held[key][0]

    def put(self, key: str, value: Value, weight: int = 1) -> None:
        self.held[key] = value, weight
        while len(self.held) > 1 and sum(weight for _, weight in self.held.values()) > self.capacity:
            self.held.popitem(last=False)


class _Backgrounds(BaseModel):
    chain_bg_groups: list[ChainBackground]


class Extract(BaseModel):
    """The part of a plan that the pages about many episodes show. It is read several times faster than the whole."""

    request_id: str
    render_jobs: list[RenderJob]
    plan: _Backgrounds
    sets: list[PlanSet] = []
    changes: list[PlanChange] = []

    @cached_property
    def shots(self) -> dict[str, list[ShotJob]]:
        """By set, in story order."""
        found: dict[str, list[ShotJob]] = {}
        for job in sorted((job for job in self.render_jobs if isinstance(job, ShotJob)), key=_story_order):
            found.setdefault(job.set_id, []).append(job)
        return found

    @cached_property
    def backgrounds(self) -> dict[str, list[tuple[ChainBackground, AssetJob]]]:
        """By set."""
        jobs = {job.id: job for job in self.render_jobs if isinstance(job, AssetJob)}
        found: dict[str, list[tuple[ChainBackground, AssetJob]]] = {}
        for entry in self.plan.chain_bg_groups:
            found.setdefault(entry.set_id, []).append((entry, jobs[entry.id]))
        return found

    @cached_property
    def images(self) -> frozenset[str]:
        return frozenset(job.fingerprint for job in self.render_jobs)

    @cached_property
    def paid(self) -> frozenset[str]:
        return paid_images(self)


@dataclass(frozen=True, slots=True)
class Planned:
    """An episode as it now stands."""

    episode: Episode
    latest: Latest


@dataclass(frozen=True)
class Records:
    store: Store
    images: ImageStore | None
    _extracts: Recent[Extract] = field(default_factory=lambda: Recent(_MOST_JOBS_HELD))
    _known: Recent[tuple[Library, KnownSets]] = field(default_factory=lambda: Recent(_MOST_LIBRARIES_HELD))

    async def planned(self, episode_id: str) -> Planned | None:
        """None unless the store has both its plan and its text."""
        kept = await self.store.episode(episode_id)
        if kept is None or kept.text is None:
            return None
        try:
            return Planned(await asyncio.to_thread(read_episode, kept.text), latest_of(kept))
        except EpisodeFailed:
            raise Unreadable(f"the stored text of {episode_id} is refused now. Send a new revision") from None

    async def known(self, series_key: str) -> tuple[Library, KnownSets]:
        library, held = await self.store.library(series_key), self._known.get(series_key)
        if held is None or held[0] is not library:
            held = library, await asyncio.to_thread(corrected_sets, library)
            self._known.put(series_key, held)
        return held

    async def extracts(self, statuses: Iterable[EpisodeStatus]) -> dict[str, Extract]:
        """By episode, in the order given, for those that have a plan."""
        found = {status.episode_id: self._extracts.get(status.request_id) for status in statuses if status.request_id}
        missing = [episode_id for episode_id, extract in found.items() if extract is None]
        for start in range(0, len(missing), _PLANS_READ_AT_ONCE):
            bodies = await self.store.plan_bodies(missing[start : start + _PLANS_READ_AT_ONCE])
            for episode_id, extract in (await asyncio.to_thread(_extracts_of, bodies)).items():
                found[episode_id] = extract
                self._extracts.put(extract.request_id, extract, len(extract.render_jobs))
        return {episode_id: extract for episode_id, extract in found.items() if extract}

    async def finished(self, fingerprints: Collection[str]) -> frozenset[str]:
        return await asyncio.to_thread(self.images.existing, fingerprints) if self.images else frozenset()


def paid_images(plan: Plan | Extract) -> frozenset[str]:
    """The fingerprints that an image model must draw."""
    return frozenset(job.fingerprint for job in plan.render_jobs if not is_free(job))


def _extracts_of(bodies: dict[str, bytes]) -> dict[str, Extract]:
    try:
        return {episode_id: Extract.model_validate_json(body) for episode_id, body in bodies.items()}
    except ValidationError:
        raise Unreadable("a stored plan of the series can't be read") from None


def _story_order(job: ShotJob) -> tuple[int, int]:
    scene, _, shot = job.id.removeprefix("S").partition("_Shot")
    return int(scene), int(shot)
