"""A draft as the tray lists it: each entry in words, with whatever the planner has against it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from bgplan.memory.library import Library
from bgplan.review.language import Words
from bgplan.review.outline import Outline, outline_of
from bgplan.review.sentences import Sentence, as_standing, sentence_of
from bgplan.review.site.drafts import Entry, Refusal, carried, correction_in
from bgplan.review.site.preview import Preview
from bgplan.review.site.records import Planned
from bgplan.story.index import Story

_BANNED = re.compile(r"has banned wording \(.*?\): (.*)")
_RIVAL = re.compile(r"\$\.corrections\[(\d+)\]|the standing correction (\w+)|(\$\.pins)")


@dataclass(frozen=True, slots=True)
class Objection:
    field: str
    text: str


@dataclass(frozen=True, slots=True)
class Line:
    entry: Entry  # with the latest plan's ids, if it has them
    sentence: Sentence
    subjects: tuple[str, ...] = ()  # what the pages mark as corrected
    editable: str = ""  # the set or picture whose form it came from, if it has words
    refusals: Sequence[Objection] = ()


def lines_of(
    entries: Sequence[Entry], planned: Planned | None, library: Library, preview: Preview, words: Words
) -> list[Line]:
    """The entries are one episode's."""
    outline = planned and outline_of(Story(planned.episode), planned.latest.plan, library, words)
    lines = []
    for entry in entries:
        followed = planned and carried(entry, planned.latest, library)
        line = _line(followed, outline, words) if outline and isinstance(followed, Entry) else None
        last_said = Sentence(entry.said or words.plain("said.missing"), str(entry.correction.get("text") or ""))
        lines.append(line or Line(entry, last_said))
    rivals = {line.entry.key: line.sentence.text for line in lines}
    if outline and preview.refusals:
        rivals |= {standing.id: sentence_of(standing, outline, words).text for standing in outline.plan.corrections}
    return [
        replace(line, refusals=[_objection(each, rivals, words) for each in preview.refusals.get(line.entry.key, ())])
        for line in lines
    ]


def _objection(refusal: Refusal, rivals: Mapping[str, str], words: Words) -> Objection:
    """The planner writes for programmers, in English. Its commonest refusals are put into the page's words."""
    named = []
    for position, standing, pin in _RIVAL.findall(refusal.message):
        sentence = rivals.get(refusal.sent[int(position)] if position else standing, standing)
        named.append(words.plain("refusal.pin") if pin else f"“{sentence}”")
    if refusal.code:
        text = words.plain(f"refusal.{refusal.code}")
    elif banned := _BANNED.fullmatch(refusal.message):
        text = words.plain("refusal.banned", words=banned[1])
    elif named:
        text = words.plain("refusal.contradicts", rivals=", ".join(dict.fromkeys(named)))
    else:
        text = words.plain("refusal.other", message=refusal.message)
    return Objection(refusal.field, text)


def _line(entry: Entry, outline: Outline, words: Words) -> Line | None:
    if (correction := correction_in(entry, outline.plan)) is None:
        return None
    standing = as_standing(correction)
    sentence = sentence_of(standing, outline, words)
    places = [outline.set_at[location].key for location in standing.locations if location in outline.set_at]
    target = [standing.target] if standing.target and standing.do != "move" else []
    return Line(
        entry.model_copy(update={"said": sentence.text}),
        sentence,
        (*target, *standing.shots, *places),
        standing.target or "" if standing.do in ("describe", "arrange") else "",
    )
