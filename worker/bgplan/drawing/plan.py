"""A building's floor plan, as SVG."""

from collections.abc import Mapping, Sequence

from bgplan.drawing import marks
from bgplan.drawing.geometry import Rect, around, floor_of
from bgplan.drawing.ground import Ground
from bgplan.drawing.legend import LEAST_WIDTH, legend
from bgplan.drawing.notes import Notes
from bgplan.drawing.plan_notes import SIZE, cameras_of, label, names_of, wrappings
from bgplan.drawing.plan_rooms import INDOORS, OUTDOORS, PLAIN, Shown, central_places, shown_at, tags_of, things_of
from bgplan.drawing.rooms import Room
from bgplan.drawing.sheet import MARGIN, Sheet, sheet_of
from bgplan.drawing.svg import FONTS, box, group, path, picture, shortened, text, text_width
from bgplan.drawing.symbols import HALF_WALL, INK, LINE
from bgplan.story.ids import SetId
from bgplan.story.layout import Layout

_SHORTEST, _LONGEST = 1024, 4096  # pixels along a plain floor plan's longer side
_ANNOTATED_SCALE = 0.6  # pixels a centimetre, at which names are easy to read
_BADGE = 2 * marks.BADGE + 24


def floor_plan(layout: Layout, rooms: Sequence[Room], notes: Notes | None = None) -> str:
    """Just these rooms. Of the rest of `layout`, only the numbers that their doors bear are used."""
    by_id = {room.set: room for room in sorted(rooms, key=lambda room: layout[room.set].area)}
    has_headings = any(layout[set_id].storey != 1 for set_id in by_id)
    sheet = sheet_of({set_id: layout[set_id] for set_id in by_id}, has_headings)
    shown = {set_id: shown_at(placed, by_id[set_id]) for set_id, placed in sheet.rooms.items()}
    page = Ground()
    for set_id, placed in sheet.rooms.items():
        page.add(set_id, floor_of(placed))
    tags = {set_id: list(tags_of(room, shown, layout, page)) for set_id, room in shown.items()}
    upright = _marks(shown, tags, page, notes) + (_headings(sheet, notes) if has_headings else "")
    view, style = sheet.extent, marks.MARKS
    if notes:
        width = max(view.width, LEAST_WIDTH)
        foot, bottom = legend(list(shown.values()), notes, any(tags.values()), view.bottom, width)
        left = (view.width - width) // 2
        upright += group(f'transform="translate({left})"', foot)
        view, style = Rect(left, 0, left + width, bottom), f'{style} font-family="{FONTS}"'
    things = "".join(things_of(room, shown, page) for room in shown.values())
    body = (
        path(box(*view), 'fill="#fff"')
        + _shells(list(shown.values()))
        + group(f'fill="#fff" stroke="{LINE}" stroke-width="2" stroke-linejoin="round"', things)
        + group(style, upright)
    )
    longer = max(view.width, view.height)
    return picture(view, _ANNOTATED_SCALE if notes else min(_LONGEST, max(_SHORTEST, longer // 2)) / longer, body)


def _shells(rooms: Sequence[Shown]) -> str:
    """Floors and walls. An outdoor set has a dashed edge, or a parapet if it is above the ground."""

    def outlines(chosen: Sequence[Shown]) -> str:
        return "".join(box(*floor_of(room.placed)) for room in chosen)

    outdoors = [room for room in rooms if not room.room.indoor]
    on_ground, raised = ([room for room in outdoors if (room.placed.storey > 1) == high] for high in (False, True))
    walls = "".join(
        path(outlines([room for room in rooms if room.colour == colour]), f'fill="{colour}"')
        for colour in (PLAIN, INDOORS)
    )
    return (
        path(outlines(on_ground), f'fill="{OUTDOORS}" stroke="#9db58d" stroke-width="3" stroke-dasharray="14 10"')
        + path(outlines(raised), f'fill="{OUTDOORS}" stroke="#9aa097" stroke-width="10"')
        + group(f'stroke="{INK}" stroke-width="{2 * HALF_WALL}"', walls)
    )


def _marks(
    rooms: Mapping[SetId, Shown], tags: Mapping[SetId, list[tuple[str, Rect]]], page: Ground, notes: Notes | None
) -> str:
    drawn, written = [], []
    taken = {set_id: [piece.floor for piece in shown.pieces] for set_id, shown in rooms.items()}
    for set_id in rooms:
        taken[set_id] += [place for _, place in tags[set_id]]
        drawn += [marks.tag(number, *place.centre) for number, place in tags[set_id]]
    for set_id, shown in rooms.items():
        mine = taken[set_id]
        if notes:
            drawn.append(cameras_of(shown, notes.cameras.get(set_id, ()), notes.words, mine))
            near = page.within(floor_of(shown.placed).grown(2 * MARGIN))
            others = [rect for other in near if other != set_id for rect in (near[other], *taken[other])]
            written.append(names_of(shown, rooms, mine, others))
        x, y, name = _number_place(shown, notes.names.get(set_id, "") if notes else "", mine)
        drawn.append(marks.badge(shown.placed.area, x, y, shown.placed.turns if shown.room.arrangement else None))
        written.append(name)
    return "".join(drawn) + group(f'fill="#43474f" font-size="{SIZE}" text-anchor="middle"', "".join(written))


def _number_place(shown: Shown, name: str, taken: list[Rect]) -> tuple[int, int, str]:
    """Where a room's number goes, and its name written under it if there is floor enough. Adds to `taken`."""
    for lines in wrappings(shortened(name, SIZE, 2 * shown.placed.width)) if name.strip() else ():
        width, height = max(text_width(line, SIZE + 2) for line in lines) + 10, 24 * len(lines)
        place = marks.clearest(central_places(shown.placed, max(width, _BADGE), _BADGE + height), taken)
        if width < shown.placed.width - 30 and not any(map(place.overlaps, taken)):
            taken.append(place)
            x = place.centre[0]
            written = label(around(x, place.bottom - height // 2, width, height), lines)
            return x, place.top + _BADGE // 2, group(f'fill="{INK}" font-weight="700"', written)
    taken.append(marks.clearest(central_places(shown.placed, _BADGE, _BADGE), taken))
    return *taken[-1].centre, ""


def _headings(sheet: Sheet, notes: Notes | None) -> str:
    drawn = []
    for storey, frame in sheet.storeys.items():
        x, y = frame.left + MARGIN - HALF_WALL, frame.top + 50
        if notes:
            name = notes.words.storey.format(storey) if storey > 0 else notes.words.basement.format(1 - storey)
            drawn.append(text(name, x, y + 10, f'fill="{LINE}" font-size="30" font-weight="700"'))
        else:
            drawn.append(marks.storey_mark(storey, x, y))
    return "".join(drawn)
