"""A room's size and doorways before it is placed. It is made large enough for all that it holds."""

from bgplan.drawing.arrangements import capped
from bgplan.drawing.measures import AISLE, MEASURES, OVERHEAD, form_of, least_length, spread
from bgplan.drawing.rooms import Room
from bgplan.messages.arrangement import PASSAGES, SIDES, Arrangement, RoomSize
from bgplan.story.ids import SetId
from bgplan.story.layout import Doorway, PlacedRoom

# Along the front, and from front to back. A corridor's front is its far end.
_SIZES: dict[RoomSize, tuple[int, int]] = {
    "tiny": (280, 260),
    "small": (420, 380),
    "medium": (600, 520),
    "large": (880, 720),
    "huge": (1400, 1100),
    "corridor": (240, 1000),
}
_PLAIN_INDOORS, _PLAIN_OUTDOORS = (480, 400), (600, 400)
_FRONTAGE = 440  # the wall that a neighbouring room needs
_MOST_FRONTAGES = 8  # on one side: a longer room would dwarf the rest of the floor plan


def outline(room: Room, neighbours: int = 0) -> PlacedRoom:
    """Unturned, at the origin and with no number. `neighbours` is how many rooms it is known to lead to."""
    arrangement = capped(room.arrangement or Arrangement())
    rows = {side: [MEASURES[form_of(thing, side)] for thing in arrangement.at(side)] for side in SIDES}
    # The front and the back have the corners.
    front, back = (max((measure.depth for measure in rows[side]), default=0) for side in ("front", "back"))
    width, depth = _usual_size(room, neighbours)
    width = max(width, least_length(rows["front"]), least_length(rows["back"]))
    depth = max(depth, front + back + max(least_length(rows["left"]), least_length(rows["right"])))
    forms = [form_of(thing, "middle") for thing in arrangement.middle]
    if standing := [MEASURES[form] for form in forms if form not in OVERHEAD]:
        width = max(width, 2 * AISLE + least_length(standing))
        depth = max(depth, 2 * AISLE + max(measure.depth for measure in standing))
    width, depth = width + -width % 20, depth + -depth % 20
    ends = {"front": (0, width), "right": (front, depth - back), "back": (0, width), "left": (back, depth - front)}
    climb = -1 if arrangement.storey > 1 else 1
    doorways = tuple(
        Doorway(
            side,
            (start + end) // 2,
            thing.kind,
            thing.name,
            SetId(thing.to) if thing.to and thing.to != room.set else None,
            climb if thing.kind == "stairs" else 0,
        )
        for side in SIDES
        for thing, (start, end) in zip(arrangement.at(side), spread(rows[side], *ends[side]), strict=True)
        if thing.kind in PASSAGES
    )
    return PlacedRoom(0, arrangement.storey, 0, 0, width, depth, 0, doorways)


def _usual_size(room: Room, neighbours: int) -> tuple[int, int]:
    if room.arrangement is None:
        width, depth = _PLAIN_INDOORS if room.indoor else _PLAIN_OUTDOORS
        return max(width, min(_MOST_FRONTAGES, (neighbours - 1) // 2) * _FRONTAGE), depth
    width, depth = _SIZES[room.arrangement.size]
    if room.arrangement.size == "corridor":
        doors = (sum(thing.kind in PASSAGES for thing in room.arrangement.at(side)) for side in ("left", "right"))
        depth = max(depth, min(_MOST_FRONTAGES, max((neighbours - 1) // 2, *doors)) * _FRONTAGE)
    return width, depth
