"""The image store and the example render stage, on a real S3 server."""

import hashlib
import io
from concurrent.futures import ThreadPoolExecutor

import pytest
from PIL import Image

from bgplan.images import ImageStoreUnavailable, open_image_store
from tests.support.ports import reserve_port
from tests.support.render_stage import check_a_series_with_a_refusal_and_a_kill
from tests.support.s3 import BUCKET, s3_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with s3_server(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@pytest.fixture
def url(server, monkeypatch, prefix):
    for name, value in server.items():
        monkeypatch.setenv(name, value)
    return f"s3://{BUCKET}/shows/{prefix}"


def test_an_upload_is_read_back_and_no_name_leaves_the_prefix(url):
    Image.new("RGB", (8, 8)).save(upload := io.BytesIO(), "JPEG")
    store = open_image_store(url)
    fingerprint = store.put_upload(upload.getvalue())
    assert hashlib.sha256(store.read(fingerprint)).hexdigest() == fingerprint
    assert (store.existing([fingerprint, "missing"]), store.read("missing")) == ({fingerprint}, None)
    assert open_image_store(f"{url}/inner").read(f"../{fingerprint}") is None


@pytest.mark.parametrize("asked", [10, 3000])
def test_few_or_thousands_are_looked_up_alike(url, asked):
    store = open_image_store(url)
    fingerprints = [hashlib.sha256(b"%d" % number).hexdigest()[:16] for number in range(asked)]
    finished, stand_ins = fingerprints[::2], fingerprints[1::4]
    names = [f"{image}.png" for image in finished] + [f"stand-ins/{image}.png" for image in stand_ins]
    with ThreadPoolExecutor(8) as threads:
        list(threads.map(lambda name: store.place.write(name, b"png"), [*names, "5e-01/held.json"]))
    assert store.existing(fingerprints) == set(finished)
    assert store.existing(fingerprints, stand_in=True) == set(stand_ins)


@pytest.mark.parametrize("fault", ["a wrong key", "no such bucket", "no server"])
@pytest.mark.parametrize("asked", [1, 100])
def test_a_bucket_that_cannot_be_read_is_not_taken_for_empty(url, monkeypatch, fault, asked):
    if fault == "a wrong key":
        monkeypatch.setenv("AWS_SECRET_ACCESS_KEY", "hunter2")
    if fault == "no server":
        monkeypatch.setenv("AWS_ENDPOINT_URL", f"http://127.0.0.1:{reserve_port()}")
    store = open_image_store("s3://mistyped" if fault == "no such bucket" else url)
    with pytest.raises(ImageStoreUnavailable) as raised:
        store.existing(map(str, range(asked)))
    assert "hunter2" not in str(raised.value)


def test_a_series_is_rendered_through_a_refusal_and_a_kill(amqp_url, prefix, tmp_path, url, server):
    check_a_series_with_a_refusal_and_a_kill(amqp_url, prefix, tmp_path, url, server)
