"""An episode waits for the one that it follows."""

from sqlalchemy import select

from bgplan import Plan
from bgplan.store import schema
from bgplan.store.sql import Now
from tests.support import wire_faults
from tests.support.answers import sensible
from tests.support.episodes import edited, generated, of_series
from tests.support.plans import images_in, subjects_of
from tests.support.seasons import files_of
from tests.support.stores import execute
from tests.support.waiting import wait_until


def plans_of(studio, *numbers):
    taken = studio.broker.take_episodes("plans", [f"mill-e{number}" for number in numbers], seconds=200)
    return {plan.continuity.episode: plan for plan in (Plan.model_validate_json(message.body) for message in taken)}


def gaps(plan):
    return [notice.message for notice in plan.notices if notice.code == "series_gap"]


def test_a_season_sent_backwards_to_three_workers_of_which_one_is_killed_gets_the_images_of_one_in_order(
    studio, tmp_path
):
    season, elsewhere = [of_series("mill", number) for number in range(1, 9)], f"sqlite:///{tmp_path}/in-order"
    studio.answerer = sensible
    studio.run("submit", "--no-broker", *files_of(tmp_path, *season), store_url=elsewhere)
    in_order = [studio.stored(episode["episode_id"], store_url=elsewhere) for episode in season]
    studio.held.add("mill-e4")
    # The dead worker's lease outlasts the wait, so there is a gap unless the clocks stop.
    studio.start(3, series_wait_seconds=15, log_level="debug")

    for episode in reversed(season):
        studio.broker.submit(episode)
    [busy] = wait_until(lambda: [each for each in studio.workers if each.events("call_started", episode_id="mill-e4")])
    busy.kill()
    studio.workers.remove(busy)
    studio.held.clear()

    plans = plans_of(studio, *range(1, 9))
    assert [images_in(plans[number]) for number in range(1, 9)] == list(map(images_in, in_order))
    assert all(plans[number].images.reused and not gaps(plans[number]) for number in range(2, 9))
    assert studio.events("episode_waiting", episode_id="mill-e4", cause="lease")
    assert {event["attempt"] for event in studio.events("plan_published")} == {1}


def test_without_its_predecessor_it_holds_no_slot_and_after_the_wait_is_planned_with_a_gap(studio):
    studio.broker.submit(of_series("mill", 5))
    studio.broker.submit(of_series("mill", 3))
    studio.broker.submit(of_series("mill", 1))
    studio.broker.submit(generated("single"))
    worker = studio.start(series_wait_seconds=4, max_episodes=1, declare=False)

    first, single, third, fifth = (studio.next_plan() for _ in range(4))

    assert [plan.episode_id for plan in (first, single, third, fifth)] == ["mill-e1", "single", "mill-e3", "mill-e5"]
    assert gaps(third) == ["Episode 2 has no plan yet, so what it does to the sets is not shown."]
    assert gaps(fifth) == ["Episode 4 has no plan yet, so what it does to the sets is not shown."]
    assert (third.images.reused > 0, worker.events("retry_scheduled")) == (True, [])
    assert 'bgplan_waiting_seconds_total{cause="predecessor"} 0.0' not in worker.http("/metrics")[1]


def test_the_clock_stops_while_the_predecessor_is_planned_and_runs_once_it_is_a_dead_letter(studio):
    studio.held.add("mill-e1")
    studio.answerer = lambda request: wire_faults.refusal() if "mill-e1" in str(request) else sensible(request)
    worker = studio.start(series_wait_seconds=1, log_level="debug")
    studio.broker.submit(of_series("mill", 1))
    worker.wait_for("call_started")
    studio.broker.submit(of_series("mill", 2))

    worker.wait_for("wait_measured", count=4, cause="earlier_episode")
    assert "waiting for the plan of episode 1 of mill" in wait_until(
        lambda: (said := studio.run("status", "mill-e2").stdout).count("waiting") and said
    )
    studio.held.clear()

    assert studio.broker.take("dead").json["episode_id"] == "mill-e1"
    assert gaps(studio.next_plan())


def test_an_episode_is_counted_on_until_its_next_attempt(studio):
    studio.held.add("mill-e1")
    worker = studio.start(episode_seconds=1, retry_delays=900)

    studio.broker.submit(of_series("mill", 1))

    worker.wait_for("retry_scheduled")
    [(seconds,)] = execute(studio.store_url, select(schema.arrivals.c.expires_at - Now()))
    assert seconds > 900


def test_an_outage_longer_than_the_wait_leaves_no_gap(studio):
    worker = studio.start(series_wait_seconds=8)
    studio.endpoint.outage = wire_faults.out_of_credit()
    studio.broker.submit(of_series("mill", 2))
    worker.wait_for("episode_waiting", cause="predecessor")
    studio.broker.submit(generated("single"))
    worker.wait_for("probe_failed", count=90, seconds=200)  # at least 9 s
    studio.broker.submit(of_series("mill", 1))

    studio.endpoint.outage = None

    taken = studio.broker.take_episodes("plans", ["mill-e2"])
    assert [gaps(Plan.model_validate_json(message.body)) for message in taken] == [[]] * len(taken)


def test_with_no_store_nothing_waits_and_corrections_are_refused(studio):
    worker = studio.start(store_url="none")

    plan = studio.planned(edited(of_series("mill", 2), revision=2))
    studio.correct({"episode_id": "mill-e2", "based_on": plan.request_id, "corrections": [{"do": "rejudge"}]})

    assert gaps(plan) and subjects_of(plan, "no_previous_plan")  # noqa: PT018
    assert "BGPLAN_STORE_URL is none" in studio.broker.take("dead").json["errors"][0]["message"]
    assert not worker.events("episode_waiting")
