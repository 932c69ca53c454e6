"""The plan message: its documents, its bill and notices, and what it carries. None leaves here unless it is valid."""

from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Literal

from bgplan.failures import EpisodeFailed
from bgplan.hashing import digest
from bgplan.memory.carried import carried_library, carried_memory
from bgplan.memory.correcting import Settled
from bgplan.memory.corrections.looks import UseImage
from bgplan.memory.corrections.pins import pin_notices
from bgplan.memory.doubts import doubts_in_ids
from bgplan.memory.holdover import still_held
from bgplan.memory.keys import input_hashes, message_hash
from bgplan.memory.library import Library, StoryOrder
from bgplan.memory.listing import listed_changes, listed_corrections
from bgplan.memory.overlay import corrected_library
from bgplan.memory.recall import Known
from bgplan.memory.record import Memory
from bgplan.messages.dead_letter import Problem
from bgplan.messages.limits import MAX_MESSAGE_BYTES
from bgplan.messages.plan import Images, Notice, Plan, Provenance
from bgplan.planner.opening import Opening
from bgplan.planner.request import Request
from bgplan.planning.assembly import Assembly
from bgplan.planning.checks import story_plan_problems
from bgplan.planning.jobs import Job
from bgplan.planning.notices import distinct, notice
from bgplan.planning.shots import world_key
from bgplan.story.ids import CorrectionId, Fingerprint, SetId
from bgplan.story.index import Story

_MOST_ERRORS = 20
_LARGE_REDO = 0.25


def plan_message(
    request: Request, opening: Opening, known: Known, settled: Settled, assembly: Assembly, provenance: Provenance
) -> tuple[Plan, Mapping[CorrectionId, tuple[Fingerprint, ...]]]:
    """Without its library and record. Also returns the images that each correction has displaced."""
    episode, previous = request.episode, request.latest.plan if request.latest else None
    jobs, differing = _billed(assembly.render_jobs, opening), _differing_sets(known, opening, settled)
    corrections = listed_corrections(known, settled, assembly, previous, differing)
    images, (changes, earlier_changes) = _bill(jobs), listed_changes(known, settled)
    notices = [
        *_standing_doubts(known, settled),
        *assembly.notices,
        *pin_notices(episode.pins),
        *(found for sleeper in corrections.dormant for found in _lapsed(sleeper.id, sleeper.do)),
        *notice("lasting_change", (change.id for change in changes if change.lasting)),
        *notice("series_changed", [episode.episode_id] * bool(request.cause), request.cause),
        *notice("set_differs", differing),
        *_input_notices(known, opening),
        *_large_redo(request, opening, jobs, images),
    ]
    carried_from = previous.request_id if previous and opening.is_carried else None
    plan = Plan(
        episode_id=episode.episode_id,
        revision=opening.order.revision,
        amendment=opening.order.amendment,
        request_id="",
        visual_world_rules=episode.visual_world_rules,
        locations=episode.locations,
        continuity=episode.continuity,
        classify=assembly.classify,
        plan=assembly.plan,
        dependency=assembly.dependency,
        links=assembly.links,
        render_jobs=jobs,
        sets=assembly.sets,
        inherited=assembly.inherited,
        sketches=assembly.sketches,
        images=images,
        changes=changes,
        earlier_changes=earlier_changes,
        corrections=corrections.standing,
        dormant_corrections=corrections.dormant,
        degraded=any(found.code.endswith("_defaulted") for found in notices),
        notices=distinct(notices),
        provenance=provenance.model_copy(
            update={
                "judge": known.memory.judge,
                "carried_from": carried_from,
                "input_hashes": input_hashes(known.story),
            }
        ),
    )
    return plan.model_copy(update={"request_id": _request_id(plan, request)}), corrections.displaced


def finished(plan: Plan, story: Story, library: Library, memory: Memory, whole_library: bool) -> Plan:
    """Validated, and with what it carries. If it must, it leaves out the sketches, and then the earlier wordings."""
    if problems := story_plan_problems(story, plan.model_dump(mode="json")):
        raise EpisodeFailed("internal_error", "validate", problems[:_MOST_ERRORS])
    carried = carried_library(library, memory, plan, whole_library)

    def with_record(bare: Plan, is_whole: bool) -> Plan:
        provenance = bare.provenance.model_copy(update={"judgements": carried_memory(memory, bare, is_whole)})
        return bare.model_copy(update={"library": carried, "provenance": provenance})

    whole = with_record(plan, is_whole=True)
    if whole_library or _fits(whole):
        return whole
    plan = _without_sketches(plan)
    return whole if _fits(whole := with_record(plan, is_whole=True)) else with_record(plan, is_whole=False)


def body_of(plan: Plan) -> bytes:
    """As it is published. Raises EpisodeFailed if the broker would refuse it."""
    body = plan.model_dump_json().encode()
    if len(body) > MAX_MESSAGE_BYTES:
        message = (
            f"the plan would be {len(body):,} bytes, and the broker takes {MAX_MESSAGE_BYTES:,}; split the episode"
        )
        raise EpisodeFailed("too_large", "publish", [Problem(path="$", message=message)])
    return body


def _fits(plan: Plan) -> bool:
    return len(plan.model_dump_json().encode()) <= MAX_MESSAGE_BYTES


def _without_sketches(plan: Plan) -> Plan:
    notices = [*plan.notices, *notice("sketches_left_out", [plan.episode_id] * bool(plan.sketches))]
    jobs = [job.model_copy(update={"sketch": None}) if job.sketch else job for job in plan.render_jobs]
    return plan.model_copy(update={"sketches": {}, "render_jobs": jobs, "notices": notices})


def _request_id(plan: Plan, request: Request) -> str:
    """A hash of all that the plan says, so one id never names two plans. What judging cost is no part of it."""
    judges = [(stage.model, stage.prompt_version) for stage in plan.provenance.stages.values()]
    content = plan.model_dump_json(exclude={"provenance"})
    return digest(message_hash(request.episode), plan.provenance.judge, judges, plan.provenance.carried_from, content)


def _billed(jobs: list[Job], opening: Opening) -> list[Job]:
    memory, library = opening.known.memory, opening.library
    kept: set[str] = {*memory.shown, *(image.fingerprint for image in memory.shot_images)}
    supplied = {correction.value for correction in library.corrections.values() if isinstance(correction, UseImage)}

    def status(image: str) -> Literal["new", "kept", "reused"]:
        return "kept" if image in kept else "reused" if image in library.images or image in supplied else "new"

    return [job.model_copy(update={"status": status(job.fingerprint)}) for job in jobs]


def _bill(jobs: list[Job]) -> Images:
    images = {job.fingerprint: job for job in jobs}.values()
    counts = Counter(job.status for job in images)
    free = sum(job.status == "new" and (job.supplied or (job.kind != "shot" and bool(job.svg))) for job in images)
    return Images(total=len(images), new=counts["new"], kept=counts["kept"], reused=counts["reused"], free=free)


def _standing_doubts(known: Known, settled: Settled) -> Iterator[Notice]:
    group_of = {location: number for number, members in enumerate(settled.decided.groups) for location in members}
    for doubt in doubts_in_ids(known.memory):
        if doubt.code != "grouping_disagreement" or len({group_of[location] for location in doubt.subjects}) > 1:
            yield doubt


def _lapsed(name: str, do: str) -> list[Notice]:
    message = f"The correction {name} ({do}) is dormant: its subject is missing, or it can't hold in this revision."
    return notice("correction_lapsed", [name], message)


def _differing_sets(known: Known, opening: Opening, settled: Settled) -> list[SetId]:
    """Those that the episode still sees as its plan of release 0.1 did, where the series has moved on."""
    shown = {moment.state.set for moment in settled.decided.moments.values()}
    held = [name for name in still_held(known.library, known.memory) if name in shown]
    series, own = corrected_library(opening.library).sets if held else {}, settled.decided.sets
    return [name for name in held if name in series and series[name].appearance != own[name].appearance]


def _input_notices(known: Known, opening: Opening) -> Iterator[Notice]:
    episode = known.story.episode
    itself, continuity = [episode.episode_id], episode.continuity
    yield from notice("scene_without_text", (scene.id for scene in known.story.scenes if not scene.text.strip()))
    for remark in episode.ignored:
        yield from notice("key_ignored", itself, remark)
    if episode.revision > 1 and not opening.is_carried:
        yield from notice("no_previous_plan", itself)
    if continuity and continuity.predecessor:
        wanted = StoryOrder(continuity.season, continuity.predecessor)
        if known.library.is_whole and all(found.position != wanted for found in known.library.instalments.values()):
            message = f"Episode {wanted.episode} has no plan yet, so what it does to the sets is not shown."
            yield from notice("series_gap", itself, message)


def _large_redo(request: Request, opening: Opening, jobs: list[Job], images: Images) -> list[Notice]:
    if request.latest is None:
        return []
    previous, read = request.latest.plan, opening.read
    gone = {job.fingerprint for job in previous.render_jobs} - {job.fingerprint for job in jobs}
    if (remade := min(images.new - images.free, len(gone))) <= _LARGE_REDO * images.total:
        return []
    is_new_world = world_key(previous.visual_world_rules) != world_key(request.episode.visual_world_rules)
    causes = {
        "the judge changed": not opening.is_carried,
        "the words of visual_world_rules changed": is_new_world,
        "a correction asked for rejudge": read.rejudged,
        "of corrections": read.added or read.withdrawn,
        "the series changed": request.cause,
        "locations were described anew": opening.questions.edit.redescribed,
    }
    cause = " and ".join(told for told, holds in causes.items() if holds)
    cause = cause or "scenes, shots, locations or pins were edited, or the series changed"
    return notice(
        "large_redo", [previous.episode_id], f"{remade} of {images.total} images are made again, because {cause}."
    )
