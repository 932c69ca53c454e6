"""What holds for any episode and any answers. The planner validates each plan, so one that is returned is valid."""

from copy import deepcopy

from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st

from bgplan.failures import EpisodeFailed
from bgplan.memory.corrections.pins import pin_problems
from bgplan.planning.stock import built_on
from tests.support import strategies
from tests.support.episodes import renumbered
from tests.support.plans import (
    copy_depth,
    groups_in,
    images_in,
    job,
    new_jobs,
    plan_of,
    references_in,
    story_of,
    words_of,
)

episodes, judges, failing_judges = strategies.episodes(), strategies.judges(), strategies.judges(fails=True)
# A judge draws from its own seed, which makes shrinking take minutes and gain little.
UNSHRUNK = settings(phases=[Phase.generate])


def assert_within_bounds(plan):
    assert copy_depth(plan) <= 3
    assert all(job.wave < 8 for job in plan.render_jobs)


@settings(UNSHRUNK, max_examples=100)
@given(episodes, failing_judges)
def test_any_answers_give_a_valid_plan_within_the_bounds(episode, judge):
    assert_within_bounds(plan_of(episode, judge=judge))


@settings(UNSHRUNK, max_examples=60)
@given(episodes, failing_judges, st.data())
def test_any_consistent_pins_are_honoured(episode, judge, data):
    pinned = episode | {"pins": data.draw(strategies.consistent_pins(story_of(episode)))}
    assert pin_problems(story_of(pinned)) == []

    plan = plan_of(pinned, judge=judge)

    for pin in pinned["pins"]["references"]:
        assert references_in(plan)[pin["shot"]] == (pin["source"] and (pin["source"], pin["ref_usage"]))


@settings(UNSHRUNK, max_examples=50)
@given(episodes, episodes, failing_judges, st.data())
def test_any_revision_gives_a_valid_plan(episode, other, judge, data):
    known = {place["short_id"] for place in episode["locations"]}
    added = [scene | {"scene_index": scene["scene_index"] * 2 + 1} for scene in other["scenes"]]
    kept = [
        scene | {"scene_index": scene["scene_index"] * 2, "shots": scene["shots"][data.draw(st.integers(0, 1)) :]}
        for scene in episode["scenes"]
    ]
    places = episode["locations"] + [place for place in other["locations"] if place["short_id"] not in known]

    revised = plan_of(
        episode | {"locations": places, "scenes": kept + added[:2]}, plan_of(episode, judge=judge), judge=judge
    )

    assert copy_depth(revised) <= 3


@settings(UNSHRUNK, max_examples=40)
@given(st.lists(episodes, min_size=2, max_size=3), judges)
def test_any_answers_give_a_valid_series_and_planning_an_episode_again_makes_no_image(season, judge):
    earlier = None
    for number, episode in enumerate(season, 1):
        episode |= {"episode_id": f"e{number}", "continuity": {"series": "any", "episode": number}}
        plan = plan_of(episode, follows=earlier, judge=judge)
        again = plan_of(renumbered(episode), plan, follows=earlier, judge=judge)
        assert_within_bounds(plan)
        assert images_in(again) == images_in(plan)
        earlier = again


@settings(UNSHRUNK, max_examples=50)
@given(episodes, judges)
def test_permuting_ids_changes_no_fingerprint_with_or_without_a_previous_plan(episode, judge):
    twin = deepcopy(judge)
    plan = plan_of(episode, judge=judge)

    assert images_in(plan_of(renumbered(episode), plan, judge=judge)) == images_in(plan)
    # With no memory, an id that a judge has written into its text is banned under one numbering alone.
    if not any((word and not word.isascii()) or any(map(str.isdigit, word)) for word in twin.words):
        assert images_in(plan_of(renumbered(episode), judge=twin)) == images_in(plan)


def is_honoured(correction, message, plan):
    group_of = {place: number for number, group in enumerate(groups_in(plan)) for place in group}
    groups = [group_of[place] for place in correction.get("locations", ())]
    shots = [job(plan, shot) for shot in correction.get("shots", ())]
    indoor = {at.loc_id: at.is_indoor for group in plan.classify.building_groups for at in group.members}
    places = set(correction.get("locations", ()))
    has_move = any(other["do"] == "move" for other in message)  # A set lists the locations of the shots moved to it.
    honoured = {
        "together": lambda: len(set(groups)) == 1,
        "apart": lambda: len(set(groups)) == len(groups),
        "alone": lambda: [correction["location"]] in groups_in(plan),
        "same_set": lambda: has_move or any(places <= set(one.location_ids) for one in plan.sets),
        "own_set": lambda: has_move or all(len(places & set(one.location_ids)) < 2 for one in plan.sets),
        "indoor": lambda: indoor[correction["location"]] == correction["value"],
        "same_state": lambda: len({shot.state for shot in shots}) == 1,
        "time": lambda: {shot.time for shot in shots} == {correction["value"]},
        "new_state": lambda: (
            len({shot.state for shot in shots}) == 1 and correction["text"] in words_of(plan, shots[0].id)
        ),
        "move": lambda: {shot.set_id for shot in shots} == {correction["id"]} or len(message) > 1,
        "side": lambda: {shot.side for shot in shots} == {correction["value"]} or len(message) > 1,
        "dismiss": lambda: correction["id"] not in [change.id for change in plan.changes],
        "use_image": lambda: correction["value"] in images_in(plan) or len(message) > 1,
        "reference": lambda: (
            references_in(plan)[correction["shot"]]
            == (correction["source"] and (correction["source"], correction["ref_usage"]))
        ),
    }
    return honoured.get(correction["do"], lambda: True)()


def within_reach(message, *plans):
    """The jobs that corrections name, with all that descends from them. To name a location is to name its building."""
    named = set()
    for correction in message:
        ids = {correction.get(key) for key in ("id", "shot", "location")} | {
            *correction.get("shots", ()),
            *correction.get("locations", ()),
        }
        named |= ids
    # Which sides are drawn, and which shot comes first on each, is decided among all the shots of a set.
    for plan in plans:
        shots = [at for at in plan.render_jobs if at.kind == "shot"]
        named |= {at.set_id for at in shots if at.id in named}
        named |= {at.set_id for at in plan.plan.chain_bg_groups if at.id in named}
        named |= {change.set_id for change in plan.changes if change.id in named}
    for plan in plans * 2:
        for one in plan.sets:
            named |= set(one.location_ids) if one.id in named else set()
        named |= {place for group in groups_in(plan) if named & set(group) for place in group}
    for plan in plans * 3:
        shots = {at.id for at in plan.render_jobs if at.kind == "shot" and (at.id in named or at.location_id in named)}
        named |= shots | {at.id for at in plan.plan.floor_plans if named & set(at.location_ids)}
        rooms = {job(plan, shot).set_id for shot in shots}  # which may be another building's
        layouts = ((at.id, at.layout) for at in plan.plan.floor_plans if at.layout)
        named |= {name for name, layout in layouts if rooms & {room.set_id for room in layout.rooms}}
        fresh = new_jobs(plans[1], plans[0])
        named |= {at.id for at in plans[1].plan.chain_bg_groups if at.id in fresh and named & set(at.shot_ids)}
        twins = {at.fingerprint for at in plan.render_jobs if at.id in named}
        named |= {at.id for at in plan.render_jobs if at.fingerprint in twins}
        named = built_on(named, {at.id: at.needs for at in plan.render_jobs})
    return named


@settings(UNSHRUNK, max_examples=150)
@given(episodes, failing_judges, st.data())
def test_any_consistent_corrections_are_honoured_change_nothing_else_and_can_be_withdrawn(episode, judge, data):
    first = plan_of(episode, judge=judge)
    assume(first.render_jobs)
    message = data.draw(strategies.corrections(first))
    try:
        second = plan_of(episode, first, corrections=message, judge=judge)
    except EpisodeFailed as failure:
        if failure.of_corrections:
            assume(False)
        raise

    assert all(is_honoured(correction, message, second) for correction in message)
    assert new_jobs(second, first) <= within_reach(message, first, second)
    withdrawals = [{"do": "withdraw", "id": at.id} for at in (*second.corrections, *second.dormant_corrections)]
    undone = plan_of(episode, second, corrections=withdrawals, judge=judge)
    assert (new_jobs(undone, first), undone.images.new) == (set(), 0), message
