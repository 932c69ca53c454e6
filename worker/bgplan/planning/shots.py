"""Each shot's image: what it starts from, and whether it exists already."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from pydantic import JsonValue

from bgplan.hashing import digest
from bgplan.messages.documents import KeepKind
from bgplan.planning.backgrounds import closest
from bgplan.planning.decided import Choice, Decided, Moment
from bgplan.planning.descriptions import AS_PICTURED, look_of, without_unseen
from bgplan.planning.references import (
    LAST_WAVE,
    MOST_COPIES,
    Details,
    Node,
    anchor_among,
    copy_for,
    is_same_moment_possible,
    node_of,
)
from bgplan.planning.stock import Stock
from bgplan.story.ids import Fingerprint, LocationId, ShotId
from bgplan.story.images import BackgroundImage, Reference, ShotImage
from bgplan.story.index import StoryShot
from bgplan.story.sets import Set, bare_words
from bgplan.story.states import Background
from bgplan.wording import breaches, is_english

_LONGEST_KEPT_LOOK = 240


class NeededBackground(NamedTuple):
    """The background job that a shot needs."""

    job: str
    fingerprint: Fingerprint
    wave: int


@dataclass(frozen=True, slots=True)
class PlannedShot:
    choice: Choice | None
    reference: Reference | None  # what to keep and ignore in the source
    image: ShotImage
    wave: int


@dataclass(frozen=True, slots=True)
class Shoot:
    """What every shot of the episode is planned against."""

    decided: Decided
    backgrounds: Mapping[ShotId, Background]  # also for a shot that gets its background only in words
    needed: Mapping[ShotId, NeededBackground]
    images: Mapping[Background, BackgroundImage]  # this plan's
    lone: Collection[LocationId]  # those whose one shot is the only one of its building group
    stock: Stock

    def angle(self, shot: ShotId) -> Background:
        """The side of a state that the shot shows. Only shots with one angle copy each other."""
        moment = self.decided.moments[shot]
        return Background(moment.state, moment.side or self.backgrounds[shot].side)


@dataclass(slots=True)
class _SoFar:
    """What the shots before the one in hand have settled."""

    planned: dict[ShotId, PlannedShot] = field(default_factory=dict)
    nodes: dict[ShotId, Node] = field(default_factory=dict)
    bases: dict[Background, dict[Details, Node]] = field(default_factory=dict)
    showing: dict[tuple[Background, str], StoryShot] = field(default_factory=dict)  # by angle and fingerprint
    moods: dict[tuple[str, str], ShotId] = field(default_factory=dict)  # by set or building, and time
    taken: set[int] = field(default_factory=set)  # two shots may read alike, and still be two images
    last_made: dict[tuple[Background, Fingerprint], Fingerprint] = field(default_factory=dict)  # of such a run


def planned_shots(shoot: Shoot) -> dict[ShotId, PlannedShot]:
    decided, so_far = shoot.decided, _SoFar()
    world, anchors = world_key(decided.story.episode.visual_world_rules), _anchors(shoot)
    for shot in decided.story.shots.values():
        moment, angle = decided.moments[shot.id], shoot.angle(shot.id)
        made = so_far.planned[shot.id] = _planned(shoot, so_far, shot, world)
        node = so_far.nodes[shot.id] = node_of(shot, frozenset(moment.details), made.choice, so_far.nodes, made.wave)
        so_far.showing[angle, made.image.fingerprint] = shot
        bases = so_far.bases.setdefault(angle, {})
        if _may_lead(shoot, shot) and (node.details not in bases or (shot in anchors and node.depth < MOST_COPIES)):
            bases[node.details] = node
            if made.wave + MOST_COPIES < LAST_WAVE:
                for place in (moment.state.set, decided.sets[moment.state.set].building):
                    so_far.moods[place, moment.state.time] = shot.id
    return so_far.planned


def world_key(visual_world_rules: str) -> str:
    return digest(bare_words(visual_world_rules), length=16)


def shot_subject(world: str, description: str, extra: JsonValue, moment: Moment, place: object) -> str:
    """`place` is its background's fingerprint, or else `bare_place`."""
    details = [detail.text for detail in moment.details]
    return digest(world, description, extra, place, moment.state.time, moment.side, details, length=16)


def bare_place(shown: Set, background: Background, is_first: bool) -> object:
    """Stands in for a background in a shot's subject. With none, the first shot decides how the place looks."""
    conditions = [condition.text for condition in background.state.conditions]
    return shown.appearance, conditions, background.side, shown.words.get(background), is_first


def mood_mark(description: str) -> str:
    return digest(description, length=16)


def _planned(shoot: Shoot, so_far: _SoFar, shot: StoryShot, world: str) -> PlannedShot:
    decided, needed = shoot.decided, shoot.needed.get(shot.id)
    moment, angle = decided.moments[shot.id], shoot.angle(shot.id)
    shown, bases = decided.sets[moment.state.set], so_far.bases.get(angle, {})
    place = needed.fingerprint if needed else bare_place(shown, angle, not bases)
    subject = shot_subject(world, shot.description, shot.extra, moment, place)

    is_lone = shot.location in shoot.lone
    image, choice = _kept(shoot, so_far, shot, subject) or (None, None if is_lone else _copy(shoot, so_far, shot))
    inherits = image.inherits if image else () if needed or is_lone else _earlier_background(shoot, shown, angle)
    if not (choice or needed or inherits or bases or is_lone):
        choice = _mood(decided, so_far, shot)
    choice = decided.references.get(shot.id, choice)
    reference = choice and _reference(shoot, so_far, shot, choice)
    if image is None:
        image = _new_image(
            shoot, so_far, shot, ShotImage(Fingerprint(""), subject, reference, inherits=inherits), choice
        )
    elif reference and image.reference and reference.usage != "atmosphere_reference":
        reference = image.reference
    after = [needed.wave if needed else -1, so_far.planned[choice.source].wave if choice else -1]
    return PlannedShot(choice, reference, image, max(after) + 1)


def _new_image(shoot: Shoot, so_far: _SoFar, shot: StoryShot, draft: ShotImage, choice: Choice | None) -> ShotImage:
    reference, episode_id = draft.reference, shoot.decided.story.episode.episode_id
    source = reference and (reference.source, reference.usage)
    first = shoot.stock.new_fingerprint(episode_id, draft.subject, source, draft.inherits)
    fingerprint = so_far.last_made.get((shoot.angle(shot.id), first), first)
    others = {image.fingerprint for image in shoot.stock.shots.get(draft.subject, ())}
    while fingerprint in others or (shoot.angle(shot.id), fingerprint) in so_far.showing:
        fingerprint = shoot.stock.new_fingerprint(fingerprint)
    so_far.last_made[shoot.angle(shot.id), first] = fingerprint
    is_mood = choice and choice.usage == "atmosphere_reference"
    mood = so_far.planned[choice.source].image.fingerprint if choice and is_mood else None
    return replace(draft, fingerprint=fingerprint, pinned=shot.id in shoot.decided.references, mood=mood)


def _kept(shoot: Shoot, so_far: _SoFar, shot: StoryShot, subject: str) -> tuple[ShotImage, Choice | None] | None:
    """An image of this shot whose source, if it copied one, is still there to be named."""
    chosen = shoot.decided.references
    for image in shoot.stock.shots.get(subject, ()):
        reference, choice = image.reference, None
        if image.fingerprint in shoot.stock.rejected or id(image) in so_far.taken:
            continue
        if shot.id in chosen:
            pinned = chosen[shot.id]
            wanted = pinned and (_mark(shoot, so_far, pinned), pinned.usage)
            fits = wanted == (reference and (reference.source, reference.usage))
        elif reference is None or reference.usage == "atmosphere_reference":
            fits = not image.pinned
        else:
            source = so_far.showing.get((shoot.angle(shot.id), reference.source))
            choice = Choice(source.id, reference.usage) if source else None
            near = source and (reference.usage != "zoom_in_detail" or is_same_moment_possible(shot, source))
            fits = bool(near) and not image.pinned and shot.location not in shoot.lone
        if fits:
            so_far.taken.add(id(image))
            return image, choice
    return None


def _copy(shoot: Shoot, so_far: _SoFar, shot: StoryShot) -> Choice | None:
    angle, zoomed = shoot.angle(shot.id), so_far.nodes.get(shoot.decided.views[shot.id].zoom_of)
    if zoomed and (shoot.angle(zoomed.shot.id) != angle or _may_lead(shoot, zoomed.shot) < _may_lead(shoot, shot)):
        zoomed = None
    return copy_for(shot, frozenset(shoot.decided.moments[shot.id].details), so_far.bases.get(angle, {}), zoomed)


def _may_lead(shoot: Shoot, shot: StoryShot) -> bool:
    """Where a background is drawn, no shot copies one that was made without it, such as the far end of a call."""
    return shot.id in shoot.needed or shoot.angle(shot.id) not in shoot.images


def _anchors(shoot: Shoot) -> set[StoryShot]:
    runs: dict[tuple[Background, Details], list[StoryShot]] = {}
    for shot in shoot.decided.story.shots.values():
        if _may_lead(shoot, shot):
            runs.setdefault((shoot.angle(shot.id), frozenset(shoot.decided.moments[shot.id].details)), []).append(shot)
    return {anchor_among(shots, shoot.decided.views) for shots in runs.values()}


def _earlier_background(shoot: Shoot, shown: Set, angle: Background) -> tuple[Fingerprint, ...]:
    """One that is drawn anyway, and so costs nothing."""
    episode_id = shoot.decided.story.episode.episode_id
    earlier: Iterable[BackgroundImage] = (
        [shoot.images[angle]]
        if angle in shoot.images
        else (image for image in shoot.stock.backgrounds_of(shown) if image.episode_id != episode_id or image.supplied)
    )
    nearest = closest(angle, earlier)
    return (nearest.fingerprint,) if nearest else ()


def _mood(decided: Decided, so_far: _SoFar, shot: StoryShot) -> Choice | None:
    """From the same set or building at the same hour, unless that shot shows a change that this one must not."""
    moment = decided.moments[shot.id]
    state = moment.state
    for place in (state.set, decided.sets[state.set].building):
        if source := so_far.moods.get((place, state.time)):
            seen = decided.moments[source]
            if seen.state.set != state.set or _changes_in(seen) <= _changes_in(moment):
                return Choice(source, "atmosphere_reference")
    return None


def _changes_in(moment: Moment) -> Details:
    return frozenset((*moment.state.conditions, *moment.details))


def _reference(shoot: Shoot, so_far: _SoFar, shot: StoryShot, choice: Choice) -> Reference:
    decided = shoot.decided
    source, seen = decided.story.shots[choice.source], decided.views[choice.source]
    ignore = f"Ignore {seen.people}." if seen.people and choice.usage != "zoom_in_detail" else ""
    reference = Reference(_mark(shoot, so_far, choice), choice.usage, ignore)
    if choice.usage == "atmosphere_reference":
        return reference
    moment, before = decided.moments[shot.id], decided.moments[source.id]
    # What lay about in one scene may have been cleared away by the next, or knocked over in between.
    objects: Sequence[str] = seen.objects if source.scene is shot.scene and before.details == moment.details else ()
    changed = [detail.text.rstrip(".") for detail in before.details if detail in moment.details]
    keep: list[tuple[str, KeepKind]] = [(_kept_look(shoot, shot, moment), "environment")]
    keep += [(prop, "static_prop") for prop in dict.fromkeys((*objects, *changed))]
    return replace(reference, keep=tuple(keep))


def _kept_look(shoot: Shoot, shot: StoryShot, moment: Moment) -> str:
    shown, names = shoot.decided.sets[moment.state.set], shoot.decided.story.names
    look = look_of(shown)
    if arrangement := shown.design.arrangement:
        look = without_unseen(look, arrangement, shoot.angle(shot.id).side)
    look = look.partition(". ")[0].rstrip(".")
    is_true = shown.design.look not in ("", AS_PICTURED) and not _changes_in(moment)  # It may name what has broken.
    if is_true and 0 < len(look) <= _LONGEST_KEPT_LOOK and is_english(look) and not breaches(look, "keep", names):
        return look
    return f"layout and surfaces of the {shown.name}"


def _mark(shoot: Shoot, so_far: _SoFar, choice: Choice) -> str:
    if choice.usage == "atmosphere_reference":
        return mood_mark(shoot.decided.story.shots[choice.source].description)
    return so_far.planned[choice.source].image.fingerprint
