"""Corrections and pins in plain words, with the names that the page gives their subjects."""

from collections.abc import Iterator
from dataclasses import dataclass

from bgplan.messages.arrangement import PASSAGES
from bgplan.messages.corrections import Correction, StandingCorrection
from bgplan.messages.episode import Pins
from bgplan.review.language import Words
from bgplan.review.naming import set_titles, shot_name
from bgplan.review.outline import Outline
from bgplan.story.ids import SetId


@dataclass(frozen=True, slots=True)
class Sentence:
    text: str
    quote: str = ""  # the words that the correction gives, or those of the change that it dismisses
    image: str = ""  # the fingerprint of the picture that it gives


def as_standing(correction: Correction) -> StandingCorrection:
    return StandingCorrection(
        id="",
        locations=[*correction.locations, *filter(None, [correction.location])],
        shots=[*correction.shots, *filter(None, [correction.shot])],
        target=correction.id,
        arrangement=correction.arrangement,
        **correction.model_dump(include={"do", "source", "ref_usage", "value", "text"}),
    )


def pins_as_corrections(pins: Pins) -> Iterator[StandingCorrection]:
    for do, groups in (("together", pins.together), ("apart", pins.apart)):
        yield from (StandingCorrection(id="", do=do, locations=list(locations)) for locations in groups)
    yield from (StandingCorrection(id="", do="same_state", shots=list(shots)) for shots in pins.same_state)
    for pin in pins.references:
        yield StandingCorrection(id="", do="reference", shots=[pin.shot], source=pin.source, ref_usage=pin.ref_usage)


def sentence_of(correction: StandingCorrection, outline: Outline, words: Words) -> Sentence:
    do, value = correction.do, correction.value
    if do == "withdraw":
        standing = (*outline.plan.corrections, *outline.plan.dormant_corrections)
        ended = next((sentence_of(each, outline, words) for each in standing if each.id == correction.target), None)
        what = ended.text if ended else words.plain("said.missing")
        return Sentence(words.plain("said.withdraw", what=what), ended.quote if ended else "")
    key = _wording(correction, outline)
    places = [outline.labels.get(location, location) for location in correction.locations]
    missing, target = words.plain("said.missing"), correction.target or ""
    # Once two sets are matched, the episode has one name for both.
    matched = (known for name, known in outline.library.sets.items() if name in (target, value))
    first_titles = set_titles(matched, words) if do == "known_set" else {}
    text = words.plain(
        f"said.{key}" if f"said.{key}" in words.texts else "said.unknown",
        places=words.few(places) or missing,
        shots=words.few([shot_name(shot) for shot in correction.shots], 5) or missing,
        name=first_titles.get(SetId(target)) or subject_name(target, outline, words),
        known=first_titles.get(SetId(str(value)), missing),
        time=words.texts.get(f"time.{value}"),
        side=words.texts.get(f"side.{value or 'open'}"),
        source=shot_name(correction.source or ""),
        usage=words.texts.get(f"usage.{correction.ref_usage}"),
        do=do,
    )
    return Sentence(text, _quote(correction, outline), str(value) if do == "use_image" else "")


def subject_name(name: str, outline: Outline, words: Words) -> str:
    """Of a set, a render job or a change."""
    if backdrop := outline.backgrounds.get(name):
        side = [words.plain(f"side.{backdrop.side}")] if backdrop.side else []
        return f"{outline.titles[backdrop.set_key]} ({', '.join([backdrop.name, *side])})"
    if building := outline.floor_plans.get(name):
        return words.plain("said.floor_plan", building=building.name)
    if name in outline.shots:
        return shot_name(name)
    changes = (*outline.plan.changes, *outline.plan.earlier_changes)
    place = next((change.set_id for change in changes if change.id == name), name)
    return outline.titles.get(place) or words.plain("said.missing")


def _wording(correction: StandingCorrection, outline: Outline) -> str:
    """A key of [said]."""
    target = correction.target
    variants = {
        "indoor": ("outdoor", not correction.value),
        "known_set": ("new_set", not correction.value),
        "reference": ("no_reference", not correction.source),
        "describe": ("describe_set", target in outline.titles),
        "rejudge": ("rejudge_all", not correction.locations),
        "dismiss": ("dismissed", all(change.id != target for change in outline.plan.changes)),
    }
    variant, applies = variants.get(correction.do, ("", False))
    return variant if applies else correction.do


def _quote(correction: StandingCorrection, outline: Outline) -> str:
    if correction.arrangement:
        return ", ".join(thing.name for thing in correction.arrangement.things if thing.kind not in PASSAGES)
    changes = (*outline.plan.changes, *outline.plan.earlier_changes)
    return next((change.quote for change in changes if change.id == correction.target), correction.text)
