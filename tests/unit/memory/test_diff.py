import pytest

from bgplan.memory.diff import NotComparable, plan_diff
from bgplan.review.diff_table import diff_lines
from tests.support.plans import episode_of, in_series, plan_of


def episode(**fields):
    return episode_of("L1 L1", "L1", **fields)


def diff_to(edited, **options):
    first = plan_of(episode())
    second = plan_of(edited, first, **options)
    diff = plan_diff(first, second)
    assert diff.images == second.images
    assert f": {second.images.new} image" in diff_lines(diff)[-1]
    return diff


def reasons(diff):
    return {entry.id: (entry.changed, entry.redone_inputs) for entry in diff.redo}


def ids(entries):
    return [entry.id for entry in entries]


def test_a_plan_keeps_every_job_of_itself():
    diff = diff_to(episode())

    assert ids(diff.keep) == ["fp_l1", "cb_l1_day_normal", "S1_Shot1", "S1_Shot2", "S2_Shot1"]
    assert diff_lines(diff)[-1] == "Keep 5, redo 0, add 0, delete 0: 0 images to render."


def test_an_edit_redoes_its_shot_and_what_is_built_on_it():
    edited = episode()
    edited["scenes"][0]["shots"][0]["description"] += " Rain."

    diff = diff_to(edited)

    assert reasons(diff) == {
        "S1_Shot1": (["description"], []),
        "S1_Shot2": ([], ["S1_Shot1"]),
        "S2_Shot1": ([], ["S1_Shot1"]),
    }
    assert diff_lines(diff)[-3].endswith("S1_Shot1 is redone")


def test_a_redone_mood_reference_is_not_given_as_a_reason():
    plain, edited = episode_of("L1 L2"), episode_of("L1 L2")
    for shot in edited["scenes"][0]["shots"]:
        shot["extra"] = {"lens": 35}
    first = plan_of(plain, buildings=[["L1", "L2"]])

    assert reasons(plan_diff(first, plan_of(edited, first)))["S1_Shot2"] == (["extra"], [])


@pytest.mark.parametrize(
    ("source", "changed"),
    [({"source": "S1_Shot2", "ref_usage": "exact_background"}, ["needs"]), ({"source": None}, ["reference", "needs"])],
)
def test_another_reference_is_told_from_a_redone_one(source, changed):
    assert reasons(diff_to(episode(pins={"references": [{"shot": "S2_Shot1", **source}]}))) == {
        "S2_Shot1": (changed, [])
    }


def test_a_reworded_background_is_the_reason_for_its_shots():
    found = reasons(
        diff_to(episode(), corrections=[{"do": "describe", "id": "cb_l1_day_normal", "text": "A tiled room."}])
    )

    assert (found["cb_l1_day_normal"], found["S1_Shot1"]) == ((["description"], []), ([], ["cb_l1_day_normal"]))


def test_new_world_rules_redo_all_that_a_model_draws():
    assert [entry.changed for entry in diff_to(episode(visual_world_rules="Ink wash.")).redo] == [
        ["visual_world_rules"]
    ] * 4


def test_new_shots_are_added_and_cut_ones_deleted():
    edited = episode_of("L1 L1 L1")
    edited["scenes"][0]["shots"][2]["description"] = "Something else."

    diff = diff_to(edited)

    assert (ids(diff.add), ids(diff.delete), diff.add[0].reuse) == (["S1_Shot3"], ["S2_Shot1"], None)


def test_renumbered_scenes_reuse_their_images_even_under_an_id_that_was_taken():
    renumbered = episode()
    for scene in renumbered["scenes"]:
        scene["scene_index"] += 1

    diff = diff_to(renumbered)

    assert {entry.id: entry.reuse for entry in diff.add} == {"S2_Shot2": "S1_Shot2", "S3_Shot1": "S2_Shot1"}
    assert {entry.id: entry.reuse for entry in diff.redo} == {"S2_Shot1": "S1_Shot1"}
    assert diff_lines(diff)[-1] == "Keep 2, redo 1, add 2, delete 2: 0 images to render, 3 to reuse."


def test_a_new_background_that_two_locations_share_is_rendered_once():
    diff = diff_to(episode_of("L1 L1", "L1", "L2 L3 / NIGHT"), sets=[["L1", "L2", "L3"]])

    assert [(entry.id, entry.reuse) for entry in diff.add if entry.reuse] == [
        ("cb_l3_night_normal", "cb_l2_night_normal")
    ]


def test_an_image_of_the_series_is_reused_from_its_episode():
    one = plan_of(in_series(1, "L1 L1", "L1 / NIGHT"))
    two = plan_of(in_series(2, "L1 L1 L1"), follows=one)
    revised = plan_of(in_series(2, "L1 L1 L1", "L1 / NIGHT"), two)

    diff = plan_diff(two, revised)

    assert (diff.images, diff.images.reused) == (revised.images, 1)
    assert diff_lines(diff)[-4].endswith("reuse the image of cb_l1_night_normal from e1")


def test_plans_of_different_episodes_are_refused():
    with pytest.raises(NotComparable, match="different episodes: e1 and e2"):
        plan_diff(plan_of(episode()), plan_of(episode(episode_id="e2")))


def test_a_plan_with_a_repeated_job_is_refused():
    new = plan_of(episode())
    new.render_jobs.append(new.render_jobs[0])

    with pytest.raises(NotComparable, match="the new plan has 2 render jobs with the id fp_l1"):
        plan_diff(plan_of(episode()), new)
