"""bgplan diff"""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from bgplan.commands.files import BAD_INPUT, plan_from, stop
from bgplan.memory.diff import Diff, NotComparable, plan_diff
from bgplan.review.diff_table import diff_lines


def diff(
    old: Annotated[Path, typer.Argument(help="The plan whose images exist.")],
    new: Annotated[Path, typer.Argument(help="The plan to render, or - for standard input.")],
    as_json: Annotated[bool, typer.Option("--json", help="Write JSON in place of the table.")] = False,
) -> None:
    """List the render jobs to keep, redo, add and delete between two plans of one episode."""
    try:
        found = plan_diff(plan_from(old), plan_from(new))
    except NotComparable as error:
        stop(BAD_INPUT, f"bgplan: {error}")
    typer.echo(json.dumps(_as_json(found), indent=2) if as_json else "\n".join(diff_lines(found)))


def _as_json(found: Diff) -> dict[str, object]:
    """`reuse_from` is there only for an image that is not the old plan's."""
    lists = {"keep": found.keep, "redo": found.redo, "add": found.add, "delete": found.delete}
    return {
        name: [{key: value for key, value in asdict(at).items() if value or key != "reuse_from"} for at in entries]
        for name, entries in lists.items()
    } | {"images": found.images.model_dump()}
