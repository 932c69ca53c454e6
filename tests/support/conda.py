"""Programs from conda-forge, installed into the checkout without root."""

import asyncio
import fcntl
import json
import re
import shutil
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

TOOLS = (Path(__file__).parents[2] / ".tools").resolve()
# Packages write their prefix unquoted into shell scripts, and into binaries that have room for 255 characters.
if not re.fullmatch(r"[A-Za-z0-9_./@+-]{1,220}", str(TOOLS)):
    TOOLS = Path.home() / ".cache/bgplan-tools"


def install(name: str, specs: Sequence[str], tools: Path = TOOLS) -> Path:
    """The folder .tools/NAME, with the programs of these match specs in its bin/. Only the first call downloads."""
    prefix = tools / name
    receipt = prefix / ".installed"
    # A package has its prefix written into it, so a checkout that was moved has to install again.
    wanted = json.dumps({"prefix": str(prefix), "specs": sorted(specs)})
    with _locked(tools, name):
        if not receipt.exists() or receipt.read_text() != wanted:
            shutil.rmtree(prefix, ignore_errors=True)
            with ThreadPoolExecutor(1) as thread:  # the caller may be inside an event loop
                thread.submit(asyncio.run, _download(specs, prefix)).result()
            receipt.write_text(wanted)
    return prefix


@contextmanager
def _locked(tools: Path, name: str) -> Iterator[None]:
    """Keeps other processes out of .tools/NAME."""
    tools.mkdir(parents=True, exist_ok=True)
    with (tools / f".{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


async def _download(specs: Sequence[str], prefix: Path) -> None:
    import rattler  # slow to import, and most runs install nothing

    cache = prefix.parent / ".cache"
    try:
        records = await rattler.solve(
            ["conda-forge"],
            specs,
            gateway=rattler.Gateway(cache_dir=cache / "index"),
            virtual_packages=rattler.VirtualPackage.detect(),
        )
        await rattler.install(records, prefix, cache_dir=cache / "packages", show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise RuntimeError(f"could not install {', '.join(specs)} from conda-forge: {error}") from error
