"""What one run of calls has been told so far."""

from dataclasses import dataclass, field

from bgplan.judges.model.questions.states.sites import Sites
from bgplan.messages.arrangement import Arrangement
from bgplan.planning.answers import NewSet
from bgplan.story.ids import BuildingId, ChangeId, SetId, ShotId
from bgplan.story.index import StoryScene
from bgplan.story.states import Change, Condition, Staging


@dataclass(slots=True)
class Findings:
    building_looks: dict[BuildingId, str] = field(default_factory=dict)
    new_sets: dict[SetId, NewSet] = field(default_factory=dict)
    looks: dict[SetId, str] = field(default_factory=dict)  # empty to keep the draft
    arrangements: dict[SetId, Arrangement | None] = field(default_factory=dict)  # None for a set that has no sides
    conditions: dict[SetId, dict[str, Condition]] = field(default_factory=dict)  # by name
    stagings: dict[ShotId, Staging] = field(default_factory=dict)
    guessed: set[ShotId] = field(default_factory=set)
    backdrops: dict[ShotId, str] = field(default_factory=dict)  # for shots in a set whose sides the model was not shown
    changes: dict[ChangeId, Change] = field(default_factory=dict)  # those with a wrong quote too
    scenes_read: set[tuple[SetId, StoryScene]] = field(default_factory=set)

    def arrangement_of(self, name: SetId, sites: Sites) -> Arrangement | None:
        known = sites.brief.known.sets.get(name)
        if name in sites.brief.to_arrange or known is None:
            return self.arrangements.get(name)
        return known.design.arrangement

    def conditions_of(self, name: SetId, sites: Sites) -> dict[str, Condition]:
        """The latest last."""
        known = sites.brief.known.sets.get(name)
        return {**(known.conditions if known else {}), **self.conditions.get(name, {})}
