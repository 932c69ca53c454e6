"""Fits a judge's fresh answers to what is known. What stands gives way only to what an edit shows."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace

from bgplan.memory.changes import passages_in
from bgplan.memory.cleaning import clean_view
from bgplan.memory.designing import with_designs, with_doors, with_labels, with_lights
from bgplan.memory.doubts import reporting_to, with_doubts
from bgplan.memory.finding import with_changes
from bgplan.memory.grouping import with_groups
from bgplan.memory.recall import Known, Questions
from bgplan.memory.staging import with_new_sets, with_stagings
from bgplan.planning.answers import Brief, Connections, Scenery
from bgplan.planning.notices import notice
from bgplan.story.ids import LocationId, ShotId
from bgplan.story.states import View


@dataclass(frozen=True, slots=True)
class Answers:
    """To the questions that follow the one about sets. An item without an answer takes its default."""

    brief: Brief
    scenery: Scenery = field(default_factory=Scenery)
    connections: Connections = field(default_factory=Connections)
    views: Mapping[ShotId, View] = field(default_factory=dict)
    unconnected: Collection[int] = ()  # the scenes that the connections question failed on
    unread: Collection[int] = ()  # those that the states question failed on


def merge(known: Known, questions: Questions, answers: Answers, sets_before: Collection[str]) -> Known:
    """`sets_before` has the sets that the library had before this message."""
    names = tuple(sorted({*known.memory.names, *answers.connections.names}))
    known = replace(known, memory=replace(known.memory, names=names))
    known, brief = _with_views(known, questions, answers.views), answers.brief
    known, scenery = with_new_sets(known, brief, answers.scenery)
    known, change_ids = with_changes(known, questions, brief, scenery)
    known = with_stagings(known, questions, brief, scenery, change_ids)
    known = with_doubts(known, notice("changes_defaulted", _unread_locations(known, answers)))
    known = with_groups(known, questions, answers.connections, answers.unconnected, sets_before)
    known = with_designs(known, questions, brief, scenery)
    known = with_doors(with_labels(known)) if questions.occasion.is_revision or questions.unplaced else known
    return _with_readings(with_lights(known, scenery), questions, answers)


def _with_views(known: Known, questions: Questions, views: Mapping[ShotId, View]) -> Known:
    shots, doubts = (
        dict(known.memory.shots),
        notice("references_defaulted", (s for s in questions.to_view if s not in views)),
    )
    for name in questions.to_view:
        view = clean_view(views.get(name, View()), known.names, reporting_to(doubts, name))
        zoomed = shots[view.zoom_of].key if view.zoom_of in shots else ""
        shots[name] = replace(shots[name], view=replace(view, zoom_of=zoomed))
    return with_doubts(replace(known, memory=replace(known.memory, shots=shots)), doubts)


def _unread_locations(known: Known, answers: Answers) -> list[LocationId]:
    unread = {location for index in answers.unread for location in known.story.scene_at[index].locations}
    return [location for location in answers.brief.locations if location in unread]


def _with_readings(known: Known, questions: Questions, answers: Answers) -> Known:
    """What the judge failed on stays unread, and is asked about again at the next revision."""
    story, memory, brief = known.story, known.memory, answers.brief
    is_whole = questions.occasion.is_revision
    asked = (
        {scene for location in brief.locations for scene in story.scenes_at[location]} if questions.unplaced else set()
    )
    unplaced = {location for location in questions.to_place if not memory.places[location].set}
    read = (
        scene
        for scene in story.scenes
        if (is_whole or scene in asked) and scene.index not in answers.unread and unplaced.isdisjoint(scene.locations)
    )
    for_changes = {passage.key for scene in read for passage in passages_in(story, memory, scene)}
    for_changes |= {place.passage for at, place in memory.places.items() if is_whole and not story.scenes_at[at]}
    connected = (story.scene_at[index] for index in questions.to_connect if index not in answers.unconnected)
    failed = {
        name
        for index in answers.unread
        for at in story.scene_at[index].locations
        if (name := brief.known.main_sets.get(at))
    }
    considered = {change.id for name, changes in brief.entering.items() if name not in failed for change in changes}
    return replace(
        known,
        memory=replace(
            memory,
            read_for_changes=memory.read_for_changes | for_changes,
            read_for_links=memory.read_for_links | {memory.scenes[scene.position] for scene in connected},
            considered=memory.considered | considered,
        ),
    )
