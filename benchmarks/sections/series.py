"""Whether a long series gets dearer, and how soon a correction reaches all of one."""

import asyncio
import time
from collections.abc import Iterator
from contextlib import ExitStack, aclosing
from dataclasses import dataclass
from pathlib import Path
from random import Random
from statistics import median

from benchmarks.bench import Bench, Row, undegraded
from benchmarks.episodes import body_of, dealt_out, resized
from benchmarks.simulation.endpoint import Behaviour, Bill
from benchmarks.simulation.filler import Filler
from bgplan.messages.episode import Continuity, Episode, Location
from bgplan.messages.plan import Plan
from bgplan.planner.handler import Handler
from bgplan.planner.in_process import handled_here
from bgplan.store import open_store
from tests.support.broker_client import BrokerClient
from tests.support.postgresql import PostgresServer
from tests.support.rabbitmq import RabbitNode
from tests.support.worker_process import WorkerProcess

_EPISODES, _SHOTS, _ROOMS = 160, 80, 5
_CORRECTED_EPISODES, _MOST_SECONDS = 120, 120
_MOST_GROWTH = 1.5
_NEIGHBOURS = 5  # One episode's CPU time is too noisy to compare.
_KIB = 1024


@dataclass(frozen=True)
class Instalment:
    bill: Bill
    plan_bytes: int
    cpu_seconds: float
    store_bytes: int  # once it is kept
    known: int  # the labelled rooms of earlier episodes
    recognised: int  # of the locations that return


def rows(bench: Bench) -> Iterator[Row]:
    done = asyncio.run(planned_in_order(bench, _EPISODES))
    second, last = done[1], done[-1]

    def compared(what: str, early: float, late: float, unit: str) -> Row:
        details = (f"{early:,.0f} {unit} with {second.known} known sets, and {late:,.0f} with {last.known:,}",)
        return Row(what, f"{late / early:.2f}×", f"≤ {_MOST_GROWTH}×", late <= _MOST_GROWTH * early, details)

    against = f"episode {_EPISODES} against episode 2"
    yield compared(f"The plan, {against}", second.plan_bytes / _KIB, last.plan_bytes / _KIB, "KiB")
    yield compared(f"Tokens, {against}", second.bill.tokens, last.bill.tokens, "tokens")
    early, late = (1000 * median(each.cpu_seconds for each in some[:_NEIGHBOURS]) for some in (done[1:], done[::-1]))
    yield compared(
        f"CPU time, the last {_NEIGHBOURS} against {_NEIGHBOURS} from episode 2 (medians)", early, late, "ms"
    )
    half = done[_EPISODES // 2 - 1]
    growth = last.store_bytes / half.store_bytes
    sizes = (f"{half.store_bytes / _KIB**2:.1f} MiB and {last.store_bytes / _KIB**2:.1f} MiB of SQLite, with answers",)
    yield Row("The store, after twice the episodes", f"{growth:.2f}×", "≤ 2.2×", growth <= 2.2, sizes)
    recognised, returning = sum(each.recognised for each in done[1:]), 2 * _ROOMS * len(done[1:])
    yield Row("Returning sets that were recognised", f"{recognised:,} of {returning:,}", "all", recognised == returning)


async def planned_in_order(bench: Bench, episodes: int) -> list[Instalment]:
    """As one worker plans and keeps them, with no broker."""
    done, seen = [], set[tuple[str, str]]()
    file = bench.folder / f"series-{episodes}.sqlite"
    settings = bench.settings(file)
    async with aclosing(open_store(settings)) as store, Handler(settings, store) as handler:
        for number in range(1, episodes + 1):
            bench.endpoint.reset(Behaviour(speed=None, reword=True))
            body, cpu_before = body_of(_episode(bench.episode, number)), time.process_time()
            kept, *_ = [handled async for handled in handled_here(handler, body)]
            cpu_seconds, plan = time.process_time() - cpu_before, undegraded(kept.plan)
            labels = {place.short_id: place.label for place in plan.locations}
            shown = {(labels[location], each.id) for each in plan.sets for location in each.location_ids}
            known, recognised = (len({label for label, _ in pairs}) for pairs in (seen, seen & shown))
            done.append(Instalment(bench.endpoint.bill(), len(kept.body), cpu_seconds, _size(file), known, recognised))
            seen |= shown
    return done


def replanning_rows(bench: Bench) -> Iterator[Row]:
    """Two real workers on a private RabbitMQ and PostgreSQL. The endpoint answers at once."""
    numbers = range(1, _CORRECTED_EPISODES + 1)
    bodies = [body_of(_episode(bench.episode, number)) for number in numbers]
    with ExitStack() as stack:
        broker, database = stack.enter_context(RabbitNode()), stack.enter_context(PostgresServer(["fsync = on"]))
        client = stack.enter_context(BrokerClient(broker.url, "series"))
        addresses = {"amqp_url": broker.url, "store_url": database.url, "openai_base_url": bench.endpoint.url}
        for worker in [stack.enter_context(WorkerProcess(prefix=client.prefix, **addresses)) for _ in range(2)]:
            worker.wait_until_consuming()
        bench.endpoint.reset(Behaviour(speed=None, reword=True))
        started = time.monotonic()
        for body in bodies:
            client.submit(body)
        plans = _plans_of(client, len(numbers), amendment=0)
        planning_seconds = time.monotonic() - started

        bench.endpoint.reset(Behaviour(speed=None, reword=True))
        started = time.monotonic()
        client.publish(client.prefix, "episode.corrected", _new_look_for_the_first_set(plans[f"e{len(numbers) // 2}"]))
        _plans_of(client, len(numbers), amendment=1)
        seconds, calls = time.monotonic() - started, bench.endpoint.bill().calls
    yield Row(
        f"A correction through {len(numbers)} episodes of {_SHOTS} shots, on two workers",
        f"{seconds:.0f} s and {calls} calls",
        f"under {_MOST_SECONDS} s, with no call",
        seconds < _MOST_SECONDS and calls == 0,
        (f"sent all at once, the episodes had their first plans in {planning_seconds:.0f} s",),
    )


def _plans_of(client: BrokerClient, episodes: int, amendment: int) -> dict[str, Plan]:
    plans: dict[str, Plan] = {}
    while len(plans) < episodes:
        plan = undegraded(Plan.model_validate_json(client.take("plans").body))
        if plan.amendment == amendment:
            plans[plan.episode_id] = plan
    return plans


def _new_look_for_the_first_set(plan: Plan) -> dict[str, object]:
    shared = next(each for each in plan.sets if plan.locations[0].short_id in each.location_ids)
    correction = {"do": "describe", "id": shared.id, "text": "A low hall with a sloping pine ceiling."}
    return {"episode_id": plan.episode_id, "based_on": plan.request_id, "corrections": [correction]}


def _size(file: Path) -> int:
    return file.stat().st_size


def _episode(source: Episode, number: int) -> Episode:
    """The same script each time, in four buildings: the first of all, one by lot from the past, and two new ones.

    Ids and descriptions change, so only the model can tell that a room returns. Every other building has rooms that
    read alike but for its name, which makes the short list hard to choose.
    """
    buildings = [0, Random(number).randrange(1, 2 * number, 2), 2 * number, 2 * number + 1]
    places: list[Location] = []
    for building in buildings:
        for room in range(_ROOMS):
            like = source.locations[(building % 2 * _ROOMS + room) % len(source.locations)]
            label = f"{Filler(f'building {building}').proper_noun()} {like.label} {room + 1}"
            description = f"{like.description} As seen in episode {number}."
            places.append(Location(short_id=f"E{number}L{len(places):02}", label=label, description=description))
    episode = dealt_out(resized(source, _SHOTS, "series"), places)
    labels: dict[str | None, str] = {place.short_id: place.label for place in places}
    scenes = [
        scene.model_copy(
            update={"heading": f"{labels[scene.shots[0].loc]} - {'DAY' if scene.scene_index % 3 else 'NIGHT'}"}
        )
        for scene in episode.scenes
        if scene.shots
    ]
    continuity = Continuity(series="long", episode=number)
    return episode.model_copy(update={"episode_id": f"e{number}", "scenes": scenes, "continuity": continuity})
