"""Copies all of an artwork that cannot be made again into a backup. A damaged file never takes a sound one's place."""

import os
import re
import stat
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path

from reconciler import files, fixity
from reconciler.drive import checksums
from reconciler.engine.context import Context
from reconciler.errors import Damaged, InvalidInput
from reconciler.files import pieces_of
from reconciler.home import Home
from reconciler.machine import overlays, snapshot_checksums
from reconciler.safekeeping import holdings, losses
from reconciler.safekeeping.audit import Auditor
from reconciler.safekeeping.vault import JOURNAL, SAVE_POINTS, Contents, Item, Vault

OF_THIS_HOST = (
    "drive/.lock",
    "drive/.save-points.lock",
    "drive/kept/.lock",
    "drive/work/network/gateway.json",
    "drive/journal.summary",
)
CAPTURES = "drive/work/archives/"
NOT_NAMED_BY_US = re.compile(r"drive/((artwork|helpers|unpacked|exhibition)/[^./][^/]*|kept/\d+/files)/")
"""Here a file is never one of our own half-written ones, whatever it is called."""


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

    @cached_property
    def _unlisted(self) -> list[Path]:
        """The folders whose list of checksums is damaged."""
        lists = (path for path, sha256 in self.recorded.items() if sha256 is None)
        return [each.with_suffix("") if each.suffix == ".json" else each.parent for each in lists]

    def folder(self, root: Path, place: str) -> None:
        with suppress(FileNotFoundError), os.scandir(root) as listing:
            for entry in sorted(listing, key=lambda each: each.name):
                inner = f"{place}/{entry.name}"
                if inner in OF_THIS_HOST or (entry.name.startswith(files.PARTIAL) and not NOT_NAMED_BY_US.match(inner)):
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
        """Whether a file that is never written again differs from the backup's copy, with no checksum on its side."""
        if not (place.startswith("drive/") and self.vault.has(known)):
            return False
        is_a_list = path.name == checksums.LIST and path not in self.recorded and place.count("/") == 3
        if not (path in self.recorded or is_a_list or any(map(path.is_relative_to, self._unlisted))):
            return False
        with suppress(OSError):  # as with a bad sector
            if fixity.sha256(path) in (known.sha256, self.recorded.get(path)):
                return False
        return not (is_a_list and checksums.are_true(path.parent))

    def keep(self, parts: tuple[str, ...]) -> None:
        self.contents.items |= {place: item for place, item in self.earlier.items.items() if place.startswith(parts)}

    def keep_unless_sound(self, part: str, find_damage: Callable[[], Iterable[object]]) -> None:
        """For a part that has no SHA-256 on record. It is checked in its own way, if anything in it has changed."""
        before = {place: item for place, item in self.earlier.items.items() if place.startswith(part)}
        now = {place: item.sha256 for place, item in self.contents.items.items() if place in before}
        if now != {place: item.sha256 for place, item in before.items()} and (damage := list(find_damage())):
            self.keep((part,))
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

    def keep_what_was_lost(self, context: Context) -> None:
        earlier, now = self.earlier, self.contents
        gone = {*earlier.items, *earlier.links} - {*now.items, *now.links}
        recorded = (at for at in gone if at.startswith("drive/") and losses.on_the_drive(context, at) in self.recorded)
        for place in sorted({*losses.among(gone, context), *recorded}):
            if place in earlier.links:
                now.links[place] = earlier.links[place]
            else:
                now.items[place] = earlier.items[place]
            self.damage.append(f"{place}: is missing, and the backup keeps its copy")
        if not losses.is_erased(context):  # a capture may have been moved away on purpose, but cannot be made again
            now.items |= {at: earlier.items[at] for at in gone & earlier.items.keys() if at.startswith(CAPTURES)}

    def name_what_is_lacking(self, drive: Path) -> None:
        """What was lost before any backup had it."""
        places = (f"drive/{each.relative_to(drive)}" for each in self.recorded if each.is_relative_to(drive))
        self.damage += (
            f"{each}: is missing, and the backup has no copy" for each in places if each not in self.contents.items
        )


def of_an_artwork(vault: Vault, context: Context, earlier: Contents) -> Copying:
    copying = Copying(vault, earlier, lambda: {each.path: each.sha256 for each in holdings.files_of(context)})
    copying.folder(context.drive.path, "drive")
    copying.keep_what_was_lost(context)
    copying.keep_unless_sound("drive/kept/", lambda: Auditor().in_the_visitor_data(context))
    copying.keep_unless_sound(SAVE_POINTS, lambda: Auditor().in_the_save_points(context))
    _images(copying, context.home, {each.path: each.sha256 for each in holdings.images(context)})
    try:
        _machine(copying, context)
    except (Damaged, FileNotFoundError) as error:
        copying.damage.append(f"its ready snapshot cannot be read ({error}); the backup keeps any that it had")
        copying.keep(("machine/", "drive/work/shown/"))
    if copying.contents != earlier or earlier.has_damage:
        copying.name_what_is_lacking(context.drive.path)
    copying.contents.has_damage = bool(copying.damage)
    return copying


def of_the_imported_goldens(vault: Vault, home: Home, earlier: Contents) -> Copying:
    copying = Copying(vault, earlier, dict)
    _images(copying, home, {each.path: each.sha256 for each in holdings.imported_goldens(home)})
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
                    f"from; back up to another folder or, if this one's is damaged, run "
                    f"`reconcile audit {context.name} --mend-from {vault.path}`"
                )


def _machine(copying: Copying, context: Context) -> None:
    if (machine := holdings.ready_machine(context)) is None:
        return
    name, under = machine.snapshot.name, f"machine/{machine.folder.name}"
    copying.file(machine.folder / "build.json", f"{under}/build.json")
    copying.file(overlays.record_of(machine.folder, name), f"{under}/snapshots/{name}.json")
    sound = len(copying.damage)
    for disk, sha256 in machine.checksums.disks.items():
        read = partial(snapshot_checksums.contents, machine.folder / disk, name)
        copying.stream(read, f"{under}/{disk}", Item(sha256, -1), f"the snapshot {name} in {machine.folder / disk}")
    if len(copying.damage) > sound and f"{under}/snapshots/{name}.json" in copying.earlier.items:
        copying.keep((f"{under}/", f"drive/work/shown/{name}."))  # it may be the checksums that are damaged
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
    for path, built in holdings.image_records(home):
        if built.sha256 in images.values():
            copying.file(path, f"{path.parent.name}/{path.name}")
