"""Text is stored compressed. That saves most of the space, and zlib's checksum shows damage that SQLite can't see."""

import zlib

_FASTEST = 1


class Damaged(ValueError):
    """The bytes are not those that were stored."""


def packed(text: bytes | str) -> bytes:
    return zlib.compress(text.encode() if isinstance(text, str) else text, _FASTEST)


def unpacked(stored: bytes) -> bytes:
    try:
        return zlib.decompress(stored)
    except (zlib.error, TypeError) as error:  # A column of SQLite can hold any type.
        raise Damaged(f"its stored bytes are damaged ({error})") from None


def unpacked_or(default: bytes, stored: bytes) -> bytes:
    """For what is better lost than in the way."""
    try:
        return unpacked(stored)
    except Damaged:
        return default
