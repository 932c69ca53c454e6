"""Some servers never show the schema to the model, and others enforce it, so a prompt must say what its schema does."""

import re

import pytest

from bgplan.judges.model.asking import call_for
from bgplan.judges.model.questions.states.rewording import Rewording
from bgplan.judges.model.samples import sample_calls, sample_story
from bgplan.planning.answers import Scenery
from bgplan.settings import Settings
from tests.support.answers import change, material_of, random_answerer, scenery, with_states
from tests.support.episodes import example
from tests.support.short_scripts import filler, scene, script

SETTINGS = Settings.model_construct()
REWRITES = Rewording(sample_story().names, Scenery()).prompt([("A man.", "set")], lean=False)
CALLS = {call.question: call for call in sample_calls(SETTINGS)} | {
    "rewrites": call_for("states", "", REWRITES, SETTINGS)
}


def fields_of(schema):
    """Each field at any depth, with the schemas of itself and, for a list, of its entries."""
    for name, part in schema.get("properties", {}).items():
        nested = [part]
        while "items" in nested[-1]:
            nested.append(nested[-1]["items"])
        yield name, nested
        yield from fields_of(nested[-1])


def bounds_in(text):
    return {
        (name, tuple(map(int, re.findall(r"\d+", bounds)))) for name, bounds in re.findall(r"(\w+)((?: ≤\d+)+)", text)
    }


def bounds_of(schema):
    found = (
        (name, tuple(part[bound] for part in nested for bound in ("maxItems", "maxLength") if bound in part))
        for name, nested in fields_of(schema)
    )
    return {(name, bounds) for name, bounds in found if bounds}


@pytest.mark.parametrize("question", CALLS)
def test_a_prompt_states_every_bound_of_its_schema_and_no_other(question):
    prompt, schema = CALLS[question].system, CALLS[question].schema
    starts = [prompt.index(f"\n{name} ≤") for name in schema["properties"]]

    for (name, part), start, end in zip(schema["properties"].items(), starts, [*starts[1:], None], strict=True):
        assert bounds_in(prompt[start:end]) == bounds_of({"properties": {name: part}})
    assert not re.search(r"(at most|up to|no more than) \d", prompt)


@pytest.mark.parametrize("question", CALLS)
def test_a_prompt_names_every_field_and_every_choice_of_its_schema(question):
    wanted = {
        word for name, nested in fields_of(CALLS[question].schema) for word in (name, *nested[-1].get("enum", ()))
    }

    assert wanted <= set(re.findall(r"\w+", CALLS[question].system))


def records_in(value, place="$"):
    """Each object of the material, with the name of the list that holds it."""
    if isinstance(value, dict):
        yield place, value
        for name, inner in value.items():
            yield from records_in(inner, name)
    elif isinstance(value, list):
        for inner in value:
            yield from records_in(inner, place)


async def test_a_prompt_names_each_field_that_is_sometimes_absent(endpoint, plan):
    bare = {"episode_id": "bare", "locations": [{"short_id": "L1", "label": "Shed"}]}
    await plan(
        bare | {"scenes": [{"scene_index": 1, "shots": [{"shot_index": 1, "description": "Fog.", "loc": "L1"}]}]}
    )
    dream = scene("Mill, loft", "Sacks.", heading="INT. LOFT - DREAM")
    endpoint.answerer = with_states(lambda material: scenery(material, changes=[change(1, 1, "Time passes")]))
    first = await plan(script(*[scene("Mill, loft", *filler(f"miller {n}", 60)) for n in range(3)], dream, number=1))
    endpoint.answerer = random_answerer(1)
    for number, name in enumerate(["english", "korean"], 2):
        episode = example(name) | {"continuity": {"series": "quarry", "episode": number}}
        first = await plan(episode, follows=first, max_defaulted=1)

    for question, call in CALLS.items():
        found = {}
        for request in (request for request in endpoint.calls if request["messages"][0]["content"] == call.system):
            for place, record in records_in(material_of(request)):
                found.setdefault(place, []).append(record)
        sometimes = {
            name
            for records in found.values()
            for record in records
            for name, value in record.items()
            if not isinstance(value, list) and not all(name in other for other in records)
        }
        sentence = re.search(r"These may be absent: any list, (.*?)\. ", call.system)[1]
        assert sometimes <= set(re.findall(r"`(\w+)`", sentence)), question
