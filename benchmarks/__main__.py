"""python -m benchmarks, which `make bench` runs."""

import os
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

import typer

from benchmarks.bench import Bench, Row
from benchmarks.episodes import resized, shot_count
from benchmarks.sections import baseline, drawing, review, revisions, scaling, series, workers
from benchmarks.simulation.endpoint import LATENCY, simulated_endpoint
from bgplan.commands.files import episode_from
from bgplan.failures import EpisodeFailed
from bgplan.llm.tokens import BYTES_PER_TOKEN
from bgplan.messages.episode import Episode, Pins
from bgplan.service.log_format import configure_logging
from tests.support.worker_process import forget_settings

_SECTIONS: dict[str, Callable[[Bench], Iterator[Row]]] = {
    "baseline": baseline.rows,
    "drawing": drawing.rows,
    "revision": revisions.token_rows,
    "workers": workers.rows,
    "scaling": scaling.rows,
    "stall": scaling.stall_rows,
    "carry-over": revisions.image_rows,
    "series": series.rows,
    "replanning": series.replanning_rows,
    "review": review.rows,
}
_EXAMPLE = Path(__file__).parents[1] / "examples" / "episodes" / "english.json"
_TARGET_SHOTS = 250


def main(
    baseline_python: Annotated[Path, typer.Option(exists=True, help="An interpreter that has Instructor.")],
    sections: Annotated[list[str] | None, typer.Argument(help=f"Any of: {', '.join(_SECTIONS)}.")] = None,
    episode: Annotated[Path | None, typer.Option(help="By default, an example repeated to 250 shots.")] = None,
) -> None:
    """Measure bgplan against a simulated endpoint. Exits 1 if a target is not met."""
    if unknown := [name for name in sections or [] if name not in _SECTIONS]:
        raise typer.BadParameter(f"no section {unknown[0]}; choose from {', '.join(_SECTIONS)}")
    chosen = episode_from(episode) if episode else resized(episode_from(_EXAMPLE), _TARGET_SHOTS, "example")
    if not shot_count(chosen):
        raise typer.BadParameter("the episode has no shots, so there is nothing to measure")
    # A worker would wait for the episode before it, and pins name ids that the sections change.
    chosen = chosen.model_copy(update={"continuity": None, "pins": Pins()})
    forget_settings()
    configure_logging("error", sys.stderr)
    _introduce(chosen, str(episode or f"examples/episodes/{_EXAMPLE.name}, repeated at new locations"))
    with TemporaryDirectory(prefix="bgplan-bench-") as folder, simulated_endpoint(Path(folder)) as endpoint:
        bench = Bench(chosen, endpoint, Path(folder), baseline_python)
        rows = [row for name in dict.fromkeys(sections or _SECTIONS) for row in _printed(name, bench)]
    print(f"\n{sum(row.met for row in rows)} of {len(rows)} targets met, against a simulated endpoint.")
    raise typer.Exit(0 if all(row.met for row in rows) else 1)


def _introduce(episode: Episode, source: str) -> None:
    print(f"Episode: {source}: {shot_count(episode)} shots, {len(episode.locations)} locations.")
    print(f"The targets are set for an episode of about {_TARGET_SHOTS} shots.")
    print(f"The endpoint is SIMULATED. A call takes {LATENCY}.")
    print(f"A token is {BYTES_PER_TOKEN} bytes of prompt, schema or answer. Answers are filler, as long as a model's.")


def _printed(section: str, bench: Bench) -> Iterator[Row]:
    print(f"\n[{section}]", flush=True)
    started = time.monotonic()
    try:
        for row in _SECTIONS[section](bench):
            print(row, flush=True)
            yield row
    except EpisodeFailed as failure:
        if failure.reason != "too_large":
            raise
        print(f"{'':<9}Not measured, as this section's version of the episode passes a limit: {failure}", flush=True)
    load = f"load {os.getloadavg()[0]:.1f} on {os.cpu_count()} cores"
    print(f"{'':<9}({time.monotonic() - started:.0f} s, {load})", flush=True)


if __name__ == "__main__":
    typer.run(main)
