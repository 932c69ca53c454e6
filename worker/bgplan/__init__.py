"""The background planner of a storyboard pipeline. What this module exports is the whole public API."""

from collections.abc import Mapping
from typing import Any, Literal

from bgplan.messages.dead_letter import DeadLetter
from bgplan.messages.episode import Episode
from bgplan.messages.plan import Plan

__all__ = ["DeadLetter", "Episode", "Plan", "plan_episode"]


async def plan_episode(
    episode: Episode | Mapping[str, Any],
    *,
    judge: Literal["model", "rules"] | None = None,
    previous: Plan | Mapping[str, Any] | None = None,
    follows: Plan | Mapping[str, Any] | None = None,
) -> Plan:
    """Plan one episode as `bgplan plan` does, with the settings in the environment.

    `previous` is this episode's latest plan, and `follows` the most recent plan of its series.
    Raises ValueError for bad settings, a malformed episode or a plan that it can't use, and RuntimeError, with the
    cause as its message, when no plan could be made.
    """
    # Imported here so that the message models can be used without loading the openai client.
    from bgplan.planner.files import plan_for_file, request_from_plans
    from bgplan.settings import load_settings

    before, earlier = (None if plan is None else Plan.model_validate(plan) for plan in (previous, follows))
    request = request_from_plans(Episode.model_validate(episode), before, earlier)
    return await plan_for_file(load_settings(judge=judge), request)
