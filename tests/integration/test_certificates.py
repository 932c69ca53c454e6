"""From 3.13, Python refuses an authority that has no key usage. Here older ones are made as strict."""

import asyncio
import ssl
from contextlib import asynccontextmanager

import pytest

from bgplan.doctor.broker import check_broker
from bgplan.doctor.endpoint import check_endpoint
from bgplan.settings import Settings
from tests.deploy.programs import openssl, run

NEW = "req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 2"
SERVER = "-CA ca.crt -CAkey ca.key -addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=CA:FALSE"
MENDING = "-addext keyUsage=critical,keyCertSign,cRLSign"


@pytest.fixture
def folder(tmp_path, monkeypatch):
    def strict(**options):
        context = lenient(**options)
        context.verify_flags |= ssl.VERIFY_X509_STRICT
        return context

    lenient = ssl.create_default_context
    monkeypatch.setattr(ssl, "create_default_context", strict)
    run(openssl(), *f"{NEW} -subj /CN=authority -keyout ca.key -out ca.crt".split(), cwd=tmp_path)
    run(openssl(), *f"{NEW} -subj /CN=server -keyout server.key -out server.crt {SERVER}".split(), cwd=tmp_path)
    return tmp_path


@asynccontextmanager
async def tls_port(folder):
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(folder / "server.crt", folder / "server.key")
    async with await asyncio.start_server(lambda _, writer: writer.close(), "127.0.0.1", 0, ssl=context) as server:
        yield server.sockets[0].getsockname()[1]


async def shake_hands(port, folder):
    _, writer = await asyncio.open_connection(
        "127.0.0.1", port, ssl=ssl.create_default_context(cafile=folder / "ca.crt")
    )
    writer.close()


async def test_the_error_says_how_to_mend_the_authority_and_that_works(folder, monkeypatch):
    async with tls_port(folder) as port:
        finding, _ = await check_broker(Settings(amqp_url=f"amqps://127.0.0.1:{port}/", amqp_ca_file=folder / "ca.crt"))
        assert MENDING in finding.detail
        monkeypatch.setenv("SSL_CERT_FILE", str(folder / "ca.crt"))
        (finding,) = await check_endpoint(Settings(openai_base_url=f"https://127.0.0.1:{port}/v1"), 0.0005)
        assert MENDING in finding.detail

        run(openssl(), *f"req -x509 -key ca.key -subj /CN=authority -out ca.crt {MENDING}".split(), cwd=folder)
        await shake_hands(port, folder)
