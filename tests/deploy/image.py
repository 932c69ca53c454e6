"""The Dockerfile built with buildah, and its image run the way a kubelet would run it."""

import json
import os
import shlex
import shutil
import signal
import subprocess
from pathlib import Path
from typing import NamedTuple

from tests.deploy.programs import ROOT, run
from tests.support.conda import TOOLS
from tests.support.daemon import Daemon
from tests.support.worker_log import WorkerLog

BASE = "localhost/bgplan-test-base"
HOST_CERTIFICATES = Path("/etc/ssl/certs/ca-certificates.crt")


class Image:
    def __init__(self, folder):
        if os.geteuid() or not all(map(shutil.which, ("buildah", "debootstrap", "unshare", "setpriv"))):
            raise RuntimeError(
                "the image tests need root, and Debian's buildah, debootstrap and util-linux; "
                "`make test-chart` runs the rest without them"
            )
        self._folder = folder
        base = self._buildah("from", "scratch")
        self._buildah("add", base, _debian_with_python(), "/")
        # For a machine whose package index has a private authority.
        self._buildah("add", base, HOST_CERTIFICATES, HOST_CERTIFICATES)
        self._buildah("config", "--env", "PATH=/usr/bin:/bin", "--env", f"PIP_CERT={HOST_CERTIFICATES}", base)
        self._buildah("commit", "--rm", base, BASE)
        self._buildah(
            "build", "--pull=never", "--build-arg", f"BASE_IMAGE={BASE}", "--tag", "localhost/bgplan-test", ROOT
        )
        self.config = json.loads(self._buildah("inspect", "localhost/bgplan-test"))["OCIv1"]["config"]
        self.root = Path(self._buildah("mount", self._buildah("from", "--pull=never", "localhost/bgplan-test")))

    def _buildah(self, *args):
        storage = ["--root", self._folder / "store", "--runroot", self._folder / "run", "--storage-driver", "vfs"]
        return run("buildah", *storage, *args, env=os.environ | {"BUILDAH_ISOLATION": "chroot"}).stdout.strip()


class Mount(NamedTuple):
    folder: Path
    mode: str  # ro or rw


class Container(WorkerLog):
    """Process 1 of its own namespace, with the image's user, no capabilities and a read-only root. The network is ours.

    `mounts` maps a path to a Mount, or to None for an empty volume. `spec` is the container of a rendered pod.
    """

    def __init__(self, image, log, spec, env, mounts):
        config = image.config
        variables = [*config["Env"], *(f"{name}={value}" for name, value in env.items())]
        user, group = config["User"].split(":")
        confined = ["setpriv", f"--reuid={user}", f"--regid={group}", "--clear-groups", "--no-new-privs"]
        program = spec.get("command") or [*config["Entrypoint"], *spec.get("args", config["Cmd"])]
        command = [*confined, "--bounding-set=-all", "env", "-i", *variables, *program]
        steps = [*_mounting(image.root, mounts), ["exec", "chroot", image.root, *command]]
        script = " && ".join(shlex.join(map(str, step)) for step in steps)
        self._daemon = Daemon(["unshare", "--mount", "--pid", "--fork", "--kill-child", "sh", "-c", script], log)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._daemon.kill()

    @property
    def running(self):
        return self._daemon.running

    @property
    def proc(self):
        parent = self._daemon.process.pid
        [child] = [stat.parent for stat in Path("/proc").glob("[0-9]*/stat") if _parent(stat) == parent]
        return child

    def output(self):
        return self._daemon.output()

    def terminate(self):
        os.kill(int(self.proc.name), signal.SIGTERM)

    def exit_code(self):
        return self._daemon.process.wait(120)


def _parent(stat):
    try:
        return int(stat.read_text().rpartition(")")[2].split()[1])
    except OSError:  # It has just ended.
        return None


def _mounting(root, mounts):
    yield ["mount", "--bind", root, root]
    yield ["mount", "-t", "proc", "proc", root / "proc"]
    for path, source in mounts.items():
        target = f"{root}{path}"
        yield ["mkdir", "-p", target]
        yield ["mount", *(("--bind", "-o", source.mode, source.folder) if source else ("-t", "tmpfs", "tmpfs")), target]
    yield ["mount", "-o", "remount,bind,ro", root]


def _debian_with_python():
    """In place of the default base image, so that nothing is pulled from an image registry."""
    archive = TOOLS / "base-image.tar"
    if not archive.exists():
        folder = TOOLS / "base-image"
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        packages = "--include=python3-venv,ca-certificates"
        # In a mount namespace, so that an interrupted run leaves nothing mounted.
        subprocess.run(
            ["unshare", "--mount", "debootstrap", "--variant=minbase", packages, "bookworm", folder], check=True
        )
        run("tar", "-C", folder, "--exclude=*.deb", "-cf", f"{archive}.part", ".")
        Path(f"{archive}.part").rename(archive)
        shutil.rmtree(folder)
    return archive
