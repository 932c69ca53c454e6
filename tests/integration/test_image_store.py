import hashlib
import io
import struct
import zlib
from decimal import Decimal

import pytest
from PIL import ExifTags, Image, ImageCms, PngImagePlugin

from bgplan.images import MAX_UPLOAD_BYTES, ImageStoreUnavailable, UploadRefused, open_image_store
from bgplan.settings import Price, load_settings

RED, BLUE = (255, 0, 0), (0, 0, 255)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "the images").mkdir()
    return tmp_path / "the images"


@pytest.fixture
def store(folder):
    return open_image_store(str(folder))


def saved(picture, kind, **options):
    picture.save(file := io.BytesIO(), kind, **options)
    return file.getvalue()


def red_then_blue():
    picture = Image.new("RGB", (64, 32), RED)
    picture.paste(BLUE, (32, 0, 64, 32))
    return picture


def chunk_names(png):
    position, names = 8, set()
    while position < len(png):
        length, name = struct.unpack_from(">I4s", png, position)
        names.add(name)
        position += length + 12
    return names


def png_that_claims(width, height):
    png = saved(Image.new("L", (1, 1)), "PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + png[24:29]
    return png[:12] + header + struct.pack(">I", zlib.crc32(header)) + png[33:]


def uploaded(store, content):
    return Image.open(io.BytesIO(store.read(store.put_upload(content))))


def test_the_settings_name_a_store_and_a_price(monkeypatch, folder):
    (folder / "ab12.png").write_bytes(b"picture")
    monkeypatch.setenv("BGPLAN_IMAGES_URL", folder.as_uri())
    monkeypatch.setenv("BGPLAN_IMAGE_PRICE", "0.04 usd\n")
    settings = load_settings()
    assert open_image_store(settings.images_url).read("ab12") == b"picture"
    assert settings.image_price == Price(Decimal("0.04"), "USD")


def test_only_finished_images_exist(store, folder):
    (folder / "stand-ins").mkdir()
    (folder / "folder.png").mkdir()
    for name, content in {"done.png": b"picture", "empty.png": b"", "stand-ins/trial.png": b"words"}.items():
        (folder / name).write_bytes(content)
    asked = ["done", "empty", "trial", "missing", "folder"]
    assert store.existing(asked) == {"done"}
    assert store.existing(asked, stand_in=True) == {"trial"}
    assert (store.read("trial"), store.read("trial", stand_in=True)) == (None, b"words")


def test_a_folder_that_is_not_there_yet_is_empty_until_the_first_upload(tmp_path):
    store = open_image_store(str(tmp_path / "new" / "images"))
    assert not store.existing(["ab12"])
    assert not (tmp_path / "new").exists()
    assert uploaded(store, saved(red_then_blue(), "PNG")).size == (64, 32)


def test_a_store_that_cannot_be_read_is_not_taken_for_empty(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(ImageStoreUnavailable, match="BGPLAN_IMAGES_URL"):
        open_image_store(str(tmp_path / "file")).existing(["ab12"])


def test_no_name_or_link_reaches_outside_the_store(store, folder, tmp_path):
    (tmp_path / "private.png").write_bytes(b"private")
    (folder / "link.png").symlink_to(tmp_path / "private.png")
    (folder / "stand-ins").symlink_to(tmp_path)
    names = ["../private", str(tmp_path / "private"), "..%2Fprivate", "..\\private", "link", "a\0", "", "a" * 300]
    assert not store.existing(names)
    assert {store.read(name) for name in names} == {None}
    assert store.read("private", stand_in=True) is None


@pytest.mark.parametrize("kind", ["PNG", "JPEG", "WEBP"])
def test_an_upload_is_stored_upright_under_its_hash_with_no_metadata(store, folder, kind):
    exif, text = Image.Exif(), PngImagePlugin.PngInfo()
    exif.update({ExifTags.Base.Orientation: 6, ExifTags.Base.Artist: "A. Director"})
    text.add_text("Comment", "unreleased")
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    upload = saved(red_then_blue(), kind, exif=exif, pnginfo=text, icc_profile=profile) + b"<script>"

    fingerprint = store.put_upload(upload)

    png = (folder / f"{fingerprint}.png").read_bytes()
    assert fingerprint == hashlib.sha256(png).hexdigest() == store.put_upload(upload)
    assert len(list(folder.iterdir())) == 1
    assert chunk_names(png) == {b"IHDR", b"IDAT", b"IEND"}
    picture = Image.open(io.BytesIO(png))
    assert picture.size == (32, 64)
    assert picture.getpixel((16, 8)) == pytest.approx(RED, abs=8)
    assert picture.getpixel((16, 56)) == pytest.approx(BLUE, abs=8)


@pytest.mark.parametrize(
    ("upload", "pixel"),
    [
        (saved(Image.new("CMYK", (8, 8), (0, 255, 255, 0)), "JPEG"), RED),
        (saved(Image.new("I;16", (8, 8), 32896), "PNG"), (128, 128, 128)),
        (saved(Image.new("P", (8, 8), RED), "PNG", transparency=0), (*RED, 0)),
        (saved(Image.new("RGB", (8, 8), RED), "JPEG", exif=b"Exif\0\0broken", icc_profile=b"broken"), RED),
    ],
    ids=["for print", "16 bits", "transparent palette", "damaged metadata"],
)
def test_an_unusual_picture_keeps_its_colours(store, upload, pixel):
    assert uploaded(store, upload).getpixel((4, 4)) == pytest.approx(pixel, abs=3)


REFUSED = {
    "a byte too many": (saved(red_then_blue(), "PNG").ljust(MAX_UPLOAD_BYTES + 1), "too_large"),
    "a row too many": (png_that_claims(10_000, 5_001), "too_many_pixels"),
    "ten gigapixels": (png_that_claims(100_000, 100_000), "too_many_pixels"),
    "svg": (b'<?xml version="1.0"?>\n<svg xmlns="http://www.w3.org/2000/svg"/>', "svg"),
    "svg in UTF-16": ("<svg/>".encode("utf-16"), "svg"),
    "empty": (b"", "not_an_image"),
    "gif": (saved(red_then_blue(), "GIF"), "not_an_image"),
    "cut short": (saved(Image.effect_noise((64, 64), 50), "PNG")[:-500], "damaged"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_refusal_says_why_and_stores_nothing(store, folder, case):
    upload, reason = REFUSED[case]
    with pytest.raises(UploadRefused) as raised:
        store.put_upload(upload)
    assert raised.value.reason == reason
    assert not list(folder.iterdir())


def test_the_largest_picture_fits_under_the_cap_on_memory(store):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    upload = saved(Image.new("RGBA", (10_000, 5_000), (*RED, 128)), "WEBP", lossless=True, method=0, exif=exif)
    assert uploaded(store, upload).size == (5_000, 10_000)
