from itertools import combinations

from hypothesis import given

from bgplan.drawing import Room, as_built, in_frame, laid_out, tidied, with_furniture, without_furniture
from bgplan.drawing.furnishing import furnished
from bgplan.drawing.geometry import floor_of
from bgplan.drawing.measures import OVERHEAD
from bgplan.messages.arrangement import LONGEST_THING_NAME, MOST_THINGS, PASSAGES, SPOTS
from tests.support.building_strategies import arrangements, grown, series
from tests.support.buildings import room


def names(things):
    return [thing.name for thing in things]


def lists(arrangement, passages=None):
    """The kinds and names in each list: all, or only those that are or are not passages."""
    return [
        [(thing.kind, thing.name) for thing in arrangement.at(spot) if passages in (None, thing.kind in PASSAGES)]
        for spot in SPOTS
    ]


@given(series)
def test_nothing_blocks_a_door_or_other_furniture(episodes):
    for _, layout, rooms, _ in grown(episodes):
        for shown in rooms:
            floor = floor_of(layout[shown.set])
            pieces = furnished(layout[shown.set], shown.arrangement)
            assert all(piece.floor.shared_area(floor) == piece.floor.width * piece.floor.height > 0 for piece in pieces)
            for first, second in combinations([piece for piece in pieces if piece.form not in OVERHEAD], 2):
                # Two doors at a corner may share the clear floor before them.
                if first.spot == second.spot or not {first.form, second.form} <= {"door", "opening"}:
                    assert not first.floor.overlaps(second.floor)


@given(series)
def test_the_arrangement_as_built_is_drawn_just_like_the_one_that_was_given(episodes):
    for _, layout, rooms, _ in grown(episodes):
        for shown in rooms:
            if shown.arrangement:
                placed = layout[shown.set]
                built = as_built(placed, shown.arrangement)
                assert furnished(placed, built) == furnished(placed, shown.arrangement)
                assert as_built(None, built) == built


@given(arrangements)
def test_a_new_room_is_made_large_enough_for_all_that_it_holds_in_its_order(arrangement):
    placed = laid_out({}, [Room("new", True, arrangement)], [])["new"]
    assert lists(as_built(placed, arrangement)) == lists(as_built(None, arrangement))


def test_what_no_longer_fits_is_left_out():
    placed = laid_out({}, [room("cell", "tiny", front="door")], [])["cell"]
    built = as_built(placed, room("cell", "huge", front="bed:cot, door", back="bed:bunk, bed:hammock").arrangement)
    assert (names(built.front), names(built.back)) == (["door"], ["bunk"])


@given(arrangements)
def test_tidying_caps_every_list_and_name(arrangement):
    tidy = tidied(arrangement, str.upper)
    assert all(len(furniture) <= MOST_THINGS for furniture in lists(tidy, passages=False))
    assert all(0 < len(thing.name) <= LONGEST_THING_NAME for thing in tidy.things)
    assert all(thing.to is None or (thing.kind in PASSAGES and thing.to.isupper()) for thing in tidy.things)
    assert not any(thing.kind in PASSAGES for thing in tidy.middle)
    assert tidied(tidy, str.upper) == tidy


def test_tidying_drops_a_door_that_leads_nowhere_and_keeps_a_spare_one():
    tidy = tidied(room("hall", front="door:known>1, door:lost>9, door:spare").arrangement, {"1": "study"}.get)
    assert [(thing.name, thing.to) for thing in tidy.front] == [("known", "study"), ("spare", None)]


@given(arrangements, arrangements)
def test_new_furniture_leaves_the_size_the_storey_and_the_passages(old, furniture):
    changed = with_furniture(old, furniture)
    assert without_furniture(changed) == without_furniture(as_built(None, old))
    assert lists(changed, passages=False) == lists(as_built(None, furniture), passages=False)
    assert (changed.size, changed.storey) == (old.size, old.storey)


def test_new_furniture_stands_on_the_side_of_the_door_that_its_list_says():
    old, new = room("hall", front="door:oak door>study, low"), room("hall", front="tall, shelf, door:any")
    assert names(with_furniture(old.arrangement, new.arrangement).front) == ["tall", "shelf", "oak door"]


def test_the_reverse_view_swaps_left_and_right_and_has_nothing_of_the_front():
    hall = room("hall", front="window", right="low, tall", back="door", left="bed", middle="table, above, seat")
    assert [names(things) for things in in_frame(hall.arrangement, "back")] == [
        ["door"],
        ["low", "tall"],
        ["bed"],
        ["seat", "table", "above"],
    ]
