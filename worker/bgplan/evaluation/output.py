"""Results as a table for people, and as JSON for programs."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from typing import Any

from bgplan.evaluation.labels import LabelledEpisode
from bgplan.evaluation.measures import MEASURES, Share
from bgplan.evaluation.results import Result, pooled
from bgplan.messages.plan import STAGES
from bgplan.settings import Settings

_HEADINGS = ("episode", "indoor", "bldg prec", "bldg recall", "time", "states", "references")
_SIDES = ("same side", "other side", "copies")
_CONTINUITY = ("defaulted", "one look", "right set", "right state", "paid/needed", "copy depth", "waves")
_COSTS = ("tokens in", "tokens out", "seconds")
_COLUMNS = (*_HEADINGS, *_SIDES, *_CONTINUITY, *_COSTS)


def as_json(results: Sequence[Result], settings: Settings, *, misses: bool) -> dict[str, Any]:
    return {
        "judge": settings.judge,
        "models": {stage: settings.model_for(stage) for stage in STAGES} if settings.judge == "model" else None,
        "episodes": {
            result.name: _figures(result) | ({"misses": [asdict(miss) for miss in result.misses]} if misses else {})
            for result in results
            if not result.failure
        },
        "failed": {result.name: result.failure for result in results if result.failure},
        "pooled": _figures(pooled(results)),
    }


def _figures(result: Result) -> dict[str, Any]:
    shares: dict[str, Any] = {
        measure: {"share": share.value, **asdict(share)} for measure, share in result.shares.items()
    }
    costs = {"input_tokens": result.input_tokens, "output_tokens": result.output_tokens}
    graph = {"copy_depth": result.copy_depth, "waves": result.waves}
    return {**shares, **graph, **costs, "seconds": round(result.seconds, 3)}


def table_lines(results: Sequence[Result]) -> Iterator[str]:
    """Plain columns, which no terminal width cuts short and which survive a pipe."""
    rows = [[*_COLUMNS], *map(_row, [*results, pooled(results)])]
    widths = [max(len(row[column]) for row in rows) for column in range(len(rows[0]))]
    for name, *cells in rows:
        yield "  ".join([name.ljust(widths[0]), *map(str.rjust, cells, widths[1:])]).rstrip()
    yield from (f"{result.name} failed, and is not pooled: {result.failure}" for result in results if result.failure)


def _row(result: Result) -> list[str]:
    if result.failure:
        return [result.name, "failed", *[""] * (len(_COLUMNS) - 2)]
    shares = (_cell(result.shares[measure]) for measure in MEASURES)
    counts = (result.copy_depth, result.waves, result.input_tokens, result.output_tokens)
    return [result.name, *shares, *map(str, counts), f"{result.seconds:.1f}"]


def _cell(share: Share) -> str:
    return "-" if share.value is None else f"{share.value:.1%} ({share.of})"


def miss_lines(result: Result, labelled: LabelledEpisode) -> Iterator[str]:
    shown = {place.short_id: place.label for place in labelled.episode.locations}
    shown |= {f"S{scene.scene_index}": scene.heading for scene in labelled.episode.scenes}
    for miss in result.misses:
        subjects = (f"{name} [{' '.join(shown[name].split())}]" if shown.get(name) else name for name in miss.subjects)
        yield f"{result.name} {miss.measure}: {' and '.join(subjects)}: expected {miss.expected}, got {miss.got}"
