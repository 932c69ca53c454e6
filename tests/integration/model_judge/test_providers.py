"""Providers are told apart by what they do. None of these replies is in words that the code knows."""

import asyncio
import logging
from contextlib import aclosing

import pytest

from bgplan.failures import AttemptFailed, EpisodeFailed, Outage
from bgplan.judges.model.asking import Access, Asker, DefaultLimit
from bgplan.judges.model.prompts import PROMPT_FILES
from bgplan.judges.model.question import Complaints, Prompt, Question
from bgplan.judges.model.samples import open_endpoint, sample_calls
from bgplan.llm.calls import Account
from bgplan.llm.throttles import Share
from bgplan.planning.answers import STAGE_OF
from bgplan.settings import Settings, SettingsError
from bgplan.store import open_store
from tests.support import wire_faults as wire
from tests.support.answers import question_of, sensible
from tests.support.asking import ANSWER, SCHEMA, events, has_bounds, prompt_of, size_of, until
from tests.support.endpoint import FakeEndpoint, is_probe
from tests.support.episodes import generated
from tests.support.plans import groups_in

NO = wire.raw({"problem": "Not like this."}, 400)
MARK = "Carnage"
QUESTION, FILE = next(iter(PROMPT_FILES.items()))


def wordy():
    episode = generated("e1", shots=48, locations=6)
    for scene in episode["scenes"]:
        scene["text"] += " The belts slap and the floor shakes." * 20
    return episode


def with_one_marked_scene():
    episode = generated("e1", shots=24)
    episode["scenes"][4]["text"] += f" {MARK}."
    episode["scenes"][4]["shots"][0]["description"] += f" {MARK}."
    return episode


def for_the_marked_scene(fault):
    return lambda request: MARK in prompt_of(request) and fault


def test_the_probe_asks_every_question_and_none_is_tiny():
    calls = sample_calls(Settings())
    assert [call.question for call in calls if 1024 <= len(call.user.encode()) <= 4000] == list(STAGE_OF)


@pytest.mark.parametrize("fault", [NO, wire.html(500), wire.html(504), wire.raw({"skipped": True})])
async def test_large_calls_that_fail_are_asked_in_smaller_pieces(endpoint, plan, fault):
    whole = await plan(wordy())
    endpoint.gateway = lambda request: size_of(request) > 6000 and fault

    pieced = await plan(wordy())

    assert pieced.provenance.calls > whole.provenance.calls
    assert (groups_in(pieced), pieced.notices) == (groups_in(whole), [])


async def test_bounds_that_are_refused_cost_no_split(endpoint, plan, caplog):
    caplog.set_level(logging.INFO, "bgplan")
    endpoint.gateway = lambda request: has_bounds(request) and NO

    assert not (await plan(generated("e1"))).degraded
    assert not events(caplog, "call_split")


@pytest.mark.parametrize("fault", [NO, wire.html(403), wire.prose(), wire.completion("", "blocked")])
async def test_a_scene_that_fails_costs_what_a_refused_one_does(endpoint, plan, fault):
    endpoint.gateway = for_the_marked_scene(wire.refusal())
    refused = await plan(with_one_marked_scene())
    endpoint.gateway = for_the_marked_scene(fault)

    made = await plan(with_one_marked_scene())

    assert made.degraded
    assert (made.notices, made.render_jobs) == (refused.notices, refused.render_jobs)


async def test_a_model_that_only_chats_is_not_asked_in_smaller_pieces(endpoint, plan, caplog):
    caplog.set_level(logging.INFO, "bgplan")
    endpoint.outage = wire.prose()

    with pytest.raises(EpisodeFailed, match="model_output_invalid"):
        await plan(generated("e1"))
    assert not events(caplog, "call_split")


async def test_a_scene_whose_fault_has_ended_by_the_second_probe_takes_no_default(endpoint, plan):
    fails = for_the_marked_scene(NO)
    endpoint.gateway = lambda request: len(endpoint.probes) <= len(STAGE_OF) and fails(request)

    assert not (await plan(with_one_marked_scene())).degraded


@pytest.mark.parametrize("fault", [NO, wire.html(413)])
@pytest.mark.parametrize("max_defaulted", [0, 1])
async def test_an_outage_that_begins_after_a_probe_has_passed_is_still_one(endpoint, plan, fault, max_defaulted):
    endpoint.gateway = lambda request: (not is_probe(request) or len(endpoint.probes) > len(STAGE_OF)) and fault

    with pytest.raises(Outage):
        await plan(generated("e1"), max_defaulted=max_defaulted)


async def test_credit_that_is_short_for_one_scene_causes_no_default(endpoint, plan):
    endpoint.gateway = for_the_marked_scene(wire.html(402))

    with pytest.raises(AttemptFailed, match="HTTP 402"):
        await plan(with_one_marked_scene())


@pytest.mark.parametrize("revised", [False, True])
async def test_an_episode_whose_every_call_fails_spends_an_attempt_before_every_item_is_tried(endpoint, plan, revised):
    previous = await plan(generated("e1")) if revised else None
    endpoint.answerer = lambda _: NO

    with pytest.raises(AttemptFailed, match="HTTP 400") as raised:
        await plan(generated("e1", shots=120, locations=6), previous)

    assert raised.value.spent
    assert len(endpoint.probes) <= 5 * len(STAGE_OF)
    assert len(endpoint.calls) < 1200  # trying every item takes over 2,000


@pytest.mark.parametrize(("stored", "spent"), [(True, [False, True]), (False, [True, True])])
async def test_a_failed_attempt_is_not_spent_if_the_next_will_find_more_answers(
    endpoint, plan, store_url, stored, spent
):
    endpoint.answerer = lambda request: NO if question_of(request) == list(STAGE_OF)[-1] else sensible(request)

    for expected in spent:
        with pytest.raises(AttemptFailed) as raised:
            await plan(generated("e1"), store_url=store_url if stored else "none")
        assert raised.value.spent == expected


async def test_of_two_episodes_that_run_out_of_time_only_the_one_that_had_the_slot_spends_its_attempt(
    endpoint, planner_for, request_for
):
    endpoint.answerer = lambda _: wire.hang()
    async with planner_for(max_calls=1, episode_seconds=3) as planner:
        older = asyncio.create_task(planner.plan(request_for(generated("older"))))
        await until(lambda: endpoint.calls)
        younger = asyncio.create_task(planner.plan(request_for(generated("younger"))))
        failures = await asyncio.gather(older, younger, return_exceptions=True)

    assert [failure.spent for failure in failures] == [True, False]


async def test_stored_answers_are_kept_by_endpoint_and_parameters_but_not_by_key(plan, store_url):
    async def calls(server, **settings):
        made = await plan(generated("e1"), store_url=store_url, openai_base_url=server.url, **settings)
        return made.provenance.calls

    with FakeEndpoint(sensible) as one, FakeEndpoint(sensible) as other:
        paid = await calls(one)
        assert await calls(one, openai_api_key="rotated", extra_headers={"X-Gate": "rotated"}) == 0
        assert await calls(other) == await calls(one, extra_body={"seed": 1}) == paid > 0


async def test_a_tuned_prompt_replaces_its_own_alone_and_a_misnamed_one_is_reported(endpoint, plan, tmp_path, caplog):
    bundled = await plan(generated("e1"))
    before = {question_of(call): call["messages"][0]["content"] for call in endpoint.calls}
    (tmp_path / FILE).write_bytes("\ufeff방을 보세요.\r\nBe brief.".encode())
    (tmp_path / f"{FILE}.txt").write_text("Unused.")
    (tmp_path / "..data").mkdir()

    tuned = await plan(generated("e1"), prompts_dir=tmp_path)

    after = {question_of(call): call["messages"][0]["content"] for call in endpoint.calls}
    assert after == before | {QUESTION: "방을 보세요.\nBe brief."}
    assert tuned.request_id != bundled.request_id
    assert [event["file"] for event in events(caplog, "prompt_ignored")] == [f"{FILE}.txt"]


@pytest.mark.parametrize("content", [b" \n", "방".encode("cp949"), "Be brief.".encode("utf-16-le"), None])
def test_a_prompt_or_folder_that_cannot_be_used_stops_the_planner(planner_for, tmp_path, content):
    (tmp_path / FILE).write_bytes(content or b"")

    with pytest.raises(SettingsError, match="BGPLAN_PROMPTS_DIR"):
        planner_for(prompts_dir=tmp_path if content else tmp_path / "absent")


class Listing(Question):
    """Lists its items, and takes any answer."""

    question = QUESTION

    def prompt(self, items, lean):
        return Prompt({"items": items}, SCHEMA, 10)

    def read(self, items, lean, answer):
        return Complaints()

    def shots_touched(self, item):
        return []


async def ask_about(items, salt="", **settings):
    settings, account = Settings(**settings), Account()
    async with aclosing(open_endpoint(settings)) as client, aclosing(open_store(settings)) as store:
        access = Access(client, store.answers, account, Share(account, 8, 1), salt)
        await Asker(Listing(), settings.model, access, DefaultLimit(1, 0)).settle([items])
    return account.calls.total()


async def test_a_salt_asks_past_stored_answers_and_finds_its_own(endpoint, store_url):
    endpoint.answerer = lambda _: ANSWER
    settings = {"openai_base_url": endpoint.url, "store_url": store_url}

    assert [await ask_about([1], salt, **settings) for salt in ("", "again", "again", "")] == [1, 1, 0, 0]


async def test_the_halves_of_a_call_that_timed_out_do_not_wait_for_each_other(endpoint):
    async def answerer(request):
        if "[1,2]" in prompt_of(request):
            return wire.html(504)
        await until(lambda: len(endpoint.calls) == 4)
        return ANSWER

    endpoint.answerer = answerer

    assert await ask_about([1, 2], openai_base_url=endpoint.url, store_url="none") == 4
