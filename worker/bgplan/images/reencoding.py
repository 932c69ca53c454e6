"""A program that reads a picture on stdin and writes it to stdout as an upright sRGB PNG with no metadata.

It imports nothing of bgplan, so it starts quickly and has its memory to itself.
"""

import io
import sys
import warnings
from contextlib import suppress

from PIL import ExifTags, Image, ImageCms, UnidentifiedImageError

MAX_PIXELS = 50_000_000
# The hungriest picture allowed is a WebP, whose decoder holds four copies at 4 bytes a pixel.
MAX_MEMORY_BYTES = 960 * 1024 * 1024
TOO_MANY_PIXELS, NOT_AN_IMAGE, DAMAGED, OUT_OF_MEMORY = 10, 11, 12, 13  # exit statuses

_TURNS = {
    2: Image.Transpose.FLIP_LEFT_RIGHT,
    3: Image.Transpose.ROTATE_180,
    4: Image.Transpose.FLIP_TOP_BOTTOM,
    5: Image.Transpose.TRANSPOSE,
    6: Image.Transpose.ROTATE_270,
    7: Image.Transpose.TRANSVERSE,
    8: Image.Transpose.ROTATE_90,
}


def main() -> int:
    _cap_memory()
    Image.MAX_IMAGE_PIXELS = MAX_PIXELS
    warnings.simplefilter("error", Image.DecompressionBombWarning)
    try:
        picture = _upright(_in_srgb(_decoded(sys.stdin.buffer.read())))
        picture.info.clear()
        picture.save(sys.stdout.buffer, "PNG", compress_level=3)
    except (Image.DecompressionBombWarning, Image.DecompressionBombError):
        return TOO_MANY_PIXELS
    except UnidentifiedImageError:
        return NOT_AN_IMAGE
    except MemoryError:
        return OUT_OF_MEMORY
    except Exception:  # Pillow's decoders raise errors of many classes
        return DAMAGED
    return 0


def _cap_memory() -> None:
    # Windows has no such limit, macOS refuses it, and a lower one that is in force already can't be raised.
    with suppress(ImportError, ValueError, OSError):
        import resource

        resource.setrlimit(resource.RLIMIT_AS, (MAX_MEMORY_BYTES, MAX_MEMORY_BYTES))


def _decoded(upload: bytes) -> Image.Image:
    """The first frame, without the decoder and its buffers."""
    with Image.open(io.BytesIO(upload), formats=("PNG", "JPEG", "WEBP")) as file:
        if file.mode == "I;16":  # which `convert` would clip to white
            return file.point(lambda grey: grey / 257).convert("L")
        if file.has_transparency_data:
            return file.convert("RGBA")
        return file.convert(file.mode if file.mode in ("L", "CMYK") else "RGB")


def _in_srgb(picture: Image.Image) -> Image.Image:
    """Dropping a colour profile without applying it would dull the photographs of most phones."""
    mode = "RGBA" if picture.mode == "RGBA" else "RGB"
    if profile := picture.info.get("icc_profile"):
        with suppress(ImageCms.PyCMSError):
            converted = ImageCms.profileToProfile(
                picture, io.BytesIO(profile), ImageCms.createProfile("sRGB"), outputMode=mode
            )
            if converted:
                converted.info = picture.info
                return converted
    return picture if picture.mode == mode else picture.convert(mode)


def _upright(picture: Image.Image) -> Image.Image:
    try:
        turn = _TURNS.get(picture.getexif().get(ExifTags.Base.Orientation, 1))
    except Exception:  # Damaged metadata doesn't spoil the picture.
        return picture
    return picture if turn is None else picture.transpose(turn)


if __name__ == "__main__":
    sys.exit(main())
