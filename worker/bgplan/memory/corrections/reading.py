"""Takes in a corrections message: checks it against the plan that was reviewed, and reads each correction."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

from bgplan.failures import EpisodeFailed
from bgplan.hashing import digest
from bgplan.memory.corrections.base import Correction, Faults, Origin, unknown
from bgplan.memory.corrections.buildings import Alone, Apart, Together
from bgplan.memory.corrections.contexts import Reviewed
from bgplan.memory.corrections.identity import Indoor, KnownSet, OwnSet, SameSet
from bgplan.memory.corrections.looks import Arrange, Describe, UseImage
from bgplan.memory.corrections.rejections import Dismiss, RedoAsset, RedoShot
from bgplan.memory.corrections.shots import Move, NewState, SameState, SetReference, SetSide, SetTime
from bgplan.memory.keys import PlaceKey, message_hash
from bgplan.messages import corrections as wire
from bgplan.messages.dead_letter import Problem
from bgplan.messages.limits import MAX_CORRECTIONS
from bgplan.messages.problems import first_problems
from bgplan.story.ids import CorrectionId, SetId

_KINDS: tuple[type[Correction], ...] = (
    *(Together, Apart, Alone, SameSet, OwnSet, KnownSet, Indoor),
    *(Describe, UseImage, Arrange, Dismiss, RedoShot),
    *(SetTime, SameState, NewState, SetReference, Move, SetSide),
)
_KIND_FOR = {kind.do: kind for kind in _KINDS}


@dataclass(frozen=True, slots=True)
class ReadCorrections:
    """One corrections message. `withdraw` and `rejudge` act once, and so leave no correction behind."""

    added: tuple[Correction, ...] = ()
    withdrawn: frozenset[CorrectionId] = frozenset()
    rejudged: frozenset[PlaceKey] = frozenset()


def refusal(problems: list[Problem]) -> EpisodeFailed:
    return EpisodeFailed("invalid_episode", "input", problems, of_corrections=True)


def read_corrections(message: wire.Corrections, reviewed: Reviewed, earlier: Sequence[Correction]) -> ReadCorrections:
    """`earlier` has all that the library and the episode hold. Raises EpisodeFailed, with every fault that it finds."""
    standing = {correction.id: correction for correction in earlier if not correction.withdrawn}
    withdrawn = {CorrectionId(given.id or "") for given in message.corrections if given.do == "withdraw"}
    reviewed = replace(reviewed, described=_described(message, reviewed, standing, withdrawn))
    first_number = max((correction.origin.number for correction in earlier), default=0) + 1
    added, rejudged, problems, salt = list[Correction](), set[PlaceKey](), list[Problem](), message_hash(message)
    for number, given in enumerate(message.corrections):
        path = f"$.corrections[{number}]"
        if faults := list(_faults(given, reviewed, standing)):
            problems += [Problem(path=f"{path}.{field}", message=text) for field, text in faults]
        elif given.do == "rejudge":
            rejudged.update(reviewed.places[location] for location in given.locations or reviewed.places)
        elif given.do != "withdraw":
            made = CorrectionId(f"c_{digest(salt, number, length=8)}")
            origin = Origin(made, message.episode_id, first_number + number, path)
            added.append(_kind_of(given, reviewed).read(given, reviewed, origin))
    problems += _rivals(added)
    own = sum(
        found.origin.episode_id == message.episode_id and name not in withdrawn for name, found in standing.items()
    )
    if own + len(added) > MAX_CORRECTIONS:
        advice = f"would leave more than {MAX_CORRECTIONS:,} corrections standing; withdraw some"
        problems.append(Problem(path="$.corrections", message=advice))
    if problems:
        raise refusal(first_problems(problems))
    return ReadCorrections(tuple(added), frozenset(withdrawn), frozenset(rejudged))


def _kind_of(given: wire.Correction, reviewed: Reviewed) -> type[Correction]:
    return RedoAsset if given.do == "redo" and given.id in reviewed.jobs else _KIND_FOR[given.do]


def _faults(given: wire.Correction, reviewed: Reviewed, standing: dict[CorrectionId, Correction]) -> Faults:
    if given.do == "withdraw":
        return unknown("id", given.id, standing, "standing correction")
    if given.do == "rejudge":
        return unknown("locations", given.locations, reviewed.places, "location of the plan")
    return _kind_of(given, reviewed).faults(given, reviewed)


def _described(
    message: wire.Corrections,
    reviewed: Reviewed,
    standing: dict[CorrectionId, Correction],
    withdrawn: set[CorrectionId],
) -> set[SetId]:
    looks = (
        found for name, found in standing.items() if name not in withdrawn and isinstance(found, Describe | UseImage)
    )
    named = (given.id or "" for given in message.corrections if given.do in ("describe", "use_image"))
    now = {reviewed.jobs[name].set if name in reviewed.jobs else SetId(name) for name in named}
    return now | {correction.target.set for correction in looks}


def _rivals(added: Sequence[Correction]) -> Iterator[Problem]:
    """Two in one message that settle one thing in two ways. Across messages, the later holds."""
    first: dict[Hashable, tuple[Correction, object]] = {}
    for correction in added:
        for subject, verdict in correction.verdicts().items():
            rival, its_verdict = first.setdefault(subject, (correction, verdict))
            if its_verdict != verdict:
                yield Problem(path=correction.origin.path, message=f"contradicts {rival.origin.path}")
                break
