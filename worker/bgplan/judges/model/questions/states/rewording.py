"""Asks again for the texts that break a wording ban, and for nothing else, so that no judgement moves."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from pydantic import BaseModel

from bgplan.hashing import digest
from bgplan.judges.model import schemas
from bgplan.judges.model.batching import batches
from bgplan.judges.model.question import Complaints, Prompt, Question, entries, excerpt, wording_flaws
from bgplan.messages.arrangement import SPOTS, Arrangement
from bgplan.planning.answers import Scenery
from bgplan.story.states import Condition
from bgplan.wording import Names, TextKind

Text = tuple[str, TextKind]
_MOST_ASKED, _LONGEST_TEXT = 24, 600
SCHEMA = schemas.record(rewrites=schemas.records(_MOST_ASKED, n=schemas.INTEGER, text=schemas.text(300)))


class _Entry(BaseModel):
    n: int
    text: str


class Rewording(Question[Text]):
    question = "states"

    def __init__(self, names: Names, scenery: Scenery) -> None:
        self._names, self._scenery = names, scenery
        self._better: dict[Text, str] = {}

    def pieces(self) -> list[list[Text]]:
        texts: set[Text] = set()

        def note(text: str, kind: TextKind) -> str:
            texts.add((text, kind))
            return text

        _reworded(self._scenery, note)
        flawed = sorted(text for text in texts if text[0] and self._flaws(*text))
        return batches(flawed, [1] * len(flawed), [(0, digest(text)) for text, _ in flawed], _MOST_ASKED)

    def shots_touched(self, item: Text) -> list[str]:
        return []

    def prompt(self, items: Sequence[Text], lean: bool) -> Prompt:
        rewrites = [
            {"n": n, "text": excerpt(text, _LONGEST_TEXT), "flaw": excerpt(self._flaws(text, kind), _LONGEST_TEXT)}
            for n, (text, kind) in enumerate(items, 1)
        ]
        return Prompt({"rewrites": rewrites}, SCHEMA, answer_tokens=200 + 100 * len(items), instructions="rewrites")

    def read(self, items: Sequence[Text], lean: bool, answer: dict[str, Any]) -> Complaints[Text]:
        given = {entry.n: entry.text.strip() for entry in entries(answer, "rewrites", _Entry)}
        complaints = Complaints[Text]()
        for n, item in enumerate(items, 1):
            if not (text := given.get(n)):
                complaints.failed[item] = "a rewrite is missing or has the wrong form"
            elif flaws := self._flaws(text, item[1]):
                complaints.flawed[item] = flaws
            else:
                self._better[item] = text
        return complaints

    def result(self) -> Scenery:
        return _reworded(self._scenery, lambda text, kind: self._better.get((text, kind), text))

    def _flaws(self, text: str, kind: TextKind) -> str:
        return wording_flaws(self._names, [("text", text, kind)])


def _reworded(scenery: Scenery, reword: Callable[[str, TextKind], str]) -> Scenery:
    """Every text that is meant for the image model goes through `reword`."""

    def condition(given: Condition | None) -> Condition | None:
        return given and replace(given, text=reword(given.text, "set"))

    def room(given: Arrangement) -> Arrangement:
        things: dict[str, Any] = {
            spot: tuple(thing.model_copy(update={"name": reword(thing.name, "keep")}) for thing in given.at(spot))
            for spot in SPOTS
        }
        return given.model_copy(update=things)

    return replace(
        scenery,
        building_looks={name: reword(look, "set") for name, look in scenery.building_looks.items()},
        new_sets={name: replace(new, name=reword(new.name, "set")) for name, new in scenery.new_sets.items()},
        looks={name: reword(look, "set") for name, look in scenery.looks.items()},
        arrangements={name: room(given) for name, given in scenery.arrangements.items()},
        stagings={
            shot: replace(staging, light=reword(staging.light, "set"), passing=condition(staging.passing))
            for shot, staging in scenery.stagings.items()
        },
        changes=tuple(replace(change, condition=condition(change.condition)) for change in scenery.changes),
    )
