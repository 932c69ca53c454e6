"""The forms in which the probe sends a call that keeps failing. It goes by what passes, not by a server's words."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from bgplan.llm.dialect import Dialect, Request
from bgplan.llm.errors import WireError

TRIES = 3  # of the usual form


class Failure(NamedTuple):
    request: Request
    error: WireError


def forms_to_try(usual: Request, dialect: Dialect) -> list[Request]:
    """First those that ask for less, which no server minds, and then those with other parameters."""
    plain = replace(usual, plain=True)
    smaller = [replace(plain, reasoning_tokens=tokens) for tokens in reasoning_limits(usual, dialect)]
    others = [
        replace(request, newer_limit_name=renamed, schema_in_prompt=in_prompt)
        for request in (plain, *smaller[-2:])
        for in_prompt in sorted({usual.schema_in_prompt, True})
        for renamed in sorted({False, dialect.has_newer_limit_name})
    ]
    forms = [usual] * TRIES
    for request in (*smaller, *others):
        if request not in forms:
            forms.append(request)
    return forms


def reasoning_limits(usual: Request, dialect: Dialect) -> list[int]:
    """Descending. By default they leave room for an answer under the common caps of 8,192 and 4,096 tokens."""
    steps = (dialect.full_reasoning // 4, dialect.full_reasoning // 12, 0)
    return [usual.reasoning_tokens, *(tokens for tokens in steps if tokens < usual.reasoning_tokens)]


def may_help(request: Request, failures: Sequence[Failure]) -> bool:
    usual, (sent, error) = failures[0].request, failures[-1]
    if error.kind == "timeout":  # A second one would take too long to find out.
        return False
    if not _has_other_parameters(request, usual):
        # What is left of the credit may cover a lower limit.
        is_settled = error.kind == "outage" and error.cause != "out_of_credit"
        return not (is_settled or (error.is_verdict and request == sent))
    if request.reasoning_tokens < usual.reasoning_tokens and not error.is_verdict:
        return False  # Trying every combination would prolong each probe of a server that is down.
    return any(_may_be_about_a_parameter(failure.error) for failure in failures)


def most_telling(failures: Sequence[Failure]) -> WireError:
    """The last one, but that a server lacks json_object is seldom why it refused the usual form."""
    usual = failures[0].request
    return next(
        error
        for request, error in reversed(failures)
        if error.kind == "outage" or not _has_other_parameters(request, usual)
    )


def _has_other_parameters(request: Request, usual: Request) -> bool:
    return request.newer_limit_name or request.schema_in_prompt != usual.schema_in_prompt


def _may_be_about_a_parameter(error: WireError) -> bool:
    """OpenRouter answers 404 if no provider of the model takes every parameter, and relays turn a 400 into a 500."""
    return error.status == 404 or (error.kind in ("rejected", "server_error", "broken_response") and not error.is_slow)
