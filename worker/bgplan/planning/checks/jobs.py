"""The rules that make the message enough to render from."""

from bgplan.planning.checks.subject import Findings, Rule, Subject, each_once
from bgplan.planning.links import one_line


def the_plan_is_for_this_episode(s: Subject) -> Findings:
    episode, message = s.story.episode, s.message
    for field in ("episode_id", "revision", "visual_world_rules"):
        if getattr(message, field) != getattr(episode, field):
            yield f"$.{field}", "is not the episode's"
    # The render stage reads a location's description. Its kind may be left out, since the classify document has it.
    echoes = {place.short_id: place.model_dump(exclude_none=True).items() for place in message.locations}
    yield from each_once("$.locations", (place.short_id for place in message.locations), echoes)
    given = {name: s.story.locations[name].model_dump().items() for name in s.story.shots_at}
    if wrong := [name for name in given if name not in echoes or not echoes[name] <= given[name]]:
        yield "$.locations", f"lacks or alters {', '.join(wrong[:10])}"


def the_plan_has_a_request_id(s: Subject) -> Findings:
    if not s.message.request_id:
        yield "$.request_id", "is empty"


def jobs_mirror_the_documents(s: Subject) -> Findings:
    kinds = dict.fromkeys(s.story.shots, "shot")
    kinds |= {floor.id: "floor_plan" for _, floor in s.floors} | dict.fromkeys(s.background_named, "chain_bg")
    needs: dict[str, set[str]] = {name: set() for name in kinds}
    for _, background in s.backgrounds:
        needs[background.id] |= {background.floor_plan_id, background.parent_id} - {""}
        for shot in background.shot_ids:
            needs.setdefault(shot, set()).add(background.id)
    for _, shot, source, _ in s.references:
        needs.setdefault(shot, set()).add(source)
    yield from each_once("$.render_jobs", (job.id for _, job in s.jobs), kinds)
    for path, job in s.jobs:
        if job.id in kinds and (job.kind, sorted(job.needs)) != (kinds[job.id], sorted(needs[job.id])):
            yield path, f"should be a {kinds[job.id]} job that needs [{', '.join(sorted(needs[job.id]))}]"


def jobs_follow_their_needs_in_the_earliest_wave(s: Subject) -> Findings:
    wave_of: dict[str, int] = {}
    for path, job in s.jobs:
        if any(need not in wave_of for need in job.needs):
            yield path, f"{job.id} is listed before a job that it needs"
        elif job.wave != (due := max((wave_of[need] + 1 for need in job.needs), default=0)):
            yield f"{path}.wave", f"should be {due}"
        wave_of[job.id] = job.wave


def jobs_have_fingerprints(s: Subject) -> Findings:
    yield from ((f"{path}.fingerprint", "is empty") for path, job in s.jobs if not job.fingerprint)


def shot_jobs_echo_their_shots(s: Subject) -> Findings:
    for path, job in s.jobs:
        if job.kind == "shot" and (shot := s.story.shots.get(job.id)):
            given = (one_line(shot.description), shot.location, shot.extra)
            if (one_line(job.description), job.location_id, job.extra) != given:
                yield path, f"the description, location or extra of {job.id} is not the episode's"


def a_state_has_one_set_and_time(s: Subject) -> Findings:
    first_of: dict[str, tuple[str | None, str]] = {}
    for path, job in s.jobs:
        if job.kind == "shot" and first_of.setdefault(job.state, shown := (s.set_of(job.id), job.time)) != shown:
            yield f"{path}.state", "is also the state of a shot in another set or at another time"


def inherited_lists_what_jobs_inherit(s: Subject) -> Findings:
    lone = {entry.location_id for _, entry in s.fallbacks if entry.kind == "single_shot"}
    for path, job in s.jobs:
        if any(image not in s.message.inherited for image in job.inherits):
            yield f"{path}.inherits", "holds an image that `inherited` does not list"
        elif job.inherits and job.kind == "shot" and job.location_id in lone:
            yield f"{path}.inherits", f"{job.id} is a single_shot, which renders from its scene alone"


def the_bill_adds_up(s: Subject) -> Findings:
    images, due = s.message.images, len(set(s.fingerprints.values()))
    if images and not images.total == images.new + images.kept + images.reused == due:
        yield "$.images", f"new, kept and reused should add up to a total of {due}"
    elif images and not 0 <= images.free <= images.new:
        yield "$.images.free", "should be a part of new"


def degraded_follows_the_notices(s: Subject) -> Findings:
    if not s.message.degraded and any(notice.code.endswith("_defaulted") for notice in s.message.notices):
        yield "$.degraded", "is false, but a notice reports a default"


RULES: list[Rule] = [
    the_plan_is_for_this_episode,
    the_plan_has_a_request_id,
    jobs_mirror_the_documents,
    jobs_follow_their_needs_in_the_earliest_wave,
    jobs_have_fingerprints,
    shot_jobs_echo_their_shots,
    a_state_has_one_set_and_time,
    inherited_lists_what_jobs_inherit,
    the_bill_adds_up,
    degraded_follows_the_notices,
]
