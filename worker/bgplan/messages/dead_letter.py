"""The dead-letter message."""

from typing import Literal

from pydantic import AwareDatetime, BaseModel, ConfigDict, Field

Reason = Literal[
    "invalid_episode",
    "too_large",
    "model_refused",
    "model_output_invalid",
    "retries_exhausted",
    "delivery_limit",
    "internal_error",
]


MessageKind = Literal["episode", "corrections", "replan"]


class Problem(BaseModel):
    """One cause of the failure."""

    model_config = ConfigDict(frozen=True)

    path: str = Field(description="A JSON path such as $.scenes[2].shots[0].loc; $ where no one place is at fault.")
    message: str


class DeadLetter(BaseModel):
    """An episode that got no plan, and why."""

    schema_version: Literal[1] = 1
    episode_id: str | None = Field(description="Null if the original is unreadable.")
    revision: int | None = Field(description="Null if the original is unreadable.")
    reason: Reason
    stage: str = Field(description="Where it failed: input, classify, plan, dependency, validate, publish or worker.")
    errors: list[Problem]
    attempts: int
    failed_at: AwareDatetime
    message: MessageKind = Field(
        default="episode", description="What the original is. A replan is a worker's request to plan an episode again."
    )
    original_base64: str | None = Field(
        default=None, description="The original bytes, whole. Left out of the plan.dead announcement only."
    )
