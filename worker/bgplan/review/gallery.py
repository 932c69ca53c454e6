"""The picture to show for an image: the finished one, or what stands in for it until that is rendered."""

from base64 import b64encode
from collections.abc import Callable, Collection
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from io import BytesIO
from threading import Lock
from typing import Literal
from urllib.parse import quote

from PIL import Image

from bgplan.hashing import digest
from bgplan.messages.documents import Time

_THUMBNAIL_PIXELS = 720
_HUGE_PIXELS = 8_000_000
_ONE_HUGE_PICTURE = Lock()  # The largest upload takes 400 MB to shrink, and a page asks for its pictures all at once.
PictureKind = Literal["finished", "background", "sketch", "blank"]


@dataclass(frozen=True, slots=True)
class Picture:
    kind: PictureKind
    time: Time = "none"  # tints a stand-in
    source: str = ""  # an address, or # and the id of one of the page's embedded pictures
    original: str = ""  # the address of a finished image at its full size
    words: str = ""  # for a blank one: what it will show
    indoor: bool = False

    def of(self, words: str, indoor: bool) -> "Picture":
        return replace(self, words=words, indoor=indoor) if self.kind == "blank" else self


@dataclass(frozen=True, slots=True)
class Gallery:
    """One page's pictures. It collects those that the page embeds, so that each is in the page once."""

    finished: Collection[str] = frozenset()  # the fingerprints that the image store has
    read: Callable[[str], bytes | None] | None = None  # for a saved page, which embeds those too
    is_fragment: bool = False  # it is put into a page later, and so can't use that page's embedded pictures
    embedded: dict[str, str] = field(default_factory=dict)  # data addresses by id

    def picture(
        self, fingerprint: str | None, time: Time = "none", *, background: str | None = None, sketch: str | None = None
    ) -> Picture:
        """`sketch` is an SVG, or the address of one."""
        if fingerprint and (source := self._finished(fingerprint)):
            return Picture("finished", time, source, "" if self.read else image_address(fingerprint))
        if background and (source := self._finished(background)):
            return Picture("background", time, source)
        if not sketch:
            return Picture("blank", time)
        if sketch.startswith("/sketch?"):
            return Picture("sketch", time, sketch)
        if self.is_fragment:
            return Picture("sketch", time, svg_address(sketch))
        name = f"sketch-{digest(sketch, length=12)}"
        if name not in self.embedded:
            self.embedded[name] = svg_address(sketch)
        return Picture("sketch", time, f"#{name}")

    def _finished(self, fingerprint: str) -> str | None:
        if fingerprint not in self.finished:
            return None
        if self.read is None:
            return f"{image_address(fingerprint)}?small"
        if (name := f"image-{fingerprint}") not in self.embedded:
            if not (small := thumbnail(self.read(fingerprint) or b"")):
                return None
            self.embedded[name] = f"data:image/jpeg;base64,{b64encode(small).decode()}"
        return f"#{name}"


def image_address(fingerprint: str) -> str:
    return f"/images/{quote(fingerprint, safe='')}.png"


def svg_address(svg: str) -> str:
    """As an image, an SVG can run no script and fetch nothing, whichever program wrote the plan."""
    return f"data:image/svg+xml;base64,{b64encode(svg.encode(errors='replace')).decode()}"


def thumbnail(image: bytes) -> bytes | None:
    """A JPEG, or None if the bytes are no picture. An image model's PNG is some fifty times the size."""
    try:
        with Image.open(BytesIO(image), formats=("PNG", "JPEG", "WEBP")) as opened:
            with _ONE_HUGE_PICTURE if opened.width * opened.height > _HUGE_PIXELS else nullcontext():
                opened.thumbnail((_THUMBNAIL_PIXELS, _THUMBNAIL_PIXELS))
            flat = Image.new("RGB", opened.size, "white")
            flat.paste(clear := opened.convert("RGBA"), mask=clear)
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError):
        return None
    flat.save(small := BytesIO(), "JPEG", quality=80)
    return small.getvalue()
