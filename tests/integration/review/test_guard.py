import re
import struct
import zlib
from hashlib import sha256

import pytest

from bgplan.images import MAX_UPLOAD_BYTES
from bgplan.review.site.app import ROUTES
from tests.support.review import SERIES, TOKEN, picture

REQUESTS = [(method, route.path) for route in ROUTES for method in sorted(route.methods) if route.path != "/healthz"]


def sendable(site):
    return site.preview([site.entry("summit-e1", do="redo", id="S7_Shot1")])["next"]["message"]


@pytest.mark.parametrize("query", ["", "&token=wrong", f"&token={TOKEN}x", "&token=%ED%95%9C"])
def test_without_the_token_nothing_is_shown_or_changed(site, query):
    message = sendable(site)
    [name] = site.client.cookies
    site.client.cookies = {name: TOKEN}

    replies = [
        site.request(method, f"{path}?id=summit-e1&series=summit{query}", json={"message": message})
        for method, path in [*REQUESTS, ("GET", "/nowhere"), ("GET", "/healthz/")]
    ]

    assert {reply.status_code for reply in replies} == {401}
    assert not any("Summit Station" in reply.text or "set-cookie" in reply.headers for reply in replies)
    assert (site.published, site.request("GET", "/healthz").status_code) == ([], 200)


@pytest.mark.parametrize(
    ("link", "landing"),
    [("/?", "/"), ("/episode?id=summit-e1&", "/episode?id=summit-e1"), ("http://site//elsewhere.example/?", "/")],
)
def test_the_link_sets_a_cookie_and_leaves_the_token_behind(site, link, landing):
    site.client.cookies.clear()

    reply = site.request("GET", f"{link}token={TOKEN}", headers={"X-Forwarded-Proto": "https"})

    assert (reply.status_code, reply.headers["location"]) == (303, landing)
    assert re.search("HttpOnly.*SameSite=lax; Secure", reply.headers["set-cookie"])
    assert TOKEN not in reply.headers["set-cookie"]


@pytest.mark.parametrize(
    "headers",
    [
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site", "Sec-Fetch-Dest": "iframe"},
        {"Origin": "http://elsewhere.example"},
        {"Origin": "http://site:9"},
        {"Origin": "null"},
    ],
)
def test_a_request_that_another_site_makes_is_refused(site, headers):
    message = sendable(site)

    replies = [site.request(method, path, json={"message": message}, headers=headers) for method, path in REQUESTS]

    assert ({reply.status_code for reply in replies}, site.published) == ({403}, [])


def test_another_site_may_link_to_a_page_but_not_post_a_form_and_a_proxy_may_end_tls(site):
    arriving = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": "document"}
    draft = {"series": SERIES, "entries": []}

    assert site.request("GET", "/", headers=arriving).status_code == 200
    assert site.request("POST", "/preview", json=draft, headers=arriving).status_code == 403
    assert site.request("POST", "/preview", content="{}", headers={"Content-Type": "text/plain"}).status_code == 415
    assert site.request("POST", "/preview", json=draft, headers={"Origin": "https://site"}).status_code == 200


@pytest.mark.parametrize("address", ["/", "/nowhere", "/sketch?series=series:summit&set=x"])
def test_every_answer_forbids_framing_caching_and_other_scripts(site, address):
    headers = site.request("GET", address).headers

    assert re.match(
        "default-src 'none'; .*script-src 'sha256-.*frame-ancestors 'none'", headers["content-security-policy"]
    )
    assert (headers["cache-control"], headers["x-content-type-options"]) == ("no-store", "nosniff")


def _claiming(width, height):
    """A small file that claims to be a huge picture."""
    header = b"IHDR" + struct.pack(">II", width, height) + picture()[24:29]
    return picture()[:12] + header + struct.pack(">I", zlib.crc32(header)) + picture()[33:]


@pytest.mark.parametrize(
    ("upload", "status", "words"),
    [
        (lambda: picture() + bytes(MAX_UPLOAD_BYTES), 413, "larger than 20 MiB"),
        (lambda: _claiming(10_000, 10_000), 422, "more than 50 megapixels"),
        (lambda: b"<svg xmlns='http://www.w3.org/2000/svg'><script>ran=1</script></svg>", 422, "An SVG can't be used"),
        (lambda: b"Dear director,", 422, "not a PNG, JPEG or WebP"),
    ],
)
def test_an_upload_that_is_no_usable_picture_gets_a_clear_refusal(site, upload, status, words):
    reply = site.request("POST", "/uploads", content=upload())

    assert (reply.status_code, words in reply.json()["error"], list(site.images.iterdir())) == (status, True, [])


def test_an_upload_is_kept_as_a_png_under_its_hash_and_served_whole_or_small(site):
    kept = site.request("POST", "/uploads", content=picture(size=(1600, 900), form="JPEG")).json()

    whole, small = (site.request("GET", address) for address in (f"/images/{kept['image']}.png", kept["address"]))

    assert (sha256(whole.content).hexdigest(), whole.content[1:4]) == (kept["image"], b"PNG")
    assert (small.headers["content-type"], len(small.content) < len(whole.content)) == ("image/jpeg", True)


@pytest.mark.parametrize("name", ["..%2Fbeside", "%2E%2E/beside", "..%5Cbeside", "..%252Fbeside", "x%00", "{folder}"])
def test_no_address_reaches_a_file_outside_the_image_store(site, name):
    (site.images.parent / "beside.png").write_bytes(picture())
    folder = str(site.images.parent / "beside").replace("/", "%2F")

    assert site.request("GET", f"/images/{name.format(folder=folder)}.png").status_code == 404


@pytest.mark.parametrize(
    ("body", "status"), [(b"{", 400), (b"[" * 100_000, 400), (b" " * 4_000_000, 413)], ids=["cut", "deep", "long"]
)
def test_a_draft_that_cannot_be_read_is_declined(site, body, status):
    reply = site.request("POST", "/preview", content=body, headers={"Content-Type": "application/json"})

    assert (reply.status_code, list(reply.json())) == (status, ["error"])
