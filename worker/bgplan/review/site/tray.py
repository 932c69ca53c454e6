"""A draft as the tray lists it: each entry in words, with whatever the planner has against it."""

from collections.abc import Sequence
from dataclasses import dataclass

from bgplan.memory.library import Library
from bgplan.review.language import Words
from bgplan.review.outline import Outline, outline_of
from bgplan.review.sentences import Sentence, as_standing, sentence_of
from bgplan.review.site.drafts import Entry, Refusal, carried, correction_in
from bgplan.review.site.preview import Preview
from bgplan.review.site.records import Planned
from bgplan.story.index import Story


@dataclass(frozen=True, slots=True)
class Objection:
    field: str
    text: str


@dataclass(frozen=True, slots=True)
class Line:
    entry: Entry  # with the latest plan's ids, if it has them
    sentence: Sentence
    refusals: list[Objection]
    subjects: tuple[str, ...] = ()  # what the pages mark as corrected
    editable: str = ""  # the set or picture whose form it came from, if it has words


def lines_of(
    entries: Sequence[Entry], planned: Planned | None, library: Library, preview: Preview, words: Words
) -> list[Line]:
    """The entries are one episode's."""
    outline = planned and outline_of(Story(planned.episode), planned.latest.plan, library, words)
    lines = []
    for entry in entries:
        refusals = [objection_of(refusal, words) for refusal in preview.refusals.get(entry.key, ())]
        followed = planned and carried(entry, planned.latest, library)
        line = _line(followed, outline, refusals, words) if outline and isinstance(followed, Entry) else None
        last_said = Sentence(entry.said or words.plain("said.missing"), str(entry.correction.get("text") or ""))
        lines.append(line or Line(entry, last_said, refusals))
    return lines


def objection_of(refusal: Refusal, words: Words) -> Objection:
    if refusal.code:
        return Objection(refusal.field, words.plain(f"refusal.{refusal.code}"))
    about = next((name for name in ("text", "arrangement") if refusal.field.startswith(name)), "other")
    return Objection(refusal.field, words.plain(f"refusal.{about}", message=refusal.message))


def _line(entry: Entry, outline: Outline, refusals: list[Objection], words: Words) -> Line | None:
    if (correction := correction_in(entry, outline.plan)) is None:
        return None
    standing = as_standing(correction)
    sentence = sentence_of(standing, outline, words)
    places = [outline.set_at[location].key for location in standing.locations if location in outline.set_at]
    target = [standing.target] if standing.target and standing.do != "move" else []
    return Line(
        entry.model_copy(update={"said": sentence.text}),
        sentence,
        refusals,
        (*target, *standing.shots, *places),
        standing.target or "" if standing.do in ("describe", "arrange") else "",
    )
