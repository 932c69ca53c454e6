"""The images of a plan: which must be paid for and why, and the waves in which they are drawn."""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, get_args

from bgplan.memory.diff import Entry, plan_diff
from bgplan.memory.library import Library
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import AssetJob, Images, JobKind, Plan, ShotJob
from bgplan.settings import Price

Job = AssetJob | ShotJob
Status = Literal["new", "kept", "reused"]
KINDS: tuple[JobKind, ...] = ("floor_plan", "chain_bg", "shot")

# The first that applies is the cause. Most are the parts of a job that `plan_diff` compares.
CAUSES = (
    "added",
    "rejected",
    "visual_world_rules",
    "locations",
    "time",
    "state",
    "side",
    "description",
    "setting",
    "built_on",
    "reference",
    "needs",
    "extra",
    "other",
)


@dataclass(frozen=True, slots=True)
class Bill:
    images: tuple[Job, ...]  # one job for each: two locations may share a background
    totals: Images | None  # None for a revision that the first release planned, which doesn't say what it kept
    statuses: Mapping[str, Status]  # by fingerprint. Empty if the plan doesn't tell which images are the kept ones
    drawn_in: Mapping[str, str]  # by fingerprint: the other episode whose image it is
    finished: Collection[str] | None  # None without an image store

    @property
    def is_itemised(self) -> bool:
        return self.finished is not None or len(self.statuses) == len(self.images)

    @property
    def is_mixed(self) -> bool:
        return bool(self.totals and self.totals.new < self.totals.total)

    @property
    def work(self) -> list[Job]:
        """What is still to be made. Without an image store, that is taken to be what this plan is the first to need."""
        if self.finished is not None:
            return [job for job in self.images if job.fingerprint not in self.finished and not job.supplied]
        is_new = (self.statuses.get(job.fingerprint, "new") == "new" for job in self.images)
        return [job for job, new in zip(self.images, is_new, strict=True) if new and not job.supplied]

    @property
    def to_pay(self) -> int:
        if self.totals and not self.is_itemised:
            return self.totals.new - self.totals.free
        return sum(not is_free(job) for job in self.work)

    @property
    def shared(self) -> int:
        """Of those to pay for, how many the season's page counts under another episode."""
        return sum(job.fingerprint in self.drawn_in and not is_free(job) for job in self.work)

    @property
    def parts(self) -> dict[str, int]:
        """All the images, by what they cost."""
        if self.finished is not None:
            done = sum(job.fingerprint in self.finished for job in self.images)
            parts = {"unrendered": self.to_pay, "free": len(self.images) - done - self.to_pay, "finished": done}
        elif totals := self.totals:
            parts = {"new": self.to_pay, "free": totals.new - self.to_pay, "kept": totals.kept, "reused": totals.reused}
        else:
            parts = {}
        return {name: count for name, count in parts.items() if count}

    @property
    def columns(self) -> list[Status]:
        present = set(self.statuses.values())
        return [status for status in get_args(Status) if status in present] if self.is_mixed else []

    def counts(self, kind: JobKind) -> Counter[Status | None]:
        return Counter(self.statuses.get(job.fingerprint) for job in self.images if job.kind == kind)

    @property
    def waves(self) -> list[list[Job]]:
        waves: dict[int, list[Job]] = {}
        for job in sorted(self.work, key=lambda job: job.wave):
            waves.setdefault(job.wave, []).append(job)
        return list(waves.values())


def bill_of(plan: Plan, library: Library, previous: Plan | None, finished: Collection[str] | None) -> Bill:
    firsts = {job.fingerprint: job for job in reversed(plan.render_jobs)}
    images = tuple(job for job in plan.render_jobs if firsts[job.fingerprint] is job)
    drawn_in = {fingerprint: image.episode_id for fingerprint, image in plan.inherited.items()}
    drawn_in |= {str(fingerprint): image.episode_id for fingerprint, image in library.images.items()}
    elsewhere = {fingerprint: episode for fingerprint, episode in drawn_in.items() if episode != plan.episode_id}
    totals = plan_diff(previous, plan).images if previous else _stated(plan, len(images))
    return Bill(images, totals, _statuses(images, totals, previous, elsewhere), elsewhere, finished)


def is_free(job: Job) -> bool:
    """Code draws it, or a person gave it."""
    return job.supplied or (isinstance(job, AssetJob) and job.svg is not None)


def money(images: int, price: Price | None) -> str:
    if price is None:
        return ""
    places = max(0, -int(price.amount.as_tuple().exponent))
    return f"{Decimal(images) * price.amount:,.{2 if places else 0}f} {price.currency}".strip()


def causes_of(plan: Plan, previous: Plan, bill: Bill) -> dict[str, list[str]]:
    """The new images' jobs, by why they are new."""
    redone = {entry.id: entry for entry in plan_diff(previous, plan).redo}
    earlier = {correction.id for correction in previous.corrections}
    rejected = {
        standing.target for standing in plan.corrections if standing.do == "redo" and standing.id not in earlier
    }
    shots = (shot_id(entry.scene_index, entry.shot_index) for entry in plan.dependency.dependencies)
    positions = {shot: position for position, shot in enumerate(shots)}
    found: dict[str, list[str]] = {cause: [] for cause in CAUSES}
    for job in sorted(bill.images, key=lambda job: positions.get(job.id, -1)):
        if bill.statuses.get(job.fingerprint) == "new":
            found["rejected" if job.id in rejected else _cause(redone.get(job.id))].append(job.id)
    return {cause: jobs for cause, jobs in found.items() if jobs}


def _stated(plan: Plan, count: int) -> Images | None:
    if plan.images or plan.provenance.carried_from:
        return plan.images
    return Images(total=count, new=count, kept=0, reused=0)


def _statuses(
    images: tuple[Job, ...], totals: Images | None, previous: Plan | None, elsewhere: Collection[str]
) -> dict[str, Status]:
    """A plan of an earlier release shows which images are the kept ones only if all or none are."""
    wanted = {job.fingerprint for job in images}
    if previous:
        displaced = (image for correction in previous.corrections for image in correction.displaced)
        kept = wanted & {*(job.fingerprint for job in previous.render_jobs), *displaced}
    elif all(job.status for job in images):
        return {job.fingerprint: job.status for job in images if job.status}
    elif totals and totals.kept in (0, totals.total):
        kept = wanted if totals.kept else set()
    else:
        return {}
    return {image: "kept" if image in kept else "reused" if image in elsewhere else "new" for image in wanted}


def _cause(entry: Entry | None) -> str:
    if entry is None:
        return "added"
    true = {*entry.changed, "built_on" if entry.redone_inputs else "other"}
    return next((cause for cause in CAUSES if cause in true), "other")
