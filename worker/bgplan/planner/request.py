"""What the planner is given for one message, and what comes of it."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from bgplan.failures import EpisodeFailed
from bgplan.memory.library import Library, PlanOrder, key_of_lone, position_of
from bgplan.memory.record import Memory
from bgplan.messages.corrections import Corrections
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan
from bgplan.messages.problems import quoted


@dataclass(frozen=True, slots=True)
class Latest:
    """An episode's latest plan, and its memory as that plan left it."""

    plan: Plan
    memory: Memory


@dataclass(frozen=True, slots=True)
class Request:
    episode: Episode  # for corrections and replanning, the text that the latest plan was made from
    library: Library
    latest: Latest | None = None
    corrections: Corrections | None = None
    cause: str | None = None  # why the series has put the episode out of date, if it is being planned again for that
    forgotten: PlanOrder | None = None  # the numbers that `forget` left behind
    # The library that the latest plan was made with, if that is another copy or the episode was then in no series.
    own_library: Library | None = None
    whole_library: bool = False  # the plan goes to a file, which is then the only memory


@dataclass(frozen=True, slots=True)
class Outcome:
    plan: Plan
    library: Library
    memory: Memory
    is_new_plan: bool = True  # False if planning again changed no image, so that `plan` is still the latest one
    out_of_date: Mapping[str, str] = field(default_factory=dict)  # the cause, by episode_id and in story order
    is_complete: bool = True  # False if a preview left a question unasked


def is_answered(message: Episode | Corrections, latest: Latest) -> bool:
    """Whether it changes nothing, and gets the latest plan: it was handled before, or is of an earlier revision."""
    is_stale = isinstance(message, Episode) and message.revision < latest.memory.order.revision
    if is_stale and isinstance(message, Episode) and message.continuity and latest.plan.continuity:
        is_stale = message.continuity.series == latest.plan.continuity.series  # Another series' is to be refused.
    return is_stale or latest.memory.has_handled(message)


def refuse_misplaced(request: Request) -> None:
    """Raises EpisodeFailed for an episode that would take another's place, or whose plan consumers would drop."""
    if request.corrections is None and request.cause is None and (problems := list(_misplacements(request))):
        raise EpisodeFailed("invalid_episode", "input", problems)


def _misplacements(request: Request) -> Iterator[Problem]:
    episode, latest, library = request.episode, request.latest, request.library
    if latest and latest.memory.series not in (library.series, key_of_lone(episode.episode_id)):
        series = quoted(latest.plan.continuity.series if latest.plan.continuity else latest.memory.series)
        if episode.continuity:
            advice = "Consumers tell episodes apart by that id alone, so give this one another, such as SERIES-s01e01"
            yield Problem(path="$.episode_id", message=f"is an episode of the series {series}. {advice}")
        else:
            advice = "Send it with its `continuity`, or give this one another `episode_id`"
            yield Problem(
                path="$.continuity", message=f"is missing, and this is an episode of the series {series}. {advice}"
            )
    position, own = position_of(episode), library.instalments.get(episode.episode_id)
    if episode.continuity and not (own and own.position == position):
        for rival in (
            found for found in library.instalments.values() if found.position == position and not found.is_unnamed
        ):
            yield Problem(
                path="$.continuity",
                message=f"season {position.season}, episode {position.episode} is already {quoted(rival.episode_id)}. "
                "For another season, add `season`. To replace that episode, send this one under its id, "
                "or `bgplan forget` it first",
            )
    if request.forgotten and episode.revision < request.forgotten.revision:
        needed = request.forgotten.revision
        message = f"is below that of a plan which consumers have had. Send it as revision {needed} or higher"
        yield Problem(path="$.revision", message=message)
