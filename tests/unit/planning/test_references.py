"""Code builds the graph of references from what each shot shows."""

import pytest

from bgplan.story.states import View
from tests.support.plans import episode_of, job, plan_of, references_in, subjects_of

WIDE, CLOSE = View("wide"), View("close")


def one_scene(*views, **told):
    """Each view may be the number of the shot that it zooms into."""
    given = {
        f"S1_Shot{n}": View("close", zoom_of=f"S1_Shot{view}") if isinstance(view, int) else view
        for n, view in enumerate(views, 1)
    }
    return plan_of(episode_of(" ".join(["L1"] * len(views))), views=given, **told)


def sources(plan):
    """As shot numbers, negative for a zoom."""
    found = references_in(plan).values()
    return [at and int(at[0].partition("Shot")[2]) * (-1 if at[1] == "zoom_in_detail" else 1) for at in found]


def reference_of(plan, position):
    return plan.dependency.dependencies[position].location_refs[0]


@pytest.mark.parametrize(
    ("views", "expected"),
    [
        ([View(), View(), View(), View()], [None, 1, 1, 1]),
        ([CLOSE, View(), WIDE, WIDE, CLOSE], [None, 1, 1, 3, 3]),
        ([CLOSE, CLOSE, View(), View()], [None, 1, 1, 3]),
        ([WIDE, View(), 2, 3, 4, View()], [None, 1, -2, -2, -2, 1]),
    ],
    ids=[
        "first",
        "anchor",
        "best there is",
        "zoom of a zoom",
    ],
)
def test_a_shot_starts_from_the_anchor_or_what_it_reframes(views, expected):
    assert sources(one_scene(*views)) == expected


@pytest.mark.parametrize(
    ("scenes", "expected"),
    [
        (["L1 L1", "L1"], ("S1_Shot2", "zoom_in_detail")),
        (["L1 L1", "L2", "L1"], ("S1_Shot1", "exact_background")),
        (["L1 L1", "L1 / NIGHT"], None),
    ],
    ids=["next scene", "distant scene", "another state"],
)
def test_a_zoom_holds_only_within_one_moment_and_state(scenes, expected):
    last = f"S{len(scenes)}_Shot1"

    assert references_in(plan_of(episode_of(*scenes), views={last: View(zoom_of="S1_Shot2")}))[last] == expected


def test_keep_and_ignore_describe_the_source():
    source = View("wide", "the two porters", ("tin bucket", "ladder"))

    plan = plan_of(episode_of("L1 L1 L1", "L1"), views={"S1_Shot1": source, "S1_Shot3": View(zoom_of="S1_Shot1")})

    exact, zoom, later = (reference_of(plan, position) for position in (1, 2, 3))
    assert (exact.ignore_elements, zoom.ignore_elements) == ("Ignore the two porters.", "")
    assert [(kept.label, kept.kind) for kept in exact.keep_elements] == [
        ("A bare room with a bench", "environment"),
        *((thing, "static_prop") for thing in ("tin bucket", "ladder")),
    ]
    assert [kept.label for kept in later.keep_elements] == ["A bare room with a bench"]


@pytest.mark.parametrize(
    ("people", "ignore"),
    [
        ("", ""),
        ("the guard, if he shows", "Ignore the people."),
        ("두 남자", "Ignore the people."),
        ("C01", "Ignore the people."),
    ],
)
def test_people_are_always_ignored_if_the_source_has_any(people, ignore):
    assert reference_of(one_scene(View(people=people), View()), 1).ignore_elements == ignore


def test_a_person_is_never_kept():
    plan = one_scene(View(objects=("a man asleep at the desk", "녹슨 난로", "ledger")), View(), look="좁은 방.")

    assert [kept.label for kept in reference_of(plan, 1).keep_elements] == ["layout and surfaces of the room", "ledger"]
    assert subjects_of(plan, "wording_removed") == [["S1_Shot1"]]


def test_mood_is_for_a_states_first_shot_with_no_background_and_has_its_time_of_day():
    episode = episode_of("L1 L2", "L2 / NIGHT", "L1", "L3")

    plan = plan_of(episode, buildings=[["L1", "L2"]], outdoor=["L1", "L2"], passing={"S3": "burnt"})

    mood = ("S1_Shot1", "atmosphere_reference")
    assert list(references_in(plan).values()) == [None, mood, None, mood, None]
    assert reference_of(plan, 1).keep_elements == []
    assert job(plan, "S1_Shot2").needs == ["S1_Shot1"]


def test_a_shot_with_a_background_takes_no_mood():
    assert set(references_in(plan_of(episode_of("L1 L2 L3"), buildings=[["L1", "L2", "L3"]])).values()) == {None}


def test_a_long_row_of_moods_stays_within_the_waves():
    places = [f"L{n}" for n in range(12)]

    plan = plan_of(episode_of(" ".join(places)), buildings=[places], outdoor=places)

    assert max(at.wave for at in plan.render_jobs) == 4


def test_an_undescribed_shot_counts_as_a_medium_one_with_people():
    plan = one_scene(CLOSE, WIDE, CLOSE, failing={"shots": ["S1_Shot2"]})

    assert (sources(plan), reference_of(plan, 2).ignore_elements) == ([None, 1, 2], "Ignore the people.")
    assert (plan.degraded, subjects_of(plan, "references_defaulted")) == (True, [["S1_Shot2"]])
