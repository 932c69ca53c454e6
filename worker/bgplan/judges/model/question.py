"""What the four questions have in common: a prompt with the items to answer, and the reading of the answer."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any, ClassVar, Generic, TypeVar

from pydantic import BaseModel, ValidationError

from bgplan.judges.model.prompts import PromptName
from bgplan.judges.model.schemas import Schema
from bgplan.planning.answers import QuestionName
from bgplan.wording import Names, TextKind, breaches, is_english

Item = TypeVar("Item")
Entry = TypeVar("Entry", bound=BaseModel)


@dataclass(frozen=True, slots=True)
class Prompt:
    """One call's worth of a question."""

    material: dict[str, Any]
    schema: Schema
    answer_tokens: int
    instructions: PromptName | None = None  # if they are not its question's


@dataclass(slots=True)
class Complaints(Generic[Item]):
    """Items in neither mapping are settled. Both kinds are asked again, but only a failed one can default."""

    failed: dict[Item, str] = field(default_factory=dict)  # the reason is logged, so it quotes nothing
    flawed: dict[Item, str] = field(default_factory=dict)


class Question(ABC, Generic[Item]):
    """Writes the prompts of one question, and keeps the usable answers."""

    question: ClassVar[QuestionName]
    in_order: ClassVar[bool] = False  # whether a prompt builds on the answers to the one before

    @abstractmethod
    def prompt(self, items: Sequence[Item], lean: bool) -> Prompt:
        """A lean prompt has the least context. It follows a refusal or an overflow that context may have caused."""

    @abstractmethod
    def read(self, items: Sequence[Item], lean: bool, answer: dict[str, Any]) -> Complaints[Item]:
        """Keep what is usable in the answer to that prompt. It may be any JSON: some servers ignore the schema."""

    @abstractmethod
    def shots_touched(self, item: Item) -> list[str]:
        """The ids of the shots that count against the limit if this item defaults."""

    def same_scene(self, one: Item, other: Item) -> bool:
        return False


def entries(answer: dict[str, Any], name: str, form: type[Entry]) -> Iterator[Entry]:
    """Those of a list that have the right form. Each is read on its own, so that a bad one costs only itself."""
    for entry in answer[name] if isinstance(answer.get(name), list) else ():
        with suppress(ValidationError):
            yield form.model_validate(entry)


def wording_flaws(names: Names, fields: Iterable[tuple[str, str, TextKind]]) -> str:
    """What to tell the model about the texts that it wrote for the image model; empty if they are fine."""
    flaws = []
    for name, text, kind in fields:
        flaws += [f"{name} has a banned {breach.rule}: {breach.words}" for breach in breaches(text, kind, names)]
        if not is_english(text):
            flaws.append(f"{name} is not in English")
    return "; ".join(dict.fromkeys(flaws))


def excerpt(text: str, length: int) -> str:
    """Both ends, since a scene's last lines often change the set."""
    if len(text) <= length:
        return text
    return f"{text[: length * 2 // 3]} … {text[len(text) - length // 3 :]}" if length else ""


def without_blanks(**fields: Any) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if value not in ("", None, [])}
