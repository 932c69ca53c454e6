"""Reading a corrections message."""

import json

import pytest

from bgplan.failures import EpisodeFailed
from bgplan.messages.contracts import contract_problems
from bgplan.messages.corrections import REQUIRED_FIELDS, Corrections
from bgplan.messages.episode import Episode
from bgplan.messages.reading import read_message
from tests.support.episodes import generated

FIELDS = {
    "locations": ["L1", "L2"],
    "location": "L1",
    "shots": ["S1_Shot1", "S1_Shot2"],
    "shot": "S1_Shot2",
    "source": None,
    "id": "cb_l1_day_normal",
    "text": "A low attic.",
    "arrangement": {"front": [{"kind": "bed", "name": "cot"}]},
}
VALUES = {"known_set": None, "indoor": False, "time": "dusk", "use_image": "0f" * 32}


def message(*corrections, **fields):
    return {"episode_id": "e1", "based_on": "a1", "corrections": list(corrections)} | fields


def read(document):
    return read_message(json.dumps(document).encode())


def refusal(document):
    with pytest.raises(EpisodeFailed) as caught:
        read(document)
    failure = caught.value
    assert (failure.reason, failure.of_corrections, failure.episode_id) == ("invalid_episode", True, "e1")
    return [f"{error.path} {error.message}" for error in failure.errors]


@pytest.mark.parametrize("action", REQUIRED_FIELDS)
def test_the_reader_and_the_contract_want_the_same_fields(action):
    whole = {"do": action} | {name: FIELDS.get(name, VALUES.get(action)) for name in REQUIRED_FIELDS[action]}
    assert isinstance(read(message(whole)), Corrections)
    assert contract_problems("corrections", message(whole)) == []

    for name in REQUIRED_FIELDS[action]:
        lacking = message({key: value for key, value in whole.items() if key != name})
        assert refusal(lacking) == [f"$.corrections[0].{name} is required for {action}"]
        assert contract_problems("corrections", lacking)


def test_a_message_with_scenes_is_an_episode_whatever_else_it_holds():
    assert isinstance(read(generated("e1") | {"corrections": [{"do": "rejudge"}]}), Episode)


def test_it_may_be_typed_loosely():
    typed = {"do": " Time ", "shots": [" S1_Shot1"], "value": "DUSK", "note": "as in the script", "text": None}

    assert read(message(typed, schema_version="1")) == read(
        message({"do": "time", "shots": ["S1_Shot1"], "value": "dusk"})
    )


@pytest.mark.parametrize(
    ("correction", "fault"),
    [
        ({"do": "paint"}, "do must be 'together'"),
        ({"do": "together", "locations": ["L1", "L1"]}, "locations must hold at least 2 different ids"),
        ({"do": "own_set", "locations": []}, "locations is empty"),
        ({"do": "time", "shots": ["S1_Shot1"], "value": "noon"}, "value must be one of day, dusk"),
        ({"do": "indoor", "location": "L1", "value": "no"}, "value must be true or false"),
        ({"do": "known_set", "id": "set_1", "value": True}, "value must be a set's id, or null"),
        ({"do": "reference", "shot": "S1_Shot2", "source": "S1_Shot1"}, "ref_usage is required with a source"),
        ({"do": "describe", "id": "fp_l1", "text": " "}, "text is required"),
        ({"do": "describe", "id": "fp_l1", "text": "a" * 2001}, "text "),
        ({"do": "rejudge", "location": "L1"}, "location is no field of rejudge"),
    ],
)
def test_a_malformed_correction_is_named(correction, fault):
    assert refusal(message(correction))[0].startswith(f"$.corrections[0].{fault}")


@pytest.mark.parametrize(
    ("document", "fault"),
    [
        (message(), "holds 0 corrections"),
        (message(*[{"do": "rejudge"}] * 1001), "holds 1,001 corrections"),
        (message({"do": "rejudge"}, note="a" * 2**20), "the limit for corrections is 1,048,576"),
        (message({"do": "rejudge"}, note="a" * 2**23), "the limit is 8,388,608"),
        (message({"do": "rejudge"}, schema_version=2), "Upgrade bgplan"),
        (message({"do": "rejudge"}, based_on=None), "$.based_on is required"),
    ],
    ids=["none", "too many", "too long", "too long to parse", "newer", "based on nothing"],
)
def test_a_message_that_is_wrong_as_a_whole_is_refused_as_corrections(document, fault):
    assert fault in refusal(document)[0]
