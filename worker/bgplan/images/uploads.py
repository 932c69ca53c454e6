"""Turns what a person uploads into a plain PNG, or says why not."""

import subprocess
import sys
import threading
from typing import Literal

from bgplan.images import reencoding

MAX_UPLOAD_BYTES = 20 * 1024 * 1024
MAX_UPLOAD_PIXELS = reencoding.MAX_PIXELS
_SECONDS = 120

Refusal = Literal["too_large", "too_many_pixels", "svg", "not_an_image", "damaged", "too_complex"]
_SENTENCES: dict[Refusal, str] = {
    "too_large": f"The file is over {MAX_UPLOAD_BYTES >> 20} MiB. Save it smaller, or as a JPEG.",
    "too_many_pixels": f"The picture has over {MAX_UPLOAD_PIXELS // 10**6} megapixels. Scale it down.",
    "svg": "The file is an SVG drawing, which image models can't take. Export it as a PNG.",
    "not_an_image": "The file is not a PNG, JPEG or WebP picture.",
    "damaged": "The picture is damaged or incomplete. Save it again.",
    "too_complex": "The picture takes too much memory or time to read. Scale it down.",
}
_BY_EXIT_STATUS: dict[int, Refusal] = {
    reencoding.TOO_MANY_PIXELS: "too_many_pixels",
    reencoding.NOT_AN_IMAGE: "not_an_image",
    reencoding.DAMAGED: "damaged",
    reencoding.OUT_OF_MEMORY: "too_complex",
}
_one_at_a_time = threading.Lock()  # so that the cap on memory holds for all uploads together


class UploadRefused(ValueError):
    """Its text is a sentence for the person who chose the file."""

    def __init__(self, reason: Refusal) -> None:
        self.reason = reason
        super().__init__(_SENTENCES[reason])


def as_png(upload: bytes) -> bytes:
    """Decodes in a process of its own, so that no picture can exhaust or crash this one."""
    if len(upload) > MAX_UPLOAD_BYTES:
        raise UploadRefused("too_large")
    if _is_svg(upload):
        raise UploadRefused("svg")
    command = [sys.executable, "-P", reencoding.__file__]
    try:
        with _one_at_a_time:
            ended = subprocess.run(command, input=upload, capture_output=True, timeout=_SECONDS)
    except subprocess.TimeoutExpired:
        raise UploadRefused("too_complex") from None
    if ended.returncode in _BY_EXIT_STATUS:
        raise UploadRefused(_BY_EXIT_STATUS[ended.returncode])
    if ended.returncode < 0:  # a signal, as from the kernel when a container's memory runs out
        raise UploadRefused("too_complex")
    if ended.returncode:
        raise RuntimeError(f"could not run the image decoder: {ended.stderr.decode(errors='replace')[-500:]}")
    return ended.stdout


def _is_svg(upload: bytes) -> bool:
    start = upload[:65536].replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xff\xfe \t\r\n").lower()  # in UTF-8 or UTF-16
    return start.startswith(b"<") and b"<svg" in start and b"<html" not in start
