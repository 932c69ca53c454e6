"""A building's floor plan. Code draws it, unless a person described or supplied it, or a release paid for it."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace

from bgplan import drawing
from bgplan.messages.documents import FloorPlanLayout
from bgplan.planning.decided import Decided
from bgplan.planning.descriptions import floor_plan_description
from bgplan.planning.groups import Group
from bgplan.planning.ids import floor_plan_id
from bgplan.planning.rooms import connections_of, room_of
from bgplan.planning.stock import Stock
from bgplan.story.ids import SetId
from bgplan.story.images import FloorPlanImage
from bgplan.story.sets import Building

MOST_ROOMS_ALWAYS_SHOWN = 12


@dataclass(frozen=True, slots=True)
class Floor:
    id: str
    group: Group
    image: FloorPlanImage
    description: str
    svg: str | None = None
    layout: FloorPlanLayout | None = None
    supplied: bool = False

    @property
    def areas(self) -> dict[SetId, int]:
        """The rooms' numbers in a picture that release 0.1 asked for."""
        return {room: area for (room, _), area in zip(self.image.rooms, self.image.areas, strict=False) if area}


def floor_of(
    decided: Decided, group: Group, rooms: Sequence[SetId], shown: Mapping[SetId, Group], stock: Stock
) -> Floor:
    """`rooms` are all of the building's, and `shown` has the sets that this episode shows, each with its group."""
    story, building = decided.story, decided.buildings[group.building]
    name = floor_plan_id(group.members, story.names)
    rooms = sorted(rooms, key=lambda room: building.layout[room].area)
    drawn = rooms if len(rooms) <= MOST_ROOMS_ALWAYS_SHOWN else [room for room in rooms if room in shown]
    areas = [(decided.sets[room], building.layout[room].area) for room in drawn]
    description = floor_plan_description(building, areas, connections_of(decided, drawn))

    def image(*content: object) -> FloorPlanImage:
        fingerprint = stock.new_fingerprint(decided.series, *content)
        return FloorPlanImage(fingerprint, building.id, story.episode.episode_id, name)

    if supplied := stock.supplied_floor_plans.get(building.id):
        return Floor(name, group, replace(image(), fingerprint=supplied), description, supplied=True)
    if paid := _paid_for(decided, building, rooms, [room for room in rooms if shown.get(room) is group], stock):
        return Floor(name, group, paid, paid.description)
    if building.words:
        looks = tuple((room, decided.sets[room].appearance) for room in rooms)
        worded = replace(image(building.id, building.words, looks), description=description, words=building.words)
        return Floor(name, group, replace(worded, rooms=looks), description)
    furnished = [room_of(decided, room) for room in drawn]
    svg = drawing.floor_plan(building.layout, furnished)
    layout = drawing.layout_document(building.layout, furnished)
    return Floor(name, group, image(building.id, svg), description, svg, layout)


def _paid_for(
    decided: Decided, building: Building, rooms: Sequence[SetId], needed: Collection[SetId], stock: Stock
) -> FloorPlanImage | None:
    """One that an image model drew stays until the building gains a room that none shows, or a room changes."""
    paid = [image for image in stock.floor_plans.get(building.id, ()) if image.fingerprint not in stock.rejected]
    now = {room: decided.sets[room].appearance for room in rooms} if paid else {}
    true = [
        image
        for image in paid
        if image.words == building.words or image.fingerprint in stock.held
        if all(
            room in decided.sets and decided.sets[room].building == building.id and now.get(room, look) == look
            for room, look in image.rooms
        )
    ]

    def lacks_no_room(image: FloorPlanImage) -> bool:
        if image.fingerprint in stock.held:
            return all(decided.sets[room].area for room in rooms)
        return now.keys() <= {room for other in true if other.building == image.building for room, _ in other.rooms}

    fitting = (image for image in true if dict(image.rooms).keys() >= set(needed) and lacks_no_room(image))
    return min(fitting, key=lambda image: image.fingerprint not in stock.held, default=None)
