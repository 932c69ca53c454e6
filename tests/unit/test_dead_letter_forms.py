from pathlib import Path
from typing import get_args

import pytest
from pamqp import encode

from bgplan.failures import EpisodeFailed, OutageCause
from bgplan.messages.dead_letter import Problem, Reason
from bgplan.planner.letters import letter_for
from bgplan.service.dead_letters import as_headers, read_entry, wrapped
from bgplan.service.worker import WorkerCause


def test_the_largest_headers_fit_one_frame():
    escaped = "\x01" * 10_000
    failure = EpisodeFailed("too_large", "input", [Problem(path=escaped, message=escaped)] * 999, episode_id=escaped)
    assert len(encode.field_table(as_headers(letter_for(failure, attempts=1)))) < 64 * 1024


def test_both_forms_of_a_dead_letter_read_alike_even_for_an_empty_original():
    letter = letter_for(EpisodeFailed("invalid_episode", "input", [Problem(path="$", message="empty")]), attempts=1)
    entry = read_entry(wrapped(letter, b""), {}, attempt=1)

    assert (entry.letter, entry.original) == (letter, b"")
    assert read_entry(b"", as_headers(letter), attempt=1) == entry


@pytest.mark.parametrize("body", [b"", b"\xff", b"[" * 5000, b'{"episode_id": 3}', b'{"reason": "too_large"}'])
@pytest.mark.parametrize("headers", [{}, {"x-death": "soon"}, {"x-death": [{}]}, {"x-bgplan-dead-letter": b"\xff"}])
def test_anything_else_in_the_queue_is_read_as_its_own_original(body, headers):
    entry = read_entry(body, headers, attempt=1)
    assert (entry.original, entry.letter.reason, entry.letter.episode_id) == (body, "internal_error", None)


def test_the_runbook_covers_every_reason_and_pause_cause():
    runbook = (Path(__file__).parents[2] / "docs/runbook.md").read_text(encoding="utf-8")
    names = [*get_args(Reason), *get_args(OutageCause), *get_args(WorkerCause)]
    assert [name for name in names if f"| `{name}` |" not in runbook] == []
