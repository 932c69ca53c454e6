"""The pages' own words, which are in words/."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from typing import Any, Literal, get_args

from markupsafe import Markup, escape

from bgplan.story.index import Story
from bgplan.wording import is_korean

Language = Literal["en", "ko"]
LANGUAGES: tuple[Language, ...] = get_args(Language)


@dataclass(frozen=True, slots=True)
class Words:
    language: Language
    texts: Mapping[str, str | list[str]]  # a list holds the singular and the plural, between which `n` chooses

    def __call__(self, key: str, **fields: Any) -> Markup:
        # Markup.format escapes the words and each field, unless the field is the output of a macro.
        return escape(self._text(key, fields)).format(**fields)

    def plain(self, key: str, **fields: Any) -> str:
        return self._text(key, fields).format(**fields)

    def section(self, name: str) -> dict[str, str | list[str]]:
        return {key.partition(".")[2]: text for key, text in self.texts.items() if key.startswith(f"{name}.")}

    def few(self, names: list[str], most: int = 3) -> str:
        if len(names) <= most + 1:
            return ", ".join(names)
        return self.plain("count.others", names=", ".join(names[:most]), n=len(names) - most)

    def _text(self, key: str, fields: Mapping[str, Any]) -> str:
        text = self.texts[key]
        return text[fields["n"] != 1] if isinstance(text, list) else text


@cache
def words_in(language: Language) -> Words:
    sections = tomllib.loads((files("bgplan.review") / "words" / f"{language}.toml").read_text(encoding="utf-8"))
    return Words(language, {f"{name}.{key}": text for name, texts in sections.items() for key, text in texts.items()})


def language_of(text: str) -> Language:
    return "ko" if is_korean(text) else "en"


def script_language(story: Story) -> Language:
    texts = [shot.description for shot in story.shots.values()] or [place.label for place in story.locations.values()]
    return "ko" if 2 * sum(map(is_korean, texts)) > len(texts) else "en"
