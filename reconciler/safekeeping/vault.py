"""A backup's folder. It has each distinct file once, under its checksum, and for each artwork a list of its files.

README.txt              how to get a file back with no reconcile
artworks/NAME.json      written last, so a backup that is cut short leaves the one before it whole
before-damage/NAME.json the last list that was made with no damage, for as long as the artwork has any
goldens.json            a list of the files of goldens that were imported and that no artwork may use yet
files/ab/abcd…          never changed once they are there, which suits rsync, restic and tape
"""

import hashlib
import json
import os
import re
import secrets
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import NamedTuple

from reconciler import files, fixity
from reconciler.bundle.bag import is_confined
from reconciler.deadline import pause
from reconciler.errors import HostError, InvalidInput
from reconciler.files import pieces_of

README = """This is a backup by reconcile, in format 1. `reconcile restore FOLDER` brings it back.

Each file under files/ is named after its SHA-256, so `sha256sum` can check it. artworks/NAME.json lists an artwork's
files. Each has its path, and then its SHA-256, size, mode, and date in nanoseconds.
The originals are under drive/artwork/.
"""
PARTS = ("drive", "machine", "goldens", "tools")
JOURNAL, SAVE_POINTS = "drive/journal.jsonl", "drive/save-points.git/"
HOLE = bytes(1 << 20)
GET_ANOTHER = "use another copy of the backup, or have `reconcile backup --verify` mend it from the home"


class Item(NamedTuple):
    sha256: str
    size: int
    mode: int = 0o644
    modified: int = 0
    stamp: str = ""
    """By which the next backup knows that the file need not be read again."""


@dataclass
class Contents:
    """By paths that start with one of `PARTS`."""

    items: dict[str, Item] = field(default_factory=dict)
    links: dict[str, str] = field(default_factory=dict)
    folders: list[str] = field(default_factory=list)
    time: str = field(default_factory=lambda: datetime.now(UTC).isoformat(timespec="seconds"), compare=False)
    has_damage: bool = False

    @property
    def hashes(self) -> set[str]:
        return {item.sha256 for item in self.items.values()}


@dataclass(frozen=True)
class Vault:
    path: Path

    @classmethod
    def opened(cls, path: Path) -> "Vault":
        if not cls(path).is_one:
            raise InvalidInput(f"{path}: is no backup by reconcile; name the folder that `reconcile backup` was given")
        return cls(path)

    @classmethod
    def all_under(cls, folder: Path) -> Iterator["Vault"]:
        return (vault for each in folder.rglob("README.txt") if (vault := cls(each.parent)).is_one)

    @property
    def is_one(self) -> bool:
        mark = self.path / "README.txt"
        return mark.is_file() and mark.read_bytes().startswith(b"This is a backup by reconcile")

    def begin(self) -> None:
        if not self.is_one:
            files.write_text(self.path / "README.txt", README)
        for left in self.path.glob(f"files/{files.PARTIAL}*"):
            left.unlink()

    def names(self) -> list[str]:
        return sorted(each.stem for each in self.path.glob("artworks/[!.]*.json"))

    def all_listed(self) -> list[str | None]:
        """The names, and None if it has imported goldens."""
        return [*self.names(), *([None] if self.list_of(None).exists() else [])]

    def list_of(self, name: str | None) -> Path:
        """With no name, that of the imported goldens."""
        return self.path / (f"artworks/{name}.json" if name else "goldens.json")

    def list_before_damage(self, name: str) -> Path:
        return self.path / f"before-damage/{name}.json"

    def contents(self, name: str | None) -> Contents:
        return _read(self.list_of(name))

    def replace_list(self, name: str, earlier: Contents, contents: Contents, added: Contents) -> None:
        """And delete the files that only it, or `added`, had. While there is damage, the last sound list stays."""
        spent, sound = [earlier, added], self.list_before_damage(name)
        if contents.has_damage and earlier.items and not earlier.has_damage:
            files.link_or_copy(self.list_of(name), sound)
        self.write_list(name, contents)
        if not contents.has_damage:
            with suppress(InvalidInput):
                spent.append(_read(sound))
            sound.unlink(missing_ok=True)
        self._drop_unlisted(set().union(*(each.hashes for each in spent)) - contents.hashes)

    def write_list(self, name: str | None, contents: Contents) -> None:
        files.flush_the_disk_of(self.path)  # once for all the new files, which is far quicker than once for each
        fields = {"format": 1, "time": contents.time, "links": contents.links, "folders": contents.folders}
        fields |= {"has_damage": contents.has_damage}
        rows = ",\n".join(f"{json.dumps(place)}: {json.dumps(item)}" for place, item in contents.items.items())
        rest = f'{json.dumps(fields)[1:-1]}, "files": {{\n{rows}\n}}}}\n'
        files.write_text(self.list_of(name), f'{{"sha256": "{hashlib.sha256(rest.encode()).hexdigest()}",\n{rest}')

    def file(self, sha256: str) -> Path:
        return Path(f"{self.path}/files/{sha256[:2]}/{sha256}")

    def has(self, item: Item) -> bool:
        try:
            return self.file(item.sha256).stat().st_size == item.size
        except FileNotFoundError:
            return False

    def add(self, pieces: Iterable[bytes]) -> tuple[str, int]:
        """Returns the checksum and the size."""
        (self.path / "files").mkdir(exist_ok=True)
        partial = self.path / "files" / f"{files.PARTIAL}{secrets.token_hex(6)}"
        try:
            sha256, size = written(partial, pieces)
            self.file(sha256).parent.mkdir(exist_ok=True)
            if not (self.has(Item(sha256, size)) and fixity.sha256(self.file(sha256)) == sha256):
                partial.replace(self.file(sha256))
        finally:
            partial.unlink(missing_ok=True)
        return sha256, size

    def take(self, item: Item, target: Path) -> None:
        """Write a file out with its mode and date, and refuse it unless it is whole."""
        source = self.file(item.sha256)
        target.parent.mkdir(parents=True, exist_ok=True)
        if not self.has(item) or written(target, pieces_of(source))[0] != item.sha256:
            raise InvalidInput(f"{source}: is missing, cut short or changed, and is {target.name}; {GET_ANOTHER}")
        target.chmod(item.mode & 0o777)
        os.utime(target, ns=(item.modified, item.modified))

    def drop_the_damaged(self) -> Iterator[Path]:
        """Read every file. One that has changed is set aside, so that the next backup copies it again."""
        for path in sorted(self.path.glob("files/??/*")):
            pause(0)
            if re.fullmatch("[0-9a-f]{64}", path.name) and fixity.sha256(path) != path.name:
                yield files.set_aside(path)

    def _drop_unlisted(self, candidates: set[str]) -> None:
        """Those of these files that no list has any more. While any list cannot be read, all stay."""
        lists = ("artworks/[!.]*.json", "before-damage/[!.]*.json", "goldens.json")
        try:
            for path in (each for pattern in lists if candidates for each in self.path.glob(pattern)):
                candidates = candidates - _read(path).hashes
        except (InvalidInput, HostError):
            return
        for sha256 in candidates:
            self.file(sha256).unlink(missing_ok=True)


def written(target: Path, pieces: Iterable[bytes]) -> tuple[str, int]:
    """A disk image's empty stretches stay holes."""
    digest, size = hashlib.sha256(), 0
    with target.open("wb") as file:
        for piece in pieces:
            pause(0)
            digest.update(piece)
            size += len(piece)
            if piece == HOLE:
                file.seek(size)
            else:
                file.write(piece)
        file.truncate(size)
    return digest.hexdigest(), size


def _read(path: Path) -> Contents:
    """A list's first line is the checksum of the rest."""
    try:
        data = json.loads(text := path.read_bytes())
        if data["format"] != 1:
            raise HostError(f"{path}: comes from a later reconcile; upgrade")
        items = {place: Item(*each) for place, each in data["files"].items()}
        found = Contents(items, dict(data["links"]), list(data["folders"]), data["time"], data.get("has_damage", False))
        if data["sha256"] == hashlib.sha256(text.partition(b"\n")[2]).hexdigest() and _is_sound(found):
            return found
    except (FileNotFoundError, ValueError, TypeError, KeyError, AttributeError):
        pass
    raise InvalidInput(f"{path}: is missing, cut short or changed; {GET_ANOTHER}")


def _is_sound(contents: Contents) -> bool:
    """No path may lead out of its part, by itself or through a link."""
    places = (*contents.items, *contents.links, *contents.folders)
    is_inside = all(is_confined(each) and each.partition("/")[0] in PARTS and "/" in each for each in places)
    through_a_link = contents.links and any(up in contents.links for each in places for up in _parents(each))
    is_named = all(re.fullmatch("[0-9a-f]{64}", each.sha256) for each in contents.items.values())
    return is_inside and is_named and not through_a_link and contents.links.keys().isdisjoint(contents.items)


def _parents(place: str) -> Iterator[str]:
    while place := place.rpartition("/")[0]:
        yield place
