"""Validates a plan, whoever made it: first against its contract, then against every rule."""

from typing import Any

from pydantic import ValidationError

from bgplan.messages.contracts import contract_problems
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan
from bgplan.planning.checks import backgrounds, buildings, changes, jobs, references, rooms, texts
from bgplan.planning.checks.subject import Subject
from bgplan.story.index import Story

RULES = [rule for topic in (buildings, backgrounds, rooms, changes, references, jobs, texts) for rule in topic.RULES]


def plan_problems(episode: Episode, document: Any) -> list[Problem]:
    return story_plan_problems(Story(episode), document)


def story_plan_problems(story: Story, document: Any) -> list[Problem]:
    """Each message starts with the name of the broken rule. They name ids, and quote no text."""
    if problems := contract_problems("plan_ready", document):
        return problems
    try:
        subject = Subject(story, Plan.model_validate(document))
    except ValidationError as error:
        return [Problem(path="$." + ".".join(map(str, at["loc"])), message=at["msg"]) for at in error.errors()]
    return [
        Problem(path=path, message=f"{rule.__name__}: {message}") for rule in RULES for path, message in rule(subject)
    ]
