"""Putting dead letters into their queue, and listing them."""

import json

from bgplan.failures import EpisodeFailed
from bgplan.messages.dead_letter import Problem
from bgplan.planner.letters import letter_for
from bgplan.service import dead_letters
from tests.support.worker_thread import episode


def bury(broker, name, reason="model_refused", raw=False):
    """Returns the original."""
    original = json.dumps(episode(name)).encode()
    failure = EpisodeFailed(reason, "plan", [Problem(path="$.x", message="red \x1b[31m")], episode_id=name, revision=1)
    letter = letter_for(failure, attempts=4)
    headers = {"traceparent": "00-ab-cd-01", "x-bgplan-attempt": 4} | (dead_letters.as_headers(letter) if raw else {})
    broker.put(
        "dead", original if raw else dead_letters.wrapped(letter, original), headers=headers, correlation_id=name
    )
    return original


def listed(bgplan, *filters):
    return json.loads(bgplan("dead-letters", "list", "--json", *filters).stdout)
