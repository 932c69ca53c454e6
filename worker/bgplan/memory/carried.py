"""What a plan carries of the library and of its episode's memory, so that neither is lost while the plan is kept."""

from collections.abc import Collection
from dataclasses import replace

from pydantic import JsonValue

from bgplan.memory import stored
from bgplan.memory.library import NO_PLAN, Instalment, Library, key_of_lone
from bgplan.memory.record import Memory
from bgplan.memory.released import opened_release
from bgplan.messages.plan import Plan
from bgplan.story.ids import Fingerprint, SetId
from bgplan.story.images import BackgroundImage, FloorPlanImage
from bgplan.story.sets import Set, label_key


def opened(plan: Plan) -> tuple[Library, Memory] | None:
    """None for a plan that another program made. Raises stored.Unreadable."""
    record = plan.provenance.judgements
    if "version" not in record:
        return None
    if record["version"] in (1, 2):
        return opened_release(plan)
    memory = stored.memory_in(stored.checked(record, "the plan's record"))
    return stored.library_in(stored.checked(plan.library, "the plan's library")), memory


def carried_library(library: Library, memory: Memory, plan: Plan, is_whole: bool) -> JsonValue:
    is_all_its_own = library.series == key_of_lone(memory.episode_id)
    return stored.library_document(library if is_whole or is_all_its_own else _part_used(library, memory, plan))


def carried_memory(memory: Memory, plan: Plan, is_whole: bool) -> dict[str, JsonValue]:
    if not is_whole:
        current = {job.fingerprint for job in plan.render_jobs}
        images = tuple(image for image in memory.shot_images if image.fingerprint in current)
        memory = replace(memory, former_places=(), former_shots=(), earlier_texts={}, shot_images=images)
    return stored.memory_document(memory)


def _part_used(library: Library, memory: Memory, plan: Plan) -> Library:
    """The entries that this episode has used. The latest plans of all episodes hold every entry that is in use."""
    own = library.instalments[memory.episode_id]
    inherited = (Fingerprint(image) for image in plan.inherited)
    used = [library.images[name] for name in (*memory.shown, *inherited) if name in library.images]
    images = {image.fingerprint for image in used} | _ancestors(library, [image.fingerprint for image in used])

    sets = {*own.sets, *(place.set for place in memory.former_places if place.set)}
    sets |= {SetId(room.set_id) for floor in plan.plan.floor_plans if floor.layout for room in floor.layout.rooms}
    sets |= {room for image in used if isinstance(image, FloorPlanImage) for room, _ in image.rooms}
    sets |= {image.background.state.set for image in used if isinstance(image, BackgroundImage)}
    corrections = {
        name: correction
        for name, correction in library.corrections.items()
        if correction.origin.episode_id == memory.episode_id or not sets.isdisjoint(correction.sets)
    }
    sets |= {name for correction in corrections.values() for name in correction.sets}
    keys = set(map(label_key, plan.locations))
    kept = {
        name: _with_labels_of(known, memory.episode_id, keys) for name, known in library.sets.items() if name in sets
    }
    homes = {known.building for known in kept.values()}
    buildings = {
        name: replace(building, layout={room: placed for room, placed in building.layout.items() if room in sets})
        for name, building in library.buildings.items()
        if name in homes or not sets.isdisjoint(building.layout)
    }
    entering = {
        found.episode_id: Instalment(found.episode_id, found.position, NO_PLAN, changes=changes)
        for found in library.instalments.values()
        if (changes := tuple(change for change in found.changes if change.id in own.entering))
    }
    part = Library(
        library.series,
        kept,
        buildings,
        {name: image for name, image in library.images.items() if name in images},
        corrections,
        {**entering, own.episode_id: own},
    )
    return library if library.is_whole and part == library else replace(part, is_whole=False)


def _with_labels_of(known: Set, episode_id: str, keys: Collection[str]) -> Set:
    """A standing set may gain a label in every episode. Each plan carries the first, and those that it used."""
    own = (label for label in known.labels[1:] if label.key in keys or label.episode_id in (episode_id, ""))
    return replace(known, labels=(*known.labels[:1], *own))


def _ancestors(library: Library, images: list[Fingerprint]) -> set[Fingerprint]:
    found: set[Fingerprint] = set()
    while images:
        image = library.images.get(images.pop())
        fresh = [source for source in image.sources if source not in found] if image else []
        found.update(fresh)
        images += fresh
    return found
