"""The foot of an annotated floor plan: the rooms' names, and what the marks mean."""

from collections.abc import Sequence

from bgplan.drawing import marks
from bgplan.drawing.notes import Notes
from bgplan.drawing.plan_rooms import Shown
from bgplan.drawing.svg import path, shortened, text, text_width
from bgplan.drawing.symbols import INK

LEAST_WIDTH = 900
_INSET, _ROW, _NAME, _KEY = 50, 70, 26, 21
_LONGEST_NAME = 640


def legend(rooms: Sequence[Shown], notes: Notes, has_tags: bool, top: int, width: int) -> tuple[str, int]:
    """For the group of marks, with the y at which it ends."""
    names = [shortened(notes.names.get(shown.room.set, ""), _NAME, _LONGEST_NAME) for shown in rooms]
    column_width = max((text_width(name, _NAME) for name in names), default=0) + 120
    columns = max(1, (width - _INSET) // column_width)
    drawn, y = [path(f"M{_INSET} {top}H{width - _INSET}", 'stroke="#d8d8dc" stroke-width="2"')], top
    for index, (shown, name) in enumerate(zip(rooms, names, strict=True)):
        x, y = _INSET + index % columns * column_width, top + 56 + index // columns * _ROW
        drawn.append(marks.badge(shown.placed.area, x + marks.BADGE, y, None))
        drawn.append(text(name, x + 72, y + 9, f'fill="{INK}" font-size="{_NAME}"'))
    words, keys = notes.words, []
    if any(shown.room.arrangement for shown in rooms):
        keys.append((f'<g transform="scale(.6)">{marks.badge(1, 40, 0, 0)}</g>', 54, words.area))
    if any(notes.cameras.get(shown.room.set) for shown in rooms):
        keys.append((f'<g transform="scale(.8)">{marks.camera(words.initials[0], 22, 0, 1)}</g>', 82, words.camera))
    if has_tags:
        keys.append((marks.tag("2", 28, 0), 68, words.leads_to))
    x, y = _INSET, y + _ROW
    for mark, indent, meaning in (*keys, ("", 0, words.schematic)):
        length = indent + text_width(meaning, _KEY)
        if x + length > width - _INSET:
            x, y = _INSET, y + 54
        written = text(meaning, indent, 7, f'fill="#6b6f78" font-size="{_KEY}"')
        drawn.append(f'<g transform="translate({x} {y})">{mark}{written}</g>')
        x += length + 44
    return "".join(drawn), y + 50
