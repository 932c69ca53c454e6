"""A line for each stage while `bgplan plan` runs, if standard error is a terminal."""

from typing import Self

from rich.console import Console
from rich.live import Live
from rich.spinner import Spinner
from rich.table import Table

from bgplan.messages.plan import STAGES
from bgplan.planner.planner import Progress
from bgplan.review.summary import counted


class StageProgress:
    def __init__(self) -> None:
        self._progress: Progress | None = None
        self._spinner = Spinner("dots")
        self._console = Console(stderr=True)
        self._live = Live(get_renderable=self._table, console=self._console, redirect_stdout=False)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    def watch(self, progress: Progress) -> None:
        self._progress = progress

    def _table(self) -> Table:
        table = Table.grid(padding=(0, 1))
        for stage in STAGES:
            seconds = self._progress.seconds(stage) if self._progress else None
            calls = self._progress.calls(stage) if self._progress else 0
            status = "working" if seconds is None else f"done in {seconds:.1f} s"
            mark = self._spinner if seconds is None else "[green]✓"
            table.add_row(mark, stage, status + (f", {counted(calls, 'call')}" if calls else ""))
        return table
