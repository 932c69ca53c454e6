"""Makes one answer of the runs that went side by side. Where two tell of one thing, the first holds."""

from collections.abc import Sequence
from dataclasses import replace

from bgplan.judges.model.questions.states.changes import is_in_the_present
from bgplan.judges.model.questions.states.findings import Findings
from bgplan.judges.model.questions.states.sides import names_at, side_showing
from bgplan.judges.model.questions.states.sites import Sites
from bgplan.judges.model.questions.states.timeline import moment_of
from bgplan.planning.answers import Scenery
from bgplan.story.ids import SetId, ShotId
from bgplan.story.index import StoryScene
from bgplan.story.states import Change, Condition, Staging


def merged(runs: Sequence[Findings], sites: Sites) -> Scenery:
    whole = Findings()
    for run in reversed(runs):
        whole.building_looks |= run.building_looks
        whole.new_sets |= run.new_sets
        whole.looks |= run.looks
        whole.arrangements |= run.arrangements
    conditions: dict[tuple[SetId, str], Condition] = {}
    for run in runs:
        for shot, staging in run.stagings.items():
            passing = staging.passing and conditions.setdefault((staging.set, staging.passing.name), staging.passing)
            whole.stagings[shot] = replace(_facing(shot, run, whole, sites), passing=passing)
    used = {staging.set for staging in whole.stagings.values()}
    unused = whole.new_sets.keys() - used
    return Scenery(
        whole.building_looks,
        {name: new for name, new in whole.new_sets.items() if name in used},
        {name: look for name, look in whole.looks.items() if name not in unused},
        {name: room for name, room in whole.arrangements.items() if room and name not in unused},
        whole.stagings,
        frozenset(shot for run in runs for shot in run.guessed),
        tuple(change for change in _changes(runs, whole, sites) if change.set not in unused),
    )


def _facing(shot: ShotId, run: Findings, whole: Findings, sites: Sites) -> Staging:
    """A run that never saw the arrangement that holds has still said which things are behind the shot."""
    staging = run.stagings[shot]
    final, own = whole.arrangement_of(staging.set, sites), run.arrangement_of(staging.set, sites)
    if final is None:
        return replace(staging, side=None)
    if staging.side and own is final:
        return staging
    things = names_at(own, staging.side) if own and staging.side else run.backdrops.get(shot, "")
    return replace(staging, side=side_showing(final, things))


def news_for(runs: Sequence[Findings], sites: Sites) -> list[list[Change]]:
    """For each run: what the others found to happen to its sets, in scenes that are at other sets."""
    owners = {name: number for number, run in enumerate(runs) for name, _ in run.scenes_read}
    news: list[list[Change]] = [[] for _ in runs]
    for change in merged(runs, sites).changes:
        if change.condition and change.set in owners and change.id not in runs[owners[change.set]].changes:
            news[owners[change.set]].append(change)
    return news


def _changes(runs: Sequence[Findings], whole: Findings, sites: Sites) -> list[Change]:
    """Several runs may read one scene. What it does to a set is for that set's own run to say, which knows its past."""
    teller: dict[tuple[SetId, StoryScene], Findings] = {read: run for run in runs for read in run.scenes_read}
    found = [
        change
        for run in runs
        for change in run.changes.values()
        if sites.is_quoted(change)
        and is_in_the_present(change, sites, whole)
        and teller.setdefault((change.set, sites.story.scene_at[change.scene]), run) is run
    ]
    entering = (change for changes in sites.brief.entering.values() for change in changes)
    real = {change.id for change in (*entering, *sites.brief.changes, *found)}
    mended = (replace(change, ends=tuple(filter(real.__contains__, change.ends))) for change in found)
    return sorted(
        (change for change in mended if change.condition or change.ends), key=lambda change: moment_of(change, sites)
    )
