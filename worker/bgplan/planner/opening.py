"""All that happens before a judge is asked: the refusals, reading the corrections, and recall."""

from dataclasses import dataclass, replace

from bgplan.failures import EpisodeFailed
from bgplan.memory.corrections.pins import pin_problems
from bgplan.memory.corrections.reading import ReadCorrections, refusal
from bgplan.memory.holdover import as_held, touched_by
from bgplan.memory.keys import text_hash
from bgplan.memory.library import Library, PlanOrder
from bgplan.memory.overlay import with_corrections
from bgplan.memory.recall import Known, Occasion, Questions, recall
from bgplan.memory.record import Memory
from bgplan.memory.reviewing import corrections_for
from bgplan.memory.series import merged
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.plan import JudgeName
from bgplan.planner.request import Request, refuse_misplaced
from bgplan.story.index import Story


@dataclass(frozen=True, slots=True)
class Opening:
    known: Known
    questions: Questions
    library: Library  # as the message found it
    read: ReadCorrections
    order: PlanOrder  # of the plan to come
    is_carried: bool  # the judgements of an earlier plan stand


def opening_of(request: Request, judge: JudgeName) -> Opening:
    """Raises EpisodeFailed for whatever is refused without planning."""
    refuse_misplaced(request)
    episode, latest, story = request.episode, request.latest, checked_story(request.episode)
    library, occasion = _one_library(request)
    memory = (
        replace(latest.memory, judge=latest.plan.provenance.judge)
        if latest
        else Memory(episode.episode_id, library.series, judge)
    )
    read = _read_corrections(request, story, as_held(library, memory))
    withdrawn = [library.corrections[name] for name in read.withdrawn if name in library.corrections]
    seen = as_held(touched_by([*read.added, *withdrawn], library, memory), memory)
    known = with_corrections(Known(story, seen, memory), read)

    is_revision = _is_revision(request, memory)
    is_afresh = memory.judge != judge and _lets_judge_change(request, memory, read)
    rejudged = frozenset(place.key for place in memory.places.values()) if is_afresh else read.rejudged
    occasion = replace(occasion, is_revision=is_revision, rejudged=rejudged)
    judged = replace(known.memory, judge=judge) if is_afresh else known.memory
    known, questions = recall(story, known.library, judged, occasion)

    amendments = (order.amendment for order in (memory.order, request.forgotten) if order)
    order = PlanOrder(episode.revision, max(amendments) + 1)
    return Opening(known, questions, library, read, order, latest is not None and not is_afresh)


def _is_revision(request: Request, memory: Memory) -> bool:
    is_same_text = memory.is_made_from(request.episode) or memory.text == text_hash(request.episode)
    return not (request.cause or (request.corrections and is_same_text))


def _lets_judge_change(request: Request, memory: Memory, read: ReadCorrections) -> bool:
    """A correction changes only what it names, so the plan stays that of its judge unless all is to be judged again."""
    shown = {place.key for place in memory.places.values() if place.shots}
    return not (request.cause or request.corrections) or (bool(read.rejudged) and read.rejudged >= shown)


def checked_story(episode: Episode) -> Story:
    story = Story(episode)
    if problems := pin_problems(story):
        raise EpisodeFailed("invalid_episode", "input", problems)
    story.names  # noqa: B018 - scans the whole script, so it is done here and not on the event loop
    return story


def _one_library(request: Request) -> tuple[Library, Occasion]:
    """If the episode brings a copy of its own, some of its sets may turn out to be the series'."""
    library, own = request.library, request.own_library
    if own is None:
        return library, Occasion()
    # An unnamed one stands for all the episodes that a plan of release 0.1 had been planned after.
    covered = max((found.position for found in own.instalments.values() if found.is_unnamed), default=(0, 0))
    arrived = [
        name for name, found in library.instalments.items() if name not in own.instalments and found.position > covered
    ]
    is_known = covered != (0, 0) and not arrived
    strangers = frozenset(
        name for name in library.sets.keys() - own.sets.keys() if not (is_known and library.sets[name].is_as_released)
    )
    whole = merged(replace(own, series=library.series), library)
    return whole, Occasion(strangers=strangers, asks_about_strangers=bool(arrived))


def _read_corrections(request: Request, story: Story, library: Library) -> ReadCorrections:
    message, latest = request.corrections, request.latest
    if message is None or (latest and latest.memory.has_handled(message)):
        return ReadCorrections()
    if latest is None:
        raise refusal([Problem(path="$.based_on", message="is a plan that bgplan did not make, and can't correct")])
    return corrections_for(message, latest.plan, story, library, latest.memory)
