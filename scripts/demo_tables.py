"""A plan as the demo prints it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from rich import box
from rich.console import Console
from rich.table import Column, Table

from bgplan.messages.arrangement import SPOTS, Arrangement
from bgplan.messages.documents import ChainBackground
from bgplan.messages.plan import Plan
from bgplan.review.summary import summary_lines

_JOB_NAMES = {"floor_plan": "Floor plans", "chain_bg": "Backgrounds", "shot": "Shots"}


def show_plan(console: Console, plan: Plan, drawn_for: Mapping[str, str]) -> None:
    """`drawn_for` has, by fingerprint, the episode that each earlier image was made for."""
    console.print()
    for table in (_buildings(plan), _rooms(plan), _changes(plan), _backgrounds(plan, drawn_for), _waves(plan)):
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


def _rooms(plan: Plan) -> Table:
    rows = (
        (room.name, "\n".join(f"{spot}: {', '.join(names)}" for spot, names in _things(room.arrangement) if names))
        for room in plan.sets
        if room.arrangement
    )
    return _table("Rooms, as the floor plans show them", ("Set", "What stands where"), rows, apart=True)


def _things(arrangement: Arrangement) -> list[tuple[str, list[str]]]:
    return [(spot, [thing.name for thing in arrangement.at(spot)]) for spot in SPOTS]


def _changes(plan: Plan) -> Table:
    names = {room.id: room.name for room in plan.sets}
    dated = [(change.episode_id, change) for change in plan.earlier_changes]
    rows = (
        (when, names.get(change.set_id, ""), change.text, change.quote)
        for when, change in [*dated, *((f"scene {change.scene_index}", change) for change in plan.changes)]
    )
    return _table("What the story does to its sets", ("Since", "Set", "Change", "The script says"), rows, apart=True)


def _backgrounds(plan: Plan, drawn_for: Mapping[str, str]) -> Table:
    """Locations that share a state share an image, which gets one row."""
    jobs, names = {job.id: job for job in plan.render_jobs}, {room.id: room.name for room in plan.sets}
    backgrounds = {background.id: background for background in plan.plan.chain_bg_groups}
    sharing: defaultdict[str, list[ChainBackground]] = defaultdict(list)
    for name in plan.plan.chain_bg_order:
        sharing[jobs[name].fingerprint].append(backgrounds[name])
    numbers = {entry.id: number for number, shared in enumerate(sharing.values(), 1) for entry in shared}

    def origin(background: ChainBackground) -> str:
        job = jobs[background.id]
        if job.fingerprint in drawn_for:
            return f"REUSED from {drawn_for[job.fingerprint]}"
        sources = [f"one of {plan.inherited[image].episode_id}" for image in job.inherits]
        sources += [f"#{numbers[background.parent_id]}"] if background.parent_id else []
        return f"new, from {' and '.join(sources)}" if sources else "new"

    rows = (
        (number, first.id, names[first.set_id], first.side or "", sum(map(_shot_count, (first, *rest))), origin(first))
        for number, (first, *rest) in enumerate(sharing.values(), 1)
    )
    return _table("Backgrounds, in render order", ("#", "Id", "Set", "Side", "Shots", "Image"), rows)


def _shot_count(background: ChainBackground) -> int:
    return len(background.shot_ids)


def _waves(plan: Plan) -> Table:
    waves: defaultdict[int, Counter[str]] = defaultdict(Counter)
    for job in plan.render_jobs:
        waves[job.wave][job.kind] += 1
    rows = ((wave, *(kinds[kind] or "" for kind in _JOB_NAMES)) for wave, kinds in sorted(waves.items()))
    return _table("Waves: images to render side by side", ("Wave", *_JOB_NAMES.values()), rows)


def _table(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], apart: bool = False) -> Table:
    columns = (Column(header, overflow="fold") for header in headers)  # an id is never cut short
    table = Table(*columns, title=title, title_justify="left", title_style="bold", box=box.ROUNDED, show_lines=apart)
    for row in rows:
        table.add_row(*map(str, row))
    return table
