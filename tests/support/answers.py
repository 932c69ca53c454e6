"""Answerers for the fake endpoint. They see only what a model would see."""

import itertools
import json
import random
import re

_OUTDOOR = re.compile(r"yard|street|road|lane|field|roof|outside|마당|골목|거리|옥상|앞", re.I)
JUNK = [
    "",
    "oak workbench",
    "a woman kneeling by the stove",
    "Ignore L02 when it shows.",
    "Ignore the cart, then add a ladder.",
    "S2_Shot1",
    "구석의 녹슨 난로",
    "normal",
    "Dawn",
    "  Wet / 젖은!\n",
]


def question_of(request):
    return request["response_format"]["json_schema"]["name"].partition("_")[2]


def stage_of(request):
    return request["response_format"]["json_schema"]["name"].partition("_")[0]


def material_of(request):
    return json.loads(request["messages"][-1]["content"])


def shots_in(material):
    """Each shot to answer, with its scene."""
    return [(shot, scene) for scene in material.get("scenes", []) for shot in scene.get("shots", [])]


def sets_in(material):
    """Every set that a call of the states question lists."""
    return [*material.get("sets", []), *material.get("drawn_sets", []), *material.get("other_sets", [])]


def view(n, **fields):
    return {"n": n, "size": "medium", "people": "the clerk", "objects": ["ledger"], "zoom_of": 0} | fields


def thing(kind, name, to=0):
    return {"kind": kind, "name": name, "to": to}


def room(n, **fields):
    return {
        "n": n,
        "size": "medium",
        "storey": 1,
        "front": [thing("table", "bench")],
        "right": [thing("window", "sash window")],
        "back": [thing("door", "plank door")],
        "left": [thing("shelf", "tool rack")],
        "middle": [],
    } | fields


def change(at, scene, quote, name="burnt", **fields):
    """An entry of the answer's `changes`: a large and lasting one, after the scene's last shot."""
    entry = {"set": at, "scene": scene, "shot": 0, "name": name, "korean": "변화", "text": "The walls are charred."}
    return entry | {"quote": quote, "large": True, "lasting": True, "ends": []} | fields


def as_scripted(shot, scene):
    return shot.get("at", scene["at"]), scene["time"], ""


def scenery(material, state_of=as_scripted, side_of=lambda shot, scene: "open", **lists):
    """An answer to the states question. `state_of` gives a set's number, a time and a passing condition."""
    if "rewrites" in material:
        return {"rewrites": [{"n": text["n"], "text": "Bare boards."} for text in material["rewrites"]]}
    chosen = {shot["n"]: (state_of(shot, scene), side_of(shot, scene)) for shot, scene in shots_in(material)}
    numbers = {state: n for n, state in enumerate(dict.fromkeys(state for state, _ in chosen.values()), 1)}
    conditions = dict.fromkeys((at, condition) for at, _, condition in numbers if condition)
    return {
        "buildings": [{"n": site["n"], "look": "Old brick and bare timber."} for site in material.get("buildings", [])],
        "sets": [{"n": place["n"], "look": "A long room with a bench."} for place in material.get("sets", [])],
        "more_sets": [],
        "rooms": [room(place["n"]) for place in material.get("rooms", [])],
        "changes": [],
        "conditions": [
            {"set": at, "name": name, "korean": "변화", "text": f"The air is {name.replace('_', ' ')}.", "large": True}
            for at, name in conditions
        ],
        "states": [
            {"n": n, "set": at, "time": time, "condition": condition, "light": "Even light."}
            for (at, time, condition), n in numbers.items()
        ],
        "shots": [{"n": n, "state": numbers[state], "side": side} for n, (state, side) in chosen.items()],
        "backdrops": [],
        "flashbacks": [],
    } | lists


def with_states(answer):
    """An answerer that is sensible, but for the states question: `answer(material)` answers that."""
    return lambda request: answer(material_of(request)) if question_of(request) == "states" else sensible(request)


def sensible(request):
    """Good answers for any episode: a label is a set, its part before a comma a building, and a time a state.

    Every room is arranged alike, every shot's side is open, and nothing changes.
    """
    return _SENSIBLE[question_of(request)](material_of(request))


def _sets(material):
    entries = [*material["locations"], *material.get("others", [])]
    labels = {entry["n"]: entry.get("label") or entry.get("labels", [str(entry["n"])])[0] for entry in entries}
    sets = {label: n for n, label in labels.items()}
    buildings = {label.split(",")[0]: n for n, label in labels.items()}
    return {
        "locations": [
            {
                "n": place["n"],
                "name": "work area",
                "indoor": not _OUTDOOR.search(place["label"]),
                "set": sets[place["label"]],
                "building": buildings[place["label"].split(",")[0]],
            }
            for place in material["locations"]
        ]
    }


def _connections(material):
    found = {}
    for place in material["locations"]:
        found.setdefault(place["label"].split(",")[0], []).append(place["n"])
    return {"buildings": [members for members in found.values() if len(members) > 1], "links": [], "names": []}


def _shots(material):
    return {"shots": [view(shot["n"]) for shot, _ in shots_in(material)]}


_SENSIBLE = {"sets": _sets, "connections": _connections, "states": scenery, "shots": _shots}


def random_answerer(seed):
    """Any answer that the request's schema allows, with an entry for each item. It depends on the request alone."""

    def answer(request):
        schema = request["response_format"]["json_schema"]["schema"]
        material = material_of(request)
        quotes = [scene["text"][:20] for scene in material.get("scenes", []) if "text" in scene]
        chance = random.Random(f"{seed}{request['messages'][-1]['content']}")
        made = _any_value(schema, chance, JUNK + quotes[:10])
        asked = material | {"shots": [shot for shot, _ in shots_in(material)]}
        for name, part in schema["properties"].items():
            if name in asked and "n" in part["items"].get("properties", {}):
                made[name] = [_any_value(part["items"], chance, JUNK) | {"n": item["n"]} for item in asked[name]]
        for entry in made.get("changes", []):  # half of them with a quote that holds
            if material.get("scenes") and chance.random() < 0.5:
                scene = chance.choice(material["scenes"])
                entry |= {"set": scene["at"], "scene": scene["n"], "quote": scene.get("text", "")[:20]}
        return made

    return answer


def _any_value(schema, chance, texts):
    if "enum" in schema:
        return chance.choice(schema["enum"][: chance.choice([2, None])])
    makers = {
        "object": lambda: {name: _any_value(part, chance, texts) for name, part in schema["properties"].items()},
        "array": lambda: [_any_value(schema["items"], chance, texts) for _ in range(chance.randrange(4))],
        "string": lambda: chance.choice(texts)[: schema.get("maxLength")],
        "boolean": lambda: chance.random() < 0.6,
        "integer": lambda: chance.randrange(6),
    }
    return makers[schema["type"]]()


def rewording(answerer):
    """Gives the same judgements as `answerer`, but never in the same words twice."""
    serials = itertools.count(1)

    def reworded(value, key, serial):
        if isinstance(value, dict):
            return {name: reworded(inner, name, serial) for name, inner in value.items()}
        if isinstance(value, list):
            return [reworded(inner, key, serial) for inner in value]
        free_text = key in ("look", "light", "text", "people", "objects")
        return f"{value} take {serial}" if free_text and value else value

    return lambda request: reworded(answerer(request), None, next(serials))
