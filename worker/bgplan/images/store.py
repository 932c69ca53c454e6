"""Images by fingerprint."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

from bgplan.images.places import Bucket, Folder, open_bucket
from bgplan.images.uploads import as_png

# A fingerprint is opaque, but it is never a path.
_FINGERPRINT = re.compile(r"[0-9A-Za-z_-]{1,128}")
# Where examples/consumer.py keeps what it makes without a model, so that nothing takes those for finished images.
_STAND_INS = "stand-ins/"


@dataclass(frozen=True)
class ImageStore:
    """Every method blocks, may be called from any thread, and may raise ImageStoreUnavailable."""

    place: Folder | Bucket

    def existing(self, fingerprints: Iterable[str], *, stand_in: bool = False) -> frozenset[str]:
        """Those of the fingerprints that have a finished image, or a stand-in."""
        names = {name: fingerprint for fingerprint in fingerprints if (name := _name(fingerprint, stand_in))}
        return frozenset(names[name] for name in self.place.existing(names.keys()))

    def read(self, fingerprint: str, *, stand_in: bool = False) -> bytes | None:
        name = _name(fingerprint, stand_in)
        return self.place.read(name) if name else None

    def put_upload(self, upload: bytes) -> str:
        """The SHA-256 of the PNG that was stored, which is what `use_image` takes. Raises UploadRefused."""
        png = as_png(upload)
        fingerprint = hashlib.sha256(png).hexdigest()
        self.place.write(f"{fingerprint}.png", png)
        return fingerprint


def open_image_store(url: str) -> ImageStore:
    """From a value of BGPLAN_IMAGES_URL. It creates nothing and calls nobody."""
    if url.startswith("s3://"):
        return ImageStore(open_bucket(url))
    path = url2pathname(urlsplit(url).path) if url.startswith("file://") else url
    return ImageStore(Folder(Path(path).expanduser().absolute()))


def _name(fingerprint: str, stand_in: bool) -> str | None:
    return f"{_STAND_INS if stand_in else ''}{fingerprint}.png" if _FINGERPRINT.fullmatch(fingerprint) else None
