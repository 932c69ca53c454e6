"""What stands behind each shot of a plan: a background of its own, an earlier plan's, or only words."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace

from bgplan.memory.library import Library
from bgplan.messages.arrangement import Side
from bgplan.messages.documents import ChainBackground, Time
from bgplan.messages.plan import AssetJob, Plan, ShotJob
from bgplan.review.language import Words
from bgplan.review.naming import state_name
from bgplan.story.ids import Fingerprint
from bgplan.story.images import BackgroundImage
from bgplan.story.states import Condition


@dataclass(frozen=True, slots=True)
class Backdrop:
    """One background, however many entries the plan gives it. Or, where a set has none, its shots in one state."""

    key: str  # its fingerprint, or else its state's id
    set_key: str  # the set's id, or the location's in a plan of the first release, which has no sets
    time: Time
    name: str  # of its state
    words: str
    side: Side | None = None
    fingerprint: str | None = None
    job: AssetJob | None = None  # None for an image that the shots inherit, or for no image
    parent: str | None = None  # the fingerprint of the background that it is made from
    sketch: str | None = None
    shots: tuple[str, ...] = ()


def backdrops_of(plan: Plan, shots: Mapping[str, ShotJob], library: Library, words: Words) -> list[Backdrop]:
    """`shots` and the result are in story order."""
    jobs = {job.id: job for job in plan.render_jobs if isinstance(job, AssetJob)}
    entries = {entry.id: entry for entry in plan.plan.chain_bg_groups}
    drawn: dict[tuple[str, str], Backdrop] = {}
    behind: dict[str, Backdrop] = {}
    for entry in (entries[name] for name in plan.plan.chain_bg_order):
        state = next((shots[shot].state for shot in entry.shot_ids), "")
        made = _drawn(entry, jobs, conditions_of(library, jobs[entry.id].fingerprint, state, entry.time), words)
        behind |= dict.fromkeys(entry.shot_ids, drawn.setdefault((made.set_key, made.key), made))
    found: dict[tuple[str, str], Backdrop] = {}
    users: dict[tuple[str, str], list[str]] = {}
    for name, job in shots.items():
        backdrop = behind.get(name) or _undrawn(plan, job, library, words)
        found.setdefault(place := (backdrop.set_key, backdrop.key), backdrop)
        users.setdefault(place, []).append(name)
    listed = [replace(backdrop, shots=tuple(users.get(place, ()))) for place, backdrop in (found | drawn).items()]
    return list(_numbered(listed))


def _drawn(
    entry: ChainBackground, jobs: Mapping[str, AssetJob], conditions: tuple[Condition, ...], words: Words
) -> Backdrop:
    job = jobs[entry.id]
    return Backdrop(
        key=job.fingerprint,
        set_key=entry.set_id or entry.location_id,
        time=entry.time,
        name=state_name(entry.time, conditions, words),
        words=entry.description,
        side=entry.side,
        fingerprint=job.fingerprint,
        job=job,
        parent=jobs[entry.parent_id].fingerprint if entry.parent_id else next(iter(job.inherits), None),
        sketch=job.sketch,
    )


def _undrawn(plan: Plan, job: ShotJob, library: Library, words: Words) -> Backdrop:
    inherited = next((image for image in job.inherits if plan.inherited[image].kind == "chain_bg"), None)
    image = library.images.get(Fingerprint(inherited or ""))
    has_sides = any(planned.id == job.set_id and planned.arrangement for planned in plan.sets)
    return Backdrop(
        key=inherited or job.state,
        set_key=job.set_id or job.location_id,
        time=job.time,
        name=state_name(job.time, conditions_of(library, inherited, job.state, job.time), words),
        words=plan.inherited[inherited].description if inherited else job.setting,
        side=image.background.side if has_sides and isinstance(image, BackgroundImage) else None,
        fingerprint=inherited,
    )


def conditions_of(library: Library, fingerprint: str | None, state: str, time: Time) -> tuple[Condition, ...]:
    """Where the library doesn't know the image, the state's id still tells whether anything has happened."""
    if isinstance(image := library.images.get(Fingerprint(fingerprint or "")), BackgroundImage):
        return image.background.state.conditions
    slug = state.partition(f"_{time}_")[2]
    return () if slug in ("", "normal") else (Condition("", slug),)


def _numbered(backdrops: list[Backdrop]) -> Iterator[Backdrop]:
    """No two of one set and side have the same name."""
    seen: Counter[tuple[str, str, Side | None]] = Counter()
    for backdrop in backdrops:
        seen[alike := (backdrop.set_key, backdrop.name, backdrop.side)] += 1
        yield replace(backdrop, name=f"{backdrop.name} {seen[alike]}") if seen[alike] > 1 else backdrop
