"""Notices about judgements. Each lasts as long as the judgement that it is about, so the memory holds it by key."""

from collections.abc import Iterable
from dataclasses import replace

from bgplan.memory.cleaning import Report
from bgplan.memory.recall import Known
from bgplan.memory.record import Memory
from bgplan.messages.plan import Notice
from bgplan.planning.notices import distinct, notice

_ABOUT_SHOTS = ("references_defaulted", "state_guessed")  # a location's id may be a shot's too
_ABOUT_PAIRS = ("grouping_disagreement", "link_rejected")


def with_doubts(known: Known, doubts: Iterable[Notice]) -> Known:
    """`doubts` name locations and shots by their ids."""
    memory = known.memory

    def key_of(subject: str, code: str) -> str:
        is_shot = subject in memory.shots and (code in _ABOUT_SHOTS or subject not in memory.places)
        return memory.shots[subject].key if is_shot else memory.places[subject].key

    keyed = (
        doubt.model_copy(update={"subjects": [key_of(subject, doubt.code) for subject in doubt.subjects]})
        for doubt in doubts
    )
    return replace(known, memory=replace(memory, doubts=tuple(distinct([*memory.doubts, *keyed]))))


def doubts_in_ids(memory: Memory) -> list[Notice]:
    """Those whose subjects the latest text has."""
    ids: dict[str, str] = {place.key: location for location, place in memory.places.items() if place.shots}
    ids |= {shot.key: name for name, shot in memory.shots.items()}
    # A location needs no shot for its scenes to change a set.
    known_by: dict[str, dict[str, str]] = {
        "changes_defaulted": {place.key: location for location, place in memory.places.items()}
    }
    named = (
        (doubt, [names[key] for key in doubt.subjects if key in names])
        for doubt in memory.doubts
        for names in [known_by.get(doubt.code, ids)]
    )
    return [
        found
        for doubt, subjects in named
        if len(subjects) > (doubt.code in _ABOUT_PAIRS)
        for found in notice(doubt.code, subjects, doubt.message)
    ]


def reporting_to(doubts: list[Notice], subject: str) -> Report:
    """Notes there that the subject's text lost some words."""
    return lambda field: doubts.extend(
        notice("wording_removed", [subject], f"Banned wording was dropped from {field}.")
    )
