"""Sets: each location's main set and building, and which of them are one, or known already."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from pydantic import BaseModel

from bgplan.hashing import digest
from bgplan.judges.model import schemas
from bgplan.judges.model.batching import batches, in_turn
from bgplan.judges.model.question import Complaints, Prompt, Question, entries, excerpt, without_blanks, wording_flaws
from bgplan.llm.tokens import estimate_tokens
from bgplan.planning.answers import KnownSets, Place
from bgplan.planning.partition import Partition
from bgplan.story.ids import SetId
from bgplan.story.index import Story
from bgplan.story.lookalikes import fragments, shortlists
from bgplan.story.sets import Set, label_of

_MOST_ASKED = 24
_MOST_OTHERS, _MOST_KNOWN, _LEAN_CONTEXT = 48, 40, 8
_LOOKALIKES_EACH = 4
_LONGEST_DESCRIPTION, _CONTEXT_DESCRIPTION = 600, 100
SCHEMA = schemas.record(
    locations=schemas.records(
        _MOST_ASKED,
        n=schemas.INTEGER,
        name=schemas.text(60),
        indoor=schemas.BOOLEAN,
        set=schemas.INTEGER,
        building=schemas.INTEGER,
    )
)


class _Entry(BaseModel):
    n: int
    name: str
    indoor: bool
    set: int = 0
    building: int = 0


@dataclass(frozen=True, slots=True)
class _Told:
    """Each pointer is a location's id or a known set."""

    name: str
    indoor: bool
    same: str | Set
    building: str | Set


@dataclass(frozen=True, slots=True)
class _Candidates:
    """What the asked locations may be the same as."""

    sets: dict[SetId, Set]
    open_locations: frozenset[str]
    alike_sets: Mapping[str, list[SetId]]  # by asked location, the likeliest first
    alike_locations: Mapping[str, list[str]]


def sets_question(story: Story, locations: Sequence[str], known: KnownSets) -> "Sets":
    # A location that is asked about again must not simply be told its old answer.
    doubted = {known.main_sets.get(location) for location in locations}
    sets = {name: found for name, found in known.sets.items() if name not in doubted}
    settled = known.main_sets.keys() - set(locations)
    texts = {
        location: _location_text(story, location) for location in story.locations_in_order if location not in settled
    }
    wanted = [texts[location] for location in locations]
    alike_sets = shortlists(wanted, {name: _set_text(found) for name, found in sets.items()}, _LOOKALIKES_EACH)
    alike_locations = shortlists(wanted, texts, _LOOKALIKES_EACH + 1)
    labels = {location: story.locations[location].label.casefold() for location in locations}
    namesakes: dict[str, list[SetId]] = {}
    for name, found in sets.items():
        for label in found.labels:
            namesakes.setdefault(label.text.casefold(), []).append(name)
    candidates = _Candidates(
        sets,
        frozenset(texts),
        {
            location: _with_a_namesake_first(alike_sets[texts[location]], namesakes.get(labels[location], []))
            for location in locations
        },
        {location: alike_locations[texts[location]] for location in locations},
    )
    return Sets(story, locations, known, candidates)


def _with_a_namesake_first(alike: list[SetId], namesakes: Sequence[SetId]) -> list[SetId]:
    """The likeliest set that has had the very label, or else the newest, however other descriptions read."""
    first = [name for name in alike if name in namesakes][:1] or namesakes[-1:]
    return list(dict.fromkeys([*first, *alike]))


class Sets(Question[str]):
    question = "sets"

    def __init__(self, story: Story, locations: Sequence[str], known: KnownSets, candidates: _Candidates) -> None:
        self._story, self._asked, self._known, self._candidates = story, locations, known, candidates
        self._told: dict[str, _Told] = {}

    def pieces(self, prompt_tokens: int) -> list[list[str]]:
        tokens = (estimate_tokens(str(self._entry(0, location, _LONGEST_DESCRIPTION))) for location in self._asked)
        weights = [max(1, _MOST_ASKED * 2 * count / prompt_tokens) for count in tokens]
        return batches(
            self._asked,
            weights,
            [(0, digest(_location_text(self._story, location))) for location in self._asked],
            _MOST_ASKED,
        )

    def prompt(self, items: Sequence[str], lean: bool) -> Prompt:
        listed = self._listed(items, lean)
        first_in: dict[str, int] = {}
        described = []
        for n, entry in enumerate(listed, 1):
            if isinstance(entry, Set):
                described.append(_known_entry(n, entry, first_in.setdefault(entry.building, n), lean))
            else:
                own, context = (_CONTEXT_DESCRIPTION, 0) if lean else (_LONGEST_DESCRIPTION, _CONTEXT_DESCRIPTION)
                described.append(self._entry(n, entry, own if n <= len(items) else context))
        world = excerpt(self._story.episode.visual_world_rules, 0 if lean else 2000)
        material = without_blanks(world=world, locations=described[: len(items)], others=described[len(items) :])
        return Prompt(material, SCHEMA, answer_tokens=100 + 60 * len(items))

    def read(self, items: Sequence[str], lean: bool, answer: dict[str, Any]) -> Complaints[str]:
        listed, complaints = dict(enumerate(self._listed(items, lean), 1)), Complaints[str]()
        given = {entry.n: entry for entry in entries(answer, "locations", _Entry)}
        for n, location in enumerate(items, 1):
            if (entry := given.get(n)) is None:
                complaints.failed[location] = "a location's entry is missing or has the wrong form"
                continue
            told = _Told(
                entry.name, entry.indoor, listed.get(entry.set, location), listed.get(entry.building, location)
            )
            # Asked again for its wording, it has fewer neighbours in view than it had.
            first = self._told.get(location, told)
            self._told[location] = _Told(told.name, first.indoor, first.same, first.building)
            if flaws := wording_flaws(self._story.names, [("name", entry.name, "set")]):
                complaints.flawed[location] = flaws
        return complaints

    def shots_touched(self, item: str) -> list[str]:
        return [shot.id for shot in self._story.shots_at.get(item, ())]

    def result(self) -> dict[str, Place]:
        """No chain of answers makes two known sets one, nor two known buildings. A known id sorts after "at …"."""
        told = {location: self._told[location] for location in self._asked if location in self._told}
        named = [
            found for answer in told.values() for found in (answer.same, answer.building) if isinstance(found, Set)
        ]
        sets, buildings = Partition([[found.id for found in named]]), Partition([[found.building for found in named]])
        for location, answer in told.items():
            same = answer.same
            if self._may_be(location, same) and sets.join(
                f"at {location}", same.id if isinstance(same, Set) else f"at {same}"
            ):
                buildings.join(f"at {location}", _building_key(same))
        for location, answer in told.items():
            buildings.join(f"at {location}", _building_key(answer.building))
        return {
            location: Place(
                answer.name,
                answer.indoor,
                max(sets.members(f"at {location}")),
                max(buildings.members(f"at {location}")),
            )
            for location, answer in told.items()
        }

    def _may_be(self, location: str, other: str | Set) -> bool:
        """A number is easily off by one. The rest of the answer must bear it out, since in doubt a set is new."""
        told, locations = self._told[location], self._story.locations
        if isinstance(other, Set):
            return not fragments(told.name).isdisjoint(fragments(other.name))
        kinds = {locations[location].kind, locations[other].kind} - {None}
        return other in self._told and self._told[other].indoor == told.indoor and len(kinds) < 2

    def _listed(self, items: Sequence[str], lean: bool) -> list[str | Set]:
        """The items, other open locations, and last a short list of the known sets.

        The prompt asks for the highest number, so an answer points past its own call wherever it can.
        """
        candidates = self._candidates
        position = {location: number for number, location in enumerate(self._story.locations_in_order)}
        middle = (position[items[0]] + position[items[-1]]) / 2
        nearest = sorted(position, key=lambda location: abs(position[location] - middle))
        is_open = candidates.open_locations.difference(items)

        alike = in_turn(candidates.alike_locations[location] for location in items)
        others = [location for location in dict.fromkeys([*alike, *nearest]) if location in is_open]
        most_known = _LEAN_CONTEXT if lean else min(_MOST_KNOWN, 16 + _LOOKALIKES_EACH * len(items))
        likely = chain(
            in_turn(candidates.alike_sets[location] for location in items),
            (self._known.main_sets[location] for location in nearest if location in self._known.main_sets),
            islice(reversed(candidates.sets), most_known),
        )
        known = [candidates.sets[name] for name in dict.fromkeys(likely) if name in candidates.sets][:most_known]
        return [
            *items,
            *sorted(others[: _LEAN_CONTEXT if lean else _MOST_OTHERS], key=position.__getitem__),
            *sorted(known, key=lambda found: (found.building, found.id)),
        ]

    def _entry(self, n: int, location: str, length: int) -> dict[str, Any]:
        place, shots = self._story.locations[location], self._story.shots_at.get(location)
        heading = label_of(self._story, location).heading if length else ""
        return without_blanks(
            n=n,
            label=excerpt(place.label, 200),
            kind=place.kind,
            heading=_unless_repeating(heading, place.label),
            description=excerpt(place.description, length),
            shows="" if place.description else excerpt(shots[0].description if shots else "", min(length, 200)),
        )


def _known_entry(n: int, known: Set, building: int, lean: bool) -> dict[str, Any]:
    first = known.labels[0] if known.labels and not lean else None
    return without_blanks(
        n=n,
        name=known.name,
        building=building,
        labels=list(dict.fromkeys(label.text for label in known.labels))[-3:],
        heading=first and _unless_repeating(first.heading, first.text),
        description=(first and first.description) or excerpt(known.design.look, 0 if lean else 160),
    )


def _unless_repeating(heading: str, label: str) -> str:
    """A heading may say whose room it is. One that opens with the label adds only the time."""
    return "" if heading.startswith(label) else heading


def _location_text(story: Story, location: str) -> str:
    label = label_of(story, location)
    return f"{label.text} {label.heading} {label.description}"


def _set_text(known: Set) -> str:
    """Only the start of it is compared, so a label that every episode repeats must not crowd the description out."""
    labels = known.labels
    described = (f"{label.heading} {label.description}" for label in labels[:3])
    return " ".join([known.name, *dict.fromkeys(label.text for label in labels), *described])


def _building_key(pointer: str | Set) -> str:
    return pointer.building if isinstance(pointer, Set) else f"at {pointer}"
