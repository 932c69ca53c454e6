"""The rules of changes."""

from bgplan.planning.checks.subject import Findings, Rule, Subject, each_once
from bgplan.planning.links import one_line
from bgplan.planning.quotes import quotable_texts


def changes_quote_the_episode(s: Subject) -> Findings:
    for path, change in s.changes:
        scene, quote = s.story.scene_at.get(change.scene_index), one_line(change.quote)
        if not (scene and quote and any(quote in one_line(text) for text in quotable_texts(s.story, scene))):
            yield f"{path}.quote", f"is not in scene {change.scene_index}, its shots or its locations"


def a_change_ends_only_earlier_ones_of_its_set(s: Subject) -> Findings:
    ids = [change.id for _, change in s.changes]
    yield from each_once("$.changes", ids, ids)
    set_of = {change.id: change.set_id for change in s.message.earlier_changes}
    for path, change in s.changes:
        if any(set_of.get(ended) != change.set_id for ended in change.ends):
            yield f"{path}.ends", "holds an id that is no earlier change of the same set"
        set_of[change.id] = change.set_id


RULES: list[Rule] = [changes_quote_the_episode, a_change_ends_only_earlier_ones_of_its_set]
