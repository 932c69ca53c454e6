"""The review site in this process, with no broker, and a reader who uses it as its script does."""

import asyncio
import html
import json
import re
from contextlib import aclosing, contextmanager
from decimal import Decimal
from io import BytesIO
from itertools import count

import httpx2
from PIL import Image

from bgplan.images import open_image_store
from bgplan.messages.plan import Plan
from bgplan.planner.handler import Handler
from bgplan.planner.in_process import handled_here
from bgplan.review.site.app import review_app
from bgplan.review.site.context import Site
from bgplan.review.site.records import Records
from bgplan.settings import Price, Settings
from bgplan.store import open_store
from tests.support.episodes import EXAMPLES

TOKEN = "a-token-for-the-tests"
SERIES = "series:summit"
EPISODES = ["summit-e1", "summit-e2", "summit-e3"]
NEW_LOOK = "Green tiles and brass fittings."


def summit(number):
    return json.loads((EXAMPLES.parent / "series" / f"summit_{number}.json").read_text(encoding="utf-8"))


def picture(colour="teal", size=(64, 36), form="PNG"):
    Image.new("RGB", size, colour).save(saved := BytesIO(), form)
    return saved.getvalue()


def paid_for(*plans):
    jobs = (job for plan in plans for job in plan.render_jobs)
    return {job.fingerprint for job in jobs if not job.supplied and not getattr(job, "svg", None)}


def text_of(page, start="<main", end="</main>"):
    part = page[page.index(start) :]
    part = re.sub(
        "<(?:/t[hd]|/button|/caption|/d[td]|/?li|/?p|/?i|/q)\\b[^>]*>", " ", part[part.index(">") + 1 : part.index(end)]
    )
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", part)).split())


def attributes(markup, name):
    """The JSON in each attribute of that name."""
    return [json.loads(value) for value in re.findall(f" {name}='([^']+)'", markup)]


class Reviewer:
    def __init__(self, runner, store, handler, images):
        self.run, self.store, self._handler, self.images = runner.run, store, handler, images
        self.published, self._keys = [], count()
        site = Site(Records(store, images and open_image_store(str(images))), self._send, Price(Decimal("0.04"), "USD"))
        self.client = httpx2.AsyncClient(
            transport=httpx2.ASGITransport(review_app(site, TOKEN)), base_url="http://site"
        )

    async def _send(self, body):
        self.published += [handled.plan async for handled in handled_here(self._handler, body)]

    def submit(self, *messages):
        for message in messages:
            self.run(self._send(json.dumps(message).encode()))

    def submit_without_replanning(self, message):
        async def first_step():
            async with aclosing(handled_here(self._handler, message.encode())) as steps:
                await anext(steps)

        self.run(first_step())

    def plan(self, episode_id):
        return Plan.model_validate_json(self.run(self.store.episode(episode_id)).body)

    def plans(self):
        return [self.plan(status.episode_id) for status in self.run(self.store.overview())]

    def set_at(self, episode_id, location):
        return next(planned for planned in self.plan(episode_id).sets if location in planned.location_ids)

    def render(self, fingerprints):
        for fingerprint in fingerprints:
            (self.images / f"{fingerprint}.png").write_bytes(picture())

    def request(self, method, path, **options):
        return self.run(self.client.request(method, path, **options))

    def page(self, path, **query):
        reply = self.request("GET", path, params=query)
        assert reply.status_code == 200, text_of(reply.text)
        return reply.text

    def post(self, path, **body):
        reply = self.request("POST", path, json=body)
        assert reply.status_code == 200, reply.text
        return reply.json()

    def form(self, episode_id, offer, on, entries=(), series=SERIES):
        draft, plan = {"series": series, "entries": entries}, self.plan(episode_id).request_id
        return self.post("/form", draft=draft, episode=episode_id, plan=plan, offer=offer, on=on)

    def entry(self, episode_id, **correction):
        """As a form gives it, on the episode's latest plan."""
        jobs = {job.id: job.fingerprint for job in self.plan(episode_id).render_jobs}
        names = self.form(episode_id, "redo", [next(iter(jobs))])["names"]
        image = jobs.get(correction.get("id"), "")
        key = f"{next(self._keys):04}"
        return {"key": key, "episode_id": episode_id, "correction": correction, "names": names, "image": image}

    def preview(self, entries, series=SERIES):
        return self.post("/preview", series=series, entries=entries)

    def apply(self, entries, series=SERIES):
        """Returns what is left in the draft."""
        first = answer = self.preview(entries, series)
        left = [entry for entry in first["entries"] if entry["key"] in first["accepted"]]
        while step := answer["next"]:
            assert self.post("/apply", message=step["message"]) == {"state": "applied"}
            left = [entry for entry in left if entry["key"] not in step["keys"]]
            answer = self.preview(left, series)
        return [*left, *(entry for entry in first["entries"] if entry["key"] not in first["accepted"])]


@contextmanager
def reviewing(store_url, images=None):
    settings = Settings(judge="rules", store_url=store_url)
    with asyncio.Runner() as runner:
        store = open_store(settings)
        reviewer = Reviewer(runner, store, Handler(settings, store), images)
        try:
            reviewer.request("GET", "/", params={"token": TOKEN})
            yield reviewer
        finally:
            runner.run(reviewer.client.aclose())
            runner.run(store.aclose())
