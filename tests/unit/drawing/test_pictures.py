import io
import os
import re
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from typing import get_args
from xml.etree import ElementTree

import pytest
import resvg_py
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageChops

import bgplan
from bgplan.drawing import ENGLISH, KOREAN, Notes, Room, as_built, floor_plan, in_frame, laid_out, sketch
from bgplan.drawing.camera import FRAME, STAGES, camera_for
from bgplan.drawing.furnishing import furnished
from bgplan.drawing.geometry import floor_of, wall_of
from bgplan.drawing.pen import pen_for
from bgplan.drawing.sheet import sheet_of
from bgplan.messages.arrangement import SIDES, SPOTS, Arrangement, Thing, ThingKind
from tests.support.building_strategies import arrangements, grown, series
from tests.support.buildings import bakery, plain, room, ship

SHAPES = {"svg", "g", "path", "rect", "ellipse"}
fewer = settings(max_examples=40)


def tags(svg):
    return {element.tag.rpartition("}")[2] for element in ElementTree.fromstring(svg).iter()}


def texts(svg):
    return [(element.text, int(element.get("x"))) for element in ElementTree.fromstring(svg).findall(".//{*}text")]


def assert_self_contained(svg):
    assert tags(svg) <= {*SHAPES, "text"}
    for element in ElementTree.fromstring(svg).iter():
        assert not any(re.search("^id$|^class$|^style$|^on|href", name) for name in element.attrib)
        assert not any("url(" in value for value in element.attrib.values())


def rasterised(svg, width=480):
    png = resvg_py.svg_to_bytes(svg_string=svg, width=width, skip_system_fonts=True)
    return Image.open(io.BytesIO(bytes(png))).convert("L")


@fewer
@given(series)
def test_plain_pictures_are_shapes_only_and_annotated_ones_add_only_text(episodes):
    _, layout, rooms, _ = list(grown(episodes))[-1]
    notes = Notes({room.set: room.set for room in rooms}, dict.fromkeys(layout, SIDES))
    assert_self_contained(floor_plan(layout, rooms, notes))
    sketches = [sketch(layout[room.set], room, side) for room in rooms for side in SIDES]
    for svg in filter(None, [floor_plan(layout, rooms), *sketches]):
        assert tags(svg) <= SHAPES
        assert_self_contained(svg)


@fewer
@given(series)
def test_a_floor_plan_depends_only_on_its_rooms_and_the_numbers_that_their_doors_bear(episodes):
    _, layout, rooms, _ = list(grown(episodes))[-1]
    shown = rooms[::2]
    borne = {doorway.to for room in shown for doorway in layout[room.set].doorways}
    least = {set_id: replace(layout[set_id], x=10**6, doorways=()) for set_id in layout if set_id in borne}
    least |= {room.set: layout[room.set] for room in shown}
    assert floor_plan(least, shown[::-1]) == floor_plan(layout, shown)


@fewer
@given(series)
def test_rooms_do_not_overlap_on_the_page(episodes):
    sheet = sheet_of(list(grown(episodes))[-1][1], has_headings=True)
    floors = [floor_of(placed) for placed in sheet.rooms.values()]
    assert all(sum(floor.overlaps(other) for other in floors) == 1 for floor in floors)
    assert all(floor.shared_area(sheet.extent) == floor.width * floor.height for floor in floors)


def test_the_bytes_do_not_depend_on_the_hash_seed():
    program = """
import hashlib
from bgplan.drawing import *
from tests.support.buildings import ship
rooms, connections = ship(40, 2)
layout = laid_out(laid_out({}, rooms[:20], set(connections)), rooms, set(connections))
notes = Notes({room.set: room.set for room in rooms}, {room.set: {"front", "left", "back"} for room in rooms})
made = [layout, layout_document(layout, rooms), floor_plan(layout, rooms), floor_plan(layout, rooms[:9], notes)]
made += [sketch(layout[room.set], room, "left", True) for room in rooms]
print(hashlib.sha256(repr(made).encode()).hexdigest())
"""
    paths = os.pathsep.join(str(folder) for folder in (Path(bgplan.__file__).parents[1], Path(__file__).parents[3]))
    environments = [os.environ | {"PYTHONPATH": paths, "PYTHONHASHSEED": seed} for seed in "12"]
    first, second = (subprocess.check_output([sys.executable, "-c", program], env=env) for env in environments)
    assert first == second


@pytest.mark.parametrize("name", ["</text><script>x</script>", '"/><a href="x">&amp;', "]]><!--", "{0}{x}"])
def test_markup_in_a_name_stays_text(name):
    hall = Room("hall", True, Arrangement(size="huge", front=(Thing(kind="hung", name=name),)))
    layout = laid_out({}, [hall], [])
    for svg in (floor_plan(layout, [hall], Notes({"hall": name})), sketch(layout["hall"], hall, "front", True)):
        assert_self_contained(svg)
        assert name in dict(texts(svg))


@fewer
@given(st.text(st.characters(), max_size=200))
def test_any_name_gives_well_formed_svg(name):
    layout = laid_out({}, [plain("hall")], [])
    assert_self_contained(floor_plan(layout, [plain("hall")], Notes({"hall": name})).encode())


@pytest.mark.parametrize(
    ("words", "expected"), [(ENGLISH, {"Storey 1", "Basement 1", "B"}), (KOREAN, {"1층", "지하 1층", "뒤"})]
)
def test_notes_name_the_rooms_things_storeys_and_cameras(words, expected):
    rooms = [room("shop", front="low:counter", left="stairs>cellar"), room("cellar", storey=0)]
    notes = Notes({"shop": "전당포", "cellar": "cellar"}, {"shop": ["back"]}, words)
    assert {"전당포", "cellar", "counter", *expected} <= set(
        dict(texts(floor_plan(laid_out({}, rooms, []), rooms, notes)))
    )


def test_numbers_are_drawn_without_any_font():
    pictures = set()
    for area in range(1, 11):
        hall = plain("hall", area=area)
        pictures.add(rasterised(floor_plan(laid_out({}, [hall], []), [hall])).tobytes())
    assert len(pictures) == 10


def test_a_door_bears_the_number_of_a_room_that_is_not_shown():
    rooms = [room("hall", right="door>study"), plain("study")]
    layout = laid_out({}, rooms, [])
    renumbered = {**layout, "study": replace(layout["study"], area=9)}
    assert floor_plan(layout, rooms[:1]) != floor_plan(renumbered, rooms[:1])


def test_there_is_no_sketch_outdoors_or_without_an_arrangement():
    assert sketch(None, room("yard", indoor=False), "front") is None
    assert sketch(None, plain("van"), "front") is None


@fewer
@given(series)
def test_a_sketch_names_just_what_is_in_frame_however_its_room_is_turned(episodes):
    _, layout, rooms, _ = list(grown(episodes))[-1]
    for shown in (replace(listed, indoor=True) for listed in rooms if listed.arrangement):
        placed = layout[shown.set]
        turned = replace(placed, x=-77, width=placed.depth, depth=placed.width, turns=(placed.turns + 1) % 4)
        for side in SIDES:
            svg = sketch(placed, shown, side, labelled=True)
            framed = [thing.name for things in in_frame(as_built(placed, shown.arrangement), side) for thing in things]
            assert sorted(name for name, _ in texts(svg)) == sorted(framed)
            assert sketch(turned, shown, side, labelled=True) == svg


@given(arrangements, st.sampled_from(SIDES))
def test_what_is_in_frame_is_within_the_frame_and_runs_left_to_right(arrangement, side):
    lists = {
        spot: tuple(thing.model_copy(update={"name": f"{spot}{n}"}) for n, thing in enumerate(arrangement.at(spot)))
        for spot in SPOTS
    }
    arrangement = arrangement.model_copy(update={**lists, "size": arrangement.size.replace("corridor", "small")})
    placed = laid_out({}, [Room("hall", True, arrangement)], [])["hall"]
    facing, left, right, middle = in_frame(as_built(placed, arrangement), side)
    pieces = {piece.thing: piece for piece in furnished(placed, arrangement)}
    framed = [pieces[thing] for thing in (*facing, *left, *right, *middle)]
    wall = wall_of(placed, side)
    pen = pen_for(camera_for(wall, side, STAGES[arrangement.size], framed, is_close=False), wall)

    def across(things):
        """Where each meets its wall, or stands."""
        places = []
        for piece in (pieces[thing] for thing in things):
            at_wall = wall_of(placed, piece.spot).point((piece.start + piece.end) // 2)
            places.append(pen.project(*wall.seen(*(piece.floor.centre if piece.spot == "middle" else at_wall)), 0)[0])
        return places

    standing = [thing for thing in middle if pieces[thing].form not in ("pendant", "skylight")]
    for row in (across([*left, *facing, *right]), across(standing)):
        assert row == sorted(row)
    assert all(0 < pen.project(*wall.seen(*piece.floor.centre), 0)[0] < FRAME.right for piece in framed)


@pytest.mark.parametrize("kind", get_args(ThingKind))
def test_the_pixels_of_a_thing_on_the_right_wall_are_where_each_view_should_have_them(kind):
    """Seen from the front view it is on the right, in the reverse on the left, and from its own wall not at all."""
    empty, hall = room("hall"), room("hall", right=kind)
    spans = {}
    for side in SIDES:
        # The bare room is drawn first, and ends with its skirting.
        shell = re.match(r'.*?stroke="#aaa"[^>]*>', svg := sketch(None, hall, side))[0] + "</g></svg>"
        spans[side] = ImageChops.difference(rasterised(svg), rasterised(shell)).getbbox()
    assert spans["front"][0] > 240 > spans["back"][2]
    assert spans["right"][0] < 240 < spans["right"][2]
    assert spans["left"] is None
    before, after = (rasterised(floor_plan(laid_out({}, [shown], []), [shown])) for shown in (empty, hall))
    assert ImageChops.difference(before, after).getbbox()[0] > 240


def test_pictures_are_a_few_kilobytes():
    rooms = [room for new, _ in bakery() for room in new]
    layout = laid_out({}, rooms, [])
    assert len(floor_plan(layout, rooms)) < 10_000
    assert max(len(sketch(layout[room.set], room, side) or "") for room in rooms for side in SIDES) < 7_000
    rooms, connections = ship(75)
    assert len(floor_plan(laid_out({}, rooms, connections), rooms)) < 75 * 1_200


def test_an_outdoor_set_draws_no_window_or_spare_door_of_a_facade():
    bare, faced = room("yard", indoor=False), room("yard", indoor=False, front="window, door")
    assert floor_plan(laid_out({}, [faced], []), [faced]) == floor_plan(laid_out({}, [bare], []), [bare])
