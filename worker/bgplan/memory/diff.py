"""What a new plan costs, given the images of an old one."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from bgplan.memory.carried import opened
from bgplan.messages.documents import LocationRef
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import AssetJob, Images, Plan, ShotJob
from bgplan.planning.shots import world_key

Job = AssetJob | ShotJob


class NotComparable(ValueError):
    pass


@dataclass(frozen=True, slots=True)
class Entry:
    id: str
    kind: str
    changed: list[str] = field(default_factory=list)  # what differs in the job itself
    redone_inputs: list[str] = field(default_factory=list)
    reuse: str | None = None  # the old job whose image is the one wanted
    reuse_from: str | None = None  # the episode that made it, or the correction that displaced it, if not the old plan


@dataclass(frozen=True, slots=True)
class Diff:
    """Each list is in its plan's order, so a job comes after those that it needs."""

    keep: list[Entry]
    redo: list[Entry]
    add: list[Entry]
    delete: list[Entry]
    images: Images


def _bill(old_plan: Plan, new_plan: Plan) -> Images:
    """For a consumer that has the old plan's images, and those that the new plan says exist."""
    jobs = {job.fingerprint: job for job in new_plan.render_jobs}
    displaced = (image for correction in old_plan.corrections for image in correction.displaced)
    kept = jobs.keys() & {*(job.fingerprint for job in old_plan.render_jobs), *displaced}
    is_its_successor = new_plan.provenance.carried_from == old_plan.request_id
    kept |= {image for image, job in jobs.items() if job.status == "kept" and is_its_successor}
    reused = {image for image, job in jobs.items() if job.status == "reused"} - kept
    new = [job for image, job in jobs.items() if image not in kept and image not in reused]
    free = sum(job.supplied or (job.kind != "shot" and bool(job.svg)) for job in new)
    return Images(total=len(jobs), new=len(new), kept=len(kept), reused=len(reused), free=free)


def plan_diff(old_plan: Plan, new_plan: Plan) -> Diff:
    """Ids and fingerprints decide. The rest of the plans only explains."""
    if old_plan.episode_id != new_plan.episode_id:
        raise NotComparable(f"the plans are of different episodes: {old_plan.episode_id} and {new_plan.episode_id}")
    old, new = _Jobs(old_plan, "old"), _Jobs(new_plan, "new")
    kept = {name for name, job in new.named.items() if old.fingerprint(name) == job.fingerprint}
    library, _ = opened(new_plan) or (None, None)
    earlier = {job.fingerprint for job in new_plan.render_jobs if job.status in ("kept", "reused")}
    # Renumbering moves an image to an id that is new, or to one that another image had.
    elsewhere: dict[str, tuple[str, str | None]] = {
        name: (image.job, image.episode_id)
        for name, image in (library.images if library else {}).items()
        if name in earlier
    }
    displaced = {image: correction.id for correction in old_plan.corrections for image in correction.displaced}
    elsewhere |= {
        job.fingerprint: (job.id, displaced[job.fingerprint])
        for job in new_plan.render_jobs
        if job.fingerprint in displaced
    }
    elsewhere |= {job.fingerprint: (name, None) for name, job in reversed(old.named.items())}

    gone = [Entry(name, job.kind) for name, job in old.named.items() if name not in new.named]
    diff = Diff([], [], [], gone, _bill(old_plan, new_plan))
    for name, job in new.named.items():
        reuse, origin = elsewhere.get(job.fingerprint, (None, None))
        if name in kept:
            diff.keep.append(Entry(name, job.kind))
            continue
        entry = Entry(name, job.kind, reuse=reuse, reuse_from=origin)
        if name in old.named:
            diff.redo.append(entry if reuse else _explained(old, new, job))
        else:
            diff.add.append(entry)
        elsewhere.setdefault(job.fingerprint, (name, new_plan.episode_id))  # two locations may share a new background
    return diff


class _Jobs:
    def __init__(self, plan: Plan, which: str) -> None:
        self.world = world_key(plan.visual_world_rules)
        self.in_series = plan.continuity is not None
        self.named: dict[str, Job] = {job.id: job for job in plan.render_jobs}
        for name, count in Counter(job.id for job in plan.render_jobs).items():
            if count > 1:
                raise NotComparable(f"the {which} plan has {count} render jobs with the id {name}")
        self._floor_plans = {job.id for job in plan.render_jobs if job.kind == "floor_plan"}
        self._assets: dict[str, Mapping[str, object]] = {
            **{at.id: {"locations": at.location_ids, "description": at.description} for at in plan.plan.floor_plans},
            **{at.id: {"description": at.description, "time": at.time} for at in plan.plan.chain_bg_groups},
        }
        self._references: dict[str, LocationRef] = {
            shot_id(entry.scene_index, entry.shot_index): reference
            for entry in plan.dependency.dependencies
            for reference in entry.location_refs
        }

    def fingerprint(self, name: str) -> str | None:
        return self.named[name].fingerprint if name in self.named else None

    def content(self, name: str) -> Mapping[str, object]:
        """What the job's fingerprint covers, besides the world rules and its inputs."""
        job, reference = self.named[name], self._references.get(name)
        if job.kind != "shot":
            return self._assets.get(name, {})
        return {
            "description": job.description,
            "state": job.state,
            "setting": job.setting,
            "extra": job.extra,
            "reference": reference and (reference.ref_usage, reference.ignore_elements, reference.keep_elements),
        }

    def inputs(self, name: str) -> list[str]:
        """The needs that pass a change on: all but an atmosphere reference and a floor plan."""
        reference = self._references.get(name)
        needs = [need for need in self.named[name].needs if need not in self._floor_plans]
        if reference is None or reference.ref_usage != "atmosphere_reference":
            return needs
        return [need for need in needs if need != shot_id(reference.scene_index, reference.shot_index)]


def _explained(old: _Jobs, new: _Jobs, job: Job) -> Entry:
    before, inputs_before, inputs = old.content(job.id), old.inputs(job.id), new.inputs(job.id)
    changed = ["visual_world_rules"] if old.world != new.world and (job.kind == "shot" or not new.in_series) else []
    changed += [part for part, value in new.content(job.id).items() if before.get(part) != value]
    # An input that was only renumbered is still the same image.
    images_before = {old.fingerprint(name) for name in inputs_before}
    differing = [name for name in inputs if new.fingerprint(name) not in images_before]
    redone = [name for name in differing if name in inputs_before]
    if redone != differing or len(inputs) != len(inputs_before):
        changed.append("needs")
    return Entry(job.id, job.kind, changed, redone)
