"""Writing SVG. It uses attributes only, since an id or a style would leak into a page that holds several pictures."""

import re
import unicodedata
from html import escape

from bgplan.drawing.geometry import Rect

FONTS = "system-ui,Roboto,Helvetica,Arial,'Noto Sans','Noto Sans CJK KR',sans-serif"
_NOT_IN_XML = re.compile("[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
_NARROW = frozenset("fijlrtI'.,:;!|()- ")


def picture(view: Rect, scale: float, body: str) -> str:
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{round(view.width * scale)}" '
        f'height="{round(view.height * scale)}" viewBox="{view.left} {view.top} {view.width} {view.height}">'
        f"{body}</svg>"
    )


def path(data: str, attributes: str = "") -> str:
    return f'<path {attributes}{" " if attributes else ""}d="{data}"/>' if data else ""


def group(attributes: str, body: str) -> str:
    return f"<g {attributes}>{body}</g>" if body else ""


def box(left: int, top: int, right: int, bottom: int) -> str:
    """Path data, as is `disc`."""
    return f"M{left} {top}H{right}V{bottom}H{left}z"


def disc(x: int, y: int, radius: int) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 0 0 {2 * radius} 0a{radius} {radius} 0 0 0-{2 * radius} 0z"


def rounded(rect: Rect, radius: int, attributes: str = "") -> str:
    return (
        f'<rect x="{rect.left}" y="{rect.top}" width="{rect.width}" height="{rect.height}" rx="{radius}"'
        f"{' ' if attributes else ''}{attributes}/>"
    )


def text(words: str, x: int, y: int, attributes: str = "") -> str:
    """`y` is the baseline."""
    safe = escape(_NOT_IN_XML.sub(" ", words))
    return f'<text x="{x}" y="{y}"{" " if attributes else ""}{attributes}>{safe}</text>'


def text_width(words: str, size: int) -> int:
    """An estimate, as the font is the reader's."""
    return round(size * sum(map(_advance, words)))


def shortened(words: str, size: int, width: int) -> str:
    used = 0.0
    for index, letter in enumerate(words):
        used += size * _advance(letter)
        if used > width:
            return words[: max(0, index - 1)].rstrip() + "…"
    return words


def _advance(letter: str) -> float:
    if letter in _NARROW:
        return 0.33
    if letter in "mwMW" or unicodedata.east_asian_width(letter) in "WF":
        return 0.95
    return 0.68 if letter.isupper() else 0.58
