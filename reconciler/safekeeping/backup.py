"""Copies all of an artwork that cannot be made again into a backup. A damaged file never takes a sound one's place."""

import os
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from reconciler import files, fixity
from reconciler.engine.context import Context
from reconciler.errors import Damaged, InvalidInput
from reconciler.files import pieces_of
from reconciler.golden.recipes import IMPORTED
from reconciler.golden.store import Built
from reconciler.home import Home
from reconciler.machine import overlays, snapshot_checksums
from reconciler.safekeeping import holdings
from reconciler.safekeeping.audit import Auditor
from reconciler.safekeeping.vault import Contents, Item, Vault

JOURNAL, SAVE_POINTS = "drive/journal.jsonl", "drive/save-points.git/"
OF_THIS_HOST = (
    "drive/.lock",
    "drive/.save-points.lock",
    "drive/kept/.lock",
    "drive/work/network/gateway.json",
    "drive/journal.summary",
)
NEVER_DELETED = ("drive/artwork/", "drive/helpers/", "drive/rescues/")
"""reconcile deletes nothing here unasked, so what has gone was lost, and the backup goes on keeping it."""


class Copying:
    """One pass over some files."""

    def __init__(self, vault: Vault, earlier: Contents, recorded: Callable[[], dict[Path, str | None]]) -> None:
        self.vault, self.earlier, self.contents, self._recorded = vault, earlier, Contents(), recorded
        self.copied = 0
        self.damage: list[str] = []

    @cached_property
    def recorded(self) -> dict[Path, str | None]:
        """Only what is new is read, so an unchanged backup never needs these."""
        return self._recorded()

    def folder(self, root: Path, place: str) -> None:
        with suppress(FileNotFoundError), os.scandir(root) as listing:
            for entry in sorted(listing, key=lambda each: each.name):
                inner = f"{place}/{entry.name}"
                if inner in OF_THIS_HOST or entry.name.startswith(files.PARTIAL):
                    continue
                if entry.is_symlink():
                    self.contents.links[inner] = str(Path(entry.path).readlink())
                elif entry.is_dir():
                    self.contents.folders.append(inner)
                    self.folder(Path(entry.path), inner)
                elif entry.is_file():
                    self.file(entry.path, inner)

    def file(self, path: Path | str, place: str, sha256: str | None = None) -> None:
        with suppress(FileNotFoundError):
            info = os.stat(path)  # noqa: PTH116 - making a Path would be most of the time of an unchanged backup
            item = Item(
                "", info.st_size, stat.S_IMODE(info.st_mode), info.st_mtime_ns, f"{info.st_ino}:{info.st_ctime_ns}"
            )
            known = self.earlier.items.get(place)
            if known and known[1:] == item[1:] and self.vault.has(known):
                self.contents.items[place] = known
            elif known and self._is_damaged(Path(path), place, known):
                self.contents.items[place] = known
                self.damage.append(f"{path}: is damaged, and the backup keeps its earlier copy")
            else:
                expected = sha256 or self.recorded.get(Path(path))
                self.stream(partial(pieces_of, Path(path)), place, item._replace(sha256=expected or ""), path)

    def _is_damaged(self, path: Path, place: str, known: Item) -> bool:
        recorded = self.recorded.get(path, "")
        is_worth_reading = recorded == known.sha256 and place.startswith("drive/") and self.vault.has(known)
        return recorded is None or (is_worth_reading and fixity.sha256(path) != recorded)

    def keep_unless_sound(self, part: str, find_damage: Callable[[], Iterable[object]]) -> None:
        """For a part that has no SHA-256 on record. It is checked in its own way, if anything in it has changed."""
        before = {place: item for place, item in self.earlier.items.items() if place.startswith(part)}
        now = {place: item.sha256 for place, item in self.contents.items.items() if place in before}
        if now != {place: item.sha256 for place, item in before.items()} and (damage := list(find_damage())):
            self.contents.items |= before
            self.contents.folders += sorted(
                {e for e in self.earlier.folders if e.startswith(part)} - {*self.contents.folders}
            )
            self.damage += (f"{each}, and the backup keeps its earlier copy" for each in damage)

    def stream(self, read: Callable[[], Iterator[bytes]], place: str, item: Item, source: object) -> None:
        """`item` has the checksum on record, if there is one. What the backup has already is not read again."""
        if item.sha256 and (there := self.vault.file(item.sha256)).exists():
            known = self.earlier.items.get(place)
            sizes = (item.size, known.size) if known and known.sha256 == item.sha256 else (item.size,)
            if (size := there.stat().st_size) in sizes:
                self.contents.items[place] = item._replace(size=size)
                return
        sha256, size = self.vault.add(read())
        self.copied += size
        if item.sha256 not in ("", sha256):
            self.damage.append(f"{source}: has changed since it was stored")
            item = item._replace(stamp="")  # so that it is read, and reported, the next time too
        self.contents.items[place] = item._replace(sha256=sha256, size=size)

    def keep_what_was_lost(self, drive: Path, dropped: tuple[str, ...]) -> None:
        for place in sorted(self.earlier.items.keys() - self.contents.items.keys()):
            is_missed = place.startswith(NEVER_DELETED) or drive / place.removeprefix("drive/") in self.recorded
            if is_missed and not place.startswith(dropped) and "-set-aside-" not in place:
                self.contents.items[place] = self.earlier.items[place]
                self.damage.append(f"{place}: is missing, and the backup keeps its copy")


def of_an_artwork(vault: Vault, context: Context, earlier: Contents) -> Copying:
    copying = Copying(vault, earlier, lambda: {each.path: each.sha256 for each in holdings.files_of(context)})
    copying.folder(context.drive.path, "drive")
    ledger = context.drive.journal.ledger()
    numbers = {int(place.split("/")[2]) for place in earlier.items if place.startswith("drive/rescues/0")}
    copying.keep_what_was_lost(
        context.drive.path, tuple(f"drive/rescues/{each:04}/" for each in numbers - ledger.rescues)
    )
    copying.keep_unless_sound("drive/kept/", lambda: Auditor().in_the_visitor_data(context))
    copying.keep_unless_sound(SAVE_POINTS, lambda: Auditor().in_the_save_points(context))
    _images(copying, context.home, {each.path: each.sha256 for each in holdings.images(context)})
    try:
        _machine(copying, context)
    except (Damaged, FileNotFoundError) as error:
        copying.damage.append(f"its ready snapshot cannot be read ({error}); the backup keeps any that it had")
        copying.contents.items |= {at: item for at, item in earlier.items.items() if at.startswith("machine/")}
    return copying


def of_the_imported_goldens(vault: Vault, home: Home, earlier: Contents) -> Copying:
    copying = Copying(vault, earlier, dict)
    imported = {each.sha256 for _, each in _records(home) if each.recipe == IMPORTED}
    _images(copying, home, {path: path.stem for path in home.goldens.glob("*") if path.stem in imported})
    return copying


def check_that_it_follows(vault: Vault, context: Context, earlier: Contents) -> None:
    """A backup must not replace that of another work with this name, nor a later one of this work."""
    if (item := earlier.items.get(JOURNAL)) is None or not vault.has(item):
        return
    with context.drive.journal.path.open("rb") as ours:
        for piece in pieces_of(vault.file(item.sha256)):
            if ours.read(len(piece)) != piece:
                raise InvalidInput(
                    f"{vault.list_of(context.name)}: has a record of {context.name} that this home's does not go on "
                    f"from; run `reconcile audit {context.name}`, or back up to another folder"
                )


def _machine(copying: Copying, context: Context) -> None:
    if (machine := holdings.ready_machine(context)) is None:
        return
    name, under = machine.snapshot.name, f"machine/{machine.folder.name}"
    copying.file(machine.folder / "build.json", f"{under}/build.json")
    copying.file(overlays.record_of(machine.folder, name), f"{under}/snapshots/{name}.json")
    for disk, sha256 in machine.checksums.disks.items():
        read = partial(snapshot_checksums.contents, machine.folder / disk, name)
        copying.stream(read, f"{under}/{disk}", Item(sha256, -1), f"the snapshot {name} in {machine.folder / disk}")
    for floppy in machine.folder.glob("*.qcow2"):  # one that is out of its drive is in no snapshot
        if floppy.name not in machine.checksums.disks:
            copying.file(floppy, f"{under}/{floppy.name}")
    for disc in context.folder.discs.glob("[0-9a-f]*"):
        copying.file(disc, f"machine/discs/{disc.name}", disc.name.split(".")[-2])


def _images(copying: Copying, home: Home, images: dict[Path, str | None]) -> None:
    for path, sha256 in images.items():
        place = f"{path.parent.name}/{path.name}"
        copying.file(path, place, sha256)
        if place not in copying.contents.items:
            copying.damage.append(f"{path}: is missing")
            if place in copying.earlier.items:
                copying.contents.items[place] = copying.earlier.items[place]
    for path, built in _records(home):
        if built.sha256 in images.values():
            copying.file(path, f"{path.parent.name}/{path.name}")


def _records(home: Home) -> Iterator[tuple[Path, Built]]:
    """Which image each golden or helper stands for."""
    for path in (*home.goldens.glob("*.json"), *home.tools.glob("*.json")):
        with suppress(Damaged):
            yield path, Built.stored_in(path)
