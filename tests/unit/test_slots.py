import asyncio
import json
from contextlib import AsyncExitStack

from bgplan.messages.limits import MAX_SHOTS
from bgplan.service.slots import Slots
from bgplan.settings import Settings
from tests.support.episodes import generated


async def test_only_two_episodes_of_the_most_shots_are_planned_at_once_and_an_ordinary_one_passes_them():
    settings, admitted = Settings(), []
    slots = Slots(settings.max_episodes, settings.max_bytes)

    async def admit(stack, shots):
        await stack.enter_async_context(slots.taken(json.dumps(generated("e1", shots)).encode()))
        admitted.append(shots)

    async with AsyncExitStack() as stack:
        *large, ordinary = (asyncio.create_task(admit(stack, shots)) for shots in [*[MAX_SHOTS] * 3, 250])
        await ordinary

        assert admitted == [MAX_SHOTS, MAX_SHOTS, 250]
        large[-1].cancel()
