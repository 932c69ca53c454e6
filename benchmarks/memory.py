"""`make bench-memory`: the costliest legal episodes, eight at once, through a worker under the chart's memory limit."""

import json
import resource
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

import typer
import yaml

from benchmarks.episodes import body_of, largest
from bgplan.messages.limits import MAX_CONTAINERS, MAX_EPISODE_BYTES, MAX_LOCATIONS, MAX_SHOTS
from bgplan.messages.reading import read_episode
from tests.support.answers import sensible
from tests.support.broker_client import BrokerClient
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import EXAMPLES, generated
from tests.support.rabbitmq import RabbitNode
from tests.support.waiting import wait_until
from tests.support.worker_process import WorkerProcess, forget_settings

Document = dict[str, Any]

_AT_ONCE = 8
_MIB = 1 << 20
_ROOM = 4096  # for the rest of the episode
_VALUES = Path(__file__).parents[1] / "helm" / "values.yaml"


def _with_extra(name: str, extra: object) -> Document:
    episode: Document = generated(name, shots=2, locations=1)
    episode["scenes"][0]["shots"][0]["extra"] = extra
    return episode


def _numbers(name: str, size: int = MAX_EPISODE_BYTES) -> Document:
    return _with_extra(name, [0.1] * ((size - _ROOM) // len("0.1,")))


def _keys(name: str) -> Document:
    return _with_extra(name, {f"{key:05x}": 0 for key in range((MAX_EPISODE_BYTES - _ROOM) // len('"00000":0,'))})


def _objects(name: str, count: int = MAX_CONTAINERS - 100) -> Document:
    return _with_extra(name, [{"": 0}] * count)


def _fullest_objects(name: str) -> Document:
    return _with_extra(name, [{"a": 0.1, "b": 0}] * (MAX_CONTAINERS - 100))


def _shots(name: str, locations: int = MAX_LOCATIONS) -> Document:
    """In next to no bytes."""
    each = MAX_SHOTS // MAX_LOCATIONS
    return {
        "episode_id": name,
        "locations": [{"short_id": f"L{n}", "label": f"Mill {name} {n // 3}, room {n % 3}"} for n in range(locations)],
        "scenes": [
            {
                "scene_index": n,
                "primary_location": f"L{n}",
                "shots": [{"shot_index": shot, "description": f"Cart {name}."} for shot in range(each)],
            }
            for n in range(locations)
        ],
    }


def _script(name: str) -> Document:
    """At every limit at once."""
    episode: Document = json.loads(body_of(largest(read_episode((EXAMPLES / "english.json").read_bytes()))))
    return episode | {"episode_id": name, "visual_world_rules": f"The look of {name}."}


# The largest are planned one at a time. So smaller ones that are planned together, or beside them, may cost more.
_SHAPES: dict[str, list[Callable[[str], Document]]] = {
    "numbers": [_numbers] * 8,
    "keys": [_keys] * 8,
    "objects": [_fullest_objects] * 8,
    "script": [_script] * 8,
    "half-numbers": [partial(_numbers, size=4 * _MIB)] * 8,
    "half-objects": [partial(_objects, count=MAX_CONTAINERS // 5)] * 8,
    "shots": [_shots] * 8,
    "mixed": [_script, *[partial(_shots, locations=185)] * 7],  # the most that count as small
}


def main(
    shapes: Annotated[list[str] | None, typer.Argument(help=f"Any of: {', '.join(_SHAPES)}.")] = None,
    judge: Annotated[str, typer.Option(help="model, which is simulated, or rules.")] = "model",
    max_bytes: Annotated[int | None, typer.Option(help="BGPLAN_MAX_BYTES, if not its default.")] = None,
) -> None:
    """Exits 1 unless every episode gets its plan. Linux only."""
    if unknown := set(shapes or []) - _SHAPES.keys():
        raise typer.BadParameter(f"no shape {unknown.pop()}; choose from {', '.join(_SHAPES)}")
    forget_settings()
    limit = yaml.safe_load(_VALUES.read_text())["resources"]["limits"]["memory"]
    cap = int(limit[:-2]) << {"Mi": 20, "Gi": 30}[limit[-2:]]
    print(f"{_AT_ONCE} episodes at once, with the {judge} judge and RLIMIT_DATA at {cap // _MIB} MiB.", flush=True)
    with RabbitNode() as node:
        passed = [_run(node, shape, cap, judge=judge, max_bytes=max_bytes) for shape in shapes or _SHAPES]
    raise typer.Exit(0 if all(passed) else 1)


def _run(node: RabbitNode, shape: str, cap: int, **settings: object) -> bool:
    with BrokerClient(node.url, shape) as broker, FakeEndpoint(sensible) as endpoint, TemporaryDirectory() as folder:
        settings["store_url"] = f"sqlite:///{folder}/store"
        broker.declare()
        with WorkerProcess(amqp_url=node.url, prefix=shape, openai_base_url=endpoint.url, **settings) as worker:
            # All private writable memory, touched or not. RLIMIT_AS would also count what malloc only reserves.
            resource.prlimit(worker.process.pid, resource.RLIMIT_DATA, (cap, cap))
            bodies = [
                json.dumps(make(f"e{n}"), separators=(",", ":")).encode() for n, make in enumerate(_SHAPES[shape])
            ]
            started = time.monotonic()
            for body in bodies:
                broker.submit(body)
            wait_until(lambda: _is_over(worker), seconds=3600)
            planned = worker.output().count('"plan_published"')
            peak = f"{_peak_bytes(worker.process.pid) / _MIB:.0f} MiB resident at most" if worker.running else "it died"
    took = time.monotonic() - started
    print(f"{shape:15}{sum(map(len, bodies)) / _MIB:3.0f} MiB sent: {planned} plans, {peak}, {took:.0f} s", flush=True)
    return bool(planned == _AT_ONCE)


def _is_over(worker: WorkerProcess) -> bool:
    """A worker that runs out of memory may well hang."""
    time.sleep(0.5)  # The log grows long.
    log = worker.output()
    ended = log.count('"plan_published"') + log.count('"episode_dead_lettered"')
    return ended >= _AT_ONCE or not worker.running or "MemoryError" in log or "memory allocation" in log


def _peak_bytes(pid: int) -> int:
    return int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024


if __name__ == "__main__":
    typer.run(main)
