"""bgplan dead-letters list, show, replay and discard"""

import base64
import json
import sys
import unicodedata
from collections.abc import Awaitable, Callable, Collection
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn, TypeVar, get_args

import typer

if TYPE_CHECKING:
    from bgplan.service.dead_letters import DeadQueue, Entry, Selection

T = TypeVar("T")

app = typer.Typer(no_args_is_help=True, help="Inspect, replay and discard episodes that got no plan.")

Ids = Annotated[list[str] | None, typer.Argument(help="Ids, as list prints them.", show_default=False)]
ByReason = Annotated[str | None, typer.Option("--reason", help="Only those with this reason.")]
ByEpisode = Annotated[str | None, typer.Option("--episode", help="Only those of this episode_id.")]
All = Annotated[bool, typer.Option("--all", help="Every dead letter.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print a JSON array.")]


@app.command("list")
def list_(reason: ByReason = None, episode: ByEpisode = None, as_json: AsJson = False) -> None:
    """List dead letters, oldest first. They stay in the queue."""
    entries = _read(_selection(None, reason, episode), originals=False)
    if as_json:
        _print_json([_document(entry) for entry in entries])
    elif entries:
        typer.echo(_row("ID", "FAILED AT", "REASON", "STAGE", "ATTEMPTS", "EPISODE"))
        typer.echo("\n".join(map(_summary, entries)))
    else:
        typer.echo("no dead letters", err=True)


@app.command()
def show(
    ids: Ids = None,
    reason: ByReason = None,
    episode: ByEpisode = None,
    as_json: AsJson = False,
    original: Annotated[bool, typer.Option("--original", help="Print one episode's bytes, and nothing else.")] = False,
) -> None:
    """Show dead letters with their errors. They stay in the queue."""
    if not (ids or reason or episode):
        raise typer.BadParameter("give an id, --reason or --episode")
    entries = _read(_selection(ids, reason, episode), originals=as_json or original)
    _require_ids(ids, entries)
    if not entries:
        _fail("no dead letter matches")
    if original:
        if len({entry.original for entry in entries}) > 1:
            _fail(f"{len(entries)} dead letters match; --original needs one id")
        sys.stdout.buffer.write(entries[0].original)
    elif as_json:
        _print_json(
            [_document(each) | {"original_base64": base64.b64encode(each.original).decode()} for each in entries]
        )
    else:
        typer.echo("\n\n".join(map(_details, entries)))


@app.command()
def replay(
    ids: Ids = None,
    reason: ByReason = None,
    episode: ByEpisode = None,
    everything: All = False,
    as_json: AsJson = False,
) -> None:
    """Move dead letters' episodes back to the work queue, as first attempts."""
    _remove("replay", _selection(ids, reason, episode), everything, as_json)


@app.command()
def discard(
    ids: Ids = None,
    reason: ByReason = None,
    episode: ByEpisode = None,
    everything: All = False,
    as_json: AsJson = False,
) -> None:
    """Delete dead letters, and the episodes in them, for good. `show --json` saves a copy."""
    _remove("discard", _selection(ids, reason, episode), everything, as_json)


def _remove(verb: Literal["replay", "discard"], selection: "Selection", everything: bool, as_json: bool) -> None:
    from bgplan.service.dead_letters import oldest_first

    if everything == bool(selection.ids or selection.reason or selection.episode_id):
        raise typer.BadParameter("give either --all, or ids, --reason or --episode")
    removed: dict[str, Entry] = {}
    try:
        _on_queue(lambda queue: queue.remove(selection, removed, replay=verb == "replay"))
    finally:  # After a failure too, the operator needs to know which ones have gone.
        entries = sorted(removed.values(), key=oldest_first)
        if as_json:
            _print_json([_document(entry) for entry in entries])
        elif entries:
            typer.echo("\n".join(f"{verb}ed {_summary(entry)}" for entry in entries))
    _require_ids(selection.ids, entries)
    if not entries:
        typer.echo(f"nothing to {verb}", err=True)


def _selection(ids: list[str] | None, reason: str | None, episode: str | None) -> "Selection":
    from bgplan.messages.dead_letter import Reason
    from bgplan.service.dead_letters import Selection

    if reason not in (None, *get_args(Reason)):
        raise typer.BadParameter(f"choose from {', '.join(get_args(Reason))}", param_hint="--reason")
    # A macOS terminal may give Hangul decomposed; the episode reader composes it.
    return Selection(ids or (), reason, episode and unicodedata.normalize("NFC", episode))


def _read(selection: "Selection", *, originals: bool) -> list["Entry"]:
    return _on_queue(lambda queue: queue.read(selection, originals=originals))


def _on_queue(work: Callable[["DeadQueue"], Awaitable[T]]) -> T:
    from bgplan.broker.connection import on_broker
    from bgplan.broker.topology import Topology
    from bgplan.service.dead_letters import DeadQueue
    from bgplan.settings import load_settings

    settings = load_settings()
    return on_broker(settings, "dead-letters", lambda connection: work(DeadQueue(connection, Topology(settings))))


def _require_ids(ids: Collection[str] | None, entries: list["Entry"]) -> None:
    if missing := sorted(set(ids or ()) - {entry.id for entry in entries}):
        _fail(f"no matching dead letter has the id {', '.join(missing)}")


def _fail(message: str) -> NoReturn:
    typer.echo(f"bgplan: {message}", err=True)
    raise typer.Exit(1)


def _document(entry: "Entry") -> dict[str, Any]:
    return {"id": entry.id, **entry.letter.model_dump(mode="json", exclude={"original_base64"})}


def _print_json(documents: list[dict[str, Any]]) -> None:
    typer.echo(json.dumps(documents, ensure_ascii=False, indent=2))


def _summary(entry: "Entry") -> str:
    letter = entry.letter
    what = f"revision {letter.revision}" if letter.message == "episode" else letter.message
    episode = "-" if letter.episode_id is None else f"{letter.episode_id} ({what})"
    failed_at = letter.failed_at.strftime("%Y-%m-%dT%H:%M:%SZ")
    return _row(entry.id, failed_at, letter.reason, letter.stage, str(letter.attempts), episode)


def _row(entry_id: str, failed_at: str, reason: str, stage: str, attempts: str, episode: str) -> str:
    return _printable(f"{entry_id:12}  {failed_at:20}  {reason:20}  {stage:10}  {attempts:8}  {episode}")


def _details(entry: "Entry") -> str:
    shown = {name: value for name, value in _document(entry).items() if name not in ("errors", "schema_version")}
    fields = [f"{name}: {'-' if value is None else value}" for name, value in shown.items()]
    errors = [f"  {error.path}: {error.message}" for error in entry.letter.errors]
    return "\n".join(map(_printable, [*fields, "errors:", *errors]))


def _printable(text: str) -> str:
    """A producer wrote parts of it, and a terminal obeys control characters."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)
