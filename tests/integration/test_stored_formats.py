"""What a release stored must open in every later one. Only v1 has no series and no corrections."""

import json
from contextlib import aclosing

import pytest

from bgplan import Plan, plan_episode
from bgplan.failures import MustWait
from bgplan.messages.contracts import contract_problems
from bgplan.messages.reading import read_episode
from bgplan.planner.handler import Handler, Received, read_any
from bgplan.planner.turns import Waited
from bgplan.planning.checks import plan_problems
from bgplan.service.dead_letters import read_entry
from bgplan.service.waiting import Wait
from bgplan.settings import Settings
from bgplan.store import open_store
from tests.support.answers import random_answerer
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import generated, renumbered
from tests.support.plans import images_in
from tests.support.samples import FORMATS, sample_database
from tests.support.seasons import FIRE

FOLDERS = sorted(folder.name for folder in FORMATS.glob("v[0-9]"))
since_v2 = pytest.mark.parametrize("folder", FOLDERS[1:], indirect=True)


@pytest.fixture(params=FOLDERS)
def folder(request):
    return request.param


@pytest.fixture
def sample(folder):
    return lambda name: (FORMATS / folder / name).read_bytes()


@pytest.fixture
def episode(sample):
    return json.loads(sample("episode.json"))


@pytest.fixture
def stored(sample):
    return Plan.model_validate_json(sample("plan.json"))


@pytest.fixture
def endpoint():
    with FakeEndpoint(random_answerer(1)) as endpoint:
        yield endpoint


@pytest.fixture
async def handled(folder, endpoint, tmp_path):
    """Handles a message as a worker would, on the sample's store, with a model that answers at random."""
    settings = Settings(openai_base_url=endpoint.url, store_url=sample_database(folder, tmp_path / "store"))
    async with aclosing(open_store(settings)) as store, Handler(settings, store) as handler:

        async def handle(message):
            body = message if isinstance(message, bytes) else json.dumps(message).encode()
            async with handler.handled(Received(read_any(body), body, Waited())) as outcome:
                return outcome

        yield handle


def test_a_stored_plan_is_valid_for_its_stored_episode(sample):
    assert plan_problems(read_episode(sample("episode.json")), json.loads(sample("plan.json"))) == []


@pytest.mark.parametrize("revised", [lambda episode: episode, renumbered], ids=["as it was", "renumbered"])
async def test_a_stored_plan_keeps_every_image_with_no_call_to_another_model(
    episode, stored, revised, endpoint, monkeypatch
):
    monkeypatch.setenv("OPENAI_BASE_URL", endpoint.url)
    monkeypatch.setenv("BGPLAN_MODEL", "another")

    again = await plan_episode(revised(episode), judge=stored.provenance.judge, previous=stored)

    assert (images_in(again), again.images.new, endpoint.requests) == (images_in(stored), 0, [])


async def test_a_revision_keeps_every_image_of_a_stored_database(episode, stored, handled, endpoint):
    plan = (await handled(renumbered(episode) | {"revision": 2})).plan

    assert (plan.provenance.carried_from, images_in(plan), endpoint.requests) == (
        stored.request_id,
        images_in(stored),
        [],
    )
    assert [found.id for found in plan.corrections] == [found.id for found in stored.corrections]


async def test_a_stored_episode_that_is_sent_again_can_begin_a_series(episode, stored, handled):
    place = episode.get("continuity", {"series": "sample", "episode": 1})

    again = await handled(episode | {"continuity": place})
    later = await handled(
        episode | {"episode_id": "next", "continuity": place | {"episode": 9, "follows": place["episode"]}}
    )

    assert images_in(again.plan) == images_in(stored)
    assert later.plan.images.reused
    assert "series_gap" not in {notice.code for notice in later.plan.notices}


async def test_a_stored_dead_letter_gives_back_its_original_which_can_be_handled(sample, stored, handled):
    entry = read_entry(sample("dead_letter.json"), {}, attempt=1)

    assert (entry.letter.reason, entry.original) == ("retries_exhausted", sample("episode.json"))
    assert contract_problems("dead_letter", json.loads(sample("dead_letter.json"))) == []
    assert images_in((await handled(entry.original)).plan) == images_in(stored)


@since_v2
def test_a_stored_dead_letter_of_corrections_gives_them_back(sample):
    entry = read_entry(sample("corrections_dead_letter.json"), {}, attempt=1)

    assert (entry.letter.message, entry.original) == ("corrections", sample("corrections.json"))
    assert contract_problems("corrections", json.loads(entry.original)) == []


@since_v2
async def test_a_stored_database_knows_its_corrections_and_takes_more(sample, stored, handled):
    withdrawal = json.loads(sample("corrections.json")) | {
        "based_on": stored.request_id,
        "corrections": [{"do": "withdraw", "id": found.id} for found in stored.corrections],
    }

    repeat, withdrawn = await handled(sample("corrections.json")), (await handled(withdrawal)).plan

    assert (repeat.outcome, repeat.body) == ("repeat", sample("plan.json"))
    assert (withdrawn.amendment, withdrawn.images.new, withdrawn.corrections) == (stored.amendment + 1, 0, [])


@since_v2
async def test_a_stored_arrival_and_a_waiting_message_keep_their_meaning(sample, episode, handled):
    with pytest.raises(MustWait, match="earlier_episode"):
        await handled(episode | {"episode_id": "e6", "continuity": episode["continuity"] | {"episode": 6}})
    assert Wait.of(sample("wait_header.json").decode()).clocks == {"predecessor": 12}


@pytest.mark.parametrize("folder", FOLDERS[2:], indirect=True)
async def test_every_other_kind_of_stored_correction_holds_through_a_revision(handled, endpoint):
    episode = generated("corrected", 14, 7) | {"continuity": {"series": "tide", "episode": 1}}
    episode["scenes"][0]["text"] += f" {FIRE}"
    before = (await handled(episode)).plan

    after = (await handled(episode | {"revision": 2})).plan

    assert len({found.do for found in before.corrections}) == 16
    assert (after.corrections, images_in(after), endpoint.requests) == (before.corrections, images_in(before), [])


def test_a_message_that_waited_for_the_store_under_release_0_1_keeps_its_other_clock():
    wait = Wait.of('{"cause":"store","since":5,"began":1,"clocks":{"predecessor":12,"store":3},"suspect":true}')

    assert (wait.clocks["predecessor"], wait.suspect) == (12, True)
