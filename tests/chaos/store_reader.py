"""Looks into the workers' store, as `bgplan status` does."""

import asyncio
import json

from bgplan.settings import Settings
from bgplan.store import open_store


def statuses(url):
    return _read(url, lambda store: store.overview())


def latest_plans(url, episode_ids):
    """Of those that have one."""
    bodies = _read(url, lambda store: store.plan_bodies(episode_ids))
    return {episode_id: json.loads(body) for episode_id, body in bodies.items()}


def _read(url, query):
    async def read():
        store = open_store(Settings(store_url=url))
        try:
            return await query(store)
        finally:
            await store.aclose()

    return asyncio.run(read())
