"""A background process that cannot outlive the process that started it."""

import os
import subprocess
import time
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Self

# Leads the daemon's process group, and kills the group when its stdin closes. The system closes that pipe
# however we end, so even SIGKILL leaves nothing running.
_GUARD = ("sh", "-c", "read _; kill -s KILL 0")


class DaemonFailed(RuntimeError):
    pass


class Daemon:
    def __init__(
        self, command: Sequence[object], log: Path, env: Mapping[str, str] | None = None, **popen_options: object
    ) -> None:
        self._name = Path(str(command[0])).name
        self._log = log
        self._guard = subprocess.Popen(_GUARD, stdin=subprocess.PIPE, process_group=0)
        with log.open("ab") as output:
            self._log_start = output.tell()
            self.process = subprocess.Popen(
                [str(part) for part in command],
                env=os.environ if env is None else env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
                process_group=self._guard.pid,
                **popen_options,
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def output(self, skipped_bytes: int = 0) -> str:
        with self._log.open("rb") as log:
            log.seek(self._log_start + skipped_bytes)
            return log.read().decode(errors="replace")

    def wait_until(self, ready: Callable[[], object], seconds: float = 120) -> None:
        deadline = time.monotonic() + seconds
        while not ready():
            if not self.running:
                raise self._failure(f"exited with status {self.process.returncode}")
            if time.monotonic() > deadline:
                raise self._failure(f"was not ready in {seconds} s")
            time.sleep(0.05)

    def stop(self, seconds: float = 60) -> None:
        """SIGTERM, then SIGKILL for whatever is left."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(seconds)
        self.kill()

    def kill(self) -> None:
        self.process.kill()
        self._guard.stdin.close()
        self._guard.wait()
        self.process.wait()

    def _failure(self, what: str) -> DaemonFailed:
        return DaemonFailed(f"{self._name} {what}. Its last output:\n{self.output()[-3000:]}")
