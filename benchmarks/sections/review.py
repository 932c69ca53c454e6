"""How long the review site takes to answer, as a process of its own over SQLite and a folder of images."""

import asyncio
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import httpx2

from benchmarks.bench import Bench, Row, handled, handler_for, store_url
from benchmarks.episodes import body_of, resized
from bgplan.messages.episode import Continuity, Episode
from bgplan.settings import load_settings
from tests.support.review_process import ReviewProcess

_EPISODES, _SHOTS, _LONG = 120, 100, 500
_REPEATS = 5


def rows(bench: Bench) -> Iterator[Row]:
    folder = bench.folder / "review"
    (images := folder / "images").mkdir(parents=True)
    episodes = [
        *(_instalment(bench.episode, number) for number in range(1, _EPISODES + 1)),
        resized(bench.episode, _LONG, "long"),
    ]
    asyncio.run(_plan(episodes, folder / "store", images))
    with (
        ReviewProcess(folder, store_url=store_url(folder / "store"), images_url=images) as site,
        httpx2.Client(base_url=site.url, timeout=600, trust_env=False) as client,
    ):
        client.get(site.link)
        yield _timed(client, f"The season page of {_EPISODES} episodes of {_SHOTS} shots", "/season?series=daily")
        yield _timed(client, f"The page of an episode of {_LONG} shots", f"/episode?id={episodes[-1].episode_id}")


def _instalment(source: Episode, number: int) -> Episode:
    """All play in the same locations, so every set is in every column of the season's page."""
    fields = {
        "locations": resized(source, _SHOTS, "daily").locations,
        "continuity": Continuity(series="daily", episode=number),
    }
    return resized(source, _SHOTS, f"daily{number}").model_copy(update=fields)


async def _plan(episodes: list[Episode], store: Path, images: Path) -> None:
    """By the rules judge. Half of each plan's images count as rendered."""
    async with handler_for(load_settings(judge="rules", store_url=store_url(store))) as handler:
        for episode in episodes:
            plan = (await handled(handler, body_of(episode))).plan
            for job in plan.render_jobs[::2]:
                (images / f"{job.fingerprint}.png").write_bytes(b"a picture")


def _timed(client: httpx2.Client, measure: str, address: str) -> Row:
    """The first request finds nothing in memory."""
    seconds = []
    for _ in range(1 + _REPEATS):
        started = time.perf_counter()
        reply = client.get(address).raise_for_status()
        seconds.append(time.perf_counter() - started)
    first, later = seconds[0], statistics.median(seconds[1:])
    figure = f"{first:.2f} s at first, then {later:.2f} s"
    return Row(measure, figure, "≤ 1 s", max(first, later) <= 1, (f"{len(reply.content) / 1024:,.0f} KiB of HTML",))
