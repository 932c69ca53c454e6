"""Locations and shots are recognised by their content."""

from types import SimpleNamespace

import pytest

from bgplan.memory.carried import opened
from bgplan.memory.matching import sets_by_label
from bgplan.memory.revising import revised
from bgplan.story.sets import Design, Set, label_of
from tests.support.plans import plan_of, story_of


def episode_with(*places):
    """Each is an id, a label, a description and its shots' descriptions, and has a scene of its own."""
    return {
        "episode_id": "e1",
        "locations": [{"short_id": name, "label": label, "description": told} for name, label, told, _ in places],
        "scenes": [
            {
                "scene_index": index,
                "text": f"A scene at {label}.",
                "primary_location": name,
                "shots": [{"shot_index": n, "description": text} for n, text in enumerate(shots, 1)],
            }
            for index, (name, label, _, shots) in enumerate(places, 1)
        ],
    }


def followed(before, after):
    """What has become of an episode's locations and shots. Mappings lead from the old id to the new."""
    _, was = opened(plan_of(before))
    now, edit = revised(was, story_of(after))

    def pairs(old, new):
        return {name: later for name in old for later in new if old[name].key == new[later].key}

    unplaced = {name for name, place in now.places.items() if place.set is None}
    return SimpleNamespace(
        locations=pairs(was.places, now.places), shots=pairs(was.shots, now.shots), unplaced=unplaced, edit=edit
    )


def matches(before, after):
    return followed(episode_with(*before), episode_with(*after))


def by_label(story, sets):
    return sets_by_label(story, story.shots_at, sets)


@pytest.mark.parametrize(
    ("better", "worse"),
    [
        (("ward", "Tiled.", "abc"), ("ward", "Tiled.", "axc")),
        (("ward", "Tiled.", "axy"), ("ward", "Tiled.", "xyc")),
        (("ward", "Tiled.", "xyc"), ("ward", "Tiled.", "xyz")),
        (("ward", "Tiled.", "xyz"), ("hall", "Tiled.", "abc")),
        (("hall", "Tiled.", "axy"), ("ward", "Bare.", "abc")),
        (("ward", "Bare.", "axy"), ("ward", "Bare.", "xyc")),
        (("ward", "Bare.", "xyc"), ("ward", "Bare.", "xyz")),
        (("ward", "Bare.", "xby"), ("ward", "Bare.", "xyz")),
        (("hall", "Bare.", "abc"), ("hall", "Bare.", "abx")),
    ],
)
def test_of_two_locations_the_one_with_stronger_evidence_is_the_old_one(better, worse):
    found = matches([("L1", "ward", "Tiled.", "abc")], [("L1", *worse), ("L2", *better)])

    assert found.locations == {"L1": "L2"}


@pytest.mark.parametrize("now", [("L1", "hall", "", "ax"), ("L1", "hall", "", "")])
def test_an_id_or_one_shot_alone_is_no_match(now):
    assert matches([("L1", "ward", "", "ab" if now[3] else "")], [now]).locations == {}


@pytest.mark.parametrize(
    ("was", "now", "renamed", "redescribed"),
    [
        (("ward", "Tiled."), ("Ward!", "tiled"), False, False),
        (("ward", "Tiled."), ("hall", "Tiled."), False, False),
        (("ward", ""), ("hall", ""), True, False),
        (("ward", "Tiled."), ("ward", "Bare."), False, True),
        (("ward", "Tiled."), ("hall", "Bare."), True, True),
    ],
)
def test_a_new_label_is_in_doubt_unless_the_description_bears_it_out(was, now, renamed, redescribed):
    found = matches([("L1", *was, "ab")], [("L2", *now, "ab")])

    assert (found.unplaced == {"L2"}, found.edit.redescribed == {"L2"}) == (renamed, redescribed)


def test_a_reworded_shot_is_the_one_that_it_reads_most_like_and_another_is_new():
    before = ["The porter lifts a lantern.", "The porter lifts a sack of flour.", "Rain on the window."]
    after = ["The porter lifts a sack of flour, slowly.", "A kettle boils over.", "Rain on the window."]

    found = matches([("L1", "mill", "", before)], [("L1", "mill", "", after)])

    assert (found.shots, found.edit.reworded) == ({"S1_Shot2": "S1_Shot1", "S1_Shot3": "S1_Shot3"}, {"S1_Shot1"})


def test_a_reworded_shot_is_found_by_its_location_when_its_scene_was_rewritten_too():
    before = episode_with(("L1", "mill", "", ["The porter lifts a lantern."]))
    after = episode_with(("L7", "yard", "", ["Mud."]), ("L8", "mill", "", ["The porter lifts a dim lantern."]))
    after["scenes"][1]["text"] = "Rewritten."

    found = followed(before, after)

    assert found.shots == {"S1_Shot1": "S2_Shot1"}


def test_shots_that_read_alike_are_told_apart_by_their_scene_and_then_by_their_location():
    mill, yard = ("L1", "mill", "", "a"), ("L2", "yard", "", "a")
    rewritten = episode_with(yard, mill)
    for scene in rewritten["scenes"]:
        scene["text"] += " Rain."
    swapped = {"S1_Shot1": "S2_Shot1", "S2_Shot1": "S1_Shot1"}

    assert matches([mill, yard], [yard, mill]).shots == swapped
    assert followed(episode_with(mill, yard), rewritten).shots == swapped


def kitchen(heading, description="", copies=1):
    episode = episode_with(*[(f"L{n}", "kitchen", description, "a") for n in range(1, copies + 1)])
    episode["scenes"][0]["heading"] = heading
    return story_of(episode)


def known(story, name="set_1"):
    return Set(name, "kitchen", "building_1", Design(True), labels=(label_of(story, "L1"),))


@pytest.mark.parametrize(
    ("was", "now", "is_known"),
    [
        ("INT. MINA'S KITCHEN - DAY", "MINA'S KITCHEN - NIGHT", True),
        ("S#3. 미나네 부엌 / 낮", "S#12. 미나네 부엌 / 밤", True),
        ("INT. MINA'S KITCHEN", "EXT. mina's kitchen", True),
        ("KITCHEN", "MINA'S KITCHEN", True),
        ("MINA'S KITCHEN", "JOE'S KITCHEN", False),
        ("KITCHEN 201", "KITCHEN 203", False),
    ],
)
def test_a_bare_label_is_a_known_set_unless_the_headings_are_at_odds(was, now, is_known):
    assert by_label(kitchen(now), [known(kitchen(was))]) == ({"L1": "set_1"} if is_known else {})


def test_an_equal_description_outranks_the_headings():
    assert by_label(kitchen("JOE'S", "Green tiles."), [known(kitchen("MINA'S", "Green tiles."))]) == {"L1": "set_1"}


def test_a_label_that_two_sets_or_two_locations_bear_settles_nothing():
    story = kitchen("")

    assert by_label(story, [known(story), known(story, "set_2")]) == {}
    assert by_label(kitchen("", copies=2), [known(story)]) == {}
