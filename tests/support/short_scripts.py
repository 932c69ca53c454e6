"""Episodes of a few scenes, and what a fake model needs to find its way around them."""

from tests.support.answers import material_of, question_of, sets_in, shots_in


def scene(label, *shots, text="Time passes.", hour="DAY", heading=None):
    """A shot is its description, or a pair of that and its location's label."""
    return {"label": label, "heading": heading or f"INT. {label.upper()} - {hour}", "text": text, "shots": shots}


def script(*scenes, number=None, described=None):
    """Labels that are equal before their comma are one building to the sensible answerer."""
    shots = [[(shot, told["label"]) if isinstance(shot, str) else shot for shot in told["shots"]] for told in scenes]
    labels = [*(told["label"] for told in scenes), *(label for listed in shots for _, label in listed)]
    ids = {label: f"L{n}" for n, label in enumerate(dict.fromkeys(labels), 1)}
    return {
        "episode_id": f"e{number or 1}",
        "locations": [
            {"short_id": name, "label": label, "description": (described or {}).get(label, f"The {label.lower()}.")}
            for label, name in ids.items()
        ],
        "scenes": [
            {
                "scene_index": index,
                "heading": told["heading"],
                "text": told["text"],
                "primary_location": ids[told["label"]],
                "shots": [
                    {"shot_index": n, "description": shows, "loc": ids[label]}
                    for n, (shows, label) in enumerate(listed, 1)
                ],
            }
            for index, (told, listed) in enumerate(zip(scenes, shots, strict=True), 1)
        ],
    } | ({"continuity": {"series": "quarry", "episode": number}} if number else {})


def filler(what, count):
    return [f"The {what} waits, minute {minute}." for minute in range(count)]


def states_asked(endpoint):
    return [material_of(call) for call in endpoint.calls if question_of(call) == "states"]


def set_number(material, label):
    """Fails if the call does not list that set."""
    (found,) = (
        entry for entry in sets_in(material) if label in (place.get("label") for place in entry.get("places", [entry]))
    )
    return found["n"]


def scenes_with(material, words):
    return [told for told in material.get("scenes", []) if words in told.get("text", "")]


def shots_with(material, words):
    return [shot["n"] for shot, _ in shots_in(material) if words in shot["shows"]]


def job_of(plan, name):
    return next(job for job in plan.render_jobs if job.id == name)


def words_of(plan, shot):
    """All that the image model is told of a shot's set."""
    backgrounds = [entry.description for entry in plan.plan.chain_bg_groups if shot in entry.shot_ids]
    return " ".join([job_of(plan, shot).setting, *backgrounds])
