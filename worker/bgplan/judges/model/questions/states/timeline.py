"""One set's changes in story order: those that it came with, those known already, and those just found."""

import math
from collections.abc import Iterable

from bgplan.judges.model.questions.states.findings import Findings
from bgplan.judges.model.questions.states.sites import Sites
from bgplan.planning.ids import condition_slug
from bgplan.story.ids import SetId
from bgplan.story.states import Change

Moment = tuple[int, float]  # the positions of a scene and a shot
BEFORE_THE_EPISODE: Moment = (-1, 0)


def moment_of(change: Change, sites: Sites) -> Moment:
    shot = sites.story.shots.get(change.shot or "")
    return sites.story.scene_at[change.scene].position, shot.position if shot else math.inf


def timeline(name: SetId, sites: Sites, findings: Findings) -> list[tuple[Moment, Change]]:
    found = (change for change in findings.changes.values() if change.set == name)
    own = {
        change.id: change
        for change in (*sites.changes_of.get(name, ()), *found)
        if change.scene in sites.story.scene_at
    }
    return [
        *((BEFORE_THE_EPISODE, change) for change in sites.brief.entering.get(name, ())),
        *sorted(((moment_of(change, sites), change) for change in own.values()), key=lambda pair: pair[0]),
    ]


def in_force(changes: Iterable[Change]) -> list[Change]:
    """Those that show once all these have happened."""
    listed = list(changes)
    ended = {name for change in listed for name in change.ends}
    return [change for change in listed if change.condition and change.id not in ended]


def name_of(change: Change, sites: Sites) -> str:
    """By which the model refers to it. Names are surer than numbers, which it would have to count on from ours."""
    if change.condition is None:
        return "undoing"
    return change.condition.name or condition_slug(change.condition.text, sites.story.names)
