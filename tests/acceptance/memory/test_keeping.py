"""Workers that share a store, and the commands that show, restore and delete what it holds beside them."""

import json

import pytest
from sqlalchemy import select

from bgplan.store import schema
from tests.support.episodes import edited, generated, of_series
from tests.support.plans import images_in, subjects_of
from tests.support.stores import execute
from tests.support.waiting import wait_until

on_both_stores = pytest.mark.parametrize("store_url", ["sqlite", "postgresql"], indirect=True)
REDO = {"do": "redo", "id": "S1_Shot1"}


def on_two_workers(studio, *episodes):
    """Their plans, the second having arrived while the first was being planned."""
    studio.held.add("")
    waits = len(studio.events("episode_waiting", cause="lease"))
    for episode in episodes:
        studio.broker.submit(episode)
        wait_until(lambda: studio.endpoint.in_flight)
    wait_until(lambda: len(studio.events("episode_waiting", cause="lease")) > waits)
    studio.held.clear()
    return [studio.next_plan() for _ in episodes]


@on_both_stores
def test_a_duplicate_on_two_workers_is_paid_for_once(studio):
    studio.start(2, max_episodes=1)

    one, other = on_two_workers(studio, generated("e1"), generated("e1"))

    assert (one, len(studio.endpoint.calls)) == (other, one.provenance.calls)
    assert not studio.events("retry_scheduled")


@on_both_stores
def test_two_revisions_sent_together_share_their_images_and_the_latest_plan_never_goes_backwards(studio):
    studio.start(2, max_episodes=1)
    in_order, backwards = (generated(name, shots=24, locations=6) for name in ("in-order", "backwards"))

    one, other = on_two_workers(studio, edited(in_order, 1), edited(in_order, 2))
    newer, answer_to_older = on_two_workers(studio, edited(backwards, 2), edited(backwards, 1))

    assert (one.revision, other.revision, studio.stored("in-order")) == (1, 2, other)
    assert (len(images_in(other) - images_in(one)), other.images.total > 30) == (1, True)
    assert newer == answer_to_older == studio.stored("backwards")


@on_both_stores
def test_only_the_models_answers_expire(studio):
    studio.start(store_days=1e-9)
    first = studio.planned(generated("plain"))

    wait_until(lambda: not execute(studio.store_url, select(schema.answers.c.key)))

    assert studio.planned(generated("plain")) == first
    assert studio.planned(edited(generated("plain"), revision=2)).images.new == 1


@on_both_stores
def test_forget_deletes_a_series_and_remember_restores_it_for_revisions_later_episodes_and_corrections(
    studio, tmp_path
):
    studio.start()
    sent = json.dumps(of_series("mill", 2) | {"unknown": "kept as sent"}, indent=3).encode()
    studio.planned(generated("single"))
    studio.planned(of_series("mill", 1))
    uncorrected = studio.planned(sent)
    second = studio.corrected(uncorrected, REDO)
    assert studio.run("status", "mill-e2", "--episode").stdout_bytes == sent
    assert "mill, season 1, episode 2" in studio.run("status", "mill-e2").stdout
    (new := tmp_path / "new.json").write_bytes(studio.run("status", "mill-e2", "--plan").stdout_bytes)
    (old := tmp_path / "old.json").write_text(uncorrected.model_dump_json(indent=2), encoding="utf-8")

    assert studio.run("forget", "--series", "mill").stdout == "forgot mill-e1\nforgot mill-e2\n"
    assert [studio.run("status", name).exit_code for name in ("mill-e1", "mill-e2", "single")] == [1, 1, 0]
    assert "newer than revision 1" in studio.run("remember", new, old).stdout

    assert studio.planned(of_series("mill", 3)).notices == []
    correction = {"episode_id": "mill-e2", "based_on": second.request_id, "corrections": [REDO | {"id": "S2_Shot1"}]}
    studio.correct(correction)
    assert "Send the episode again" in studio.broker.take("dead").json["errors"][0]["message"]
    assert studio.planned(sent) == second
    studio.correct(correction)
    assert studio.next_plan().amendment == 2
    revised = studio.planned(edited(of_series("mill", 2), revision=2))
    assert (revised.images.new, len(revised.corrections)) == (1, 2)


def test_forget_leaves_an_episode_that_is_being_planned_and_then_makes_it_start_afresh(studio):
    studio.start()
    first = studio.planned(generated("e1"))
    studio.held.add("")
    studio.broker.submit(edited(generated("e1"), revision=2))
    wait_until(lambda: studio.endpoint.in_flight)

    refused = studio.run("forget", "e1")
    assert (refused.exit_code, "a worker is planning e1" in refused.stderr, studio.stored("e1")) == (1, True, first)
    studio.held.clear()
    studio.plans_once_settled()

    assert [studio.run("forget", " e1").exit_code for _ in range(2)] == [0, 1]
    assert subjects_of(studio.planned(edited(generated("e1"), revision=3)), "no_previous_plan")
