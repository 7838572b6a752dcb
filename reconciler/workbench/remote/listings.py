"""Lists what a drive has of evidence and of bundles, and packs a bundle for a browser to download."""

import json
import tarfile
from collections.abc import Iterator
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from reconciler import files
from reconciler.bundle.record import RECORD
from reconciler.document.fields import Value
from reconciler.errors import InvalidInput
from reconciler.files import pieces_of
from reconciler.workbench.session import Session


class Judged(Value):
    number: int
    time: datetime
    passed: bool


class StoredBundle(Value):
    folder: str
    time: datetime
    size: int


def evidence(session: Session, name: str) -> list[Judged]:
    """List an artwork's gate runs and failed steps, newest first."""
    found = []
    for path in sorted(session.known(name).drive.path.glob("evidence/[0-9]*/evidence.json"), reverse=True):
        with suppress(OSError, ValueError, AttributeError):
            passed = json.loads(path.read_bytes()).get("passed") is True
            found.append(Judged(number=int(path.parent.name), time=_time_of(path), passed=passed))
    return found


def bundles(session: Session, name: str) -> list[StoredBundle]:
    """List the bundles on an artwork's drive, newest first."""
    records = session.known(name).drive.path.glob(f"exhibition/[!.]*/{RECORD}")
    found = (
        StoredBundle(folder=each.parents[1].name, time=_time_of(each), size=files.disk_usage(each.parents[1]))
        for each in records
    )
    return sorted(found, key=lambda each: each.time, reverse=True)


def as_tar(session: Session, name: str, bundle: str) -> Iterator[bytes]:
    """Piece by piece, since it may be larger than the memory."""
    if bundle not in (each.folder for each in bundles(session, name)):
        raise InvalidInput(f"{name} has no bundle {bundle}; export it again")
    return _packed(session.context(name).drive.path / "exhibition" / bundle)


def _packed(folder: Path) -> Iterator[bytes]:
    for path in sorted(each for each in folder.rglob("*") if each.is_file() and not each.is_symlink()):
        member, info = tarfile.TarInfo(str(path.relative_to(folder.parent))), path.stat()
        member.size, member.mtime, member.mode = info.st_size, int(info.st_mtime), info.st_mode & 0o777
        yield member.tobuf()
        yield from pieces_of(path)
        yield bytes(-member.size % tarfile.BLOCKSIZE)
    yield bytes(2 * tarfile.BLOCKSIZE)


def _time_of(path: Path) -> datetime:
    return datetime.fromtimestamp(path.stat().st_mtime, UTC)
