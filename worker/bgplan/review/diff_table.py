"""The difference between two plans as a table: one unwrapped line a job, so that grep works on it."""

from bgplan.memory.diff import Diff, Entry
from bgplan.review.summary import counted

_KINDS = {"floor_plan": "floor plan", "chain_bg": "background", "shot": "shot"}


def diff_lines(diff: Diff) -> list[str]:
    """What costs money comes last, next to the prompt."""
    reused_as = {entry.reuse: entry.id for entry in (*diff.redo, *diff.add) if entry.reuse and not entry.reuse_from}
    rows = [
        ("ACTION", "JOB", "KIND", "WHY"),
        *(_row("keep", entry, "") for entry in diff.keep),
        *(
            _row("delete", entry, f"first reuse its image as {reused_as[entry.id]}" if entry.id in reused_as else "")
            for entry in diff.delete
        ),
        *(_row("add", entry, _why(entry)) for entry in diff.add),
        *(_row("redo", entry, _why(entry) or "only the fingerprint differs") for entry in diff.redo),
    ]
    width = max(len(name) for _, name, _, _ in rows)
    table = [f"{action:6}  {name:{width}}  {kind:10}  {why}".rstrip() for action, name, kind, why in rows]
    return [*table, "", _totals(diff)]


def _row(action: str, entry: Entry, why: str) -> tuple[str, str, str, str]:
    return action, entry.id, _KINDS[entry.kind], why


def _why(entry: Entry) -> str:
    if entry.reuse_from:
        return f"reuse the image of {entry.reuse} from {entry.reuse_from}"
    if entry.reuse:
        return f"reuse the old image of {entry.reuse}"
    parts = [f"{', '.join(entry.changed)} changed"] if entry.changed else []
    return "; ".join([*parts, *(f"{name} is redone" for name in entry.redone_inputs)])


def _totals(diff: Diff) -> str:
    wanted = [*diff.redo, *diff.add]
    reused = sum(entry.reuse is not None for entry in wanted)
    return (
        f"Keep {len(diff.keep):,}, redo {len(diff.redo):,}, add {len(diff.add):,}, delete {len(diff.delete):,}: "
        f"{counted(len(wanted) - reused, 'image')} to render" + (f", {reused:,} to reuse." if reused else ".")
    )
