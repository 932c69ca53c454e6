"""The benchmark's figures need an idle machine. That it can still answer the planner and count right does not."""

import asyncio
from pathlib import Path

import pytest

from benchmarks.bench import Bench
from benchmarks.sections import revisions, series
from benchmarks.sections.baseline import rounds_to_render
from benchmarks.simulation.endpoint import Behaviour, simulated_endpoint
from bgplan.messages.episode import Episode
from tests.support.episodes import example
from tests.support.plans import episode_of, plan_of

pytestmark = pytest.mark.xdist_group("benchmarks")

BARE = {
    "episode_id": "bare",
    "locations": [{"short_id": "L1", "label": ","}],
    "scenes": [{"scene_index": 1, "shots": [{"shot_index": 1, "description": "Fog.", "loc": "L1"}]}],
}


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    with simulated_endpoint(tmp_path_factory.mktemp("endpoint")) as started:
        yield started


@pytest.fixture
def bench_of(endpoint, tmp_path):
    return lambda episode: Bench(Episode.model_validate(episode), endpoint, tmp_path, Path())


@pytest.mark.parametrize("episode", [example("english"), example("korean"), BARE], ids=["english", "korean", "bare"])
def test_the_simulated_answers_need_no_default_and_a_wrong_one_costs_one_call(bench_of, episode):
    bench, calls = bench_of(episode), []
    for wrong_shot in (False, True):
        bench.endpoint.reset(Behaviour(speed=None, wrong_shot=wrong_shot))
        plan = bench.plan_as_command(bench.episode, None)
        assert not {"state_guessed", "wording_removed", "link_rejected"} & {notice.code for notice in plan.notices}
        calls.append(bench.endpoint.bill().calls)
    assert calls[1] == calls[0] + 1


def test_the_simulated_model_recognises_the_rooms_that_return(bench_of):
    done = asyncio.run(series.planned_in_order(bench_of(example("korean")), 3))
    assert [(episode.known, episode.recognised) for episode in done] == [(0, 0), (20, 10), (30, 10)]


def test_changes_that_show_nothing_new_cost_no_image(bench_of):
    assert next(revisions.image_rows(bench_of(example("english_orbit")))).figure.startswith("0, 0, 0 new images")


def test_images_wait_for_their_inputs_and_for_a_free_place_and_one_fingerprint_is_one_image():
    plan = plan_of(episode_of("L1 L1 L1 L2 L2 L2"), sets=[["L1", "L2"]])
    assert len(plan.render_jobs) == 9  # a free floor plan, one background under two ids, and six shots
    assert [rounds_to_render(plan, at_once) for at_once in (None, 2, 1)] == [3, 5, 7]
