"""What a revision costs in tokens and in images, when the model never words an answer the same way twice."""

import asyncio
import math
import os
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from statistics import median
from typing import TypeVar

from benchmarks.bench import Bench, Row, paid_images, undegraded
from benchmarks.episodes import (
    renumbered,
    revised,
    with_room_added,
    with_scene_edited,
    with_shot_added,
    with_shot_edited,
)
from benchmarks.simulation.endpoint import Behaviour
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan
from bgplan.planner.files import request_from_plans
from bgplan.planner.planner import Planner
from bgplan.service.log_format import configure_logging

_MOST_EDITS = 25
_REWORDING = Behaviour(speed=None, reword=True)
T = TypeVar("T")
_Edit = tuple[Episode, str | None]  # the revision, and the location that it touches


@dataclass(frozen=True)
class _Outcome:
    new: int
    total: int
    spread: bool  # whether another building's floor plan or backgrounds changed

    @property
    def kept(self) -> float:
        return 1 - self.new / self.total


def _sample(items: Sequence[T]) -> Sequence[T]:
    """Evenly spaced."""
    return items[:: math.ceil(len(items) / _MOST_EDITS)]


def token_rows(bench: Bench) -> Iterator[Row]:
    warm = bench.folder / "warm"
    warm.mkdir()
    bench.endpoint.reset(_REWORDING)
    bench.plan_as_worker(bench.episode, warm / "store.sqlite")
    first = bench.endpoint.bill().output_tokens
    worker = [tokens / first for tokens in _output_tokens(bench, warm, bench.plan_as_worker)]
    command = [tokens / first for tokens in _output_tokens(bench, warm, bench.plan_as_command)]
    yield Row(
        "A revision that edits one scene",
        f"median {median(worker):.1%}, worst {max(worker):.1%} of the first run's output tokens",
        "≤ 15%",
        max(worker) <= 0.15,
        (
            f"{len(worker)} scenes in turn, each with its text and first shot edited, planned as the worker does",
            f"`bgplan plan`, with stored answers alone: median {median(command):.1%}, worst {max(command):.1%}",
        ),
    )


def _output_tokens(bench: Bench, warm: Path, plan: Callable[[Episode, Path], Plan]) -> Iterator[int]:
    """Each edit starts from a copy of the store as the first run left it."""
    scenes = [scene for scene in bench.episode.scenes if scene.shots]
    for scene in _sample(scenes):
        copy = shutil.copytree(warm, bench.folder / "revised")
        bench.endpoint.reset(_REWORDING)
        plan(with_scene_edited(bench.episode, scene), copy / "store.sqlite")
        yield bench.endpoint.bill().output_tokens
        shutil.rmtree(copy)


def image_rows(bench: Bench) -> Iterator[Row]:
    episode = bench.episode
    bench.endpoint.reset(_REWORDING)
    first = bench.plan_as_command(episode, None)
    yield _free_changes(bench, first)

    shots = [(scene, shot) for scene in episode.scenes for shot in scene.shots]
    edits = [(with_shot_edited(episode, scene, shot), shot.loc) for scene, shot in _sample(shots)]
    yield _small_edits("Editing one shot's description", _outcomes(bench, first, edits))
    edits = [(with_shot_added(episode, scene), scene.shots[-1].loc) for scene in _sample(episode.scenes) if scene.shots]
    yield _small_edits("Adding one shot to a scene", _outcomes(bench, first, edits))

    drawn = {floor_plan.primary_location_id for floor_plan in first.plan.floor_plans}
    if edits := [
        (with_room_added(episode, room), room.short_id) for room in episode.locations if room.short_id in drawn
    ]:
        most = max(outcome.new for outcome in _outcomes(bench, first, edits))
        figure = f"at most {most} new images, over {len(edits)} buildings"
        yield Row("Adding a room with one shot to a floor plan", figure, "≤ 3", most <= 3)

    reworded = revised(episode, visual_world_rules=f"{episode.visual_world_rules} All is in sepia.")
    [world] = _outcomes(bench, first, [(reworded, None)])
    yield Row("Editing the words of visual_world_rules", f"{world.kept:.1%} of images kept", "none", world.kept == 0)


def _free_changes(bench: Bench, first: Plan) -> Row:
    episode = bench.episode
    full_stop = revised(episode, visual_world_rules=f"{episode.visual_world_rules}.")
    outcomes = _outcomes(bench, first, [(renumbered(episode), None), (full_stop, None)])
    outcomes += _outcomes(bench, first, [(revised(episode), None)], model="another-model")
    return Row(
        "Renumbering locations and scenes; a full stop in visual_world_rules; another model",
        f"{', '.join(str(outcome.new) for outcome in outcomes)} new images of {outcomes[0].total}",
        "none",
        not any(outcome.new for outcome in outcomes),
    )


def _small_edits(measure: str, outcomes: list[_Outcome]) -> Row:
    kept, spread = [outcome.kept for outcome in outcomes], sum(outcome.spread for outcome in outcomes)
    new = [outcome.new for outcome in outcomes]
    return Row(
        measure,
        f"median {median(kept):.1%}, worst {min(kept):.1%} of images kept; "
        f"{spread} of {len(kept)} edits changed another building",
        "median ≥ 95%; none",
        median(kept) >= 0.95 and not spread,
        (f"new images: median {median(new):g}, worst {max(new)}",),
    )


def _outcomes(bench: Bench, first: Plan, edits: Sequence[_Edit], **settings: str) -> list[_Outcome]:
    """In order. Nothing here is timed, so every core takes a share."""
    size = math.ceil(len(edits) / (os.cpu_count() or 1))
    shares = [edits[start : start + size] for start in range(0, len(edits), size)]
    with ProcessPoolExecutor(len(shares)) as pool:
        done = pool.map(partial(_outcomes_of_share, bench, first, settings), shares)
        return [outcome for share in done for outcome in share]


def _outcomes_of_share(bench: Bench, first: Plan, settings: dict[str, str], edits: Sequence[_Edit]) -> list[_Outcome]:
    async def planned() -> list[_Outcome]:
        async with Planner(bench.settings(None).model_copy(update=settings)) as planner:
            request = request_from_plans(bench.episode, first)
            return [
                _outcome(first, undegraded((await planner.plan(replace(request, episode=edited))).plan), place)
                for edited, place in edits
            ]

    configure_logging("error", sys.stderr)
    return asyncio.run(planned())


def _outcome(old: Plan, new: Plan, location: str | None) -> _Outcome:
    before, now = paid_images(old), paid_images(new)
    return _Outcome(len(now - before), len(now), _other_assets(old, location) != _other_assets(new, location))


def _other_assets(plan: Plan, location: str | None) -> set[str]:
    """The fingerprints of the floor plans and backgrounds of every building but this location's."""
    floor_plans = {floor_plan.id for floor_plan in plan.plan.floor_plans if location not in floor_plan.location_ids}
    assets = floor_plans | {chain.id for chain in plan.plan.chain_bg_groups if chain.floor_plan_id in floor_plans}
    return {job.fingerprint for job in plan.render_jobs if job.id in assets}
