"""A released plan's sets and buildings, as they were before the episode's own corrections."""

from collections.abc import Mapping
from typing import cast

from bgplan.hashing import digest
from bgplan.memory.released import forms
from bgplan.memory.released.release import Release
from bgplan.memory.released.structure import Structure, main_set
from bgplan.messages.documents import Time
from bgplan.messages.episode import Location
from bgplan.messages.limits import MAX_INDEX
from bgplan.messages.plan import Via
from bgplan.story.ids import BuildingId, SetId
from bgplan.story.sets import Building, Design, Label, Set, label_key


def uncorrected_sets(release: Release, structure: Structure) -> dict[SetId, forms.Set]:
    """The inherited ones, the episode's own, and those that were parted from either."""
    sets = {**release.inherited.sets, **release.judged.sets}
    waiting = {name: parent for name, parent in structure.parents.items() if name not in sets}
    while ready := [name for name, parent in waiting.items() if parent in sets]:
        sets |= {name: _parted(name, sets[waiting.pop(name)], release) for name in ready}
    return {
        name: known.model_copy(update={"building": structure.homes.get(name, known.building)})
        for name, known in sets.items()
    }


def sets_of(release: Release, structure: Structure, uncorrected: Mapping[SetId, forms.Set]) -> dict[SetId, Set]:
    doors: dict[SetId, dict[SetId, Via]] = {}
    for building in (*release.inherited.buildings.values(), *release.added.buildings.values()):
        for start, end, via in (joint for joint in building.joints if joint[0] != joint[1]):
            if start in uncorrected and end in uncorrected:
                doors.setdefault(start, {}).setdefault(end, via or "door")
                doors.setdefault(end, {}).setdefault(start, via or "door")
    areas, corrected, keys = _published_areas(release), _corrected_sets(release, structure), _label_keys(release)
    unruly = _against_their_kind(release, structure, uncorrected)
    return {
        name: Set(
            name,
            known.name,
            known.building,
            Design(known.indoor, known.look, is_arranged=True, key=known.design, world=release.world),
            labels=tuple(_label(label, known, keys, release) for label in known.labels),
            doors=doors.get(name, {}),
            conditions={called: told for called in known.conditions if (told := release.condition(name, called))},
            lights=known.lights,
            words={release.background(state_at(name, key)): text for key, text in known.words.items()},
            episode_id="" if name in release.inherited.sets or name in unruly else release.plan.episode_id,
            first_episode=known.first_episode,
            version=release.plan.revision,
            design_version=_rank(release, name in corrected),
            area=areas.get(name) or next((copy.areas[0] for copy in release.copies_of(name) if copy.areas), 0),
            is_as_released=True,
            is_left_as_released=True,
        )
        for name, known in uncorrected.items()
    }


def buildings_of(release: Release, structure: Structure) -> dict[BuildingId, Building]:
    described = {found.owner for found in release.record.corrections if found.do == "describe"}
    founded = {name: forms.Building(id=name, look=left.look) for name, left in release.added.buildings.items()}
    for name, home in structure.homes.items():
        origin = release.judged.sets.get(name) or release.judged.sets.get(structure.parents.get(name, name))
        founded.setdefault(
            home, forms.Building(id=home, look=release.judged.buildings[origin.building].look if origin else "")
        )
    known = {**founded, **release.inherited.buildings, **release.judged.buildings}
    return {
        name: Building(
            name, building.look, {}, building.words, tuple(building.worded), _rank(release, name in described)
        )
        for name, building in known.items()
    }


def state_at(name: SetId, key: str) -> forms.State:
    time, _, condition = key.partition("/")
    return forms.State(set=name, time=cast(Time, time), condition=condition)


def _rank(release: Release, is_corrected: bool) -> int:
    """When copies are merged, the latest episode's wins, unless an episode has corrected the set.

    Then the first such episode's does. Later copies have its correction written into them for good.
    """
    number = release.plan.continuity.episode if release.plan.continuity else 0
    return MAX_INDEX - number if is_corrected else number


def _corrected_sets(release: Release, structure: Structure) -> set[SetId]:
    corrections = release.record.corrections
    named = {SetId(found.owner) for found in corrections if found.do == "describe"}
    indoor = (location for found in corrections if found.do == "indoor" for location in found.locations)
    named |= {main_set(structure.after, location) for location in indoor if location in structure.after}
    if any(found.do in ("together", "apart", "alone", "same_set", "own_set", "known_set") for found in corrections):
        copies = {name: release.copies_of(name) for name in release.added.sets}
        named |= {name for name, found in copies.items() if len(found) == 1 or found[0].building != found[1].building}
    return named


def _parted(name: SetId, parent: forms.Set, release: Release) -> forms.Set:
    look, continuity = release.judged.parted_looks.get(name), release.plan.continuity
    left = release.added.sets.get(name)
    return parent.model_copy(
        update={
            "id": name,
            "look": parent.look if look is None else look,
            "design": name + parent.design if look is None else digest(name, look, length=16),
            "labels": [label for label in left.labels if label not in parent.labels] if left else [],
            "words": {},
            "areas": [],
            "first_episode": continuity and continuity.episode,
        }
    )


def _published_areas(release: Release) -> dict[SetId, int]:
    areas = {release.shown[entry.shot_ids[0]].set: entry.area for entry in reversed(release.plan.plan.chain_bg_groups)}
    return {name: area for name, area in areas.items() if area}


def _against_their_kind(release: Release, structure: Structure, sets: Mapping[SetId, forms.Set]) -> set[SetId]:
    """An episode's `kind` would turn these inside out, if they counted as its own."""
    mains = (
        (release.story.locations[location].kind, main_set(structure.before, location)) for location in structure.before
    )
    kinds = {name: kind for kind, name in reversed(list(mains)) if kind}
    return {name for name, kind in kinds.items() if sets[name].indoor != (kind == "indoor")}


def _label_keys(release: Release) -> dict[str, str]:
    return {forms.label_key(location): label_key(location) for location in release.plan.locations}


def _label(label: forms.Label, bearer: forms.Set, keys: Mapping[str, str], release: Release) -> Label:
    """Its key is made afresh, since 1-12 and 11-2 now differ. That takes all of its words, which may not be kept."""
    kept = Location.model_construct(short_id="", label=label.text, description=label.description)
    key = keys.get(label.key) or (label_key(kept) if forms.label_key(kept) == label.key else label.key)
    inherited = release.inherited.sets.get(bearer.id)
    is_inherited = inherited is not None and any(label.key == other.key for other in inherited.labels)
    return Label(key, label.text, label.description, label.heading, "" if is_inherited else release.plan.episode_id)
