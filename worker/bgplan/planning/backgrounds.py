"""The image of each background: one that exists, or a new one that starts from the closest of its set."""

from collections.abc import Collection, Iterable, Mapping, Sequence

from bgplan.planning.decided import Decided
from bgplan.planning.groups import Group
from bgplan.planning.rooms import description_of
from bgplan.planning.stock import Stock
from bgplan.story.ids import Fingerprint, SetId
from bgplan.story.images import BackgroundImage
from bgplan.story.states import Background

MOST_COPIES = 3  # from a background that was drawn from nothing
# A set with more needs every copy for its own sides and states.
_MOST_BACKGROUNDS_AFTER_A_NEIGHBOUR = 2


def background_images(
    decided: Decided, groups: Sequence[Group], jobs: Mapping[Background, str], stock: Stock
) -> dict[Background, BackgroundImage]:
    """`jobs` has each background that a shot needs, in story order, with the id of its first job."""
    by_set: dict[SetId, list[Background]] = {}
    for background in jobs:
        by_set.setdefault(background.state.set, []).append(background)
    in_view = _in_view(decided, groups)
    images: dict[Background, BackgroundImage] = {}
    firsts: dict[SetId, BackgroundImage] = {}
    for name, needed in by_set.items():
        shown = decided.sets[name]
        drawn = stock.backgrounds_of(shown)
        existing = {image.background: image for image in reversed(drawn)}
        may_follow = len(needed) <= _MOST_BACKGROUNDS_AFTER_A_NEIGHBOUR
        neighbour = next((firsts[other] for other in in_view.get(name, ()) if may_follow and other in firsts), None)
        # A person's words lead. Damage is drawn from the undamaged room, and the other sides from the front.
        for background in sorted(
            needed, key=lambda wanted: (wanted not in shown.words, len(wanted.state.conditions), wanted.side != "front")
        ):
            if background not in existing:
                usable = [image for image in drawn if image.depth < MOST_COPIES] or drawn
                pending = {image.fingerprint for image in usable if image.fingerprint not in stock.images}
                source = closest(background, usable, pending) or (None if background in shown.words else neighbour)
                existing[background] = _new_image(decided, background, source, jobs[background], stock)
                drawn.append(existing[background])
            image = images[background] = existing[background]
            if not image.depth and not background.state.conditions:
                firsts.setdefault(name, image)
    return images


def closest(
    wanted: Background, images: Iterable[BackgroundImage], pending: Collection[Fingerprint] = ()
) -> BackgroundImage | None:
    """One that shows no change too many; then the same side, the fewest changes to add, and the same light.

    Of the `pending` ones, which have yet to be drawn, one that comes sooner goes before one in the same light.
    """
    conditions = set(wanted.state.conditions)

    def distance(image: BackgroundImage) -> tuple[int, ...]:
        state, side = image.background.state, image.background.side
        surplus, lacking = set(state.conditions) - conditions, conditions.difference(state.conditions)
        wait = image.depth if image.fingerprint in pending else 0
        return len(surplus), side != wanted.side, len(lacking), wait, state.time != wanted.state.time, image.depth

    return min(images, key=distance, default=None)


def _new_image(
    decided: Decided, background: Background, source: BackgroundImage | None, job: str, stock: Stock
) -> BackgroundImage:
    """The floor plan is no part of its fingerprint, so a room outlasts changes to the rest of its building."""
    shown, state = decided.sets[background.state.set], background.state
    sources = (source.fingerprint,) if source else ()
    take = sum(image.background == background for image in stock.backgrounds.get(shown.id, ()))
    conditions = [condition.text for condition in state.conditions]
    words = shown.words.get(background)
    return BackgroundImage(
        stock.new_fingerprint(
            decided.series, shown.appearance, state.time, conditions, background.side, words, sources
        ),
        background,
        shown.appearance,
        description_of(decided, background),
        decided.story.episode.episode_id,
        job,
        worded=words is not None,
        sources=sources,
        depth=source.depth + 1 if source else 0,
        take=take,
        serial=len(stock.images),
    )


def _in_view(decided: Decided, groups: Sequence[Group]) -> dict[SetId, list[SetId]]:
    """The sets that a link shows to be seen from each, whose backgrounds must agree with its own."""
    found: dict[SetId, list[SetId]] = {}
    claims = (link.claim for group in groups for link in group.links)
    for link in sorted(claims, key=lambda claim: claim.via != "same_room"):
        if link.via == "same_room" or link.in_view:
            start, end = decided.main_sets[link.start], decided.main_sets[link.end]
            found.setdefault(start, []).append(end)
            found.setdefault(end, []).append(start)
    return found
