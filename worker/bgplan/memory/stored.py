"""Turns libraries and memories into their stored forms, and back."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError

from bgplan.memory import stored_forms as forms
from bgplan.memory.corrections import buildings, identity, looks, rejections, shots
from bgplan.memory.library import Instalment, Library
from bgplan.memory.record import HeldSet, Memory
from bgplan.story.images import BackgroundImage, FloorPlanImage
from bgplan.story.sets import Building, Set
from bgplan.story.states import Background

T = TypeVar("T")
Worded = TypeVar("Worded", Set, HeldSet)
Document = dict[str, Any]

# By the name that a stored entry bears: its working type, and its stored form.
_TYPES: dict[str, tuple[type[Any], type[forms.Form]]] = {
    "set": (Set, forms.Set),
    "building": (Building, forms.Building),
    "background": (BackgroundImage, forms.BackgroundImage),
    "floor_plan": (FloorPlanImage, forms.FloorPlanImage),
    "instalment": (Instalment, forms.Instalment),
    "together": (buildings.Together, forms.AboutLocations),
    "apart": (buildings.Apart, forms.AboutLocations),
    "alone": (buildings.Alone, forms.Alone),
    "same_set": (identity.SameSet, forms.AboutLocations),
    "own_set": (identity.OwnSet, forms.AboutLocations),
    "known_set": (identity.KnownSet, forms.KnownSet),
    "indoor": (identity.Indoor, forms.Indoor),
    "describe": (looks.Describe, forms.Describe),
    "use_image": (looks.UseImage, forms.UseImage),
    "arrange": (looks.Arrange, forms.Arrange),
    "redo_asset": (rejections.RedoAsset, forms.RedoAsset),
    "redo_shot": (rejections.RedoShot, forms.RedoShot),
    "dismiss": (rejections.Dismiss, forms.Dismiss),
    "time": (shots.SetTime, forms.SetTime),
    "same_state": (shots.SameState, forms.AboutShots),
    "new_state": (shots.NewState, forms.NewState),
    "reference": (shots.SetReference, forms.SetReference),
    "move": (shots.Move, forms.Move),
    "side": (shots.SetSide, forms.SetSide),
}
_NAMES = {working: name for name, (working, _) in _TYPES.items()}
_SHELVES = {
    "set": "sets",
    "building": "buildings",
    "image": "images",
    "correction": "corrections",
    "instalment": "instalments",
}


class Unreadable(ValueError):
    """Stored data is damaged, or a later release wrote it. The message quotes none of it."""


@dataclass(frozen=True, slots=True)
class Entry:
    """One of a library's."""

    kind: str  # set, building, image, correction or instalment
    id: str
    body: str | None  # JSON, or None if the entry is gone


def changed_entries(before: Library, after: Library) -> list[Entry]:
    changed = []
    for kind, shelf in _SHELVES.items():
        had, has = getattr(before, shelf), getattr(after, shelf)
        differing = (name for name, value in has.items() if (old := had.get(name)) is not value and old != value)
        changed += [
            Entry(kind, name, _json({"version": forms.VERSION, **entry_document(has[name])})) for name in differing
        ]
        changed += [Entry(kind, name, None) for name in had if name not in has]
    return changed


def with_entries(library: Library, entries: Iterable[Entry]) -> Library:
    """Raises Unreadable."""
    shelves: dict[str, dict[str, Any]] = {}
    for entry in entries:
        if (name := _SHELVES.get(entry.kind)) is None:
            raise Unreadable("the library holds a kind of entry that only a later release can read")
        if name not in shelves:
            shelves[name] = dict(getattr(library, name))
        if entry.body is None:
            shelves[name].pop(entry.id, None)
        else:
            shelves[name][entry.id] = entry_from(checked(_parsed(entry.body), f"the library's {entry.kind} {entry.id}"))
    return replace(library, **shelves) if shelves else library  # type: ignore[arg-type]


def memory_json(memory: Memory) -> str:
    return _json(memory_document(memory))


def memory_from(text: str) -> Memory:
    """Raises Unreadable."""
    return memory_in(checked(_parsed(text), "the episode's memory"))


def library_document(library: Library) -> Document:
    shelves = {
        shelf: [entry_document(value) for value in getattr(library, shelf).values()] for shelf in _SHELVES.values()
    }
    return {"version": forms.VERSION, "series": library.series, "is_whole": library.is_whole, **shelves}


def library_in(document: Document) -> Library:
    def keyed(shelf: str, key: str) -> dict[Any, Any]:
        return {getattr(value, key): value for value in map(entry_from, document[shelf])}

    try:
        shelves = (
            keyed("sets", "id"),
            keyed("buildings", "id"),
            keyed("images", "fingerprint"),
            keyed("corrections", "id"),
        )
        return Library(document["series"], *shelves, keyed("instalments", "episode_id"), document["is_whole"])
    except (KeyError, TypeError, AttributeError):
        raise Unreadable("the plan's library is damaged") from None


def memory_document(memory: Memory) -> Document:
    corrections = [entry_document(correction) for correction in memory.corrections]
    return {"version": forms.VERSION, "memory": _stored(forms.Memory, memory), "corrections": corrections}


def memory_in(document: Document) -> Memory:
    try:
        fields = forms.Memory.model_validate(document["memory"]).model_dump()
        held = {name: _with_words(HeldSet, view) for name, view in fields.pop("held").items()}
        memory = _working(Memory, fields | {"places": dict(fields["places"]), "shots": dict(fields["shots"])})
        return replace(memory, held=held, corrections=tuple(map(entry_from, document["corrections"])))
    except (ValidationError, KeyError, TypeError):
        raise Unreadable("the episode's memory is damaged") from None


def entry_document(value: object) -> Document:
    name = _NAMES[type(value)]
    return {"type": name, "fields": _stored(_TYPES[name][1], value)}


def entry_from(document: Document) -> Any:
    try:
        working, form = _TYPES[document["type"]]
        fields = form.model_validate(document["fields"]).model_dump()
        return (
            _with_words(Set, fields | {"doors": dict(fields["doors"])}) if working is Set else _working(working, fields)
        )
    except (ValidationError, KeyError, TypeError):
        raise Unreadable("an entry of the library, or a correction, is damaged") from None


def checked(document: object, what: str) -> Document:
    """Raises Unreadable unless it is of this release's version."""
    version = document.get("version") if isinstance(document, dict) else None
    if isinstance(document, dict) and version == forms.VERSION:
        return document
    if isinstance(version, int) and version > forms.VERSION:
        raise Unreadable(f"{what} is of format {version}, and this release reads up to {forms.VERSION}. Upgrade bgplan")
    raise Unreadable(f"{what} is damaged")


def _stored(form: type[forms.Form], value: object) -> Document:
    return form.model_validate(value).model_dump(mode="json", exclude_defaults=True)


def _working(kind: type[T], fields: Document) -> T:
    value: T = _adapter(kind).validate_python(fields)  # type: ignore[arg-type]
    return value


def _with_words(kind: type[Worded], fields: Document) -> Worded:
    words = {_working(Background, background): text for background, text in fields.pop("words")}
    return replace(_working(kind, fields), words=words)


@cache
def _adapter(kind: type[Any]) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def _json(document: Document) -> str:
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def _parsed(text: str) -> object:
    try:
        return json.loads(text)
    except ValueError:
        return None
