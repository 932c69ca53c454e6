"""bgplan's commands as processes."""

import json
import os
import subprocess
import sys
import tempfile
from http.client import HTTPConnection
from pathlib import Path

from tests.support.daemon import Daemon
from tests.support.ports import reserve_port
from tests.support.waiting import PATIENCE
from tests.support.worker_log import WorkerLog

BGPLAN = (sys.executable, "-m", "bgplan")


def environment(**settings):
    """Settings go by their field names: amqp_url=…, openai_base_url=…. None leaves one out."""
    names = {name: name.upper() if name.startswith("openai_") else f"BGPLAN_{name.upper()}" for name in settings}
    return os.environ | {names[name]: str(value) for name, value in settings.items() if value is not None}


def forget_settings():
    """Workers started from now on run at their defaults, and can reach no real endpoint, store or broker."""
    for name in list(os.environ):
        if name.upper().startswith(("BGPLAN_", "OPENAI_")) and not name.startswith("BGPLAN_TEST_"):
            del os.environ[name]
    os.environ["no_proxy"] = "127.0.0.1"


def run_bgplan(*args, **settings):
    """Its stdout and stderr are bytes."""
    return subprocess.run(
        [*BGPLAN, *map(str, args)], env=environment(**settings), capture_output=True, timeout=PATIENCE
    )


class WorkerProcess(WorkerLog):
    """`bgplan worker`, started at once. Its stderr joins its log, so anything written there fails `events`.

    `checkout` is a folder with another release's source. `program` runs in the place of `bgplan`.
    """

    def __init__(self, checkout=None, program=BGPLAN, **settings):
        self.port = settings["http_port"] if "http_port" in settings else reserve_port()
        self._folder = tempfile.TemporaryDirectory(prefix="bgplan-worker-")
        env = environment(**settings | {"http_port": self.port})
        if checkout:
            env["PYTHONPATH"] = str(checkout / "worker")
        self._daemon = Daemon([*program, "worker"], Path(self._folder.name) / "log", env)
        self.process = self._daemon.process

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()
        self._folder.cleanup()

    @property
    def running(self):
        return self._daemon.running

    def output(self, skipped_bytes=0):
        return self._daemon.output(skipped_bytes)

    def terminate(self):
        self.process.terminate()

    def kill(self):
        self._daemon.kill()

    def exit_code(self, seconds=PATIENCE):
        return self.process.wait(seconds)

    def http(self, path):
        """The status, and the body: decoded if it is JSON, else text."""
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            connection.request("GET", path)
            reply = connection.getresponse()
            text = reply.read().decode()
            return reply.status, json.loads(text) if reply.getheader("Content-Type") == "application/json" else text
        finally:
            connection.close()
