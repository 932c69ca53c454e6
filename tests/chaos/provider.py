"""A simulated model provider: sensible answers after a short wait, and a share of broken replies."""

import asyncio
import json
import random
from collections import Counter
from contextlib import contextmanager
from dataclasses import dataclass
from threading import Lock

from tests.chaos.workload import CHATTED_AT, FIRE, REFUSED, name_in
from tests.support import wire_faults
from tests.support.answers import change, scenery, with_states
from tests.support.endpoint import FakeEndpoint

_ANSWER_SECONDS = (0.05, 0.6)
_HOPELESS = {REFUSED: wire_faults.refusal, CHATTED_AT: wire_faults.prose}


@with_states
def sound_answer(material):
    """Sensible, and it sees a fire."""
    burning = [scene for scene in material.get("scenes", []) if FIRE in scene.get("text", "")]
    return scenery(material, changes=[change(scene["at"], scene["n"], FIRE) for scene in burning])


@dataclass
class Hold:
    """One episode whose answers are kept back, so that a fault is sure to find it in flight. The rest go on."""

    name: str
    seat: int | None = None  # of the first worker to ask about it
    released: bool = False


class Provider:
    """Workers share its address, and so their stored answers. The header X-Seat tells who is asking."""

    def __init__(self, broken_share, seed):
        self.endpoint = FakeEndpoint(self._answer)
        self.replies = Counter()  # to good episodes, outside outages: "broken" and "sound"
        self._broken_share, self._seed = broken_share, seed
        self._asked, self._counting = Counter(), Lock()
        self._hold = None

    def __enter__(self):
        self.endpoint.__enter__()
        return self

    def __exit__(self, *_):
        self.endpoint.__exit__()

    @property
    def calls(self):
        """For good episodes."""
        return sum(name_in(call) not in _HOPELESS for call in self.endpoint.calls)

    @contextmanager
    def holding(self, name):
        self._hold = hold = Hold(name)
        try:
            yield hold
        finally:
            hold.released = True

    @contextmanager
    def outage(self, fault, spared_bytes=0):
        self.endpoint.gateway = lambda request: fault if len(json.dumps(request)) > spared_bytes else None
        try:
            yield
        finally:
            self.endpoint.gateway = lambda request: None

    async def _answer(self, request):
        name, rng, seat = name_in(request), self._dice(request), int(self.endpoint.headers["x-seat"])
        await self._wait_if_held(name, seat)
        await asyncio.sleep(rng.uniform(*_ANSWER_SECONDS))
        if outage := self.endpoint.gateway(request):
            return outage
        if name in _HOPELESS:
            return _HOPELESS[name]()
        broken = rng.random() < self._broken_share
        with self._counting:
            self.replies["broken" if broken else "sound"] += 1
        return _broken(sound_answer(request), rng) if broken else sound_answer(request)

    def _dice(self, request):
        """By the prompt and how often it has come, so that a seed breaks the same calls in whatever order they come."""
        prompt = request["messages"][-1]["content"]
        with self._counting:
            self._asked[prompt] += 1
            return random.Random(f"{self._seed} {self._asked[prompt]} {prompt}")

    async def _wait_if_held(self, name, seat):
        hold = self._hold
        if hold and hold.name == name:
            hold.seat = seat if hold.seat is None else hold.seat
            while not hold.released:
                await asyncio.sleep(0.02)


def _broken(answer, rng):
    """No answer can be read from any of these."""
    unusable = [wire_faults.cut_at_length(answer), wire_faults.endless_whitespace(), wire_faults.prose()]
    return rng.choice([*unusable, *(make() for make in wire_faults.TRANSIENT)])
