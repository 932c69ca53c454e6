"""`make chaos` and `make chaos-cluster`. Exits 1 unless the ledger is clean."""

import argparse
import logging
import shutil
import sys
import time
from dataclasses import replace
from pathlib import Path

from tests.chaos.run import run
from tests.chaos.scenarios import CLUSTER, FULL
from tests.support.worker_process import forget_settings

_FEWEST_EPISODES = 60  # Each fault needs one that is sent only once.


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.chaos", description=__doc__)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--cluster", action="store_true")
    parser.add_argument("--episodes", type=int, help="how many good messages to send")
    arguments, started = parser.parse_args(), time.monotonic()
    scenario = CLUSTER if arguments.cluster else FULL
    if arguments.episodes is not None:
        scenario = replace(scenario, episodes=arguments.episodes)
    if scenario.episodes < _FEWEST_EPISODES:
        parser.error(f"it takes {_FEWEST_EPISODES} episodes at least")
    forget_settings()
    logging.disable()  # The client libraries would report each fault at length.
    logs = Path(f"out/chaos{'-cluster' * arguments.cluster}/seed-{arguments.seed}")
    shutil.rmtree(logs, ignore_errors=True)
    logs.mkdir(parents=True)

    def say(text):
        print(f"{time.monotonic() - started:4.0f} s  {text}", flush=True)

    say(f"seed {arguments.seed}; the workers' logs go to {logs}")
    ledger = run(scenario, arguments.seed, logs, say)
    say("done")
    print(ledger)
    return 1 if ledger.failures() else 0


sys.exit(main())
