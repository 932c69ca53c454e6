"""The memory of a released plan's text: its locations, scenes and shots, and what the judge said of them."""

from dataclasses import replace
from typing import get_args

from bgplan.hashing import digest
from bgplan.memory.keys import PassageKey, PlaceKey, description_hash, told_apart, words_hash
from bgplan.memory.library import PlanOrder, series_key
from bgplan.memory.record import Memory, RememberedPlace, RememberedShot
from bgplan.memory.released import forms
from bgplan.memory.released.published import shot_key
from bgplan.memory.released.release import Release
from bgplan.memory.released.structure import Structure, main_set
from bgplan.memory.revising import EXCERPT_LENGTH, UNKNOWN_SCENE
from bgplan.messages.documents import Time
from bgplan.messages.plan import ShotJob
from bgplan.planning.links import ClaimedLink
from bgplan.story.ids import LocationId, ShotId
from bgplan.story.states import Staging, View


def memory_of_text(release: Release, structure: Structure) -> Memory:
    """Locations' ids serve as their keys. The release hashed scenes with those, so its hashes are the scenes' keys."""
    plan, judged = release.plan, release.judged
    read, ids = told_apart(release.record.scenes_read), plan.provenance.input_hashes.scenes
    # It has no hash of a scene that the judge failed on, and doesn't say which one that was.
    scenes = [*read, *[UNKNOWN_SCENE] * (len(ids) - len(read))]
    key_of = dict(zip(ids, read, strict=True)) if len(read) == len(ids) else dict.fromkeys(ids, UNKNOWN_SCENE)
    places, shots = _places(release, structure), _shots(release, structure, key_of)
    passages = [*read, *(place.passage for place in places.values()), *(shot.passage for shot in shots.values())]
    return Memory(
        plan.episode_id,
        series_key(release.story.episode),
        plan.provenance.judge,
        PlanOrder(plan.revision, plan.amendment),
        places=places,
        shots=shots,
        scenes=tuple(scenes),
        read_for_links=frozenset(read),
        read_for_changes=frozenset(passages),
        links=tuple(ClaimedLink(**link.model_dump()) for link in judged.links),
        names=tuple(judged.names),
        displaced={found.id: tuple(found.displaced) for found in release.record.corrections},
    )


def _places(release: Release, structure: Structure) -> dict[LocationId, RememberedPlace]:
    story, places = release.story, {}
    for location in dict.fromkeys([*story.shots_at, *story.locations]):
        given = story.locations[location]
        place = RememberedPlace(PlaceKey(location), words_hash(given.label), words_hash(given.description))
        if location in story.shots_at:
            judged = release.judged.sets[release.judged.main_sets[location]]
            place = replace(
                place,
                shots=tuple(description_hash(shot.description) for shot in story.shots_at[location]),
                set=main_set(structure.before, location),
                group=release.groups[location] if structure.is_settled else judged.building,
            )
        places[location] = place
    return places


def _shots(release: Release, structure: Structure, scenes: dict[str, PassageKey]) -> dict[ShotId, RememberedShot]:
    shots = {}
    for name, job in release.jobs.items():
        state, view = release.judged.states[name], release.judged.views.get(name, forms.View())
        judged_set = structure.before[job.location_id][state.set]
        shots[name] = RememberedShot(
            shot_key(name),
            description_hash(job.description),
            job.description[:EXCERPT_LENGTH],
            scenes[release.story.shots[name].scene.id],
            PlaceKey(job.location_id),
            _heading_time(job, release) or state.time,
            Staging(judged_set, state.time),
            is_in_main_set=judged_set == main_set(structure.before, job.location_id),
            view=View(view.size, view.people, tuple(view.objects), view.zoom_of and shot_key(view.zoom_of)),
        )
    return shots


def _heading_time(job: ShotJob, release: Release) -> Time | None:
    """The plan has it only within a hash."""
    hashed = release.plan.provenance.input_hashes.shots.get(job.id)
    times: tuple[Time, ...] = get_args(Time)
    return next((time for time in times if digest(job.description, job.location_id, time, length=16) == hashed), None)
