"""The commands of the README and of the season page, as a reader types them, print what the pages show."""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.broker_client import BrokerClient
from tests.support.daemon import Daemon
from tests.support.waiting import PATIENCE
from tests.support.worker_process import environment

CHECKOUT = Path(__file__).parents[2]
# A line, with its continuation lines or its here-document.
COMMAND = r"(?:.*<<EOF\n(?:.*\n)*?EOF|(?:.*\\\n)*.+)"


def steps_in(page):
    """Each command, and the lines that the page shows under it."""
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", page.read_text("utf-8"), re.MULTILINE | re.DOTALL):
        if language == "sh":
            yield from ((command, None) for command in re.findall(COMMAND, block))
        elif language == "console":
            yield from re.findall(rf"^\$ ({COMMAND})\n((?:(?!\$ ).*\n)*)", block, re.MULTILINE)
        elif language == "python":
            yield f"python - <<'EOF'\n{block}EOF", None


def pattern_of(shown):
    return re.escape(shown).replace("…", ".*")


class Reader:
    """One shell, in a folder that has the checkout's examples."""

    def __init__(self, folder, broker):
        self.folder, self.broker = folder, broker
        (folder / "examples").symlink_to(CHECKOUT / "examples")
        (folder / "variables").touch()
        self.env = environment(prefix=broker.prefix, http_port=0)
        self.env["PATH"] = f"{Path(sys.executable).parent}{os.pathsep}{self.env['PATH']}"

    def follow(self, command, shown):
        command = re.sub(r"amqp://\S+", f"'{self.broker.url}'", re.sub(r" +# .*", "", command))
        if command.startswith("make "):
            # test_demo.py runs the demo, and the other targets are what runs this test.
            subprocess.run(["make", "--dry-run", *command.split()[1:]], cwd=CHECKOUT, check=True, capture_output=True)
        elif command.endswith(("pip install .", "source .venv/bin/activate")):
            pass  # test_installed.py installs the package, and PATH has this environment.
        elif command.startswith("bgplan review"):
            with self.started(f"{command} --port 0") as site:
                site.wait_until(lambda: re.search(pattern_of(shown or "Open http"), site.output()))
        elif command == "bgplan worker":
            with self.started(command) as worker:
                worker.wait_until(lambda: self.broker.ready("plans"))
        else:
            script = f"set -a -e -o pipefail; source variables\n{command}\nexport -p > variables"
            done = subprocess.run(
                ["bash", "-c", script], cwd=self.folder, env=self.env, capture_output=True, text=True, timeout=PATIENCE
            )
            assert done.returncode == 0, f"{command}\n{done.stderr}"
            assert shown is None or re.fullmatch(pattern_of(shown), done.stdout), f"{command}\n{done.stdout}"

    def started(self, command):
        script = f"source variables; exec {command}"
        return Daemon(["bash", "-c", script], self.folder / "log", self.env, cwd=self.folder)


@pytest.mark.parametrize("page", ["README.md", "docs/season.md"])
def test_every_command_of_the_page_does_what_it_says(page, amqp_url, prefix, tmp_path):
    steps = list(steps_in(CHECKOUT / page))
    assert sum(command.startswith("bgplan ") for command, _ in steps) >= 4

    with BrokerClient(amqp_url, prefix) as broker:
        reader = Reader(tmp_path, broker)
        for command, shown in steps:
            reader.follow(command, shown)
