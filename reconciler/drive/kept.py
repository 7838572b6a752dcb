"""The drive's copies of visitor data. A copy is whole or is not there, and is never changed.

kept/0007/copy.json     when and why it was made, and of which paths
kept/0007/items.json    each file and folder, by its path in the guest
kept/0007/files/        their contents, laid out as in the guest; unchanged files are shared between copies
"""

import re
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from reconciler import files, probes
from reconciler.document.fields import Value
from reconciler.errors import InvalidInput

NEWEST, DAYS = 5, 7
"""These copies stay: the newest few, and the last of each of so many days that have one."""

DRIVE_LETTER = re.compile(r"^([^/:]+):/")


class KeptItem(Value):
    kind: Literal["file", "folder"]
    size: int = 0
    crc: int = 0
    modified: int
    mode: int

    @property
    def contents(self) -> object:
        return self.kind, self.size, self.crc


class KeptInventory(Value):
    format: Literal[1] = 1
    items: dict[str, KeptItem]


class Visitors(Value):
    """The visitor data in a snapshot."""

    format: Literal[1] = 1
    paths: tuple[str, ...] = ()
    files: dict[str, int] | None = None
    """The size of each file; None, if they could not be listed."""


class KeptCopy(Value):
    format: Literal[1] = 1
    number: int
    time: datetime
    reason: str
    paths: tuple[str, ...]
    files: int
    bytes: int
    set_aside: bool = False
    """Whether it may be spoilt, and so is put back only if someone restores it."""


@dataclass(frozen=True)
class Data:
    """The contents of a copy, or of one in the making."""

    folder: Path
    items: dict[str, KeptItem]

    def file(self, path: str) -> Path:
        """Where a path of the guest's lies in the copy. A drive letter becomes a folder."""
        inside = Path(DRIVE_LETTER.sub(r"\1/", path).lstrip("/"))
        if ".." in inside.parts:
            raise InvalidInput(f"{path}: cannot be kept, since it would lie outside the drive; keep another path")
        return self.folder / "files" / inside

    def under(self, *roots: str) -> dict[str, KeptItem]:
        return {path: item for path, item in self.items.items() if covers(roots, path)}

    def is_whole(self, path: str) -> bool:
        file, item = self.file(path), self.items[path]
        return item.kind == "folder" or (file.is_file() and crc_of(file) == item.crc)

    def share(self, other: "Data", path: str, item: KeptItem | None = None) -> None:
        """Take over a file or a folder from another copy."""
        self.items[path] = item or other.items[path]
        if self.items[path].kind == "folder":
            self.file(path).mkdir(parents=True, exist_ok=True)
        elif other.file(path).exists():
            self.file(path).parent.mkdir(parents=True, exist_ok=True)
            self.file(path).unlink(missing_ok=True)
            try:
                self.file(path).hardlink_to(other.file(path))
            except OSError:
                shutil.copy2(other.file(path), self.file(path))


class _Unchanged(Exception):
    """Leaves `files.atomic` without making the copy."""


@dataclass(frozen=True)
class Kept:
    path: Path

    def numbers(self) -> list[int]:
        return sorted(int(path.name) for path in probes.matching(self.path, "[0-9]*") if path.name.isdecimal())

    def copies(self) -> list[KeptCopy]:
        """Oldest first."""
        return list(map(self._copy, self.numbers()))

    def newest(self) -> KeptCopy | None:
        """The one that is put back."""
        return next((copy for copy in map(self._copy, reversed(self.numbers())) if not copy.set_aside), None)

    def folder(self, number: int) -> Path:
        return self.path / f"{number:04}"

    def data(self, copy: KeptCopy | None) -> Data:
        if copy is None:
            return Data(self.path, {})
        return Data(self.folder(copy.number), KeptInventory.stored_in(self.folder(copy.number) / "items.json").items)

    @contextmanager
    def borrowed(self, copy: KeptCopy) -> Iterator[Data]:
        """A copy's data, which lasts even if the copy is thinned out meanwhile."""
        original, loan = self.data(copy), Data(self.path / f"{files.PARTIAL}loan", {})
        try:
            for path in original.items:
                loan.share(original, path)
            yield loan
        finally:
            files.remove(loan.folder)

    def reinstate(self, copy: KeptCopy, data: Data) -> None:
        """Make a borrowed copy the newest again."""
        with self.adding(copy.paths, f"copy {copy.number} was restored") as (_, new):
            for path in data.items:
                new.share(data, path)

    @contextmanager
    def adding(self, paths: Iterable[str], reason: str, *, set_aside: bool = False) -> Iterator[tuple[Data, Data]]:
        """Yield the newest data and an empty successor, which becomes a copy if anything is new in it."""
        with files.locked(self.path / ".lock"):
            last = self.newest()
            number = max(self.numbers(), default=0) + 1
            earlier = self.data(last)
            try:
                with files.atomic(self.folder(number)) as partial:
                    (partial / "files").mkdir(parents=True)
                    new = Data(partial, {})
                    yield earlier, new
                    if _contents(new) == _contents(earlier) and all(map(earlier.is_whole, earlier.items)):
                        raise _Unchanged
                    all_paths = tuple(dict.fromkeys([*(last.paths if last else ()), *paths]))
                    _describe(new, number, all_paths, reason, set_aside)
            except _Unchanged:
                return
            self._thin_out()

    def _thin_out(self) -> None:
        copies = self.copies()
        good, doubtful = ([copy for copy in copies if copy.set_aside == aside] for aside in (False, True))
        daily = {copy.time.date(): copy for copy in good}
        staying = [*good[-NEWEST:], *list(daily.values())[-DAYS:], *doubtful[-NEWEST:]]
        for copy in (each for each in copies if each not in staying):
            files.remove(self.folder(copy.number).rename(self.path / f"{files.PARTIAL}{copy.number}"))

    def _copy(self, number: int) -> KeptCopy:
        return KeptCopy.stored_in(self.folder(number) / "copy.json")


def covers(roots: Iterable[str], path: str) -> bool:
    return any(f"{path}/".startswith(f"{root}/") for root in roots)


def overlap(some: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    """The paths that lie under one of each."""
    return sorted({path for path in (*some, *others) if covers(some, path) and covers(others, path)})


def crc_of(path: Path) -> int:
    crc = 0
    for piece in files.pieces_of(path):
        crc = zlib.crc32(piece, crc)
    return crc


def _contents(data: Data) -> dict[str, object]:
    return {path: item.contents for path, item in data.items.items()}


def _describe(data: Data, number: int, paths: tuple[str, ...], reason: str, set_aside: bool) -> None:
    sizes = [item.size for item in data.items.values() if item.kind == "file"]
    copy = KeptCopy(
        number=number,
        time=datetime.now(UTC),
        reason=reason,
        paths=paths,
        files=len(sizes),
        bytes=sum(sizes),
        set_aside=set_aside,
    )
    (data.folder / "items.json").write_text(KeptInventory(items=data.items).model_dump_json(), encoding="utf-8")
    (data.folder / "copy.json").write_text(copy.model_dump_json(indent=2), encoding="utf-8")
