"""Tokens, CPU time and memory at 2,500 shots against 250, and the largest episode that is allowed."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.bench import Bench, Row, store_url
from benchmarks.episodes import body_of, largest, legal_body_of, resized, shot_count
from benchmarks.footprint import Footprint, measured
from benchmarks.simulation.endpoint import Behaviour, Bill
from bgplan.messages.episode import Episode
from bgplan.messages.limits import MAX_MESSAGE_BYTES
from tests.support.worker_process import environment

_SHORT, _LONG = 250, 2500
_WARM_UP_SHOTS = 4
# Slow enough that calls pile up in the slots as they do in real time, which is what takes the memory.
_SPEED = 10


def rows(bench: Bench) -> Iterator[Row]:
    base = resized(bench.episode, _SHORT, "base")
    for where, new_locations in (("new", True), ("recurring", False)):
        short_bill, short = _middle_run(bench, resized(base, _SHORT, "cut", new_locations=new_locations))
        long_bill, long = _middle_run(bench, resized(base, _LONG, "cut", new_locations=new_locations))
        ratios = {
            "tokens": long_bill.tokens / short_bill.tokens,
            "CPU time": long.cpu_seconds / short.cpu_seconds,
            "memory growth": long.growth_megabytes / short.growth_megabytes,
        }
        yield Row(
            f"{_LONG:,} shots against {_SHORT}, at {where} locations",
            ", ".join(f"{ratio:.1f}× {name}" for name, ratio in ratios.items()) + f"; {long.peak_megabytes:.0f} MB",
            "≤ 11× each; under 300 MB resident",
            max(ratios.values()) <= 11 and long.peak_megabytes < 300,
            (f"{_SHORT}: {_described(short_bill, short)}", f"{_LONG:,}: {_described(long_bill, long)}"),
        )


def stall_rows(bench: Bench) -> Iterator[Row]:
    episode = largest(bench.episode)
    bill, footprint = _run(bench, episode)
    size = (
        f"{shot_count(episode):,} shots, {len(episode.locations):,} locations, {len(body_of(episode)) / 2**20:.1f} MiB"
    )
    yield Row(
        "Longest event-loop stall, on the largest episode",
        f"{footprint.stall_seconds:.2f} s",
        "< 1 s",
        footprint.stall_seconds < 1,
        (f"{size}; at most {footprint.stall_cpu_seconds:.2f} s of CPU between two ticks", _described(bill, footprint)),
    )
    yield Row(
        "The largest episode's plan",
        f"{footprint.plan_bytes / 2**20:.1f} MiB",
        f"≤ {MAX_MESSAGE_BYTES / 2**20:.0f} MiB, the broker's limit",
        footprint.plan_bytes <= MAX_MESSAGE_BYTES,
        (f"notices: {', '.join(footprint.notices) or 'none'}",),
    )


def _middle_run(bench: Bench, episode: Episode) -> tuple[Bill, Footprint]:
    """By CPU time, which for 250 shots is about a second and varies by a quarter between runs."""
    return sorted((_run(bench, episode) for _ in range(3)), key=lambda run: run[1].cpu_seconds)[1]


def _run(bench: Bench, episode: Episode) -> tuple[Bill, Footprint]:
    folder = Path(mkdtemp(dir=bench.folder))
    warm_up = resized(bench.episode, _WARM_UP_SHOTS, "warm up")
    (folder / "warm_up.json").write_bytes(body_of(warm_up))
    (folder / "episode.json").write_bytes(legal_body_of(episode))
    bench.endpoint.reset(Behaviour(speed=_SPEED))
    settings = environment(openai_base_url=bench.endpoint.url, store_url=store_url(folder / "store.sqlite"))
    footprint = measured(folder / "warm_up.json", folder / "episode.json", settings)
    return Bill.of(call for call in bench.endpoint.served() if call.arrived >= footprint.started), footprint


def _described(bill: Bill, footprint: Footprint) -> str:
    memory = f"{footprint.resting_megabytes:.0f} + {footprint.growth_megabytes:.1f} MB"
    return f"{bill}; {footprint.cpu_seconds:.2f} s of CPU; {memory}"
