"""Whether the pictures would match, and how many are paid for. It reads only what a render stage reads."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from bgplan.evaluation.labels import Labels
from bgplan.evaluation.measures import Measure, Miss, Score, Share, tally
from bgplan.messages.episode import shot_id
from bgplan.messages.plan import Plan

Series = Sequence[tuple[Plan, Labels]]


class _Use(NamedTuple):
    """A labelled shot on its background."""

    episode: int  # its position in the series
    shot: str
    label: str
    image: str  # a fingerprint


def compare_series(series: Series) -> list[Score]:
    """A score for each episode. Its shots are judged by what the whole series does, so the scores add up."""
    sets, states = _uses(series, lambda labels: labels.sets), _uses(series, lambda labels: labels.states)
    checks: dict[Measure, list[tuple[int, Miss | None]]] = {
        "one_look": list(_one_look(series, sets)),
        "right_set": list(_usual_label("right_set", sets)),
        "right_state": list(_usual_label("right_state", states)),
    }
    paid = _firsts((use.image, use.episode) for use in states)
    needed = _firsts(_needed_sides(series, states))
    scores = []
    for number in range(len(series)):
        shares, misses = tally(
            {name: [miss for episode, miss in found if episode == number] for name, found in checks.items()}
        )
        shares["paid_over_needed"] = Share(paid[number], needed[number])
        scores.append((shares, misses))
    return scores


def copy_depth(plan: Plan) -> int:
    """The longest run of shots that each copy the one before. An atmosphere reference is no copy."""
    depths: dict[str, int] = defaultdict(int)
    for entry in plan.dependency.dependencies:
        for source in entry.location_refs:
            if source.ref_usage != "atmosphere_reference":
                depth = depths[shot_id(source.scene_index, source.shot_index)] + 1
                depths[shot_id(entry.scene_index, entry.shot_index)] = depth
    return max(depths.values(), default=0)


def waves(plan: Plan) -> int:
    return 1 + max((job.wave for job in plan.render_jobs), default=-1)


def _uses(series: Series, names_in: Callable[[Labels], Mapping[str, str]]) -> list[_Use]:
    uses = []
    for number, (plan, labels) in enumerate(series):
        images, names = {job.id: job.fingerprint for job in plan.render_jobs}, names_in(labels)
        for background in plan.plan.chain_bg_groups:
            uses += [
                _Use(number, shot, names[shot], images[background.id]) for shot in background.shot_ids if shot in names
            ]
    return uses


def _needed_sides(series: Series, states: list[_Use]) -> Iterator[tuple[tuple[str, str], int]]:
    """Each side of a state that needs a background, with the episode: the front, or one that two of its shots face."""
    faced = Counter(
        (number, labels.sets.get(shot), side)
        for number, (_, labels) in enumerate(series)
        for shot, side in labels.views.items()
    )
    sides: list[tuple[_Use, str | None]] = []
    for use in states:
        labels = series[use.episode][1]
        side = labels.views.get(use.shot, "")
        is_needed = side == "front" or faced[use.episode, labels.sets.get(use.shot), side] > 1
        sides.append((use, side if is_needed else None))
    # Any other shot takes a background that its state has anyway.
    first_side = {use.label: side for use, side in reversed(sides) if side}
    return (((use.label, side or first_side.get(use.label, "")), use.episode) for use, side in sides)


def _usual_label(measure: Measure, uses: list[_Use]) -> Iterator[tuple[int, Miss | None]]:
    """A background shows what most of its shots are labelled as."""
    shows = _commonest((use.image, use.label) for use in uses)
    for use in uses:
        got = shows[use.image]
        yield use.episode, None if got == use.label else Miss(measure, (use.shot,), use.label, got)


def _one_look(series: Series, uses: list[_Use]) -> Iterator[tuple[int, Miss | None]]:
    """A set that is drawn twice from nothing looks like two rooms. Its main drawing is the one behind most shots."""
    names: dict[str, str] = {}
    sources: dict[str, list[str]] = {}
    for plan, _ in series:
        images = {job.id: job.fingerprint for job in plan.render_jobs}
        for job in plan.render_jobs:
            # The first job to ask for an image decides what it is made from.
            names.setdefault(job.fingerprint, f"{job.id} of {plan.episode_id}")
            sources.setdefault(job.fingerprint, [*(images[need] for need in job.needs), *job.inherits])
    shown = {(use.image, use.label) for use in uses}

    def drawing(use: _Use) -> str:
        image = use.image
        while source := next((made for made in sources[image] if made != image and (made, use.label) in shown), None):
            image = source
        return image

    main = _commonest((use.label, drawing(use)) for use in uses)
    for use in uses:
        expected, got = main[use.label], drawing(use)
        yield use.episode, None if got == expected else Miss("one_look", (use.shot,), names[expected], names[got])


def _commonest(pairs: Iterable[tuple[str, str]]) -> dict[str, str]:
    """For each key, the value that it has most often; in a tie, the earliest."""
    return dict(pair for pair, _ in reversed(Counter(pairs).most_common()))


def _firsts(pairs: Iterable[tuple[Hashable, int]]) -> Counter[int]:
    """For each episode, how many things it is the first to have."""
    return Counter(dict(reversed(list(pairs))).values())
