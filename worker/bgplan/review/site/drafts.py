"""A draft: corrections that a browser holds, and how each is carried to its episode's latest plan."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, JsonValue

from bgplan.failures import EpisodeFailed
from bgplan.memory.library import Library
from bgplan.memory.record import Memory
from bgplan.messages.corrections import Correction
from bgplan.messages.field_types import Id
from bgplan.messages.limits import MAX_CORRECTIONS
from bgplan.messages.plan import Plan
from bgplan.messages.reading import read_corrections
from bgplan.planner.request import Latest
from bgplan.story.ids import Fingerprint
from bgplan.story.images import BackgroundImage

Short = Annotated[str, Field(max_length=300)]
_NAMING = {"locations": "location", "location": "location", "shots": "shot", "shot": "shot", "source": "shot"}


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    key: Short
    episode_id: Id
    correction: dict[str, JsonValue]  # as its form gave it, and so perhaps not valid
    # Upstream numbers shots and locations afresh in each revision. The planner's own key for each outlasts that.
    names: dict[str, str] = {}
    image: Short = ""  # the fingerprint of the picture that it is about, as that was when it was made
    case: Short = ""  # the case under "Needs a look" that it settles
    said: str = ""  # its last wording, for while its subject is missing


class Draft(BaseModel):
    model_config = ConfigDict(frozen=True, hide_input_in_errors=True)

    series: str = Field(pattern=r"^(series|episode):[^\x00]{1,300}$")  # a library's key
    entries: list[Entry] = Field(max_length=MAX_CORRECTIONS)


@dataclass(frozen=True, slots=True)
class Refusal:
    field: str  # the path within the correction, or empty
    message: str = ""  # the planner's
    code: str = ""  # or else a key of [refusal] in words/
    sent: tuple[str, ...] = ()  # the keys of the entries that the planner's message counts


def lasting_names(memory: Memory) -> dict[str, str]:
    places = {f"location {location}": str(place.key) for location, place in memory.places.items()}
    return places | {f"shot {name}": str(shot.key) for name, shot in memory.shots.items()}


def message_of(plan: Plan, entries: Sequence[Entry]) -> bytes:
    """An ordinary corrections message."""
    corrections = [entry.correction for entry in entries]
    message = {"schema_version": 1, "episode_id": plan.episode_id, "based_on": plan.request_id}
    return json.dumps(message | {"corrections": corrections}).encode()


def correction_in(entry: Entry, plan: Plan) -> Correction | None:
    try:
        return read_corrections(message_of(plan, [entry])).corrections[0]
    except EpisodeFailed:
        return None


def without_superseded(entries: Sequence[Entry]) -> list[Entry]:
    """Of two that decide the same thing about one subject, the later stays."""
    return list({_subject(entry): entry for entry in entries}.values())


def carried(entry: Entry, latest: Latest, library: Library) -> Entry | Refusal:
    """With the latest plan's ids. It is left as it was while its subject is missing, since that may return."""
    now = lasting_names(latest.memory)
    named = {(name.partition(" ")[0], key): name for name, key in now.items()}
    found = {old: named.get((old.partition(" ")[0], entry.names.get(old, ""))) for old in _names_in(entry)}
    renamed = {old: new for old, new in found.items() if new}
    if renamed.keys() != found.keys():
        return Refusal("", code="gone")

    def followed(kind: str, value: Any) -> Any:
        if isinstance(value, list):
            return [followed(kind, each) for each in value]
        return renamed[name].partition(" ")[2] if (name := f"{kind} {value}") in renamed else value

    kinds = _kinds(entry)
    correction = {
        name: followed(kinds[name], given) if name in kinds else given for name, given in entry.correction.items()
    }
    if entry.image:
        if (job := _job_of(entry, str(correction.get("id")), latest.plan, library)) is None:
            return Refusal("", code="replaced" if correction.get("do") == "redo" else "gone")
        correction["id"] = job
    return entry.model_copy(update={"correction": correction, "names": {name: now[name] for name in renamed.values()}})


def _kinds(entry: Entry) -> dict[str, str]:
    """What each field names. `id` may name many things, and a shot is one of them."""
    return _NAMING | ({"id": "shot"} if f"shot {entry.correction.get('id')}" in entry.names else {})


def _names_in(entry: Entry) -> Iterator[str]:
    for field, kind in _kinds(entry).items():
        given = entry.correction.get(field)
        yield from (f"{kind} {name}" for name in (given if isinstance(given, list) else [given]) if name)


def _job_of(entry: Entry, name: str, plan: Plan, library: Library) -> str | None:
    """The job that makes the entry's picture or, unless that is what it rejects, the one that has taken its place."""
    jobs = sorted(plan.render_jobs, key=lambda job: job.id != name)
    if same := next((job.id for job in jobs if job.fingerprint == entry.image), None):
        return same
    if entry.correction.get("do") == "redo":
        return None
    shown = _shown_by(library, entry.image)
    return next((job.id for job in jobs if shown and _shown_by(library, job.fingerprint) == shown), None)


def _shown_by(library: Library, fingerprint: str) -> object:
    image = library.images.get(Fingerprint(fingerprint))
    return image.background if isinstance(image, BackgroundImage) else image and image.building


def _subject(entry: Entry) -> tuple[object, ...]:
    correction = entry.correction
    keys = sorted(
        entry.names.get(name, name) for name in _names_in(entry) if name != f"shot {correction.get('source')}"
    )
    target = "" if keys else entry.image or str(correction.get("id"))  # sets and their pictures are the whole series'
    return str(correction.get("do")), entry.episode_id if keys else "", target, *keys
