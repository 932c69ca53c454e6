"""Episodes with plans that put everything on the report's page."""

import asyncio
import json
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from pathlib import Path
from random import Random

from bgplan import plan_episode
from bgplan.messages.plan import Plan
from bgplan.planning.sets import View
from bgplan.review.page import misfits, report_page
from tests.support.episodes import example, generated
from tests.support.plans import episode_of, in_series, link, plan_of, story_of

_V1 = Path(__file__).parents[1] / "formats" / "v1"
MARKUP = """</script></template></title><img src=x onerror="ran=1"><script>ran=1</script>{{7*7}}{%x%}{n}&lt;'"""
PINS = {
    "together": [["L1", "L4"]],
    "apart": [["L1", "L7"]],
    "same_state": [["S2_Shot1", "S2_Shot2"]],
    "references": [{"shot": "S2_Shot2", "source": None}],
}


def page_of(episode, plan, language=None, previous=None):
    story = story_of(episode)
    assert misfits(story, plan) == []
    return report_page(story, plan, language, previous).decode()


def eventful_episode(**fields):
    return episode_of("L1 L1 L1", "L2 L2", "L3 L4", "L1 L1 / NIGHT", "L1 / NIGHT", "L5 L5 L5", "L6 L7", **fields)


def eventful_plan(episode):
    """L2 joins L1 by a door and L3 by agreement; the stages disagree on L5 and L6; S7_Shot2's reference defaults."""
    return plan_of(
        episode,
        buildings=[["L1", "L3"], ["L5", "L6"]],
        by_plan=[["L1", "L3"]],
        outdoor=["L5"],
        links=[link("L1", "L2")],
        conditions={"S5_Shot1": "after_fire"},
        views={"S1_Shot3": View("close", zoom_of="S1_Shot2")},
        failing={"shots": ["S7_Shot2"]},
    )


def planned(name):
    """An example and the rules judge's plan. In a thread, because Playwright holds this one's event loop."""
    with ThreadPoolExecutor() as pool:
        return example(name), pool.submit(asyncio.run, plan_episode(example(name), judge="rules")).result()


def first_release():
    """An episode, and the plan that the first release made of it."""
    episode, plan = (json.loads((_V1 / name).read_text(encoding="utf-8")) for name in ("episode.json", "plan.json"))
    return episode, Plan.model_validate(plan)


def second_episode():
    """With its plan and the first episode's. L1 is known by day, L2 was left burnt, and L7 is new."""
    one = plan_of(in_series(1, "L1 L1 L2"), buildings=[["L1", "L2"]], conditions={"S1_Shot3": "burnt"})
    episode = in_series(2, "L1 L1 L1", "L1 / DUSK", "L7 L7 L7")
    return episode, plan_of(episode, follows=one), one


def full_of_markup():
    """Every text of the episode and the plan that the page shows is MARKUP."""
    series = {"series": MARKUP, "episode": 1}
    episode = eventful_episode(pins=PINS, episode_id=MARKUP, visual_world_rules=MARKUP, continuity=series)
    episode["locations"].append({"short_id": MARKUP, "label": "odd"})
    episode["scenes"][5]["shots"][0]["loc"] = MARKUP
    for place in episode["locations"]:
        place["label"] = MARKUP
    for scene in episode["scenes"]:
        scene["text"] += f" {MARKUP}"
        for shot in scene["shots"]:
            shot["description"] = MARKUP
    plan = eventful_plan(episode)
    for scene in episode["scenes"]:
        scene["heading"] = MARKUP
    plan.request_id = plan.links[0].quote = plan.provenance.stages["plan"].model = MARKUP
    for asset in (*plan.plan.floor_plans, *plan.plan.chain_bg_groups):
        asset.description = asset.rationale = MARKUP
    for one in plan.sets:
        one.name = one.look = MARKUP
    for entry in plan.dependency.dependencies:
        for reference in entry.location_refs:
            reference.reason = reference.ignore_elements = MARKUP
            for kept in reference.keep_elements:
                kept.label = MARKUP
    plan.notices.append(plan.notices[0].model_copy(update={"code": MARKUP, "message": MARKUP, "subjects": [MARKUP]}))
    return episode, plan


def long_episode(shots):
    """With references of every usage, near and far."""
    episode, chance = generated("long", shots, locations=shots // 12), Random(1)
    story = story_of(episode)
    pairs = pairwise(story.shots)
    views = {shot: View("close", zoom_of=before) for before, shot in pairs if chance.random() < 0.3}
    places = list(story.shots_at)
    buildings = [places[first : first + 3] for first in range(0, len(places), 3)]
    return episode, plan_of(episode, buildings=buildings, outdoor=places[2::3], views=views)
