"""The form behind each button about shots."""

from collections.abc import Callable, Sequence
from typing import get_args

from bgplan.messages.arrangement import SIDES, Side
from bgplan.messages.documents import Time
from bgplan.messages.episode import RefUsage
from bgplan.review.gallery import Picture
from bgplan.review.naming import shortened, shot_name
from bgplan.review.outline import ShownShot
from bgplan.review.site.forms import Choice, Form, Furniture, Option, Part, Patch, Text, Upload
from bgplan.review.site.offers import Desk

_LONGEST_EXCERPT = 70


def side(desk: Desk, shots: Sequence[ShownShot]) -> Form:
    job = shots[0].job
    shown = desk.outline.sets[shots[0].backdrop.set_key]
    if not (shown.planned and (arrangement := shown.planned.arrangement)):
        return _form("side", desk, shots, None)
    sketches = desk.sketches(shown.key, labelled=True)

    def option(name: Side) -> Option:
        facing = [each.fingerprint for each in shown.backdrops if each.side == name and each.time == job.time]
        picture: Picture | None = desk.pictures.gallery.picture(
            next(iter(facing), None), job.time, sketch=sketches.get(name)
        )
        text = desk.words.plain(f"side.{name}")
        if picture and picture.kind == "blank":  # Outdoors there is no sketch, so words say what is there.
            picture, text = (
                None,
                ": ".join(filter(None, [text, ", ".join(thing.name for thing in arrangement.at(name))])),
            )
        return Option({"value": name}, text, picture, is_current=name == job.side)

    options = [*map(option, SIDES), Option({"value": None}, desk.words.plain("side.open"), is_current=not job.side)]
    return _form("side", desk, shots, {"do": "side"}, Choice("value", "side", options, "pictures"))


def time(desk: Desk, shots: Sequence[ShownShot]) -> Form:
    options = [
        Option({"value": name}, desk.words.plain(f"time.{name}"), is_current=name == shots[0].job.time)
        for name in get_args(Time)
    ]
    return _form("time", desk, shots, {"do": "time"}, Choice("value", "time", options, "buttons"))


def move(desk: Desk, shots: Sequence[ShownShot]) -> Form:
    options = desk.series_sets("id", shots[0].job.set_id)
    return _form("move", desk, shots, {"do": "move"} if options else None, desk.choosing("id", "set", options))


def new_state(desk: Desk, shots: Sequence[ShownShot]) -> Form:
    return _form("new_state", desk, shots, {"do": "new_state"}, Text("condition"))


def same_state(desk: Desk, shots: Sequence[ShownShot]) -> Form:
    """Shots take the state of the earliest among them, so only one that has been seen by then can be given."""
    first, firsts = shots[0], dict[str, ShownShot]()
    for shot in list(desk.outline.shots.values())[: first.told.position]:
        if shot.backdrop.set_key == first.backdrop.set_key and shot.job.state != first.job.state:
            firsts.setdefault(shot.job.state, shot)
    options = [
        Option({"shots": [shot.job.id]}, f"{shot.backdrop.name} ({shot_name(shot.job.id)})") for shot in firsts.values()
    ]
    correction = {"do": "same_state"} if options else None
    return _form("same_state", desk, shots, correction, desk.choosing("shots", "state", options))


def reference(desk: Desk, shots: Sequence[ShownShot]) -> Form:
    shot, words = shots[0], desk.words
    earlier = list(desk.outline.shots.values())[: shot.told.position][::-1]
    earlier.sort(key=lambda other: other.backdrop.set_key != shot.backdrop.set_key)
    sources = [
        Option({"source": other.job.id}, excerpt(other), is_chosen=other.job.id == shot.source) for other in earlier
    ]
    chosen = shot.reference.ref_usage if shot.reference else "exact_background"
    usages = [
        Option({"ref_usage": usage}, words.plain(f"usage.{usage}"), is_chosen=usage == chosen)
        for usage in get_args(RefUsage)
    ]
    fields = [
        Choice("source", "source", [Option({"source": None}, words.plain("field.no_source")), *sources]),
        Choice("ref_usage", "usage", usages, "buttons"),
    ]
    parts = [Part({"do": "reference", "shot": shot.job.id}, fields)] if earlier else []
    return Form("reference", excerpt(shot), parts)


def excerpt(shot: ShownShot) -> str:
    return f"{shot_name(shot.job.id)}: {shortened(shot.told.description, _LONGEST_EXCERPT)}"


def _form(
    name: str,
    desk: Desk,
    shots: Sequence[ShownShot],
    correction: Patch | None,
    *fields: Choice | Text | Furniture | Upload,
) -> Form:
    scopes = _scopes(desk, shots)
    subject = excerpt(shots[0]) if len(shots) == 1 else desk.words.few([shot_name(shot.job.id) for shot in shots], 8)
    if correction is None:
        return Form(name, subject, [])
    if len(scopes) == 1:
        return Form(name, subject, [Part({**correction, **(scopes[0].patch or {})}, fields)])
    return Form(name, subject, [Part(correction, [*fields, Choice("shots", "scope", scopes, "buttons")])])


def _scopes(desk: Desk, shots: Sequence[ShownShot]) -> list[Option]:
    """One shot may take along those of its scene, or all later ones, that are in the same state."""
    first = shots[0]
    alike = [shot for shot in desk.outline.shots.values() if shot.job.state == first.job.state and len(shots) == 1]
    scopes = {
        "shot": shots,
        "scene": [shot for shot in alike if shot.told.scene is first.told.scene],
        "later": [shot for shot in alike if shot.told.position >= first.told.position],
    }
    unlike: dict[tuple[str, ...], str] = {}
    for scope, some in scopes.items():
        unlike.setdefault(tuple(shot.job.id for shot in some), scope)
    return [
        Option(
            {"shots": list(names)}, desk.words.plain(f"field.scope_{scope}", n=len(names)), is_chosen=scope == "shot"
        )
        for names, scope in unlike.items()
        if names
    ]


ABOUT_SHOTS: dict[str, Callable[[Desk, Sequence[ShownShot]], Form]] = {
    offer.__name__: offer for offer in (side, time, move, new_state, same_state, reference)
}
