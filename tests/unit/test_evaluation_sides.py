import pytest

from bgplan.evaluation.continuity import compare_series
from bgplan.evaluation.labels import Labels
from bgplan.evaluation.measures import Miss, Share
from bgplan.evaluation.sides import compare_sides
from bgplan.messages.arrangement import Arrangement, Thing
from tests.support.plans import episode_of, plan_of

ROOM = Arrangement(front=(Thing(kind="low", name="stove"),), back=(Thing(kind="door", name="door"),))
SHOTS = [f"S1_Shot{number}" for number in range(1, 5)]
LABELS = Labels(states=dict.fromkeys(SHOTS, "day"), views=dict(zip(SHOTS, ["stove", "door"] * 2, strict=True)))


def plan_facing(*sides):
    return plan_of(episode_of("L1 L1 L1 L1"), arrangement=ROOM, sides=dict(zip(SHOTS, sides, strict=True)))


def test_a_plan_that_tells_the_sides_apart_is_right_whatever_the_labels_call_them():
    shares, misses = compare_sides(plan_facing("back", "front", "back", "front"), LABELS)
    assert (shares, misses) == ({"same_side": Share(2, 2), "other_side": Share(4, 4), "copies": Share(2, 2)}, [])


def test_one_background_for_every_shot_misses_the_other_side_and_copies_across_it():
    shares, misses = compare_sides(plan_facing(None, None, None, None), LABELS)
    assert shares == {"same_side": Share(2, 2), "other_side": Share(0, 4), "copies": Share(1, 3)}
    assert Miss("copies", ("S1_Shot2", "S1_Shot1"), "door", "stove") in misses


def test_one_side_that_is_taken_for_two_is_a_miss():
    _, misses = compare_sides(plan_facing("front", "back", "left", "back"), LABELS)
    assert Miss("same_side", ("S1_Shot1", "S1_Shot3"), "one side", "two sides") in misses


@pytest.mark.parametrize(
    ("sides", "views", "paid"),
    [
        (["front", "back"] * 2, LABELS.views, Share(2, 2)),
        (["front", "back"] * 2, {"S1_Shot1": "front", "S1_Shot2": "door", "S1_Shot4": "door"}, Share(2, 2)),
        (["front", "back", "front", "front"], dict(zip(SHOTS, "abaa", strict=True)), Share(1, 1)),
        (["front", "back"] * 2, {}, Share(2, 1)),
        (["front"] * 4, LABELS.views, Share(1, 2)),
    ],
)
def test_backgrounds_are_counted_against_the_sides_that_are_needed(sides, views, paid):
    ((shares, _),) = compare_series([(plan_facing(*sides), Labels(states=LABELS.states, views=views))])
    assert shares["paid_over_needed"] == paid
