"""What every section works with, and the rows that it gives."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import aclosing, asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks.episodes import body_of, resized
from benchmarks.simulation.endpoint import Behaviour, SimulatedEndpoint
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan
from bgplan.planner.files import plan_for_file, request_from_plans
from bgplan.planner.handler import Handled, Handler
from bgplan.planner.in_process import handled_here
from bgplan.settings import Settings, load_settings
from bgplan.store import open_store

_WARM_UP_SHOTS = 4


@dataclass(frozen=True)
class Row:
    measure: str
    figure: str
    target: str
    met: bool
    details: tuple[str, ...] = ()

    def __str__(self) -> str:
        headline = f"{'met' if self.met else 'NOT MET':<8} {self.measure}: {self.figure} (target: {self.target})"
        return "\n".join([headline, *(f"{'':<11}{line}" for line in self.details)])


@dataclass(frozen=True)
class Bench:
    episode: Episode
    endpoint: SimulatedEndpoint
    folder: Path
    baseline_python: Path

    def settings(self, store: Path | None) -> Settings:
        return load_settings(openai_base_url=self.endpoint.url, store_url=store_url(store))

    def plan_as_worker(self, episode: Episode, store: Path | None) -> Plan:
        """A revision is carried over from the store's latest plan."""

        async def planned() -> Plan:
            async with handler_for(self.settings(store)) as handler:
                return (await handled(handler, body_of(episode))).plan

        return asyncio.run(planned())

    def warm_up(self) -> None:
        """A running worker has imported its libraries, so no figure should count that."""
        self.endpoint.reset(Behaviour(speed=None, reword=True))
        self.plan_as_worker(resized(self.episode, _WARM_UP_SHOTS, "warm up"), self.folder / "warm_up.sqlite")

    def plan_as_command(self, episode: Episode, store: Path | None) -> Plan:
        """As `bgplan plan` without --previous: only single answers come from the store."""
        return undegraded(asyncio.run(plan_for_file(self.settings(store), request_from_plans(episode))))


@asynccontextmanager
async def handler_for(settings: Settings) -> AsyncIterator[Handler]:
    async with aclosing(open_store(settings)) as store, Handler(settings, store) as handler:
        yield handler


async def handled(handler: Handler, body: bytes) -> Handled:
    """The worker's own steps, from the message's bytes to the plan's, without the broker."""
    [step] = [step async for step in handled_here(handler, body)]
    undegraded(step.plan)
    return step


def paid_images(plan: Plan) -> set[str]:
    """Their fingerprints. Code draws a floor plan, at no cost in time or money."""
    return {job.fingerprint for job in plan.render_jobs if job.kind == "shot" or not job.svg}


def store_url(store: Path | None) -> str:
    return f"sqlite:///{store}" if store else "none"


def undegraded(plan: Plan) -> Plan:
    if plan.degraded:
        raise RuntimeError(f"{plan.episode_id} was planned with defaults, so its figures would mean nothing")
    return plan
