from dataclasses import replace
from itertools import combinations

import pytest
from hypothesis import given

from bgplan.drawing import as_built, laid_out, layout_document, merged_layouts
from bgplan.drawing.furnishing import furnished
from bgplan.drawing.geometry import floor_of, wall_of
from bgplan.messages.arrangement import PASSAGES
from tests.support.building_strategies import grown, series
from tests.support.buildings import bakery, corridor, plain, ring, room, ship


def doors(layout, rooms):
    return {frozenset(door.sets): door.touching for door in layout_document(layout, rooms).doors}


def assert_sound(layout):
    assert len({placed.area for placed in layout.values()}) == len(layout)
    floors = [(placed.storey, floor_of(placed)) for placed in layout.values()]
    for (storey, floor), (other_storey, other) in combinations(floors, 2):
        assert storey != other_storey or not floor.overlaps(other)


@given(series)
def test_rooms_never_overlap_and_never_move(episodes):
    for before, after, rooms, _ in grown(episodes):
        assert_sound(after)
        assert set(after) == {*before, *(room.set for room in rooms)}
        for set_id, old in before.items():
            new = after[set_id]
            assert replace(new, doorways=()) == replace(old, doorways=())
            for was, now in zip(old.doorways, new.doorways, strict=False):
                assert now == (was if was.to else replace(was, to=now.to, climb=now.climb))
            assert len(new.doorways) >= len(old.doorways)


@given(series)
def test_every_connection_has_a_doorway_at_both_ends_and_nothing_is_left_to_add(episodes):
    for _, layout, rooms, connections in grown(episodes):
        here = {room.set for room in rooms}
        pairs = [(first, second) for first, second, _ in connections]
        pairs += [(r.set, t.to) for r in rooms if r.arrangement for t in r.arrangement.things if t.kind in PASSAGES]
        for first, second in pairs:
            if first != second and {first, second} <= here:
                assert frozenset((first, second)) in doors(layout, rooms)
                assert second in {doorway.to for doorway in layout[first].doorways}
                assert first in {doorway.to for doorway in layout[second].doorways}
        assert laid_out(layout, rooms, connections) is layout


@given(series)
def test_rooms_that_are_said_to_touch_have_their_doorways_at_one_point(episodes):
    for _, layout, rooms, _ in grown(episodes):
        for (first, second), touching in doors(layout, rooms).items():
            points = [
                {
                    (layout[start].storey, wall_of(layout[start], doorway.side).point(doorway.offset))
                    for doorway in layout[start].doorways
                    if doorway.to == end and doorway.kind != "stairs"
                }
                for start, end in ((first, second), (second, first))
            ]
            assert touching == bool(points[0] & points[1])


@given(series)
def test_the_order_and_direction_of_connections_make_no_difference(episodes):
    for before, after, rooms, connections in grown(episodes):
        assert laid_out(before, rooms, [(second, first, via) for first, second, via in connections[::-1]]) == after


@given(series, series)
def test_a_merged_layout_has_all_of_the_first_and_no_clash(one, other):
    first, second = (list(grown(episodes))[-1][1] for episodes in (one, other))
    merged = merged_layouts(first, second)
    assert_sound(merged)
    assert merged == {set_id: first.get(set_id) or second[set_id] for set_id in merged} | dict(first)


def test_merging_keeps_the_rooms_that_a_copy_has_added():
    first = laid_out({}, [plain("hall")], [])
    second = laid_out(first, [plain("hall"), plain("study")], [])
    assert merged_layouts(first, second) == second


def test_a_growing_building_touches_at_every_door_and_stacks_its_storeys():
    layout, rooms = {}, []
    for new, connections in bakery():
        rooms += new
        layout = laid_out(layout, rooms, connections)
    apart = {pair for pair, touching in doors(layout, rooms).items() if not touching}
    assert apart == {frozenset(("shop", "attic")), frozenset(("attic", "roof"))}
    assert [layout[room.set].area for room in rooms] == [1, 2, 3, 4, 5, 6, 7]
    assert floor_of(layout["attic"]).overlaps(floor_of(layout["shop"]))


def test_a_room_is_turned_to_meet_its_door():
    rooms = [room("hall", right="door>study"), room("study", right="door>hall")]
    layout = laid_out({}, rooms, [])
    assert (layout["hall"].turns, layout["study"].turns) == (0, 2)
    assert list(doors(layout, rooms).values()) == [True]


def test_a_later_room_takes_the_spare_door_that_is_named_like_its_own():
    hall, study = room("hall", left="door:pine door", right="door:oak door"), room("study", back="door:oak door>hall")
    layout = laid_out(laid_out({}, [hall], []), [hall, study], [])
    assert [(door.name, door.to) for door in layout["hall"].doorways] == [("oak door", "study"), ("pine door", None)]
    assert as_built(layout["hall"], hall.arrangement).right[0].to == "study"


def test_a_later_door_goes_where_it_moves_no_furniture():
    hall = room("hall", front="tall, window", right="low", back="shelf, hung", left="bed", middle="table")
    before = laid_out({}, [hall], [])
    after = laid_out(before, [hall, plain("study")], [("hall", "study", "door")])
    pieces = furnished(after["hall"], hall.arrangement)
    assert [piece for piece in pieces if not piece.doorway] == furnished(before["hall"], hall.arrangement)
    assert list(doors(after, [hall, plain("study")]).values()) == [True]


def test_stairs_go_up_at_one_end_and_down_at_the_other():
    rooms = [room("shop", left="stairs"), room("cellar", storey=0), plain("loft")]
    layout = laid_out({}, rooms, [("shop", "cellar", "door"), ("shop", "loft", "stairs")])
    assert [layout[room.set].storey for room in rooms] == [1, 0, 2]
    flights = {(start, way.to): (way.kind, way.climb) for start in layout for way in layout[start].doorways}
    assert flights == {
        ("shop", "cellar"): ("stairs", -1),
        ("cellar", "shop"): ("stairs", 1),
        ("shop", "loft"): ("stairs", 1),
        ("loft", "shop"): ("stairs", -1),
    }


def test_a_released_number_is_kept_if_it_is_free():
    rooms = [plain("new"), plain("old", area=3), plain("rival", area=3)]
    assert {set_id: placed.area for set_id, placed in laid_out({}, rooms, []).items()} == {
        "new": 4,
        "old": 3,
        "rival": 5,
    }


@pytest.mark.parametrize(
    ("rooms", "connections", "known", "least_touching"),
    [
        (corridor(8), [], 8, 8),
        (corridor(30), [], 30, 16),
        (
            [room("hall", "corridor"), *(plain(f"r{n}") for n in range(30))],
            [("hall", f"r{n}", None) for n in range(30)],
            30,
            16,
        ),
        (ring(4), [], 4, 4),
        (ring(7), [], 7, 5),
        ([plain(f"r{n}") for n in range(20)], [], 0, 0),
        (*ship(75), 70, 58),
    ],
    ids=["8 doors", "30 doors", "30 doors from the script", "ring of 4", "ring of 7", "no doors", "ship"],
)
def test_awkward_buildings_keep_every_connection_and_touch_at_most(rooms, connections, known, least_touching):
    layout = laid_out({}, rooms, connections)
    assert_sound(layout)
    found = doors(layout, rooms)
    assert len(found) == known
    assert sum(found.values()) >= least_touching


def test_a_room_that_leads_to_hundreds_shares_its_doors():
    hub, others = room("hub", "tiny", front="bed"), [plain(f"r{number}") for number in range(300)]
    layout = laid_out({}, [hub, *others], [("hub", other.set, "door") for other in others])
    assert len(doors(layout, [hub, *others])) == 300
    kinds = [thing.kind for thing in as_built(layout["hub"], hub.arrangement).things]
    assert "bed" in kinds
    assert len(kinds) < 10


def test_a_spare_door_leads_to_another_storey_rather_than_new_stairs_in_a_drawn_room():
    shop, flat = room("shop", left="door:side door"), room("flat", storey=2, back="stairs>shop")
    layout = laid_out(laid_out({}, [shop], []), [shop, flat], [])
    assert [(doorway.name, doorway.to) for doorway in layout["shop"].doorways] == [("side door", "flat")]
