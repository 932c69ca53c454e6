"""The check of the endpoint: the worker's own probe, and what it had to learn to get through."""

import asyncio
import math
from contextlib import aclosing
from dataclasses import replace
from time import monotonic

from jsonschema import Draft202012Validator

from bgplan.doctor.findings import Finding
from bgplan.failures import Outage
from bgplan.judges.model.prompts import PROMPT_FILES, files_in, misnamed_prompts
from bgplan.judges.model.samples import sample_calls
from bgplan.llm.dialect import Dialect
from bgplan.llm.endpoint import BACKOFF_SECONDS, Endpoint
from bgplan.llm.errors import BadReply, Refused, TooLong
from bgplan.llm.probe import Reply
from bgplan.settings import Settings, SettingsError

CALL_SECONDS = 60

_ENFORCE = "Use a stronger model, or a server and gateway that enforce response_format json_schema."
_FOR_CAUSE = {
    "key_rejected": "Replace OPENAI_API_KEY, or let that key use this model.",
    "out_of_credit": "Add credit to the account.",
    "unknown_model": "Correct BGPLAN_MODEL or the stage's own variable, or load the model on the server.",
}
_FOR_KIND = {
    "unreachable": "Check OPENAI_BASE_URL, DNS, certificates, and proxy and firewall rules.",
    "timeout": "Check that the server has loaded the model and is not overloaded, or raise BGPLAN_CALL_SECONDS.",
    "rate_limited": "Try again in a minute. If it lasts, have the provider raise the account's rate limit.",
    "broken_response": "Check that OPENAI_BASE_URL is the API's root, which usually ends in /v1.",
    "too_long": "Even one scene is too large for it. Raise the server's context, or the account's tokens a minute.",
    "rejected": "Check OPENAI_BASE_URL (usually with /v1), BGPLAN_REASONING_EFFORT, BGPLAN_EXTRA_BODY, and support "
    "for json_schema or json_object.",
}
_FOR_ANSWER = {
    BadReply: f"The server ignores the schema. {_ENFORCE}",
    TooLong: f"Raise the server's context or, for a model that reasons, BGPLAN_REASONING_TOKENS. Otherwise: {_ENFORCE}",
    Refused: "Loosen the provider's content filter, which refused a harmless scene.",
}
_PROVIDER = "Look at the provider's status or the server's log, and try again."


async def check_endpoint(settings: Settings, backoff_seconds: float = BACKOFF_SECONDS) -> list[Finding]:
    if settings.judge == "rules":
        return [Finding("ok", "endpoint", "the rules judge needs none")]
    if "call_seconds" not in settings.model_fields_set:
        settings = settings.model_copy(update={"call_seconds": CALL_SECONDS})
    try:
        samples, prompts = sample_calls(settings), _check_prompts(settings)
    except SettingsError as error:
        problem = Finding("FAILED", "prompts", str(error), "Mend it, or unset BGPLAN_PROMPTS_DIR.")
        return [problem, Finding("skipped", "endpoint", "it needs a valid BGPLAN_PROMPTS_DIR")]
    try:
        endpoint = Endpoint(settings, samples, backoff_seconds=backoff_seconds)
    except SettingsError as error:
        remedy = "Set OPENAI_API_KEY for OpenAI, or OPENAI_BASE_URL for another server."
        return [*prompts, Finding("FAILED", "endpoint", str(error), remedy)]
    async with aclosing(endpoint):
        by_model = await asyncio.gather(*(_check_model(endpoint, model) for model in endpoint.probes))
    return [*prompts, *(finding for findings in by_model for finding in findings)]


def _check_prompts(settings: Settings) -> list[Finding]:
    if (folder := settings.prompts_dir) is None:
        return []
    remedy = f"Name it one of {', '.join(PROMPT_FILES.values())}, or remove it."
    misnamed = [
        Finding("FAILED", "prompts", f"{name} is no prompt's name", remedy) for name in misnamed_prompts(folder)
    ]
    return misnamed or [Finding("ok", "prompts", f"from {folder}: {', '.join(files_in(folder)) or 'none'}")]


async def _check_model(endpoint: Endpoint, model: str) -> list[Finding]:
    probe, started = endpoint.probes[model], monotonic()
    try:
        replies = await probe.ask()
    except Outage as outage:
        remedy = _FOR_CAUSE.get(outage.cause) or _FOR_KIND.get(probe.last_error.kind if probe.last_error else "")
        return [Finding("FAILED", "endpoint", f"{model}: {outage.cause}: {outage}", remedy or _PROVIDER)]
    questions = ", ".join(reply.request.call.question for reply in replies)
    well = Finding("ok", "endpoint", f"{model} followed the schemas of {questions}, in {monotonic() - started:.1f} s")
    return [next(filter(None, map(_flaw, replies)), well), *_needs(model, endpoint.dialects[model])]


def _flaw(reply: Reply) -> Finding | None:
    call, answer = reply.request.call, reply.answer
    if not isinstance(answer, dict):
        return Finding("FAILED", "endpoint", f"{call.model}, {call.question}: {answer}", _FOR_ANSWER[type(answer)])
    # Some gateways strip the bounds, and nothing relies on them.
    if not Draft202012Validator(replace(reply.request, plain=True).schema).is_valid(answer):
        detail = f"{call.model}, {call.question}: the reply is JSON, but ignores the schema"
        return Finding("FAILED", "endpoint", detail, _ENFORCE)
    return None


def _needs(model: str, dialect: Dialect) -> list[Finding]:
    by_itself = "The worker finds that out by itself, and adapts."
    needs = [(f"takes no {name}", by_itself) for name in sorted(dialect.rejected)]
    if dialect.schema_in_prompt:
        needs.append(("has no working json_schema, so it gets json_object, with the schema in the prompt", by_itself))
    if dialect.streams:
        needs.append(("streams its replies, although it is asked not to", by_itself))
    if dialect.plain:
        needs.append(("needs plain schemas, with no maxItems or maxLength", by_itself))
    if dialect.output_cap < math.inf:
        needs.append((f"writes at most {dialect.output_cap:g} tokens", by_itself))
    if dialect.context < math.inf:
        remedy = f"Set BGPLAN_PROMPT_TOKENS={max(1000, int(dialect.context) // 4)}."
        needs.append((f"has a context of about {dialect.context:g} tokens", remedy))
    if dialect.most_reasoning < dialect.full_reasoning:
        remedy = f"Set BGPLAN_REASONING_TOKENS={dialect.most_reasoning}, or raise the account's credit or rate limit."
        needs.append(("needs a lower output limit (max_tokens)", remedy))
    return [Finding("note", "endpoint", f"{model} {need}", remedy) for need, remedy in needs]
