"""One message from start to finish: recall, ask, merge, correct, assemble, keep. Only the judge is impure."""

import asyncio
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from bgplan.failures import EpisodeFailed
from bgplan.judges.protocol import Judge
from bgplan.memory.correcting import correct
from bgplan.memory.keeping import library_after, memory_after, with_plan
from bgplan.memory.keys import message_hash
from bgplan.memory.merging import Answers, merge
from bgplan.memory.placing import briefed, sets_for_judge, with_places
from bgplan.memory.recall import Known
from bgplan.memory.series import out_of_date
from bgplan.messages.dead_letter import Problem
from bgplan.messages.limits import MAX_SETS
from bgplan.messages.plan import Plan, Provenance, Stage
from bgplan.messages.problems import quoted
from bgplan.planner.judging import ask
from bgplan.planner.message import finished, plan_message
from bgplan.planner.opening import Opening, opening_of
from bgplan.planner.request import Outcome, Request
from bgplan.planning.assembly import Assembly, assemble
from bgplan.story.index import Story


@dataclass(frozen=True, slots=True)
class JudgeOptions:
    salt: str = ""  # With another salt, no stored answer is found. It is the same in every attempt at a message.
    has_fallbacks: bool = (
        False  # An item that fails may have an earlier answer, so failures don't show that all is lost.
    )


async def planned(
    request: Request,
    judge_for: Callable[[Story, JudgeOptions], Judge],
    provenance: Callable[[], Provenance],
    max_defaulted: float,
    seconds: dict[Stage, float] | None = None,
) -> Outcome:
    """`provenance` says who judges and, once they have, what that cost. Raises EpisodeFailed."""
    opening = await asyncio.to_thread(opening_of, request, provenance().judge)
    known, questions = opening.known, opening.questions
    salt = message_hash(request.corrections) if request.corrections and questions.occasion.rejudged else ""
    judge = judge_for(known.story, JudgeOptions(salt, opening.is_carried))
    placed, answers = await ask(judge, known, questions, max_defaulted, {} if seconds is None else seconds)
    if request.cause and answers.unread:
        message = "the judge could not read the scenes of a set that now enters in another condition"
        raise EpisodeFailed("model_output_invalid", "plan", [Problem(path="$", message=message)])
    return await asyncio.to_thread(_concluded, request, opening, placed, answers, provenance())


def previewed(request: Request) -> Outcome:
    """What `planned` would give, with the default for each question that it would ask."""
    assert request.latest, "only a plan's corrections, and the replanning that they cause, are previewed"
    opening = opening_of(request, request.latest.memory.judge)
    known, questions = opening.known, opening.questions
    placed, brief = briefed(with_places(known, questions, sets_for_judge(known), {}), questions)
    outcome = _concluded(request, opening, placed, Answers(brief), Provenance(judge=known.memory.judge), is_sent=False)
    return replace(
        outcome, is_complete=not (questions.to_place or questions.to_connect or questions.to_view or brief.locations)
    )


def _concluded(
    request: Request, opening: Opening, placed: Known, answers: Answers, provenance: Provenance, is_sent: bool = True
) -> Outcome:
    before, latest = opening.library, request.latest
    known = merge(placed, opening.questions, answers, sets_before=before.sets)
    _refuse_too_many_sets(known, len(before.sets))
    settled = correct(known)
    assembly = assemble(settled.decided, settled.stock)

    if request.cause and latest and not _changes_an_image(assembly, latest.plan, settled.stock.rejected):
        library = library_after(known, before, settled, None, latest.memory.order)
        return Outcome(latest.plan, library, known.memory, False, out_of_date(before, library, known.episode_id))

    plan, displaced = plan_message(request, opening, known, settled, assembly, provenance)
    library = library_after(known, before, settled, assembly, opening.order)
    memory = replace(memory_after(known, settled, assembly, request.corrections), displaced=displaced)
    memory = with_plan(memory, plan, latest.plan if latest else None)
    if is_sent:
        plan = finished(plan, known.story, library, memory, request.whole_library)
    return Outcome(plan, library, memory, True, out_of_date(before, library, known.episode_id))


def _changes_an_image(assembly: Assembly, plan: Plan, rejected: Collection[str]) -> bool:
    """A floor plan that differs only by a room which another episode has added does not count."""
    by_hand = {found.target for found in plan.corrections if found.do in ("describe", "use_image")}
    was = {job.id: job.fingerprint for job in plan.render_jobs}
    drawn = {job.id for job in assembly.render_jobs if job.kind == "floor_plan" and job.svg}
    overlooked = {job for job in drawn - by_hand if job in was and was[job] not in rejected}
    return was != {job.id: was[job.id] if job.id in overlooked else job.fingerprint for job in assembly.render_jobs}


def _refuse_too_many_sets(known: Known, had: int) -> None:
    continuity, count = known.story.episode.continuity, len(known.library.sets)
    if continuity and count > max(MAX_SETS, had):
        message = f"the series {quoted(continuity.series)} would have {count:,} sets; the limit is {MAX_SETS:,}"
        raise EpisodeFailed("too_large", "validate", [Problem(path="$.continuity.series", message=message)])
