"""One run of calls of the states question."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from bgplan.judges.model.question import Complaints, Prompt, Question, entries
from bgplan.judges.model.questions.states import form
from bgplan.judges.model.questions.states.changes import change_from, misquotation, named
from bgplan.judges.model.questions.states.findings import Findings
from bgplan.judges.model.questions.states.material import Material, usual_answer_tokens
from bgplan.judges.model.questions.states.sides import arrangement_from
from bgplan.judges.model.questions.states.sites import Sites
from bgplan.judges.model.questions.states.tasks import DesignTask, ReadTask, Run, ShotTask, Task, scene_of
from bgplan.judges.model.questions.states.timeline import timeline
from bgplan.planning.answers import NewSet
from bgplan.planning.ids import NORMAL, condition_slug
from bgplan.story.ids import SetId, set_id
from bgplan.story.index import StoryScene, StoryShot
from bgplan.story.sets import bare_words
from bgplan.story.states import Change, Condition, Staging

Answer = dict[str, Any]
Sets = Mapping[int, SetId]


class States(Question[Task]):
    """What is settled stays settled. Asking again only fills in what was missing or misquoted."""

    question = "states"
    in_order = True

    def __init__(self, sites: Sites) -> None:
        self._sites = sites
        self.findings = Findings()
        self._asked_for_a_quote: set[Task] = set()

    def shots_touched(self, item: Task) -> list[str]:
        return [item.shot.id] if isinstance(item, ShotTask) else []

    def same_scene(self, one: Task, other: Task) -> bool:
        return isinstance(one, DesignTask) or scene_of(one) is scene_of(other)

    def prompt(self, items: Sequence[Task], lean: bool) -> Prompt:
        material = Material(self._sites, self.findings, items, lean).as_json()
        return Prompt(material, form.SCHEMA, answer_tokens=800 + 3 * usual_answer_tokens(material))

    def read(self, items: Sequence[Task], lean: bool, answer: Answer) -> Complaints[Task]:
        material, complaints = Material(self._sites, self.findings, items, lean).numbered(), Complaints[Task]()
        sets = self._read_more_sets(material, answer) | material.sets
        self._read_designs(material, sets, answer, complaints)
        self._read_changes(material, sets, answer, complaints)
        self._read_conditions(sets, answer)
        self._read_shots(material, sets, answer, complaints)
        self._read_flashbacks(material, answer)
        return complaints

    def take_news(self, changes: Sequence[Change], pieces: Run) -> Run:
        """Returns the scenes to read again, since they may undo changes that were not known when they were read."""
        self.findings.changes |= {change.id: change for change in changes}
        since = {change.set: self._sites.story.scene_at[change.scene].position for change in reversed(changes)}

        def is_later(task: Task) -> bool:
            return isinstance(task, ReadTask) and task.home in since and task.scene.position > since[task.home]

        return [later for tasks in pieces if (later := list(filter(is_later, tasks)))]

    def _read_more_sets(self, material: Material, answer: Answer) -> dict[int, SetId]:
        """Calls that find the same space give it the same id."""
        found = {}
        for entry in entries(answer, "more_sets", form.MoreSetEntry):
            if entry.n not in material.sets and entry.n not in found:
                building = material.buildings.get(entry.building)
                name = found[entry.n] = set_id(building, bare_words(entry.label or entry.name), entry.indoor)
                self.findings.new_sets.setdefault(name, NewSet(entry.name, entry.indoor, building, entry.label))
                self.findings.looks.setdefault(name, entry.look)
        return found

    def _read_designs(self, material: Material, sets: Sets, answer: Answer, complaints: Complaints[Task]) -> None:
        findings, known = self.findings, self._sites.brief.known
        for entry in entries(answer, "buildings", form.LookEntry):
            if entry.look and (building := material.buildings.get(entry.n)) in material.buildings_to_design:
                findings.building_looks.setdefault(building, entry.look)
        for entry in entries(answer, "sets", form.LookEntry):
            if (name := sets.get(entry.n)) in material.to_design and (entry.look or known.sets[name].design.look):
                findings.looks.setdefault(name, entry.look)
        for room in entries(answer, "rooms", form.RoomEntry):
            if (name := sets.get(room.n)) in material.to_arrange or name in findings.new_sets:
                findings.arrangements.setdefault(name, arrangement_from(room, sets))
        for task in (task for task in material.tasks if isinstance(task, DesignTask)):
            if task.home in material.to_design and task.home not in findings.looks:
                complaints.failed[task] = "a set has no look"
            elif task.home in material.to_arrange and task.home not in findings.arrangements:
                complaints.failed[task] = "a room's entry is missing or has the wrong form"

    def _read_changes(self, material: Material, sets: Sets, answer: Answer, complaints: Complaints[Task]) -> None:
        problems: dict[StoryScene, str] = {}
        given = (entry for entry in entries(answer, "changes", form.ChangeEntry) if entry.scene in material.scenes)
        for entry in sorted((entry for entry in given if entry.set in sets), key=lambda entry: entry.scene):
            if change := change_from(entry, sets[entry.set], material):
                self.findings.changes[change.id] = change
                if problem := misquotation(self._sites, change):
                    problems[material.scenes[entry.scene]] = problem
        for task in material.tasks:
            if isinstance(task, ReadTask) and not isinstance(answer.get("changes"), list):
                complaints.failed[task] = "the answer lacks its list of changes"
            elif isinstance(task, ReadTask):
                self.findings.scenes_read.add((task.home, task.scene))
        # A model that misquotes twice can't quote.
        reading = {task.scene for task in material.tasks if isinstance(task, ReadTask)}
        for task in material.tasks:
            if isinstance(task, DesignTask) or task.scene not in problems or task in self._asked_for_a_quote:
                continue
            if isinstance(task, ReadTask) or task.scene not in reading:
                complaints.flawed[task] = problems[task.scene]
                self._asked_for_a_quote.add(task)

    def _read_conditions(self, sets: Sets, answer: Answer) -> None:
        for entry in entries(answer, "conditions", form.ConditionEntry):
            name = condition_slug(entry.name, self._sites.story.names)
            if entry.set in sets and entry.text and name != NORMAL:
                home = sets[entry.set]
                if name not in self.findings.conditions_of(home, self._sites):
                    told = Condition(entry.text, name, entry.korean, is_slight=not entry.large)
                    self.findings.conditions.setdefault(home, {})[name] = told

    def _read_shots(self, material: Material, sets: Sets, answer: Answer, complaints: Complaints[Task]) -> None:
        findings = self.findings
        given = {material.shots.get(entry.n): entry for entry in entries(answer, "shots", form.ShotEntry)}
        states = {entry.n: entry for entry in entries(answer, "states", form.StateEntry)}
        things = {
            material.shots.get(entry.shot): entry.thing for entry in entries(answer, "backdrops", form.BackdropEntry)
        }
        # The model may answer by side only where it has the sides in view.
        rooms = {sets.get(room.n) for room in entries(answer, "rooms", form.RoomEntry)}
        with_sides = material.with_sides | rooms & (material.to_arrange | findings.new_sets.keys())
        for task in (task for task in material.tasks if isinstance(task, ShotTask)):
            shot = task.shot
            if (entry := given.get(shot)) is None:
                complaints.failed[task] = "a shot's entry is missing or has the wrong form"
            elif (state := states.get(entry.state)) is None or state.set not in sets:
                complaints.flawed[task] = "a shot's state is not listed, or is of a set that is not"
                if shot.id not in findings.stagings:
                    findings.stagings[shot.id] = Staging(task.home, shot.scene.time)
                    findings.guessed.add(shot.id)
            else:
                home = sets[state.set]
                side = entry.side if home in with_sides and entry.side != "open" else None
                passing, problem = self._passing(home, state.condition or "")
                if home in material.to_arrange and home not in findings.arrangements:
                    problem = "a room's entry is missing or has the wrong form"
                if problem:
                    complaints.flawed[task] = problem
                findings.stagings[shot.id] = Staging(home, state.time, side, state.light, passing)
                findings.guessed.discard(shot.id)
                if home not in with_sides and shot in things:
                    findings.backdrops[shot.id] = things[shot]

    def _passing(self, home: SetId, condition: str) -> tuple[Condition | None, str]:
        """The condition of that name, and what is wrong. A change's name is no fault: the change shows anyway."""
        name = condition_slug(condition, self._sites.story.names)
        conditions = self.findings.conditions_of(home, self._sites)
        if found := conditions.get(condition) or conditions.get(name):
            return found, ""
        changes = (change for _, change in timeline(home, self._sites, self.findings))
        is_harmless = name in (NORMAL, "none") or named([condition], changes, self._sites)
        return None, "" if is_harmless else "a state's condition is not listed for its set"

    def _read_flashbacks(self, material: Material, answer: Answer) -> None:
        """A heading that says "flashback" holds for all its shots, unless the model has picked out some."""
        shows: dict[StoryShot, list[str]] = {
            material.shots[n]: entry.shows
            for entry in entries(answer, "flashbacks", form.FlashbackEntry)
            for n in entry.shots
            if n in material.shots
        }
        picked = {shot.scene for shot in shows}
        for shot in material.asked_shots:
            staging = self.findings.stagings.get(shot.id)
            if staging and (shot in shows or (shot.scene.cutaway and shot.scene not in picked)):
                changes = (change for _, change in timeline(staging.set, self._sites, self.findings))
                shown = named(shows.get(shot, ()), changes, self._sites)
                self.findings.stagings[shot.id] = replace(staging, shows=shown)
