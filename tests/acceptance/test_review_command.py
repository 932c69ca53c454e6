import json
import socket

import httpx2
import pytest

from tests.support.review_process import ReviewProcess
from tests.support.worker_process import run_bgplan


def test_the_printed_link_opens_the_site_on_this_machine_only_and_sigterm_ends_it(tmp_path):
    with ReviewProcess(tmp_path) as site, httpx2.Client(follow_redirects=True, trust_env=False) as client:
        replies = [client.get(address) for address in (site.url, f"{site.url}/healthz", site.link, site.url)]
        site.stop()

        assert site.url.startswith("http://127.0.0.1:")
        assert [reply.status_code for reply in replies] == [401, 200, 200, 200]
        assert site.process.returncode == 0
        assert [json.loads(line)["event"] for line in site.output().splitlines()[1:]] == ["review_refused"]


def test_a_token_that_the_operator_chose_works_and_is_never_written(tmp_path):
    token = "chosen+by/the=operator"

    with ReviewProcess(tmp_path, review_token=token, log_level="debug") as site:
        reply = httpx2.get(f"{site.url}/?token={token}", trust_env=False)

        assert (reply.status_code, "chosen" in site.output()) == (303, False)


@pytest.mark.parametrize(
    ("options", "settings", "cause"),
    [([], {"store_url": "none"}, "BGPLAN_STORE_URL is none"), (["--no-broker"], {}, "BGPLAN_JUDGE=rules")],
)
def test_a_site_that_could_not_work_does_not_start(options, settings, cause):
    done = run_bgplan("review", "--port", 0, *options, **settings)

    assert (done.returncode, done.stdout, cause in done.stderr.decode()) == (1, b"", True)


def test_a_port_that_is_taken_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run_bgplan("review", "--port", taken.getsockname()[1])

    assert (done.returncode, "Try another --host or --port" in done.stderr.decode()) == (1, True)
