"""A CD with an HFS side, which genisoimage makes from a folder of links that have the HFS names."""

import os
import shutil
import struct
import tempfile
from collections.abc import Mapping
from pathlib import Path

from reconciler import files, programs
from reconciler.drive import names
from reconciler.errors import InvalidInput
from reconciler.fixity import Member

OPTIONS = (
    *("-quiet", "-rational-rock", "-disable-deep-relocation", "-follow-links", "-no-cache-inodes"),
    *("-hfs", "--osx-double", "-input-charset", "cp10000"),
    *("-input-hfs-charset", "cp10000", "-output-hfs-charset", "cp10000"),
)
MAX_FILE = 2**31 - 1
APPLE_DOUBLE, HEAD, ENTRY = b"\x00\x05\x16\x07", struct.Struct(">4s20xH"), struct.Struct(">III")
FORK, FINDER_INFO = 2, 9


def burn(
    sources: Mapping[Member, Path | None],
    seen: Mapping[str, str],
    texts: Mapping[str, bytes],
    volume: str,
    target: Path,
) -> None:
    """Each member, with where it comes from and the path that the guest sees; and some small files for the top."""
    sidecars = names.sidecars(sources)
    with tempfile.TemporaryDirectory(prefix=files.PARTIAL, dir=target.parent) as folder:
        stage = Path(folder)
        places = {member: stage / _escaped(seen[member.path]) for member in sources if member.path in seen}
        for member, place in places.items():
            _stage(member, sources[member], place)
            if (sidecar := sidecars.get(member.path)) and (source := sources[sidecar]):
                _stage_sidecar(source, place.with_name(f"._{place.name}"))
        for member, place in places.items():  # last, since filling a folder changes its date
            if member.kind == "folder" and (source := sources[member]):
                os.utime(place, (source.stat().st_mtime,) * 2)
        for name, text in texts.items():
            (stage / name).write_bytes(text)
        programs.run("genisoimage", *OPTIONS, "-volid", volume, "-o", target, stage.resolve(), env={"TZ": "UTC"})


def _escaped(path: str) -> str:
    """In MacRoman, with the escapes that genisoimage undoes."""
    return os.fsdecode(path.replace("%", "%25").replace(":", "%2f").encode("mac_roman"))


def _stage(member: Member, source: Path | None, place: Path) -> None:
    if member.kind == "folder" or source is None:
        place.mkdir()
    elif member.kind == "link" or source.stat().st_size > MAX_FILE:
        raise InvalidInput(f"{source}: HFS holds no links, and no file of 2 GiB or more; attach it as a disk instead")
    else:
        place.symlink_to(source.resolve())


def _stage_sidecar(source: Path, place: Path) -> None:
    """With only the fork and the Finder's data: genisoimage would take a name from it, and any junk for a fork."""
    with source.open("rb") as sidecar:
        magic, count = HEAD.unpack(sidecar.read(HEAD.size).ljust(HEAD.size, b"\0"))
        table = sidecar.read(count * ENTRY.size).ljust(count * ENTRY.size, b"\xff")
        parts = {kind: (start, size) for kind, start, size in ENTRY.iter_unpack(table) if size}
        if magic != APPLE_DOUBLE or max(map(sum, parts.values()), default=0) > source.stat().st_size:
            raise InvalidInput(f"{source}: is named as a resource fork, but is not whole AppleDouble; rename it")
        (info_start, info_size), (fork_start, fork_size) = (parts.get(kind, (0, 0)) for kind in (FINDER_INFO, FORK))
        start = HEAD.size + 2 * ENTRY.size
        with place.open("wb") as staged:
            staged.write(struct.pack(">4sI16xH", APPLE_DOUBLE, 0x20000, 2))
            staged.write(ENTRY.pack(FINDER_INFO, start, 32) + ENTRY.pack(FORK, start + 32, fork_size))
            sidecar.seek(info_start)
            staged.write(sidecar.read(min(info_size, 32)).ljust(32, b"\0"))
            sidecar.seek(fork_start)
            shutil.copyfileobj(sidecar, staged)
            staged.truncate(start + 32 + fork_size)
    shutil.copystat(source, place)
