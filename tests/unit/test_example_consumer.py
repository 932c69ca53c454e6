"""examples/consumer.py, against a simulated image model. tests/acceptance/test_examples.py runs it on a broker."""

import asyncio
import io
import json
from pathlib import Path
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest
from PIL import Image

import consumer
from bgplan import plan_episode
from bgplan.images import open_image_store
from bgplan.messages.plan import Plan
from render_images import OpenAIModel, StandIn, Store
from render_prompts import RESEMBLES, requests_in
from tests.support.image_model import MODEL, FakeImageModel, error, notes_of
from tests.support.render_stage import SERIES

FORMATS = Path(__file__).parents[1] / "formats"
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 30 20"><path d="M0 0h15v20H0z" fill="{}"/></svg>'


def released(name):
    return json.loads((FORMATS / name / "plan.json").read_bytes())


@pytest.fixture
def plan():
    """A floor plan, two sides of one set, and three shots, of which the second zooms into the first."""
    plan = released("v2") | {"sketches": {"front": SVG.format("red")}, "inherited": {}, "continuity": None}
    floor_plan, background = plan["plan"]["floor_plans"][0], plan["plan"]["chain_bg_groups"][0] | {"area": 7}
    shot = next(job for job in plan["render_jobs"] if job["kind"] == "shot") | {"inherits": [], "setting": ""}
    plan["plan"]["chain_bg_groups"] = [
        background | {"id": "front", "parent_id": "", "description": "The stove wall."},
        background | {"id": "back", "parent_id": "front", "description": "The window wall."},
    ]
    jobs = [
        {"id": floor_plan["id"], "kind": "floor_plan", "needs": [], "svg": SVG.format("blue"), "fingerprint": "floor"},
        {"id": "front", "kind": "chain_bg", "needs": [floor_plan["id"]], "sketch": "front", "fingerprint": "front"},
        {"id": "back", "kind": "chain_bg", "needs": [floor_plan["id"], "front"], "fingerprint": "back"},
        shot | {"id": "S1_Shot1", "needs": ["front"], "fingerprint": "wide", "description": "A wide view."},
        shot | {"id": "S1_Shot2", "needs": ["front", "S1_Shot1"], "fingerprint": "close", "description": "A kettle."},
        shot | {"id": "S1_Shot3", "needs": ["back"], "fingerprint": "reverse", "description": "A reverse."},
    ]
    plan["render_jobs"] = [job | {"wave": 0} for job in jobs]
    zoom = {"scene_index": 1, "shot_index": 1, "reason": "", "ref_usage": "zoom_in_detail", "ignore_elements": ""}
    zoom["keep_elements"] = [{"label": "stove", "kind": "static_prop"}]
    plan["dependency"]["dependencies"] = [
        {"scene_index": 1, "shot_index": number, "location_refs": [zoom] * (number == 2)} for number in (1, 2, 3)
    ]
    return Plan.model_validate(plan).model_dump(mode="json")


@pytest.fixture
def model(monkeypatch):
    monkeypatch.setattr(consumer, "PAUSE_SECONDS", 0)
    with FakeImageModel() as server:
        for name, value in server.environment.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def studio(model, tmp_path):
    return consumer.Studio(Store(str(tmp_path)), OpenAIModel(MODEL))


@pytest.fixture
def asked_for(model, tmp_path):
    return lambda fingerprint: model.request_for((tmp_path / f"{fingerprint}.png").read_bytes())


def job(plan, fingerprint):
    return next(job for job in plan["render_jobs"] if job["fingerprint"] == fingerprint)


def finished(folder):
    return {path.stem for path in folder.glob("*.png")}


def corner_colour(png):
    return Image.open(io.BytesIO(png)).convert("RGB").getpixel((5, 5))


def rejecting(words, *reply):
    return lambda asked: error(*reply) if words in asked.prompt else None


@pytest.mark.parametrize("name", ["v1", "v1_full", "v2"])
async def test_a_plan_of_an_earlier_release_is_drawn_from_exactly_what_each_job_needs(name, studio, model, asked_for):
    plan = released(name)
    assert await consumer.render(plan, studio) == "rendered"
    files = {job["id"]: f"{job['fingerprint']}.png" for job in plan["render_jobs"]}
    for each in {job["fingerprint"]: job for job in plan["render_jobs"][::-1]}.values():
        asked = asked_for(each["fingerprint"])
        assert asked.inputs.keys() == {*map(files.get, each["needs"]), *map("{}.png".format, each.get("inherits", []))}
        assert asked.prompt.startswith(plan["visual_world_rules"])
    assert len(model.paid) == len({*files.values(), *map("{}.png".format, plan.get("inherited", []))})


@pytest.mark.parametrize("order", [1, -1], ids=["in order", "the later first"])
async def test_a_series_costs_what_its_bills_say_in_whatever_order_its_plans_come(studio, model, monkeypatch, order):
    monkeypatch.setenv("BGPLAN_STORE_URL", "none")
    first = await plan_episode(json.loads(SERIES[0].read_bytes()), judge="rules")
    second = await plan_episode(json.loads(SERIES[1].read_bytes()), judge="rules", follows=first)
    for plan in (first, second)[::order]:
        assert await consumer.render(plan.model_dump(mode="json"), studio) == "rendered"
    assert len(model.paid) == sum(plan.images.new - plan.images.free for plan in (first, second))
    assert any("sketch.png" in asked.inputs for asked in model.paid)


async def test_a_floor_plan_is_free_and_the_image_to_start_from_goes_first(plan, studio, model, asked_for, tmp_path):
    assert await consumer.render(plan, studio) == "rendered"
    assert (len(model.paid), corner_colour((tmp_path / "floor.png").read_bytes())) == (5, (0, 0, 255))
    assert {name: corner_colour(png) for name, png in asked_for("front").inputs.items()} == {"sketch.png": (255, 0, 0)}
    assert list(asked_for("back").inputs) == ["front.png", "floor.png"]
    assert "Image 2: A floor plan: follow the layout of area 7" in asked_for("back").prompt
    assert list(asked_for("close").inputs) == ["wide.png", "front.png"]
    assert "Keep: stove." in asked_for("close").prompt


async def test_the_flag_gives_the_floor_plan_in_place_of_the_sketch(plan, studio, asked_for):
    await consumer.render(plan, consumer.Studio(studio.store, studio.model, use_sketches=False))
    assert list(asked_for("front").inputs) == ["floor.png"]


async def test_a_shot_gets_its_setting_sketch_and_guide_but_never_over_three_images(plan, studio, asked_for, tmp_path):
    Image.new("RGB", (8, 8)).save(tmp_path / "elsewhere.png")
    job(plan, "wide").update(resembles="never_rendered", setting="The clock lies on the floor.")
    job(plan, "close").update(resembles="elsewhere", sketch="front")
    job(plan, "reverse").update(resembles="elsewhere", sketch="front")
    assert await consumer.render(plan, studio) == "rendered"
    assert list(asked_for("wide").inputs) == ["front.png"]
    assert "Setting: The clock lies on the floor." in asked_for("wide").prompt
    assert list(asked_for("close").inputs) == ["wide.png", "front.png", "sketch.png"]
    assert list(asked_for("reverse").inputs) == ["back.png", "sketch.png", "elsewhere.png"]
    assert [RESEMBLES in asked_for(shot).prompt for shot in ("wide", "close", "reverse")] == [False, False, True]


def test_of_two_jobs_with_one_fingerprint_the_first_is_drawn_from(plan):
    job(plan, "back")["fingerprint"] = "front"
    requests = requests_in(plan)
    assert "The stove wall." in requests["front"].lines
    assert requests["reverse"].needs == ["front"]


async def test_an_inherited_image_is_drawn_only_if_it_is_missing_and_wanted(plan, studio, asked_for, tmp_path):
    plan["inherited"] = {"earlier": {"id": "old", "description": "The room by day."}}
    job(plan, "front")["inherits"] = ["earlier"]
    await consumer.render(plan, studio)
    assert (asked_for("earlier").inputs, list(asked_for("front").inputs)) == ({}, ["earlier.png", "sketch.png"])
    (tmp_path / "earlier.png").unlink()
    assert await consumer.render(plan, studio) == "repeat"


async def test_a_supplied_image_is_never_drawn_and_what_is_built_on_it_waits(plan, studio, asked_for, tmp_path, capsys):
    job(plan, "back")["supplied"] = True
    assert await consumer.render(plan, studio) == "unfinished"
    assert finished(tmp_path) == {"floor", "front", "wide", "close"}
    assert "a person supplied back.png" in capsys.readouterr().err
    Image.new("RGB", (8, 8), "lime").save(tmp_path / "back.png")
    assert await consumer.render(plan, studio) == "rendered"
    assert corner_colour(asked_for("reverse").inputs["back.png"]) == (0, 255, 0)


async def test_neither_a_real_run_nor_the_site_takes_stand_ins_for_finished(plan, studio, model, tmp_path):
    free = consumer.Studio(studio.store, StandIn())
    assert [await consumer.render(plan, free) for _ in range(2)] == ["rendered", "repeat"]
    site, images = open_image_store(str(tmp_path)), requests_in(plan).keys()
    assert (model.asked, site.existing(images)) == ([], {"floor"})
    assert "A kettle." in notes_of(site.read("close", stand_in=True))["prompt"]
    assert await consumer.render(plan, studio) == "rendered"
    assert (len(model.paid), site.existing(images)) == (5, images)


async def test_a_refusal_is_recorded_and_not_asked_again_and_the_rest_is_drawn(
    plan, studio, model, asked_for, tmp_path
):
    model.gate = rejecting("The stove wall.", 400, "moderation_blocked")
    assert [await consumer.render(plan, studio) for _ in range(2)] == ["rendered", "repeat"]
    assert (len(model.asked), finished(tmp_path)) == (5, {"floor", "back", "wide", "close", "reverse"})
    assert json.loads((tmp_path / "refused/front.json").read_bytes())["reason"] == "moderation_blocked"
    assert json.loads(next(tmp_path.glob("*/held.json")).read_bytes())["refused"] == {"front": "front"}
    assert "Setting: " in asked_for("wide").prompt

    model.gate = lambda _: None
    await consumer.render(plan, consumer.Studio(studio.store, OpenAIModel("gpt-image-2.6-flare")))
    assert "front" in finished(tmp_path)


async def test_an_unexplained_rejection_is_lasting_once_others_are_drawn_between_two_tries(plan, studio, model):
    model.gate = rejecting("The window wall.", 400)
    assert await consumer.render(plan, studio) == "unfinished"
    assert await consumer.render(released("v1") | {"episode_id": "another"}, studio) == "rendered"
    assert await consumer.render(plan, studio) == "rendered"


@pytest.mark.parametrize("fault", [(400, "billing_hard_limit_reached"), (401,), (404,), (429,), (500,)], ids=str)
async def test_a_fault_of_the_account_or_provider_refuses_nothing(plan, studio, model, tmp_path, fault):
    model.gate = lambda _: error(*fault) if len(model.paid) >= 2 else None
    assert [await consumer.render(plan, studio) for _ in range(3)] == ["unfinished"] * 3
    assert await consumer.render(plan | {"revision": 0, "request_id": "older"}, studio) == "stale"
    model.gate = lambda _: None
    assert await consumer.render(plan, studio) == "rendered"
    assert (len(model.paid), len(finished(tmp_path))) == (5, 6)


async def test_a_paid_image_waits_for_a_store_that_fails(plan, studio, model, monkeypatch):
    write, failures = studio.store.write, [OSError("full")] * 3

    async def failing(name, content):
        if name == "front.png" and failures:
            raise failures.pop()
        await write(name, content)

    monkeypatch.setattr(studio.store, "write", failing)
    assert (await consumer.render(plan, studio), len(model.paid)) == ("rendered", 5)


async def test_independent_images_are_made_at_once(plan, studio, model):
    both = asyncio.Barrier(2)

    async def meeting(asked):
        if "The window wall." in asked.prompt or "A wide view." in asked.prompt:
            await asyncio.wait_for(both.wait(), 30)

    model.gate = meeting
    assert await consumer.render(plan, studio) == "rendered"


async def test_a_plan_that_a_correction_has_replaced_is_stale(plan, studio):
    corrected = plan | {"amendment": plan["amendment"] + 1, "request_id": "corrected"}
    assert [await consumer.render(each, studio) for each in (corrected, plan)] == ["rendered", "stale"]


async def test_an_unfinished_plan_is_acked_only_after_its_copy_is_confirmed(plan, studio, model, monkeypatch):
    monkeypatch.setattr(consumer, "TURN_SECONDS", -1)
    properties = {"content_type": None, "message_id": "id", "correlation_id": "c", "headers": {}}
    message = SimpleNamespace(body=json.dumps(plan).encode(), ack=AsyncMock(), **properties)
    channel = AsyncMock()
    channel.default_exchange.publish.side_effect = [TimeoutError, None]

    with pytest.raises(TimeoutError):
        await consumer.handle(message, channel, studio)
    message.ack.assert_not_called()
    await consumer.handle(message, channel, studio)
    message.ack.assert_awaited_once()
    assert (channel.default_exchange.publish.call_args.args[0].body, model.asked) == (message.body, [])


async def test_an_episode_id_cannot_lead_out_of_the_folder(plan, studio, tmp_path):
    await consumer.render(plan | {"episode_id": "../시즌 1/" + "화" * 190}, studio)
    assert [path.parent.parent for path in tmp_path.rglob("held.json")] == [tmp_path]


async def test_pictures_that_the_released_example_paid_for_are_kept_but_not_its_placeholders(studio, tmp_path):
    (tmp_path / "episode").mkdir()
    Image.new("RGB", (8, 8)).save(tmp_path / "episode/ab12", "JPEG")
    (tmp_path / "episode/cd34").write_text('{"prompt": "A kitchen."}')
    await studio.store.adopt_earlier_images()
    assert (finished(tmp_path), Image.open(tmp_path / "ab12.png").format) == ({"ab12"}, "PNG")
