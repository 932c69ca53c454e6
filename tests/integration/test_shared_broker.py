"""How the tests' own broker uses Docker, against a simulated engine on loopback."""

import json
import threading
from contextlib import ExitStack
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from tests.support.shared_broker import start_container


class FailingEngine(BaseHTTPRequestHandler):
    """It can neither pull an image nor create a container."""

    def do_GET(self):
        is_missing = "/images/" in self.path and not self.server.has_image
        body = {"message": "No such image."} if is_missing else {"ApiVersion": "1.45", "Id": "1"}
        self._reply(404 if is_missing else 200, "OK" if "_ping" in self.path else body)

    def do_POST(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        if "/containers/create" in self.path:
            self.server.containers.append(json.loads(body))
        self._reply(500, {"message": "Not today."})

    def _reply(self, status, body):
        self.send_response(status)
        self.end_headers()
        self.wfile.write((body if isinstance(body, str) else json.dumps(body)).encode())

    def log_message(self, *_):
        pass


@pytest.mark.parametrize("has_image", [False, True], ids=["the pull fails", "the start fails"])
def test_docker_is_asked_for_loopback_only_and_a_failure_leaves_it_to_conda_forge(monkeypatch, tmp_path, has_image):
    with ThreadingHTTPServer(("127.0.0.1", 0), FailingEngine) as engine, ExitStack() as cleanup:
        engine.containers, engine.has_image = [], has_image
        threading.Thread(target=engine.serve_forever, args=(0.05,), daemon=True).start()
        cleanup.callback(engine.shutdown)
        monkeypatch.setenv("DOCKER_HOST", f"tcp://127.0.0.1:{engine.server_port}")
        monkeypatch.setenv("DOCKER_CONFIG", str(tmp_path))
        for name in ("DOCKER_TLS_VERIFY", "DOCKER_CERT_PATH"):
            monkeypatch.delenv(name, raising=False)

        with pytest.warns(UserWarning, match="conda-forge"):
            assert start_container(cleanup) is None

    published = [container["HostConfig"]["PortBindings"]["5672/tcp"] for container in engine.containers]
    assert [binding["HostIp"] for bindings in published for binding in bindings] == ["127.0.0.1"] * has_image
