"""Episodes, one after another, through a throwaway RabbitMQ and a worker. Run it as `make demo`."""

import argparse
import os
import shlex
import signal
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from json import JSONDecodeError, loads
from pathlib import Path
from typing import Any

from rich.console import Console

from bgplan.messages.plan import STAGES, Plan
from bgplan.messages.reading import read_episode
from bgplan.review.page import report_page
from bgplan.service.dead_letters import read_entry
from bgplan.settings import Settings, SettingsError, load_settings
from bgplan.story.index import Story
from scripts.demo_tables import show_plan
from tests.support.broker_client import BrokerClient
from tests.support.daemon import Daemon
from tests.support.rabbitmq import RabbitNode
from tests.support.worker_process import BGPLAN, environment

PREFIX = "demo"

# Labels come from the episode, so nothing printed is markup.
console = Console(markup=False, highlight=False, emoji=False)


class DemoFailed(RuntimeError):
    pass


def demo(episodes: list[Path], out: Path) -> None:
    for episode in episodes:
        if not episode.is_file():
            raise DemoFailed(f"there is no episode file {episode}")
    settings = choose_judge()
    say(describe_judge(settings))
    out.mkdir(parents=True, exist_ok=True)
    log = out / "worker.log"
    log.unlink(missing_ok=True)
    # One for each judge, since a store answers an episode that it has planned with the plan that it has.
    store_url = f"sqlite:///{out.absolute()}/{settings.judge}.sqlite3"

    say("Starting a throwaway RabbitMQ (the first run installs it into .tools/)")
    with RabbitNode() as node:
        env = environment(
            judge=settings.judge,
            amqp_url=node.url,
            prefix=PREFIX,
            store_url=store_url,
            series_wait_seconds=1,  # No other episode is coming.
            http_port=0,
            log_level="info",
        )
        say(f"Starting a worker, which logs to {log}")
        with Daemon([*BGPLAN, "worker"], log, env) as worker, BrokerClient(node.url, PREFIX) as broker:
            drawn_for: dict[str, str] = {}  # by fingerprint, the first episode to ask for it
            for episode in episodes:
                logged = log.stat().st_size
                submit(episode, env)
                body = await_plan(episode, broker, worker, logged)
                plan = Plan.model_validate_json(body)
                show_plan(console, plan, drawn_for)
                save(episode, body, plan, out)
                drawn_for = {job.fingerprint: plan.episode_id for job in plan.render_jobs} | drawn_for
            worker.stop()
    say("\nTo review and correct these plans in a browser, run:")
    say(review_command(store_url, settings.judge))


def review_command(store_url: str, judge: str) -> str:
    script = Path(sys.executable).with_name("bgplan")
    command = [str(script)] if script.exists() else BGPLAN
    return f"BGPLAN_STORE_URL={shlex.quote(store_url)} BGPLAN_JUDGE={judge} {shlex.join(command)} review --no-broker"


def save(episode: Path, body: bytes, plan: Plan, out: Path) -> None:
    saved = out / f"{episode.stem}.plan.json"
    saved.write_bytes(body)
    say(f"Took the plan from {PREFIX}.plans and saved it as {saved}")
    page = out / f"{episode.stem}.html"
    page.write_bytes(report_page(Story(read_episode(episode.read_bytes())), plan))
    say(f"Open its report in a browser: {page}")


def choose_judge() -> Settings:
    # These describe the user's own broker, not the throwaway one.
    for name in ("AMQP_URL", "AMQP_CA_FILE", "INPUT_EXCHANGE", "INPUT_KEY", "DECLARE"):
        os.environ.pop(f"BGPLAN_{name}", None)
    settings = load_settings()
    if "judge" not in settings.model_fields_set and not (settings.openai_base_url or settings.openai_api_key):
        return load_settings(judge="rules")
    settings.require_endpoint()
    return settings


def describe_judge(settings: Settings) -> str:
    if settings.judge == "model":
        return f"Judge: model ({', '.join(dict.fromkeys(map(settings.model_for, STAGES)))})"
    if os.environ.get("BGPLAN_JUDGE"):
        return "Judge: rules, as BGPLAN_JUDGE asks"
    return "Judge: rules. To use a model, set OPENAI_API_KEY or OPENAI_BASE_URL"


def submit(episode: Path, env: dict[str, str]) -> None:
    done = subprocess.run([*BGPLAN, "submit", episode.absolute()], env=env, capture_output=True, text=True)
    if done.returncode:
        raise DemoFailed(done.stderr.strip())
    say(f"\nSubmitted {episode} to {PREFIX}.episodes")


def await_plan(episode: Path, broker: BrokerClient, worker: Daemon, logged_bytes: int) -> bytes:
    """An episode may have others of its series planned again, whose plans come on the same queue."""
    while True:
        body = next_plan(broker, worker, logged_bytes)
        planned = loads(body)["episode_id"]
        if planned == read_episode(episode.read_bytes()).episode_id:
            return body
        say(f"  {planned} was planned again, because its series changed")


def next_plan(broker: BrokerClient, worker: Daemon, logged_bytes: int) -> bytes:
    """Needs no deadline: the worker's deadlines end every episode as a plan, a dead letter or a pause."""
    seen = 0
    while not (plan := broker.get("plans")):
        if dead := broker.get("dead"):
            letter = read_entry(dead.body, dead.headers, attempt=1).letter
            errors = "".join(f"\n  {error.path}: {error.message}" for error in letter.errors)
            raise DemoFailed(f"the episode was dead-lettered as {letter.reason}, at stage {letter.stage}:{errors}")
        if not worker.running:
            raise DemoFailed(f"the worker exited with status {worker.process.returncode}:\n{worker.output()[-2000:]}")
        events = list(events_in(worker.output(logged_bytes)))
        for event in events[seen:]:
            follow(event)
        seen = len(events)
        time.sleep(0.2)
    return bytes(plan.body)


def events_in(output: str) -> Iterator[dict[str, Any]]:
    for line in output.split("\n"):
        with suppress(JSONDecodeError):  # half written, or an error at start-up
            yield loads(line)


def follow(event: dict[str, Any]) -> None:
    match event:
        case {"event": "brake_on", "cause": cause, "error": error}:
            raise DemoFailed(f"the worker paused ({cause}): {error}")
        case {"event": "retry_scheduled", "error": error, "delay_seconds": delay}:
            say(f"  the attempt failed, and is repeated in {delay} s: {error}")
        case {"event": "call_finished", "stage": stage, "question": question, "outcome": outcome, "seconds": seconds}:
            say(f"  {stage} stage, {question} call: {outcome} in {seconds:.1f} s")


def say(line: str) -> None:
    console.print(line, soft_wrap=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("episodes", type=Path, nargs="+")
    parser.add_argument("--out", type=Path, default=Path("out"), help="folder for the plans, reports, store and log")
    arguments = parser.parse_args()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        demo([episode.expanduser() for episode in arguments.episodes], arguments.out)
    except (RuntimeError, SettingsError, OSError) as error:
        sys.exit(f"demo: {error}")
    except KeyboardInterrupt:
        sys.exit(130)


if __name__ == "__main__":
    main()
