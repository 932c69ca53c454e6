"""What applying a draft would do, worked out by the planner's own code. Nothing is written, and no judge is asked."""

import asyncio
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from bgplan.failures import EpisodeFailed
from bgplan.memory.library import Library
from bgplan.messages.plan import Plan
from bgplan.messages.reading import read_corrections
from bgplan.planner.episode import previewed
from bgplan.planner.request import Latest, Outcome, Request
from bgplan.review.site.drafts import Entry, Refusal, carried, message_of, without_superseded
from bgplan.review.site.records import Planned, Records, paid_images
from bgplan.store.overview import EpisodeStatus

_CORRECTION_PATH = re.compile(r"\$\.corrections\[(\d+)\]\.?(.*)")


@dataclass(frozen=True, slots=True)
class Step:
    """One episode's corrections, as one message."""

    keys: tuple[str, ...]
    message: bytes


@dataclass(frozen=True, slots=True)
class Preview:
    """A series part of the way through a draft, or at its end."""

    library: Library
    planned: Mapping[str, Planned] = field(default_factory=dict)  # the episodes that would be planned again
    due: Mapping[str, str] = field(default_factory=dict)  # those that are still out of date, with the cause
    new: frozenset[str] = frozenset()  # the images that no plan has asked for before
    steps: tuple[Step, ...] = ()
    refusals: Mapping[str, list[Refusal]] = field(default_factory=dict)  # by entry
    is_complete: bool = True


@dataclass(frozen=True, slots=True)
class Cost:
    new: int  # what the draft adds to the bill
    episodes: list[tuple[EpisodeStatus, int]]  # those images, by the first episode to show each
    replaced: int  # images that were still to pay for, and are needed no more
    to_pay: int  # in the whole series afterwards
    to_pay_before: int
    is_complete: bool


async def preview_of(
    records: Records, series: str, statuses: Sequence[EpisodeStatus], entries: Sequence[Entry]
) -> Preview:
    """As Apply goes: in story order, each episode's message and then all the replanning that it causes."""
    due = {status.episode_id: status.out_of_date for status in statuses if status.out_of_date and not status.is_stuck}
    preview = Preview(await records.store.library(series), due=due)
    for status in statuses:
        if own := [entry for entry in entries if entry.episode_id == status.episode_id]:
            planned = preview.planned.get(status.episode_id)
            planned = planned or (await records.planned(status.episode_id) if status.request_id else None)
            preview = await _replanned(records, statuses, await corrected(records, preview, planned, own))
    return preview


async def corrected(records: Records, preview: Preview, planned: Planned | None, entries: Sequence[Entry]) -> Preview:
    """After one episode's entries, less those that the planner would refuse."""
    if planned is None:
        return _refusing(preview, {entry.key: [Refusal("", code="no_plan")] for entry in entries})
    pictures = {str(entry.correction.get("value")) for entry in entries if entry.correction.get("do") == "use_image"}
    return await asyncio.to_thread(_corrected, preview, planned, entries, pictures - await records.finished(pictures))


async def cost_of(records: Records, statuses: Sequence[EpisodeStatus], preview: Preview) -> Cost:
    """With an image store, whatever it lacks is to pay. Without one, whatever has been asked for counts as paid."""
    now = {episode_id: extract.paid for episode_id, extract in (await records.extracts(statuses)).items()}
    then = now | {episode_id: paid_images(planned.latest.plan) for episode_id, planned in preview.planned.items()}
    before, after = frozenset().union(*now.values()), frozenset().union(*then.values())
    finished = await records.finished(before | after)
    unpaid = before - finished
    unshared = added = after - before - finished if records.images else (after - before) & preview.new
    episodes = []
    for status in statuses:
        if own := unshared & then.get(status.episode_id, frozenset()):
            episodes.append((status, len(own)))
            unshared -= own
    return Cost(len(added), episodes, len(unpaid - after), len(after - finished), len(unpaid), preview.is_complete)


def _corrected(preview: Preview, planned: Planned, entries: Sequence[Entry], missing: Collection[str]) -> Preview:
    standing = []
    for entry in without_superseded(entries):
        followed = carried(entry, planned.latest, preview.library)
        if isinstance(followed, Refusal):
            preview = _refusing(preview, {entry.key: [followed]})
        elif entry.correction.get("do") == "use_image" and str(entry.correction.get("value")) in missing:
            preview = _refusing(preview, {entry.key: [Refusal("value", code="no_picture")]})
        else:
            standing.append(followed)
    while standing:
        message = message_of(planned.latest.plan, standing)
        try:
            request = Request(planned.episode, preview.library, planned.latest, read_corrections(message))
            outcome = previewed(request)
        except EpisodeFailed as failure:
            preview = _refusing(preview, _blamed(failure, standing))
            standing = [entry for entry in standing if entry.key not in preview.refusals]
        else:
            step = Step(tuple(entry.key for entry in standing), message)
            return replace(_after(preview, planned, outcome), steps=(*preview.steps, step))
    return preview


async def _replanned(records: Records, statuses: Sequence[EpisodeStatus], preview: Preview) -> Preview:
    while name := next((status.episode_id for status in statuses if status.episode_id in preview.due), None):
        cause, planned = preview.due[name], preview.planned.get(name) or await records.planned(name)
        if planned and (outcome := await asyncio.to_thread(_tried, preview.library, planned, cause)):
            preview = _after(preview, planned, outcome)
        else:  # It would keep its old plan, and its share of the bill would come later.
            preview = replace(preview, due=_without(preview.due, name), is_complete=False)
    return preview


def _tried(library: Library, planned: Planned, cause: str) -> Outcome | None:
    try:
        return previewed(Request(planned.episode, library, planned.latest, cause=cause))
    except EpisodeFailed:
        return None


def _after(preview: Preview, planned: Planned, outcome: Outcome) -> Preview:
    name = planned.episode.episode_id
    return replace(
        preview,
        library=outcome.library,
        planned={**preview.planned, name: Planned(planned.episode, Latest(outcome.plan, outcome.memory))},
        due={**_without(preview.due, name), **outcome.out_of_date},
        new=preview.new | (_new_images(outcome.plan) if outcome.is_new_plan else frozenset()),
        is_complete=preview.is_complete and outcome.is_complete,
    )


def _new_images(plan: Plan) -> frozenset[str]:
    return frozenset(job.fingerprint for job in plan.render_jobs if job.status == "new")


def _without(due: Mapping[str, str], name: str) -> dict[str, str]:
    return {other: cause for other, cause in due.items() if other != name}


def _refusing(preview: Preview, refusals: Mapping[str, list[Refusal]]) -> Preview:
    return replace(preview, refusals={**preview.refusals, **refusals})


def _blamed(failure: EpisodeFailed, entries: Sequence[Entry]) -> dict[str, list[Refusal]]:
    """If no problem names a correction, the last one is put aside, until what is left is accepted."""
    found: dict[str, list[Refusal]] = {}
    sent = tuple(entry.key for entry in entries)
    for problem in failure.errors:
        if path := _CORRECTION_PATH.fullmatch(problem.path):
            found.setdefault(entries[int(path[1])].key, []).append(Refusal(path[2], problem.message, sent=sent))
    return found or {entries[-1].key: [Refusal("", problem.message) for problem in failure.errors[:3]]}
