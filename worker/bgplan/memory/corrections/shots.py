"""Corrections of single shots. The episode's memory holds them."""

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self, cast

from bgplan.hashing import digest
from bgplan.memory.corrections.base import Correction, Faults, Layer, Origin, banned_wording, unknown, unknown_shots
from bgplan.memory.corrections.contexts import Corrected, Listing, Reviewed, Scope
from bgplan.memory.keys import ShotKey
from bgplan.messages import corrections as wire
from bgplan.messages.arrangement import Side
from bgplan.messages.documents import Time
from bgplan.messages.episode import RefUsage
from bgplan.story.ids import SetId
from bgplan.story.images import BackgroundImage
from bgplan.story.states import Condition
from bgplan.wording import is_korean

_LONGEST_KOREAN_NAME = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class AboutShots(Correction):
    layer = Layer.SHOTS
    fewest: ClassVar[int] = 1  # of its shots that a revision must have

    shots: tuple[ShotKey, ...]

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown_shots("shots", given.shots, reviewed)

    def present(self, scope: Scope) -> list[ShotKey]:
        shots = [shot for shot in self.shots if shot in scope.shots]
        return shots if len(shots) >= self.fewest else []

    def bound(self, corrected: Corrected, scope: Scope) -> list[ShotKey]:
        """The shots that it gives one state."""
        return []

    def is_awake(self, listing: Listing) -> bool:
        return bool(self.present(listing.scope))

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        shots = listing.scope.shots
        return {"shots": [shots[shot] for shot in self.shots if shot in shots], **self._told()}

    def verdicts(self) -> Mapping[Hashable, object]:
        return {(self.do, shot): self._told() for shot in self.shots}

    def _told(self) -> dict[str, Any]:
        return {}


@dataclass(frozen=True, slots=True, kw_only=True)
class SetTime(AboutShots):
    do = "time"

    value: Time

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        return cls(origin=origin, shots=_keys(given.shots, reviewed), value=cast(Time, given.value))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return replace(corrected, times={**corrected.times, **dict.fromkeys(self.present(scope), self.value)})

    def _told(self) -> dict[str, Any]:
        return {"value": self.value}


@dataclass(frozen=True, slots=True, kw_only=True)
class SameState(AboutShots):
    do = "same_state"
    fewest = 2

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        return cls(origin=origin, shots=_keys(given.shots, reviewed))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return corrected

    def bound(self, corrected: Corrected, scope: Scope) -> list[ShotKey]:
        return self.present(scope)


@dataclass(frozen=True, slots=True, kw_only=True)
class NewState(AboutShots):
    do = "new_state"

    text: str

    @property
    def condition(self) -> Condition:
        is_name = is_korean(self.text) and len(self.text) <= _LONGEST_KOREAN_NAME
        return Condition(
            self.text, f"changed_{digest(self.id, length=6)}", self.text.rstrip(".") if is_name else "직접 지정"
        )

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown_shots("shots", given.shots, reviewed)
        yield from banned_wording("text", given.text, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        return cls(origin=origin, shots=_keys(given.shots, reviewed), text=given.text)

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        own = dict.fromkeys(self.present(scope), self.condition)
        return replace(corrected, own_conditions={**corrected.own_conditions, **own})

    def bound(self, corrected: Corrected, scope: Scope) -> list[ShotKey]:
        name = self.condition.name
        return [shot for shot in self.present(scope) if corrected.own_conditions[shot].name == name]

    def _told(self) -> dict[str, Any]:
        return {"text": self.text}


@dataclass(frozen=True, slots=True, kw_only=True)
class SetReference(AboutShots):
    """An exact or zoom reference also gives its one shot the source's state and side."""

    do = "reference"

    source: ShotKey | None = None
    usage: RefUsage | None = None

    @property
    def choice(self) -> tuple[ShotKey, RefUsage] | None:
        return (self.source, self.usage) if self.source and self.usage else None

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown_shots("shot", given.shot, reviewed)
        yield from unknown_shots("source", given.source, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        shots, source = _keys([given.shot or ""], reviewed), reviewed.shots.get(given.source or "")
        return cls(origin=origin, shots=shots, source=source, usage=given.ref_usage if source else None)

    def present(self, scope: Scope) -> list[ShotKey]:
        return AboutShots.present(self, scope) if self.source is None or self.source in scope.shots else []

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return replace(
            corrected, references={**corrected.references, **dict.fromkeys(self.present(scope), self.choice)}
        )

    def is_chosen(self, corrected: Corrected, scope: Scope) -> bool:
        """A later correction may outrank it."""
        return any(corrected.references[shot] == self.choice for shot in self.present(scope))

    def bound(self, corrected: Corrected, scope: Scope) -> list[ShotKey]:
        copies = self.source and self.usage != "atmosphere_reference" and self.is_chosen(corrected, scope)
        return [self.source, *self.shots] if self.source and copies else []

    def verdicts(self) -> Mapping[Hashable, object]:
        return {(self.do, shot): self.choice for shot in self.shots}

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        source = listing.scope.shots.get(self.source) if self.source else None
        return AboutShots.listed_fields(self, listing) | {"source": source, "ref_usage": self.usage}


@dataclass(frozen=True, slots=True, kw_only=True)
class Move(AboutShots):
    do = "move"

    set: SetId

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown_shots("shots", given.shots, reviewed)
        yield from unknown("id", given.id, reviewed.corrected.sets, "set of the series")

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        return cls(origin=origin, shots=_keys(given.shots, reviewed), set=SetId(given.id or ""))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        shots = self.present(scope) if corrected.building_of(self.set) else []
        return replace(corrected, moved={**corrected.moved, **dict.fromkeys(shots, corrected.survivor(self.set))})

    def is_awake(self, listing: Listing) -> bool:
        return bool(self.present(listing.scope) and listing.corrected.building_of(self.set))

    def _told(self) -> dict[str, Any]:
        return {"target": self.set}


@dataclass(frozen=True, slots=True, kw_only=True)
class SetSide(AboutShots):
    do = "side"

    value: Side | None
    drawn: tuple[ShotKey, ...] = ()  # those of its shots whose set had a background of that side already

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        backgrounds = (image for image in reviewed.images.values() if isinstance(image, BackgroundImage))
        sides = {(image.appearance, image.background.side) for image in backgrounds}
        sets = reviewed.corrected.sets
        drawn = (shot for shot in given.shots if (sets[reviewed.shot_sets[shot]].appearance, given.value) in sides)
        value = cast(Side | None, given.value)
        return cls(origin=origin, shots=_keys(given.shots, reviewed), value=value, drawn=_keys(drawn, reviewed))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        drawn = set(self.drawn)
        sides = {shot: (self.value, shot in drawn) for shot in self.present(scope)}
        return replace(corrected, sides={**corrected.sides, **sides})

    def _told(self) -> dict[str, Any]:
        return {"value": self.value}


def _keys(shots: Iterable[str], reviewed: Reviewed) -> tuple[ShotKey, ...]:
    return tuple(dict.fromkeys(reviewed.shots[shot] for shot in shots))
