"""What share of planning's CPU time goes on laying rooms out and drawing them."""

import inspect
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from statistics import median
from tempfile import mkdtemp
from typing import Any
from unittest.mock import patch

from benchmarks.bench import Bench, Row
from benchmarks.simulation.endpoint import Behaviour
from bgplan import drawing

_RUNS = 5


def rows(bench: Bench) -> Iterator[Row]:
    bench.warm_up()
    bench.endpoint.reset(Behaviour(speed=None, reword=True))
    runs = [_cpu_seconds(bench) for _ in range(_RUNS)]
    share = median(drawn / total for drawn, total in runs)
    details = (f"{median(drawn for drawn, _ in runs):.2f} s of {median(total for _, total in runs):.2f} s",)
    yield Row("Drawing", f"{share:.1%} of planning's CPU time", "< 10%", share < 0.1, details)


def _cpu_seconds(bench: Bench) -> tuple[float, float]:
    """In the functions that the package exports, and in all. A profiler would inflate drawing's many small calls."""
    spent: list[float] = []

    def timed(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            started = time.thread_time()
            result = function(*arguments, **options)
            spent.append(time.thread_time() - started)
            return result

        return call

    with ExitStack() as patches:
        for name, function in inspect.getmembers(drawing, inspect.isfunction):
            patches.enter_context(patch.object(drawing, name, timed(function)))
        started = time.process_time()
        bench.plan_as_worker(bench.episode, Path(mkdtemp(dir=bench.folder)) / "store.sqlite")
        return sum(spent), time.process_time() - started
