"""Reading a chat completion. The SDK checks none of it, and servers differ in where they put the answer."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NoReturn

from bgplan.llm.errors import BadReply, Refused, TooLong
from bgplan.llm.tokens import estimate_tokens, was_cut

_FENCE = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
# An escape that was escaped twice, half of a surrogate pair, or the NUL that is left of a garbled escape.
_GARBLED = re.compile(r"\\u[0-9a-fA-F]{4}|[\ud800-\udfff\x00]")
_ENDLESS_WHITESPACE = 200
_CUT = ("length", "max_tokens")
_BROKEN_OFF = ("error", "abort", "insufficient_system_resource")


@dataclass(frozen=True)
class Usage:
    """Zero where the server reports nothing."""

    input_tokens: int = 0
    output_tokens: int = 0
    cached_tokens: int = 0


@dataclass(frozen=True, repr=False)
class Completion:
    text: str
    cut: bool
    refused: bool
    usage: Usage
    unseen_tokens: int  # of output beyond the text: about what the model spent on reasoning


def read_completion(body: Any) -> Completion | None:
    """None unless the body is a completion that the server saw through."""
    choices = member(body, "choices")
    if not isinstance(choices, list) or not choices:
        return None
    message, finish_reason = member(choices[0], "message"), str(member(choices[0], "finish_reason")).lower()
    refused = finish_reason.startswith("content_filter") or bool(member(message, "refusal"))
    if not (refused or isinstance(message, dict)) or finish_reason in _BROKEN_OFF:
        return None
    text, usage = _text_of(message), _usage_of(member(body, "usage"))
    # Some servers count reasoning only in the total.
    output = max(usage.output_tokens, _count(member(member(body, "usage"), "total_tokens")) - usage.input_tokens)
    return Completion(text, finish_reason in _CUT, refused, usage, max(0, output - estimate_tokens(text)))


def read_answer(completion: Completion, system: str, user: str) -> dict[str, Any]:
    """The JSON object in a completion. Cut JSON is never mended: it would pass for a whole answer."""
    usage = completion.usage
    if completion.refused:
        raise Refused("the model or its content filter declined to answer")
    if completion.cut:
        raise TooLong("the answer ran into the output limit")
    # Some servers count cached tokens inside prompt_tokens and some beside it; the sum errs towards "not cut".
    if usage.input_tokens and was_cut(system, user, usage.input_tokens + usage.cached_tokens):
        raise TooLong(f"the server cut the prompt to {usage.input_tokens} tokens")
    answer = _first_object(completion.text)
    if any(found not in user for text in _strings(answer) for found in _GARBLED.findall(text)):
        raise BadReply("the answer holds garbled Unicode escapes")
    return answer


def _first_object(text: str) -> dict[str, Any]:
    for candidate in _unwrapped(text):
        try:
            value = json.loads(candidate, parse_constant=_refuse_constant)
        except (ValueError, RecursionError):
            continue
        if isinstance(value, dict):
            return value
    # A wholly blank answer is what DeepSeek makes of one that is not JSON.
    if text.strip() and len(text) - len(text.rstrip()) >= _ENDLESS_WHITESPACE:
        raise TooLong("the answer trails off into whitespace")
    raise BadReply("the reply is not a JSON object")


def _unwrapped(text: str) -> Iterator[str]:
    """The text as it is comes first, since an answer may quote a fence or a tag from the prompt."""
    text = text.strip().removeprefix("\ufeff")
    yield text
    if text.startswith("```") and (fenced := _FENCE.fullmatch(text)):
        yield fenced[1]
    _, closed, said = text.partition("</think>")
    if not closed and text.startswith("<think>"):
        return  # whatever an unfinished thought holds is a draft
    yield said
    if fenced := _FENCE.search(said if closed else text):
        yield fenced[1]


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not JSON")


def _strings(answer: dict[str, Any]) -> Iterator[str]:
    pending: list[Any] = [answer]
    while pending:
        value = pending.pop()
        if isinstance(value, str):
            yield value
        elif isinstance(value, dict):
            pending += [*value, *value.values()]
        elif isinstance(value, list):
            pending += value


def _text_of(message: Any) -> str:
    texts = [text_in(member(message, name)) for name in ("content", "reasoning_content", "reasoning")]
    return next(filter(str.strip, texts), "".join(texts))


def text_in(content: Any) -> str:
    if isinstance(content, list):
        return "".join(text for part in content if isinstance(text := member(part, "text"), str))
    return content if isinstance(content, str) else ""


def _usage_of(usage: Any) -> Usage:
    cached = member(member(usage, "prompt_tokens_details"), "cached_tokens") or member(usage, "cache_read_input_tokens")
    return Usage(_count(member(usage, "prompt_tokens")), _count(member(usage, "completion_tokens")), _count(cached))


def _count(value: Any) -> int:
    return int(value) if isinstance(value, int | float) and 0 < value < 1e9 else 0


def member(value: Any, key: str) -> Any:
    return value.get(key) if isinstance(value, dict) else None
