"""Corrections that turn something down: an image, or a change that the judge found."""

from dataclasses import dataclass, replace
from typing import Any, Self

from bgplan.memory.corrections.base import Correction, Faults, Layer, Origin, unknown
from bgplan.memory.corrections.contexts import Corrected, Listing, Reviewed, Scope
from bgplan.memory.corrections.looks import AboutTarget, Target
from bgplan.memory.keys import ShotKey
from bgplan.messages import corrections as wire
from bgplan.story.ids import ChangeId, Fingerprint, SetId


@dataclass(frozen=True, slots=True, kw_only=True)
class RedoAsset(AboutTarget):
    """Of a floor plan or background. The image stays rejected while this sleeps."""

    do = "redo"

    rejected: tuple[Fingerprint, ...]

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from _changed_since(given, reviewed)
        if reviewed.jobs[given.id or ""].is_supplied:
            yield "id", "is a picture that a person supplied. Withdraw that `use_image`, or supply another"

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        job = reviewed.jobs[given.id or ""]
        return cls(
            origin=origin, target=Target.of(given.id or "", job), rejected=reviewed.with_retakes(job.fingerprint)
        )

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return replace(corrected, rejected=corrected.rejected.union(self.rejected))


@dataclass(frozen=True, slots=True, kw_only=True)
class RedoShot(Correction):
    do = "redo"
    layer = Layer.SHOTS

    shot: ShotKey
    rejected: tuple[Fingerprint, ...]

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        yield from unknown("id", given.id, reviewed.shots, "render job of the plan")
        yield from _changed_since(given, reviewed)

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        shot = given.id or ""
        return cls(origin=origin, shot=reviewed.shots[shot], rejected=reviewed.with_retakes(reviewed.shot_images[shot]))

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return replace(corrected, rejected=corrected.rejected.union(self.rejected))

    def is_awake(self, listing: Listing) -> bool:
        return self.shot in listing.scope.shots

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        shot = listing.scope.shots.get(self.shot)
        return {"target": shot, "shots": [shot] if shot else []}


@dataclass(frozen=True, slots=True, kw_only=True)
class Dismiss(Correction):
    do = "dismiss"
    layer = Layer.LOOKS

    change: ChangeId
    set: SetId

    @property
    def sets(self) -> tuple[SetId, ...]:
        return (self.set,)

    @classmethod
    def faults(cls, given: wire.Correction, reviewed: Reviewed) -> Faults:
        return unknown("id", given.id, reviewed.changes, "change of the plan")

    @classmethod
    def read(cls, given: wire.Correction, reviewed: Reviewed, origin: Origin) -> Self:
        change = ChangeId(given.id or "")
        return cls(origin=origin, change=change, set=reviewed.changes[change])

    def apply(self, corrected: Corrected, scope: Scope) -> Corrected:
        return replace(corrected, dismissed=corrected.dismissed | {self.change})

    def is_awake(self, listing: Listing) -> bool:
        is_elsewhere = self.origin.episode_id != listing.scope.episode_id
        return self.change in listing.changes or (is_elsewhere and listing.shows(self.set))

    def listed_fields(self, listing: Listing) -> dict[str, Any]:
        return {"target": self.change}


def _changed_since(given: wire.Correction, reviewed: Reviewed) -> Faults:
    if given.id in reviewed.redrawn:
        yield "id", "has had another image since the plan in `based_on`. Look at the latest plan's before you reject it"
