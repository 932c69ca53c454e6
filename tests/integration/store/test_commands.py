"""submit and correct with --no-broker, status, remember and forget."""

import json
import resource
import subprocess

import pytest
from sqlalchemy import select, update

from bgplan import Plan
from bgplan.store import schema
from tests.support.seasons import NAVE, NEW_LOOK, WORKSHOP, background_of, episode_of, files_of, rewording_of
from tests.support.stores import execute
from tests.support.worker_process import BGPLAN, environment, run_bgplan


@pytest.fixture
def submit(bgplan, tmp_path):
    return lambda *messages: bgplan("submit", "--no-broker", *files_of(tmp_path, *messages))


@pytest.fixture
def correct(bgplan, tmp_path):
    return lambda message: bgplan("correct", "--no-broker", *files_of(tmp_path, message))


@pytest.fixture
def stored(bgplan):
    return lambda name: Plan.model_validate_json(bgplan("status", name, "--plan").stdout_bytes)


@pytest.fixture
def saved(stored, tmp_path):
    return lambda *names: files_of(tmp_path, *(stored(name).model_dump(mode="json") for name in names))


def headlines(result):
    return [line.partition(":")[0] for line in result.stdout.splitlines()]


def test_one_command_plans_a_series_in_story_order_and_another_corrects_all_of_it(submit, correct, stored, store_url):
    planned = submit(*map(episode_of, (3, 1, 2)))
    corrected = correct(rewording_of(stored("mill-e3"), NAVE))

    assert headlines(planned) == [f"planned mill-e{number}, revision 1" for number in (1, 2, 3)]
    assert headlines(corrected) == [
        "planned mill-e3, revision 1, amendment 1",
        "replanned mill-e1, revision 1, amendment 1",
    ]
    assert NEW_LOOK in background_of(stored("mill-e1"), NAVE).description
    assert headlines(submit(episode_of(2))) == ["already planned mill-e2, revision 1"]
    assert execute(store_url, select(schema.outbox)) == []


def test_no_missing_episode_is_waited_for_and_a_gap_that_closes_replans_what_it_changes(submit, stored):
    submit(episode_of(1), episode_of(3))
    assert "series_gap" in [notice.code for notice in stored("mill-e3").notices]

    closed = submit(episode_of(2, with_fire=True))

    assert headlines(closed) == ["planned mill-e2, revision 1", "replanned mill-e3, revision 1, amendment 1"]
    assert [notice.code for notice in stored("mill-e3").notices if notice.code.startswith("series")] == [
        "series_changed"
    ]


def test_nothing_is_planned_if_a_file_is_malformed_and_a_refusal_names_its_file(submit, bgplan):
    malformed = submit(episode_of(1), {"episode_id": "e2"})
    assert (malformed.exit_code, "message-1.json: invalid_episode" in malformed.stderr) == (2, True)
    assert "It has no episodes" in bgplan("status").stdout

    refused = submit(episode_of(1), episode_of(1, episode_id="twin"), episode_of(2))

    assert (refused.exit_code, headlines(refused)) == (2, ["planned mill-e1, revision 1"])
    assert "dead letter (revision 1, invalid_episode)" in bgplan("status", "twin").stdout
    assert [bgplan("forget", "twin").exit_code for _ in range(2)] == [0, 1]


def test_status_lists_series_in_story_order_and_gives_an_episode_back_as_it_was_sent(submit, bgplan, tmp_path):
    second_season = episode_of(1, episode_id="a-s2e1", continuity={"series": "mill", "season": 2, "episode": 1})
    submit(second_season, episode_of(1), episode_of(1, "lone", continuity=None, revision=4))

    assert bgplan("status").stdout.splitlines()[1:] == [
        "",
        "Series mill: 2 episodes",
        "  S1E1    mill-e1  revision 1",
        "  S2E1    a-s2e1   revision 1",
        "",
        "In no series: 1 episode",
        "  lone-e1  revision 4",
    ]
    assert "Series:  mill, season 2, episode 1" in bgplan("status", "a-s2e1").stdout
    assert bgplan("status", "a-s2e1", "--episode").stdout_bytes == (tmp_path / "message-0.json").read_bytes()
    for command in ("status", "forget"):
        assert "mill is a series, not an episode. Its episodes are mill-e1, a-s2e1" in bgplan(command, "mill").stderr
        assert "has no plan of mil." in bgplan(command, "mil").stderr


def test_forgetting_an_episode_leaves_the_library_and_its_two_numbers(submit, correct, stored, bgplan):
    submit(episode_of(1, revision=3))
    correct(rewording_of(stored("mill-e1"), NAVE))

    assert [bgplan("forget", " mill-e1").exit_code for _ in range(2)] == [0, 1]

    lower = submit(episode_of(1, revision=2))
    assert (lower.exit_code, "3" in lower.stderr.partition("$.revision")[2]) == (2, True)
    submit(episode_of(1, revision=3))
    again = stored("mill-e1")
    assert (again.amendment, NEW_LOOK in background_of(again, NAVE).description) == (2, True)


@pytest.mark.parametrize(
    ("continuity", "what"), [({"series": "mill", "episode": 1}, ["--series", "mill"]), (None, ["mill-e1"])]
)
def test_forgetting_a_series_or_a_lone_episode_leaves_only_the_numbers_even_if_it_is_unreadable(
    submit, bgplan, store_url, continuity, what
):
    submit(episode_of(1, continuity=continuity))
    execute(store_url, update(schema.episodes).values(plan=b"junk"))
    execute(store_url, update(schema.library_entries).values(body=b"junk"))

    assert bgplan("forget", *what).stdout == "forgot mill-e1\n"

    left = {table for table in schema.metadata.tables.values() if execute(store_url, select(table))}
    assert (left, bgplan("forget", *what).exit_code) == ({schema.answers, schema.forgotten}, 1)


@pytest.mark.parametrize("order", [(1, 2, 3), (3, 1, 2)])
def test_remember_rebuilds_a_series_from_its_latest_plans(submit, correct, stored, saved, bgplan, order):
    submit(episode_of(1), episode_of(2, with_fire=True), episode_of(3))
    correct(rewording_of(stored("mill-e3"), NAVE))
    files, third = saved(*(f"mill-e{number}" for number in order)), stored("mill-e3")
    bgplan("forget", "--series", "mill")

    assert bgplan("remember", *files).stdout.count("remembered") == 3

    submit(episode_of(5, continuity={"series": "mill", "episode": 4}))
    later = stored("mill-e5")
    assert {job.fingerprint for job in later.render_jobs if job.kind != "shot"} <= {
        job.fingerprint for job in third.render_jobs
    }
    assert (
        NEW_LOOK in background_of(later, NAVE).description,
        "charred" in background_of(later, WORKSHOP).description,
    ) == (True, True)
    submit(episode_of(3, revision=2))
    assert stored("mill-e3").images.new == 0


def test_a_remembered_episode_is_corrected_and_replanned_only_once_its_text_is_sent_again(
    submit, correct, stored, saved, bgplan
):
    submit(episode_of(1), episode_of(2))
    files = saved("mill-e1", "mill-e2")
    bgplan("forget", "--series", "mill")
    bgplan("remember", *files)
    message = rewording_of(stored("mill-e1"), WORKSHOP)
    assert "Send the episode again" in correct(message).stderr
    submit(episode_of(1))

    partly = correct(message)

    assert (partly.exit_code, "mill-e2 is out of date" in partly.stderr) == (1, True)
    assert "the store lacks its text" in bgplan("status").stdout
    assert headlines(submit(episode_of(2))) == [
        "already planned mill-e2, revision 1",
        "replanned mill-e2, revision 1, amendment 1",
    ]


def test_remember_never_goes_back_keeps_the_text_and_mends_an_unreadable_episode(
    submit, correct, stored, saved, bgplan, store_url
):
    submit(episode_of(1))
    [old] = saved("mill-e1")
    correct(rewording_of(stored("mill-e1"), NAVE))
    [new] = saved("mill-e1")

    assert bgplan("remember", new, old).stdout.splitlines() == [
        "remembered mill-e1, revision 1, amendment 1",
        "left mill-e1 at revision 1, amendment 1, which is newer than revision 1",
    ]
    execute(store_url, update(schema.episodes).values(memory=b"junk"))
    assert "stored memory of mill-e1 can't be read" in bgplan("status", "mill-e1").stderr
    bgplan("remember", new)
    assert submit(episode_of(1, revision=2)).exit_code == stored("mill-e1").images.new == 0


def test_remember_writes_nothing_unless_every_file_is_a_plan_with_a_memory(bgplan, tmp_path, request):
    good = request.config.rootpath / "tests/formats/v1/plan.json"
    stripped = json.loads(good.read_bytes())
    stripped["provenance"]["judgements"] = {}

    for bad in (*files_of(tmp_path, stripped), good.with_name("episode.json"), tmp_path / "missing.json"):
        assert bgplan("remember", good, bad).exit_code == 2
    assert bgplan("status", "sample").exit_code == 1
    assert bgplan("remember", good, store_url="none").exit_code == 1
    assert bgplan("remember", good).exit_code == bgplan("status", "sample").exit_code == 0


@pytest.mark.parametrize("command", ["status", "worker"])
def test_a_redis_url_stops_a_command_with_one_line_that_says_how_to_migrate(command):
    result = run_bgplan(command, judge="rules", store_url="redis://:hunter2@127.0.0.1:1/0")

    [line] = result.stderr.decode().splitlines()
    assert (result.returncode, "bgplan migrate --from" in line, "hunter2" in line) == (1, True, False)


@pytest.mark.parametrize("command", [["plan"], ["submit", "--no-broker"], ["correct"], ["remember"]], ids=" ".join)
def test_a_file_that_is_larger_than_memory_is_refused_as_too_large(command, tmp_path):
    with (huge := tmp_path / "huge.json").open("wb") as file:
        file.truncate(2 * 2**30)

    result = subprocess.run(
        [*BGPLAN, *command, huge],
        env=environment(judge="rules"),
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30)),
    )

    assert (result.returncode, "too_large" in result.stderr, "Traceback" in result.stderr) == (2, True, False)
