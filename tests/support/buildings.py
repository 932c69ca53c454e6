"""Buildings for the drawing's tests."""

import random

from bgplan.drawing import Room
from bgplan.messages.arrangement import SPOTS, Arrangement, Thing


def things(text):
    """From `kind:name>to, kind:name, …`, in which the name and `>to` may be left out."""
    found = []
    for entry in filter(None, map(str.strip, text.split(","))):
        entry, _, to = entry.partition(">")
        kind, _, name = entry.partition(":")
        found.append(Thing(kind=kind, name=name or kind.replace("_", " "), to=to or None))
    return tuple(found)


def room(set_id, size="medium", storey=1, indoor=True, **lists):
    return Room(set_id, indoor, Arrangement(size=size, storey=storey, **{s: things(lists.get(s, "")) for s in SPOTS}))


def plain(set_id, indoor=True, area=None):
    return Room(set_id, indoor, None, area)


def bakery():
    """The rooms and the connections that each of four episodes adds."""
    kitchen = room(
        "kitchen",
        front="tall:deck oven, high_window, round:copper pot",
        right="low:sink, shelf:jar shelves",
        back="shelf:flour shelves, door:steel door>shop, hung:wall clock",
        left="shelf:tray racks, door:store door, low:flour bins",
        middle="table:worktable, above:work lamp",
    )
    shop = room(
        "shop",
        front="hung:framed print, door:steel door>kitchen, shelf:bread shelves",
        right="low:till counter, seat:stool",
        back="window:shop window, door:glass door>street, window:shop window",
        left="stairs:wooden stairs",
        middle="low:display case",
    )
    street = room(
        "street",
        indoor=False,
        front="door:glass door>shop",
        left="plant:potted tree, view:market alley",
        back="low:market stall, low:market stall",
    )
    attic = room(
        "attic",
        "small",
        2,
        front="window:small window, table:low desk",
        right="hung:calendar, tall:wardrobe",
        back="stairs:wooden stairs>shop",
        left="bed:iron bed",
    )
    roof = room("roof", "medium", 3, False, front="view:roofs and sea, round:water tank", left="fence:clothesline")
    store = room("store", "tiny", front="shelf:sack shelves", back="door:store door>kitchen", left="round:barrel")
    return [
        ([kitchen, shop, street], []),
        ([attic], []),
        ([roof, plain("van")], [("attic", "roof", "stairs"), ("street", "van", "vehicle")]),
        ([store], []),
    ]


def corridor(doors):
    cabins = [f"cabin{number}" for number in range(doors)]
    left, right = (",".join(f"door:cabin door>{cabin}" for cabin in cabins[start::2]) for start in (0, 1))
    return [
        room("corridor", "corridor", front="window", left=left, right=right),
        *(room(cabin, "small", front="window", left="bed", back="door:cabin door>corridor") for cabin in cabins),
    ]


def ring(count):
    return [
        room(f"r{n}", back=f"door>r{(n - 1) % count}", right=f"door>r{(n + 1) % count}", front="window")
        for n in range(count)
    ]


def ship(count, decks=5):
    """A passage on each deck, rooms off it, and rooms off those."""
    chance, rooms, connections = random.Random(count), [], []
    furniture = [
        "low:console",
        "tall:locker",
        "shelf:rack",
        "table",
        "seat:bench",
        "bed:bunk",
        "round:tank",
        "hung:screen",
    ]
    for deck in range(1, decks + 1):
        rooms.append(room(f"deck{deck}", "corridor", deck, front="door:hatch", back="door:lift door"))
        connections += [(f"deck{deck - 1}", f"deck{deck}", "stairs")] * (deck > 1)
    for number in range(decks, count):
        host = rooms[number % decks] if chance.random() < 0.6 else chance.choice([r for r in rooms if r.arrangement])
        lists = {spot: ",".join(chance.sample(furniture, chance.randint(0, 2))) for spot in SPOTS}
        lists["back"] += f",door:hatch>{host.set}"
        size = chance.choice(["tiny", "small", "small", "small", "medium", "medium", "large"])
        if number % 9:
            rooms.append(room(f"room{number}", size, host.arrangement.storey, **lists))
        else:
            rooms.append(plain(f"room{number}"))
            connections += [(host.set, f"room{number}", "door")] * (number % 2)
    return rooms, connections
