"""Corrections through the broker."""

import base64
import json

from bgplan.messages.contracts import contract_problems
from tests.support.episodes import edited, generated, renumbered
from tests.support.plans import images_in, new_jobs

WORDS = "A low attic room with a sloping pine ceiling."
REDO = {"do": "redo", "id": "S1_Shot1"}


def message_for(plan, *corrections):
    return {"episode_id": plan.episode_id, "based_on": plan.request_id, "corrections": list(corrections)}


def built_on(plan, name):
    found = {name}
    for job in plan.render_jobs:
        found |= {job.id} if found.intersection(job.needs) else set()
    return found


def test_corrections_outlast_a_renumbered_revision_and_withdrawing_one_brings_its_images_back(studio, tmp_path):
    studio.start()
    episode = generated("e1", shots=18, locations=6)
    first = studio.planned(episode)
    described, rejected = "cb_l01_day_normal", "cb_l04_day_normal"
    message = message_for(first, {"do": "describe", "id": described, "text": WORDS}, {"do": "redo", "id": rejected})
    (tmp_path / "fixes.json").write_text(json.dumps(message))

    assert studio.run("correct", tmp_path / "fixes.json").exit_code == 0
    corrected = studio.next_plan()
    revised = studio.planned(renumbered(episode) | {"revision": 2})
    withdrawn = studio.corrected(revised, {"do": "withdraw", "id": revised.corrections[0].id})

    assert [(plan.revision, plan.amendment) for plan in (corrected, revised, withdrawn)] == [(1, 1), (2, 2), (2, 3)]
    # The floor plan loses the described room's furniture.
    assert new_jobs(corrected, first) == built_on(first, described) | built_on(first, rejected) | {"fp_l01"}
    assert (images_in(revised), revised.images.new) == (images_in(corrected), 0)
    assert WORDS in [background.description for background in revised.plan.chain_bg_groups]
    assert images_in(first) - images_in(withdrawn) == {
        job.fingerprint for job in first.render_jobs if job.id in built_on(first, rejected)
    }
    assert (new_jobs(withdrawn, first, corrected), withdrawn.images.new) == (set(), 0)


def test_a_message_sent_again_or_its_episode_only_publishes_the_latest_plan_again(studio):
    worker = studio.start()
    message = message_for(studio.planned(generated("e1")), REDO)
    studio.correct(message)
    studio.correct(message)
    once, twice, duplicate = studio.next_plan(), studio.next_plan(), studio.planned(generated("e1"))
    revised, calls = studio.planned(edited(generated("e1"), revision=2)), len(studio.endpoint.calls)

    studio.correct(message)

    assert (once.amendment, twice, duplicate) == (1, once, once)
    assert (studio.next_plan(), len(studio.endpoint.calls)) == (revised, calls)
    worker.wait_for("plan_published", count=2, message="corrections", repeat=True)


def test_a_bad_message_is_refused_whole_with_its_cause_and_the_plan_stands(studio):
    studio.start()
    stale = studio.planned(generated("e1"))
    plan, rooms = studio.corrected(stale, REDO), ["L01", "L02"]
    good = {"do": "redo", "id": "S2_Shot1"}
    describe = {"do": "describe", "id": "cb_l01_day_normal"}
    cases = {
        "is no render job": message_for(plan, good, {"do": "redo", "id": "cb_nowhere"}),
        "is no plan of the episode's latest text": message_for(plan, good) | {"based_on": "0" * 32},
        "has had another image": message_for(stale, REDO, good),
        "contradicts $.corrections[0]": message_for(
            plan, {"do": "together", "locations": rooms}, {"do": "apart", "locations": rooms}
        ),
        "banned wording": message_for(plan, good, describe | {"text": "A woman kneels by the stove."}),
        "the limit for corrections": message_for(plan, *[describe | {"text": "Pine. " * 300}] * 600),
        "the limit is": message_for(plan, *[describe | {"text": "Pine. " * 300}] * 4800),
        "is not in the store": message_for(plan, good) | {"episode_id": "e2"},
    }

    for cause, message in cases.items():
        studio.correct(message)
        letter = studio.broker.take("dead").json
        assert cause in letter["errors"][0]["message"]
        assert (letter["reason"], letter["message"]) == ("invalid_episode", "corrections")
        assert (letter["episode_id"], contract_problems("dead_letter", letter)) == (message["episode_id"], [])
        assert json.loads(base64.b64decode(letter["original_base64"])) == message

    assert (studio.stored("e1"), studio.broker.get("plans")) == (plan, None)


def test_correct_sends_a_sound_file_as_urgent_and_a_malformed_one_not_at_all(studio, tmp_path):
    path, message = tmp_path / "fixes.json", {"episode_id": "e1", "based_on": "abc", "corrections": [REDO]}
    path.write_text(json.dumps(message | {"corrections": [{"do": "repaint"}]}))
    refused = studio.run("correct", path)
    path.write_text(json.dumps(message))

    assert (refused.exit_code, "$.corrections[0].do" in refused.stderr) == (2, True)
    assert studio.run("correct", path).exit_code == 0
    assert [(sent.json, sent.properties.priority) for sent in studio.broker.take_all("episodes")] == [(message, 9)]
