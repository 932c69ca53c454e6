"""One run: a wave of episodes and then a fault, over and over, and at the end the count."""

import asyncio
import json
import random
import time
from collections import Counter
from concurrent.futures import CancelledError
from contextlib import suppress
from tempfile import TemporaryDirectory

from aiormq.exceptions import AMQPError, ChannelInvalidStateError
from pamqp.commands import Basic

from bgplan.broker.envelope import URGENT
from bgplan.broker.topology import CORRECTIONS_KEY
from tests.chaos import faults
from tests.chaos.clean_run import clean_run
from tests.chaos.ledger import Ledger
from tests.chaos.outcomes import Outcomes
from tests.chaos.site import running_site
from tests.chaos.store_reader import latest_plans, statuses
from tests.chaos.workload import workload
from tests.support.waiting import PATIENCE, wait_until

# On top of the broker's stall, for the workers to deal with what it then lets go.
_SPARE_SECONDS = 60
_LOOK_SECONDS = 0.5


def run(scenario, seed, logs, say=print):
    """`logs` is a folder for the workers' logs."""
    rng = random.Random(seed)
    work = workload(scenario.episodes, rng, scenario.revised_share, scenario.corrected_share, scenario.series_share)
    kinds = list(Counter(scenario.faults).elements())
    rng.shuffle(kinds)
    if scenario.midway:
        kinds.insert(len(kinds) // 2, scenario.midway)
    outcomes, landed, singles = Outcomes(work.good + work.bad), Counter(), set(work.singles)
    patience, unsent = max(scenario.stall_seconds + _SPARE_SECONDS, PATIENCE), work.follow_ups
    with running_site(scenario, seed) as site:
        try:
            for kind, wave in zip(kinds, work.waves(len(kinds), rng), strict=True):
                target = rng.choice([submission for submission in wave if submission in singles])
                due, unsent = _due(site, outcomes, unsent)
                # Each twice, as by a second click.
                landed[kind] += _strike(site, kind, [*due, *wave, *due], target, patience, say)
            say(f"waiting for every message, for up to {patience} s after the latest")
            _collect(site, outcomes, patience, unsent=[*unsent, *work.closing])
            due, unsent = _due(site, outcomes, unsent)
            _submit(site, due)
            _collect(site, outcomes, patience, unsent=[*unsent, *work.closing])
            _submit(site, work.closing)
            _collect(site, outcomes, patience, unsent)
            _await_replanning(site, patience)
            _wind_down(site, outcomes)
        finally:
            events = _save_logs(site, logs)
        bad_exits = [code for seat in site.seats for code in seat.bad_exits()]
        stored = statuses(site.database.url)
    say("counting the calls of a clean run")
    with TemporaryDirectory() as folder:
        clean_calls = asyncio.run(clean_run(work.good, f"sqlite:///{folder}/store"))
    return Ledger(
        work,
        outcomes,
        stored,
        planned_faults=Counter(scenario.faults) | Counter(kinds),
        landed_faults=landed,
        replies=site.provider.replies,
        calls=site.provider.calls,
        clean_calls=clean_calls,
        events=Counter(event["event"] for event in events),
        most_returns=max((event.get("returns", 0) for event in events), default=0),
        bad_exits=bad_exits,
        most_calls=scenario.most_calls,
    )


def _strike(site, kind, wave, target, patience, say):
    """Whether it landed. The wave's other episodes are wherever they have got to: waiting, asking or publishing."""
    for seat in site.seats:
        if not seat.worker.running:  # The ledger will count the crash.
            seat.start()
        wait_until(lambda seat=seat: "worker_started" in seat.worker.output())
    replies = site.provider.replies
    with site.provider.holding(target.name) as hold:
        _submit(site, wave)
        try:
            while hold.seat is None:  # For as long as the backlog ahead of it moves.
                seen = replies.total()
                wait_until(lambda seen=seen: replies.total() > seen or hold.seat is not None, patience)
            say(f"{kind}, with {target.name} in flight on worker {hold.seat + 1}")
            getattr(faults, kind)(site, site.seats[hold.seat], hold)
        except TimeoutError as error:
            say(f"{kind} did not land: {error}")
            return False
    return True


def _due(site, outcomes, follow_ups):
    """Those whose episode has a plan, ready to send, and the rest. The published plans are left in their queue."""
    plans = latest_plans(site.database.url, {late.episode_id for late in follow_ups})
    due = [late for late in follow_ups if late.episode_id in plans]
    due = [late.based_on(plans[late.episode_id]) if late.corrections_of else late for late in due]
    for submission in due:
        outcomes.note_sent(submission)
    return due, [late for late in follow_ups if late.episode_id not in plans]


def _submit(site, submissions):
    for submission in submissions:
        if submission.corrections_of:
            urgent = Basic.Properties(delivery_mode=2, priority=URGENT)
            _insist(site.broker.publish, site.broker.prefix, CORRECTIONS_KEY, submission.body, urgent)
        else:
            _insist(site.broker.submit, submission.body)


def _collect(site, outcomes, patience, unsent):
    """Empty queues prove nothing, so it ends only when every message is accounted for, or none has come for long.

    Nothing is taken earlier, so plans and dead letters have had to outlive the broker's restarts.
    """
    unsent_names = {submission.name for submission in unsent}
    _until_none(lambda: set(_take(site, outcomes).lost()) - unsent_names, patience)


def _await_replanning(site, patience):
    def unsettled():
        return [status for status in statuses(site.database.url) if status.out_of_date or status.is_unpublished]

    _until_none(unsettled, patience)


def _until_none(remaining, patience):
    """Or until they have stayed the same for that long."""
    deadline, before = None, None
    while now := remaining():
        if now != before:
            deadline, before = time.monotonic() + patience, now
        if time.monotonic() > deadline:
            return
        time.sleep(_LOOK_SECONDS)


def _wind_down(site, outcomes):
    """Copies of finished episodes may still be about, and could yet become a repeat or a dead letter."""
    with suppress(TimeoutError):
        wait_until(lambda: not any(_insist(site.broker.ready, queue) for queue in ("episodes", "suspects")))
    for seat in site.seats:
        # A worker that is still loading has no handler for the signal yet.
        wait_until(lambda seat=seat: not seat.worker.running or "broker_connected" in seat.worker.output())
        seat.worker.terminate()
    with suppress(TimeoutError):
        wait_until(lambda: not any(seat.worker.running for seat in site.seats))
    _take(site, outcomes)


def _take(site, outcomes):
    for queue, add in (("plans", outcomes.add_plan), ("dead", outcomes.add_dead_letter)):
        while message := _insist(site.broker.get, queue):
            add(message)
    return outcomes


def _insist(operation, *args, seconds=60):
    """A broker takes connections a little before its queues are back."""
    deadline = time.monotonic() + seconds
    while True:
        try:
            return operation(*args)
        except (AMQPError, ChannelInvalidStateError, OSError, CancelledError):
            if time.monotonic() > deadline:
                raise
            time.sleep(0.2)


def _save_logs(site, folder):
    """Returns their events."""
    events = []
    for number, seat in enumerate(site.seats, 1):
        for life, worker in enumerate(seat.workers, 1):
            output = worker.output()
            (folder / f"worker-{number}.{life}.log").write_text(output, encoding="utf-8")
            events += map(_event, output.split("\n")[:-1])  # A kill can cut the last line.
    return events


def _event(line):
    try:
        return json.loads(line)
    except ValueError:
        return {"event": "not_json"}
