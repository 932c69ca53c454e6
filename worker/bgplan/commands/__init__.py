"""The command line. Each command imports its heavy libraries when it runs, so that --help is quick."""

import sys
from typing import Annotated

import typer

from bgplan.commands import dead_letters
from bgplan.commands.check import check
from bgplan.commands.diff import diff
from bgplan.commands.evaluate import evaluate
from bgplan.commands.memory import forget, remember
from bgplan.commands.migrate import migrate
from bgplan.commands.plan import plan
from bgplan.commands.report import report
from bgplan.commands.review import review
from bgplan.commands.service import declare, doctor, worker
from bgplan.commands.status import status
from bgplan.commands.submit import correct, submit

# Typer's own tracebacks can show local variables, which hold keys and scripts.
app = typer.Typer(name="bgplan", no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (plan, check, report, diff, worker, submit, correct, status, remember, forget, declare, doctor):
    app.command()(command)
app.command()(migrate)
app.command()(review)
app.command("eval")(evaluate)
app.add_typer(dead_letters.app, name="dead-letters")


def _show_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"bgplan {version('bgplan')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    """Plans the backgrounds of a storyboard: which to render, in what order, and what each shot inherits."""


def main() -> None:
    try:
        app(prog_name="bgplan")
    except Exception as error:
        from bgplan.broker.errors import BrokerError
        from bgplan.settings import SettingsError

        if not isinstance(error, SettingsError | BrokerError):
            raise
        sys.exit("bgplan: " + " ".join(str(error).split()))
