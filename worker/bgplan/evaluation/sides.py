"""Whether a plan tells the sides of a set apart as its labels do."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import combinations

from bgplan.evaluation.labels import Labels
from bgplan.evaluation.measures import Miss, Score, tally
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Plan, ShotJob


def compare_sides(plan: Plan, labels: Labels) -> Score:
    """A label's name for a side is its own, so shots are scored in pairs."""
    return tally(
        {
            "same_side": _pairs(plan, labels, are_same=True),
            "other_side": _pairs(plan, labels, are_same=False),
            "copies": _copies(plan, labels),
        }
    )


def _pairs(plan: Plan, labels: Labels, are_same: bool) -> Iterator[Miss | None]:
    """A shot with no side of its own shows its background's, or else the front."""
    shots = {job.id: job for job in plan.render_jobs if isinstance(job, ShotJob)}
    behind = {shot: background.side for background in plan.plan.chain_bg_groups for shot in background.shot_ids}
    faced = {name: (shots[name].set_id, shots[name].side or behind.get(name) or "front") for name in labels.views}
    shots_in = defaultdict(list)
    for name in labels.views:
        shots_in[labels.sets.get(name, shots[name].location_id)].append(name)
    word = {True: "one side", False: "two sides"}
    for first, second in (pair for names in shots_in.values() for pair in combinations(names, 2)):
        if (labels.views[first] == labels.views[second]) == are_same:
            miss = Miss("same_side" if are_same else "other_side", (first, second), word[are_same], word[not are_same])
            yield None if (faced[first] == faced[second]) == are_same else miss


def _copies(plan: Plan, labels: Labels) -> Iterator[Miss | None]:
    """A shot that copies another's background must face the same way."""
    for entry in plan.dependency.dependencies:
        name = shot_id(entry.scene_index, entry.shot_index)
        for reference in entry.location_refs:
            source = shot_id(reference.scene_index, reference.shot_index)
            if reference.ref_usage != "atmosphere_reference" and name in labels.views and source in labels.views:
                expected, got = labels.views[name], labels.views[source]
                yield None if expected == got else Miss("copies", (name, source), expected, got)
