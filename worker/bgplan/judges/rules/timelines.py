"""What the story does to each set, scene by scene, and so how each shot finds it."""

import re
from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from itertools import groupby

from bgplan.judges.rules.conditions import (
    BLACKOUT,
    BURNT,
    CONDITIONS,
    ON_FIRE,
    REPAIRED,
    covers,
    is_ours,
    passing_condition,
)
from bgplan.judges.rules.events import Event, Placing, events_and_shots
from bgplan.judges.rules.signs import Here
from bgplan.judges.rules.vocabulary import LONGEST_LABEL
from bgplan.planning.answers import Brief
from bgplan.story.cutaways import Cutaway, marks_in
from bgplan.story.ids import ChangeId, LocationId, SetId, ShotId, change_id
from bgplan.story.index import Story, StoryScene, StoryShot
from bgplan.story.states import Change, Condition

_ASIDE = re.compile(r"[(\[][^)\]]*[)\]]")
_KnownIds = Mapping[tuple[SetId, int, str, Condition | None], ChangeId]


@dataclass(frozen=True, slots=True)
class Stage:
    """A set whose timeline is to be read."""

    here: Here
    usual: frozenset[str]  # the damage in its look: a ruin's is no change


@dataclass(frozen=True, slots=True)
class Showing:
    passing: Condition | None = None
    shows: tuple[ChangeId, ...] | None = None


@dataclass(slots=True)
class _Visit:
    """One set, in the course of one scene."""

    scene: StoryScene
    standing: list[Change]
    is_real: bool  # not a flashback, a dream or another era, which leave nothing behind
    known: _KnownIds
    passing: set[str] = field(default_factory=set)
    fire: Event | None = None  # the flames are this scene's, and the next one finds what they leave

    def take(self, event: Event) -> Change | None:
        sign = event.sign.name
        if sign in CONDITIONS and any(covers(name, sign) for name in self.passing if name != ON_FIRE or sign != BURNT):
            return None
        self.passing = {name for name in self.passing if not covers(sign, name)}
        if sign in (ON_FIRE, BLACKOUT) or (sign in CONDITIONS and not self.is_real):
            self.passing.add(sign)
            self.fire = event if sign == ON_FIRE and self.is_real else self.fire
            return None
        return self._change(event) if self.is_real else None

    def leave(self) -> Change | None:
        return self._change(Event(self.fire.set, replace(self.fire.sign, name=BURNT), None)) if self.fire else None

    def _change(self, event: Event) -> Change | None:
        sign, quote, condition = event.sign.name, event.sign.quote, CONDITIONS.get(event.sign.name)
        ends_all = sign == REPAIRED or (sign == BURNT and self.fire is not None)
        self.fire = None if ends_all else self.fire
        shown = [(change, change.condition.name) for change in self.standing if change.condition]
        # Another judge's condition may be this very damage, in better words.
        if condition and any(
            covers(name, sign) or (change.large and not is_ours(name) and not ends_all) for change, name in shown
        ):
            return None
        ended = [change for change, name in shown if ends_all or covers(sign, name)]
        if not condition and not ended:
            return None
        index = self.scene.index
        made = self.known.get((event.set, index, quote, condition)) or change_id(
            event.set, index, event.shot, sign, quote
        )
        ends = tuple(change.id for change in ended)
        change = Change(made, event.set, index, event.shot, condition, quote, lasting=True, large=True, ends=ends)
        self.standing = [*(old for old in self.standing if old not in ended), *[change] * bool(condition)]
        return change


def read_timelines(
    story: Story, brief: Brief, stages: Mapping[SetId, Stage], placing: Placing
) -> tuple[list[Change], dict[ShotId, Showing]]:
    """The changes to these sets in story order, and what each of their shots shows besides."""
    standing = {name: list(brief.entering.get(name, ())) for name in stages}
    known = {(change.set, change.scene, change.quote, change.condition): change.id for change in brief.changes}
    foreign = defaultdict(list)  # another judge's, which a repair may end
    for change in brief.changes:
        if change.condition and change.set in stages and not is_ours(change.condition.name):
            foreign[change.scene].append(change)
    shots_of = {scene: list(shots) for scene, shots in groupby(story.shots.values(), key=lambda shot: shot.scene)}
    changes: list[Change | None] = []
    showings: dict[ShotId, Showing] = {}
    met: set[LocationId] = set()
    for scene in story.scenes:
        for change in foreign[scene.index]:
            standing[change.set] = [*(old for old in standing[change.set] if old.id not in change.ends), change]
        shots = shots_of.get(scene, [])
        here = {name: stages[name].here for name in placing.sets_in(scene, shots) if name and name in stages}
        if not here:
            continue
        cutaway, era = _when(story, scene)
        is_real, is_past = not cutaway and not era, cutaway == "flashback" or bool(era)
        visits = {name: _Visit(scene, [] if is_past else standing[name], is_real, known) for name in here}
        unmet = [location for location in scene.locations if is_real and location not in met]
        met.update(unmet)
        for step in events_and_shots(story, scene, shots, unmet, placing, here):
            if isinstance(step, StoryShot):
                visit = visits[placing.shots[step.id]]
                shows = None if is_real else tuple(change.id for change in visit.standing)
                showings[step.id] = Showing(passing_condition(era, visit.passing), shows)
            elif step.sign.name not in stages[step.set].usual:
                changes.append(visits[step.set].take(step))
        changes += [visit.leave() for visit in visits.values()]
        standing |= {name: visit.standing for name, visit in visits.items() if is_real}
    return [change for change in changes if change], showings


def _when(story: Story, scene: StoryScene) -> tuple[Cutaway | None, str]:
    """A location's label may say so too: "Mill (flashback)"."""
    asides = _ASIDE.findall(story.locations[scene.locations[0]].label[:LONGEST_LABEL])
    if scene.cutaway or not asides:
        return scene.cutaway, scene.era
    marks = marks_in(" ".join(asides))
    return marks.cutaway, scene.era or (marks.era if marks.cutaway else "")
