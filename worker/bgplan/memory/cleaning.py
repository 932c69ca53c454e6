"""Takes banned wording out of fresh answers. The model judge has asked again by then; this is what was left."""

from collections.abc import Callable
from dataclasses import replace

from bgplan.messages.arrangement import LONGEST_THING_NAME, PASSAGES, Arrangement, Thing
from bgplan.planning.ids import NORMAL, condition_slug
from bgplan.planning.links import one_line
from bgplan.story.states import Condition, View
from bgplan.wording import Names, TextKind, is_english, is_korean, scrub

_MOST_OBJECTS = 3

Report = Callable[[str], None]  # is told each field that lost some words


def clean_name(name: str, indoor: bool, names: Names, report: Report) -> str:
    clean = _clean(name.replace("_", " "), "set", names, report, "the set's name").rstrip(".")
    return clean if clean and is_english(clean) else "room" if indoor else "outdoor area"


def clean_sentences(text: str, field: str, names: Names, report: Report) -> str:
    clean = _clean(text, "set", names, report, field)
    return clean[:1].upper() + clean[1:]


def clean_view(view: View, names: Names, report: Report) -> View:
    """People whom the words don't fit are still to be ignored."""
    people = one_line(view.people).rstrip(".")
    told = f"Ignore {people}."
    if people and not (is_english(people) and _clean(told, "ignore", names, report, "ignore_elements") == told):
        people = View().people
    things = (_clean(thing, "keep", names, report, "keep_elements") for thing in view.objects if is_english(thing))
    return replace(view, people=people, objects=tuple(filter(None, (t.rstrip(".") for t in things)))[:_MOST_OBJECTS])


def clean_condition(condition: Condition, names: Names, report: Report) -> Condition | None:
    """With no words left, its name says what there is to see. With no name either, nothing does."""
    name = condition_slug(condition.name, names)
    text = clean_sentences(condition.text, "a condition", names, report)
    if not text and (name == NORMAL or name.startswith("changed_")):
        return None
    korean = scrub(one_line(condition.korean), "note", names) if is_korean(condition.korean) else ""
    text = text or f"Its condition: {name.replace('_', ' ')}."
    return replace(condition, text=text, name="changed" if name == NORMAL else name, korean=korean)


def clean_arrangement(arrangement: Arrangement, names: Names, report: Report) -> Arrangement:
    """A thing that has lost its name goes, unless it is a way through."""

    def cleaned(thing: Thing) -> Thing | None:
        name = _clean(thing.name, "keep", names, report, "a thing's name").rstrip(".")
        if not (name and is_english(name) and name.isprintable() and len(name) <= LONGEST_THING_NAME):
            name = thing.kind if thing.kind in (*PASSAGES, "window") else ""
        return thing.model_copy(update={"name": name}) if name else None

    return arrangement.with_each(cleaned)


def _clean(text: str, kind: TextKind, names: Names, report: Report, field: str) -> str:
    given = one_line(text)
    clean = scrub(given, kind, names)
    if clean != given:
        report(field)
    return clean
