"""What the story does to a set, from the model's answer to the words for each shot."""

import pytest

from tests.support import wire_faults
from tests.support.answers import change, material_of, scenery, sensible, with_states
from tests.support.short_scripts import (
    filler,
    scene,
    scenes_with,
    script,
    set_number,
    shots_with,
    states_asked,
    words_of,
)

OFFICE, SHED = "Quarry, office", "Quarry, shed"
FIRE, MENDING = "Flames take the rafters", "The joiners have made it new"


def reading(*readers, **lists):
    """A model that reports what each reader finds: `reader(material)` yields changes."""
    return with_states(
        lambda material: scenery(
            material,
            changes=[found for reader in readers for found in reader(material)],
            **{name: make(material) for name, make in lists.items()},
        )
    )


def fires(material, **fields):
    return [change(told["at"], told["n"], FIRE) | fields for told in scenes_with(material, FIRE)]


def repairs(material):
    names = [known["name"] for known in material.get("known_changes", [])] + [
        found["name"] for found in fires(material)
    ]
    return [
        change(told["at"], told["n"], MENDING, "mended", text="", ends=names) for told in scenes_with(material, MENDING)
    ]


def charred(plan):
    return [job.id for job in plan.render_jobs if job.kind == "shot" and "charred" in words_of(plan, job.id)]


@pytest.mark.parametrize("large", [True, False])
async def test_a_change_shows_from_its_shot_at_every_hour_until_it_is_undone(endpoint, plan, large):
    endpoint.answerer = reading(lambda material: fires(material, shot=2, large=large), repairs)
    episode = script(
        scene(OFFICE, "A lamp tips.", "Smoke.", text=f"{FIRE}."),
        scene(OFFICE, "Moonlight.", hour="NIGHT"),
        scene(OFFICE, text=f"{MENDING}."),
        scene(OFFICE, "Tea is poured."),
    )

    made = await plan(episode)

    assert sorted(charred(made)) == ["S1_Shot2", "S2_Shot1"]
    assert [(found.quote, found.ends) for found in made.changes] == [(FIRE, []), (MENDING, [made.changes[0].id])]


async def test_a_flashback_shows_only_the_changes_that_the_model_lists_for_it(endpoint, plan):
    def flashbacks(material):
        return [
            {"shots": shots_with(material, "Last spring"), "shows": []},
            {"shots": shots_with(material, "Yesterday"), "shows": ["burnt"]},
        ]

    endpoint.answerer = reading(fires, flashbacks=flashbacks)

    made = await plan(script(scene(OFFICE, "Calm.", text=FIRE), scene(OFFICE, "Last spring.", "Yesterday.", "Now.")))

    assert sorted(charred(made)) == ["S2_Shot2", "S2_Shot3"]


async def test_what_happens_under_a_dreams_heading_changes_nothing_whatever_the_model_says(endpoint, plan):
    endpoint.answerer = reading(fires)
    dream = scene(OFFICE, "Heat.", text=FIRE, heading="INT. OFFICE - DAY (DREAM SEQUENCE)")

    made = await plan(script(scene(OFFICE, "Calm."), dream, scene(OFFICE, "Waking.")))

    assert (made.changes, states_asked(endpoint)[0]["scenes"][1]["cutaway"]) == ([], "imagined")


@pytest.mark.parametrize(("second_quote", "shown"), [(FIRE, ["S2_Shot1"]), ("It all goes up", []), (None, [])])
async def test_a_wrong_quote_is_asked_about_once_with_its_scene_alone(endpoint, plan, second_quote, shown):
    def misquoting(material):
        quote = second_quote if "retry" in material else "The roof catches"
        return fires(material, quote=quote) if quote else []

    endpoint.answerer = reading(misquoting)

    made = await plan(script(scene(OFFICE, "Calm.", "Calmer.", text=FIRE), scene(OFFICE, "After.")))

    _, again = states_asked(endpoint)
    assert [told["text"] for told in again["scenes"]] == [FIRE]
    assert [(known["name"], known["recheck"]) for known in again["known_changes"]] == [("burnt", True)]
    assert (charred(made), made.degraded) == (shown, False)


@pytest.mark.parametrize("where", ["heading", "shot", "description"])
async def test_a_quote_may_come_from_the_heading_a_shot_or_the_locations_description(endpoint, plan, where):
    endpoint.answerer = reading(lambda material: [change(1, 1, FIRE.lower(), shot=1)])
    told = scene(OFFICE, FIRE if where == "shot" else "Ash.", heading=FIRE if where == "heading" else None)

    made = await plan(script(told, described={OFFICE: FIRE} if where == "description" else {}))

    assert (charred(made), len(states_asked(endpoint))) == (["S1_Shot1"], 1)


async def test_a_scene_longer_than_any_call_is_read_whole_and_a_change_can_name_its_shots(endpoint, plan):
    def seen_in_the_last_shot(material):
        shots = [shot for told in material["scenes"] for shot in told.get("other_shots", [])]
        return fires(material, shot=next((shot["n"] for shot in shots if shot["shows"] == "Embers."), 0))

    endpoint.answerer = reading(seen_in_the_last_shot)
    lines = [f"Truck {number} is weighed and waved on." for number in range(1200)]
    text = " ".join([*lines[:600], f"{FIRE}.", *lines[600:]])

    made = await plan(script(scene(OFFICE, "Calm.", "Embers.", text=text)), prompt_tokens=3000)

    read = " ".join(told["text"] for material in states_asked(endpoint) for told in material["scenes"])
    assert [line for line in lines if line not in read] == []
    assert max(len(str(material)) for material in states_asked(endpoint)) < 3.6 * 3000
    assert (charred(made), len(made.changes)) == (["S1_Shot2"], 1)


async def test_a_repair_undoes_a_fire_that_was_read_many_calls_before(endpoint, plan):
    endpoint.answerer = reading(fires, repairs)
    between = [scene(OFFICE, *filler(f"clerk of day {day}", 60)) for day in range(10)]
    episode = script(scene(OFFICE, text=FIRE), *between, scene(OFFICE, text=MENDING), scene(OFFICE, "Fresh paint."))

    made = await plan(episode)

    assert len(states_asked(endpoint)) >= 10
    assert len(charred(made)) == 600
    assert "S13_Shot1" not in charred(made)


async def test_a_room_burns_and_is_mended_in_episodes_that_have_no_shot_of_it(endpoint, plan):
    endpoint.answerer = reading(fires, repairs)
    texts, made, shown = [None, FIRE, None, MENDING, None], None, []

    for number, text in enumerate(texts, 1):
        office = scene(OFFICE, text=text) if text else scene(OFFICE, f"Ledger {number}.")
        made = await plan(script(office, scene("Beach", "Gulls."), number=number), follows=made)
        shown.append(charred(made))

    assert shown == [[], [], ["S1_Shot1"], [], []]


async def test_a_scene_that_two_calls_read_changes_each_set_once(endpoint, plan):
    def everyone_sees_the_shed_burn(material):
        name = f"burnt_{len(material['scenes'])}"
        return [change(set_number(material, SHED), told["n"], FIRE, name) for told in scenes_with(material, FIRE)]

    endpoint.answerer = reading(everyone_sees_the_shed_burn)
    both = scene(OFFICE, "A shout.", ("Smoke.", SHED), text=FIRE)

    made = await plan(script(scene(OFFICE, *filler("clerk", 60)), both, scene(SHED, *filler("mason", 60)), scene(SHED)))

    assert sum(bool(scenes_with(material, FIRE)) for material in states_asked(endpoint)) == 2
    assert (len(made.changes), len(charred(made))) == (1, 60)


async def test_damage_done_from_another_sets_scene_can_be_repaired_in_its_own(endpoint, plan):
    def seen_from_the_boat(material):
        return fires(material, set=set_number(material, OFFICE))

    endpoint.answerer = reading(seen_from_the_boat, repairs)
    boat = scene("Trawler", *filler("skipper", 60), text=f"Ashore, in the office: {FIRE}.")

    made = await plan(script(boat, scene(OFFICE, *filler("clerk", 60), text=MENDING), scene(OFFICE, "Fresh paint.")))

    assert sorted(charred(made)) == sorted(f"S2_Shot{n}" for n in range(1, 61))


async def test_a_change_that_the_model_tells_again_in_every_scene_is_one_change(endpoint, plan):
    endpoint.answerer = reading(fires)

    made = await plan(script(scene(OFFICE, "Smoke.", text=FIRE), scene(OFFICE, "More smoke.", text=FIRE)))

    assert [found.scene_index for found in made.changes] == [1]


async def test_a_revision_that_rewords_a_fire_keeps_the_change_and_its_images(endpoint, plan):
    endpoint.answerer = reading(lambda material: fires(material, quote=material["scenes"][0]["text"]))
    first = await plan(script(scene(OFFICE, text=f"{FIRE} slowly."), scene(OFFICE, "Ash.", "Soot.", "Cinders.")))

    revised = script(scene(OFFICE, text=f"{FIRE} at once."), scene(OFFICE, "Ash.", "Soot.", "Cinders."))
    second = await plan(revised | {"revision": 2}, first)

    assert [(found.id, found.quote) for found in second.changes] == [(first.changes[0].id, f"{FIRE} at once.")]
    assert second.images.new == 0


async def test_a_misquoted_change_does_not_hide_the_same_one_rightly_quoted(endpoint, plan):
    def too_early(material):
        return [change(1, 1, FIRE), *fires(material)] if "retry" not in material else []

    endpoint.answerer = reading(too_early)

    made = await plan(script(scene(OFFICE, "Calm."), scene(OFFICE, "Calmer.", text=FIRE), scene(OFFICE, "After.")))

    assert charred(made) == ["S3_Shot1"]


async def test_a_scene_without_shots_that_cannot_be_read_is_not_passed_over_in_silence(endpoint, plan):
    def refusing(request):
        is_refused = "rooms" in str(request["response_format"]) and scenes_with(material_of(request), FIRE)
        return wire_faults.refusal() if is_refused else sensible(request)

    endpoint.answerer = refusing

    made = await plan(script(scene(OFFICE, "Calm."), scene(OFFICE, text=FIRE), scene(OFFICE, "After.")))

    assert (made.degraded, [notice.code for notice in made.notices]) == (True, ["changes_defaulted"])


async def test_a_passing_condition_holds_for_its_own_shots_and_returns_by_its_name(endpoint, plan):
    def landscape(shot, told):
        return told["at"], told["time"], "pines_outside" if "pines" in shot["shows"] else ""

    def answer(material):
        known = [entry for entry in material.get("drawn_sets", []) if "conditions" in entry]
        return scenery(material, landscape, **({"conditions": []} if known else {}))

    endpoint.answerer = with_states(answer)
    first = await plan(script(scene("Truck", "Past the pines.", "Parked.", "Still parked."), number=1))

    second = await plan(
        script(scene("Truck", "The pines again.", "More pines.", "Last pines."), number=2), follows=first
    )

    assert ["pines" in words_of(first, shot) for shot in ("S1_Shot1", "S1_Shot2")] == [True, False]
    assert (first.changes, words_of(second, "S1_Shot1")) == ([], words_of(first, "S1_Shot1"))
