"""The calls that the model judge would make, with none made."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from bgplan.judges.model.asking import call_for
from bgplan.judges.model.judge import Questioner
from bgplan.judges.model.question import Item, Question
from bgplan.judges.model.questions.states.material import usual_answer_tokens
from bgplan.judges.protocol import Failure, Verdict
from bgplan.judges.rules import RulesJudge
from bgplan.planning.answers import STAGE_OF, KnownSets, Place, QuestionName
from bgplan.settings import Settings
from bgplan.story.index import Story

# Means over a capable model's answers to four episodes.
_FOR_A_LOCATION, _FOR_A_CONNECTED_LOCATION, _FOR_A_SHOT = 21, 16, 28


@dataclass(frozen=True, slots=True)
class Estimate:
    question: QuestionName
    input_tokens: int
    output_tokens: int


class EstimatingJudge(Questioner):
    """How states are cut into calls depends on the answer about sets, for which the rules judge stands in."""

    def __init__(self, story: Story, settings: Settings) -> None:
        super().__init__(story, settings)
        self.calls: list[Estimate] = []

    async def sets(self, locations: Sequence[str], known: KnownSets) -> Verdict[dict[str, Place]]:
        await super().sets(locations, known)
        return await RulesJudge(self.story).sets(locations, known)

    async def settle(self, form: Question[Item], pieces: Sequence[Sequence[Item]]) -> dict[Item, Failure]:
        for items in pieces:
            prompt = form.prompt(items, lean=False)
            call = call_for(form.question, self.settings.model_for(STAGE_OF[form.question]), prompt, self.settings)
            self.calls.append(
                Estimate(form.question, call.input_tokens, _output(form.question, prompt.material, len(items)))
            )
        return {}


def _output(question: QuestionName, material: dict[str, Any], items: int) -> int:
    match question:
        case "states":
            return usual_answer_tokens(material)
        case "connections":
            return _FOR_A_CONNECTED_LOCATION * len({n for scene in material["scenes"] for n in scene.get("at", ())})
        case _:
            return items * (_FOR_A_LOCATION if question == "sets" else _FOR_A_SHOT)
