"""The commands in docs/store.md back a store up and restore it."""

import os
import subprocess
import sys
from pathlib import Path

from tests.support.postgresql import programs
from tests.support.seasons import episode_of, files_of

MANUAL = (Path(__file__).parents[3] / "docs/store.md").read_text(encoding="utf-8")


def run_from_the_manual(start, folder, store_url):
    [command] = [line for line in MANUAL.splitlines() if line.startswith(start)]
    path = os.pathsep.join([str(Path(sys.executable).parent), str(programs()), os.defpath])
    subprocess.run(command, shell=True, check=True, cwd=folder, env={"PATH": path, "BGPLAN_STORE_URL": store_url})


def test_a_restored_backup_and_the_plans_made_since_give_the_whole_series_back(bgplan, store_url, tmp_path):
    is_sqlite = store_url.startswith("sqlite")
    store_url = f"sqlite:///{tmp_path}/store.sqlite3" if is_sqlite else store_url

    def run(*args):
        return bgplan(*args, store_url=store_url).stdout

    run("submit", "--no-broker", *files_of(tmp_path, episode_of(2, continuity={"series": "mill", "episode": 1})))
    backed_up = run("status", "--json")
    run_from_the_manual("python -c" if is_sqlite else "pg_dump", tmp_path, store_url)
    run("submit", "--no-broker", *files_of(tmp_path, episode_of(3)))
    (later := tmp_path / "later.json").write_text(run("status", "mill-e3", "--plan"), encoding="utf-8")

    if is_sqlite:
        (tmp_path / "backup.sqlite3").replace(tmp_path / "store.sqlite3")
    else:
        run_from_the_manual("pg_restore", tmp_path, store_url)

    assert run("status", "--json") == backed_up
    run("remember", later)
    assert ": 0 new images" in run("submit", "--no-broker", *files_of(tmp_path, episode_of(3, revision=2)))
