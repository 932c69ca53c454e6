"""Which set a shot is in, at what hour, and which side it faces."""

import pytest

from tests.support.answers import as_scripted, room, scenery, sets_in, shots_in, thing, with_states
from tests.support.short_scripts import filler, job_of, scene, script, set_number, shots_with, states_asked

OFFICE, SHED, BOAT = "Quarry, office", "Quarry, shed", "Trawler, wheelhouse"


def arrangement_behind(plan, shot):
    return next(entry.arrangement for entry in plan.sets if entry.id == job_of(plan, shot).set_id)


def far_end_in(label):
    def state_of(material):
        return lambda shot, told: (
            (set_number(material, label), told["time"], "") if "answers" in shot["shows"] else as_scripted(shot, told)
        )

    return state_of


async def test_shots_take_the_sides_that_the_model_gives_and_a_reverse_gets_its_own_background(endpoint, plan):
    endpoint.answerer = with_states(
        lambda material: scenery(material, side_of=lambda shot, _: shot["shows"].split()[0])
    )

    made = await plan(script(scene(OFFICE, "front one", "back one", "back two", "open one")))

    assert [job_of(made, f"S1_Shot{n}").side for n in (1, 2, 3, 4)] == ["front", "back", "back", None]
    assert sorted(entry.side for entry in made.plan.chain_bg_groups) == ["back", "front"]


async def test_a_vehicle_has_no_arrangement_and_so_no_sides(endpoint, plan):
    endpoint.answerer = with_states(
        lambda material: scenery(material, side_of=lambda *_: "back", rooms=[room(1, size="none")])
    )

    made = await plan(script(scene("Truck", *filler("driver", 3))))

    assert (made.sets[0].arrangement, job_of(made, "S1_Shot1").side, len(states_asked(endpoint))) == (None, None, 1)


async def test_doors_lead_to_sets_of_other_calls_and_a_bad_thing_costs_only_itself(endpoint, plan):
    def with_doors(material):
        doors = [thing("door", "red door", set_number(material, SHED)), thing("door", "lost door", 99)]
        things = [*doors, thing("throne", "throne"), thing("table", "desk", 1), thing("door", "spare door")]
        return scenery(material, rooms=[room(entry["n"], front=things) for entry in material["rooms"]])

    endpoint.answerer = with_states(with_doors)

    made = await plan(script(scene(OFFICE, *filler("clerk", 60)), scene(SHED, *filler("mason", 60))))

    assert len(states_asked(endpoint)) == 2
    assert [(found.name, found.to) for found in arrangement_behind(made, "S1_Shot1").front] == [
        ("red door", job_of(made, "S2_Shot1").set_id),
        ("desk", None),
        ("spare door", None),
    ]


async def test_a_busy_set_is_arranged_once_and_its_later_calls_are_shown_its_sides(endpoint, plan):
    endpoint.answerer = with_states(lambda material: scenery(material, side_of=lambda *_: "left"))

    made = await plan(script(*(scene(OFFICE, *filler(f"clerk of day {day}", 50)) for day in range(5))))

    first, *later = states_asked(endpoint)
    assert (first["rooms"], len(later) > 1) == ([{"n": 1}], True)
    for material in later:
        (drawn,) = material["drawn_sets"]
        assert (drawn["look"], drawn["sides"]["left"]) == (made.sets[0].look, "tool rack")
        assert not {"rooms", "sets", "buildings"} & material.keys()
    assert {job.side for job in made.render_jobs if job.kind == "shot"} == {"left"}


async def test_sides_given_without_their_room_are_asked_for_again_with_it(endpoint, plan):
    def forgetful(material):
        if "retry" in material:
            return scenery(material, side_of=lambda *_: "right")
        return scenery(material, side_of=lambda *_: "back", rooms=[])

    endpoint.answerer = with_states(forgetful)

    made = await plan(script(scene(OFFICE, *filler("clerk", 3))))

    assert (job_of(made, "S1_Shot1").side, made.degraded) == ("right", False)


async def test_the_far_end_of_a_call_is_in_its_own_set_and_faces_the_thing_that_the_model_names(endpoint, plan):
    def intercut(material):
        backdrops = [{"shot": n, "thing": "the rack of tools"} for n in shots_with(material, "answers")]
        return scenery(material, far_end_in(BOAT)(material), lambda *_: "front", backdrops=backdrops)

    endpoint.answerer = with_states(intercut)
    call = scene(OFFICE, *filler("clerk", 60), "The skipper answers.")

    made = await plan(script(scene(BOAT, *filler("skipper", 60)), call))

    far_end = job_of(made, "S2_Shot61")
    assert len(states_asked(endpoint)) == 2
    assert (far_end.set_id, far_end.side, len(made.sets)) == (job_of(made, "S1_Shot1").set_id, "left", 2)


@pytest.mark.parametrize(
    "call",
    [
        scene(OFFICE, "The skipper answers.", heading="INT. OFFICE - DAY - RADIO CALL WITH THE TRAWLER"),
        scene(OFFICE, "In the wheelhouse, the skipper answers."),
    ],
    ids=["heading", "shot"],
)
async def test_a_set_of_an_earlier_episode_is_offered_when_the_scene_names_it(endpoint, plan, call):
    huts = (scene(f"Hut {number}", f"Goat {number}.") for number in range(40))
    first = await plan(script(scene(BOAT, "Spray."), *huts, number=1))
    endpoint.answerer = with_states(lambda material: scenery(material, far_end_in(BOAT)(material)))

    second = await plan(script(call, number=2), follows=first)

    assert job_of(second, "S1_Shot1").set_id == job_of(first, "S1_Shot1").set_id
    assert len(sets_in(states_asked(endpoint)[-1])) < 10


async def test_a_new_set_that_two_calls_find_is_one_set_and_all_its_shots_face_the_same_things(endpoint, plan):
    def with_a_phone_box(material):
        side = "back" if shots_with(material, "clerk") else "right"
        box = {"n": 50, "name": "phone box", "label": "Phone box", "indoor": True, "building": 0, "look": "Red iron."}
        empty = {name: [] for name in ("front", "right", "back", "left")}
        rooms = [room(1), room(50, **empty | {side: [thing("hung", "coin telephone")]})]
        state_of = lambda shot, told: (50 if "answers" in shot["shows"] else 1, told["time"], "")  # noqa: E731
        return scenery(material, state_of, lambda *_: side, more_sets=[box], rooms=rooms)

    endpoint.answerer = with_states(with_a_phone_box)
    office = scene(OFFICE, "A boy answers.", "He answers again.", *filler("clerk", 60))

    made = await plan(script(office, scene(BOAT, "The boy answers.", *filler("skipper", 60))))

    jobs = [job_of(made, shot) for shot in ("S1_Shot1", "S2_Shot1")]
    assert (len(made.sets), len({(job.set_id, job.side) for job in jobs})) == (3, 1)
    assert [found.name for found in arrangement_behind(made, "S2_Shot1").at(jobs[1].side)] == ["coin telephone"]


async def test_the_model_is_told_which_times_are_guesses_and_its_own_reading_holds(endpoint, plan):
    def by_the_text(shot, told):
        return told["at"], "dawn" if told.get("guess") else told["time"], ""

    endpoint.answerer = with_states(lambda material: scenery(material, by_the_text))
    vague = scene(OFFICE, "Grey windows.", heading="INT. OFFICE - WHEN THE BIRDS BEGIN")

    made = await plan(script(scene(OFFICE, "A lamp.", hour="NIGHT"), vague))

    assert [told["heading"] for _, told in shots_in(states_asked(endpoint)[0])][1] == vague["heading"]
    assert [job_of(made, shot).time for shot in ("S1_Shot1", "S2_Shot1")] == ["night", "dawn"]
