"""The rules of chain backgrounds, and of the sets that they show."""

from graphlib import CycleError, TopologicalSorter

from bgplan.planning.checks.subject import Findings, Rule, Subject, each_once


def backgrounds_are_on_their_floor_plan(s: Subject) -> Findings:
    for path, background in s.backgrounds:
        if s.floor_of.get(background.location_id) != background.floor_plan_id:
            yield f"{path}.floor_plan_id", f"{background.location_id} is not on {background.floor_plan_id}"


def backgrounds_name_real_shots_of_their_location(s: Subject) -> Findings:
    for path, background in s.backgrounds:
        if not background.shot_ids:
            yield f"{path}.shot_ids", "is empty"
        for name in background.shot_ids:
            if name not in s.story.shots or s.story.shots[name].location != background.location_id:
                yield f"{path}.shot_ids", f"{name} is no selected shot at {background.location_id}"


def each_floor_plan_shot_has_one_background(s: Subject) -> Findings:
    covered = (shot for _, background in s.backgrounds for shot in background.shot_ids)
    due = (shot.id for shot in s.story.shots.values() if shot.location in s.floor_of)
    yield from each_once("$.plan.chain_bg_groups", covered, due)


def background_scenes_follow_their_shots(s: Subject) -> Findings:
    for path, background in s.backgrounds:
        due = sorted({s.story.shots[name].scene.index for name in background.shot_ids if name in s.story.shots})
        if background.scenes != due:
            yield f"{path}.scenes", "should be its shots' scenes, ascending"


def each_floor_plan_has_a_root(s: Subject) -> Findings:
    rooted = {background.floor_plan_id for _, background in s.backgrounds if background.kind == "anchor_root"}
    yield from ((path, f"{floor.id} has no anchor_root") for path, floor in s.floors if floor.id not in rooted)


def roots_are_the_backgrounds_without_a_parent(s: Subject) -> Findings:
    for path, background in s.backgrounds:
        if background.kind != (due := "anchor_state" if background.parent_id else "anchor_root"):
            yield f"{path}.kind", f"should be {due}"


def parents_are_on_the_same_floor_plan(s: Subject) -> Findings:
    for path, background in s.backgrounds:
        parent = s.background_named.get(background.parent_id)
        if background.parent_id and (parent is None or parent.floor_plan_id != background.floor_plan_id):
            yield f"{path}.parent_id", f"{background.parent_id} is no background of {background.floor_plan_id}"


def parents_come_earlier_in_the_order(s: Subject) -> Findings:
    seen = {""}
    for name in s.plan.chain_bg_order:
        if (background := s.background_named.get(name)) and background.parent_id not in seen:
            yield "$.plan.chain_bg_order", f"{name} does not come after its parent, {background.parent_id}"
        seen.add(name)


def no_background_is_its_own_ancestor(s: Subject) -> Findings:
    try:
        TopologicalSorter({name: [at.parent_id] for name, at in s.background_named.items()}).prepare()
    except CycleError as cycle:
        yield "$.plan.chain_bg_groups", f"the parents of {cycle.args[1][0]} lead back to it"


def one_background_is_one_state(s: Subject) -> Findings:
    background_of: dict[tuple[str, str | None], str] = {}
    for path, background in s.backgrounds:
        shown = {(job.state, job.time) for shot in background.shot_ids if (job := s.shot_jobs.get(shot))}
        if len(shown) > 1 or any(time != background.time for _, time in shown):
            yield path, "the jobs of its shots differ in state, or from it in time"
        for state, _ in shown:
            first = background_of.setdefault((state, background.side), background.id)
            if s.fingerprints.get(first) != s.fingerprints.get(background.id):
                yield path, f"shows the same state and side as {first}, and is another image"


def sets_hold_their_shots(s: Subject) -> Findings:
    """A plan of the first release has no sets."""
    sets = {one.id: one for one in s.message.sets}
    yield from each_once("$.sets", (one.id for one in s.message.sets), sets)
    drawn = s.background_of
    for path, job in s.jobs if sets else ():
        if job.kind != "shot":
            continue
        if job.set_id not in sets or job.location_id not in sets[job.set_id].location_ids:
            yield f"{path}.set_id", f"is no set of {job.location_id}"
        elif job.id in drawn and drawn[job.id].set_id != job.set_id:
            yield f"{path}.set_id", f"is not that of its background, {drawn[job.id].id}"
        elif job.id not in drawn and not job.setting:
            yield f"{path}.setting", "is empty, and the shot has no background"


def each_set_has_one_first_background(s: Subject) -> Findings:
    """Any other starts from one of its set, here or in an earlier plan, unless it exists already."""
    first_of: dict[str, str] = {}
    jobs = {job.id: job for _, job in s.jobs}
    for path, background in s.backgrounds if s.message.sets else ():
        parent = s.background_named.get(background.parent_id)
        is_first = parent is None or parent.set_id != background.set_id
        job = jobs.get(background.id)
        if not job or job.inherits or job.supplied or job.status in ("kept", "reused") or not is_first:
            continue
        if s.fingerprints.get(first_of.setdefault(background.set_id, background.id)) != job.fingerprint:
            yield (
                f"{path}.parent_id",
                f"does not lead back to its set's first background, {first_of[background.set_id]}",
            )


RULES: list[Rule] = [
    backgrounds_are_on_their_floor_plan,
    backgrounds_name_real_shots_of_their_location,
    each_floor_plan_shot_has_one_background,
    background_scenes_follow_their_shots,
    each_floor_plan_has_a_root,
    roots_are_the_backgrounds_without_a_parent,
    parents_are_on_the_same_floor_plan,
    parents_come_earlier_in_the_order,
    no_background_is_its_own_ancestor,
    one_background_is_one_state,
    sets_hold_their_shots,
    each_set_has_one_first_background,
]
