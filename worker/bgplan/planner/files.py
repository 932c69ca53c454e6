"""Planning with no store, where the plans in a user's files are the only memory."""

from collections.abc import Callable
from contextlib import aclosing
from dataclasses import replace

from bgplan.memory.carried import opened
from bgplan.memory.library import Library, PlanOrder, StoryOrder, series_key
from bgplan.memory.record import Memory
from bgplan.memory.stored import Unreadable
from bgplan.messages.corrections import Corrections
from bgplan.messages.episode import Continuity, Episode
from bgplan.messages.plan import Plan
from bgplan.planner.planner import Planner, Progress
from bgplan.planner.request import Latest, Request
from bgplan.settings import Settings
from bgplan.store import open_store
from bgplan.store.answers import OptionalAnswers


class UnusablePlan(ValueError):
    """`which` is `previous` or `follows`."""

    def __init__(self, which: str, problem: str) -> None:
        self.which, self.problem = which, problem
        super().__init__(f"{which}: {problem}")


def request_from_plans(
    episode: Episode, previous: Plan | None = None, follows: Plan | None = None, corrections: Corrections | None = None
) -> Request:
    """Raises UnusablePlan."""
    if previous and previous.episode_id != episode.episode_id:
        raise UnusablePlan("previous", f"that is a plan of {previous.episode_id}, not of {episode.episode_id}")
    own, memory = (previous and _opened(previous, "previous")) or (None, None)
    latest = Latest(previous, memory) if previous and memory else None
    library = _followed(episode, follows) if follows else Library(series_key(episode))
    if own and not follows and own.series == library.series:
        library, own = own, None
    # Another program's plan holds nothing to carry over, but consumers may have had it.
    numbers = PlanOrder(0, previous.amendment) if previous and not latest else None
    return Request(episode, library, latest, corrections, forgotten=numbers, own_library=own, whole_library=True)


async def plan_for_file(settings: Settings, request: Request, watch: Callable[[Progress], None] | None = None) -> Plan:
    """The store only spares calls here. Corrections that are given twice get the plan that they got the first time."""
    latest, message = request.latest, request.corrections
    is_repeat = latest and message and latest.memory.has_handled(message) and request.own_library is None
    if latest and is_repeat and latest.memory.is_made_from(request.episode):
        return latest.plan
    async with aclosing(open_store(settings)) as store, Planner(settings, OptionalAnswers(store.answers)) as planner:
        return (await planner.plan(request, watch)).plan


def _opened(plan: Plan, which: str) -> tuple[Library, Memory] | None:
    try:
        return opened(plan)
    except Unreadable as error:
        raise UnusablePlan(which, str(error)) from None


def _followed(episode: Episode, plan: Plan) -> Library:
    ours, theirs = episode.continuity, plan.continuity
    if ours is None:
        raise UnusablePlan("follows", "the episode is in no series: give it a `continuity`")
    if theirs and theirs.series != ours.series:
        raise UnusablePlan("follows", f"that plan is of the series {theirs.series}, and the episode of {ours.series}")
    library, _ = _opened(plan, "follows") or (None, None)
    if library and not library.is_whole:
        raise UnusablePlan(
            "follows",
            "that plan is a worker's, and holds only the sets that it shows. Plan this episode against the store, with "
            "`bgplan submit`. If the store is lost, `bgplan remember` every episode's latest plan first",
        )
    if library is None or (theirs is None and plan.provenance.judgements.get("version") != 1):
        raise UnusablePlan(
            "follows", "that plan is of no series: give its episode a `continuity`, and plan it again from that plan"
        )
    return library if theirs else _as_first_of_series(library, episode, ours)


def _as_first_of_series(library: Library, episode: Episode, continuity: Continuity) -> Library:
    """The first release knew no series, so its plan stands for the episode that this one follows."""
    position = StoryOrder(continuity.season, continuity.predecessor or continuity.episode - 1)
    return replace(
        library,
        series=series_key(episode),
        sets={name: replace(known, first_episode=position.episode) for name, known in library.sets.items()},
        instalments={name: replace(found, position=position) for name, found in library.instalments.items()},
    )
