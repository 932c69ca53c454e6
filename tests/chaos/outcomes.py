"""What came out of the broker, sorted by the episode that it belongs to."""

import base64
import json
from collections import defaultdict
from dataclasses import dataclass, field
from functools import cache

from bgplan.messages.contracts import contract_problems
from bgplan.messages.reading import read_episode
from bgplan.planning.checks import plan_problems


@dataclass(frozen=True)
class Published:
    """What the ledger reads of a plan. Two are equal only if they have the same bytes and the same message_id."""

    body: bytes = field(repr=False)
    message_id: str
    request_id: str
    order: tuple[int, int]
    carried_from: str | None
    is_degraded: bool
    notices: frozenset[str]
    corrections: int
    shot_times: frozenset[str]
    looks: frozenset[str]
    earlier_quotes: frozenset[str]  # of the changes that its sets enter with
    reused_images: int

    @classmethod
    def of(cls, message, plan):
        return cls(
            message.body,
            message.properties.message_id,
            plan["request_id"],
            order=(plan["revision"], plan["amendment"]),
            carried_from=plan["provenance"]["carried_from"],
            is_degraded=plan["degraded"],
            notices=frozenset(notice["code"] for notice in plan["notices"]),
            corrections=len(plan["corrections"]),
            shot_times=frozenset(job["time"] for job in plan["render_jobs"] if job["kind"] == "shot"),
            looks=frozenset(place["look"] for place in plan["sets"]),
            earlier_quotes=frozenset(change["quote"] for change in plan["earlier_changes"]),
            reused_images=plan["images"]["reused"],
        )


class Outcomes:
    def __init__(self, submissions):
        self.submissions = {submission.name: submission for submission in submissions}
        self._names = {submission.body: submission.name for submission in submissions if submission.body}
        self._texts = {(sent.episode_id, sent.revision): sent for sent in submissions if not sent.corrections_of}
        self._plans, self._letters = defaultdict(list), defaultdict(list)
        self.strays = []

    def note_sent(self, submission):
        """Corrections get their body only as they are sent."""
        self._names[submission.body] = submission.name

    def add_plan(self, message):
        plan = _document(message)
        if (plan.get("episode_id"), plan.get("revision")) in self._texts:
            self._plans[plan["episode_id"]].append(Published.of(message, plan))
        else:
            self.strays.append(message)

    def add_dead_letter(self, message):
        """Matched by its original, byte for byte. One that the broker gave up on is the original itself."""
        wrapped = _document(message).get("original_base64")
        name = self._names.get(base64.b64decode(wrapped) if wrapped else message.body)
        (self._letters[name] if name else self.strays).append(message)

    def history(self, episode_id):
        """Its plans without their repeats, oldest first."""
        return sorted(dict.fromkeys(self._plans.get(episode_id, [])), key=lambda plan: plan.order)

    def histories(self):
        return {episode_id: self.history(episode_id) for episode_id in self._plans}

    def repeats(self):
        return sum(len(plans) - len(set(plans)) for plans in self._plans.values())

    def dead_lettered(self):
        return list(self._letters)

    def lost(self):
        return [
            name for name, sent in self.submissions.items() if name not in self._letters and not self._has_plan(sent)
        ]

    def invalid_plans(self):
        return [
            f"{episode_id} {plan.order}: {problem}"
            for episode_id, plans in self.histories().items()
            for plan in plans
            if not (text := self._texts[episode_id, plan.order[0]]).reason
            and (problem := _first_problem(text.body, plan.body))
        ]

    def good_dead_lettered(self):
        return [
            f"{name}: {_document(letters[0]).get('reason', 'moved by the broker')}"
            for name, letters in self._letters.items()
            if not self.submissions[name].reason
        ]

    def bad_unexplained(self):
        return [
            name
            for name, sent in self.submissions.items()
            if sent.reason
            and (self._has_plan(sent) or not all(_explains(letter, sent) for letter in self._letters.get(name, [])))
        ]

    def _has_plan(self, submission):
        """A revision that a higher one has overtaken is answered with that one's plan."""
        plans = self._plans.get(submission.episode_id, [])
        if submission.corrections_of:
            return any(plan.corrections for plan in plans)
        return any(plan.order[0] >= submission.revision for plan in plans)


def _document(message):
    try:
        document = message.json
    except ValueError:
        return {}
    return document if isinstance(document, dict) else {}


@cache  # The verdict is asked for twice, and 2,000 plans take a minute.
def _first_problem(episode, plan):
    problems = plan_problems(read_episode(episode), json.loads(plan))
    return problems and f"{problems[0].path} {problems[0].message}"


def _explains(message, submission):
    letter = _document(message)
    return not contract_problems("dead_letter", letter) and letter["reason"] == submission.reason and letter["errors"]
