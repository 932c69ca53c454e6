"""Reads the changes in an answer, and checks their quotes."""

from collections.abc import Iterable
from dataclasses import replace

from bgplan.judges.model.questions.states.findings import Findings
from bgplan.judges.model.questions.states.form import ChangeEntry
from bgplan.judges.model.questions.states.material import Material
from bgplan.judges.model.questions.states.sites import Sites
from bgplan.judges.model.questions.states.timeline import in_force, moment_of, name_of, timeline
from bgplan.planning.ids import NORMAL, condition_slug
from bgplan.story.ids import ChangeId, SetId, change_id
from bgplan.story.states import Change, Condition


def change_from(entry: ChangeEntry, home: SetId, material: Material) -> Change | None:
    """None for one that is known already, or that leaves nothing to see and undoes nothing."""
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
    for moment, known in history:
        is_same = known.id == change.id or (known.condition and name_of(known, sites) == name)
        if is_same and moment[0] == scene.position:
            if sites.is_quoted(known):
                return None
            change = replace(change, id=known.id)
    earlier = (known for moment, known in history if moment <= moment_of(change, sites) and known.id != change.id)
    showing = in_force(earlier)
    ends = named(entry.ends, showing, sites)
    is_repeat = any(known.condition == change.condition for known in showing if known.id not in ends)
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
