from contextlib import AsyncExitStack, aclosing

import pytest
from typer.testing import CliRunner

from bgplan.commands import app
from bgplan.settings import Settings
from bgplan.store import open_store
from tests.support.answers import rewording
from tests.support.endpoint import FakeEndpoint
from tests.support.seasons import sees_fires
from tests.support.worker_process import environment


@pytest.fixture
async def opened():
    """Each store that it opens stands for a process of its own."""
    async with AsyncExitStack() as stack:

        async def open_at(url, **settings):
            return await stack.enter_async_context(aclosing(open_store(Settings(store_url=url, **settings))))

        yield open_at


@pytest.fixture
async def store(opened, store_url):
    return await opened(store_url)


@pytest.fixture(scope="session")
def endpoint():
    with FakeEndpoint(rewording(sees_fires)) as endpoint:
        yield endpoint


@pytest.fixture
def bgplan(store_url, endpoint):
    def run(*args, **settings):
        env = environment(**{"store_url": store_url, "openai_base_url": endpoint.url} | settings)
        return CliRunner().invoke(app, list(map(str, args)), env=env, catch_exceptions=False)

    return run
