"""What the page's script knows: the plan, the judgements beneath it, and the limits of a corrections message."""

import re
import shlex
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import Any

from bgplan.hashing import digest
from bgplan.memory.conflicts import pinned
from bgplan.memory.corrections import published
from bgplan.memory.library import library_of
from bgplan.memory.record import Record
from bgplan.messages.limits import MAX_CORRECTION_TEXT, MAX_CORRECTIONS, MAX_CORRECTIONS_BYTES
from bgplan.planning.references import split_at_deep_changes
from bgplan.planning.sets import NORMAL, View, label_key
from bgplan.review.language import Words, script_language
from bgplan.review.outline import Outline, State
from bgplan.wording import english, korean

Facts = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Files:
    """As the command that applies corrections is to name them."""

    episode: str = "episode.json"
    plan: str = "plan.json"


def facts_of(outline: Outline, words: Words, files: Files) -> Facts:
    plan, record = outline.plan, outline.record
    texts: dict[str, int] = {}  # most shots of a set keep and ignore the same things
    shots = list(_shots(outline, texts))
    return {
        "words": words.texts,
        "episode": plan.episode_id,
        "basedOn": plan.request_id,
        # A model may answer one request in two ways, so the request_id alone doesn't tell two plans apart.
        "key": digest(plan.request_id, [(job.id, job.fingerprint) for job in plan.render_jobs], length=16),
        "shots": shots,
        "texts": list(texts),
        "standing": [correction.model_dump(exclude={"displaced"}) for correction in plan.corrections],
        "pins": [published(pin).model_dump(exclude={"displaced"}) for pin in pinned(outline.story.episode.pins)],
        **_places(outline),
        "judged": record and _judged(outline, record),
        "wording": record and _wording(outline, record),
        "limits": {"corrections": MAX_CORRECTIONS, "characters": MAX_CORRECTION_TEXT, "bytes": MAX_CORRECTIONS_BYTES},
        **_commands(outline, words, files),
    }


def _shots(outline: Outline, texts: dict[str, int]) -> Iterator[Facts]:
    for name, shot in outline.shots.items():
        told, reference = shot.told, shot.reference
        facts = {"id": name, "scene": told.scene.index, "index": told.index, "beat": told.beat}
        facts |= {"location": told.location, "state": shot.state.anchor, "wave": shot.job.wave + 1}
        if reference:
            facts |= {"source": shot.source, "usage": reference.ref_usage}
            facts["keep"] = [texts.setdefault(kept.label, len(texts)) for kept in reference.keep_elements]
            facts["ignore"] = texts.setdefault(reference.ignore_elements, len(texts))
        yield facts


def _sources(outline: Outline) -> dict[State, list[str]]:
    """The backgrounds that each was drawn from. In a series, the line may run through images that this plan lacks."""
    drawings = [*library_of(outline.plan).drawings, *(outline.record.drawings if outline.record else ())]
    made_from = {drawing.fingerprint: drawing.sources for drawing in drawings}
    images = {state: at.fingerprint for at in outline.plan.render_jobs if (state := outline.backgrounds.get(at.id))}
    anchors = {image: state.anchor for state, image in images.items()}
    found = {}
    for state, image in images.items():
        line = [image]
        for drawn in line:
            line += [source for source in made_from.get(drawn, ()) if source not in line]
        found[state] = [anchors[source] for source in line[1:] if source in anchors]
        found[state] += [state.parent.anchor] if state.parent and state.parent.anchor not in found[state] else []
    return found


def _places(outline: Outline) -> Facts:
    sources = _sources(outline)
    return {
        "locations": [
            {"id": name, "label": label}
            | (
                {"set": outline.set_at[name].anchor, "indoor": outline.members[name].is_indoor}
                if name in outline.members
                else {}
            )
            for name, label in outline.labels.items()
        ],
        "buildings": [
            {
                "anchor": one.anchor,
                "letter": one.letter,
                "colour": one.colour,
                "name": one.name,
                "main": one.group.anchor_loc,
                "id": one.floor_plan and one.floor_plan.id,
                "words": one.floor_plan and one.floor_plan.description,
            }
            for one in outline.buildings
        ],
        "sets": [
            {
                "anchor": one.anchor,
                "building": one.building.anchor,
                "title": one.title,
                "residents": one.residents,
                "id": one.planned and one.planned.id,
                "words": one.look,
            }
            for one in outline.sets
        ],
        "states": [
            {
                "anchor": state.anchor,
                "set": state.set.anchor,
                "name": state.name,
                "time": state.time,
                "sources": sources.get(state, []),
                "id": state.background and state.background.id,
                "words": state.words,
            }
            for state in outline.states
        ],
        "entries": {name: state.anchor for name, state in outline.backgrounds.items()},
    }


def _judged(outline: Outline, record: Record) -> Facts:
    """Before any pin or correction: what forecast.js lays those over."""
    story, judged, library = outline.story, record.judgements.copy(), library_of(outline.plan)
    split_at_deep_changes(story, judged)
    return {
        "series": outline.plan.continuity is not None,
        "sets": [
            {
                "id": name,
                "indoor": one.indoor,
                "building": one.building,
                "entered": library.sets[name].left if name in library.sets else NORMAL,
            }
            for name, one in (library.sets | judged.sets).items()
        ],
        "locations": [
            {
                "id": name,
                "set": judged.main_sets[name],
                "kind": story.locations[name].kind,
                "key": label_key(story.locations[name]),
            }
            for name in judged.order
        ],
        "shots": [
            [state.set, state.time, state.condition, bool(judged.views.get(name, View()).change)]
            for name, state in ((name, judged.states[name]) for name in story.shots)
        ],
        "doors": [[link.start, link.end] for link in judged.links if link.via != "street"],
        "library": [
            {
                "id": name,
                "title": f"{one.labels[0].text} ({one.name})" if one.labels else one.name,
                "episode": one.first_episode,
                "look": one.look,
                "building": one.building,
                "onFloor": bool(one.areas),
                "drawn": [at.state.key for at in library.drawings if at.state and at.owner == name],
            }
            for name, one in library.sets.items()
        ],
    }


def _wording(outline: Outline, record: Record) -> Facts:
    """Only the words of the bans. Whether "guard" is a person or a rail takes the grammar in wording/."""
    names = outline.story.names.with_judged(record.judgements.names)
    return {
        "literals": sorted(names.declared.given | names.ids.given),
        "names": sorted(names.distinct),
        "doubtful": sorted(names.ambiguous),
        "people": sorted(english.PERSONS | korean.PERSONS),
    }


def _commands(outline: Outline, words: Words, files: Files) -> Facts:
    """The judge is named because another would start afresh, and redraw everything."""
    plan = outline.plan
    name = f"corrections-{re.sub(r'[^A-Za-z0-9가-힣]+', '-', f'{plan.episode_id[:40]}-{plan.request_id[:6]}')}.json"
    corrected = f"{PurePath(files.plan).stem.removesuffix(f'.{plan.amendment}')}.{plan.amendment + 1}"
    planning = ["--judge", plan.provenance.judge, "--previous", files.plan, "--corrections", name]
    drawing = [f"{corrected}.json", "--previous", files.plan, "-o", f"{corrected}.html"]
    drawing += [] if words.language == script_language(outline.story) else ["--language", words.language]
    offline = (
        f"{shlex.join(['bgplan', 'plan', files.episode, *planning])} > {shlex.quote(f'{corrected}.json')}",
        shlex.join(["bgplan", "report", files.episode, *drawing]),
    )
    return {
        "file": name,
        "commands": {
            "worker": f"bgplan correct {name}",
            "offline": " && ".join(offline),
        },
    }
