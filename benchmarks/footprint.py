"""What planning one episode takes of a fresh process: python -m benchmarks.footprint WARM_UP EPISODE"""

import asyncio
import resource
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

from pydantic import BaseModel

from benchmarks.bench import handled, handler_for
from bgplan.service.log_format import configure_logging
from bgplan.settings import load_settings

_TICK_SECONDS = 0.01


class Footprint(BaseModel):
    started: float  # time.time(), after the warm-up
    plan_bytes: int = 0
    notices: list[str] = []
    cpu_seconds: float = 0
    resting_megabytes: float = 0
    peak_megabytes: float = 0
    stall_seconds: float = 0
    stall_cpu_seconds: float = 0  # the most CPU time that the process used between two ticks; other load can't raise it

    @property
    def growth_megabytes(self) -> float:
        return self.peak_megabytes - self.resting_megabytes


def measured(warm_up: Path, episode: Path, environment: dict[str, str]) -> Footprint:
    command = [sys.executable, "-m", "benchmarks.footprint", str(warm_up), str(episode)]
    done = subprocess.run(command, env=environment, stdout=subprocess.PIPE, check=True)
    return Footprint.model_validate_json(done.stdout)


async def _measure(warm_up: bytes, episode: Path) -> Footprint:
    async with handler_for(load_settings()) as handler:
        await handled(handler, warm_up)  # loads what is loaded once for each process
        footprint, started = Footprint(started=time.time(), resting_megabytes=_peak_megabytes()), time.process_time()
        ticking = asyncio.create_task(_tick(footprint))
        step = await handled(handler, await asyncio.to_thread(episode.read_bytes))
        footprint.plan_bytes, footprint.notices = len(step.body), sorted({notice.code for notice in step.plan.notices})
        await asyncio.sleep(2 * _TICK_SECONDS)
        ticking.cancel()
    footprint.cpu_seconds, footprint.peak_megabytes = time.process_time() - started, _peak_megabytes()
    return footprint


async def _tick(footprint: Footprint) -> None:
    while True:
        wall, cpu = time.monotonic(), time.process_time()
        await asyncio.sleep(_TICK_SECONDS)
        footprint.stall_seconds = max(footprint.stall_seconds, time.monotonic() - wall - _TICK_SECONDS)
        footprint.stall_cpu_seconds = max(footprint.stall_cpu_seconds, time.process_time() - cpu)


def _peak_megabytes() -> float:
    if sys.platform == "linux":  # there, ru_maxrss starts at the parent's size
        return int(Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0]) * 1024 / 1e6
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6


if __name__ == "__main__":
    import_module("bgplan.commands"), import_module("bgplan.service.worker")  # resident in a worker too
    configure_logging("error", sys.stderr)
    print(asyncio.run(_measure(Path(sys.argv[1]).read_bytes(), Path(sys.argv[2]))).model_dump_json())
