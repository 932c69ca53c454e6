"""The questions show short lists of the known sets, however many there are."""

import json
from dataclasses import replace
from functools import cache

import pytest

from bgplan.judges.model.questions.sets import sets_question
from bgplan.judges.model.questions.states.question import States
from bgplan.judges.model.questions.states.sites import sites_of
from bgplan.judges.model.questions.states.tasks import runs_of
from bgplan.messages.episode import Episode
from bgplan.messages.limits import MAX_SETS
from bgplan.planning.answers import Brief, KnownSets
from bgplan.story.index import Story
from bgplan.story.sets import Design, Label, Set
from tests.support.short_scripts import scene, script

ORGAN = "A pipe organ above rows of pews."
STORY = Story(
    Episode.model_validate(
        script(scene("The old place", "She rings the lighthouse."), described={"The old place": ORGAN})
    )
)


@cache
def library_of(count):
    """The two oldest sets are the ones that matter, and all are in one building."""
    told = [
        ("Chapel", ORGAN),
        ("Lighthouse", "A lamp."),
        *((f"Hut {n:05}", f"Straw, bale {n:05}.") for n in range(count - 2)),
    ]
    return {
        f"set_{n:05}": Set(f"set_{n:05}", "room", "building_1", Design(True), (Label(label, label, description),))
        for n, (label, description) in enumerate(told)
    }


def about_sets(sets):
    return sets_question(STORY, ["L1"], KnownSets(sets)).prompt(["L1"], lean=False).material


def about_states(sets):
    brief = Brief(KnownSets(sets, main_sets={"L1": "set_00000"}), ("L1",))
    [[tasks]] = runs_of(STORY, brief, prompt_tokens=60_000)
    return States(sites_of(STORY, brief)).prompt(tasks, lean=False).material


@pytest.mark.parametrize(("material_for", "wanted"), [(about_sets, "Chapel"), (about_states, "Lighthouse")])
def test_the_largest_library_costs_no_more_tokens_than_a_small_one_and_its_oldest_set_is_found(material_for, wanted):
    small, large = (json.dumps(material_for(library_of(count))) for count in (100, MAX_SETS))

    assert wanted in large
    assert len(large) <= len(small)


def test_a_set_that_has_had_the_very_label_is_listed_although_other_descriptions_are_closer():
    sets = dict(library_of(100))
    sets["set_00002"] = replace(sets["set_00002"], labels=(Label("old", "The Old Place", "Dust sheets."),))
    for name in list(sets)[3:12]:
        sets[name] = replace(sets[name], labels=(Label(name, "The old place next door", ORGAN),))

    assert "Dust sheets." in json.dumps(about_sets(sets))
