"""Turns a released plan into a library and a memory, from which the planner makes that plan's very images again."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import replace

from bgplan.failures import EpisodeFailed
from bgplan.memory.correcting import Settled, correct
from bgplan.memory.corrections.base import Layer
from bgplan.memory.doubts import with_doubts
from bgplan.memory.keeping import library_after, memory_after
from bgplan.memory.library import Library
from bgplan.memory.moments import judged_set_of
from bgplan.memory.recall import Known
from bgplan.memory.record import HeldSet, Memory
from bgplan.memory.released.changes import changes_of, stand_in, uncorrected_conditions
from bgplan.memory.released.corrections import corrections_of
from bgplan.memory.released.images import images_of, looks_of
from bgplan.memory.released.release import Release
from bgplan.memory.released.sets import buildings_of, sets_of, uncorrected_sets
from bgplan.memory.released.shots import shot_images_of
from bgplan.memory.released.structure import Structure, as_published, played_through
from bgplan.memory.released.text import memory_of_text
from bgplan.memory.stored import Unreadable
from bgplan.memory.timeline import entering_changes
from bgplan.messages.episode import Pins
from bgplan.messages.plan import Plan
from bgplan.planning.assembly import assemble
from bgplan.planning.partition import classes
from bgplan.story.ids import Fingerprint, SetId
from bgplan.story.images import BackgroundImage, FloorPlanImage
from bgplan.story.index import Story
from bgplan.story.states import Change

_MOST_WITHDRAWALS = 20


def opened_release(plan: Plan) -> tuple[Library, Memory]:
    """Raises Unreadable."""
    try:
        return _opened(Release.of(plan))
    except (ValueError, LookupError, StopIteration, EpisodeFailed):
        raise Unreadable("the plan's record or library is damaged, or does not fit the plan") from None


def _opened(release: Release) -> tuple[Library, Memory]:
    structure = played_through(release)
    if not _gives_the_published_sets(known := _known(release, structure), release):
        structure = as_published(structure, release)
        known = _known(release, structure)
    known = _with_conditions(known, release)
    known = _with_images(known, release, structure)

    settled, memory = correct(known), known.memory
    assembly = assemble(settled.decided, settled.stock)
    after = library_after(known, known.library, settled, assembly, memory.order)
    # The rooms are laid out when the series is next planned: copies of one layout from each episode would not agree.
    library = replace(known.library, instalments=after.instalments)
    messages = frozenset(filter(None, [release.record.episode, *release.record.applied]))
    return library, replace(
        memory,
        message=release.record.episode,
        earlier_texts=memory_after(known, settled, assembly, None).earlier_texts,
        handled=messages,
        plans={release.plan.request_id: release.plan.amendment},
    )


def _known(release: Release, structure: Structure) -> Known:
    sets = sets_of(release, structure, uncorrected_sets(release, structure))
    corrections, followed = corrections_of(release, structure, sets), stand_in(release)
    memory = memory_of_text(release, structure)
    library = Library(
        memory.series,
        sets,
        buildings_of(release, structure),
        corrections={correction.id: correction for correction in corrections if correction.sets},
        instalments={followed.episode_id: followed} if followed else {},
    )
    memory = replace(
        memory,
        changes=tuple(changes_of(release, structure, memory)),
        considered=frozenset(change.id for change in _inherited_changes(library)),
        corrections=tuple(correction for correction in corrections if not correction.sets),
    )
    return with_doubts(Known(release.story, library, memory), release.judged.notices.found)


def _gives_the_published_sets(known: Known, release: Release) -> bool:
    """The release settled some tangles of corrections and pins in another way than the planner does."""
    try:
        settled = correct(known)
    except EpisodeFailed:
        return False
    moments, corrected = settled.decided.moments, settled.corrected
    floor_plans = (drawing.sets for drawing in release.record.drawings if drawing.sets)
    return (
        not settled.outvoted
        and all(moments[shot].state.set == state.set for shot, state in release.shown.items())
        and set(map(frozenset, settled.decided.groups)) == set(map(frozenset, classes(release.groups)))
        and all(len(set(map(corrected.building_of, rooms))) == 1 for rooms in floor_plans)
    )


def _uncorrected(known: Known) -> Settled:
    story = Story(known.story.episode.model_copy(update={"pins": Pins()}))
    return correct(Known(story, replace(known.library, corrections={}), replace(known.memory, corrections=())))


def _withdrawals(known: Known) -> Iterator[Settled]:
    """Ways in which the episode may stand once corrections are withdrawn. Joining sets pools their small changes."""
    corrections, displaced = known.library.corrections, known.memory.displaced
    if displaced:
        yield _uncorrected(known)
    joining = [name for name, found in corrections.items() if found.layer == Layer.STRUCTURE]
    for name in joining[:_MOST_WITHDRAWALS] if known.memory.changes else ():
        others = {other: found for other, found in corrections.items() if other != name}
        with suppress(EpisodeFailed):
            yield correct(replace(known, library=replace(known.library, corrections=others)))


def _with_conditions(known: Known, release: Release) -> Known:
    """A condition that the changes don't account for holds for its shot alone, as in a flashback."""
    corrected, uncorrected = correct(known), _uncorrected(known)
    shots = dict(known.memory.shots)
    for name, called in uncorrected_conditions(release).items():
        shot, showing = shots[name], corrected.timeline.showing[name]
        assert shot.staging
        condition = release.condition(judged_set_of(shot, corrected.corrected), called)
        timelines = [showing, *[uncorrected.timeline.showing[name]] * (called == release.judged.states[name].condition)]
        large = [[change.condition for change in changes if change.large] for changes in timelines]
        if any(conditions != ([condition] if condition else []) for conditions in large):
            small = tuple(change.id for change in showing if not change.large)
            shots[name] = replace(
                shot, staging=replace(shot.staging, passing=condition, shows=small if any(large) else None)
            )
    return replace(known, memory=replace(known.memory, shots=shots))


def _with_images(known: Known, release: Release, structure: Structure) -> Known:
    corrected = correct(known).corrected
    looks = looks_of(release, uncorrected_sets(release, structure), corrected)
    library = replace(known.library, images=images_of(release, looks, corrected))
    own = (*release.record.drawings, *release.record.displaced)
    memory = replace(
        known.memory, shown=frozenset(drawing.fingerprint for drawing in own), held=_held(library, release)
    )
    known = Known(known.story, library, memory)
    images = shot_images_of(release, looks, correct(known), list(_withdrawals(known)))
    return replace(known, memory=replace(memory, shot_images=tuple(images)))


def _held(library: Library, release: Release) -> Mapping[SetId, HeldSet]:
    """The sets that the episode shows, and the other rooms of their buildings."""
    images: dict[SetId, set[Fingerprint]] = {}
    used = (
        image for job in release.plan.render_jobs for image in (job.fingerprint, *job.inherits * (job.kind == "shot"))
    )
    for image in (library.images[Fingerprint(name)] for name in used if name in library.images):
        for shown in image.with_twins() if isinstance(image, BackgroundImage) else ():
            images.setdefault(shown.background.state.set, set()).add(image.fingerprint)
        for room, _ in image.rooms if isinstance(image, FloorPlanImage) else ():
            images.setdefault(room, set()).add(image.fingerprint)
    played = {*release.judged.sets, *(state.set for state in release.shown.values()), *images}
    buildings = {library.sets[name].building for name in played}
    rooms = {name: known for name, known in library.sets.items() if known.building in buildings}
    entering = entering_changes(_inherited_changes(library), rooms)
    return {
        name: HeldSet(
            known.design, known.building, known.words, entering.get(name, ()), frozenset(images.get(name, ()))
        )
        for name, known in rooms.items()
    }


def _inherited_changes(library: Library) -> list[Change]:
    return [change for found in library.instalments.values() for change in found.changes if change.condition]
