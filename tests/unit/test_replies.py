import contextlib
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from bgplan.llm.errors import BadReply, CallFailed, ServerError, WireError, meaning_of, retry_after
from bgplan.llm.probe import backoff
from bgplan.llm.replies import read_answer, read_completion
from bgplan.llm.tokens import estimate_tokens, was_cut

ENGLISH = "Mina crosses the kitchen, stops, and opens the cellar door.\n" * 300
KOREAN = "미나가 부엌을 가로질러 지하실 문을 연다.\n" * 300
BUSY = WireError("rate_limited", "")


def answer_in(content, prompt=""):
    return read_answer(read_completion({"choices": [{"message": {"content": content}}]}), "", prompt)


@pytest.mark.parametrize(
    "wrapping", ["%s", "```\n%s\n```", "<think>```{}```</think>```json%s```", "So:\n```json\n%s\n```"]
)
def test_an_answer_that_quotes_a_fence_is_read_whole(wrapping):
    answer = {"quote": "``` {} ```"}
    assert answer_in(wrapping % json.dumps(answer)) == answer


@pytest.mark.parametrize("wrapping", ["%s", "```json\n%s\n```", "<think>Hm.</think>%s"])
def test_an_answer_that_quotes_a_think_tag_is_read_whole(wrapping):
    answer = {"quote": "</think>{}"}
    assert answer_in(wrapping % json.dumps(answer)) == answer


def test_content_in_parts_is_joined():
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": '{"a"'}, {"type": "text", "text": ": 1}"}]
    assert answer_in(parts) == {"a": 1}


@pytest.mark.parametrize(
    "content",
    [None, "", "[]", '{"a": [1, 2', '{"a": NaN}', '<think>```{"a": 1}```', "[" * 100_000, '{"a": [{"\\u0000e9": 1}]}'],
    ids=lambda content: repr(content)[:30],
)
def test_anything_but_one_clean_whole_object_is_a_bad_reply(content):
    with pytest.raises(BadReply):
        answer_in(content)


def test_an_escape_that_the_script_itself_holds_may_be_quoted():
    assert answer_in('{"quote": "\\\\u0041"}', prompt="The screen shows \\u0041.") == {"quote": "\\u0041"}


NAMES = "choices message content usage prompt_tokens prompt_tokens_details finish_reason error code text".split()  # noqa: SIM905
NAMES += ["metadata", "raw", "details", "retryDelay", "total_tokens"]
ANY_JSON = st.recursive(
    st.none() | st.integers() | st.floats() | st.text(max_size=5),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(NAMES), inner, max_size=3),
    max_leaves=6,
)


@given(ANY_JSON, ANY_JSON)
def test_a_body_of_any_shape_ends_in_a_known_way(part, usage):
    assert isinstance(meaning_of(ServerError.read(500, part), "", {}), WireError)
    for body in (
        part,
        {"choices": [part], "usage": usage},
        {"choices": [{"message": {"content": part}}], "usage": usage},
    ):
        with contextlib.suppress(CallFailed):
            assert (found := read_completion(body)) is None or isinstance(read_answer(found, "", ""), dict)


@pytest.mark.parametrize(
    ("headers", "seconds"),
    [
        ({"retry-after-ms": "250", "retry-after": "9"}, 0.25),
        ({"retry-after-ms": "soon", "retry-after": "9"}, 9),
        ({"retry-after": "Mon, 01 Jan 2024 00:00:30 GMT", "date": "Mon, 01 Jan 2024 00:00:00 GMT"}, 30),
        ({"retry-after": "Mon, 01 Jan 2024 00:00:30 GMT"}, 0),
        ({"retry-after": "Mon, 01 Jan 99999 00:00:30 GMT"}, None),
        ({"retry-after": "nan"}, None),
        ({"retry-after": "-1"}, None),
        ({}, None),
    ],
)
def test_retry_after_is_read_in_each_of_its_forms(headers, seconds):
    assert retry_after(headers) == seconds


@pytest.mark.parametrize(
    ("error", "seconds"),
    [
        ({"message": "Over the quota.", "details": [{"violations": []}, {"retryDelay": "17s"}]}, 17),
        ({"message": "Please retry in 17.5s.", "details": [{"retryDelay": "17s"}]}, 17.5),
        ({"message": "Limit reached. Please try again in 1m2.5s. Need more?"}, 62.5),
        ({"message": "Try again in 250ms."}, 0.25),
        ({"message": "Please retry after 6 seconds."}, 6),
        ({"message": "Upstream failed.", "metadata": {"raw": '{"error": {"details": [{"retryDelay": "9s"}]}}'}}, 9),
        ({"message": "Try again in a while.", "details": "none"}, 0),
    ],
)
def test_a_wait_that_only_the_body_gives_is_read(error, seconds):
    assert meaning_of(ServerError.read(429, [{"error": error}]), "", {}).retry_after == seconds


def test_backoff_grows_is_spread_out_and_is_never_less_than_the_server_asked():
    third = [backoff(0.25, 3, BUSY) for _ in range(50)]
    assert 0.5 <= min(third) < max(third) <= 1
    assert backoff(0.25, 19, BUSY) <= 8
    assert min(backoff(0.25, 1, WireError("rate_limited", "", retry_after=5)) for _ in range(50)) >= 5


def test_korean_is_estimated_at_about_seven_tokens_to_ten_characters():
    assert estimate_tokens(KOREAN) / len(KOREAN) == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("prompt", [ENGLISH, KOREAN, "a b " * 5000], ids=["english", "korean", "short words"])
def test_a_count_of_one_token_to_four_bytes_is_not_a_cut_even_at_the_size_of_a_window(prompt):
    for tokens in (300, 1024, 2050, 4096):
        assert not was_cut("", prompt.encode()[: tokens * 4].decode(errors="ignore"), tokens)


@pytest.mark.parametrize("prompt", [ENGLISH, KOREAN], ids=["english", "korean"])
def test_a_thrifty_tokenizer_is_not_a_cut_even_at_the_size_of_a_window(prompt):
    assert not was_cut("", prompt.encode()[: 2048 * 6].decode(errors="ignore"), 2048)


def test_indentation_that_a_tokenizer_merges_is_not_a_cut():
    assert not was_cut("", (" " * 40 + "MINA\n") * 700, 2048)


@pytest.mark.parametrize("prompt", [ENGLISH, KOREAN], ids=["english", "korean"])
@pytest.mark.parametrize("read", [32_002, 24_691, 777])
def test_half_of_a_prompt_is_a_cut_whatever_the_window(prompt, read):
    assert was_cut("You plan sets.", (prompt * 100).encode()[: read * 8].decode(errors="ignore"), read)


def test_a_cut_to_half_of_a_small_round_window_is_found_beside_a_long_system_prompt():
    assert was_cut(ENGLISH[:6000], ENGLISH[:6500], 1502)


def test_a_cached_system_prompt_that_goes_uncounted_is_not_a_cut():
    assert not was_cut(ENGLISH, "one two " * 150, 300)


@pytest.mark.parametrize(
    ("prompt", "read"), [(ENGLISH, 2050), (KOREAN, 2050), (ENGLISH, 1500), (KOREAN, 1000)], ids=range(4)
)
def test_a_prompt_cut_to_half_a_window_or_far_below_its_word_count_is_found(prompt, read):
    assert was_cut("", prompt, read)
