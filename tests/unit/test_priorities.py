"""RabbitMQ 4.3 orders strictly by priority, and counts none as 4."""

from types import SimpleNamespace

import pytest
from pamqp.commands import Basic

from bgplan.broker.envelope import Envelope


def received(properties):
    return Envelope.of(SimpleNamespace(header=SimpleNamespace(properties=properties), redelivered=False))


@pytest.mark.parametrize(("sent", "kept"), [(None, 4), (0, 4), (4, 4), (1, 1), (9, 9)])
def test_a_retry_or_replay_ranks_as_submit_does_unless_a_priority_was_chosen(sent, kept):
    envelope = received(Basic.Properties(priority=sent))
    replayed = received(envelope.dead(b"").properties).work(b"")
    assert (envelope.again(b"").priority, replayed.priority, Envelope().work(b"").priority) == (kept, kept, 4)
