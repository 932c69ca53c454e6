"""Whether a plan can be shown with an episode."""

from bgplan.memory.corrections.pins import pin_problems
from bgplan.messages.plan import Plan
from bgplan.planning.checks import RULES, texts
from bgplan.planning.checks.subject import Subject
from bgplan.story.index import Story

_STRUCTURAL_RULES = [rule for rule in RULES if rule not in texts.RULES or rule is texts.ids_are_unique_snake_case]


def misfits(story: Story, plan: Plan) -> list[str]:
    """Wording is not checked: a plan that another release worded must still be readable."""
    episode = story.episode
    if plan.episode_id != episode.episode_id:
        return [f"it is a plan of {plan.episode_id}, and the episode is {episode.episode_id}"]
    if plan.revision != episode.revision:
        return [f"it is a plan of revision {plan.revision}, and the episode is revision {episode.revision}"]
    if problems := pin_problems(story):
        return [f"the episode's {problem.path}: {problem.message}" for problem in problems]
    subject = Subject(story, plan)
    broken = [f"{path}: {message}" for rule in _STRUCTURAL_RULES for path, message in rule(subject)]
    return broken or _lost_pins(story, plan)


def _lost_pins(story: Story, plan: Plan) -> list[str]:
    """Without the pin, the page would credit its decision to the judge."""
    pins = story.episode.pins
    pinned = {name for names in (*pins.together, *pins.apart, *pins.same_state) for name in names}
    pinned.update(name for pin in pins.references for name in (pin.shot, pin.source) if name)
    return [
        f"it follows a pin on {', '.join(notice.subjects[:10])} that the episode doesn't have"
        for notice in plan.notices
        if notice.code == "pin_applied" and notice.subjects and pinned.isdisjoint(notice.subjects)
    ]
