"""An episode's pins: checked before any judge is asked, and then read as corrections that have no id."""

from collections.abc import Iterator, Mapping

from bgplan.memory.corrections import structure
from bgplan.memory.corrections.base import Correction, Origin
from bgplan.memory.corrections.buildings import Apart, Together
from bgplan.memory.corrections.conflicts import few
from bgplan.memory.corrections.contexts import Corrected, Scope
from bgplan.memory.corrections.shots import SameState, SetReference
from bgplan.memory.keys import PlaceKey
from bgplan.messages.dead_letter import Problem
from bgplan.messages.episode import Pins, RefUsage
from bgplan.messages.plan import Notice
from bgplan.messages.problems import first_problems, quoted
from bgplan.planning.notices import notice
from bgplan.planning.partition import Partition, classes
from bgplan.planning.references import is_same_moment_possible
from bgplan.story.ids import CorrectionId, LocationId, ShotId
from bgplan.story.index import Story


def pin_problems(story: Story) -> list[Problem]:
    """Those that the episode alone shows."""
    return first_problems(_unknown_ids(story)) or first_problems([*_joined_and_apart(story), *_bad_references(story)])


def impossible_reference(story: Story, name: ShotId, source_name: ShotId, usage: RefUsage | None) -> str | None:
    shot, source = story.shots[name], story.shots[source_name]
    if source.position >= shot.position:
        return f"{source.id} is not earlier than {shot.id}"
    if usage == "zoom_in_detail" and not is_same_moment_possible(shot, source):
        return f"zoom_in_detail needs the same or the preceding scene, but {source.id} is far from {shot.id}"
    return None


def with_pinned_sets_parted(pins: Pins, corrected: Corrected, scope: Scope) -> Corrected:
    """A set is in one building. Where pins put its locations in several, all but the first get their own set."""
    if not pins.apart:
        return corrected
    stand_ins, origin = _stand_ins(pins, scope), _origin(scope, "apart")
    buildings = Partition(_places(ids, stand_ins) for ids in pins.apart)
    of_one_set = classes(
        {place: corrected.main_sets[place] for place in scope.locations if place in corrected.main_sets}
    )
    for ids in pins.together:
        buildings.join_all(_places(ids, stand_ins))
    for places in of_one_set:
        buildings.join_all(places)
    for leaving in (
        [PlaceKey(place) for place in part] for places in of_one_set for part in buildings.split(places)[1:]
    ):
        partings = structure.parting_of(leaving, corrected.main_sets[leaving[0]], origin, corrected, scope)
        corrected = structure.with_partings(corrected, partings, origin, scope)
    return corrected


def building_pins(pins: Pins, corrected: Corrected, scope: Scope) -> tuple[list[Together], list[Apart]]:
    stand_ins = _stand_ins(pins, scope)

    def spots(ids: list[LocationId]) -> tuple[structure.Spot, ...]:
        return structure.spots_of(_places(ids, stand_ins), corrected)

    return (
        [Together(origin=_origin(scope, f"together[{n}]"), spots=spots(ids)) for n, ids in enumerate(pins.together)],
        [Apart(origin=_origin(scope, f"apart[{n}]"), spots=spots(ids)) for n, ids in enumerate(pins.apart)],
    )


def shot_pins(pins: Pins, scope: Scope) -> list[Correction]:
    keys = {shot: key for key, shot in scope.shots.items()}
    states = [
        SameState(origin=_origin(scope, f"same_state[{number}]"), shots=tuple(keys[shot] for shot in ids))
        for number, ids in enumerate(pins.same_state)
    ]
    references = [
        SetReference(
            origin=_origin(scope, f"references[{number}]"),
            shots=(keys[pin.shot],),
            source=keys.get(pin.source or ""),
            usage=pin.ref_usage,
        )
        for number, pin in enumerate(pins.references)
    ]
    return [*states, *references]


def pin_notices(pins: Pins) -> list[Notice]:
    told = [(ids, "A pin joins these locations.") for ids in pins.together]
    told += [(ids, "A pin keeps these locations apart.") for ids in pins.apart]
    told += [(ids, "A pin gives these shots one background: that of the earliest.") for ids in pins.same_state]
    told += [([pin.shot], f"A pin sets this shot's reference to {pin.source or 'none'}.") for pin in pins.references]
    return [found for ids, message in told for found in notice("pin_applied", ids, message)]


def _origin(scope: Scope, path: str) -> Origin:
    return Origin(CorrectionId(""), scope.episode_id, path=f"$.pins.{path}")


def _joined(pins: Pins) -> Partition:
    joined = Partition()
    for locations in pins.together:
        joined.join_all(locations)
    return joined


def _stand_ins(pins: Pins, scope: Scope) -> dict[LocationId, PlaceKey]:
    """A location without shots is in no group, but stands for one that is pinned to it."""
    own, joined = {location: place for place, location in scope.locations.items()}, _joined(pins)
    leaders = {joined.members(location)[0]: place for location, place in own.items()}
    named = (location for ids in pins.together for location in ids)
    return {location: place for location in named if (place := leaders.get(joined.members(location)[0]))} | own


def _places(ids: list[LocationId], stand_ins: Mapping[LocationId, PlaceKey]) -> list[PlaceKey]:
    return [stand_ins[location] for location in ids if location in stand_ins]


def _unknown_ids(story: Story) -> Iterator[Problem]:
    pins = story.episode.pins
    for kind, lists in (("together", pins.together), ("apart", pins.apart), ("same_state", pins.same_state)):
        known, what = (story.shots, "selected shot") if kind == "same_state" else (story.locations, "location")
        for number, ids in enumerate(lists):
            for position, name in enumerate(ids):
                if name not in known:
                    yield Problem(path=f"$.pins.{kind}[{number}][{position}]", message=f"{quoted(name)} is no {what}")
    for number, pin in enumerate(pins.references):
        for field, shot in (("shot", pin.shot), ("source", pin.source)):
            if shot and shot not in story.shots:
                yield Problem(
                    path=f"$.pins.references[{number}].{field}", message=f"{quoted(shot)} is no selected shot"
                )


def _joined_and_apart(story: Story) -> Iterator[Problem]:
    pins = story.episode.pins
    joined = _joined(pins)
    for number, rivals in enumerate(pins.apart):
        path = f"$.pins.apart[{number}]"
        if len(set(rivals)) < len(rivals):
            yield Problem(path=path, message="a location can't be kept apart from itself")
        elif clash := next((found for found in joined.split(rivals) if len(found) > 1), None):
            causes = [
                f"$.pins.together[{n}]" for n, ids in enumerate(pins.together) if joined.together(ids[0], clash[0])
            ]
            yield Problem(path=path, message=f"keeps {few(clash)} apart, but they are joined by {few(causes)}")


def _bad_references(story: Story) -> Iterator[Problem]:
    pins, first = story.episode.pins.references, dict[ShotId, int]()
    for number, pin in enumerate(pins):
        path, earlier = f"$.pins.references[{number}]", first.setdefault(pin.shot, number)
        if pins[earlier] != pin:
            yield Problem(
                path=path, message=f"gives {pin.shot} another reference than $.pins.references[{earlier}] does"
            )
        if pin.source and (message := impossible_reference(story, pin.shot, pin.source, pin.ref_usage)):
            yield Problem(path=path, message=message)
