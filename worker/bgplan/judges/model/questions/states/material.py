"""What one call of the states question shows the model: some sets, and the scenes that play in them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from bgplan.judges.model.passages import PASSAGE_LENGTH, passages_of, without_blank_lines
from bgplan.judges.model.question import excerpt, without_blanks
from bgplan.judges.model.questions.states import tasks as sizes
from bgplan.judges.model.questions.states.findings import Findings
from bgplan.judges.model.questions.states.sides import names_at
from bgplan.judges.model.questions.states.sites import Sites
from bgplan.judges.model.questions.states.tasks import DesignTask, ReadTask, ShotTask, Task, scene_of
from bgplan.judges.model.questions.states.timeline import BEFORE_THE_EPISODE, in_force, name_of, timeline
from bgplan.messages.arrangement import SPOTS
from bgplan.story.ids import BuildingId, SetId
from bgplan.story.index import StoryScene, StoryShot

_MOST_PLACES, _MOST_CONDITIONS, _MOST_CHANGES = 6, 6, 24  # of one set
_MOST_NEW_SETS, _MOST_WITH_SIDES, _LEAN_OTHERS = 8, 4, 2  # of the other sets
_MOST_OTHER_SHOTS, _LONGEST_OTHER_SHOT = 60, 160  # of one scene
_OPENING = 48
_EMPTY_ANSWER_TOKENS, _CHANGE_TOKENS_A_SHOT = 36, 4

Json = dict[str, Any]


@dataclass(frozen=True)
class Material:
    """Everything is numbered within the call, since real ids would shift with edits and leak into answers.

    It must be read before the call's answer goes into `findings`, which `numbered` sees to.
    """

    sites: Sites
    findings: Findings
    tasks: Sequence[Task]
    lean: bool

    def numbered(self) -> "Material":
        _ = self.sets, self.buildings, self.to_design, self.to_arrange, self.buildings_to_design, self.with_sides
        return self

    @cached_property
    def own(self) -> list[SetId]:
        return list(dict.fromkeys(task.home for task in self.tasks))

    @cached_property
    def scenes(self) -> dict[int, StoryScene]:
        scenes = {scene for task in self.tasks if (scene := scene_of(task))}
        return dict(enumerate(sorted(scenes, key=lambda scene: scene.position), 1))

    @cached_property
    def asked_shots(self) -> dict[StoryShot, SetId]:
        return {task.shot: task.home for task in self.tasks if isinstance(task, ShotTask)}

    @cached_property
    def shots(self) -> dict[int, StoryShot]:
        """With the other shots of a scene that is cut over calls: a change or a reverse refers to them."""
        shown, main_sets = set(self.asked_shots), self.sites.brief.known.main_sets
        for scene in () if self.lean else self.scenes.values():
            at_home = (shot for shot in self.sites.story.shots_in[scene] if main_sets.get(shot.location) in self.own)
            others = [shot for shot in at_home if shot not in shown]
            shown.update(others[:: len(others) // _MOST_OTHER_SHOTS + 1])
        return dict(enumerate(sorted(shown, key=lambda shot: shot.position), 1))

    @cached_property
    def sets(self) -> dict[int, SetId]:
        added = list(self.findings.new_sets)[-_MOST_NEW_SETS:]
        others = [*added, *self.sites.others(self.own, list(self.scenes.values()))]
        return dict(enumerate([*self.own, *others[: _LEAN_OTHERS if self.lean else None]], 1))

    @cached_property
    def buildings(self) -> dict[int, BuildingId]:
        return dict(enumerate(dict.fromkeys(self.sites.brief.known.sets[home].building for home in self.own), 1))

    @cached_property
    def to_design(self) -> set[SetId]:
        return self._designed & self.sites.brief.to_design - self.findings.looks.keys()

    @cached_property
    def to_arrange(self) -> set[SetId]:
        return self._designed & self.sites.brief.to_arrange - self.findings.arrangements.keys()

    @cached_property
    def buildings_to_design(self) -> set[BuildingId]:
        shown = {self.sites.brief.known.sets[home].building for home in {*self._designed, *self.asked_shots.values()}}
        return {name for name in shown if self.sites.needs_a_look(name) and not self._building_look(name)}

    @cached_property
    def with_sides(self) -> set[SetId]:
        """The sets whose arrangement is shown."""
        arranged = [name for name in self.sets.values() if self.findings.arrangement_of(name, self.sites)]
        others = [name for name in arranged if name not in self.own]
        return set(arranged).difference(others[_MOST_WITH_SIDES:])

    def as_json(self) -> Json:
        own = {n: name for n, name in self.sets.items() if name in self.own}
        return without_blanks(
            world=excerpt(self.sites.story.episode.visual_world_rules, 300 if self.lean else 3000),
            buildings=[{"n": n} for n, name in self.buildings.items() if name in self.buildings_to_design],
            drawn_buildings=[
                {"n": n, "look": look} for n, name in self.buildings.items() if (look := self._building_look(name))
            ],
            sets=[self._own_set(n, name) for n, name in own.items() if name in self.to_design],
            drawn_sets=[self._own_set(n, name) for n, name in own.items() if name not in self.to_design],
            rooms=[{"n": n} for n, name in own.items() if name in self.to_arrange],
            other_sets=[self._other_set(n, name) for n, name in self.sets.items() if n not in own],
            known_changes=[change for n, name in self.sets.items() for change in self._changes(n, name)],
            scenes=list(self._scenes()),
        )

    @cached_property
    def _designed(self) -> set[SetId]:
        return {task.home for task in self.tasks if isinstance(task, DesignTask)}

    @cached_property
    def _texts(self) -> dict[StoryScene, str]:
        """The passages that are to be read, or else some context for the shots."""
        starts: dict[StoryScene, set[int]] = {}
        for task in self.tasks:
            if isinstance(task, ReadTask):
                starts.setdefault(task.scene, set()).add(task.start)
        context = 0 if self.lean else PASSAGE_LENGTH
        return {
            scene: passages_of(scene.text, starts[scene]) if scene in starts else excerpt(scene.text, context)
            for scene in self.scenes.values()
        }

    def _unless_repeating(self, description: str, scenes: Iterable[StoryScene]) -> str:
        """Descriptions are often cut from the script. Their opening then says where to find them."""
        is_repeated = len(description) > _OPENING and any(
            without_blank_lines(description) in self._texts[scene] for scene in scenes
        )
        return f"{description[:_OPENING]}…" if is_repeated else description

    def _building_look(self, name: BuildingId) -> str:
        known = self.sites.brief.known.buildings.get(name)
        return (known.look if known else "") or self.findings.building_looks.get(name, "")

    def _own_set(self, n: int, name: SetId) -> Json:
        sites, design = self.sites, self.sites.brief.known.sets[name].design
        present = {location for scene in self.scenes.values() for location in scene.locations}
        locations = sorted(sites.locations_of.get(name, []), key=lambda location: location not in present)
        is_designed = name in self.to_design | self.to_arrange
        length = 200 if self.lean else sizes.LONGEST_DESCRIPTION if is_designed else 600
        places = {
            (place.label, place.description): None
            for location in locations[:_MOST_PLACES]
            if (place := sites.story.locations[location]) and (is_designed or location in present)
        } or {(label.text, label.description): None for label in sites.brief.known.sets[name].labels[-1:]}
        scenes = dict.fromkeys(task.scene for task in self.tasks if isinstance(task, ReadTask) and task.home == name)
        look = excerpt(self.findings.looks.get(name) or design.look, 400)
        return self._any_set(n, name) | without_blanks(
            outdoor=not design.indoor or None,
            places=[
                without_blanks(
                    label=excerpt(label, 200), description=self._unless_repeating(excerpt(description, length), scenes)
                )
                for label, description in places
            ],
            **{"draft" if name in self.to_design else "look": look},
            conditions=[
                {"name": key, "text": excerpt(condition.text, 200)}
                for key, condition in list(self.findings.conditions_of(name, sites).items())[-_MOST_CONDITIONS:]
            ],
        )

    def _other_set(self, n: int, name: SetId) -> Json:
        if new := self.findings.new_sets.get(name):
            labels = [new.label]
        else:
            here = [self.sites.story.locations[location].label for location in self.sites.locations_of.get(name, [])]
            labels = here or [label.text for label in self.sites.brief.known.sets[name].labels[-1:]]
        return self._any_set(n, name) | without_blanks(label=excerpt(labels[0], 80) if labels else "")

    def _any_set(self, n: int, name: SetId) -> Json:
        found = self.findings.new_sets.get(name) or self.sites.brief.known.sets[name]
        arrangement = self.findings.arrangement_of(name, self.sites) if name in self.with_sides else None
        return without_blanks(
            n=n,
            building=next((number for number, building in self.buildings.items() if building == found.building), None),
            name=found.name,
            sides=arrangement and {spot: names_at(arrangement, spot) for spot in SPOTS},
        )

    def _changes(self, n: int, name: SetId) -> Iterator[Json]:
        """What has happened to a set by the last of these scenes. What is still to be seen is the last to be cut."""
        if not self.scenes:
            return
        last = self.scenes[len(self.scenes)].position
        history = [
            (moment, change) for moment, change in timeline(name, self.sites, self.findings) if moment[0] <= last
        ]
        names = {change.id: name_of(change, self.sites) for _, change in history}
        showing = {change.id for change in in_force(change for _, change in history)}
        wanted = [change.id for _, change in history if name in self.own or change.id in showing]
        listed = set(sorted(wanted, key=showing.__contains__)[-(2 if self.lean else _MOST_CHANGES) :])
        for moment, change in (pair for pair in history if pair[1].id in listed):
            number, scene = next(pair for pair in self.scenes.items() if pair[1].position >= moment[0])
            is_doubted = moment != BEFORE_THE_EPISODE and not self.sites.is_quoted(change)
            if is_doubted and scene.position != moment[0]:
                continue
            yield without_blanks(
                set=n,
                **{"scene" if scene.position == moment[0] else "before": number},
                name=names[change.id],
                text=excerpt(change.condition.text, 200) if change.condition else "",
                ends=[names[ended] for ended in change.ends if ended in listed],
                recheck=is_doubted or None,
            )

    def _scenes(self) -> Iterator[Json]:
        numbers = {name: n for n, name in self.sets.items()}
        homes: dict[StoryScene, list[SetId]] = {}
        for task in self.tasks:
            if not isinstance(task, DesignTask):
                homes.setdefault(task.scene, []).append(task.home)
        shots: dict[StoryScene, dict[int, StoryShot]] = {}
        for n, shot in self.shots.items():
            shots.setdefault(shot.scene, {})[n] = shot
        for n, scene in self.scenes.items():
            home = next(name for name in self.sites.homes(scene) if name in homes[scene])
            shown = shots.get(scene, {}).items()
            yield without_blanks(
                n=n,
                heading=excerpt(scene.heading, 300),
                time=scene.time,
                guess=scene.is_time_guessed or None,
                cutaway=scene.cutaway,
                at=numbers[home],
                label=self._label(scene, home),
                text=self._texts[scene],
                shots=[
                    without_blanks(
                        n=number,
                        at=numbers[self.asked_shots[shot]] if self.asked_shots[shot] != home else None,
                        shows=self._unless_repeating(excerpt(shot.description, sizes.LONGEST_SHOT), [scene]),
                    )
                    for number, shot in shown
                    if shot in self.asked_shots
                ],
                other_shots=[
                    {"n": number, "shows": excerpt(shot.description, _LONGEST_OTHER_SHOT)}
                    for number, shot in shown
                    if shot not in self.asked_shots
                ],
            )

    def _label(self, scene: StoryScene, home: SetId) -> str:
        """Which of its places the scene is at, for a set that has several: one of them may be "after the fire"."""
        locations = self.sites.locations_of[home]
        location = next(location for location in scene.locations if location in locations)
        return excerpt(self.sites.story.locations[location].label, 200) if len(locations) > 1 else ""


def usual_answer_tokens(material: Json) -> int:
    shots = [
        (shot.get("at", scene["at"]), scene["time"])
        for scene in material.get("scenes", ())
        for shot in scene.get("shots", ())
    ]
    return (
        _EMPTY_ANSWER_TOKENS
        + sizes.BUILDING_TOKENS * len(material.get("buildings", ()))
        + sizes.LOOK_TOKENS * len(material.get("sets", ()))
        + sizes.ROOM_TOKENS * len(material.get("rooms", ()))
        + sizes.STATE_TOKENS * len(set(shots))
        + (sizes.SHOT_TOKENS + _CHANGE_TOKENS_A_SHOT) * len(shots)
    )
