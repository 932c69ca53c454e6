"""The render jobs, and the dependency document that explains the shots' references."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cache

from bgplan.hashing import digest
from bgplan.messages import documents
from bgplan.messages.arrangement import Side
from bgplan.messages.episode import RefUsage
from bgplan.messages.plan import AssetJob, ShotJob
from bgplan.planning.decided import Decided
from bgplan.planning.descriptions import details_description, fit_to_publish, sentences, side_description
from bgplan.planning.entries import Entry
from bgplan.planning.floor_plans import Floor
from bgplan.planning.rooms import arrangement_of, description_of
from bgplan.planning.shots import PlannedShot, Shoot
from bgplan.story.ids import Fingerprint, SetId, ShotId
from bgplan.story.images import BackgroundImage, Image
from bgplan.story.index import Story, StoryShot
from bgplan.story.states import Background, State
from bgplan.wording import scrub

Job = AssetJob | ShotJob
Sketches = Mapping[tuple[SetId, Side], str]

_REASONS: dict[RefUsage, str] = {
    "zoom_in_detail": "A closer framing of the same moment.",
    "exact_background": "The same side of the same set, in the same state.",
    "atmosphere_reference": "Another set, side or state, for light and mood only.",
}


def sketch_key(svg: str | None) -> str | None:
    return svg and f"sketch_{digest(svg, length=12)}"


def floor_plan_job(floor: Floor, known: Mapping[Fingerprint, Image]) -> AssetJob:
    return AssetJob(
        id=floor.id,
        kind="floor_plan",
        needs=[],
        wave=0,
        fingerprint=floor.image.fingerprint,
        inherits=[source for source in floor.image.sources if source in known],
        svg=floor.svg,
        supplied=floor.supplied,
    )


def background_job(entry: Entry, known: Mapping[Fingerprint, Image], sketches: Sketches) -> AssetJob:
    """It inherits each background that it was first asked for with, and that is not its parent here."""
    image, parent = entry.image, entry.parent
    sources = () if entry.repeats_parent else image.sources
    is_sketched = not (image.supplied or image.worded)
    return AssetJob(
        id=entry.need.id,
        kind="chain_bg",
        needs=[entry.floor.id, *([parent.need.id] if parent else [])],
        wave=entry.wave,
        fingerprint=image.fingerprint,
        inherits=[
            source
            for source in sources
            if isinstance(known.get(source), BackgroundImage) and not (parent and parent.image.fingerprint == source)
        ],
        sketch=sketch_key(sketches.get((image.background.state.set, image.background.side))) if is_sketched else None,
        supplied=image.supplied,
    )


def is_turned_away(shoot: Shoot, shot: ShotId) -> bool:
    """Whether it faces a side that no background of its own shows."""
    side = shoot.decided.moments[shot].side
    return side is not None and (shot not in shoot.needed or side != shoot.backgrounds[shot].side)


def shot_jobs(
    shoot: Shoot, planned: Mapping[ShotId, PlannedShot], states: Mapping[State, str], sketches: Sketches
) -> list[ShotJob]:
    decided, stock = shoot.decided, shoot.stock
    in_words = cache(lambda background: description_of(decided, background))
    drawn = {background.state.set for background in shoot.images}
    seen: set[SetId] = set()
    jobs = []
    for shot in decided.story.shots.values():
        moment, made, needed = decided.moments[shot.id], planned[shot.id], shoot.needed.get(shot.id)
        shown, is_lone = moment.state.set, shot.location in shoot.lone
        inherits = [] if is_lone else list(made.image.inherits)
        is_first_of_its_place = shown not in seen and shown not in drawn and not (is_lone or inherits)
        sketch = sketches.get((shown, moment.side)) if moment.side and is_turned_away(shoot, shot.id) else None
        setting = _turned(decided, shoot.angle(shot.id)) if is_turned_away(shoot, shot.id) and needed else ""
        setting = sentences(
            [setting if needed else in_words(shoot.angle(shot.id)), details_description(moment.details)]
        )
        resembled = decided.resembles.get(shown) if is_first_of_its_place else None
        seen.add(shown)
        jobs.append(
            ShotJob(
                id=shot.id,
                kind="shot",
                needs=[*([needed.job] if needed else []), *([made.choice.source] if made.choice else [])],
                wave=made.wave,
                fingerprint=made.image.fingerprint,
                inherits=inherits,
                sketch=sketch_key(sketch),
                description=shot.description,
                location_id=shot.location,
                time=moment.state.time,
                state=states[moment.state],
                set_id=shown,
                side=moment.side,
                setting=setting,
                resembles=None if resembled in stock.rejected else resembled,
                extra=shot.extra,
            )
        )
    return jobs


def with_fit_setting(job: ShotJob, story: Story) -> ShotJob:
    if not job.setting or (clean := fit_to_publish(job.setting, "set", story.names)) == job.setting:
        return job
    return job.model_copy(update={"setting": clean})


def in_render_order(jobs: Iterable[Job]) -> list[Job]:
    """Wave by wave, except that a job waits for any that makes its own image, or one that it inherits."""
    rank_of_job: dict[str, int] = {}
    rank_of_image: dict[str, int] = {}
    listed = list(jobs)
    for job in listed:
        inputs = [*(rank_of_job[need] for need in job.needs), *(rank_of_image.get(image, -1) for image in job.inherits)]
        rank = rank_of_job[job.id] = max(max(inputs, default=-1) + 1, rank_of_image.get(job.fingerprint, 0))
        rank_of_image.setdefault(job.fingerprint, rank)
    return sorted(listed, key=lambda job: rank_of_job[job.id])


def dependency_document(story: Story, planned: Mapping[ShotId, PlannedShot]) -> documents.DependencyDocument:
    return documents.DependencyDocument(
        dependencies=[_dependency(story, shot, planned[shot.id]) for shot in story.shots.values()]
    )


def _turned(decided: Decided, angle: Background) -> str:
    shown = decided.sets[angle.state.set]
    arrangement = arrangement_of(decided, shown)
    assert arrangement, "only a set with an arrangement has sides"
    return side_description(shown, arrangement, angle.side, shown.id in decided.unfurnished)


def _dependency(story: Story, shot: StoryShot, planned: PlannedShot) -> documents.Dependency:
    references: Sequence[documents.LocationRef] = ()
    if planned.choice and (reference := planned.reference):
        source, names = story.shots[planned.choice.source], story.names
        ignore = (scrub(text, "ignore", names) for text in (reference.ignore, "Ignore the people.", "Ignore everyone."))
        references = [
            documents.LocationRef(
                scene_index=source.scene.index,
                shot_index=source.index,
                reason=scrub(_REASONS[reference.usage], "note", names),
                ref_usage=reference.usage,
                ignore_elements=reference.ignore and next(filter(None, ignore), ""),
                keep_elements=[
                    documents.KeepElement(label=label, kind=kind)
                    for label, kind in reference.keep
                    if scrub(label, "keep", names) == label
                ],
            )
        ]
    return documents.Dependency(scene_index=shot.scene.index, shot_index=shot.index, location_refs=list(references))
