"""The same messages with no fault: one at a time, in order, and in this process."""

import json

from bgplan.planner.handler import Handler
from bgplan.planner.in_process import handled_here
from bgplan.settings import Settings
from bgplan.store import open_store
from tests.chaos.provider import sound_answer
from tests.support.endpoint import FakeEndpoint


async def clean_run(submissions, store_url, publish=lambda handled: None):
    """Returns how many calls it took."""

    async def answer(request):
        return sound_answer(request)

    with FakeEndpoint(answer) as endpoint:
        settings = Settings(openai_base_url=endpoint.url, store_url=store_url)
        store = open_store(settings)
        try:
            async with Handler(settings, store) as handler:
                for submission in submissions:
                    if submission.corrections_of:
                        [plan] = (await store.plan_bodies([submission.episode_id])).values()
                        submission = submission.based_on(json.loads(plan))
                    async for handled in handled_here(handler, submission.body):
                        publish(handled)
        finally:
            await store.aclose()
        return len(endpoint.calls)
