"""Text that breaks no wording rule, and is as long as a model's."""

from enum import IntEnum
from random import Random

_THINGS = "wall floor lamp door shelf rug tile beam desk stove crate bench sink roof gate pipe sofa rail".split()  # noqa: SIM905
_QUALITIES = "worn pale dim oak grey bare low tall dusty brick iron dark narrow plain faded wide".split()  # noqa: SIM905
_MEAN_PHRASE = 10


class Length(IntEnum):
    """In UTF-8 bytes: means over a capable model's 45 answers to our prompts, for four episodes."""

    SET_NAME = 20
    QUOTE = 51
    BUILDING_LOOK = 72
    SET_LOOK = 86
    CONDITION_NAME = 18
    CONDITION = 84
    LIGHT = 28
    PEOPLE = 27
    OBJECT = 9
    THING = 18


class Filler:
    """The same subject gets the same words again, unless `take` differs."""

    def __init__(self, subject: str, take: int = 0) -> None:
        self._chance = Random(f"{subject} {take}")

    def phrase(self, length: int) -> str:
        words = [self._chance.choice(_THINGS)]
        while len(" ".join(words)) < length - 2:
            words.insert(0, self._chance.choice(_QUALITIES))
        return " ".join(words)

    def sentence(self, length: int) -> str:
        text = f"A {self.phrase(_MEAN_PHRASE)}"
        while (missing := length - len(text) - 3) > 1:
            text += f", {self.phrase(min(missing, _MEAN_PHRASE))}"
        return f"{text}."

    def proper_noun(self) -> str:
        return "".join(self._chance.choice("kvzrth") + self._chance.choice("aeou") for _ in range(4)).capitalize() + "n"
