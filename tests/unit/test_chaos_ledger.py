"""The chaos run proves something only if its ledger can fail."""

import asyncio
import json
import random
from collections import Counter
from dataclasses import replace

import pytest
from pamqp.commands import Basic

from bgplan.failures import EpisodeFailed
from bgplan.messages.dead_letter import Problem
from bgplan.planner.letters import letter_for
from bgplan.service.dead_letters import wrapped
from tests.chaos.clean_run import clean_run
from tests.chaos.ledger import Ledger
from tests.chaos.outcomes import Outcomes
from tests.chaos.store_reader import statuses
from tests.chaos.workload import Submission, workload
from tests.support.broker_client import Received

BAD = Submission("chaos-bad", b"not JSON", "invalid_episode")
WORK = replace(workload(15, random.Random(1), revised_share=0.3, corrected_share=0.2, series_share=0.4), bad=[BAD])
[SINGLE], [[REVISED, *_]], [[CORRECTED, CORRECTIONS, _]], [SEASON] = (
    WORK.singles,
    WORK.revised,
    WORK.corrected,
    WORK.seasons,
)


class Run:
    """What a clean run published and kept, for a test to spoil."""

    def __init__(self, bodies, stored):
        self.plans, self.stored = [json.loads(body) for body in bodies], stored
        self.letters, self.others = [letter(BAD.body)], []

    def of(self, submission):
        return [plan for plan in self.plans if plan["episode_id"] == submission.episode_id]

    def ledger(self):
        outcomes = Outcomes(WORK.good + WORK.bad)
        for message in (*map(published, self.plans), *self.others):
            outcomes.add_plan(message)
        for message in self.letters:
            outcomes.add_dead_letter(message)
        faults = {"worker_killed": 2}
        return Ledger(
            WORK, outcomes, self.stored, faults, Counter(faults), Counter(broken=1, sound=9), 6, 5, Counter(), 0, []
        )

    def failed(self, **changes):
        ledger = replace(self.ledger(), **changes)
        assert str(ledger).endswith("FAILED" if ledger.failures() else "PASSED")
        return list(ledger.failures())


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    url, handled = f"sqlite:///{tmp_path_factory.mktemp('ledger')}/store", []
    asyncio.run(clean_run(WORK.good, url, handled.append))
    return [step.body for step in handled if step.outcome == "planned"], statuses(url)


@pytest.fixture
def run(clean):
    return Run(*clean)


def published(plan, message_id=None):
    return Received(json.dumps(plan).encode(), Basic.Properties(message_id=message_id or plan["request_id"]))


def letter(original, reason="invalid_episode"):
    failure = EpisodeFailed(reason, "input", [Problem(path="$", message="it is wrong")])
    return Received(wrapped(letter_for(failure, attempts=1), original), Basic.Properties())


def test_a_clean_run_passes_in_any_order_and_with_repeats(run):
    run.plans = [*reversed(run.plans), *run.plans[:3]]

    assert (run.failed(), run.ledger().outcomes.repeats()) == ([], 3)


def test_a_message_with_no_outcome_is_lost_whether_good_or_bad(run):
    run.plans, run.letters = [], []

    assert run.ledger().failures()["lost"] == [submission.name for submission in WORK.good + WORK.bad]


def test_corrections_that_no_plan_lists_are_lost(run):
    for plan in run.of(CORRECTED):
        plan["corrections"] = []

    assert run.ledger().failures()["lost"] == [CORRECTIONS.name]


def test_an_invalid_plan_fails(run):
    run.of(SINGLE)[0]["render_jobs"].pop()

    assert run.failed() == ["invalid plans"]


def test_a_repeat_fails_with_other_content_or_another_id(run):
    [plan] = run.of(SINGLE)
    slower = plan | {"provenance": plan["provenance"] | {"seconds": 999}}
    for repeat in (published(slower), published(plan, "another"), published(plan | {"request_id": "another"})):
        run.others = [repeat]
        assert "plans that can't be told apart" in run.failed()


def test_a_good_messages_dead_letter_in_either_form_fails_although_it_was_also_planned(run):
    for dead in (letter(SINGLE.body, "delivery_limit"), Received(SINGLE.body, Basic.Properties())):
        run.letters = [letter(BAD.body), dead]
        assert run.failed() == ["good messages dead-lettered"]


def test_a_bad_episode_fails_with_another_reason_with_none_or_with_a_plan(run):
    run.others = [published(run.of(SINGLE)[0] | {"episode_id": BAD.episode_id})]
    assert "bad episodes not explained" in run.failed()
    for dead in (letter(BAD.body, "internal_error"), Received(BAD.body, Basic.Properties())):
        run.others, run.letters = [], [dead]
        assert run.failed() == ["bad episodes not explained"]


def test_a_dead_letter_with_a_changed_original_accounts_for_nothing(run):
    run.letters = [letter(BAD.body[:-1])]

    assert run.failed() == ["lost", "messages of no episode"]


@pytest.mark.parametrize("position", [0, 2])
def test_a_plan_that_was_kept_and_never_published_fails(run, position):
    run.plans.remove(run.of(REVISED)[position])

    assert run.failed() == ["plans not built on the one before"]


def test_a_plan_that_was_published_and_then_forgotten_fails(run):
    _, second, _, last = run.of(REVISED)
    for source in (second["request_id"], None):
        last["provenance"]["carried_from"] = source
        assert run.failed() == ["plans not built on the one before"]


def test_a_store_fails_if_it_lacks_the_newest_plan_or_has_an_episode_marked(run):
    first, *rest = run.stored

    assert run.failed(stored=rest) == ["newest plans that the store lacks"]
    assert run.failed(stored=[replace(first, request_id="older"), *rest]) == ["newest plans that the store lacks"]
    assert run.failed(stored=[replace(first, out_of_date="A set was corrected."), *rest]) == ["episodes out of date"]


def test_a_correction_that_a_later_revision_drops_fails(run):
    run.of(CORRECTED)[-1]["corrections"].pop()

    assert "corrections that did not stand" in run.failed()


def test_a_gap_fails_even_if_it_closed_later(run):
    run.of(SEASON.episodes[2])[0]["notices"].append({"code": "series_gap", "message": "", "subjects": []})

    assert run.failed() == ["episodes with a gap"]


@pytest.mark.parametrize("missed", ["fire", "rewording"])
def test_an_episode_that_misses_a_change_to_its_series_fails_whatever_the_store_says(run, missed):
    first, *_, newest = run.of(SEASON.episodes[-1])
    field = {"fire": "earlier_changes", "rewording": "sets"}[missed]
    newest[field] = first[field]

    assert "episodes out of date" in run.failed()


def test_a_new_plan_for_an_episode_that_nothing_touched_fails(run):
    [plan] = run.of(SEASON.episodes[0])
    provenance = plan["provenance"] | {"carried_from": plan["request_id"]}
    run.plans.append(plan | {"amendment": 1, "request_id": "again", "provenance": provenance})

    assert "episodes replanned for nothing" in run.failed()


@pytest.mark.parametrize(
    ("change", "failure"),
    [
        ({"landed_faults": Counter(worker_killed=1)}, "faults that did not land"),
        ({"replies": Counter(sound=10)}, "faults that did not land"),
        ({"bad_exits": [1]}, "workers that did not exit 0"),
        ({"events": Counter(unexpected_error=1)}, "bugs logged"),
        ({"most_calls": 1.1}, "calls over the limit"),
    ],
)
def test_a_run_that_was_too_gentle_or_hurt_a_worker_fails(run, change, failure):
    assert run.failed(**change) == [failure]
