"""Private PostgreSQL servers on loopback: one alone, or a primary with a synchronous standby."""

import functools
import os
import pwd
import secrets
import shutil
import signal
import subprocess
import tempfile
import uuid
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

import psycopg

from tests.support.conda import install
from tests.support.daemon import Daemon
from tests.support.ports import reserve_port
from tests.support.waiting import PATIENCE, wait_until

_SPECS = ["postgresql 17.*"]
_TOOLS_FOR_ALL_USERS = Path("/var/cache/bgplan-tools")
_CONFIG = (
    "listen_addresses = '127.0.0.1'",
    "unix_socket_directories = ''",
    "dynamic_shared_memory_type = mmap",  # The default leaves files in /dev/shm when the server is killed.
    "shared_buffers = 32MB",
    "max_connections = 200",
    "fsync = off",  # Tests kill processes, never the machine.
    "wal_retrieve_retry_interval = 200ms",
)


class PostgresServer:
    """Keeps its port and data across restarts. As a context manager it starts, and at the end leaves nothing behind.

    `url` names the database `bgplan`, as its owner, who is no superuser.
    `config` holds further lines of postgresql.conf. Each start reads it, so it may be changed before a restart.
    """

    def __init__(self, config: Iterable[str] = (), password: str | None = None) -> None:
        self.config = list(config)
        self.password = password or secrets.token_hex()
        self.port = reserve_port()
        self.url = self.url_of("bgplan")
        self._home: Path | None = None
        self._server: Daemon | None = None

    def __enter__(self) -> "PostgresServer":
        try:
            self._create()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def data(self) -> Path:
        return self._home / "data"

    def url_of(self, database: str, user: str = "bgplan") -> str:
        return f"postgresql://{user}:{self.password}@127.0.0.1:{self.port}/{database}"

    def execute(self, statement: str, database: str = "postgres") -> list[tuple]:
        """Runs it as the superuser, and returns its rows."""
        with psycopg.connect(self.url_of(database, "postgres"), autocommit=True) as connection:
            cursor = connection.execute(statement)
            return cursor.fetchall() if cursor.description else []

    @contextmanager
    def database(self) -> Iterator[str]:
        """The URL of an empty database, which is dropped afterwards."""
        name = f"test_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name} OWNER bgplan")
        try:
            yield self.url_of(name)
        finally:
            self.execute(f"DROP DATABASE {name} WITH (FORCE)")

    def start(self) -> None:
        """Returns once the server takes connections."""
        if self._server and self._server.running:
            return
        (self.data / "postgresql.conf").write_text("\n".join([f"port = {self.port}", *_CONFIG, *self.config, ""]))
        command = [programs() / "postgres", "-D", self.data]
        self._server = Daemon(command, self._home / "postgresql.log", self._environment(), **_as_server(self._home))
        self._server.wait_until(lambda: "database system is ready to accept" in self.log(), seconds=PATIENCE)

    def stop(self) -> None:
        """An orderly shutdown, which ends every session."""
        self._end(signal.SIGINT)

    def crash(self) -> None:
        """No checkpoint and no last word to a standby. The next start recovers from the write-ahead log."""
        self._end(signal.SIGQUIT)

    def restart(self) -> None:
        self.stop()
        self.start()

    def close(self) -> None:
        self.crash()
        if self._home:
            shutil.rmtree(self._home, ignore_errors=True)
            self._home = None

    def log(self) -> str:
        """What the server has logged since it last started."""
        return self._server.output() if self._server else ""

    def follow(self, primary: "PostgresServer") -> None:
        """Throws its own data away, and starts as a standby of `primary`."""
        self.close()
        self._home = _new_home()
        source = primary.url_of("postgres", "postgres")
        self._run("pg_basebackup", "-d", source, "-D", self.data, "--write-recovery-conf", "--no-sync", "-c", "fast")
        self.start()

    def _create(self) -> None:
        self._home = _new_home()
        (self._home / "password").write_text(self.password)
        (self._home / "password").chmod(0o644)
        access = ("--username=postgres", "--auth=scram-sha-256", "--pwfile=password")
        self._run("initdb", "-D", self.data, *access, "--encoding=UTF8", "--no-sync")
        self.start()
        self.execute(f"CREATE ROLE bgplan LOGIN PASSWORD '{self.password}'")
        self.execute("CREATE DATABASE bgplan OWNER bgplan")

    def _end(self, how: signal.Signals) -> None:
        if self._server and self._server.running:
            self._server.process.send_signal(how)
            self._server.process.wait(PATIENCE)
        if self._server:
            self._server.kill()

    def _run(self, program: str, *args: object) -> None:
        command = [programs() / program, *args]
        with Daemon(command, self._home / f"{program}.log", self._environment(), **_as_server(self._home)) as run:
            if run.process.wait(PATIENCE):
                raise RuntimeError(f"{program} failed:\n{run.output()}")

    def _environment(self) -> dict[str, str]:
        """Built from nothing, so that no setting of another PostgreSQL on the machine reaches this one."""
        return {"PATH": os.defpath, "HOME": str(self._home), "LC_ALL": "C", "TZ": "UTC"}


class PostgresPair:
    """A commit returns only once the standby has it. `url` names both, and libpq picks the one that takes writes."""

    def __enter__(self) -> "PostgresPair":
        with ExitStack() as stack:
            self.primary = stack.enter_context(PostgresServer())
            self.standby = PostgresServer(password=self.primary.password)
            stack.callback(self.standby.close)
            for server in (self.primary, self.standby):
                server.config.append("synchronous_standby_names = '*'")
            self.primary.restart()
            self.add_standby()
            self._stack = stack.pop_all()
        both = f":{self.primary.port},127.0.0.1:{self.standby.port}/bgplan?target_session_attrs=read-write"
        self.url = self.primary.url.replace(f":{self.primary.port}/bgplan", both)
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    def fail_over(self) -> None:
        """The primary crashes, the standby takes its place, and the old primary is rebuilt as the standby."""
        self.primary.crash()
        self.promote()
        self.add_standby()

    def promote(self) -> None:
        """The two change roles. Commits then wait until `add_standby`."""
        assert self.standby.execute(f"SELECT pg_promote(wait_seconds => {PATIENCE})") == [(True,)]
        self.primary, self.standby = self.standby, self.primary

    def add_standby(self) -> None:
        self.standby.follow(self.primary)
        wait_until(lambda: self.primary.execute("SELECT sync_state FROM pg_stat_replication") == [("sync",)])


@functools.cache
def programs() -> Path:
    """The folder of `postgres`, `pg_dump` and the rest, from which the server's user can run them."""
    folder = install("postgresql", _SPECS) / "bin"
    if _can_run(folder / "postgres"):
        return folder
    # They have their prefix written into them, so a copy would still look for its time zones in the closed folder.
    prefix = install("postgresql", _SPECS, _TOOLS_FOR_ALL_USERS)
    subprocess.run(["chmod", "-R", "go+rX", _TOOLS_FOR_ALL_USERS], check=True)
    return prefix / "bin"


def _can_run(program: Path) -> bool:
    try:
        return subprocess.run([program, "--version"], capture_output=True, **_as_server(Path("/"))).returncode == 0
    except PermissionError:
        return False


def _as_server(folder: Path) -> dict[str, object]:
    """Arguments for Popen. PostgreSQL refuses to run as root."""
    if os.geteuid() != 0:
        return {"cwd": folder}
    nobody = pwd.getpwnam("nobody")
    return {"cwd": folder, "user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}


def _new_home() -> Path:
    is_root = os.geteuid() == 0
    # Root's TMPDIR may be closed to other users.
    home = Path(tempfile.mkdtemp(prefix="bgplan-postgresql-", dir="/tmp" if is_root else None))
    if is_root:
        shutil.chown(home, "nobody")
    return home
