"""Which of the series' images, and the episode's own, a plan may use."""

from collections.abc import Collection, Iterable

from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.recall import Known
from bgplan.messages.arrangement import Side
from bgplan.planning.stock import Stock, built_on
from bgplan.story.ids import BuildingId, Fingerprint, SetId
from bgplan.story.images import BackgroundImage, FloorPlanImage, Image, ShotImage

_SUPPLIED = "A picture that a person supplied."


def stock_of(known: Known, corrected: Corrected, sets: Collection[SetId]) -> Stock:
    library, memory, supplied = known.library, known.memory, supplied_images(corrected)
    backgrounds: dict[SetId, list[BackgroundImage]] = {}
    floor_plans: dict[BuildingId, list[FloorPlanImage]] = {}
    for image in (*supplied, *library.images.values()):
        if isinstance(image, FloorPlanImage):
            if image.rooms:
                floor_plans.setdefault(image.building, []).append(image)
        elif image.background.state.set in sets:
            backgrounds.setdefault(image.background.state.set, []).append(image)
    # A release may have drawn one thing twice. Each episode then keeps the image that it has.
    for found in backgrounds.values():
        found.sort(key=lambda i: (not i.supplied, i.take, i.fingerprint not in memory.shown, i.serial, i.fingerprint))
    for plans in floor_plans.values():
        plans.sort(key=lambda image: (image.fingerprint not in memory.shown, -len(image.rooms), image.fingerprint))
    shots: dict[str, list[ShotImage]] = {}
    for shot in memory.shot_images:
        shots.setdefault(shot.subject, []).append(shot)
    images = {**library.images, **{image.fingerprint: image for image in supplied}}
    rejected = rejected_images(corrected, library.images.values(), memory.shot_images)
    return Stock(images, backgrounds, floor_plans, corrected.floor_plan_pictures, shots, rejected)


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
