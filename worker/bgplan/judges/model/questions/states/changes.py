"""Reads the changes in an answer, and checks their quotes."""

from collections.abc import Iterable
from dataclasses import replace

from bgplan.judges.model.questions.states.findings import Findings
from bgplan.judges.model.questions.states.form import ChangeEntry
from bgplan.judges.model.questions.states.material import Material
from bgplan.judges.model.questions.states.sites import Sites
from bgplan.judges.model.questions.states.timeline import BEFORE_THE_EPISODE, in_force, moment_of, name_of, timeline
from bgplan.planning.ids import NORMAL, condition_slug
from bgplan.story.ids import ChangeId, SetId, change_id
from bgplan.story.states import Change, Condition


def change_from(entry: ChangeEntry, home: SetId, material: Material) -> Change | None:
    """A known one can only gain ends, or a quote that holds. None for one that shows and undoes nothing new."""
    sites, scene, shot = material.sites, material.scenes[entry.scene], material.shots.get(entry.shot or 0)
    name = condition_slug(entry.name, sites.story.names)
    change = Change(
        change_id(home, scene.position, name),
        home,
        scene.index,
        shot.id if shot and shot.scene is scene else None,
        Condition(entry.text.strip(), "changed" if name == NORMAL else name, entry.korean)
        if entry.text.strip()
        else None,
        entry.quote,
        entry.lasting,
        entry.large,
    )
    history = timeline(home, sites, material.findings)
    in_this_scene = (known for moment, known in history if moment[0] == scene.position)
    same = next((known for known in in_this_scene if known.id == change.id or name_of(known, sites) == name), None)
    if same:
        change = same if sites.is_quoted(same) else replace(change, id=same.id)
    earlier = (known for moment, known in history if moment <= moment_of(change, sites) and known.id != change.id)
    showing = in_force(earlier)
    ends = tuple(dict.fromkeys([*change.ends, *named(entry.ends, showing, sites)]))
    proven = {known.id for moment, known in history if moment == BEFORE_THE_EPISODE or sites.is_quoted(known)}
    is_repeat = any(known.condition == change.condition for known in showing if known.id in proven.difference(ends))
    return replace(change, ends=ends) if ends or (change.condition and not is_repeat) else None


def named(names: Iterable[str], changes: Iterable[Change], sites: Sites) -> tuple[ChangeId, ...]:
    wanted = {spelling for name in names for spelling in (name, condition_slug(name, sites.story.names))}
    return tuple(change.id for change in changes if change.condition and name_of(change, sites) in wanted)


def is_in_the_present(change: Change, sites: Sites, findings: Findings) -> bool:
    """What happens in a flashback or a dream changes nothing."""
    if staging := findings.stagings.get(change.shot or ""):
        return staging.shows is None
    scene = sites.story.scene_at[change.scene]
    staged = (findings.stagings.get(shot.id) for shot in sites.story.shots_in[scene])
    return not scene.cutaway or any(staging and staging.shows is None for staging in staged)


def misquotation(sites: Sites, change: Change) -> str:
    """What to tell the model; empty if the quote is found."""
    return "" if sites.is_quoted(change) else f"this quote is too short, or not in its change's scene: {change.quote}"
