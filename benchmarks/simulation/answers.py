"""Answers to bgplan's four questions, from nothing but what a model would be sent.

Equal labels are one set, and labels that open with the same word one building. All else is drawn by lot.
"""

import re
from collections.abc import Callable
from itertools import pairwise

from benchmarks.simulation.filler import Filler, Length
from benchmarks.simulation.lots import Json, drawn, happens, lot
from benchmarks.simulation.scenery import Scenery

# Shares in the answers that gave filler.py its lengths.
_LINKS_PER_LOCATION, _NAMES_PER_LOCATION = 26 / 86, 143 / 86
_SIZES = {"wide": 141, "medium": 194, "close": 59}
_OBJECTS = {0: 62, 1: 136, 2: 196}
_WITH_PEOPLE = 341 / 394  # of shots
_ZOOMS = 5 / 240  # of shots that have one before them in their scene

_OUTDOOR = re.compile(
    r"yard|street|road|highway|\blot\b|field|roof|beach|ground|site|마당|골목|거리|옥상|도로|앞", re.I
)


def answer(question: str, material: Json, take: int) -> Json:
    return _ANSWERERS["rewrites" if "rewrites" in material else question](material, take)


def _words(entry: Json) -> tuple[str, ...]:
    """Of a location's label or a set's. A set that no location names has only its name."""
    label = entry.get("label") or entry.get("labels", [entry.get("name", "")])[-1]
    return tuple(label.replace(",", " ").lower().split())


def _building(entry: Json) -> tuple[str, ...]:
    return _words(entry)[:1]


def _sets(material: Json, take: int) -> Json:
    entries = [*material["locations"], *material.get("others", [])]
    sets, buildings = {_words(place): place for place in entries}, {_building(place): place["n"] for place in entries}
    return {
        "locations": [
            {
                "n": place["n"],
                "name": sets[_words(place)].get("name") or Filler(place["label"], take).phrase(Length.SET_NAME),
                "indoor": not _OUTDOOR.search(place["label"]),
                "set": sets[_words(place)]["n"],
                "building": buildings[_building(place)],
            }
            for place in material["locations"]
        ]
    }


def _connections(material: Json, take: int) -> Json:
    """Links join consecutive scenes: within a building first, and then by lot until there are enough."""
    places = {place["n"]: place for place in material["locations"]}
    buildings: dict[object, list[int]] = {}
    for n, place in places.items():
        buildings.setdefault(_building(place), []).append(n)
    quotes: dict[tuple[int, int], str] = {}
    for before, scene in pairwise(material["scenes"]):
        ends = sorted({*before.get("at", [])[-1:], *scene.get("at", [])[:1]})
        quote = scene.get("text", "").encode()[: Length.QUOTE]
        if len(ends) == 2 and scene["scene"] == before["scene"] + 1 and len(quote) == Length.QUOTE:
            quotes.setdefault((ends[0], ends[1]), quote.decode(errors="ignore"))

    def doubt(pair: tuple[int, int]) -> tuple[bool, float]:
        one, other = places[pair[0]], places[pair[1]]
        return _building(one) != _building(other), lot(one["label"], other["label"]).random()

    present = len({number for scene in material["scenes"] for number in scene.get("at", [])})
    linked = sorted(quotes, key=doubt)[: round(_LINKS_PER_LOCATION * present)]
    return {
        "buildings": [members for members in buildings.values() if len(members) > 1],
        "links": [{"a": a, "b": b, "via": "door", "quote": quotes[a, b], "in_view": False} for a, b in linked],
        "names": [Filler(str(number)).proper_noun() for number in range(round(_NAMES_PER_LOCATION * present))],
    }


def _rewrites(material: Json, take: int) -> Json:
    """Filler breaks no ban, unless one of its words is a name in the episode."""
    texts = {entry["n"]: entry["text"] for entry in material["rewrites"]}
    return {"rewrites": [{"n": n, "text": Filler(text, take).sentence(len(text))} for n, text in texts.items()]}


def _shots(material: Json, take: int) -> Json:
    views = []
    for scene in material["scenes"]:
        numbers = {shot["n"] for shot in (*scene.get("earlier", []), *scene.get("shots", []))}
        views += [_view(shot["n"], shot["shows"], take, shot["n"] - 1 in numbers) for shot in scene.get("shots", [])]
    return {"shots": views}


def _view(n: int, shows: str, take: int, follows_another: bool) -> Json:
    filler = Filler(shows, take)
    return {
        "n": n,
        "size": drawn("size", shows, _SIZES),
        "people": filler.phrase(Length.PEOPLE) if happens("people", shows, _WITH_PEOPLE) else "",
        "objects": [filler.phrase(Length.OBJECT) for _ in range(drawn("objects", shows, _OBJECTS))],
        "zoom_of": n - 1 if follows_another and happens("zoom", shows, _ZOOMS) else 0,
    }


_ANSWERERS: dict[str, Callable[[Json, int], Json]] = {
    "sets": _sets,
    "connections": _connections,
    "states": lambda material, take: Scenery(material, take).answer(),
    "rewrites": _rewrites,
    "shots": _shots,
}
