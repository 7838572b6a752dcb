"""Getting Debian's packages through mmdebstrap, which checks their signatures and needs no root."""

import os
import shlex
from pathlib import Path

from reconciler import events, programs
from reconciler.catalog.goldens import DebianRecipe
from reconciler.catalog.tools import DebianPackages
from reconciler.errors import HostError

UNWANTED = ("/usr/share/man/*", "/usr/share/info/*", "/usr/share/locale/*")
UNWANTED_DRIVERS = (
    "net/wireless",
    "infiniband",
    "media",
    "staging",
    "gpu/drm/amd",
    "gpu/drm/i915",
    "gpu/drm/nouveau",
)


def bootstrap(id: str, recipe: DebianRecipe, system: Path) -> None:
    """Write a tar file of the installed system, with an initramfs for the recipe's drivers."""
    events.emit("progress", id, f"installing Debian {recipe.suite}; this takes a few minutes")
    excluded = [*UNWANTED, *(f"/lib/modules/*/kernel/drivers/{folder}/*" for folder in UNWANTED_DRIVERS)]
    initramfs = f"mktirfs -o /boot/initrd -m no -M no --include-modules={','.join(recipe.boot_modules)}"
    commands = [*recipe.commands, f"cd /lib/modules && {initramfs} * && cp /boot/vmlinuz-* /boot/linux"]
    _mmdebstrap(
        id,
        "--variant=apt",
        f"--include={','.join(recipe.packages)}",
        *(f"--dpkgopt=path-exclude={pattern}" for pattern in excluded),
        *(f'--customize-hook=chroot "$1" sh -c {shlex.quote(command)}' for command in commands),
        recipe.suite,
        system,
    )


def download(id: str, recipe: DebianPackages, scratch: Path) -> list[Path]:
    """The recipe's packages and all that they depend on."""
    events.emit("progress", id, f"fetching {len(recipe.packages)} packages of Debian {recipe.suite}")
    _mmdebstrap(
        id,
        "--variant=extract",
        f"--include={','.join(recipe.packages)}",
        "--skip=essential/unlink",
        f"--extract-hook=sync-out /var/cache/apt/archives {shlex.quote(str(scratch))}",
        recipe.suite,
        os.devnull,
    )
    return list(scratch.glob("*.deb"))


def _mmdebstrap(id: str, *arguments: str | Path) -> None:
    programs.find("mmdebstrap")  # if it is not installed, the advice below would mislead
    mirror = os.environ.get("RECONCILE_DEBIAN_MIRROR")
    # Where /tmp is in memory it is too small for a whole system.
    scratch = {"TMPDIR": os.environ.get("TMPDIR", "/var/tmp")}
    try:
        programs.run("mmdebstrap", "--architectures=amd64", *arguments, *filter(None, [mirror]), env=scratch)
    except HostError as error:
        raise HostError(
            f"{id}: {error}\nBuilding needs a Debian mirror (RECONCILE_DEBIAN_MIRROR names one) and, without "
            "root, the package uidmap and a line for you in /etc/subuid and /etc/subgid."
        ) from None
