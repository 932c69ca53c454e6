import pytest

from bgplan.messages.episode import Episode
from bgplan.planner.files import plan_for_file, request_from_plans
from bgplan.planner.planner import Planner
from bgplan.settings import Settings
from tests.support.answers import sensible
from tests.support.endpoint import FakeEndpoint


@pytest.fixture
def endpoint():
    with FakeEndpoint(sensible) as server:
        yield server


@pytest.fixture
def settings_for(endpoint):
    return lambda **settings: Settings(**{"openai_base_url": endpoint.url, "store_url": "none"} | settings)


@pytest.fixture
def planner_for(settings_for):
    return lambda **settings: Planner(settings_for(**settings))


@pytest.fixture
def plan(settings_for):
    async def planned(episode, previous=None, follows=None, corrections=None, **settings):
        request = request_from_plans(Episode.model_validate(episode), previous, follows, corrections)
        return await plan_for_file(settings_for(**settings), request)

    return planned


@pytest.fixture
def request_for():
    return lambda episode: request_from_plans(Episode.model_validate(episode))


@pytest.fixture
def store_url(tmp_path):
    return f"sqlite:///{tmp_path}/store.sqlite"
