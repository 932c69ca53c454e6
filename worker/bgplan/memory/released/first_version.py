"""Reads version 1 of the record as version 2. It knew no sets, so each location becomes one."""

from typing import Literal

from bgplan.memory.released import forms
from bgplan.memory.released.published import references_in, shot_jobs
from bgplan.messages.documents import Time
from bgplan.messages.plan import Plan
from bgplan.story.ids import Fingerprint, LocationId, SetId, ShotId

_LASTING_NOTICES = ("places_defaulted", "states_defaulted", "grouping_disagreement", "link_rejected")


class _Place(forms.Form):
    name: str


class _Connections(forms.Form):
    links: tuple[forms.Link, ...] = ()
    names: tuple[str, ...] = ()


class _State(forms.Form):
    time: Time
    condition: str
    description: str


class _JudgedState(forms.Form):
    state: _State
    shots: list[ShotId]


class _Record(forms.Form):
    version: Literal[1]
    places: dict[LocationId, _Place]
    connections: _Connections
    scenes_read: list[str]
    states: list[_JudgedState]
    unjudged_references: list[ShotId]


def as_second_version(plan: Plan) -> forms.Record:
    """With the ids that a worker of version 2 gave these sets, which the later episodes of a series may bear."""
    old, jobs = _Record.model_validate(plan.provenance.judgements), shot_jobs(plan)
    members = (member for group in plan.classify.building_groups for member in group.members)
    main_sets = {member.loc_id: forms.set_id((plan.episode_id, member.loc_id)) for member in members}
    told = {shot: judged.state for judged in old.states for shot in judged.shots}
    states, published, words = {}, dict[str, forms.State](), {name: dict[str, str]() for name in main_sets.values()}
    for shot, job in jobs.items():
        seen = told.get(shot) or _State(time=job.time, condition=forms.NORMAL, description="")
        state = states[shot] = forms.State(set=main_sets[job.location_id], time=seen.time, condition=seen.condition)
        # A pin gave a shot the state of an earlier one, so the first shot with a state's id tells what that was.
        published.setdefault(job.state, state)
        if seen.description:
            words[state.set].setdefault(state.key, seen.description)
    shown = {shot: published[job.state] for shot, job in jobs.items()}
    for background in plan.plan.chain_bg_groups:
        state = shown[background.shot_ids[0]]
        words[state.set][state.key] = background.description

    sets = _sets(plan, old, main_sets, words, left={state.set: state.condition for state in shown.values()})
    accepted = {frozenset((link.from_, link.to)) for link in plan.links}
    zooms = {
        shot: forms.View(size="close", zoom_of=source)
        for shot, (source, reference) in references_in(plan).items()
        if reference.ref_usage == "zoom_in_detail"
    }
    judgements = forms.Judgements(
        sets=sets,
        buildings={known.building: forms.Building(id=known.building) for known in sets.values()},
        main_sets=main_sets,
        order=list(main_sets),
        states=states,
        views=dict.fromkeys(jobs, forms.View()) | zooms,
        links=[link for link in old.connections.links if frozenset((link.start, link.end)) in accepted],
        names=list(old.connections.names),
        notices=forms.Notices(found=[notice for notice in plan.notices if notice.code in _LASTING_NOTICES]),
    )
    drawings = _drawings(plan, judgements, shown)
    return forms.Record(
        version=2,
        judgements=judgements,
        scenes_read=old.scenes_read,
        drawings=drawings,
        pinned=old.unjudged_references,
        states=published,
    )


def _sets(
    plan: Plan,
    old: _Record,
    main_sets: dict[LocationId, SetId],
    words: dict[SetId, dict[str, str]],
    left: dict[SetId, str],
) -> dict[SetId, forms.Set]:
    locations, sets = {place.short_id: place for place in plan.locations}, {}
    for group in plan.classify.building_groups:
        for number, member in enumerate(group.members, 1):
            name, place, given = main_sets[member.loc_id], old.places.get(member.loc_id), locations[member.loc_id]
            label = forms.Label(key=forms.label_key(given), text=given.label[:80], description=given.description[:160])
            sets[name] = forms.Set(
                id=name,
                name=(place and place.name) or "space",
                indoor=member.is_indoor,
                building=forms.building_id((plan.episode_id, group.group_id)),
                design=name,
                labels=[label],
                words=words[name],
                left=left[name],
                areas=[number] if group.kind == "chain_bg" else [],
            )
    return sets


def _drawings(plan: Plan, judged: forms.Judgements, shown: dict[ShotId, forms.State]) -> list[forms.Drawing]:
    """A subject is needed only to recognise an image that the plan doesn't use, so these have none."""
    images = {job.id: Fingerprint(job.fingerprint) for job in plan.render_jobs}
    floor_plans = [
        forms.Drawing(
            subject="",
            fingerprint=images[floor.id],
            owner=judged.sets[judged.main_sets[floor.primary_location_id]].building,
            description=floor.description,
            episode_id=plan.episode_id,
            job=floor.id,
            sets=[judged.main_sets[location] for location in floor.location_ids],
        )
        for floor in plan.plan.floor_plans
    ]
    return floor_plans + [
        forms.Drawing(
            subject="",
            fingerprint=images[background.id],
            owner=shown[background.shot_ids[0]].set,
            description=background.description,
            episode_id=plan.episode_id,
            job=background.id,
            state=shown[background.shot_ids[0]],
            sources=[images[need] for need in (background.floor_plan_id, background.parent_id) if need],
        )
        for background in plan.plan.chain_bg_groups
    ]
