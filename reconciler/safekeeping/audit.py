"""Reads everything that an artwork has in store again, and compares it with the checksums on record."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from reconciler.deadline import Deadline, pause
from reconciler.document.fields import Value
from reconciler.drive import originals
from reconciler.drive.kept import KeptCopy
from reconciler.drive.savepoints import SavePoints
from reconciler.engine.context import Context
from reconciler.engine.resolve import masters
from reconciler.errors import Damaged
from reconciler.files import pieces_of
from reconciler.home import Home
from reconciler.machine import snapshot_checksums
from reconciler.safekeeping import holdings

CHANGED, MISSING = "has changed", "is missing"


class Damage(Value):
    path: Path
    kind: Literal["file", "link", "snapshot", "journal", "save-points", "master"] = "file"
    how: str
    sha256: str | None = None
    """What it should have."""

    def __str__(self) -> str:
        return f"{self.path}: {self.how}"


@dataclass
class Auditor:
    """One for a whole audit, so that a golden that many artworks share is read once."""

    bytes_a_second: float | None = None
    files: int = 0
    size: int = 0
    _known: dict[tuple[int, ...], str] = field(default_factory=dict)

    def damage(self, context: Context) -> list[Damage]:
        try:
            context.drive.applied()
        except Damaged:
            return [Damage(path=context.drive.path / "applied.json", how="cannot be read, so nothing else was checked")]
        parts = (
            self._files,
            self._links,
            self.in_the_snapshot,
            self.in_the_visitor_data,
            self._masters,
            self._journal,
            self.in_the_save_points,
        )
        return [each for part in parts for each in part(context)]

    def in_the_imported_goldens(self, home: Home) -> Iterator[Damage]:
        return self._among(holdings.imported_goldens(home))

    def _files(self, context: Context) -> Iterator[Damage]:
        return self._among(holdings.files_of(context))

    def _links(self, context: Context) -> Iterator[Damage]:
        for link in holdings.links_of(context):
            if not (link.path.is_symlink() and link.path.readlink() == Path(link.target)):
                yield Damage(path=link.path, kind="link", how=CHANGED if os.path.lexists(link.path) else MISSING)

    def _among(self, files: Iterable[holdings.Held]) -> Iterator[Damage]:
        for held in files:
            if held.sha256 is None:
                how = "is damaged, so what it lists was not checked" if held.path.exists() else MISSING
                yield Damage(path=held.path, how=how)
            elif flaw := self._flaw(held.path, held.sha256):
                yield Damage(path=held.path, how=flaw, sha256=held.sha256)

    def in_the_snapshot(self, context: Context) -> Iterator[Damage]:
        try:
            machine = holdings.ready_machine(context)
        except Damaged as error:
            yield Damage(path=context.folder.path, kind="snapshot", how=f"its ready snapshot cannot be read: {error}")
            return
        if machine is None:
            return
        for name, sha256 in machine.checksums.disks.items():
            self.files += 1
            try:
                is_whole = (
                    self._sha256(snapshot_checksums.contents(machine.folder / name, machine.snapshot.name)) == sha256
                )
            except (Damaged, OSError):
                is_whole = False
            if not is_whole:
                how = f"the snapshot {machine.snapshot.name} in it has changed"
                yield Damage(path=machine.folder / name, kind="snapshot", how=how, sha256=sha256)

    def in_the_visitor_data(self, context: Context) -> Iterator[Damage]:
        kept = context.drive.kept
        for folder in sorted(kept.path.glob("[0-9]*")):
            copy = None
            try:
                data = kept.data(copy := KeptCopy.stored_in(folder / "copy.json"))
            except (Damaged, OSError):
                yield Damage(path=folder / ("items.json" if copy else "copy.json"), how="cannot be read")
                continue
            self.files += len(data.items)
            for path in data.items:
                try:
                    how = None if data.is_whole(path) else CHANGED
                except OSError as error:
                    how = f"cannot be read: {error.strerror}"
                if how:
                    yield Damage(path=data.file(path), how=how)

    def _masters(self, context: Context) -> Iterator[Damage]:
        """Only those that are at hand, and that nobody has edited since the drive took its copy."""
        if (applied := context.drive.applied()) is None:
            return
        for written, place in applied.copies.items():
            master, copy = (applied.path.parent / written).resolve(), context.drive.path / place
            version = context.drive.path.joinpath(*place.split("/")[:2])
            try:
                members = originals.version_in(version.with_suffix(".json")).members
            except Damaged:  # which has been said
                continue
            for member in (each for each in members if each.kind in ("file", "program")):
                file = (master if copy == version else master.parent) / member.path
                if originals.is_dated_like(file, version / member.path) and self._flaw(file, member.content):
                    yield Damage(
                        path=file, kind="master", how=masters.rot(version / member.path), sha256=member.content
                    )

    def _journal(self, context: Context) -> Iterator[Damage]:
        if (journal := context.drive.journal).is_lost:
            yield Damage(path=journal.path, kind="journal", how="is empty" if journal.path.exists() else MISSING)
        if lines := list(journal.altered_lines()):
            numbers = ", ".join(map(str, lines[:10])) + ", and more" * (len(lines) > 10)
            how = f"line {numbers} is not as it was written, or one before it is gone"
            yield Damage(path=journal.path, kind="journal", how=how)

    def in_the_save_points(self, context: Context) -> Iterator[Damage]:
        points, ledger = SavePoints.of(context.drive), context.drive.journal.ledger()
        is_lost = ledger.saved and not (points.path.exists() or ledger.is_retired)  # the end of a loan erases them
        if said := MISSING if is_lost else points.damage():
            yield Damage(path=points.path, kind="save-points", how=said.removeprefix(f"{points.path}: "))

    def _flaw(self, path: Path, sha256: str) -> str | None:
        self.files += 1
        try:
            info = path.stat()
            if (version := (info.st_dev, info.st_ino, info.st_ctime_ns)) not in self._known:
                self._known[version] = self._sha256(pieces_of(path))
        except FileNotFoundError:
            return MISSING
        except OSError as error:
            return f"cannot be read: {error.strerror}"
        return None if self._known[version] == sha256 else CHANGED

    def _sha256(self, pieces: Iterable[bytes]) -> str:
        digest, size, clock = hashlib.sha256(), 0, Deadline(0)
        for piece in pieces:
            digest.update(piece)
            size += len(piece)
            pause(size / self.bytes_a_second - clock.elapsed if self.bytes_a_second else 0)
        self.size += size
        return digest.hexdigest()
