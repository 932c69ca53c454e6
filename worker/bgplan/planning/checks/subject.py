"""A plan under test, indexed for the rules. It may be wrong in any way, so every look-up can miss."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from typing import TypeVar

from bgplan.messages.documents import BuildingGroup
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Plan, ShotJob
from bgplan.story.index import Story

T = TypeVar("T")
Findings = Iterator[tuple[str, str]]  # a JSON path, and what is wrong there
Rule = Callable[["Subject"], Findings]


class Subject:
    def __init__(self, story: Story, message: Plan) -> None:
        self.story, self.message, self.plan = story, message, message.plan
        self.groups = _at_paths("$.classify.building_groups", message.classify.building_groups)
        self.floors = _at_paths("$.plan.floor_plans", message.plan.floor_plans)
        self.backgrounds = _at_paths("$.plan.chain_bg_groups", message.plan.chain_bg_groups)
        self.fallbacks = _at_paths("$.plan.prev_shot_only", message.plan.prev_shot_only)
        self.links = _at_paths("$.links", message.links)
        self.changes = _at_paths("$.changes", message.changes)
        self.jobs = _at_paths("$.render_jobs", message.render_jobs)
        self.references = [
            (
                f"{path}.location_refs[0]",
                shot_id(entry.scene_index, entry.shot_index),
                shot_id(ref.scene_index, ref.shot_index),
                ref,
            )
            for path, entry in _at_paths("$.dependency.dependencies", message.dependency.dependencies)
            for ref in entry.location_refs
        ]
        self.group_of = {member.loc_id: group for _, group in self.groups for member in group.members}
        self.floor_of = {location: floor.id for _, floor in self.floors for location in floor.location_ids}
        self.background_named = {background.id: background for _, background in self.backgrounds}
        self.background_of = {shot: background for _, background in self.backgrounds for shot in background.shot_ids}
        self.shot_jobs = {job.id: job for job in message.render_jobs if isinstance(job, ShotJob)}
        self.fingerprints = {job.id: job.fingerprint for job in message.render_jobs}
        self._totals = {id(group): self.shots_in(at.loc_id for at in group.members) for _, group in self.groups}

    def shots_in(self, locations: Iterable[str]) -> int:
        return sum(len(self.story.shots_at.get(location, ())) for location in locations)

    def total_of(self, group: BuildingGroup) -> int:
        return self._totals[id(group)]

    def set_of(self, shot: str) -> str | None:
        """The first release knew no sets: each location was one."""
        job = self.shot_jobs.get(shot)
        return (job.set_id or job.location_id) if job else None

    def side_of(self, shot: str) -> str | None:
        """Its own or, if that is open, its background's."""
        job, background = self.shot_jobs.get(shot), self.background_of.get(shot)
        return (job.side if job else None) or (background.side if background else None)

    def state_of(self, shot: str) -> str | None:
        return self.shot_jobs[shot].state if shot in self.shot_jobs else None


def each_once(path: str, found: Iterable[str], due: Iterable[str]) -> Findings:
    counts, wanted = Counter(found), set(due)
    for what, ids in (
        ("missing", wanted - counts.keys()),
        ("not expected", counts.keys() - wanted),
        ("repeated", {name for name, count in counts.items() if count > 1}),
    ):
        if ids:
            yield path, f"{what}: {', '.join(sorted(ids)[:10])}{', …' if len(ids) > 10 else ''}"


def _at_paths(path: str, items: Iterable[T]) -> list[tuple[str, T]]:
    return [(f"{path}[{number}]", item) for number, item in enumerate(items)]
