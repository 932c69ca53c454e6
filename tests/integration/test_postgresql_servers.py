"""The store's tests and the chaos run prove nothing unless these servers behave as they claim."""

import subprocess
import sys
from pathlib import Path
from shutil import rmtree

import psycopg
import pytest

from tests.support.ports import is_listening
from tests.support.waiting import wait_until


def test_a_commit_outlives_two_failovers_under_one_url(postgresql_pair):
    with psycopg.connect(postgresql_pair.url) as connection:
        connection.execute("CREATE TABLE servers AS SELECT inet_server_port() AS port")
    first, second = postgresql_pair.primary.port, postgresql_pair.standby.port
    for expected in ([first, second], [first, second, first]):
        postgresql_pair.fail_over()
        with psycopg.connect(postgresql_pair.url) as connection:
            connection.execute("INSERT INTO servers SELECT inet_server_port()")
            assert [port for (port,) in connection.execute("SELECT port FROM servers")] == expected


def test_a_server_keeps_its_data_across_a_crash(private_postgresql):
    private_postgresql.execute("CREATE TABLE kept AS SELECT 7")
    private_postgresql.crash()
    with pytest.raises(psycopg.OperationalError):
        psycopg.connect(private_postgresql.url)
    private_postgresql.start()
    assert private_postgresql.execute("SELECT * FROM kept") == [(7,)]


def test_a_server_ends_with_a_run_that_is_killed():
    program = (
        "from tests.support.postgresql import PostgresServer\n"
        "with PostgresServer() as server: print(server.port, server.data.parent, flush=True); input()"
    )
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "-c", program], cwd=Path(__file__).parents[2], **pipes) as run:
        port, home = run.stdout.readline().strip().split(maxsplit=1)
        assert is_listening(int(port))
        run.kill()
    wait_until(lambda: not is_listening(int(port)))
    rmtree(home, ignore_errors=True)
