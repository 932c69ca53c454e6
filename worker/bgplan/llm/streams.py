"""Some relays answer with server-sent events, even when the request says `"stream": false`."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from bgplan.llm.replies import member, text_in

_TEXTS = ("content", "reasoning_content", "reasoning", "refusal")


def assembled(stream: bytes) -> dict[str, Any] | None:
    """The completion or error that would have come without streaming. None unless the stream is whole."""
    texts: dict[str, list[str]] = defaultdict(list)
    usage = finish_reason = None
    is_done = False
    for data in _events(stream):
        if is_done := data == b"[DONE]":
            break
        try:
            chunk = json.loads(data)
        except (ValueError, RecursionError):
            return None  # With a piece missing, the rest could still pass for an answer.
        if error := member(chunk, "error"):
            return {"error": error}
        usage, choices = member(chunk, "usage") or usage, member(chunk, "choices")
        if isinstance(choices, list) and choices:
            finish_reason = member(choices[0], "finish_reason") or finish_reason
            delta = member(choices[0], "delta")
            if delta is None and (whole := member(choices[0], "message")):
                delta, texts = whole, defaultdict(list)
            for name in _TEXTS:
                texts[name].append(text_in(member(delta, name)))
    if not texts or not (is_done or finish_reason):
        return None
    message = {name: "".join(pieces) for name, pieces in texts.items()}
    return {"choices": [{"message": message, "finish_reason": finish_reason}], "usage": usage}


def _events(stream: bytes) -> Iterator[bytes]:
    """One to a line, since some relays leave out the blank line between two."""
    for line in stream.removeprefix(b"\xef\xbb\xbf").splitlines():
        if line.startswith(b"data:") and (data := line.removeprefix(b"data:").strip()):
            yield data
