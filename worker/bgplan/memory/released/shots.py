"""A released plan's shot images, filed under the subjects that the planner will look for."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import product

from bgplan.memory.correcting import Settled
from bgplan.memory.released import forms
from bgplan.memory.released.images import Looks
from bgplan.memory.released.published import references_in
from bgplan.memory.released.release import Release
from bgplan.planning.assembly import assemble
from bgplan.planning.decided import Moment
from bgplan.planning.shots import bare_place, mood_mark, shot_subject, world_key
from bgplan.story.ids import Fingerprint, SetId, ShotId
from bgplan.story.images import Reference, ShotImage

_MOST_REORDERINGS = 3


def shot_images_of(release: Release, looks: Looks, settled: Settled, withdrawals: Sequence[Settled]) -> list[ShotImage]:
    """The planner takes the first that fits, so a displaced one comes first, unless it would be taken even now."""
    current = _current(release, settled)
    subjects, told = release.record.subjects, dict[str, list[ShotImage]]()
    for drawing in release.record.displaced_shots:
        had = drawing.reference
        reference = Reference(had.source, had.usage, had.ignore, tuple(had.keep)) if had else None
        told.setdefault(drawing.subject, []).append(ShotImage(drawing.fingerprint, "", reference, drawing.pinned))
    for name, image in zip(release.jobs, current, strict=True):
        told.setdefault(subjects.get(name, ""), []).append(image)
    filed, in_use = {(image.fingerprint, image.subject) for image in current}, {image.fingerprint for image in current}
    others = dict.fromkeys(_after_withdrawals(told, release, looks, settled, withdrawals) if withdrawals else ())
    first = [image for image in others if image.fingerprint not in in_use]
    last = [
        image for image in others if image.fingerprint in in_use and (image.fingerprint, image.subject) not in filed
    ]
    for _ in range(_MOST_REORDERINGS if first else 0):
        taken = assemble(settled.decided, _with_shots(settled, [*first, *current]).stock).shot_images
        wrong = {found.fingerprint for found, had in zip(taken, current, strict=True) if found is not had}
        if wrong.isdisjoint(image.fingerprint for image in first):
            return [*first, *current, *last]
        last += [image for image in first if image.fingerprint in wrong]
        first = [image for image in first if image.fingerprint not in wrong]
    return [*current, *first, *last]


def _with_shots(settled: Settled, images: Sequence[ShotImage]) -> Settled:
    shots: dict[str, list[ShotImage]] = {}
    for image in images:
        shots.setdefault(image.subject, []).append(image)
    return replace(settled, stock=replace(settled.stock, shots=shots))


def _current(release: Release, settled: Settled) -> list[ShotImage]:
    wanted, references, images = assemble(settled.decided, settled.stock).shot_images, references_in(release.plan), []
    pinned = settled.decided.references.keys() & release.record.pinned
    for (name, job), blank in zip(release.jobs.items(), wanted, strict=True):
        inherits = tuple(map(Fingerprint, job.inherits))
        image = ShotImage(Fingerprint(job.fingerprint), blank.subject, pinned=name in pinned, inherits=inherits)
        if name in references:
            source, told = release.jobs[references[name][0]], references[name][1]
            is_mood = told.ref_usage == "atmosphere_reference"
            keep = tuple((kept.label, kept.kind) for kept in told.keep_elements)
            mark = mood_mark(source.description) if is_mood else source.fingerprint
            reference = Reference(mark, told.ref_usage, told.ignore_elements, keep)
            image = replace(image, reference=reference, mood=Fingerprint(source.fingerprint) if is_mood else None)
        images.append(image)
    return images


def _after_withdrawals(
    by_subject: Mapping[str, list[ShotImage]],
    release: Release,
    looks: Looks,
    settled: Settled,
    withdrawals: Sequence[Settled],
) -> Iterator[ShotImage]:
    """Each image under all the subjects that it may come to have. `by_subject` has the release's.

    Only that hash says which shot an image is of, and in what place. Each that the plan knows of is tried.
    """
    backgrounds: dict[SetId, list[forms.Drawing]] = {}
    for known in release.drawings.values():
        backgrounds.setdefault(SetId(known.owner), []).append(known)
    old_world, world = forms.world_key(release.plan.visual_world_rules), world_key(release.plan.visual_world_rules)
    changes: dict[SetId, dict[str, None]] = {}
    for name, job in release.jobs.items():
        small_changes = dict.fromkeys([*(way.decided.moments[name].details for way in (settled, *withdrawals)), ()])
        sets = list(dict.fromkeys([release.judged.states[name].set, release.shown[name].set]))
        before = dict.fromkeys(["", *(change for owner in sets for change in changes.get(owner, ()))])
        places = list(_places(name, sets, backgrounds, release, looks))
        for (old_place, place, state, inherits), change in product(places, before):
            subject = forms.shot_subject(old_world, job.description, job.extra, old_place, change)
            for image, details in product(by_subject.get(subject, ()), small_changes):
                moment = Moment(release.background(state).state, None, details)
                filed = shot_subject(world, job.description, job.extra, moment, place)
                yield replace(image, subject=filed, inherits=inherits)
        for owner in sets:
            changes.setdefault(owner, {})[release.judged.views.get(name, forms.View()).change] = None


def _places(
    shot: ShotId, sets: list[SetId], backgrounds: Mapping[SetId, list[forms.Drawing]], release: Release, looks: Looks
) -> Iterator[tuple[object, object, forms.State, tuple[Fingerprint, ...]]]:
    """What may have stood for the shot's place in its subject, what does now, its state, and what it inherits."""
    states = (release.judged.states[shot], release.shown[shot])
    times, conditions = (
        dict.fromkeys(state.time for state in states),
        dict.fromkeys(state.condition for state in states),
    )
    for owner in sets:
        drawn = backgrounds.get(owner, [])
        yield from ((known.fingerprint, known.fingerprint, known.state, ()) for known in drawn if known.state)
        inheritances = [(), *((known.fingerprint,) for known in drawn if known.episode_id != release.plan.episode_id)]
        for time, condition, look in product(times, conditions, looks.get(owner, ())):
            state = forms.State(set=owner, time=time, condition=condition)
            background, told = (
                release.background(state),
                (copy.words.get(state.key) for copy in release.copies_of(owner)),
            )
            for words, is_first, inherits in product(dict.fromkeys([None, *told]), (True, False), inheritances):
                shown = replace(look.as_set, words={background: words} if words else {})
                old_place = (forms.state_subject(look.design, look.indoor, state, words), is_first, inherits)
                yield old_place, bare_place(shown, background, is_first), state, inherits
