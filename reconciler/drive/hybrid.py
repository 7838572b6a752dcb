"""A CD with an HFS side, which genisoimage makes from a folder of links that have the HFS names."""

import os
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
APPLE_DOUBLE, HEAD, ENTRY = b"\x00\x05\x16\x07", struct.Struct(">4sI16xH"), struct.Struct(">III")
FORK, FINDER_INFO = 2, 9
FINDER_SIZE = 32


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
        for member, source in sources.items():
            if member.path in seen:
                place = stage / _escaped(seen[member.path])
                _stage(member, source, place)
                sidecar = sources[sidecars[member.path]] if member.path in sidecars else None
                if source and (sidecar or member.kind == "folder"):  # which has its date only from one
                    _stage_sidecar(sidecar, place.with_name(f"._{place.name}"), source.stat().st_mtime)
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


def _stage_sidecar(source: Path | None, place: Path, date: float) -> None:
    """With only the fork and the Finder's data: genisoimage would take a name from it, and any junk for a fork."""
    finder_info, fork = _parts_of(source) if source else (b"", b"")
    start = HEAD.size + 2 * ENTRY.size
    table = ENTRY.pack(FINDER_INFO, start, FINDER_SIZE) + ENTRY.pack(FORK, start + FINDER_SIZE, len(fork))
    place.write_bytes(HEAD.pack(APPLE_DOUBLE, 0x20000, 2) + table + finder_info.ljust(FINDER_SIZE, b"\0") + fork)
    os.utime(place, (date, date))


def _parts_of(sidecar: Path) -> tuple[bytes, bytes]:
    data = sidecar.read_bytes()
    magic, _, count = HEAD.unpack_from(data.ljust(HEAD.size))
    table = data[HEAD.size : HEAD.size + count * ENTRY.size].ljust(count * ENTRY.size, b"\xff")
    parts = {kind: slice(start, start + size) for kind, start, size in ENTRY.iter_unpack(table) if size}
    if magic != APPLE_DOUBLE or any(part.stop > len(data) for part in parts.values()):
        raise InvalidInput(f"{sidecar}: is named as a resource fork, but is not whole AppleDouble; rename it")
    return data[parts.get(FINDER_INFO, slice(0))][:FINDER_SIZE], data[parts.get(FORK, slice(0))]
