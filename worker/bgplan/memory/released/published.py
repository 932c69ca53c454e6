"""What the public part of a released plan tells."""

import re

from bgplan.memory.keys import ShotKey
from bgplan.memory.reviewing import outline_of
from bgplan.messages.documents import LocationRef
from bgplan.messages.episode import Pins, shot_id
from bgplan.messages.plan import Plan, ShotJob
from bgplan.story.ids import ShotId
from bgplan.story.index import Story

# A plan holds its episode's pins only as notices. These are the release's words.
_PIN_NOTICES = {
    "A pin joins these locations.": "together",
    "A pin keeps these locations apart.": "apart",
    "A pin gives these shots one background: that of the earliest.": "same_state",
}
_REFERENCE_NOTICE = re.compile(r"A pin sets this shot's reference to (\w+)\.")


def shot_key(shot: ShotId) -> ShotKey:
    """A location's id serves as its key, and may read like a shot's."""
    return ShotKey(f"shot {shot}")


def shot_jobs(plan: Plan) -> dict[ShotId, ShotJob]:
    """In story order."""
    jobs = {job.id: job for job in plan.render_jobs if isinstance(job, ShotJob)}
    order = (shot_id(entry.scene_index, entry.shot_index) for entry in plan.dependency.dependencies)
    return {name: jobs[name] for name in order}


def references_in(plan: Plan) -> dict[ShotId, tuple[ShotId, LocationRef]]:
    """For each shot that has a reference: its source, and the reference."""
    return {
        shot_id(entry.scene_index, entry.shot_index): (shot_id(reference.scene_index, reference.shot_index), reference)
        for entry in plan.dependency.dependencies
        for reference in entry.location_refs
    }


def pinned_outline_of(plan: Plan) -> Story:
    pins: dict[str, list[object]] = {}
    references = references_in(plan)
    for notice in (notice for notice in plan.notices if notice.code == "pin_applied"):
        if (kind := _PIN_NOTICES.get(notice.message)) and len(notice.subjects) > 1:
            pins.setdefault(kind, []).append(notice.subjects)
        elif _REFERENCE_NOTICE.match(notice.message):
            source, reference = references.get(notice.subjects[0], (None, None))
            pin = {"shot": notice.subjects[0], "source": source, "ref_usage": reference and reference.ref_usage}
            pins.setdefault("references", []).append(pin)
    return Story(outline_of(plan).episode.model_copy(update={"pins": Pins.model_validate(pins)}))
