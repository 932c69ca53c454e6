"""A released plan's floor plans and backgrounds, filed under what they show.

Of an image that the plan doesn't use, only a hash tells which look of a set it shows. The looks that the plan knows of
are tried in turn.
"""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import islice, product

from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.released import forms
from bgplan.memory.released.release import Release
from bgplan.messages.plan import Inherited
from bgplan.story.ids import BuildingId, Fingerprint, SetId
from bgplan.story.images import BackgroundImage, FloorPlanImage, Image
from bgplan.story.sets import Design, Set

_MOST_TRIES = 512
_AREA_LINE = re.compile(r"Area (\d+): |Areas ((?:\d+(?:, | and ))+\d+) are one space: ")


@dataclass(frozen=True, slots=True)
class Look:
    """What the release's subjects say of a set."""

    set: SetId
    design: str
    indoor: bool

    @property
    def as_set(self) -> Set:
        return Set(self.set, "", BuildingId(""), Design(self.indoor, key=self.design))


Looks = Mapping[SetId, list[Look]]


def looks_of(release: Release, uncorrected: Mapping[SetId, forms.Set], corrected: Corrected) -> Looks:
    """For each set, all that it may have had. Its present one is first."""
    texts: dict[str, list[str]] = {}
    for found in (found for found in release.record.corrections if found.do == "describe" and not found.state):
        texts.setdefault(found.owner, []).append(found.text)
    looks = {}
    for name, known in uncorrected.items():
        now, copies = corrected.sets.get(name), [known, *release.copies_of(name)]
        designs = [copy.design for copy in copies] + [
            forms.described_design(known.design, text) for text in texts.get(name, ())
        ]
        designs = [now.design.key, *designs] if now else designs
        indoors = [now.indoor if now else known.indoor, *(copy.indoor for copy in copies)]
        indoors += [bool(found.value) for found in release.record.corrections if found.do == "indoor"]
        looks[name] = list(dict.fromkeys(Look(name, design, indoor) for design, indoor in product(designs, indoors)))
    return looks


def images_of(release: Release, looks: Looks, corrected: Corrected) -> dict[Fingerprint, Image]:
    in_use = {drawing.fingerprint for drawing in release.record.drawings}
    fingerprints = {job.id: Fingerprint(job.fingerprint) for job in release.plan.render_jobs}
    images: dict[Fingerprint, Image] = {}
    for name, drawing in release.drawings.items():
        if drawing.state:
            images[name] = _background(drawing, drawing.state, release, looks, corrected if name in in_use else None)
        else:
            images[name] = _floor_plan(drawing, release, looks, corrected if name in in_use else None)
    for image in list(images.values()):
        mentioned = (source for source in image.sources if source not in images and source in release.plan.inherited)
        images |= {source: _mentioned(source, release.plan.inherited[source], image) for source in mentioned}
    for entry in release.plan.plan.chain_bg_groups:
        state, fingerprint = release.shown[entry.shot_ids[0]], fingerprints[entry.id]
        if isinstance(image := images[fingerprint], BackgroundImage) and state != release.drawings[fingerprint].state:
            twin = release.background(state), corrected.sets[state.set].appearance
            images[fingerprint] = replace(image, twins=(*image.twins, twin))
    return _with_lineage(images, release)


def _background(
    drawing: forms.Drawing, state: forms.State, release: Release, looks: Looks, now: Corrected | None
) -> BackgroundImage:
    background = release.background(state)
    image = BackgroundImage(
        drawing.fingerprint,
        background,
        "",
        drawing.description,
        drawing.episode_id,
        drawing.job,
        sources=tuple(drawing.sources),
    )
    if now and (shown := now.sets.get(state.set)):
        words = shown.words.get(background)
        return replace(image, appearance=shown.appearance, worded=bool(words), description=words or image.description)
    for look, words in product(looks.get(state.set, ()), (None, drawing.description)):
        if forms.state_subject(look.design, look.indoor, state, words) == drawing.subject:
            return replace(image, appearance=look.as_set.appearance, worded=words is not None)
    return image


def _floor_plan(drawing: forms.Drawing, release: Release, looks: Looks, now: Corrected | None) -> FloorPlanImage:
    """One that is not recognised gets no rooms, and so is never used again."""
    image = FloorPlanImage(
        drawing.fingerprint,
        BuildingId(drawing.owner),
        drawing.episode_id,
        drawing.job,
        drawing.description,
        sources=tuple(drawing.sources),
    )
    if not (drawing.sets and looks.keys() >= set(drawing.sets)):
        return image
    if now and (building := now.building_of(drawing.sets[0])):
        rooms = [now.sets[now.survivor(name)] for name in drawing.sets]
        areas = tuple(room.area for room in rooms)
        return replace(
            image,
            rooms=tuple((room.id, room.appearance) for room in rooms),
            areas=areas,
            words=now.buildings[building].words,
        )
    worded = {found.text for found in release.record.corrections if found.owner == drawing.owner}
    worded |= {known.words for known in release.inherited.buildings.values() if known.id == drawing.owner}
    for numbers, words in product(list(_numberings(drawing, release)), dict.fromkeys(["", *worded])):
        for shown in islice(product(*(looks[name] for name in drawing.sets)), _MOST_TRIES):
            told = ((areas, look.design, look.indoor) for areas, look in zip(numbers, shown, strict=True))
            if forms.floor_plan_subject(drawing.owner, told, words) == drawing.subject:
                seen = tuple((look.set, look.as_set.appearance) for look in shown)
                return replace(image, rooms=seen, areas=tuple(areas[0] for areas in numbers), words=words)
    return image


def _numberings(drawing: forms.Drawing, release: Release) -> Iterator[list[list[int]]]:
    """The numbers that its rooms may have had. Its description has them, unless a person wrote that."""
    lines = [
        list(map(int, re.findall(r"\d+", one or several))) for one, several in _AREA_LINE.findall(drawing.description)
    ]
    if len(lines) == len(drawing.sets):
        yield lines
        return
    for shelf in (release.added.sets, release.inherited.sets):
        if all(name in shelf and shelf[name].areas for name in drawing.sets):
            yield [shelf[name].areas for name in drawing.sets]
    judged = release.judged
    sets_at = {at: {judged.states[shot.id].set for shot in release.story.shots_at[at]} for at in judged.order}
    members = [sets for sets in sets_at.values() if not sets.isdisjoint(drawing.sets)]
    if all(numbers := [[n for n, sets in enumerate(members, 1) if name in sets] for name in drawing.sets]):
        yield numbers


def _mentioned(name: Fingerprint, told: Inherited, heir: Image) -> Image:
    """An image that the plan knows only as another's source."""
    if isinstance(heir, BackgroundImage):
        return BackgroundImage(name, heir.background, "", told.description, told.episode_id, told.id)
    return FloorPlanImage(name, heir.building, told.episode_id, told.id, told.description)


def _with_lineage(images: Mapping[Fingerprint, Image], release: Release) -> dict[Fingerprint, Image]:
    """A floor plan is no longer a background's source. Of several images of one thing, the displaced came first."""
    backgrounds = {name: image for name, image in images.items() if isinstance(image, BackgroundImage)}
    sources = {name: tuple(filter(backgrounds.__contains__, image.sources)) for name, image in backgrounds.items()}
    depths: dict[Fingerprint, int] = {}
    while len(depths) < len(sources):
        ready = [name for name, found in sources.items() if name not in depths and depths.keys() >= set(found)]
        if not ready:
            raise ValueError("an image descends from itself")
        depths |= {name: max((depths[source] + 1 for source in sources[name]), default=0) for name in ready}
    in_use, earlier = {drawing.fingerprint for drawing in release.record.drawings}, Counter[object]()
    for name, image in sorted(backgrounds.items(), key=lambda entry: entry[0] in in_use):
        shows = (image.appearance, image.background, image.worded and image.description)
        backgrounds[name] = replace(image, sources=sources[name], depth=depths[name], take=earlier[shows])
        earlier[shows] += 1
    return {**images, **backgrounds}
