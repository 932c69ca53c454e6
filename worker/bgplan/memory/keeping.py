"""Writes down what a plan leaves behind: in the series' library, and in the episode's memory."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from typing import TypeVar

from bgplan.memory.correcting import Settled
from bgplan.memory.corrections.base import Correction
from bgplan.memory.holdover import still_held, without_holdover
from bgplan.memory.images import drawn_sides
from bgplan.memory.keys import message_hash, text_hash
from bgplan.memory.library import Anchor, Instalment, Library, PlanOrder, position_of, without_stand_ins
from bgplan.memory.listing import lasting_changes
from bgplan.memory.placing import with_parted_sets
from bgplan.memory.recall import Known, text_key
from bgplan.memory.record import EarlierText, Facing, Memory, RememberedShot
from bgplan.messages.arrangement import SIDES
from bgplan.messages.corrections import Corrections
from bgplan.messages.plan import Plan
from bgplan.planning.assembly import Assembly
from bgplan.story.ids import Fingerprint, SetId, ShotId
from bgplan.story.sets import Building, Set
from bgplan.story.states import Change

Key = TypeVar("Key")
Versioned = TypeVar("Versioned", Set, Building)


def library_after(
    known: Known, before: Library, settled: Settled, assembly: Assembly | None, order: PlanOrder
) -> Library:
    """`before` is the library as the message found it. With no assembly, the latest plan stays the episode's plan."""
    library, corrected = with_parted_sets(known, settled.corrected).library, settled.corrected
    buildings, images = dict(library.buildings), library.images
    anchors = before.instalments[known.episode_id].anchors if known.episode_id in before.instalments else {}
    if assembly:
        for name, layout in assembly.layouts.items():
            building = buildings.get(name) or Building(name, corrected.buildings[name].look)
            buildings[name] = building if building.layout is layout else replace(building, layout=layout)
        images = {**images, **{name: image for name, image in assembly.images.items() if name not in images}}
        anchors = {name: Anchor(image, corrected.sets[name].appearance) for name, image in assembly.anchors.items()}
    instalment = Instalment(
        known.episode_id,
        position_of(known.story.episode),
        order,
        sets=tuple(_sets_played(known, settled)),
        changes=tuple(_before_joins(known, settled, lasting_changes(settled))),
        entering=frozenset(change.id for changes in settled.entering.values() for change in changes),
        anchors=anchors,
    )
    instalments = without_stand_ins({**library.instalments, known.episode_id: instalment})
    library = without_holdover(replace(library, instalments=instalments), before, known.memory)
    return replace(
        library,
        sets=_versioned(library.sets, before.sets),
        buildings=_versioned(buildings, before.buildings),
        images=images,
        corrections={name: _standing(correction) for name, correction in library.corrections.items()},
    )


def memory_after(known: Known, settled: Settled, assembly: Assembly, message: Corrections | None) -> Memory:
    """All but what it keeps of the plan itself, which `with_plan` adds."""
    memory, episode, sets = known.memory, known.story.episode, known.library.sets
    had = {(image.fingerprint, image.subject) for image in memory.shot_images}
    own = (name for name in _sets_played(known, settled) if name in sets and known.owns(name))
    text = EarlierText(
        {place.key: place.group for place in memory.places.values() if place.group not in ("", place.key)},
        {name: sets[name].appearance for name in own},
    )
    is_same_text = memory.is_made_from(episode) or memory.text == text_hash(episode)
    assets = (job for job in assembly.render_jobs if job.kind != "shot")
    return replace(
        memory,
        series=known.library.series,
        message=message_hash(episode),
        text=text_hash(episode),
        shots=_with_facings(known, settled, assembly),
        earlier_texts={**memory.earlier_texts, text_key(known): text},
        shot_images=(*memory.shot_images, *(i for i in assembly.shot_images if (i.fingerprint, i.subject) not in had)),
        shown=memory.shown.union(Fingerprint(job.fingerprint) for job in assets),
        held=still_held(known.library, memory),
        corrections=tuple(map(_standing, memory.corrections)),
        handled=memory.handled.union(message_hash(sent) for sent in (episode, message) if sent),
        plans=memory.plans if is_same_text else {},
        redrawn=memory.redrawn if is_same_text else {},
    )


def with_plan(memory: Memory, plan: Plan, previous: Plan | None) -> Memory:
    before = {job.id: job.fingerprint for job in previous.render_jobs} if previous and memory.plans else {}
    redrawn = (job.id for job in plan.render_jobs if before and before.get(job.id) != job.fingerprint)
    return replace(
        memory,
        order=PlanOrder(plan.revision, plan.amendment),
        plans={**memory.plans, plan.request_id: plan.amendment},
        redrawn={**memory.redrawn, **dict.fromkeys(redrawn, plan.amendment)},
    )


def _sets_played(known: Known, settled: Settled) -> list[SetId]:
    memory = known.memory
    judged = [place.set for place in memory.places.values() if place.set]
    judged += [shot.staging.set for shot in memory.shots.values() if shot.staging and not shot.is_in_main_set]
    shown = (moment.state.set for moment in settled.decided.moments.values())
    changed = (change.set for change in settled.timeline.changes)
    return list(dict.fromkeys([*judged, *settled.corrected.main_sets.values(), *shown, *changed]))


def _before_joins(known: Known, settled: Settled, changes: Iterable[Change]) -> Iterator[Change]:
    """Each in the set that it was judged to be in, so that it goes back there the moment that a join is withdrawn."""
    mains = {place.key: place.set for place in known.memory.places.values()}
    judged = {change.id: (change.place and mains.get(change.place)) or change.set for change in known.memory.changes}
    for change in changes:
        is_joined = settled.corrected.survivors.get(judged.get(change.id, change.set)) == change.set
        yield replace(change, set=judged[change.id]) if is_joined else change


def _with_facings(known: Known, settled: Settled, assembly: Assembly) -> dict[ShotId, RememberedShot]:
    """Fixes, for each shot that is planned in a set for the first time, which sides of it the series had drawn.

    Those of this plan count, so a shot keeps its background when the only other shot of its side is cut. In a set
    without sides the shot stays open, even if another episode arranges that set later.
    """
    moments, shots = settled.decided.moments, dict(known.memory.shots)
    drawn = drawn_sides(settled.stock, settled.corrected, {moment.state.set for moment in moments.values()})
    asked_for = {(background.state.set, background.side) for background in assembly.background_jobs}
    for name, shot in shots.items():
        shown = moments[name].state.set
        if (facing := shot.facings.get(shown, Facing())).drawn is None:
            side = facing.side if settled.decided.sets[shown].design.arrangement else None
            sides = tuple(each for each in SIDES if each in drawn[shown] or (shown, each) in asked_for)
            shots[name] = replace(shot, facings={**shot.facings, shown: Facing(side, sides)})
    return shots


def _standing(correction: Correction) -> Correction:
    return replace(correction, origin=replace(correction.origin, path="")) if correction.origin.path else correction


def _versioned(entries: Mapping[Key, Versioned], before: Mapping[Key, Versioned]) -> dict[Key, Versioned]:
    """An entry that has not changed stays the same object, which is how the store tells what to write."""

    def stamped(name: Key, entry: Versioned) -> Versioned:
        had = before.get(name)
        if had is None or entry is had:
            return entry
        return had if entry == had else replace(entry, version=had.version + 1)

    return {name: stamped(name, entry) for name, entry in entries.items()}
