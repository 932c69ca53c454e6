"""The request body, in the form that one model's server accepts. The form is learnt from the server's rejections."""

import json
import math
import re
from dataclasses import dataclass, replace
from typing import Any

from bgplan.llm.calls import Call
from bgplan.llm.errors import ServerError
from bgplan.settings import Settings

# Ollama ignores max_completion_tokens without a word, whereas OpenAI rejects max_tokens and names it.
# So only this order finds out which of the two works.
_LIMIT_NAMES = ("max_tokens", "max_completion_tokens")
_OPTIONAL = (*_LIMIT_NAMES, "store", "reasoning_effort")
_BOUNDS = ("maxItems", "maxLength")

_UNKNOWN = re.compile(
    r"(?:unsupported|unknown|unrecognized|unexpected)[ _](?:parameter|name|field|key|request argument)"
    r"|extra_forbidden|extra inputs|is unsupported|not (?:permitted|allowed)|does not support parameters"
    r"|is not supported"
)
_CONTEXT = re.compile(r"(?:maximum context length (?:is|of) |max_model_len\D{1,25})(\d{1,9})")
_ABOUT_OUTPUT = re.compile(r"max_tokens|max_completion_tokens|the completion|output tokens")
# Servers refuse json_object unless the prompt has the word JSON.
_SCHEMA_IN_WORDS = "Reply with one JSON object and nothing else. It must be an instance of this JSON Schema:"
_SMALLEST_OUTPUT_CAP = 256
_ANSWERS_TO_TRIM, _HEADROOM = 8, 3


@dataclass(frozen=True, repr=False)
class Request:
    """A call in one form."""

    call: Call
    plain: bool  # without the schema's bounds
    reasoning_tokens: int
    schema_in_prompt: bool = False  # for a server that has json_object, and no json_schema
    newer_limit_name: bool = False
    is_probe: bool = False

    @property
    def schema(self) -> dict[str, Any]:
        return _without_bounds(self.call.schema) if self.plain else self.call.schema

    @property
    def output_tokens(self) -> int:
        return self.call.answer_tokens + self.reasoning_tokens


class Dialect:
    def __init__(self, settings: Settings, *, is_openai: bool) -> None:
        self._reasoning_effort, self._extra = settings.reasoning_effort, settings.extra_body or {}
        self._limit_names = _LIMIT_NAMES[1:] if is_openai else _LIMIT_NAMES
        self.rejected: set[str] = set()
        self.plain = self.schema_in_prompt = False
        self.streams = False
        self.output_cap = self.context = math.inf
        self._may_trim = "reasoning_tokens" not in settings.model_fields_set
        self.full_reasoning = settings.reasoning_tokens
        if self._may_trim and settings.tokens_per_minute:  # Or each call would take a small quota's whole minute.
            self.full_reasoning = min(self.full_reasoning, settings.tokens_per_minute * 2 // 5)
        self.most_reasoning = self.full_reasoning  # the probe lowers it if the server takes no more
        self._answers = self._longest_reasoning = 0

    def request(self, call: Call, plain: bool, roomy: bool) -> Request:
        """Providers count the whole output limit against the minute's tokens, so it is no larger than needed."""
        trims = self._may_trim and self._answers >= _ANSWERS_TO_TRIM
        reasoning = min(self.most_reasoning, _HEADROOM * self._longest_reasoning) if trims else self.most_reasoning
        return Request(call, plain, self.full_reasoning if roomy else reasoning, self.schema_in_prompt)

    @property
    def form(self) -> tuple[object, ...]:
        """Changes when the probe finds that the server needs another."""
        return self.plain, self.schema_in_prompt, self.most_reasoning, frozenset(self.rejected)

    @property
    def has_newer_limit_name(self) -> bool:
        """Whether that is still to be tried."""
        return self._limit_names == _LIMIT_NAMES and self.rejected.isdisjoint(_LIMIT_NAMES)

    def adopt(self, request: Request) -> None:
        """The form in which a probe got through."""
        self.plain |= request.plain
        self.schema_in_prompt |= request.schema_in_prompt
        if request.newer_limit_name:
            self.rejected.add(_LIMIT_NAMES[0])

    def note_reasoning(self, tokens: int) -> None:
        self._answers += 1
        self._longest_reasoning = max(self._longest_reasoning, tokens)

    def widen(self) -> None:
        """An answer needed the full limit, and the server took it."""
        self.most_reasoning, self._may_trim = self.full_reasoning, False

    def limit(self, request: Request) -> int:
        return int(min(request.output_tokens, self.output_cap))

    def body(self, request: Request) -> dict[str, Any]:
        call, schema = request.call, replace(request, plain=request.plain or self.plain).schema
        optional = {"store": False, "reasoning_effort": self._reasoning_effort, **self._output_limit(request)}
        options = {name: value for name, value in optional.items() if name not in self.rejected} | self._extra
        if request.schema_in_prompt:
            written = json.dumps(schema, ensure_ascii=False, separators=(",", ":"))
            system = f"{call.system}\n\n{_SCHEMA_IN_WORDS}\n{written}"
            response_format: dict[str, Any] = {"type": "json_object"}
        else:
            named = {"name": f"{call.stage}_{call.question}", "strict": True, "schema": schema}
            system, response_format = call.system, {"type": "json_schema", "json_schema": named}
        return {
            "model": call.model,
            "messages": [{"role": "system", "content": system}, {"role": "user", "content": call.user}],
            "response_format": response_format,
            "stream": False,  # the default, but not at every relay
            **{name: value for name, value in options.items() if value is not None},
        }

    def learn(self, error: ServerError, request: Request, sent: dict[str, Any]) -> str | None:
        """Take in a rejection. Returns the parameter that this request will now send differently, if any."""
        if error.status not in (400, 422):
            return None
        parameter = self._learn_limit(error, request, sent) or self._learn_unknown(error, sent)
        parameter = parameter or self._learn_bounds(error)
        return parameter if parameter and self.body(request) != sent else None

    def _output_limit(self, request: Request) -> dict[str, int]:
        limit = self.limit(request)
        # vLLM refuses a limit that the context has no room for. Given none, it allows whatever room is left.
        if request.call.input_tokens + limit >= self.context:
            return {}
        names = _LIMIT_NAMES[1:] if request.newer_limit_name else self._limit_names
        return next(({name: limit} for name in names if name not in self.rejected), {})

    def _learn_limit(self, error: ServerError, request: Request, sent: dict[str, Any]) -> str | None:
        name = next((name for name in _LIMIT_NAMES if name in sent), None)
        if name is None or not _ABOUT_OUTPUT.search(error.text):
            return None
        if context := _CONTEXT.search(error.text):
            self.context = min(self.context, int(context[1]), request.call.input_tokens + sent[name])
            return name
        numbers = map(int, re.findall(r"(?<![\w.-])\d{3,9}(?![\w-])", error.message))
        caps = [number for number in numbers if _SMALLEST_OUTPUT_CAP <= number < sent[name] and number != error.status]
        if not caps or _UNKNOWN.search(error.text):
            return None
        if sent[name] < request.output_tokens:  # lowered once already, so it is room that is short, not a fixed cap
            self.context = min(self.context, request.call.input_tokens + sent[name])
        else:
            self.output_cap = min(self.output_cap, max(caps))
        return name

    def _learn_unknown(self, error: ServerError, sent: dict[str, Any]) -> str | None:
        # A wrong value is the operator's to mend: dropping it would hide the mistake.
        if not _UNKNOWN.search(error.text) or "unsupported_value" in error.text:
            return None
        # Pydantic servers echo the request after this key, and with it the name of every parameter.
        complaint = re.split(r"""['"]input['"]:""", error.message)[0]
        for name in (name for name in _OPTIONAL if name in sent):
            if error.param == name or re.search(rf"""(?:['"`]|: ){name}\b""", complaint):
                self.rejected.add(name)
                return name
        return None

    def _learn_bounds(self, error: ServerError) -> str | None:
        """Gateways word this in many ways, and nothing relies on the bounds, so naming one is enough."""
        if not any(bound.lower() in f"{error.param} {error.message}".lower().replace("_", "") for bound in _BOUNDS):
            return None
        self.plain = True
        return "schema_bounds"


def _without_bounds(schema: dict[str, Any]) -> dict[str, Any]:
    plain = {keyword: value for keyword, value in schema.items() if keyword not in _BOUNDS}
    for keyword in plain.keys() & {"properties", "$defs"}:
        plain[keyword] = {name: _without_bounds(child) for name, child in plain[keyword].items()}
    if "anyOf" in plain:
        plain["anyOf"] = [_without_bounds(child) for child in plain["anyOf"]]
    if "items" in plain:
        plain["items"] = _without_bounds(plain["items"])
    return plain
