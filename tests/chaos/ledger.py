"""The verdict on a run. No fault excuses anything."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import dropwhile

from bgplan.store.overview import EpisodeStatus
from tests.chaos.outcomes import Outcomes
from tests.chaos.workload import FIRE, NEW_LOOK, NEW_TIME, Workload

# A worker logs these only for a bug of its own.
BUG_EVENTS = (
    "unexpected_error",
    "worker_crashed",
    "episode_rejected",
    "plan_unpublishable",
    "stored_entry_unreadable",
    "not_json",
)
_SHOWN = 5


@dataclass
class Ledger:
    work: Workload
    outcomes: Outcomes
    stored: Sequence[EpisodeStatus]  # once the workers have stopped
    planned_faults: dict[str, int]
    landed_faults: Counter
    replies: Counter  # "broken" and "sound"
    calls: int
    clean_calls: int
    events: Counter  # of every worker's log, by name
    most_returns: int
    bad_exits: list
    most_calls: float | None = None

    def offences(self):
        """Every list must be empty."""
        outcomes, missed = self.outcomes, Counter(self.planned_faults) - self.landed_faults
        histories = outcomes.histories()
        is_costly = self.calls > (self.most_calls or math.inf) * self.clean_calls
        return {
            "lost": outcomes.lost(),
            "invalid plans": outcomes.invalid_plans(),
            "good messages dead-lettered": outcomes.good_dead_lettered(),
            "bad episodes not explained": outcomes.bad_unexplained(),
            "plans that can't be told apart": [name for name, plans in histories.items() if _are_confusable(plans)],
            "plans not built on the one before": [name for name, plans in histories.items() if not _is_one_line(plans)],
            "newest plans that the store lacks": self._unlike_the_store(histories),
            "corrections that did not stand": self._uncorrected(),
            "episodes with a gap": self._with_gaps(),
            "episodes out of date": self._out_of_date(),
            "episodes replanned for nothing": self._needlessly_replanned(histories),
            "calls over the limit": [self.calls] if is_costly else [],
            "messages of no episode": [message.body[:60] for message in outcomes.strays],
            "faults that did not land": [*missed.elements(), *([] if self.replies["broken"] else ["broken replies"])],
            "workers that did not exit 0": self.bad_exits,
            "bugs logged": [event for event in self.events.elements() if event in BUG_EVENTS],
        }

    def failures(self):
        return {what: cases for what, cases in self.offences().items() if cases}

    def __str__(self):
        offences = self.offences()
        verdict = {what: f"{len(cases)}  {cases[:_SHOWN] or ''}".rstrip() for what, cases in offences.items()}
        parts = {"Faults landed": self._faults(), "Work": self._work(), "Must be 0": verdict}
        lines = [
            line
            for title, rows in parts.items()
            for line in (title, *(f"  {name:<36}{value}" for name, value in rows.items()))
        ]
        return "\n".join([*lines, "FAILED" if any(offences.values()) else "PASSED"])

    def _unlike_the_store(self, histories):
        """Also those that the store has, and the broker never got."""
        published = {episode_id: plans[-1].request_id for episode_id, plans in histories.items()}
        kept = {status.episode_id: status.request_id for status in self.stored if status.request_id}
        return sorted({episode_id for episode_id, _ in published.items() ^ kept.items()})

    def _uncorrected(self):
        """Every plan shows them, from the first that lists them."""
        tests = [
            *(
                (sent, lambda plan: plan.corrections == 2 and NEW_TIME in plan.shot_times)
                for _, sent, _ in self.work.corrected
            ),
            *((season.rewording, _has_new_look) for season in self.work.seasons if season.rewording),
        ]
        return [
            sent.name
            for sent, shows in tests
            if not all(map(shows, dropwhile(lambda plan: not plan.corrections, self.outcomes.history(sent.episode_id))))
        ]

    def _with_gaps(self):
        return [
            later.name
            for season in self.work.seasons
            for later in season.episodes[1:]
            if (plans := self.outcomes.history(later.episode_id))
            and (not plans[0].reused_images or any("series_gap" in plan.notices for plan in plans))
        ]

    def _out_of_date(self):
        """By the store's own account, or by what their newest plans show."""
        stale = {status.episode_id for status in self.stored if status.out_of_date}
        for season in self.work.seasons:
            for episode in season.touched:
                for newest in self.outcomes.history(episode.episode_id)[-1:]:
                    lacks_fire = season.fire and FIRE not in newest.earlier_quotes
                    if lacks_fire or (season.rewording and not _has_new_look(newest)):
                        stale.add(episode.episode_id)
        return sorted(stale)

    def _needlessly_replanned(self, histories):
        """An episode may have a plan for each of its own messages, and one for each that touches it."""
        allowed = Counter(sent.episode_id for sent in self.outcomes.submissions.values())
        for season in self.work.seasons:
            for late in filter(None, (season.fire, season.rewording)):
                allowed.update({episode.episode_id for episode in season.touched} - {late.episode_id})
        return [name for name, plans in histories.items() if len({plan.order for plan in plans}) > allowed[name]]

    def _faults(self):
        rows = {
            kind.replace("_", " "): f"{self.landed_faults[kind]} of {count}"
            for kind, count in self.planned_faults.items()
        }
        broken, replies = self.replies["broken"], self.replies.total()
        return rows | {"broken replies": f"{broken} of {replies} ({broken / max(replies, 1):.1%})"}

    def _work(self):
        work, outcomes = self.work, self.outcomes
        plans = [plan for history in outcomes.histories().values() for plan in history]
        return {
            "messages": f"{len(work.good)} good, {len(work.bad)} bad",
            "episodes with several revisions": len(work.revised),
            "lone episodes corrected": len(work.corrected),
            "series": len(work.seasons),
            "  with a late fire": sum(bool(season.fire) for season in work.seasons),
            "  with a reworded set": sum(bool(season.rewording) for season in work.seasons),
            "plans": f"{len(plans)} ({sum(plan.is_degraded for plan in plans)} degraded)",
            "  because the series changed": sum("series_changed" in plan.notices for plan in plans),
            "repeats of a plan": outcomes.repeats(),
            "dead-lettered": len(outcomes.dead_lettered()),
            "handed back": self.events["episode_handed_back"],
            "attempts spent": self.events["retry_scheduled"],
            "most returns of one suspect": self.most_returns,
            "calls": f"{self.calls}, {self.calls / self.clean_calls:.2f} times a clean run's {self.clean_calls}",
        }


def _has_new_look(plan):
    return NEW_LOOK in plan.looks


def _are_confusable(plans):
    """Each has its own request_id and its own place in the order. A consumer may read the id from message_id."""
    is_distinct = len(plans) == len({plan.request_id for plan in plans}) == len({plan.order for plan in plans})
    return not is_distinct or any(plan.message_id != plan.request_id for plan in plans)


def _is_one_line(plans):
    """A plan that was published and not kept forks the line. One that was kept and not published breaks it."""
    sources = {plan.request_id: plan.carried_from for plan in plans}
    amendments = [plan.order[1] for plan in plans]
    return list(sources.values()) == [None, *sources][:-1] and amendments == sorted(amendments)
