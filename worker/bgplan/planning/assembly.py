"""From what is decided to the plan's documents and render jobs. Anything decided gives a plan that keeps every rule."""

from collections import ChainMap
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from bgplan.messages import documents
from bgplan.messages.arrangement import Side
from bgplan.messages.plan import Inherited, Link, Notice, PlanSet
from bgplan.planning import groups as grouping
from bgplan.planning import ids, jobs, rationales, rooms
from bgplan.planning.backgrounds import background_images
from bgplan.planning.decided import Decided, locations_by_set
from bgplan.planning.descriptions import fit_to_publish, look_of
from bgplan.planning.entries import Entry, entries_of, needs_of, state_ids
from bgplan.planning.floor_plans import Floor, floor_of
from bgplan.planning.groups import Group
from bgplan.planning.notices import notice
from bgplan.planning.references import anchor_among
from bgplan.planning.shots import NeededBackground, PlannedShot, Shoot, planned_shots
from bgplan.planning.sides import backgrounds_behind
from bgplan.planning.stock import Stock, as_inherited
from bgplan.story.ids import BuildingId, Fingerprint, SetId, ShotId
from bgplan.story.images import Image, ShotImage
from bgplan.story.index import StoryShot
from bgplan.story.layout import Layout
from bgplan.story.states import Background
from bgplan.wording import is_english, scrub


@dataclass(frozen=True, slots=True)
class Assembly:
    """The parts of a plan, and what the library and the episode's memory must keep of it."""

    classify: documents.ClassifyDocument
    plan: documents.PlanDocument
    dependency: documents.DependencyDocument
    links: list[Link]
    render_jobs: list[jobs.Job]
    sets: list[PlanSet]
    inherited: dict[str, Inherited]
    sketches: dict[str, str]
    notices: list[Notice]

    layouts: Mapping[BuildingId, Layout]
    images: Mapping[Fingerprint, Image]  # its floor plans and backgrounds, but for those that a person supplied
    shot_images: tuple[ShotImage, ...]
    background_jobs: Mapping[Background, str]  # the first of each
    floor_plan_jobs: Mapping[BuildingId, str]
    anchors: Mapping[SetId, Fingerprint]  # the best shot of each set that has no background


def assemble(decided: Decided, stock: Stock) -> Assembly:
    story, groups = decided.story, grouping.building_groups(decided)
    homes = grouping.home_groups(decided, groups)

    # Floor plans, the busiest first.
    built = sorted((group for group in groups if group.gets_floor_plan), key=lambda group: -group.shot_count)
    members = rooms.rooms_by_building(decided, homes)
    layouts = rooms.layouts_with(decided, members, homes)
    decided = rooms.with_only_rooms(decided, layouts, members)
    floors = [floor_of(decided, group, members[group.building], homes, stock) for group in built]

    # Backgrounds, for the shots at their locations.
    on_floor_plans = {shot.id for group in built for member in group.members for shot in story.shots_at[member]}
    behind, states = backgrounds_behind(decided, on_floor_plans), state_ids(decided)
    needs = needs_of(decided, {shot: behind[shot] for shot in behind if shot in on_floor_plans}, states)
    first_jobs = {need.background: need.id for need in needs} | {need.background: need.id for need in reversed(needs)}
    images = background_images(decided, groups, first_jobs, stock)
    entries = entries_of(needs, floors, homes, images)

    # Shots.
    needed = {
        shot.id: NeededBackground(entry.need.id, entry.image.fingerprint, entry.wave)
        for entry in entries
        for shot in entry.need.shots
    }
    shoot = Shoot(decided, behind, needed, images, {group.anchor for group in groups if group.shot_count == 1}, stock)
    shots = planned_shots(shoot)

    # Jobs, with all that they refer to.
    own: dict[Fingerprint, Image] = {floor.image.fingerprint: floor.image for floor in floors if not floor.supplied}
    own |= {image.fingerprint: image for image in images.values() if not image.supplied}
    known, sketches = ChainMap(own, dict(stock.images)), _sketches(shoot)
    told = jobs.shot_jobs(shoot, shots, {state: name for (state, _), name in reversed(states.items())}, sketches)
    render_jobs = jobs.in_render_order(
        [
            *(jobs.floor_plan_job(floor, known) for floor in floors),
            *(jobs.background_job(entry, known, sketches) for entry in entries),
            *(jobs.with_fit_setting(job, story) for job in told),
        ]
    )
    wanted_sketches = {job.sketch for job in render_jobs}
    texts = {entry.need.id: entry.image.description for entry in entries if not entry.repeats_parent}
    return Assembly(
        classify=grouping.classify_document(decided, groups),
        plan=_plan_document(decided, groups, floors, entries),
        dependency=jobs.dependency_document(story, shots),
        links=grouping.published_links(groups),
        render_jobs=render_jobs,
        sets=_sets(decided, homes),
        inherited=_inherited(decided, render_jobs, known),
        sketches={key: svg for svg in sketches.values() if (key := jobs.sketch_key(svg)) and key in wanted_sketches},
        notices=_wording_notices(decided, texts | _first_of_each({job.id: job.setting for job in told if job.setting})),
        layouts=layouts,
        images=own,
        shot_images=tuple(shot.image for shot in shots.values()),
        background_jobs=first_jobs,
        floor_plan_jobs={floor.group.building: floor.id for floor in reversed(floors)},
        anchors=_anchors(shoot, shots),
    )


def _plan_document(
    decided: Decided, groups: Sequence[Group], floors: Sequence[Floor], entries: Sequence[Entry]
) -> documents.PlanDocument:
    names, place = decided.story.names, {floor.id: number for number, floor in enumerate(floors)}
    backgrounds = [_background(decided, entry) for entry in sorted(entries, key=lambda entry: place[entry.floor.id])]
    fallbacks, images = grouping.fallbacks(decided.story, groups), {entry.image.fingerprint for entry in entries}
    return documents.PlanDocument(
        floor_plans=[
            documents.FloorPlan(
                id=floor.id,
                building_group=ids.group_id(floor.group.members, names),
                primary_location_id=floor.group.anchor,
                location_ids=list(floor.group.members),
                shot_count=floor.group.shot_count,
                rationale=rationales.for_floor_plan(floor.group.shot_count, names),
                description=fit_to_publish(floor.description, "note", names),
                layout=floor.layout,
            )
            for floor in floors
        ],
        chain_bg_groups=backgrounds,
        prev_shot_only=fallbacks,
        floor_plan_order=list(place),
        chain_bg_order=[background.id for background in backgrounds],
        rationale_summary=rationales.for_plan(len(floors), len(images), len(fallbacks), names),
    )


def _background(decided: Decided, entry: Entry) -> documents.ChainBackground:
    need, names = entry.need, decided.story.names
    shown = decided.sets[need.background.state.set]
    placed = rooms.placed_room(decided, shown) if shown.building == entry.floor.group.building else None
    is_first = entry.parent is None or entry.parent.need.background.state.set != shown.id
    if entry.repeats_parent:
        rationale = rationales.for_shared_background(names)
    elif placed:
        rationale = rationales.for_background(need.background, is_first, names)
    else:
        rationale = rationales.for_other_building(names)
    return documents.ChainBackground(
        id=need.id,
        floor_plan_id=entry.floor.id,
        location_id=need.location,
        scenes=sorted({shot.scene.index for shot in need.shots}),
        shot_ids=[shot.id for shot in need.shots],
        kind="anchor_state" if entry.parent else "anchor_root",
        parent_id=entry.parent.need.id if entry.parent else "",
        time=need.background.state.time,
        rationale=rationale,
        description=fit_to_publish(entry.image.description, "set", names),
        set_id=shown.id,
        area=entry.floor.areas.get(shown.id, placed.area) if placed else 0,
        side=need.background.side if shown.design.arrangement else None,
    )


def _sets(decided: Decided, homes: Mapping[SetId, Group]) -> list[PlanSet]:
    names = decided.story.names
    return [
        PlanSet(
            id=shown.id,
            name=scrub(shown.name, "note", names) or "set",
            location_ids=locations,
            building_group=ids.group_id(homes[shown.id].members, names) if shown.id in homes else "",
            indoor=shown.indoor,
            look=fit_to_publish(look_of(shown), "set", names),
            first_episode=shown.first_episode,
            arrangement=rooms.arrangement_of(decided, shown),
        )
        for shown, locations in ((decided.sets[name], found) for name, found in locations_by_set(decided).items())
    ]


def _sketches(shoot: Shoot) -> dict[tuple[SetId, Side], str]:
    turned = (shoot.angle(shot) for shot in shoot.backgrounds if jobs.is_turned_away(shoot, shot))
    sides = dict.fromkeys((angle.state.set, angle.side) for angle in (*shoot.images, *turned))
    return {side: svg for side in sides if (svg := rooms.sketch_of(shoot.decided, *side))}


def _inherited(
    decided: Decided, render_jobs: Iterable[jobs.Job], known: Mapping[Fingerprint, Image]
) -> dict[str, Inherited]:
    listed = {image: as_inherited(known[Fingerprint(image)]) for job in render_jobs for image in job.inherits}
    return {
        image: told.model_copy(update={"description": fit_to_publish(told.description, "note", decided.story.names)})
        for image, told in listed.items()
    }


def _anchors(shoot: Shoot, shots: Mapping[ShotId, PlannedShot]) -> dict[SetId, Fingerprint]:
    decided, drawn = shoot.decided, {background.state.set for background in shoot.images}
    bare: dict[SetId, list[StoryShot]] = {}
    for shot in sorted(decided.story.shots.values(), key=lambda shot: len(decided.moments[shot.id].state.conditions)):
        if (shown := decided.moments[shot.id].state.set) not in drawn:
            bare.setdefault(shown, []).append(shot)
    return {shown: shots[anchor_among(found, decided.views).id].image.fingerprint for shown, found in bare.items()}


def _first_of_each(texts: Mapping[str, str]) -> dict[str, str]:
    first = {text: job for job, text in reversed(list(texts.items()))}
    return {job: text for job, text in texts.items() if first[text] == job}


def _wording_notices(decided: Decided, texts: Mapping[str, str]) -> list[Notice]:
    clean = {job: fit_to_publish(text, "set", decided.story.names) for job, text in texts.items()}
    return [
        *notice("wording_removed", (job for job, text in texts.items() if clean[job] != text)),
        *notice("not_english", (job for job, text in clean.items() if not is_english(text))),
    ]
