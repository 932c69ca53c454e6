"""Reads a corrections message against the latest plan."""

from collections import Counter
from collections.abc import Mapping

from bgplan.memory.corrections.contexts import Picture, Reviewed, ReviewedJob
from bgplan.memory.corrections.reading import ReadCorrections, read_corrections, refusal
from bgplan.memory.images import supplied_images
from bgplan.memory.library import Library
from bgplan.memory.overlay import corrections_of, overlaid, scope_of
from bgplan.memory.recall import Known
from bgplan.memory.record import Memory
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan, ShotJob
from bgplan.messages.problems import quoted
from bgplan.story.ids import ChangeId, Fingerprint, SetId
from bgplan.story.images import BackgroundImage, Image
from bgplan.story.index import Story
from bgplan.story.states import Background


def corrections_for(
    message: Corrections, plan: Plan, story: Story, library: Library, memory: Memory
) -> ReadCorrections:
    """`story` is the text being planned. Raises EpisodeFailed, with every fault that shows without planning."""
    if message.episode_id != plan.episode_id:
        raise refusal([Problem(path="$.episode_id", message=f"is not {quoted(plan.episode_id)}, whose plan this is")])
    if message.based_on not in memory.plans:
        advice = f"is no plan of the episode's latest text. Make the corrections on the latest plan, {plan.request_id}"
        raise refusal([Problem(path="$.based_on", message=advice)])
    known = Known(story if memory.is_made_from(story.episode) else outline_of(plan), library, memory)
    scope = scope_of(known)
    corrected, _ = overlaid(known, scope, corrections_of(known))
    images = {**library.images, **{image.fingerprint: image for image in supplied_images(corrected)}}
    shots = [job for job in plan.render_jobs if isinstance(job, ShotJob)]
    # A plan of the first release names no sets.
    mains = {location: corrected.main_sets[place] for place, location in scope.locations.items()}
    reviewed = Reviewed(
        scope,
        corrected,
        library.images,
        story.names.with_judged(memory.names),
        places={location: place.key for location, place in memory.places.items()},
        shots={name: shot.key for name, shot in memory.shots.items()},
        shots_at=Counter(shot.place for shot in memory.shots.values()),
        shot_sets={job.id: corrected.survivor(SetId(job.set_id)) or mains[job.location_id] for job in shots},
        shot_images={job.id: Fingerprint(job.fingerprint) for job in shots},
        jobs=_asset_jobs(plan, images, mains, corrected.pictures),
        retakes=_retakes(plan, library, memory),
        changes={ChangeId(change.id): SetId(change.set_id) for change in (*plan.changes, *plan.earlier_changes)},
        redrawn={job for job, amendment in memory.redrawn.items() if amendment > memory.plans[message.based_on]},
        described=(),
    )
    return read_corrections(message, reviewed, corrections_of(known))


def outline_of(plan: Plan) -> Story:
    """The plan's episode as far as the plan itself tells it: locations and shots, with no headings or texts."""
    jobs = {job.id: job for job in plan.render_jobs if isinstance(job, ShotJob)}
    scenes: dict[int, list[dict[str, object]]] = {}
    for entry in plan.dependency.dependencies:
        job = jobs[f"S{entry.scene_index}_Shot{entry.shot_index}"]
        shot = {
            "shot_index": entry.shot_index,
            "description": job.description,
            "loc": job.location_id,
            "extra": job.extra,
        }
        scenes.setdefault(entry.scene_index, []).append(shot)
    given = plan.model_dump(include={"episode_id", "revision", "visual_world_rules", "locations", "continuity"})
    return Story(
        Episode.model_validate(given | {"scenes": [{"scene_index": n, "shots": shots} for n, shots in scenes.items()]})
    )


def _retakes(plan: Plan, library: Library, memory: Memory) -> dict[Fingerprint, tuple[Fingerprint, ...]]:
    takes: dict[object, list[Fingerprint]] = {}
    backgrounds = (image for image in library.images.values() if isinstance(image, BackgroundImage))
    for image in sorted(backgrounds, key=lambda image: image.take):
        takes.setdefault((image.background, image.appearance, image.sources), []).append(image.fingerprint)
    for shot in memory.shot_images:
        takes.setdefault((shot.subject, shot.reference), []).append(shot.fingerprint)
    in_use = {job.fingerprint for job in plan.render_jobs}  # two shots that read alike are two images of one subject
    return {
        image: tuple(later for later in found[number:] if later not in in_use)
        for found in takes.values()
        for number, image in enumerate(found[:-1], 1)
        if image in in_use
    }


def _asset_jobs(
    plan: Plan, images: Mapping[Fingerprint, Image], mains: Mapping[str, SetId], pictures: Mapping[Background, Picture]
) -> dict[str, ReviewedJob]:
    fingerprints = {job.id: Fingerprint(job.fingerprint) for job in plan.render_jobs}
    supplied = {job.id for job in plan.render_jobs if job.supplied}
    jobs = {
        floor.id: ReviewedJob(
            fingerprints[floor.id], mains[floor.primary_location_id], is_supplied=floor.id in supplied
        )
        for floor in plan.plan.floor_plans
    }
    for entry in plan.plan.chain_bg_groups:
        fingerprint = fingerprints[entry.id]
        # One picture may have been supplied for several backgrounds.
        for background, picture in pictures.items():
            shown = (background.state.set, background.state.time, background.side)
            if picture.fingerprint == fingerprint and shown == (entry.set_id, entry.time, entry.side or "front"):
                jobs[entry.id] = ReviewedJob(fingerprint, background.state.set, background, picture.is_first, True)
        if entry.id not in jobs and isinstance(image := images.get(fingerprint), BackgroundImage):
            own_set = entry.set_id or mains[entry.location_id]
            image = next(
                (
                    twin
                    for twin in image.with_twins()
                    if (twin.background.state.set, twin.background.state.time) == (own_set, entry.time)
                ),
                image,
            )
            shown_set = image.background.state.set
            sources = (images.get(source) for source in image.sources)
            is_first = not any(isinstance(s, BackgroundImage) and s.background.state.set == shown_set for s in sources)
            jobs[entry.id] = ReviewedJob(fingerprint, shown_set, image.background, is_first)
    return jobs
