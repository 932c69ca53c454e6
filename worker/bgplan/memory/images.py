"""Which of the series' images, and the episode's own, a plan may use."""

from collections.abc import Collection, Iterable
from dataclasses import replace

from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.holdover import still_held
from bgplan.memory.recall import Known
from bgplan.messages.arrangement import Side
from bgplan.planning.stock import Stock, built_on
from bgplan.story.ids import BuildingId, Fingerprint, SetId
from bgplan.story.images import BackgroundImage, FloorPlanImage, Image, ShotImage

_SUPPLIED = "The studio has supplied its picture."


def stock_of(known: Known, corrected: Corrected, sets: Collection[SetId]) -> Stock:
    library, memory, supplied = known.library, known.memory, supplied_images(corrected)
    backgrounds: dict[SetId, list[BackgroundImage]] = {}
    floor_plans: dict[BuildingId, list[FloorPlanImage]] = {}
    for image in (*supplied, *library.images.values()):
        if isinstance(image, FloorPlanImage):
            if image.rooms and (building := corrected.building_of(image.rooms[0][0])):
                floor_plans.setdefault(building, []).append(image)
        else:
            for shown in (shown for shown in image.with_twins() if shown.background.state.set in sets):
                backgrounds.setdefault(shown.background.state.set, []).append(shown)
    # A release may have drawn one thing twice. Each episode then keeps the image that it has, or takes the latest's.
    held = {image for view in still_held(library, memory).values() for image in view.images}
    rank = {found.episode_id: -number for number, found in enumerate(library.in_story_order())}
    for found in backgrounds.values():
        found.sort(key=lambda i: (i.serial, rank.get(i.episode_id, 1), i.fingerprint))
        found.sort(key=lambda i: (not i.supplied, i.fingerprint not in held, i.take, i.fingerprint not in memory.shown))
    for plans in floor_plans.values():
        plans.sort(key=lambda image: (image.fingerprint not in memory.shown, -len(image.rooms), image.fingerprint))
    shots: dict[str, list[ShotImage]] = {}
    for shot in memory.shot_images:
        shots.setdefault(shot.subject, []).append(shot)
    images = {**library.images, **{image.fingerprint: image for image in supplied}}
    unheld = (image for image in library.images.values() if image.fingerprint not in held)
    rejected = rejected_images(replace(corrected, rejected=corrected.rejected - held), unheld, memory.shot_images)
    return Stock(images, backgrounds, floor_plans, corrected.floor_plan_pictures, shots, rejected, held)


def supplied_images(corrected: Corrected) -> list[BackgroundImage]:
    return [
        BackgroundImage(
            picture.fingerprint,
            background,
            shown.appearance,
            f"Empty {shown.name}. {_SUPPLIED}",
            picture.episode_id,
            picture.job,
            depth=0 if picture.is_first else 1,
            supplied=True,
        )
        for background, picture in corrected.pictures.items()
        if (shown := corrected.sets.get(background.state.set))
    ]


def rejected_images(corrected: Corrected, images: Iterable[Image], shots: Iterable[ShotImage] = ()) -> set[Fingerprint]:
    """With all that is built on them. So too what is built on a picture that a person has since taken back."""
    standing = {picture.fingerprint for picture in corrected.pictures.values()}
    if not (turned_down := (corrected.rejected | corrected.taken_back) - standing):
        return set()
    sources: dict[Fingerprint, Iterable[Fingerprint]] = {image.fingerprint: image.sources for image in images}
    sources |= {shot.fingerprint: [*shot.inherits, *filter(None, [shot.mood])] for shot in shots}
    return built_on(turned_down, sources)


def drawn_sides(stock: Stock, corrected: Corrected, sets: Iterable[SetId]) -> dict[SetId, tuple[Side, ...]]:
    return {
        name: tuple(sorted({image.background.side for image in stock.backgrounds_of(corrected.sets[name])}))
        for name in sets
    }


def resembled(known: Known, corrected: Corrected, sets: Collection[SetId]) -> dict[SetId, Fingerprint]:
    """For each set, its anchor shot in the first other episode that shows it with no background."""
    found: dict[SetId, Fingerprint] = {}
    for instalment in known.library.in_story_order():
        for name in sets & instalment.anchors.keys() if instalment.episode_id != known.episode_id else ():
            if instalment.anchors[name].appearance == corrected.sets[name].appearance:
                found.setdefault(name, instalment.anchors[name].fingerprint)
    return found
