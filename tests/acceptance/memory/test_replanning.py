"""A change reaches the whole series through the broker, whenever the workers are killed."""

from collections import defaultdict

import pytest

from tests.support import wire_faults
from tests.support.answers import rewording
from tests.support.seasons import (
    NAVE,
    NEW_LOOK,
    WORKSHOP,
    background_of,
    episode_of,
    files_of,
    rewording_of,
    sees_fires,
)
from tests.support.stalling import stalling_at
from tests.support.waiting import wait_until

on_both_stores = pytest.mark.parametrize("store_url", ["sqlite", "postgresql"], indirect=True)

# Each is the first thing that is not done.
STEPS = {
    "bgplan.store.keeping.keep": "nothing is kept",
    "bgplan.store.marks.mark": "nothing is kept",
    "bgplan.store.outbox.add": "nothing is kept",
    "bgplan.broker.publisher.Publisher.publish": "kept",
    "bgplan.store.outbox.remove": "published",
    "bgplan.service.dispatch.Dispatch.request_replanning": "published",
    "bgplan.store.marks.note_requested": "published",
    "bgplan.broker.consumer.Delivery.ack": "published",
}


def images_in(*plans):
    return {job.fingerprint for plan in plans for job in plan.render_jobs}


def numbers_of(plans):
    """In the order in which they were first published."""
    return [plan.continuity.episode for plan in {plan.request_id: plan for plan in plans}.values()]


def planned_without_workers(studio, folder, *episodes):
    assert studio.run("submit", "--no-broker", *files_of(folder, *episodes)).exit_code == 0
    return [studio.stored(episode["episode_id"]) for episode in episodes]


@on_both_stores
def test_a_new_look_and_a_fire_reach_the_season_although_every_worker_is_killed_on_the_way(studio):
    studio.answerer = rewording(sees_fires)
    studio.start(2)
    for number in range(1, 9):
        studio.broker.submit(episode_of(number))
    first = {plan.continuity.episode: plan for plan in (studio.next_plan() for _ in range(8))}
    studio.plans_once_settled()
    studio.kill_all()
    calls = len(studio.endpoint.calls)

    studio.start(2, program=stalling_at("bgplan.broker.publisher.Publisher.publish", "mill-e5"))
    studio.correct(rewording_of(first[3], NAVE))
    wait_until(lambda: studio.events("stalled"))
    studio.kill_all()
    assert studio.status()["mill-e7"]["out_of_date"]
    studio.start(2)
    reworded = studio.plans_once_settled()

    assert (numbers_of(reworded), len(studio.endpoint.calls)) == ([3, 1, 5, 7], calls)
    assert all(NEW_LOOK in background_of(plan, NAVE).description for plan in reworded)
    assert [studio.stored(f"mill-e{number}") for number in (2, 4, 6, 8)] == [first[number] for number in (2, 4, 6, 8)]
    for plan in (plan for plan in reworded if plan.episode_id != "mill-e3"):
        assert (plan.revision, plan.amendment) == (1, 1)
        assert "series_changed" in [notice.code for notice in plan.notices]

    before = [studio.stored(f"mill-e{number}") for number in range(1, 9)]
    burnt = [studio.planned(episode_of(2, with_fire=True, revision=2)), *studio.plans_once_settled()]
    assert numbers_of(burnt) == [2, 3, 4, 5, 6, 7, 8]
    assert all("charred" in background_of(plan, WORKSHOP).description for plan in burnt[1:])

    mended = [studio.planned(episode_of(2, revision=3)), *studio.plans_once_settled()]
    assert numbers_of(mended) == [2, 3, 4, 5, 6, 7, 8]
    assert (images_in(*mended) - images_in(*before), {plan.images.new for plan in mended}) == (set(), {0})
    assert studio.broker.get("dead") is None


@on_both_stores
def test_killed_at_any_step_every_kept_plan_is_published_and_every_published_plan_was_kept(studio, tmp_path):
    """Each worker mends what the one before it left, and is then killed in a series of its own."""
    published, unfinished = [], []

    def recover():
        for series in unfinished:
            wait_until(lambda series=series: studio.status()[f"{series}-e1"]["amendment"] == 1)
        published.extend(studio.plans_once_settled())

    for count, (step, state) in enumerate(STEPS.items()):
        series = f"show{count}"
        plan, _ = planned_without_workers(studio, tmp_path, episode_of(1, series), episode_of(2, series))
        worker = studio.start(program=stalling_at(step, plan.episode_id))
        recover()
        studio.correct(rewording_of(plan, WORKSHOP))
        worker.wait_for("stalled")
        studio.kill_all()
        unfinished.append(series)

        status, out = studio.status(), [message.json for message in studio.broker.take_all("plans")]
        assert status[plan.episode_id]["amendment"] == (state != "nothing is kept"), step
        assert (plan.episode_id in {message["episode_id"] for message in out}) == (state == "published"), step
        second = status[f"{series}-e2"]
        assert bool(second["out_of_date"] or second["amendment"]) == (state != "nothing is kept"), step
        published += [type(plan).model_validate(message) for message in out]
    studio.start()
    recover()

    request_ids = defaultdict(set)
    for plan in published:
        request_ids[plan.episode_id].add(plan.request_id)
    assert request_ids == {name: {found["request_id"]} for name, found in studio.status().items()}
    assert {found["amendment"] for found in studio.status().values()} == {1}
    assert studio.broker.get("dead") is None


def test_a_kept_plan_is_published_in_its_trace_even_if_its_message_is_gone(studio):
    worker = studio.start(program=stalling_at("bgplan.broker.publisher.Publisher.publish", "mill-e1"))
    studio.broker.submit(episode_of(1), correlation_id="order-7")
    worker.wait_for("stalled")
    studio.kill_all()
    studio.broker.take("suspects")

    worker = studio.start()

    message = studio.broker.take("plans")
    assert (message.json["request_id"], message.properties.correlation_id) == (
        studio.stored("mill-e1").request_id,
        "order-7",
    )
    worker.wait_for("plan_published", message="outbox", episode_id="mill-e1")


def test_failed_replanning_leaves_the_old_plan_holds_up_no_later_episode_and_can_be_replayed(studio, tmp_path):
    studio.answerer = sees_fires
    _, old, _ = planned_without_workers(studio, tmp_path, *map(episode_of, (1, 2, 3)))
    studio.answerer = lambda request: wire_faults.refusal() if "of mill-e2" in str(request) else sees_fires(request)
    worker = studio.start(retry_delays=1)

    studio.planned(episode_of(1, with_fire=True, revision=2))

    worker.wait_for("episode_dead_lettered", message="replan", episode_id="mill-e2")
    assert (numbers_of(studio.plans_once_settled()), studio.stored("mill-e2")) == ([3], old)
    assert "planning it again failed" in studio.run("status").stdout
    assert "mill-e2 (replan)" in studio.run("dead-letters", "list").stdout
    wait_until(lambda: "bgplan_episodes_stuck 1.0" in worker.http("/metrics")[1])

    studio.answerer = sees_fires
    studio.run("dead-letters", "replay", "--all")
    assert "charred" in background_of(studio.next_plan(), WORKSHOP).description
    assert studio.status()["mill-e2"]["dead_letter"] is None


def test_workers_replan_what_forgetting_an_episode_put_out_of_date(studio, tmp_path):
    studio.answerer = sees_fires
    _, burnt = planned_without_workers(studio, tmp_path, episode_of(1, with_fire=True), episode_of(2))
    studio.start()

    assert studio.run("forget", "mill-e1").stdout == "forgot mill-e1; now out of date: mill-e2\n"

    plan = studio.next_plan()
    assert (plan.episode_id, plan.amendment) == ("mill-e2", 1)
    assert ["charred" in background_of(each, WORKSHOP).description for each in (burnt, plan)] == [True, False]
