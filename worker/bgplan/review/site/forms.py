"""What a correction's form is made of. The browser puts a correction together from these, and knows no rule."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, ClassVar, Literal

from bgplan.images import MAX_UPLOAD_BYTES, MAX_UPLOAD_PIXELS
from bgplan.messages.arrangement import Arrangement, Side
from bgplan.review.gallery import Picture

Patch = Mapping[str, Any]  # some fields of a correction. Lists add up


@dataclass(frozen=True, slots=True)
class Option:
    patch: Patch | None  # None for "Choose…"
    text: str
    picture: Picture | None = None
    is_chosen: bool = False
    is_current: bool = False  # it is how things stand


@dataclass(frozen=True, slots=True)
class Choice:
    kind: ClassVar[str] = "choice"
    name: str  # the correction's field, whose refusals show beside it
    label: str  # a key of [field] in words/
    options: Sequence[Option]
    style: Literal["list", "buttons", "pictures"] = "list"


@dataclass(frozen=True, slots=True)
class Text:
    kind: ClassVar[str] = "text"
    label: str
    original: str = ""
    value: str = ""


@dataclass(frozen=True, slots=True)
class Furniture:
    kind: ClassVar[str] = "furniture"
    set_id: str
    original: Arrangement
    value: Arrangement
    sketches: Mapping[Side, str]


@dataclass(frozen=True, slots=True)
class Upload:
    kind: ClassVar[str] = "upload"
    mebibytes: int = MAX_UPLOAD_BYTES >> 20
    megapixels: int = MAX_UPLOAD_PIXELS // 1_000_000


@dataclass(frozen=True, slots=True)
class Part:
    """One correction: its fixed fields, and those that are asked for."""

    correction: Patch
    fields: Sequence[Choice | Text | Furniture | Upload] = ()
    image: str = ""  # the fingerprint of the picture that it is about


@dataclass(frozen=True, slots=True)
class Form:
    name: str  # a key of [title] and [lead] in words/
    subject: str
    parts: Sequence[Part]  # empty if there is nothing to choose from
    picture: Picture | None = None
    quote: str = ""
