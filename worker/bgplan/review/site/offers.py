"""The form behind each button about a set, a picture, a building or a change. Those about shots are in shot_offers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from bgplan.messages.arrangement import SIDES, Side
from bgplan.messages.corrections import Correction, StandingCorrection
from bgplan.review.floor_plans import sketch_of
from bgplan.review.gallery import Picture
from bgplan.review.language import Words
from bgplan.review.naming import set_titles
from bgplan.review.outline import Outline
from bgplan.review.page import EpisodePictures
from bgplan.review.sentences import sentence_of, subject_name
from bgplan.review.site.forms import Choice, Form, Furniture, Option, Part, Patch, Text, Upload
from bgplan.story.ids import SetId


@dataclass(frozen=True, slots=True)
class Desk:
    """What a form is written from. A form raises LookupError for a subject that the plan doesn't have."""

    outline: Outline
    pictures: EpisodePictures
    words: Words
    drafted: Sequence[Correction]

    def draft_of(self, do: str, target: str) -> Correction | None:
        return next((each for each in reversed(self.drafted) if (each.do, each.id) == (do, target)), None)

    def name(self, subject: str) -> str:
        return subject_name(subject, self.outline, self.words)

    def places(self, locations: Sequence[str]) -> str:
        return self.words.few([self.outline.labels[location] for location in locations])

    def fingerprint(self, name: str) -> str:
        return {job.id: job.fingerprint for job in self.outline.plan.render_jobs}[name]

    def picture(self, name: str) -> Picture:
        if shot := self.outline.shots.get(name):
            return self.pictures.of_shot(shot)
        if backdrop := self.outline.backgrounds.get(name):
            return self.pictures.of_backdrop(backdrop)
        return self.pictures.gallery.picture(self.fingerprint(name))

    def sketches(self, name: str, *, labelled: bool = False) -> dict[Side, str]:
        drawn = {side: sketch_of(self.pictures.known, SetId(name), side, labelled=labelled) for side in SIDES}
        return {side: svg for side, svg in drawn.items() if svg}

    def choosing(self, name: str, label: str, options: Sequence[Option]) -> Choice:
        return Choice(name, label, [Option(None, self.words.plain("field.choose")), *options])

    def series_sets(self, field: str, but: str) -> list[Option]:
        """This episode's first."""
        known = self.pictures.known.sets
        titles = set_titles(known.values(), self.words)
        own = [Option({field: key}, shown.title) for key, shown in self.outline.sets.items() if key != but]
        others = [
            Option({field: name}, self.words.plain("field.known_option", title=title, n=known[name].first_episode or 1))
            for name, title in titles.items()
            if name != but and name not in self.outline.sets
        ]
        return [*own, *sorted(others, key=lambda option: option.text)]


def describe(desk: Desk, target: str) -> Form:
    drafted, outline = desk.draft_of("describe", target), desk.outline
    correction: Patch = {"do": "describe", "id": target}
    if planned := next((entry for entry in outline.plan.sets if entry.id == target), None):
        parts = [Part(correction, [Text("look", planned.look, drafted.text if drafted else planned.look)])]
        if original := planned.arrangement:
            arranged = desk.draft_of("arrange", target)
            value = arranged.arrangement if arranged and arranged.arrangement else original
            furniture = Furniture(target, original, value, desk.sketches(target, labelled=True))
            parts.append(Part({"do": "arrange", "id": target}, [furniture]))
        return Form("describe_set", desk.name(target), parts)
    descriptions = {entry.id: entry.description for entry in outline.plan.plan.floor_plans}
    kind = "floor_plan" if target in descriptions else "chain_bg"
    words = descriptions.get(target) or outline.backgrounds[target].words
    text = Text("words", words, drafted.text if drafted else words)
    return Form(f"describe_{kind}", desk.name(target), [Part(correction, [text], desk.fingerprint(target))])


def redo(desk: Desk, target: str) -> Form:
    part = Part({"do": "redo", "id": target}, image=desk.fingerprint(target))
    return Form("redo", desk.name(target), [part], desk.picture(target))


def use_image(desk: Desk, target: str) -> Form:
    part = Part({"do": "use_image", "id": target}, [Upload()], desk.fingerprint(target))
    picture = desk.picture(target)
    return Form("use_image", desk.name(target), [part], None if picture.kind == "blank" else picture)


def dismiss(desk: Desk, target: str) -> Form:
    change = {change.id: change for change in desk.outline.plan.changes}[target]
    return Form("dismiss", desk.name(target), [Part({"do": "dismiss", "id": target})], quote=change.quote)


def withdraw(desk: Desk, target: str) -> Form:
    plan = desk.outline.plan
    standing: dict[str, StandingCorrection] = {each.id: each for each in (*plan.corrections, *plan.dormant_corrections)}
    sentence = sentence_of(standing[target], desk.outline, desk.words)
    return Form("withdraw", sentence.text, [Part({"do": "withdraw", "id": target})], quote=sentence.quote)


def known_set(desk: Desk, target: str) -> Form:
    planned, place = {entry.id: entry for entry in desk.outline.plan.sets}[target], desk.outline.plan.continuity
    is_returning = place is not None and planned.first_episode != place.episode
    new = [Option({"value": None}, desk.words.plain("field.new_set"))] if is_returning else []
    options = [*new, *desk.series_sets("value", target)]
    part = Part({"do": "known_set", "id": target}, [desk.choosing("value", "known", options)])
    return Form("known_set", desk.name(target), [part] if options else [])


def join(desk: Desk, location: str) -> Form:
    own = desk.outline.building_at[location]
    options = [
        Option({"locations": [other.group.anchor_loc]}, f"{other.letter} · {other.name}")
        for other in desk.outline.buildings.values()
        if other is not own
    ]
    part = Part({"do": "together", "locations": [location]}, [desk.choosing("locations", "building", options)])
    return Form("join", own.name, [part] if options else [])


def same_set(desk: Desk, location: str) -> Form:
    outline = desk.outline
    others = [other for other, shown in outline.set_at.items() if shown is not outline.set_at[location]]
    others.sort(key=lambda other: outline.building_at[other] is not outline.building_at[location])
    options = [Option({"locations": [other]}, outline.labels[other]) for other in others]
    part = Part({"do": "same_set", "locations": [location]}, [desk.choosing("locations", "location", options)])
    return Form("same_set", desk.places([location]), [part] if options else [])


def own_set(desk: Desk, location: str) -> Form:
    return Form("own_set", desk.places([location]), [Part({"do": "own_set", "locations": [location]})])


def alone(desk: Desk, location: str) -> Form:
    return Form("alone", desk.places([location]), [Part({"do": "alone", "location": location})])


def indoor(desk: Desk, location: str) -> Form:
    wanted = not desk.outline.set_at[location].indoor
    said = desk.words.plain("said.indoor" if wanted else "said.outdoor", places=desk.places([location]))
    return Form("indoor", said, [Part({"do": "indoor", "location": location, "value": wanted})])


def of_locations(do: str, desk: Desk, locations: Sequence[str]) -> Form:
    return Form(do, desk.places(locations), [Part({"do": do, "locations": list(locations)})])


Offer = Callable[[Desk, str], Form]
ABOUT_A_TARGET: dict[str, Offer] = {
    offer.__name__: offer for offer in (describe, redo, use_image, dismiss, withdraw, known_set)
}
ABOUT_A_LOCATION: dict[str, Offer] = {offer.__name__: offer for offer in (join, same_set, own_set, alone, indoor)}
ABOUT_LOCATIONS = ("together", "apart", "rejudge")
