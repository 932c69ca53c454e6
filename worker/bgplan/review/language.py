"""The page's language: its own words, which are in words/, and what it calls locations and conditions."""

import tomllib
from collections import Counter
from importlib.resources import files
from typing import Any, Literal

from markupsafe import Markup, escape

from bgplan.memory.record import Record
from bgplan.messages.plan import Plan, ShotJob
from bgplan.planning.sets import NORMAL, Condition
from bgplan.story.index import Story
from bgplan.wording import is_korean

Language = Literal["en", "ko"]
_LONGEST_LABEL = 120  # a label is repeated for every shot
_LONGEST_CONDITION = 40


class Words:
    def __init__(self, language: Language) -> None:
        self.language = language
        sections = tomllib.loads((files("bgplan.review") / "words" / f"{language}.toml").read_text(encoding="utf-8"))
        self.texts: dict[str, str | list[str]] = {
            f"{section}.{key}": text for section, texts in sections.items() for key, text in texts.items()
        }

    def __call__(self, key: str, **fields: Any) -> Markup:
        """A list holds the singular and the plural, between which the field `n` chooses."""
        text = self.texts[key]
        chosen = text[fields["n"] != 1] if isinstance(text, list) else text
        # Markup.format escapes the words and each field, unless the field is the output of a macro.
        return escape(chosen).format(**fields)

    def plain(self, key: str, **fields: Any) -> str:
        return self(key, **fields).unescape()


def language_of(text: str) -> Language:
    return "ko" if is_korean(text) else "en"


def script_language(story: Story) -> Language:
    texts = [shot.description for shot in story.shots.values()] or [place.label for place in story.locations.values()]
    return "ko" if 2 * sum(map(is_korean, texts)) > len(texts) else "en"


def location_labels(story: Story, plan: Plan, words: Words) -> dict[str, str]:
    """Scripts often give a building's inside and outside one label. Those get their side, or failing that their id."""
    plain = {name: _shortened(location.label, _LONGEST_LABEL) for name, location in story.locations.items()}
    members = [member for group in plan.classify.building_groups for member in group.members]
    uses = Counter(plain[member.loc_id] for member in members)
    uses_on_side = Counter((plain[member.loc_id], member.is_indoor) for member in members)
    labels = dict(plain)
    for member in members:
        if uses[label := plain[member.loc_id]] > 1:
            side = words.plain("set.indoor" if member.is_indoor else "set.outdoor")
            labels[member.loc_id] = f"{label} ({side if uses_on_side[label, member.is_indoor] == 1 else member.loc_id})"
    return labels


def condition_name(job: ShotJob, record: Record | None, words: Words) -> str:
    """Empty for the normal one. A plan that has no name for it in this language gets a plain one."""
    state = record and record.states.get(job.state)
    slug = state.condition if state else job.state.partition(f"_{job.time}_")[2]
    if slug in ("", NORMAL):
        return ""
    told = (record and record.conditions.get(job.state)) or Condition("")
    if told.after:
        return words.plain("state.props")
    name = told.korean if words.language == "ko" else told.text if slug.startswith("changed_") else slug
    if not name or language_of(name) != words.language:
        return words.plain("state.changed")
    return _shortened(" ".join(name.replace("_", " ").split()).rstrip("."), _LONGEST_CONDITION)


def _shortened(text: str, most: int) -> str:
    return text if len(text) <= most else text[:most].rstrip() + "…"
