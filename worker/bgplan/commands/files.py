"""Episode and plan files on the command line, and the exits that their faults lead to."""

import sys
from collections.abc import Iterable
from contextlib import nullcontext
from itertools import islice
from pathlib import Path
from typing import Any, NoReturn

import typer
from pydantic import ValidationError

from bgplan.failures import EpisodeFailed
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.json_text import Unreadable, parse_json, unwritable
from bgplan.messages.limits import MAX_EPISODE_BYTES, MAX_MESSAGE_BYTES
from bgplan.messages.plan import Plan
from bgplan.messages.problems import Fault, faults_of, json_path
from bgplan.messages.reading import read_corrections, read_episode

BAD_INPUT = 2
_MOST_FAULTS = 5
# A plan in a file is indented, and carries its series' whole library.
_MOST_PLAN_BYTES = 16 * MAX_MESSAGE_BYTES


def stop(code: int, *lines: str) -> NoReturn:
    typer.echo("\n".join(lines), err=True)
    raise typer.Exit(code)


def stop_for(failure: EpisodeFailed, path: Path | None = None) -> NoReturn:
    code = BAD_INPUT if failure.reason in ("invalid_episode", "too_large") else 1
    errors = (f"  {error.path}: {error.message}" for error in failure.errors)
    what = "the corrections are refused" if failure.of_corrections else f"{failure.reason} (stage: {failure.stage})"
    stop(code, f"bgplan: {path}: {what}" if path else f"bgplan: {what}", *errors)


def message_bytes(path: Path) -> bytes:
    """Up to what the broker takes, so that the reader is what refuses one that is a little too large."""
    return _bytes_of(path, MAX_MESSAGE_BYTES, MAX_EPISODE_BYTES)


def episode_from(path: Path) -> Episode:
    try:
        return read_episode(message_bytes(path))
    except EpisodeFailed as failure:
        stop_for(failure)


def corrections_from(path: Path) -> Corrections:
    try:
        return read_corrections(message_bytes(path))
    except EpisodeFailed as failure:
        failure.of_corrections = True
        stop_for(failure)


def json_from(path: Path) -> Any:
    """As strict as an episode's reading: a repeated key or a NaN means one thing here and another to a consumer."""
    try:
        document, _ = parse_json(_bytes_of(path, _MOST_PLAN_BYTES, _MOST_PLAN_BYTES))
    except Unreadable as error:
        stop(BAD_INPUT, f"bgplan: {path} {error}")
    if faults := list(islice(unwritable(document), _MOST_FAULTS)):
        _refuse_as_plan(path, faults)
    return document


def plan_from(path: Path) -> Plan:
    try:
        return Plan.model_validate(json_from(path))
    except ValidationError as error:
        _refuse_as_plan(path, faults_of(error))


def _refuse_as_plan(path: Path, faults: Iterable[Fault]) -> NoReturn:
    lines = (f"  {json_path(fault.steps)}: {fault.message}" for fault in islice(faults, _MOST_FAULTS))
    stop(BAD_INPUT, f"bgplan: {path} is not a plan", *lines)


def _bytes_of(path: Path, most_read: int, limit: int) -> bytes:
    """A pipe has no size, and may have no end."""
    try:
        if str(path) == "-" or path.stat().st_size <= most_read:
            with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
                if len(body := file.read(most_read + 1)) <= most_read:
                    return body
    except OSError as error:
        stop(BAD_INPUT, f"bgplan: can't read {path}: {error.strerror}")
    message = f"is over {most_read:,} bytes; the limit is {limit:,} ({limit >> 20} MiB)"
    stop_for(EpisodeFailed("too_large", "input", [Problem(path="$", message=message)]), path)
