"""Sealing a copy of a user's own disk. The original is only read."""

import json
import os
from pathlib import Path

from reconciler import events, programs
from reconciler.catalog.goldens import Golden
from reconciler.errors import HostError, InvalidInput
from reconciler.golden.recipes import IMPORTED
from reconciler.golden.store import Built, Store
from reconciler.home import Home
from reconciler.machine import boards

FORMATS = {"qcow2", "qcow", "raw", "vmdk", "vdi", "vpc", "vhdx"}
SUFFIXES = {".qcow2": "qcow2", ".vmdk": "vmdk", ".vdi": "vdi", ".vhd": "vpc", ".vhdx": "vhdx"}
CD_MAGIC, CD_MAGIC_AT = b"CD001", 32769
NOT_DISKS = {
    b"PK\3\4": "a zip file",
    b"\x1f\x8b\x08": "a gzip file",
    b"7z\xbc\xaf": "a 7z file",
    b"\xfd7zXZ": "an xz file",
}


def import_golden(home: Home, golden: Golden, image: Path, loader: Path | None, variables: Path | None) -> Built:
    hardware = golden.hardware
    if golden.recipe:
        raise InvalidInput(f"{golden.id} is built from a recipe; to bring your own disk, write an entry with none")
    if hardware.loader and not loader:
        raise InvalidInput(f"{golden.id} boots from {hardware.loader} first; name that disk with --loader")
    if loader and not hardware.loader:
        raise InvalidInput(f"{golden.id} has no use for --loader; leave it out")
    if variables and not hardware.uefi:
        raise InvalidInput(f"{golden.id} has no use for --uefi-variables; leave it out")
    variables = variables or (boards.uefi_file("VARS", "_4M") if hardware.uefi else None)
    if variables and not variables.exists():
        raise InvalidInput(f"{variables}: does not exist; check the path, or install the package ovmf")
    parts = {name: path for name, path in (("loader", loader), ("uefi", variables)) if path}
    found = {path: _inspect(path) for path in (image, *parts.values())}
    if variables and found[variables][1] not in boards.UEFI_SIZES:
        raise InvalidInput(f"{variables}: is not the size of OVMF's variable store; name a copy of OVMF_VARS_4M.fd")

    def seal(store: Store, id: str, source: Path, form: str) -> Built:
        def convert(scratch: Path) -> Path:
            events.emit("progress", golden.id, f"copying {source}")
            theirs, copy = found[source][0], scratch / "image"
            try:
                programs.run("qemu-img", "convert", "-f", theirs, "-O", form, source.absolute(), copy, timeout=86400)
                programs.run("qemu-img", "compare", "-f", theirs, "-F", form, source.absolute(), copy, timeout=86400)
            except HostError as error:
                raise HostError(f"{source}: could not be copied whole: {error}") from None
            return copy

        return store.build(id, IMPORTED, convert, again=True)

    built = seal(Store.of_goldens(home), golden.id, image, "qcow2")  # first, since it is what takes long, and may fail
    for name, path in parts.items():
        seal(Store.of_parts(home), f"{golden.id}.{name}", path, "raw")
    return built


def _inspect(path: Path) -> tuple[str, int]:
    """Its format and its size. Whatever QEMU does not know it takes for a raw disk, so that needs a closer look."""
    if not path.exists() or path.is_dir():
        raise InvalidInput(f"{path}: is not a file; name the disk's image")
    with path.open("rb") as file:
        start = file.read(CD_MAGIC_AT + len(CD_MAGIC))
        file.seek(max(0, file.seek(0, os.SEEK_END) - 512))
        is_fixed_vhd = file.read(8) == b"conectix"
    if what := _other_than_a_disk(path, start):
        raise InvalidInput(f"{path}: is {what}, and not a disk; name the disk that the system is installed on")
    try:
        stated = ["-f", "vpc"] if is_fixed_vhd else []
        info = json.loads(programs.run("qemu-img", "info", *stated, "--output=json", path.absolute()))
        form = info["format"]
        if form in ("qcow2", "vmdk", "vdi"):
            _check(path, form)
    except HostError as error:
        programs.find("qemu-img")  # its absence is no fault of the disk's
        raise InvalidInput(
            f"{path}: cannot be used; if a machine is running from it, shut that down: {error}"
        ) from None
    if form not in FORMATS or (SUFFIXES.get(path.suffix.lower(), form) != form and not path.stem.endswith("-flat")):
        raise InvalidInput(f"{path}: is damaged, or is not a qcow2, raw, VMDK, VDI, VHD or VHDX disk; export it again")
    return form, info["virtual-size"]


def _other_than_a_disk(path: Path, start: bytes) -> str | None:
    if not start:
        return "empty"
    if packed := next((name for magic, name in NOT_DISKS.items() if start.startswith(magic)), None):
        return packed
    return "a CD" if start[CD_MAGIC_AT:] == CD_MAGIC and path.suffix.lower() == ".iso" else None


def _check(path: Path, form: str) -> None:
    """A file that was cut short reads as zeroes, with no complaint. Leaked space, which is code 3, does no harm."""
    try:
        programs.run("qemu-img", "check", "-f", form, path.absolute())
    except HostError as error:
        if "exit code 3:" not in str(error):
            raise
