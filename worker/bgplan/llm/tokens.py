"""Token counts without a tokenizer: each model has its own, and tiktoken downloads its vocabulary at run time."""

import math
import re

# A little above the real count for English, and about 0.7 tokens a character for Korean with its spaces.
BYTES_PER_TOKEN = 3.6

# Some gateways fill `usage` with a small constant. No context window is this small.
_SMALLEST_WINDOW = 200
_RUN = re.compile(r"(\W)\1+")


def estimate_tokens(text: str) -> int:
    return math.ceil(len(text.encode(errors="replace")) / BYTES_PER_TOKEN)


def was_cut(system: str, user: str, tokens_read: int) -> bool:
    """Whether the server read too few tokens for this prompt. Ollama drops what doesn't fit, and says nothing else."""
    if tokens_read < _SMALLEST_WINDOW:
        return False
    if _is_window_size(tokens_read) and _falls_short(tokens_read, system + user):
        return True
    # The system prompt is left out of the rest: a server may not count a prefix that it has cached.
    fewer_than_words = tokens_read < 0.8 * len(user) / 4 and tokens_read < 0.8 * len(user.split())
    return fewer_than_words or _falls_short(tokens_read, user)


def _falls_short(tokens_read: int, text: str) -> bool:
    """By more than the thriftiest tokenizer explains. Ollama keeps half of a window that the prompt overflows."""
    return tokens_read < 0.55 * estimate_tokens(_RUN.sub(r"\1", text))


def _is_window_size(tokens: int) -> bool:
    """A round number, give or take the first few tokens, which Ollama keeps as well."""
    return any((tokens + 1) % step <= 5 for step in (500, 512))
