"""What one episode's message means for the others, and how copies of a library come together."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace

from bgplan import drawing
from bgplan.memory.corrections.base import Correction
from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.holdover import is_about_a_building, left_otherwise
from bgplan.memory.images import rejected_images
from bgplan.memory.library import NO_PLAN, Instalment, Library, in_force, without_stand_ins
from bgplan.memory.overlay import corrected_library
from bgplan.memory.timeline import as_corrected
from bgplan.story.ids import ChangeId, CorrectionId, SetId
from bgplan.story.images import BackgroundImage, Image
from bgplan.story.sets import Building, Set
from bgplan.story.states import Change


def out_of_date(before: Library, after: Library, episode_id: str) -> dict[str, str]:
    """The other episodes whose images may have changed by what this one did, in story order, each with the cause.

    A room, side or image that it only added is no such change. Planning an episode again changes no set and no
    correction, so it can put only later episodes out of date, and replanning ends.
    """
    corrections = [found for name, found in after.corrections.items() if before.corrections.get(name) != found]
    redesigned = {
        name
        for name, now in after.sets.items()
        if (was := before.sets.get(name)) and now is not was and now.appearance != was.appearance
    }
    agreed = {name for name, was in before.sets.items() if was.is_as_released and not after.sets[name].is_as_released}
    effects = [_effect(library.instalments.get(episode_id)) for library in (before, after)]
    if not (corrections or redesigned or agreed or effects[0] != effects[1]):
        return {}
    corrected = corrected_library(after)
    corrected_sets = set(_reached(corrections, before, after, corrected))
    causes = {}
    for instalment, entering in _enterings(after, corrected):
        if not corrected_sets.isdisjoint(instalment.sets):
            causes[instalment.episode_id] = f"The corrections of a set were changed in episode {episode_id}."
        elif not redesigned.isdisjoint(instalment.sets):
            causes[instalment.episode_id] = f"Episode {episode_id} describes one of the sets anew."
        elif entering != instalment.entering:
            causes[instalment.episode_id] = f"Episode {episode_id} leaves one of the sets in another condition."
        elif not agreed.isdisjoint(instalment.sets):
            causes[instalment.episode_id] = f"Episode {episode_id} has changed one of the sets."
    causes.pop(episode_id, None)
    return causes


def without_episode(library: Library, episode_id: str) -> tuple[Library, Mapping[str, str]]:
    """Its changes go. Its sets, images and corrections are the series', and stay."""
    left = replace(
        library, instalments={name: kept for name, kept in library.instalments.items() if name != episode_id}
    )
    left = left_otherwise(library, left, episode_id)
    return left, out_of_date(library, left, episode_id)


def merged(first: Library, second: Library) -> Library:
    """All that either holds, under the first one's name. The newer version of an entry wins, or else the first's."""
    sets = {**second.sets, **first.sets}
    sets |= {name: _merged_set(first.sets[name], second.sets[name]) for name in first.sets.keys() & second.sets.keys()}
    shared = first.buildings.keys() & second.buildings.keys()
    buildings = {**second.buildings, **first.buildings}
    buildings |= {name: _merged_building(first.buildings[name], second.buildings[name]) for name in shared}
    withdrawn = {name: correction for name, correction in second.corrections.items() if correction.withdrawn}
    newer = {
        name: instalment
        for name, instalment in second.instalments.items()
        if name not in first.instalments or instalment.order > first.instalments[name].order
    }
    better = {
        name: image
        for name, image in second.images.items()
        if name in first.images and _how_well_known(image) > _how_well_known(first.images[name])
    }
    return Library(
        first.series,
        sets,
        buildings,
        images={**second.images, **first.images, **better},
        corrections={**_not_outlived(second, first), **_not_outlived(first, second), **withdrawn},
        instalments=without_stand_ins({**first.instalments, **newer}),
        is_whole=first.is_whole or second.is_whole,
    )


def _effect(instalment: Instalment | None) -> object:
    """On later episodes. Where the episode stands also decides which earlier ones reach it."""
    if instalment is None or not instalment.changes:
        return None
    return instalment.position, [
        (change.id, change.set, change.condition, change.ends) for change in instalment.changes
    ]


def _enterings(library: Library, corrected: Corrected) -> Iterator[tuple[Instalment, frozenset[ChangeId]]]:
    """Each episode in story order, with the changes that its sets now enter with."""
    showing: dict[ChangeId, Change] = {}
    for instalment in library.in_story_order():
        played = set(instalment.sets)
        yield instalment, frozenset(change.id for change in showing.values() if change.set in played)
        showing = in_force(as_corrected(instalment.changes, corrected), showing)


def _reached(
    corrections: Iterable[Correction], before: Library, after: Library, corrected: Corrected
) -> Iterator[SetId]:
    """The sets that these are about; all the rooms, for one that is about a building; and what was drawn from them."""
    named = {name for correction in corrections for name in correction.sets}
    if not named:
        return
    yield from named
    yield from map(corrected.survivor, named)
    earlier = corrected_library(before)
    of_buildings = [name for correction in corrections if is_about_a_building(correction) for name in correction.sets]
    for view in (earlier, corrected) if of_buildings else ():
        buildings = set(map(view.building_of, of_buildings))
        yield from (room.id for room in view.sets.values() if room.building in buildings)
    images = after.images.values()
    for fingerprint in rejected_images(earlier, images) ^ rejected_images(corrected, images):
        if isinstance(image := after.images.get(fingerprint), BackgroundImage):
            yield image.background.state.set


def _not_outlived(library: Library, other: Library) -> dict[CorrectionId, Correction]:
    """A plan of release 0.1 says that a correction was withdrawn only by lacking what an earlier plan had."""
    outlived = {
        name
        for name, theirs in other.instalments.items()
        if name in library.instalments and theirs.order > library.instalments[name].order > NO_PLAN
    }
    return {
        name: correction
        for name, correction in library.corrections.items()
        if correction.origin.episode_id not in outlived
        or name in other.corrections
        or not _is_released(correction, library)
    }


def _is_released(correction: Correction, library: Library) -> bool:
    return all(library.sets[name].is_as_released for name in correction.sets if name in library.sets)


def _how_well_known(image: Image) -> tuple[int, ...]:
    """A plan of release 0.1 may only mention an image, or not know of those that it replaced."""
    return (
        (bool(image.appearance), len(image.twins), image.take)
        if isinstance(image, BackgroundImage)
        else (bool(image.rooms),)
    )


def _merged_set(first: Set, second: Set) -> Set:
    if first == second:
        return first
    # Any episode adds labels and doors, so the copy with the most edits need not have the latest design.
    older, newer = sorted(
        (second, first), key=lambda copy: (not copy.is_as_released, copy.design_version, copy.version)
    )
    labels = {label.key: label for label in (*older.labels, *newer.labels)} if newer.labels else {}
    return replace(
        newer,
        labels=tuple(labels.values()),
        doors={**older.doors, **newer.doors},
        conditions={**older.conditions, **newer.conditions},
        episode_id=newer.episode_id or older.episode_id,
        is_left_as_released=first.is_left_as_released and second.is_left_as_released,
        area=newer.area or older.area,
        version=max(first.version, second.version),
    )


def _merged_building(first: Building, second: Building) -> Building:
    newer, older = (second, first) if second.version > first.version else (first, second)
    if newer == older:
        return first
    return replace(newer, look=newer.look or older.look, layout=drawing.merged_layouts(newer.layout, older.layout))
