"""The report: whether a plan can be drawn with an episode, and the one HTML page that needs nothing but itself."""

from base64 import b64encode
from hashlib import sha256
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from bgplan.memory.conflicts import pin_problems
from bgplan.memory.formats import record_of
from bgplan.memory.record import Record
from bgplan.messages.plan import Plan
from bgplan.planning.checks import RULES, texts
from bgplan.planning.checks.subject import Subject
from bgplan.review.attention import topics_of
from bgplan.review.bill import KINDS, Bill
from bgplan.review.facts import Files, facts_of
from bgplan.review.language import Language, Words, language_of, script_language
from bgplan.review.outline import Outline
from bgplan.story.index import Story

_STYLES = ("page.css", "plan.css", "shots.css", "tray.css", "print.css")
_SCRIPTS = ("page.js", "forecast.js", "tray.js", "offers.js", "shots.js")  # each may use those before it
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


def report_page(
    story: Story,
    plan: Plan,
    language: Language | None = None,
    previous: Plan | None = None,
    named: Files | None = None,
) -> bytes:
    """The plan must have no misfits with the story. Raises NotComparable if `previous` is another episode's."""
    style, script = "\n".join(map(_asset, _STYLES)), "\n".join(map(_asset, _SCRIPTS))
    words = Words(language or script_language(story))
    outline = Outline(story, plan, _fitting_record(story, plan), words)
    environment = Environment(
        loader=PackageLoader("bgplan.review"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    environment.globals.update(
        t=words,
        plan=plan,
        previous=previous,
        story=story,
        outline=outline,
        bill=Bill(plan, previous),
        topics=topics_of(outline),
        language_of=language_of,
        KINDS=KINDS,
    )
    facts = facts_of(outline, words, named or Files())
    page = environment.get_template("page.html")
    return page.render(style=style, script=script, policy=_policy(style, script), facts=facts).encode(errors="replace")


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


def _fitting_record(story: Story, plan: Plan) -> Record | None:
    """None if another program made or edited the plan, which can then be read but not corrected."""
    if (record := record_of(plan)) is None:
        return None
    judged = record.judgements
    is_whole = judged.states.keys() == story.shots.keys() and judged.used_sets() <= judged.sets.keys()
    return record if is_whole and set(judged.order) == judged.main_sets.keys() == story.shots_at.keys() else None


def _asset(name: str) -> str:
    return (files("bgplan.review") / "assets" / name).read_text(encoding="utf-8")


def _policy(style: str, script: str) -> str:
    """Escaping keeps script text inert. Were it to fail, the browser would still run and fetch nothing of that text."""
    return (
        f"default-src 'none'; style-src {_hash_source(style)}; script-src {_hash_source(script)}; "
        "base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"
    )


def _hash_source(text: str) -> str:
    return f"'sha256-{b64encode(sha256(text.encode()).digest()).decode()}'"
