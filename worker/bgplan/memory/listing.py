"""What a plan says of corrections and changes, in its own ids."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from bgplan.memory.correcting import Settled
from bgplan.memory.corrections.base import Correction
from bgplan.memory.corrections.contexts import Listing
from bgplan.memory.overlay import corrections_of
from bgplan.memory.recall import Known
from bgplan.memory.timeline import episode_of_change
from bgplan.messages.corrections import StandingCorrection
from bgplan.messages.plan import EarlierChange, Plan, PlanChange, ShotJob
from bgplan.planning.assembly import Assembly
from bgplan.planning.descriptions import fit_to_publish
from bgplan.planning.stock import copies_of, with_copies
from bgplan.story.ids import ChangeId, CorrectionId, Fingerprint, SetId, ShotId, change_id
from bgplan.story.images import BackgroundImage
from bgplan.story.states import Change

_UNDONE = "The set is as it was before."


@dataclass(frozen=True, slots=True)
class ListedCorrections:
    standing: list[StandingCorrection]
    dormant: list[StandingCorrection]
    displaced: Mapping[CorrectionId, tuple[Fingerprint, ...]]


def listed_corrections(
    known: Known, settled: Settled, assembly: Assembly, previous: Plan | None, differing: Collection[SetId]
) -> ListedCorrections:
    """Another episode's correction is in neither list if this one doesn't show its set, or shows it `differing`."""
    shown = {SetId(found.id) for found in assembly.sets} | set(settled.decided.main_sets.values())
    listing = Listing(
        settled.scope,
        settled.corrected,
        shown,
        assembly.background_jobs,
        assembly.floor_plan_jobs,
        settled.changes_in_view,
    )
    made = sorted(
        (found for found in corrections_of(known) if not found.withdrawn), key=lambda found: found.origin.number
    )
    relevant = [
        found
        for found in made
        if found.origin.episode_id == known.episode_id
        or (found.is_awake(listing) and set(differing).isdisjoint(found.sets))
    ]
    awake = {found.id for found in relevant if found.id not in settled.outvoted and found.is_awake(listing)}
    displaced = {found.id: known.memory.displaced[found.id] for found in made if found.id in known.memory.displaced}
    if previous:
        seen = {correction.id for correction in (*previous.corrections, *previous.dormant_corrections)}
        arrived = [
            found for found in relevant if found.id in awake and found.id not in seen and found.id not in displaced
        ]
        displaced |= _displaced_by(arrived, listing, previous, assembly, known)
    listed = [
        StandingCorrection(
            id=found.id,
            do=found.do,
            episode_id=found.origin.episode_id,
            displaced=list(displaced.get(found.id, ())),
            **found.listed_fields(listing),
        )
        for found in relevant
    ]
    return ListedCorrections(
        [found for found in listed if found.id in awake],
        [found for found in listed if found.id not in awake],
        displaced,
    )


def listed_changes(known: Known, settled: Settled) -> tuple[list[PlanChange], list[EarlierChange]]:
    """The episode's own, and those that its sets enter with."""

    def listed(change: Change) -> PlanChange:
        text = fit_to_publish(change.condition.text, "set", known.story.names) if change.condition else _UNDONE
        return PlanChange(
            id=change.id,
            set_id=change.set,
            scene_index=change.scene,
            text=text,
            quote=change.quote,
            lasting=change.lasting or change.id in outliving,
            ends=list(change.ends),
        )

    outliving, episodes = {change.id for change in lasting_changes(settled)}, episode_of_change(known.library)
    entering = (change for changes in settled.entering.values() for change in changes)
    earlier = [
        EarlierChange(**listed(change).model_dump(), episode_id=episodes.get(change.id, "")) for change in entering
    ]
    return [listed(change) for change in settled.timeline.changes], earlier


def lasting_changes(settled: Settled) -> list[Change]:
    """Those that later episodes must know of: the lasting ones, and those that end one."""
    shots_of: dict[ChangeId, list[ShotId]] = {}
    for shot, changes in settled.timeline.showing.items():
        for change in changes:
            shots_of.setdefault(change.id, []).append(shot)
    outliving = {change.id: change.id for changes in settled.entering.values() for change in changes}
    kept = []
    for change in settled.timeline.changes:
        ends = tuple(outliving[ended] for ended in change.ends if ended in outliving)
        if change.lasting and (left := _as_people_left_it(change, shots_of.get(change.id, []), settled)):
            outliving[change.id] = left.id
            kept.append(replace(left, ends=ends))
        elif ends:
            kept.append(replace(change, condition=None, ends=ends))
    return kept


def _as_people_left_it(change: Change, shots: Sequence[ShotId], settled: Settled) -> Change | None:
    """Damage that they overruled in all its shots does not last. Their own words for the last of those do."""
    moments = [settled.decided.moments[shot] for shot in shots]
    if change.condition is None:
        return None
    if not moments or any(change.condition in (*moment.state.conditions, *moment.details) for moment in moments):
        return change
    own = next((c for c in moments[-1].state.conditions if c in settled.corrected.own_conditions.values()), None)
    return replace(change, id=change_id(change.id, own.text), condition=own, large=True) if own else None


def _displaced_by(
    arrived: Sequence[Correction], listing: Listing, previous: Plan, assembly: Assembly, known: Known
) -> dict[CorrectionId, tuple[Fingerprint, ...]]:
    """Shares out the images that have gone among the corrections that have come. A joined set loses all of its own."""
    if not arrived:
        return {}
    image_of = {job.id: job.fingerprint for job in previous.render_jobs}
    needs = {job.id: job.needs for job in previous.render_jobs}
    shots, made_from = set(listing.scope.shots.values()), copies_of(needs)
    jobs_of: dict[str, list[str]] = {}
    for job in (job for job in previous.render_jobs if isinstance(job, ShotJob)):
        for name in (job.location_id, job.set_id):
            jobs_of.setdefault(name, []).extend([job.id, *(need for need in job.needs if need not in shots)])
    gone = set(image_of.values()) - {job.fingerprint for job in assembly.render_jobs}
    shares: dict[CorrectionId, set[str]] = {}
    for correction in arrived:
        fields = correction.listed_fields(listing)
        named = [*fields.get("shots", ()), *fields.get("locations", ()), fields.get("target") or "", *correction.sets]
        touched = with_copies([job for name in named for job in (name, *jobs_of.get(name, ()))], made_from)
        shares[correction.id] = gone & {image_of.get(job, "") for job in touched}
        gone -= shares[correction.id]
        if correction.do in ("same_set", "known_set"):
            shares[correction.id] |= set(
                _images_of((name for name in correction.sets if name in listing.corrected.survivors), known)
            )
    shares[arrived[0].id] |= gone
    return {name: tuple(map(Fingerprint, sorted(images))) for name, images in shares.items()}


def _images_of(sets: Iterable[SetId], known: Known) -> list[Fingerprint]:
    wanted = set(sets)
    backgrounds = (image for image in known.library.images.values() if isinstance(image, BackgroundImage))
    return [image.fingerprint for image in backgrounds if image.background.state.set in wanted]
