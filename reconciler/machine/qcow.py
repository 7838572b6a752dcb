"""Copy-on-write disks, through qemu-img."""

import json
from pathlib import Path

from reconciler import programs
from reconciler.errors import HostError


def create_overlay(path: Path, backing: str, backing_format: str, size: int | None = None) -> None:
    sized = [str(size)] if size else []
    programs.run("qemu-img", "create", "-f", "qcow2", "-b", backing, "-F", backing_format, path, *sized)


def snapshots(path: Path) -> dict[str, int] | None:
    """The disk's own list, with the memory that each holds; libvirt's can differ. Nothing, for a broken disk."""
    programs.find("qemu-img")
    try:
        info = json.loads(programs.run("qemu-img", "info", "--force-share", "--output=json", "-f", "qcow2", path))
    except HostError:
        return None
    if info["format-specific"]["data"].get("corrupt"):
        return None
    return {each["name"]: each["vm-state-size"] for each in info.get("snapshots", ())}


def delete_snapshot(path: Path, name: str) -> None:
    """For a disk that no guest has open. Its backing file need not be at hand."""
    alone = {"driver": "qcow2", "backing": None, "file": {"driver": "file", "filename": str(path)}}
    programs.run("qemu-img", "snapshot", "-d", name, f"json:{json.dumps(alone, ensure_ascii=False)}")


def copy(source: Path, target: Path) -> None:
    """Byte for byte, since `qemu-img convert` would drop the snapshots."""
    programs.run("cp", "--reflink=auto", "--sparse=always", "--no-preserve=mode", source, target)
