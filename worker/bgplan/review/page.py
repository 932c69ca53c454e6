"""An episode's page: served as part of the site, or saved as one file that needs nothing but itself."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from bgplan.images import ImageStore
from bgplan.memory.carried import opened
from bgplan.memory.library import Library
from bgplan.memory.stored import Unreadable
from bgplan.messages.corrections import StandingCorrection
from bgplan.messages.plan import Plan
from bgplan.planning.answers import KnownSets
from bgplan.review.attention import topics_of
from bgplan.review.backdrops import Backdrop
from bgplan.review.bill import bill_of, causes_of
from bgplan.review.floor_plans import corrected_sets, plan_of_building, sketch_of
from bgplan.review.gallery import Gallery, Picture
from bgplan.review.language import Language, Words, script_language, words_in
from bgplan.review.outline import Outline, ShownShot, outline_of
from bgplan.review.rendering import rendered
from bgplan.review.sentences import Sentence, pins_as_corrections, sentence_of
from bgplan.settings import Price
from bgplan.story.ids import SetId
from bgplan.story.index import Story


@dataclass(frozen=True, slots=True)
class EpisodePictures:
    outline: Outline
    known: KnownSets
    gallery: Gallery

    def of_backdrop(self, backdrop: Backdrop) -> Picture:
        shown = self.outline.sets[backdrop.set_key]
        picture = self.gallery.picture(backdrop.fingerprint, backdrop.time, sketch=self._sketch(backdrop))
        arrangement = shown.planned and shown.planned.arrangement
        facing = [thing.name for thing in arrangement.at(backdrop.side)] if arrangement and backdrop.side else []
        return picture.of(", ".join(facing) or shown.look or backdrop.words, shown.indoor)

    def of_shot(self, shot: ShownShot) -> Picture:
        """A shot has a sketch of its own if it faces another side than its background shows."""
        job, backdrop = shot.job, shot.backdrop
        if own := self.outline.plan.sketches.get(job.sketch or ""):
            return self.gallery.picture(job.fingerprint, job.time, sketch=own)
        shown, sketch = self.outline.sets[backdrop.set_key], self._sketch(backdrop)
        picture = self.gallery.picture(job.fingerprint, job.time, background=backdrop.fingerprint, sketch=sketch)
        return picture.of(shown.title, shown.indoor)

    def _sketch(self, backdrop: Backdrop) -> str | None:
        """The plan has none for a background that it only inherits."""
        if backdrop.job is None and backdrop.side:
            return sketch_of(self.known, SetId(backdrop.set_key), backdrop.side)
        return self.outline.plan.sketches.get(backdrop.sketch or "")


def report_page(
    story: Story,
    plan: Plan,
    language: Language | None = None,
    previous: Plan | None = None,
    images: ImageStore | None = None,
    price: Price | None = None,
) -> bytes:
    """The plan must have no misfits with the story. Raises NotComparable if `previous` is another episode's."""
    words = words_in(language or script_language(story))
    finished = images.existing(fingerprints_in(plan)) if images else None
    gallery = Gallery(finished or frozenset(), images.read if images else None)
    outline = outline_of(story, plan, library := _library_in(plan), words)
    values = episode_values(outline, corrected_sets(library), words, gallery, finished, previous)
    values |= {"on_site": None, "takes_uploads": False, "price": price}
    return rendered("episode/page.html", words.language, values, served=False).encode(errors="replace")


def episode_values(
    outline: Outline,
    known: KnownSets,
    words: Words,
    gallery: Gallery,
    finished: Collection[str] | None,
    previous: Plan | None = None,
) -> dict[str, Any]:
    """What the page's templates need, whether it is saved or served. `finished` is None without an image store."""
    plan = outline.plan
    bill = bill_of(plan, outline.library, previous, finished)
    return {
        "outline": outline,
        "plan": plan,
        "jobs": {job.id: job for job in plan.render_jobs},
        "without_floor": {entry.location_id: entry.kind for entry in plan.plan.prev_shot_only},
        "bill": bill,
        "topics": topics_of(outline),
        "decisions": _decisions(outline, words),
        "gallery": gallery,
        "pictures": EpisodePictures(outline, known, gallery),
        "drawings": {name: plan_of_building(outline, known, shown, words) for name, shown in outline.buildings.items()},
        "previous": previous,
        "causes": causes_of(plan, previous, bill) if previous else {},
        "dropped": len({job.fingerprint for job in previous.render_jobs} - fingerprints_in(plan)) if previous else 0,
    }


def fingerprints_in(plan: Plan) -> set[str]:
    return {*(job.fingerprint for job in plan.render_jobs), *plan.inherited}


def _decisions(outline: Outline, words: Words) -> dict[str, list[tuple[StandingCorrection, Sentence]]]:
    kinds = {
        "standing": outline.plan.corrections,
        "dormant": outline.plan.dormant_corrections,
        "pins": list(pins_as_corrections(outline.story.episode.pins)),
    }
    return {
        kind: [(correction, sentence_of(correction, outline, words)) for correction in corrections]
        for kind, corrections in kinds.items()
        if corrections
    }


def _library_in(plan: Plan) -> Library:
    """It only adds names and annotated floor plans, so another program's plan, or a later release's, is still shown."""
    try:
        carried = opened(plan)
    except Unreadable:
        carried = None
    return carried[0] if carried else Library("")
