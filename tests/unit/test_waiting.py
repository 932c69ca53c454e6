"""How often a waiting message is looked at."""

import time

import pytest

from bgplan.failures import MustWait
from bgplan.service.waiting import Wait


@pytest.mark.parametrize("cause", ["lease", "earlier_episode", "predecessor"])
@pytest.mark.parametrize(("waited", "pause"), [(0, 1), (100, 5), (1800, 10)])
def test_the_pause_grows_with_the_whole_wait_whatever_its_causes(cause, waited, pause):
    first = Wait().renewed(MustWait("lease"), 0, suspect=False)
    header = first.model_copy(update={"began": first.began - waited - 0.5}).model_dump_json()

    assert Wait.of(header).renewed(MustWait(cause), 0, suspect=False).pause_seconds == pause


def test_a_header_that_does_not_say_when_the_wait_began_starts_with_the_shortest_pause():
    header = f'{{"cause": "lease", "since": {time.time()}}}'

    assert Wait.of(header).renewed(MustWait("lease"), 0, suspect=False).pause_seconds == 1


def test_the_pause_is_short_again_once_its_series_moves():
    long_wait = Wait(cause="earlier_episode", since=time.time(), began=time.time() - 1800)

    pauses = [long_wait.renewed(MustWait("earlier_episode", idle), 0, suspect=False).pause_seconds for idle in (3, 101)]

    assert pauses == [1, 5]
