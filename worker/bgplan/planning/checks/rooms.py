"""The rules of sides, layouts and drawings."""

from xml.etree import ElementTree

from bgplan.messages.documents import LayoutRoom
from bgplan.planning.checks.subject import Findings, Rule, Subject, each_once

_ACTIVE_ELEMENTS = {"script", "foreignObject", "image", "a", "style"}


def copies_stay_on_one_side(s: Subject) -> Findings:
    for path, shot, source, ref in s.references:
        if ref.ref_usage != "atmosphere_reference" and len({s.side_of(shot), s.side_of(source)} - {None}) > 1:
            yield f"{path}.ref_usage", f"{shot} and {source} face different sides"


def a_shot_that_faces_away_from_its_background_has_a_setting(s: Subject) -> Findings:
    for path, job in s.jobs:
        background = s.background_of.get(job.id)
        if job.kind == "shot" and background and job.side not in (None, background.side) and not job.setting:
            yield f"{path}.setting", f"is empty, and {background.id} shows another side"


def only_arranged_sets_have_sides(s: Subject) -> Findings:
    arranged = {found.id for found in s.message.sets if found.arrangement}
    sided = [(path, background.set_id, background.side) for path, background in s.backgrounds]
    sided += [(path, job.set_id, job.side) for path, job in s.jobs if job.kind == "shot"]
    yield from ((f"{path}.side", "should be null") for path, name, side in sided if side and name not in arranged)


def rooms_do_not_overlap(s: Subject) -> Findings:
    for path, floor in s.floors:
        rooms = sorted(floor.layout.rooms if floor.layout else (), key=lambda room: (room.storey, room.x))
        yield from each_once(f"{path}.layout.rooms", (str(room.area) for room in rooms), (str(r.area) for r in rooms))
        open_rooms: list[LayoutRoom] = []
        for room in rooms:
            open_rooms = [
                other for other in open_rooms if other.storey == room.storey and other.x + other.width > room.x
            ]
            for other in open_rooms:
                if other.y < room.y + room.depth and room.y < other.y + other.depth:
                    yield f"{path}.layout.rooms", f"areas {other.area} and {room.area} overlap"
            open_rooms.append(room)


def a_background_has_the_area_of_its_room(s: Subject) -> Findings:
    """A set of another building is no room of the floor plan, and has area 0."""
    areas = {floor.id: {room.set_id: room.area for room in floor.layout.rooms} for _, floor in s.floors if floor.layout}
    for path, background in s.backgrounds:
        rooms = areas.get(background.floor_plan_id)
        if rooms is not None and background.area != (due := rooms.get(background.set_id, 0)):
            yield f"{path}.area", f"should be {due}"


def sketches_are_listed(s: Subject) -> Findings:
    unlisted = (path for path, job in s.jobs if job.sketch and job.sketch not in s.message.sketches)
    yield from ((f"{path}.sketch", "is no key of `sketches`") for path in unlisted)


def drawings_are_plain_svg(s: Subject) -> Findings:
    drawings = [(f"{path}.svg", job.svg) for path, job in s.jobs if job.kind != "shot" and job.svg]
    for path, svg in (*drawings, *(("$.sketches", svg) for svg in s.message.sketches.values())):
        if not _is_plain(svg):
            yield path, "is no SVG, or holds a script, a link or an outside resource"


def _is_plain(svg: str) -> bool:
    try:
        elements = [] if "<!" in svg else list(ElementTree.fromstring(svg).iter())
    except ElementTree.ParseError:
        return False
    tags = [element.tag.rpartition("}")[2] for element in elements]
    names = (name.rpartition("}")[2] for element in elements for name in element.attrib)
    is_active = any(name == "href" or name.startswith("on") for name in names)
    return tags[:1] == ["svg"] and _ACTIVE_ELEMENTS.isdisjoint(tags) and not is_active


RULES: list[Rule] = [
    copies_stay_on_one_side,
    a_shot_that_faces_away_from_its_background_has_a_setting,
    only_arranged_sets_have_sides,
    rooms_do_not_overlap,
    a_background_has_the_area_of_its_room,
    sketches_are_listed,
    drawings_are_plain_svg,
]
