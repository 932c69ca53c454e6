"""The images of a plan: which must be paid for and why, and the waves in which they are drawn."""

from collections import Counter
from typing import Literal, get_args

from bgplan.memory.diff import Entry, Job, images_had, images_of, plan_diff
from bgplan.memory.library import library_of
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Images, JobKind, Plan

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
    "description",
    "setting",
    "built_on",
    "reference",
    "needs",
    "extra",
    "other",
)


class Bill:
    def __init__(self, plan: Plan, previous: Plan | None) -> None:
        library = library_of(plan)
        self._plan, self._jobs = plan, {job.id: job for job in plan.render_jobs}
        # One for each image: two locations may share a background.
        firsts = {job.fingerprint: job for job in reversed(plan.render_jobs)}
        self.images: list[Job] = [job for job in plan.render_jobs if firsts[job.fingerprint] is job]
        self._episodes = {drawing.fingerprint: drawing.episode_id for drawing in library.drawings}
        self.totals = images_of(firsts, previous, library) if previous else self._stated()
        self._statuses = self._told_apart(previous)
        self.changes = self._changes(previous) if previous else {}
        self.dropped = len({job.fingerprint for job in previous.render_jobs} - firsts.keys()) if previous else 0

    @property
    def is_itemised(self) -> bool:
        return len(self._statuses) == len(self.images)

    @property
    def is_mixed(self) -> bool:
        return bool(self.totals and self.totals.new < self.totals.total)

    @property
    def statuses(self) -> list[Status]:
        """Those that any image has."""
        return [status for status in get_args(Status) if self.totals and getattr(self.totals, status)]

    def status(self, job: str) -> Status | None:
        return self._statuses.get(self._jobs[job].fingerprint)

    def drawn_in(self, job: str) -> str | None:
        """The earlier episode whose image this is."""
        return self._episodes.get(self._jobs[job].fingerprint)

    def starts_from(self, job: str) -> str | None:
        """The episode whose image this one inherits."""
        return next((self._plan.inherited[image].episode_id for image in self._jobs[job].inherits), None)

    def counts(self, kind: JobKind) -> Counter[Status | None]:
        return Counter(self.status(job.id) for job in self.images if job.kind == kind)

    @property
    def waves(self) -> list[list[Job]]:
        waves: dict[int, list[Job]] = {}
        for job in sorted(self.images, key=lambda job: job.wave):
            waves.setdefault(job.wave, []).append(job)
        return list(waves.values())

    def _stated(self) -> Images | None:
        """A plan of the first release states none, and so tells nothing of what it kept."""
        if self._plan.images or self._plan.provenance.carried_from:
            return self._plan.images
        return Images(total=len(self.images), new=len(self.images), kept=0, reused=0)

    def _told_apart(self, previous: Plan | None) -> dict[str, Status]:
        """Without the previous plan, which images are the kept ones shows only if all or none are."""
        wanted, totals = {job.fingerprint for job in self.images}, self.totals
        if previous:
            kept = wanted.intersection(images_had(previous))
        elif totals and totals.kept in (0, totals.total):
            kept = wanted if totals.kept else set()
        else:
            return {}
        return {image: "kept" if image in kept else "reused" if image in self._episodes else "new" for image in wanted}

    def _changes(self, previous: Plan) -> dict[str, list[str]]:
        """The new images' jobs, by cause."""
        redone = {entry.id: entry for entry in plan_diff(previous, self._plan).redo}
        earlier = {correction.id for correction in previous.corrections}
        rejected = {at.target for at in self._plan.corrections if at.do == "redo" and at.id not in earlier}
        found: dict[str, list[str]] = {cause: [] for cause in CAUSES}
        told = {shot_id(at.scene_index, at.shot_index): n for n, at in enumerate(self._plan.dependency.dependencies)}
        for job in sorted((job.id for job in self.images), key=lambda job: told.get(job, -1)):
            if self.status(job) == "new":
                found["rejected" if job in rejected else _cause(redone.get(job))].append(job)
        return {cause: jobs for cause, jobs in found.items() if jobs}


def _cause(entry: Entry | None) -> str:
    if entry is None:
        return "added"
    true = {*entry.changed, "built_on" if entry.redone_inputs else "other"}
    return next(cause for cause in CAUSES if cause in true)
