"""A real S3 server on loopback: SeaweedFS, which checks each request's signature."""

import json
import secrets
import subprocess
from contextlib import contextmanager

from obstore.exceptions import BaseError
from obstore.store import S3Store

from tests.support.conda import install
from tests.support.daemon import Daemon
from tests.support.ports import is_listening, reserve_port

BUCKET = "studio"


@contextmanager
def s3_server(home):
    """Gives the AWS_ variables that reach it. With keys among them, no client asks a metadata service for any."""
    weed = install("seaweedfs", ["seaweedfs"]) / "bin/weed"
    keys = {"accessKey": "studio", "secretKey": secrets.token_hex()}
    identity = {"name": "studio", "credentials": [keys], "actions": ["Admin", "Read", "Write", "List"]}
    (home / "s3.json").write_text(json.dumps({"identities": [identity]}))
    parts = ("master", "volume", "filer", "s3")
    ports = {f"{part}.port{kind}": reserve_port() for part in parts for kind in ("", ".grpc")}
    options = ports | {
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "dir": home,
        "master.telemetry": "false",
        "master.electionTimeout": "1s",
        "master.volumeSizeLimitMB": 64,
        "volume.minFreeSpace": "0",
        "filer.localSocket": "filer.sock",
        "s3.localSocket": "s3.sock",
        "s3.config": home / "s3.json",
        "s3.port.iceberg": 0,
    }
    command = [weed, "server", "-s3", *(f"-{name}={value}" for name, value in options.items())]
    endpoint = f"http://127.0.0.1:{ports['s3.port']}"
    variables = {
        "AWS_ENDPOINT_URL": endpoint,
        "AWS_REGION": "us-east-1",
        "AWS_ACCESS_KEY_ID": keys["accessKey"],
        "AWS_SECRET_ACCESS_KEY": keys["secretKey"],
    }
    with Daemon(command, home / "weed.log", {"HOME": str(home)}, cwd=home) as server:
        server.wait_until(lambda: is_listening(ports["s3.port"]))
        master = f"-master=127.0.0.1:{ports['master.port']}.{ports['master.port.grpc']}"
        filer = f"-filer=127.0.0.1:{ports['filer.port']}.{ports['filer.port.grpc']}"
        creating = f"s3.bucket.create -name {BUCKET}\n".encode()
        subprocess.run([weed, "shell", master, filer], input=creating, check=True, capture_output=True, timeout=60)
        config = {name.lower(): value for name, value in variables.items()}
        bucket = S3Store(BUCKET, config=config, client_options={"allow_http": True})
        server.wait_until(lambda: _takes_a_file(bucket))
        yield variables


def _takes_a_file(bucket):
    try:
        bucket.put("ready", b"ready")
    except (BaseError, OSError):
        return False
    return True
