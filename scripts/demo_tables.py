"""A plan as the demo prints it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from bgplan.memory.library import carried_by
from bgplan.messages.documents import ChainBackground
from bgplan.messages.plan import Plan
from bgplan.review.summary import summary_lines

_JOB_NAMES = {"floor_plan": "Floor plans", "chain_bg": "Backgrounds", "shot": "Shots"}


def show_plan(console: Console, plan: Plan) -> None:
    console.print()
    for table in (_buildings(plan), _backgrounds(plan), _waves(plan)):
        if table.row_count:
            console.print(table)
    console.print("\n".join(summary_lines(plan)) + "\n", soft_wrap=True)


def _buildings(plan: Plan) -> Table:
    rows = (
        (
            "\n".join(f"{member.loc_id} {member.label}" for member in group.members),
            "\n".join("indoor" if member.is_indoor else "outdoor" for member in group.members),
            "\n".join(str(member.shot_count) for member in group.members),
            "a floor plan\nand backgrounds" if group.kind == "chain_bg" else "shots only",
        )
        for group in plan.classify.building_groups
    )
    table = _table("Building groups", ("Locations", "Kind", "Shots", "Gets"), rows, apart=True)
    table.columns[0].no_wrap, table.columns[0].overflow, table.columns[0].max_width = True, "ellipsis", 38
    return table


def _backgrounds(plan: Plan) -> Table:
    """Locations that share a state share an image, which gets one row."""
    jobs, names = {job.id: job for job in plan.render_jobs}, {one.id: one.name for one in plan.sets}
    backgrounds = {background.id: background for background in plan.plan.chain_bg_groups}
    sharing: defaultdict[str, list[ChainBackground]] = defaultdict(list)
    for name in plan.plan.chain_bg_order:
        sharing[jobs[name].fingerprint].append(backgrounds[name])
    numbers = {one.id: number for number, shared in enumerate(sharing.values(), 1) for one in shared}
    earlier = carried.followed.library.drawings if (carried := carried_by(plan)) else []
    drawn_for = {drawing.fingerprint: drawing.episode_id for drawing in earlier}

    def origin(background: ChainBackground) -> str:
        job = jobs[background.id]
        if job.fingerprint in drawn_for:
            return f"REUSED from {drawn_for[job.fingerprint]}"
        sources = [f"one of {plan.inherited[image].episode_id}" for image in job.inherits]
        sources += [f"#{numbers[background.parent_id]}"] if background.parent_id else []
        return f"new, from {' and '.join(sources)}" if sources else "new"

    rows = (
        (number, first.id, names[first.set_id], sum(len(one.shot_ids) for one in (first, *rest)), origin(first))
        for number, (first, *rest) in enumerate(sharing.values(), 1)
    )
    return _table("Backgrounds, in render order", ("#", "Id", "Set", "Shots", "Image"), rows)


def _waves(plan: Plan) -> Table:
    waves: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for job in plan.render_jobs:
        waves[job.wave][job.kind] += 1
    rows = ((wave, *(kinds[kind] or "" for kind in _JOB_NAMES)) for wave, kinds in sorted(waves.items()))
    return _table("Waves: images to render side by side", ("Wave", *_JOB_NAMES.values()), rows)


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], apart: bool = False) -> Table:
    table = Table(*headers, title=title, title_justify="left", title_style="bold", box=box.ROUNDED, show_lines=apart)
    for row in rows:
        table.add_row(*map(str, row))
    return table
