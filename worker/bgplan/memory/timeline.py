"""What each shot shows of the changes: those that its set entered the episode with, and the episode's own."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from bgplan.memory.corrections.contexts import Corrected
from bgplan.memory.holdover import still_held
from bgplan.memory.library import Library, in_force, position_of
from bgplan.memory.recall import Known
from bgplan.story.ids import ChangeId, SetId, ShotId
from bgplan.story.index import StoryShot
from bgplan.story.states import Change, Condition

MOST_DETAILS = 8  # small changes that a shot's words carry. Past that, the backgrounds take them over


@dataclass(frozen=True, slots=True)
class Timeline:
    showing: Mapping[ShotId, tuple[Change, ...]]
    changes: tuple[Change, ...]  # the episode's own that do something, each ending only what was in force


def earlier_changes(known: Known, corrected: Corrected) -> list[Change]:
    """The lasting changes of the episodes before this one, in story order."""
    own = (position_of(known.story.episode), known.episode_id)
    earlier = (found for found in known.library.in_story_order() if (found.position, found.episode_id) < own)
    sets = known.library.sets
    held = {
        name: view for name, view in still_held(known.library, known.memory).items() if sets[name].is_left_as_released
    }
    changes = [change for instalment in earlier for change in instalment.changes]
    entering = entering_changes(changes, held) if held else {}
    differing = [name for name, view in held.items() if _seen(view.entering) != _seen(entering.get(name, ()))]
    changes = [change for change in changes if change.set not in differing]
    return list(as_corrected([*changes, *(change for name in differing for change in held[name].entering)], corrected))


def as_corrected(changes: Iterable[Change], corrected: Corrected) -> Iterator[Change]:
    for change in changes:
        if change.id not in corrected.dismissed:
            yield replace(change, set=corrected.survivors[change.set]) if change.set in corrected.survivors else change


def entering_changes(earlier: Iterable[Change], sets: Collection[SetId]) -> dict[SetId, tuple[Change, ...]]:
    """For those of the sets that have any, what the earlier episodes leave in force."""
    entering: dict[SetId, list[Change]] = {}
    for change in in_force(earlier).values():
        if change.set in sets:
            entering.setdefault(change.set, []).append(change)
    return {name: tuple(changes) for name, changes in entering.items()}


def episode_of_change(library: Library) -> dict[ChangeId, str]:
    named_last = sorted(library.instalments.values(), key=lambda found: not found.is_unnamed)
    return {change.id: found.episode_id for found in named_last for change in found.changes}


def timeline_of(
    known: Known, sets: Mapping[ShotId, SetId], earlier: Sequence[Change], own: Sequence[Change]
) -> Timeline:
    """`sets` has each shot's. `own` is in story order."""
    story, by_id = known.story, {change.id: change for change in (*earlier, *own)}
    played = {*sets.values(), *(change.set for change in own)}
    now, effective = entering_changes(earlier, played), list[Change]()
    due: dict[tuple[int, ShotId | None], list[Change]] = {}
    for change in own:
        due.setdefault((change.scene, change.shot), []).append(change)

    def happen(changes: Iterable[Change]) -> None:
        for change in changes:
            before = now.get(change.set, ())
            change = replace(change, ends=tuple(other.id for other in before if other.id in change.ends))
            if change.condition or change.ends:
                now[change.set] = tuple(in_force([*(replace(other, ends=()) for other in before), change]).values())
                effective.append(change)

    def seen_in(shot: StoryShot) -> tuple[Change, ...]:
        staging = known.memory.shots[shot.id].staging
        if staging is None or staging.shows is None:
            return now.get(sets[shot.id], ())
        listed = (by_id.get(name) for name in staging.shows)
        return tuple(change for change in listed if change and change.condition and change.set == sets[shot.id])

    showing = {}
    for scene in story.scenes:
        for shot in story.shots_in[scene]:
            happen(due.get((scene.index, shot.id), ()))
            showing[shot.id] = seen_in(shot)
        happen(due.get((scene.index, None), ()))
    return Timeline(showing, tuple(effective))


def conditions_and_details(
    changes: Iterable[Change], passing: Condition | None
) -> tuple[tuple[Condition, ...], tuple[Condition, ...]]:
    """What a shot's background shows, and what its words must add."""
    told = [(change.condition, change.large) for change in changes if change.condition]
    large = [condition for condition, is_large in told if is_large]
    small = list(dict.fromkeys(condition for condition, is_large in told if not is_large and condition not in large))
    taken_over = max(0, len(small) - 1) // MOST_DETAILS * MOST_DETAILS
    conditions, details = [*large, *small[:taken_over]], small[taken_over:]
    if passing:
        (details if passing.is_slight else conditions).append(passing)
    return tuple(dict.fromkeys(conditions)), tuple(dict.fromkeys(details))


def _seen(changes: Iterable[Change]) -> list[tuple[ChangeId, Condition | None]]:
    return [(change.id, change.condition) for change in changes]
