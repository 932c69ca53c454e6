"""A season in which every episode shows a mill's workshop, and the odd ones a chapel's nave too."""

import json

from tests.support.answers import change, scenery, with_states

WORKSHOP, NAVE = "Mill, workshop", "Chapel, nave"
FIRE = "A fire guts the room."
NEW_LOOK = "A low hall with a sloping pine ceiling."


def episode_of(number, series="mill", *, with_fire=False, **fields):
    name, labels = f"{series}-e{number}", [WORKSHOP, NAVE][: 1 + number % 2]
    scenes = [
        {
            "scene_index": index,
            "heading": f"{label.upper()} - DAY",
            "text": f"A clerk counts sack {index} of {name}." + f" {FIRE}" * (with_fire and index == 1),
            "primary_location": f"L{index}",
            "shots": [{"shot_index": shot, "description": f"Page {index}.{shot} of {name}."} for shot in range(1, 5)],
        }
        for index, label in enumerate(labels, 1)
    ]
    locations = [{"short_id": f"L{index}", "label": label, "kind": "indoor"} for index, label in enumerate(labels, 1)]
    place = {"series": series, "episode": number}
    return {"episode_id": name, "continuity": place, "locations": locations, "scenes": scenes} | fields


def _with_fires(material):
    burning = [scene for scene in material.get("scenes", []) if FIRE in scene.get("text", "")]
    return scenery(material, changes=[change(scene["at"], scene["n"], FIRE) for scene in burning])


sees_fires = with_states(_with_fires)


def background_of(plan, label):
    [place] = [place.short_id for place in plan.locations if place.label == label]
    [room] = [room.id for room in plan.sets if place in room.location_ids]
    return next(background for background in plan.plan.chain_bg_groups if background.set_id == room)


def rewording_of(plan, label, text=NEW_LOOK):
    """A corrections message that gives the set another look."""
    correction = {"do": "describe", "id": background_of(plan, label).set_id, "text": text}
    return {"episode_id": plan.episode_id, "based_on": plan.request_id, "corrections": [correction]}


def files_of(folder, *messages):
    paths = [folder / f"message-{len(list(folder.glob('message-*'))) + count}.json" for count in range(len(messages))]
    for path, message in zip(paths, messages, strict=True):
        path.write_text(json.dumps(message), encoding="utf-8")
    return paths
