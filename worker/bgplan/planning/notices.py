"""A plan's notices."""

from collections.abc import Iterable

from bgplan.messages.plan import NOTICE_CODES, Notice


def notice(code: str, subjects: Iterable[str], message: str | None = None) -> list[Notice]:
    """One notice, or none if there are no subjects. A message holds no text of the script or of an answer."""
    named = list(dict.fromkeys(subjects))
    return [Notice(code=code, message=message or NOTICE_CODES[code], subjects=named)] if named else []


def distinct(notices: Iterable[Notice]) -> list[Notice]:
    return list({(found.code, found.message, *found.subjects): found for found in notices}.values())
