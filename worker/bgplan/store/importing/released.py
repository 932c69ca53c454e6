"""A store of release 0.1. It held each episode's latest plan and text, from which a series' library is rebuilt."""

import json
import time
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bgplan.hashing import digest
from bgplan.memory.carried import opened
from bgplan.memory.library import Library, PlanOrder, key_of_lone, key_of_series
from bgplan.memory.series import merged
from bgplan.memory.stored import Unreadable
from bgplan.messages.episode import Continuity
from bgplan.messages.plan import Plan
from bgplan.store import schema
from bgplan.store.episodes import KeptEpisode, PackedEpisode, packed_episode
from bgplan.store.importing.entries import Entries
from bgplan.store.importing.source import Arriving, Contents, Listed, Opened, Row, Rows
from bgplan.store.packing import packed

Json = TypeVar("Json", dict[str, Any], list[Any])

_PLAN, _TEXT, _STAMP, _MARK = (f"{{memory}}:{kind}:" for kind in ("plan", "episode", "stamp", "mark"))
_POINTER, _POINTED = "latest:", "plan:"  # before there were series
_ANSWER = "answer:"
_ANSWERS_IN_A_BATCH = 200


class _Heading(BaseModel):
    """What a plan, an episode and the mark of a waiting one all begin with."""

    episode_id: str
    continuity: Continuity | None = None
    revision: int = 1
    amendment: int = 0
    request_id: str = ""

    @property
    def order(self) -> PlanOrder:
        return PlanOrder(self.revision, self.amendment)

    @property
    def series(self) -> str:
        return key_of_series(self.continuity.series) if self.continuity else key_of_lone(self.episode_id)

    @property
    def number(self) -> int:
        return self.continuity.episode if self.continuity else 1


@dataclass(frozen=True, slots=True)
class _Latest:
    heading: _Heading
    plan_key: str
    text_key: str | None = None


@dataclass(frozen=True)
class ReleasedStore:
    location: str
    entries: Entries

    def contents(self) -> Contents:
        latest, problems = self._latest
        series: dict[str, list[Listed]] = {}
        for heading in sorted(
            (found.heading for found in latest.values()), key=lambda h: (h.series, h.number, h.episode_id)
        ):
            series.setdefault(heading.series, []).append(Listed(heading.episode_id, heading.order, heading.request_id))
        return Contents(series, problems)

    def opened(self, series: str, episode_ids: Collection[str]) -> Opened:
        """An episode whose plan can't be read is copied as it is, so that it fails and is not planned afresh."""
        library, episodes, problems = Library(series), [], []
        for latest in (self._latest[0][name] for name in episode_ids):
            body = self.entries.value(latest.plan_key) or b""
            text = self.entries.value(latest.text_key) if latest.text_key else None
            try:
                carried, episode = _opened(body, text)
            except Unreadable as error:
                episodes.append(Arriving(_unreadable_row(latest.heading, body, text)))
                advice = "Its messages will fail until you `bgplan remember` a sound copy of that plan, or forget it"
                problems.append(f"the plan of {latest.heading.episode_id} can't be read: {error}. {advice}")
            else:
                library = merged(carried, library)  # The later episode wins a tie.
                episodes.append(Arriving(packed_episode(episode)))
        return Opened(library, episodes, problems)

    def other_rows(self) -> Iterator[Rows]:
        yield schema.arrivals, list(self._arrivals())
        answers = (
            {"key": key, "expires_at": expiry, "body": packed(value)}
            for key in self.entries.keys_like(_ANSWER)
            if (expiry := self.entries.expiry(key)) > time.time() and (value := self.entries.value(key))
        )
        while batch := list(islice(answers, _ANSWERS_IN_A_BATCH)):
            yield schema.answers, batch

    @cached_property
    def _latest(self) -> tuple[dict[str, _Latest], list[str]]:
        """By episode_id; and the entries that don't even tell which episode they are of."""
        found, nameless = dict[str, _Latest](), list[str]()
        for key in self.entries.keys_like(_PLAN):
            name = key.removeprefix(_PLAN)
            if heading := self._heading(key) or self._heading_beside(name):
                found[heading.episode_id] = _Latest(heading, key, _TEXT + name)
            else:
                nameless.append(key)
        for key in self.entries.keys_like(_POINTER):
            plan_key = f"{_POINTED}{_parsed(self.entries.value(key), dict).get('request_id')}"
            if heading := self._heading(plan_key):
                if _outranks(heading, found.get(heading.episode_id)):
                    found[heading.episode_id] = _Latest(heading, plan_key)
            elif self.entries.value(plan_key) and key.removeprefix(_POINTER) not in set(map(digest, found)):
                nameless.append(plan_key)
        advice = "If its episode matters, `bgplan remember` a sound copy of its plan"
        return found, [f"the entry {key} is damaged, and was left out. {advice}" for key in nameless]

    def _heading(self, key: str) -> _Heading | None:
        with suppress(ValidationError):
            return _Heading.model_validate_json(self.entries.value(key) or b"")
        return None

    def _heading_beside(self, name: str) -> _Heading | None:
        """For a damaged plan: its episode tells its id, and its stamp its numbers."""
        heading, stamp = self._heading(_TEXT + name), _parsed(self.entries.value(_STAMP + name), list)
        with suppress(ValidationError):
            numbers = dict(zip(("revision", "amendment", "request_id"), stamp, strict=False))
            return heading and _Heading.model_validate(dict(heading) | numbers)
        return heading

    def _arrivals(self) -> Iterator[Row]:
        """Of the episodes that wait in the broker, so that later ones go on counting on them."""
        marks = ((self._heading(key), self.entries.expiry(key)) for key in self.entries.keys_like(_MARK))
        for mark, expiry in {mark.episode_id: (mark, expiry) for mark, expiry in marks if mark}.values():
            if (place := mark.continuity) and expiry > time.time():
                position = {"season": place.season, "number": place.episode, "follows": place.predecessor}
                yield {"episode_id": mark.episode_id, "series": mark.series, "expires_at": expiry, **position}


def _outranks(pointed: _Heading, rival: _Latest | None) -> bool:
    """After a rollback, a worker that knew no series or corrections may have planned a later revision."""
    if rival is None:
        return True
    return pointed.order > rival.heading.order and not (rival.heading.continuity or rival.heading.amendment)


def _opened(body: bytes, text: bytes | None) -> tuple[Library, KeptEpisode]:
    try:
        plan = Plan.model_validate_json(body)
    except ValidationError:
        raise Unreadable("it is damaged") from None
    if (carried := opened(plan)) is None:
        raise Unreadable("it has no record")
    return carried[0], KeptEpisode(plan, body, carried[1], text)


def _unreadable_row(heading: _Heading, body: bytes, text: bytes | None) -> PackedEpisode:
    """Its memory is only its record's version, by which the error can tell a later release's from a damaged one."""
    version = None
    with suppress(LookupError, TypeError):
        version = _parsed(body, dict)["provenance"]["judgements"]["version"]
    return {
        "episode_id": heading.episode_id,
        "series": heading.series,
        "season": 1,
        "number": heading.number,
        "revision": heading.revision,
        "amendment": heading.amendment,
        "request_id": heading.request_id,
        "has_text": text is not None,
        "plan": packed(body),
        "memory": packed(json.dumps({"version": version})),
        "text": None if text is None else packed(text),
    }


def _parsed(stored: bytes | None, kind: type[Json]) -> Json:
    """Empty unless it is JSON of that kind."""
    with suppress(ValueError):
        if isinstance(value := json.loads(stored or b""), kind):
            return value
    return kind()
