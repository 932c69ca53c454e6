"""The two places where an image store can be: a folder, and an S3 bucket."""

import os
import stat
import uuid
from collections.abc import Collection, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import timedelta
from itertools import groupby
from pathlib import Path

from obstore.exceptions import BaseError
from obstore.store import S3Store

_REQUESTS_AT_ONCE = 16
# For more names than this, listing takes fewer round trips than asking for each.
_MOST_ASKED_SINGLY = 64


class ImageStoreUnavailable(RuntimeError):
    """The image store can't be read or written, so nothing is known about what it holds."""


@dataclass(frozen=True)
class Folder:
    """Not obstore's LocalStore, which follows links out of the folder and doesn't flush what it writes."""

    root: Path

    def existing(self, names: Collection[str]) -> set[str]:
        with _reporting_failure():
            folders = {folder for folder in {name.rpartition("/")[0] for name in names} if self._contains(folder)}
            return {name for name in names if name.rpartition("/")[0] in folders and self._is_image(name)}

    def read(self, name: str) -> bytes | None:
        with _reporting_failure():
            return (self.root / name).read_bytes() if self.existing([name]) else None

    def write(self, name: str, content: bytes) -> None:
        """Whole or not at all."""
        part = self.root / f".{uuid.uuid4().hex}.part"
        with _reporting_failure():
            self.root.mkdir(parents=True, exist_ok=True)
            try:
                with part.open("xb") as file:
                    file.write(content)
                    file.flush()
                    os.fsync(file.fileno())
                part.replace(self.root / name)
            finally:
                part.unlink(missing_ok=True)

    def _is_image(self, name: str) -> bool:
        try:
            found = os.lstat(f"{self.root}/{name}")
        except FileNotFoundError:
            return False
        if stat.S_ISLNK(found.st_mode):
            return self._contains(name) and (self.root / name).is_file()
        return stat.S_ISREG(found.st_mode) and found.st_size > 0

    def _contains(self, name: str) -> bool:
        return Path(os.path.realpath(self.root / name)).is_relative_to(os.path.realpath(self.root))


@dataclass(frozen=True)
class Bucket:
    objects: S3Store

    def existing(self, names: Collection[str]) -> set[str]:
        with _reporting_failure(), ThreadPoolExecutor(_REQUESTS_AT_ONCE) as threads:
            if len(names) <= _MOST_ASKED_SINGLY:
                found = {name for name, has in zip(names, threads.map(self._has, names), strict=True) if has}
                if names and not found:  # HEAD gives the same 404 if the bucket is missing, and a listing fails.
                    next(iter(self.objects.list(chunk_size=1)), None)
                return found
            # Fingerprints are hexadecimal, so their first digits cut the listing into 16 even parts.
            parts = [list(part) for _, part in groupby(sorted(names), key=lambda name: name.rpartition("/")[2][0])]
            return set[str]().union(*threads.map(self._listed, parts))

    def read(self, name: str) -> bytes | None:
        with _reporting_failure():
            try:
                return bytes(self.objects.get(name).bytes()) or None
            except FileNotFoundError:
                return None

    def write(self, name: str, content: bytes) -> None:
        with _reporting_failure():
            self.objects.put(name, content, attributes={"Content-Type": "image/png"}, use_multipart=False)

    def _has(self, name: str) -> bool:
        try:
            return self.objects.head(name)["size"] > 0
        except FileNotFoundError:
            return False

    def _listed(self, ascending: list[str]) -> set[str]:
        """S3 lists names in ascending order, from just after the offset."""
        found: set[str] = set()
        for page in self.objects.list(offset=ascending[0].removesuffix(".png"), chunk_size=1000):
            found.update(entry["path"] for entry in page if entry["size"])
            if page[-1]["path"] >= ascending[-1]:
                break
        return found.intersection(ascending)


def open_bucket(url: str) -> Bucket:
    """The keys, region and endpoint come from the AWS_ variables."""
    with _reporting_failure():
        objects = S3Store.from_url(
            url,
            # Only an endpoint that the operator gave as http:// is not encrypted.
            client_options={"allow_http": True, "connect_timeout": "3s", "timeout": "60s"},
            # A person waits for the page, and the default is to try for three minutes.
            retry_config={"max_retries": 2, "retry_timeout": timedelta(seconds=5)},
        )
    return Bucket(objects)


@contextmanager
def _reporting_failure() -> Iterator[None]:
    try:
        yield
    except (OSError, BaseError) as error:
        cause = str(error).partition("\n")[0]  # obstore adds a dump of its Rust error
        raise ImageStoreUnavailable(f"the image store (BGPLAN_IMAGES_URL) can't be used: {cause}") from error
