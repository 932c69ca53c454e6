"""Writes a sample of each stored form: python -m scripts.write_format_samples tests/formats/vN

Run it once, for a release that stores something new. The model is the tests' simulated one.
"""

import asyncio
import gzip
import json
import sqlite3
import sys
from contextlib import aclosing, closing, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from bgplan.failures import EpisodeFailed, MustWait
from bgplan.messages.dead_letter import Problem
from bgplan.messages.plan import Plan
from bgplan.planner.handler import Handler, Received, read_any
from bgplan.planner.letters import letter_for
from bgplan.planner.turns import Waited
from bgplan.service.dead_letters import wrapped
from bgplan.service.waiting import Wait
from bgplan.settings import Settings
from bgplan.store import open_store
from tests.support.endpoint import FakeEndpoint
from tests.support.episodes import generated
from tests.support.seasons import FIRE, sees_fires
from tests.support.worker_process import forget_settings

_CENTURY_DAYS = 36_500  # so that nothing in the sample expires
_CENTURY_SECONDS = _CENTURY_DAYS * 86_400
_PICTURE = "5a" * 32


def _episode(episode_id: str, number: int, shots: int, series: str = "mill", locations: int = 2) -> bytes:
    episode = generated(episode_id, shots, locations) | {"continuity": {"series": series, "episode": number}}
    if number == 1:
        episode["scenes"][0]["text"] += f" {FIRE}"
    return json.dumps(episode, indent=1).encode()


def _message(plan: Plan, corrections: list[dict[str, Any]]) -> bytes:
    message = {"schema_version": 1, "episode_id": plan.episode_id, "based_on": plan.request_id}
    return json.dumps(message | {"corrections": corrections}, indent=1).encode()


def _few_corrections(plan: Plan) -> list[dict[str, Any]]:
    return [
        {"do": "describe", "id": plan.plan.chain_bg_groups[0].id, "text": "A low room with a sloping pine ceiling."},
        {"do": "time", "shots": ["S2_Shot2"], "value": "dusk"},
        {"do": "redo", "id": "S3_Shot1"},
    ]


def _every_other_kind(plan: Plan) -> list[dict[str, Any]]:
    sets = {found.location_ids[0]: found.id for found in plan.sets}
    backgrounds = {found.location_id: found.id for found in plan.plan.chain_bg_groups}
    return [
        {"do": "dismiss", "id": plan.changes[0].id},
        {"do": "arrange", "id": sets["L01"], "arrangement": {"front": [{"kind": "shelf", "name": "oak dresser"}]}},
        {"do": "side", "shots": ["S1_Shot1"], "value": "back"},
        {"do": "new_state", "shots": ["S1_Shot2"], "text": "Bunting hangs from the beams."},
        {"do": "use_image", "id": backgrounds["L02"], "value": _PICTURE},
        {"do": "same_state", "shots": ["S2_Shot1", "S2_Shot2"]},
        {"do": "redo", "id": backgrounds["L03"]},
        {"do": "reference", "shot": "S3_Shot2", "source": None},
        {"do": "move", "shots": ["S4_Shot2"], "id": sets["L03"]},
        {"do": "same_set", "locations": ["L04", "L05"]},
        {"do": "together", "locations": ["L01", "L02"]},
        {"do": "own_set", "locations": ["L03"]},
        {"do": "known_set", "id": sets["L03"], "value": None},
        {"do": "indoor", "location": "L03", "value": True},
        {"do": "alone", "location": "L06"},
        {"do": "apart", "locations": ["L01", "L07"]},
    ]


def _dead_letter(original: bytes, revision: int | None) -> bytes:
    problems = [Problem(path="$", message="every attempt failed")]
    failure = EpisodeFailed(
        "retries_exhausted", "plan", problems, episode_id="sample", revision=revision, of_corrections=revision is None
    )
    return wrapped(letter_for(failure, attempts=4), original)


async def _messages(settings: Settings) -> dict[str, bytes]:
    """The sample is a series' second episode, corrected. The fifth waits for the fourth.

    The first episode of another series has every other kind of correction.
    """
    async with aclosing(open_store(settings)) as store, Handler(settings, store) as handler:

        async def sent(body: bytes) -> bytes:
            async with handler.handled(
                Received(read_any(body), body, Waited(away_seconds=_CENTURY_SECONDS))
            ) as handled:
                assert handled, "only a request to replan can have nothing to do"
                return handled.body

        await sent(_episode("opening", 1, shots=4))
        episode = _episode("sample", 2, shots=6)
        first = Plan.model_validate_json(await sent(episode))
        plan = await sent(corrections := _message(first, _few_corrections(first)))
        with suppress(MustWait):
            await sent(_episode("waiting", 5, shots=2))
        other = Plan.model_validate_json(await sent(_episode("corrected", 1, shots=14, series="tide", locations=7)))
        await sent(_message(other, _every_other_kind(other)))
    return {
        "episode.json": episode,
        "corrections.json": corrections,
        "plan.json": plan,
        "dead_letter.json": _dead_letter(episode, revision=1),
        "corrections_dead_letter.json": _dead_letter(corrections, revision=None),
        "wait_header.json": Wait(cause="predecessor", since=1, clocks={"predecessor": 12}).model_dump_json().encode(),
    }


def main(folder: Path) -> None:
    forget_settings()
    with FakeEndpoint(sees_fires) as endpoint, TemporaryDirectory() as scratch:
        settings = Settings(
            openai_base_url=endpoint.url,
            store_url=f"sqlite:///{scratch}/store",
            store_days=_CENTURY_DAYS,
            series_wait_seconds=_CENTURY_SECONDS,  # with away_seconds, the life of an arrival
        )
        files = asyncio.run(_messages(settings))
        with closing(sqlite3.connect(f"{scratch}/store")) as database:
            files["store.sql.gz"] = gzip.compress("\n".join(database.iterdump()).encode() + b"\n", mtime=0)
    folder.mkdir()
    for name, content in files.items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
