"""A private redis-server on loopback."""

import shutil
import tempfile
from collections.abc import Iterable
from pathlib import Path

from redis import Redis

from tests.support.conda import install
from tests.support.daemon import Daemon
from tests.support.ports import reserve_port


class RedisServer:
    """Keeps its port across restarts, and no data. `config` holds further lines of redis.conf."""

    def __init__(self, config: Iterable[str] = ()) -> None:
        self.config = list(config)
        self.port = reserve_port()
        self.url = f"redis://127.0.0.1:{self.port}/0"
        self._server: Daemon | None = None

    def __enter__(self) -> "RedisServer":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        if self._server:
            return
        program = install("redis", ["redis-server >=7"]) / "bin/redis-server"
        self._home = Path(tempfile.mkdtemp(prefix="bgplan-redis-"))
        lines = ["bind 127.0.0.1", f"port {self.port}", 'save ""', f'dir "{self._home}"', *self.config]
        (self._home / "redis.conf").write_text("\n".join(lines) + "\n")
        self._server = server = Daemon([program, self._home / "redis.conf"], self._home / "redis.log")
        try:
            server.wait_until(lambda: "Ready to accept connections" in server.output())
        except BaseException:
            self.stop()
            raise

    def stop(self) -> None:
        if self._server:
            self._server.kill()
            self._server = None
            shutil.rmtree(self._home, ignore_errors=True)

    def command(self, *words: object) -> object:
        with Redis.from_url(self.url) as client:
            return client.execute_command(*words)
