"""Answers to the states question: a state for each set and time of day, and now and then a change or a new set."""

from benchmarks.simulation.filler import Filler, Length
from benchmarks.simulation.lots import OPENING, Json, drawn, happens, lot
from bgplan.messages.arrangement import SPOTS

# Shares and counts in the answers that gave filler.py its lengths.
_IN_AN_UNLISTED_SET, _STARTS_A_CONDITION, _MAKES_A_CHANGE = 4 / 394, 14 / 394, 18 / 394  # of shots
_LARGE, _LASTING = 4 / 18, 12 / 18  # of changes
_WITHOUT_SIDES = 8 / 61  # of the sets to arrange
_SIDES = {"front": 174, "right": 48, "back": 39, "left": 33, "open": 7}
_THINGS_IN_A_LIST = {0: 27, 1: 86, 2: 107, 3: 30, 4: 14, 6: 1}
_SIZES = {"tiny": 2, "small": 15, "medium": 19, "large": 11, "huge": 2, "corridor": 4}
_KINDS = {
    "door": 86, "opening": 23, "window": 37, "high_window": 2, "stairs": 8, "low": 58, "tall": 43, "shelf": 16,
    "table": 30, "seat": 19, "bed": 7, "round": 10, "hung": 45, "above": 7, "plant": 19, "fence": 16, "view": 26,
}  # fmt: skip
_KOREAN_NAME = "무너진 나무 선반"


def subject_of(entry: Json) -> str:
    """A set's label. One that no location names has only its name."""
    return str(entry["places"][0].get("label", "") if "places" in entry else entry.get("label") or entry["name"])


class Scenery:
    def __init__(self, material: Json, take: int) -> None:
        self._material, self._take = material, take
        listed = (entry for name in ("sets", "drawn_sets", "other_sets") for entry in material.get(name, []))
        self._sets = {entry["n"]: entry for entry in listed}
        self._more_sets: list[Json] = []
        self._changes: list[Json] = []
        self._conditions: dict[tuple[int, str], Json] = {}
        self._states: dict[tuple[int, str, str], Json] = {}

    def answer(self) -> Json:
        material = self._material
        shots = [entry for scene in material.get("scenes", []) for entry in self._shots(scene)]
        return {
            "buildings": [
                {"n": entry["n"], "look": Filler(str(entry["n"]), self._take).sentence(Length.BUILDING_LOOK)}
                for entry in material.get("buildings", [])
            ],
            "sets": [{"n": entry["n"], "look": self._look(entry)} for entry in material.get("sets", [])],
            "more_sets": self._more_sets,
            "rooms": [self._room(entry["n"]) for entry in (*material.get("rooms", []), *self._more_sets)],
            "changes": self._changes,
            "conditions": list(self._conditions.values()),
            "states": list(self._states.values()),
            "shots": shots,
            "backdrops": [],
            "flashbacks": [
                {"shots": [shot["n"] for shot in scene["shots"]], "shows": []}
                for scene in material.get("scenes", [])
                if "cutaway" in scene and "shots" in scene
            ],
        }

    def _look(self, entry: Json) -> str:
        return Filler(subject_of(entry), self._take).sentence(Length.SET_LOOK)

    def _room(self, n: int) -> Json:
        """Its first door leads to another set of the building, if there is one."""
        subject, building = subject_of(self._sets[n]), self._sets[n].get("building")
        if happens("vehicle", subject, _WITHOUT_SIDES):
            return {"n": n, "size": "none", "storey": 1} | {spot: [] for spot in SPOTS}
        filler = Filler(subject, self._take)
        room: Json = {"n": n, "size": drawn("size", subject, _SIZES), "storey": 1}
        for spot in SPOTS:
            kinds = (
                drawn(f"{spot} {place}", subject, _KINDS) for place in range(drawn(spot, subject, _THINGS_IN_A_LIST))
            )
            room[spot] = [{"kind": kind, "name": filler.phrase(Length.THING), "to": 0} for kind in kinds]
        neighbours = [other for other, entry in self._sets.items() if other != n and entry.get("building") == building]
        doors = [thing for spot in SPOTS for thing in room[spot] if thing["kind"] == "door"]
        if neighbours and doors:
            doors[0]["to"] = lot("door", subject).choice(neighbours)
        return room

    def _shots(self, scene: Json) -> list[Json]:
        entries, passing = [], dict[int, str]()
        for shot in scene.get("shots", []):
            shows, at = shot["shows"], shot.get("at", scene["at"])
            if happens("elsewhere", shows, _IN_AN_UNLISTED_SET):
                at = self._other_set(self._sets[at], shows)
            elif happens("condition", shows, _STARTS_A_CONDITION):
                passing[at] = self._condition(at, shows)["name"]
            elif happens("change", shows, _MAKES_A_CHANGE):
                self._change(at, scene["n"], shot)
            key = at, scene["time"], passing.get(at, "")
            state = {"n": len(self._states) + 1, "set": at, "time": scene["time"], "condition": key[2]}
            state = self._states.setdefault(key, state | {"light": Filler(shows, self._take).phrase(Length.LIGHT)})
            entries.append({"n": shot["n"], "state": state["n"], "side": drawn("side", shows, _SIDES)})
        return entries

    def _other_set(self, home: Json, shows: str) -> int:
        name = Filler(shows[:OPENING]).phrase(Length.SET_NAME)
        for n, entry in self._sets.items():
            if (entry["name"], entry.get("building")) == (name, home["building"]):
                return int(n)
        made: Json = {
            "n": len(self._sets) + 1,
            "name": name,
            "label": name,
            "indoor": True,
            "building": home["building"],
        }
        self._sets[made["n"]] = made
        self._more_sets.append(made | {"look": self._look(made)})
        return len(self._sets)

    def _named(self, at: int, shows: str) -> Json:
        name = Filler(shows[:OPENING]).phrase(Length.CONDITION_NAME).replace(" ", "_")
        text = Filler(shows, self._take).sentence(Length.CONDITION)
        return {"set": at, "name": name, "korean": _KOREAN_NAME, "text": text, "large": True}

    def _condition(self, at: int, shows: str) -> Json:
        condition = self._named(at, shows)
        if all(known["name"] != condition["name"] for known in self._sets[at].get("conditions", [])):
            self._conditions[at, condition["name"]] = condition
        return condition

    def _change(self, at: int, scene: int, shot: Json) -> None:
        shows = shot["shows"]
        change: Json = self._named(at, shows) | {
            "scene": scene,
            "shot": shot["n"],
            "quote": shows.removesuffix("…").encode()[: Length.QUOTE].decode(errors="ignore"),
            "large": happens("large", shows, _LARGE),
            "lasting": happens("lasting", shows, _LASTING),
            "ends": [],
        }
        settled = (known for known in self._material.get("known_changes", []) if "recheck" not in known)
        if all((known["set"], known["name"]) != (at, change["name"]) for known in settled):
            self._changes.append(change)
