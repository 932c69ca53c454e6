"""What the releases stored, as they wrote it. See tests/formats/README.md."""

import gzip
import json
import sqlite3
from contextlib import closing
from pathlib import Path

from bgplan import Plan

FORMATS = Path(__file__).parents[1] / "formats"
SERIES = FORMATS / "v2_series"


def released_episode(number, **fields):
    return json.loads((SERIES / f"e{number}.json").read_bytes()) | fields


def released_plan(number):
    return Plan.model_validate_json((SERIES / f"e{number}.plan.json").read_bytes())


def sample_database(folder, path):
    """Restores the folder's store at that path, and returns its URL."""
    plain = FORMATS / folder / "store.sql"
    script = plain.read_bytes() if plain.exists() else gzip.decompress(plain.with_suffix(".sql.gz").read_bytes())
    path.parent.mkdir(parents=True, exist_ok=True)
    with closing(sqlite3.connect(path)) as database:
        if b"entries_v1" in script:
            database.execute("PRAGMA journal_mode = WAL")  # as release 0.1 kept its file
        database.executescript(script.decode())
    return f"sqlite:///{path}"


def query(path, statement, *parameters):
    with closing(sqlite3.connect(path)) as database, database:
        return database.execute(statement, parameters).fetchall()


def released_entries(path):
    return query(path, "SELECT key, value, expires_at FROM entries_v1 ORDER BY key")


def fill_redis(server, path):
    """With the entries of a SQLite store of release 0.1. Returns its URL."""
    for key, value, _ in released_entries(path):
        server.command("SET", f"bgplan:v1:{key}", value, *("EX", 86_400) * (":plan:" not in key))
    return server.url
