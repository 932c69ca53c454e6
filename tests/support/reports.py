"""Episodes with plans that put everything on an episode's page."""

import json
from pathlib import Path

from bgplan.messages.plan import Plan
from bgplan.review.fit import misfits
from bgplan.review.page import report_page
from bgplan.story.states import View
from tests.support.plans import FIRE, FURNISHED, episode_of, in_series, link, plan_of, story_of, telling

_FORMATS = Path(__file__).parents[1] / "formats"
MARKUP = """</script></template></title><img src=x onerror="ran=1"><script>ran=1</script>{{7*7}}{%x%}{n}&lt;'"""
PINS = {
    "together": [["L1", "L4"]],
    "apart": [["L1", "L7"]],
    "same_state": [["S2_Shot1", "S2_Shot2"]],
    "references": [{"shot": "S2_Shot2", "source": None}],
}


def page_of(episode, plan, language=None, previous=None, **options):
    story = story_of(episode)
    assert misfits(story, plan) == []
    return report_page(story, plan, language, previous, **options).decode()


def eventful_episode(**fields):
    scenes = "L1 L1 L1", "L2 L2", "L3 L4", "L1 L1 / NIGHT", "L1 / NIGHT", "L5 L5 L5", "L6 L7"
    return telling(episode_of(*scenes, **fields), 4, FIRE)


def eventful_plan(episode):
    """L2 joins L1 by a door and L3 by agreement; the stages disagree on L5 and L6; S7_Shot2's reference defaults."""
    return plan_of(
        episode,
        buildings=[["L1", "L3"], ["L5", "L6"]],
        by_plan=[["L1", "L3"]],
        outdoor=["L5"],
        links=[link("L1", "L2")],
        arrangement=FURNISHED,
        sides={"S2_Shot1": "back", "S2_Shot2": "back"},
        views={"S1_Shot3": View("close", zoom_of="S1_Shot2")},
        failing={"shots": ["S7_Shot2"]},
    )


def released(sample):
    """An episode, and the plan that an earlier release made of it."""
    files = (_FORMATS / sample / name for name in ("episode.json", "plan.json"))
    episode, plan = (json.loads(file.read_text(encoding="utf-8")) for file in files)
    return episode, Plan.model_validate(plan)


def second_episode(*scenes):
    """With its plan. The first episode drew L1 and L2 by day."""
    first = plan_of(in_series(1, "L1 L1 L2"), buildings=[["L1", "L2"]], arrangement=FURNISHED)
    episode = in_series(2, *scenes)
    return episode, plan_of(episode, follows=first, arrangement=FURNISHED)


def with_markup(episode):
    """Every id and text that upstream is free to choose holds MARKUP."""
    renamed = {episode["locations"][0]["short_id"]: MARKUP}
    scenes = [
        scene
        | {
            "heading": f"{MARKUP} - DAY",
            "text": f"{scene['text']} {MARKUP}",
            "primary_location": renamed.get(scene.get("primary_location"), scene.get("primary_location")),
            "shots": [
                shot
                | {
                    "description": f"{shot['description']} {MARKUP}",
                    "loc": renamed.get(shot.get("loc"), shot.get("loc")),
                }
                for shot in scene["shots"]
            ],
        }
        for scene in episode["scenes"]
    ]
    locations = [
        place
        | {"short_id": renamed.get(place["short_id"], place["short_id"]), "label": f"{place['label']} {MARKUP}"[:80]}
        for place in episode["locations"]
    ]
    fields = {"episode_id": MARKUP, "visual_world_rules": MARKUP, "continuity": {"series": MARKUP, "episode": 1}}
    return episode | fields | {"scenes": scenes, "locations": locations}


def full_of_markup():
    """With MARKUP in the plan's own texts too, as another program might write it."""
    episode = eventful_episode()
    plan = eventful_plan(episode)
    plan.request_id = plan.changes[0].text = MARKUP
    for asset in (*plan.plan.floor_plans, *plan.plan.chain_bg_groups):
        asset.description = MARKUP
    for planned in plan.sets:
        planned.name = planned.look = MARKUP
    for reference in (reference for entry in plan.dependency.dependencies for reference in entry.location_refs):
        reference.ignore_elements = MARKUP
    plan.notices.append(plan.notices[0].model_copy(update={"code": MARKUP, "message": MARKUP, "subjects": [MARKUP]}))
    return episode, plan
