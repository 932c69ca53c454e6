import pytest

from bgplan.failures import AttemptFailed, EpisodeFailed, Outage
from bgplan.messages.episode import Episode
from bgplan.planning.checks import plan_problems
from tests.support import wire_faults
from tests.support.answers import (
    change,
    material_of,
    question_of,
    random_answerer,
    scenery,
    sensible,
    shots_in,
    with_states,
)
from tests.support.episodes import example, generated
from tests.support.plans import groups_in, references_in, states_in, subjects_of


def calls_about(endpoint, question):
    return [call for call in endpoint.calls if question_of(call) == question]


def spoiling_page_two(fields, times):
    """Spoils the view of the shot that shows page 2, for the first few attempts."""

    def answer(request):
        good, material = sensible(request), material_of(request)
        if question_of(request) == "shots" and material.get("retry", {}).get("attempt", 1) <= times:
            spoilt = [shot["n"] for shot, _ in shots_in(material) if "page 2 " in shot["shows"]]
            good["shots"] = [view | fields if view["n"] in spoilt else view for view in good["shots"]]
        return good

    return answer


def spoiling_states(spoil, times=1):
    def answer(request):
        good = sensible(request)
        if question_of(request) == "states" and material_of(request).get("retry", {}).get("attempt", 1) <= times:
            spoil(good)
        return good

    return answer


def unless_it_holds(word, fault):
    return lambda request: fault if word in request["messages"][-1]["content"] else sensible(request)


async def test_a_failing_item_alone_is_asked_again(endpoint, plan):
    endpoint.answerer = spoiling_page_two({"size": "huge"}, times=1)

    made = await plan(generated("e1", shots=12))

    first, second = (material_of(call) for call in calls_about(endpoint, "shots"))
    assert (len(shots_in(first)), len(shots_in(second))) == (12, 1)
    assert "wrong form" in second["retry"]["problems"][0]
    assert (made.degraded, made.notices) == (False, [])


async def test_after_two_more_tries_it_takes_its_default(endpoint, plan):
    endpoint.answerer = spoiling_page_two({"size": "huge"}, times=9)

    made = await plan(generated("e1", shots=10))

    assert len(calls_about(endpoint, "shots")) == 3
    assert references_in(made)["S1_Shot2"] == ("S1_Shot1", "exact_background")
    assert (made.degraded, subjects_of(made, "references_defaulted")) == (True, [["S1_Shot2"]])


async def test_defaults_past_the_limit_fail_the_episode(endpoint, plan):
    endpoint.answerer = spoiling_page_two({"size": "huge"}, times=9)

    with pytest.raises(EpisodeFailed, match="1 of 9 shots") as failure:
        await plan(generated("e1", shots=9))

    assert (failure.value.reason, failure.value.stage) == ("model_output_invalid", "dependency")


async def test_banned_wording_that_survives_asking_again_is_removed_and_is_no_default(endpoint, plan):
    endpoint.answerer = spoiling_page_two({"size": "wide", "objects": ["ledger", "a man asleep at the desk"]}, times=9)

    episode = generated("e1")
    episode["scenes"][0]["shots"].append({"shot_index": 3, "description": "The clerk yawns."})

    made = await plan(episode, max_defaulted=0)

    assert len(calls_about(endpoint, "shots")) == 3
    kept = made.dependency.dependencies[2].location_refs[0].keep_elements
    assert [element.label for element in kept] == ["A long room with a bench", "ledger"]
    assert (made.degraded, subjects_of(made, "wording_removed")) == (False, [["S1_Shot2"]])


async def test_a_flawed_answer_is_kept_when_asking_again_fails(endpoint, plan):
    flawed = spoiling_page_two({"zoom_of": 1, "people": "L01"}, times=1)
    endpoint.answerer = lambda request: "Sorry." if "retry" in material_of(request) else flawed(request)

    made = await plan(generated("e1"), max_defaulted=0)

    assert references_in(made)["S1_Shot2"] == ("S1_Shot1", "zoom_in_detail")


async def test_a_misquoted_link_is_asked_again_with_its_own_scenes_alone(endpoint, plan):
    def answer(request):
        if question_of(request) != "connections":
            return sensible(request)
        quote = "steps through the door" if "retry" in material_of(request) else "goes next door"
        return {
            "buildings": [],
            "names": [],
            "links": [{"a": 3, "b": 4, "via": "door", "quote": quote, "in_view": False}],
        }

    endpoint.answerer = answer

    made = await plan(generated("e1", shots=16, locations=8))

    again = material_of(calls_about(endpoint, "connections")[1])
    assert [scene["scene"] for scene in again["scenes"]] == [2, 3, 4]
    assert ["L03", "L04"] in groups_in(made)
    assert subjects_of(made, "link_rejected") == []


@pytest.mark.parametrize("reply", ["Happy to help! What shall we plan?", {"answer": "yes"}], ids=["chat", "other JSON"])
async def test_a_model_that_ignores_the_schema_gives_model_output_invalid(endpoint, plan, reply):
    endpoint.answerer = lambda _: reply

    with pytest.raises(EpisodeFailed) as failure:
        await plan(example("english"))

    assert failure.value.reason == "model_output_invalid"


@pytest.mark.parametrize("fault", [wire_faults.endless_whitespace(), wire_faults.context_overflow()])
async def test_what_does_not_fit_is_asked_in_smaller_pieces(endpoint, plan, fault):
    def answer(request):
        good = sensible(request)
        material = material_of(request)
        size = len(material.get("scenes") or material.get("locations", []))
        return fault if size > 3 else good

    episode = generated("e1", shots=16, locations=4)
    whole = await plan(episode)
    endpoint.answerer = answer

    pieced = await plan(episode)

    assert (pieced.render_jobs, pieced.degraded) == (whole.render_jobs, False)


@pytest.mark.parametrize("fault", [wire_faults.refusal(), wire_faults.azure_filtered()])
async def test_a_refusal_is_narrowed_to_its_scene(endpoint, plan, fault):
    episode = generated("e1", shots=24)
    episode["scenes"][4]["text"] += " Carnage."
    episode["scenes"][4]["shots"][0]["description"] += " Carnage."
    endpoint.answerer = unless_it_holds("Carnage", fault)

    made = await plan(episode)

    assert {notice.code: notice.subjects for notice in made.notices} == {
        "connections_defaulted": ["L02"],
        "changes_defaulted": ["L02"],
        "states_defaulted": ["L02"],
        "references_defaulted": ["S5_Shot1"],
    }
    assert groups_in(made) == [["L01", "L02", "L03"]]


async def test_refusals_past_the_limit_give_model_refused(endpoint, plan):
    endpoint.answerer = lambda _: wire_faults.refusal()

    with pytest.raises(EpisodeFailed) as failure:
        await plan(generated("e1"))

    assert failure.value.reason == "model_refused"


@pytest.mark.parametrize("seed", range(8))
async def test_any_schema_valid_answers_give_a_valid_plan_or_a_dead_letter(endpoint, plan, seed):
    episode = example(["korean", "english"][seed % 2])
    endpoint.answerer = random_answerer(seed)

    made = await plan(episode, max_defaulted=1)

    assert plan_problems(Episode.model_validate(episode), made.model_dump(mode="json")) == []
    if made.degraded:
        with pytest.raises(EpisodeFailed, match="model_output_invalid"):
            await plan(episode, max_defaulted=0)


async def test_contradictory_pins_cost_no_call(endpoint, plan):
    pins = {"together": [["L01", "L02"]], "apart": [["L01", "L02"]]}

    with pytest.raises(EpisodeFailed, match=r"invalid_episode: \$\.pins\.apart\[0\]"):
        await plan(generated("e1") | {"pins": pins})

    assert endpoint.requests == []


@pytest.mark.parametrize(
    ("spoil", "shots", "problem"),
    [
        (lambda answer: answer["sets"].pop(0), 0, "a set has no look"),
        (lambda answer: answer["rooms"][0].update(size="vast"), 2, "a room's entry is missing"),
        (lambda answer: answer["states"][0].update(condition="foggy"), 2, "condition is not listed"),
        (lambda answer: answer.pop("changes"), 0, "lacks its list of changes"),
        (lambda answer: answer["shots"][0].update(state=99), 1, "state is not listed"),
        (lambda answer: answer["shots"].pop(0), 1, "entry is missing"),
    ],
)
async def test_only_what_is_missing_from_an_answer_about_states_is_asked_again(endpoint, plan, spoil, shots, problem):
    clean = await plan(generated("e1"))
    endpoint.answerer = spoiling_states(spoil)

    made = await plan(generated("e1"))

    again = material_of(calls_about(endpoint, "states")[-1])
    assert (len(shots_in(again)), len(calls_about(endpoint, "states"))) == (shots, 3)
    assert problem in again["retry"]["problems"][0]
    assert (made.render_jobs, made.plan, made.notices) == (clean.render_jobs, clean.plan, [])


@pytest.mark.parametrize(
    ("spoil", "flaw"),
    [
        (lambda answer: answer["sets"][0].update(look="A woman sweeps the long room."), "banned person"),
        (lambda answer: answer["sets"][0].update(look="Длинная комната."), "not in English"),
        (lambda answer: answer["buildings"][0].update(look="Brick, as at L01."), "banned entity_id"),
        (lambda answer: answer["states"][0].update(light="Sun on the clerk's face."), "banned person"),
        (lambda answer: answer["rooms"][0]["front"][0].update(name="sleeping man"), "banned person"),
        (
            lambda answer: answer["changes"].append(change(1, 1, "A clerk steps", shot=1, text="A man lies dead.")),
            "person",
        ),
    ],
)
async def test_a_badly_worded_text_is_sent_back_alone_and_its_rewrite_is_used(endpoint, plan, spoil, flaw):
    def answer(material):
        good = scenery(material)
        if "scenes" in material:
            spoil(good)
        return good

    endpoint.answerer = with_states(answer)

    made = await plan(generated("e1"))

    _, again = (material_of(call) for call in calls_about(endpoint, "states"))
    assert (list(again), [flaw in text["flaw"] for text in again["rewrites"]]) == (["rewrites"], [True])
    assert any("Bare boards" in background.description for background in made.plan.chain_bg_groups)
    assert not subjects_of(made, "wording_removed")


async def test_a_shot_whose_state_is_never_listed_shows_its_locations_set_with_a_notice(endpoint, plan):
    endpoint.answerer = spoiling_states(lambda answer: answer["shots"][0].update(state=99), times=9)

    made = await plan(generated("e1"))

    assert (states_in(made)["S1_Shot1"], subjects_of(made, "state_guessed")) == ("l01_day_normal", [["S1_Shot1"]])


async def test_the_deadline_spends_an_attempt_only_if_the_provider_answers(endpoint, plan):
    endpoint.answerer = lambda _: wire_faults.hang()
    with pytest.raises(AttemptFailed, match="BGPLAN_EPISODE_SECONDS"):
        await plan(generated("e1"), episode_seconds=0.2)

    endpoint.outage = wire_faults.hang()
    with pytest.raises(Outage):
        await plan(generated("e1"), episode_seconds=0.2, call_seconds=0.5)


async def test_a_firewall_that_blocks_one_script_costs_that_episode_an_attempt_and_pauses_nobody(endpoint, plan):
    endpoint.answerer = lambda _: wire_faults.html(403)
    with pytest.raises(AttemptFailed):
        await plan(generated("e1"))

    endpoint.outage = wire_faults.html(403)
    with pytest.raises(Outage):
        await plan(generated("e1"))


@pytest.mark.parametrize("complaint", ["'maxItems' is not permitted.", "no grammar can be built for max_length"])
async def test_a_gateway_that_rejects_bounds_gets_schemas_without_them(endpoint, plan, complaint):
    def answer(request):
        bounded = "maxLength" in str(request["response_format"])
        return wire_faults.bad_request(complaint) if bounded else sensible(request)

    endpoint.answerer = answer

    assert not (await plan(generated("e1"))).degraded


async def test_a_model_that_fails_every_call_is_not_tried_on_every_item(endpoint, plan):
    endpoint.answerer = lambda _: wire_faults.endless_whitespace()

    with pytest.raises(EpisodeFailed, match="model_output_invalid"):
        await plan(generated("e1", shots=120, locations=6))

    assert len(endpoint.calls) < 3 * 120  # trying every item takes over 1,000


async def test_one_malformed_link_costs_only_itself(endpoint, plan):
    good = {"a": 3, "b": 4, "via": "door", "quote": "steps through the door"}
    answer = {"buildings": [[1, 2, 99]], "links": [good | {"via": "lift"}, good | {"b": 99}, good], "names": [None]}
    endpoint.answerer = lambda request: answer if question_of(request) == "connections" else sensible(request)

    made = await plan(generated("e1", shots=8, locations=4))

    assert (groups_in(made), made.degraded) == ([["L01", "L02"], ["L03", "L04"]], False)
