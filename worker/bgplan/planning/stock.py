"""The images that a plan may use, and fingerprints for those that it must ask for."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TypeVar

from bgplan.hashing import digest
from bgplan.messages.plan import Inherited
from bgplan.story.ids import BuildingId, Fingerprint, SetId
from bgplan.story.images import BackgroundImage, FloorPlanImage, Image, ShotImage
from bgplan.story.sets import Set

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Stock:
    images: Mapping[Fingerprint, Image] = field(default_factory=dict)  # all of the series, usable or not
    backgrounds: Mapping[SetId, list[BackgroundImage]] = field(default_factory=dict)  # the preferred first
    floor_plans: Mapping[BuildingId, list[FloorPlanImage]] = field(default_factory=dict)  # the preferred first
    supplied_floor_plans: Mapping[BuildingId, Fingerprint] = field(default_factory=dict)
    # By subject, the oldest first. The oldest that fits is taken, so a text always finds the images that it first had.
    shots: Mapping[str, list[ShotImage]] = field(default_factory=dict)
    rejected: Collection[Fingerprint] = frozenset()  # with all that is built on them
    held: Collection[Fingerprint] = frozenset()  # from the episode's plan of release 0.1, of sets untouched since

    def backgrounds_of(self, shown: Set) -> list[BackgroundImage]:
        """The usable ones that show the set as it looks now."""
        appearance = shown.appearance
        return [
            image
            for image in self.backgrounds.get(shown.id, ())
            if image.appearance == appearance
            and image.fingerprint not in self.rejected
            and (image.supplied or shown.words.get(image.background) == (image.description if image.worded else None))
        ]

    def new_fingerprint(self, *content: object) -> Fingerprint:
        fingerprint = Fingerprint(digest(*content))
        while fingerprint in self.rejected:
            fingerprint = Fingerprint(digest(fingerprint))
        return fingerprint


def as_inherited(image: Image) -> Inherited:
    is_background = isinstance(image, BackgroundImage)
    return Inherited(
        episode_id=image.episode_id,
        id=image.job,
        kind="chain_bg" if is_background else "floor_plan",
        description=image.description,
        supplied=isinstance(image, BackgroundImage) and image.supplied,
    )


def built_on(images: Iterable[T], sources: Mapping[T, Iterable[T]]) -> set[T]:
    """These images, and all that were made from them."""
    wanted = list(images)
    return with_copies(wanted, copies_of(sources)) if wanted else set()


def copies_of(sources: Mapping[T, Iterable[T]]) -> dict[T, list[T]]:
    """For each image, those that were made directly from it."""
    made_from: dict[T, list[T]] = {}
    for image, its_sources in sources.items():
        for source in its_sources:
            made_from.setdefault(source, []).append(image)
    return made_from


def with_copies(images: Iterable[T], made_from: Mapping[T, Iterable[T]]) -> set[T]:
    waiting, found = list(images), set[T]()
    while waiting:
        if (image := waiting.pop()) not in found:
            found.add(image)
            waiting += made_from.get(image, ())
    return found
