import pytest

from bgplan.doctor.endpoint import check_endpoint
from bgplan.judges.model.prompts import PROMPT_FILES
from bgplan.planning.answers import STAGE_OF
from bgplan.settings import Settings
from tests.support import wire_faults as wire
from tests.support.answers import question_of
from tests.support.asking import has_bounds
from tests.support.endpoint import FakeEndpoint

FILE = next(iter(PROMPT_FILES.values()))


@pytest.fixture
def server():
    with FakeEndpoint(None) as endpoint:
        yield endpoint


async def findings(server, **settings):
    found = await check_endpoint(Settings(openai_base_url=server.url, **settings), backoff_seconds=0.0005)
    return [f"{it.verdict} {it.subject}: {it.detail} | {it.remedy}" for it in found]


async def test_a_sound_endpoint_is_asked_each_real_question_once(server):
    [finding] = await findings(server)
    assert finding.startswith("ok endpoint")
    assert list(map(question_of, server.requests)) == list(STAGE_OF)


@pytest.mark.parametrize(
    ("reply", "remedy"),
    [
        (wire.prose(), "enforce response_format"),
        (wire.completion({"colour": "blue"}), "enforce response_format"),
        (wire.endless_whitespace(), "BGPLAN_REASONING_TOKENS"),
        (wire.refusal(), "content filter"),
        (wire.key_rejected(), "OPENAI_API_KEY"),
        (wire.out_of_credit(), "Add credit"),
        (wire.unknown_model(), "BGPLAN_MODEL"),
        (wire.html(), "/v1"),
        (wire.html(413), "server's context"),
        (wire.bad_request(), "json_schema"),
        (wire.server_error(), "provider's status"),
        (wire.hang(), "overloaded"),
    ],
)
async def test_a_fault_of_even_one_question_fails_with_its_remedy(server, reply, remedy):
    server.gateway = lambda request: (remedy == "overloaded" or question_of(request) == list(STAGE_OF)[-1]) and reply
    [finding] = await findings(server, call_seconds=0.2 if remedy == "overloaded" else 60)
    assert finding.startswith("FAILED endpoint")
    assert remedy in finding.rpartition("|")[2]


@pytest.mark.parametrize(
    ("refuses", "words", "need"),
    [
        (has_bounds, "No.", "needs plain schemas"),
        (lambda request: request["max_tokens"] > 6000, "No.", "BGPLAN_REASONING_TOKENS=2083"),
        (lambda request: request["max_tokens"] > 8000, "max_tokens must be at most 8000", "at most 8000 tokens"),
        (lambda request: "store" in request, "Unknown parameter: 'store'", "takes no store"),
        (lambda request: "max_tokens" in request, "max_tokens is over max_model_len 8000", "PROMPT_TOKENS=2000"),
    ],
)
async def test_what_an_endpoint_needs_is_a_note(server, refuses, words, need):
    server.gateway = lambda request: refuses(request) and wire.bad_request(words)
    well, note = await findings(server)
    assert (well[:2], note[:4]) == ("ok", "note")
    assert need in note


async def test_each_model_is_checked(server):
    server.gateway = lambda request: request["model"] == "typo" and wire.unknown_model()
    found = await findings(server, model="good", classify_model="typo")
    assert sorted(finding.split()[:3] for finding in found) == [
        ["FAILED", "endpoint:", "typo:"],
        ["ok", "endpoint:", "good"],
    ]


async def test_tuned_prompts_are_sent_and_a_misnamed_or_empty_one_fails(server, tmp_path):
    (tmp_path / FILE).write_text("Be brief.")
    assert (await findings(server, prompts_dir=tmp_path))[0].startswith(f"ok prompts: from {tmp_path}: {FILE}")
    assert "Be brief." in [request["messages"][0]["content"] for request in server.requests]

    (folder := tmp_path / "tuned").mkdir()
    assert (await findings(server, prompts_dir=tmp_path))[0].startswith("FAILED prompts: tuned is no prompt's name")

    (folder / FILE).touch()
    assert [finding.split(":")[0] for finding in await findings(server, prompts_dir=folder)] == [
        "FAILED prompts",
        "skipped endpoint",
    ]


async def test_the_model_judge_without_an_endpoint_fails_and_the_rules_judge_does_not():
    [missing], [rules] = await check_endpoint(Settings()), await check_endpoint(Settings(judge="rules"))
    assert (missing.verdict, rules.verdict) == ("FAILED", "ok")
    assert "OPENAI_BASE_URL" in missing.remedy
