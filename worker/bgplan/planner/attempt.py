"""One attempt at an episode: its deadline, and whether its failure counts against the episode."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from bgplan.failures import AttemptFailed
from bgplan.llm.calls import Account
from bgplan.llm.endpoint import Endpoint
from bgplan.store.answers import Answers

# Under load every episode waits a little, and one that can never finish must still run out of attempts.
_FAIR_WAIT = 0.1


@asynccontextmanager
async def attempt(seconds: float, endpoint: Endpoint | None, answers: Answers) -> AsyncIterator[Account]:
    account = Account()
    try:
        async with asyncio.timeout(seconds):
            yield account
    except AttemptFailed as caught:
        failure = caught
    except TimeoutError:
        message = f"no plan within BGPLAN_EPISODE_SECONDS ({seconds:g})"
        failure = AttemptFailed("worker", message, spent=account.seconds_behind <= _FAIR_WAIT * seconds)
    else:
        return
    failure.spent = failure.spent and not await _gained_answers(account, answers)
    if failure.spent and endpoint:
        await endpoint.probe()  # An outage, as when the provider hangs, costs no attempt.
    raise failure


async def _gained_answers(account: Account, answers: Answers) -> bool:
    """Only those that the next attempt will find count, or an episode could pay for the same ones for ever."""
    return account.last_stored is not None and await answers.get(account.last_stored) is not None
