"""Running the host's programs."""

import os
import shutil
import subprocess
from collections.abc import Mapping
from pathlib import Path

from reconciler.errors import HostError, advice_on

PACKAGES = {
    "fakeroot": "fakeroot",
    "ip": "iproute2",
    "libvirtd": "libvirt-daemon",
    "mcopy": "mtools",
    "mformat": "mtools",
    "mke2fs": "e2fsprogs",
    "mmdebstrap": "mmdebstrap",
    "newuidmap": "uidmap",
    "qemu-img": "qemu-utils",
    "qemu-system-x86_64": "qemu-system-x86",
    "sfdisk": "fdisk",
    "syslinux": "syslinux",
    "tesseract": "tesseract-ocr",
    "unshare": "util-linux",
}
"""The Debian or Ubuntu package that has each program."""


def find(program: str) -> str:
    # An ordinary user's PATH often lacks the sbin folders, though their programs need no privilege.
    search = os.pathsep.join([os.environ.get("PATH", os.defpath), "/usr/sbin", "/sbin"])
    if found := shutil.which(program, path=search):
        return found
    raise HostError(f"{program} is not installed; install the package {PACKAGES.get(program, program)}")


def run(
    program: str,
    *arguments: str | Path,
    stdin: bytes = b"",
    env: Mapping[str, str] | None = None,
    timeout: float = 3600,
) -> str:
    """Run a program to its end and return what it printed."""
    try:
        done = subprocess.run(
            [find(program), *arguments],
            input=stdin,
            capture_output=True,
            env={**os.environ, **(env or {})},
            timeout=timeout,
        )
    except subprocess.TimeoutExpired:
        raise HostError(f"{program} did not finish in {timeout:g} s; is the host overloaded?") from None
    if done.returncode:
        said = "\n".join(done.stderr.decode(errors="replace").strip().splitlines()[-12:])
        raise HostError(f"{program} failed with exit code {done.returncode}: {said}{advice_on(said, '')}")
    return done.stdout.decode(errors="replace")
