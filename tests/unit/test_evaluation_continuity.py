from bgplan.evaluation.continuity import compare_series, copy_depth, waves
from bgplan.evaluation.labels import Labels
from bgplan.evaluation.measures import Miss, Share
from bgplan.story.states import View
from tests.support.plans import episode_of, in_series, link, plan_of


def by_scene(**names):
    """As in S1="hall hall attic": a name for each shot of the scene."""
    return {f"{scene}_Shot{n}": name for scene, words in names.items() for n, name in enumerate(words.split(), 1)}


def scored(plan, **labels):
    return compare_series([(plan, Labels(**labels))])[0]


def test_a_room_that_is_drawn_twice_has_two_looks_and_is_paid_for_twice():
    episode, names = episode_of("L1 L2 L2"), by_scene(S1="hall hall hall")
    shares, misses = scored(plan_of(episode, buildings=[["L1", "L2"]]), sets=names, states=names)
    assert (shares["one_look"], shares["paid_over_needed"]) == (Share(2, 3), Share(2, 1))
    assert misses == [Miss("one_look", ("S1_Shot1",), "cb_l2_day_normal of e1", "cb_l1_day_normal of e1")]
    shares, misses = scored(plan_of(episode, sets=[["L1", "L2"]]), sets=names, states=names)
    assert (shares["one_look"], shares["paid_over_needed"], misses) == (Share(3, 3), Share(1, 1), [])


def test_a_background_made_from_another_of_its_set_has_that_look():
    plan = plan_of(episode_of("L1 L1", "L1 / NIGHT", "L1 / DUSK"))
    assert scored(plan, sets=by_scene(S1="hall hall", S2="hall", S3="hall"))[0]["one_look"] == Share(4, 4)


def test_two_drawings_made_from_a_third_room_are_still_two_looks():
    links = [link("L1", "L2", in_view=True), link("L1", "L3", in_view=True)]
    plan = plan_of(episode_of("L1 L1 L1 L2 L3"), buildings=[["L1", "L2", "L3"]], links=links)
    assert [at.parent_id for at in plan.plan.chain_bg_groups].count("cb_l1_day_normal") == 2
    assert scored(plan, sets=by_scene(S1="hall hall hall porch porch"))[0]["one_look"] == Share(4, 5)


def test_a_background_shows_what_most_of_its_shots_are_labelled_as():
    plan = plan_of(episode_of("L1 L1 L1 L1"))
    shares, misses = scored(plan, sets=by_scene(S1="porch hall hall hall"), states=by_scene(S1="wet dry dry burnt"))
    assert (shares["right_set"], shares["right_state"]) == (Share(3, 4), Share(2, 4))
    assert shares["paid_over_needed"] == Share(1, 3)
    assert misses[0] == Miss("right_set", ("S1_Shot1",), "porch", "hall")


def test_shots_without_a_background_or_a_label_are_not_scored():
    plan = plan_of(episode_of("L1 L1 L1 L2"), outdoor=["L2"])
    shares, _ = scored(plan, sets={"S1_Shot1": "hall", "S1_Shot4": "beach"})
    assert (shares["one_look"], shares["right_state"]) == (Share(1, 1), Share(0, 0))


def test_an_episode_pays_only_for_what_it_is_the_first_to_show():
    first, second = plan_of(in_series(1, "L1 L1 L1 L1")), in_series(2, "L1 L1", "L1 / NIGHT")
    labels = [
        Labels(sets=by_scene(S1="hall hall hall hall"), states=by_scene(S1="day day day day")),
        Labels(sets=by_scene(S1="hall hall", S2="hall"), states=by_scene(S1="day day", S2="night")),
    ]

    def second_score(plan):
        shares, _ = compare_series(list(zip([first, plan], labels, strict=True)))[1]
        return shares["one_look"], shares["paid_over_needed"]

    assert second_score(plan_of(second, follows=first)) == (Share(3, 3), Share(1, 1))
    assert second_score(plan_of(second, look="A low room with a stove.")) == (Share(0, 3), Share(2, 1))


def test_depth_counts_copies_and_waves_count_every_image_that_waits():
    views = {"S1_Shot3": View(size="close", zoom_of="S1_Shot2")}
    plan = plan_of(episode_of("L1 L1 L1"), views=views)
    assert (copy_depth(plan), waves(plan)) == (2, 5)
    moods = plan_of(episode_of("L1 L2"), buildings=[["L1", "L2"]])
    assert (copy_depth(moods), waves(moods)) == (0, 2)
