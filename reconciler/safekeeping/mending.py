"""Puts a backup's copies in the place of damaged files. Each of those is kept, since an edit may be what changed it."""

import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from reconciler import files, fixity
from reconciler.drive import checksums
from reconciler.drive.facts import Touched
from reconciler.drive.journal import Journal
from reconciler.engine.context import Context
from reconciler.home import Home
from reconciler.safekeeping import holdings, losses
from reconciler.safekeeping.audit import Damage
from reconciler.safekeeping.vault import JOURNAL, SAVE_POINTS, Contents, Item, Vault


@dataclass(frozen=True)
class Mender:
    """Each method returns what it has replaced, or None if the backup has nothing better."""

    vault: Vault
    context: Context
    contents: Contents

    def file(self, path: Path, sha256: str | None = None) -> Path | None:
        context, home = self.context, self.context.home
        roots = {
            "drive": context.drive.path,
            "machine": context.folder.path,
            "goldens": home.goldens,
            "tools": home.tools,
        }
        part, root = next((part, root) for part, root in roots.items() if path.is_relative_to(root))
        item = in_its_place = self.contents.items.get(f"{part}/{path.relative_to(root)}")
        if sha256 and (not item or item.sha256 != sha256):
            item = next((each for each in self.contents.items.values() if each.sha256 == sha256), None)
        if item:
            return _put_back(self.vault, item, path, root if part in ("goldens", "tools") else context.drive.path)
        if part == "drive" and in_its_place and _has(path, in_its_place):  # so it is its list that has changed
            return self.file(root.joinpath(*path.relative_to(root).parts[:2], checksums.LIST))
        return None

    def link(self, path: Path) -> Path:
        """The list of the originals says where it leads."""
        [link] = (each for each in holdings.links_of(self.context) if each.path == path)
        if os.path.lexists(path):
            path.rename(_place_for_the_damaged(self.context.drive.path, path))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.symlink_to(link.target)
        return path

    def journal(self) -> Path | None:
        """The backup's lines, and then those that have been written since."""
        journal = self.context.drive.journal
        with tempfile.TemporaryDirectory() as scratch:
            self.vault.take(self.contents.items[JOURNAL], mended := Path(scratch, "journal"))
            if not (is_cut_short := journal.is_lost or losses.is_cut_short(journal, mended.read_bytes())):
                theirs, ours = (each.read_bytes().splitlines(keepends=True) for each in (mended, journal.path))
                end = ours.index(theirs[-1]) + 1 if theirs[-1] in ours else len(theirs)
                mended.write_bytes(b"".join([*theirs, *ours[end:]]))
                altered = set(journal.altered_lines())
                sound = {line for number, line in enumerate(ours, 1) if number not in altered}
                if any(Journal(mended).altered_lines()) or not sound <= {*theirs, *ours[end:]}:
                    return None  # it may be another work's
            if journal.path.exists():
                files.link_or_copy(journal.path, _place_for_the_damaged(self.context.drive.path, journal.path))
            files.replace(journal.path, mended.read_bytes())
        if is_cut_short:
            self.context.record("mend the journal", "lines that are in no backup may have told of hand work", Touched())
        return journal.path

    def save_points(self) -> Path | None:
        """Git's objects never change, so each is put back. Any other file is, only if it is gone."""
        for place in (each for each in self.contents.folders if each.startswith(SAVE_POINTS)):
            losses.on_the_drive(self.context, place).mkdir(parents=True, exist_ok=True)
        paths = {
            each: losses.on_the_drive(self.context, each)
            for each in self.contents.items
            if each.startswith(SAVE_POINTS)
        }
        mended = [self.file(path) for place, path in paths.items() if not path.exists() or "/objects/" in place]
        return losses.on_the_drive(self.context, SAVE_POINTS) if any(mended) else None


def an_imported_golden(vault: Vault, home: Home, damage: Damage) -> Path | None:
    item = vault.contents(None).items.get(f"goldens/{damage.path.name}")
    return _put_back(vault, item, damage.path, home.goldens) if item and item.sha256 == damage.sha256 else None


def _put_back(vault: Vault, item: Item, path: Path, root: Path) -> Path | None:
    if _has(path, item):
        return None
    with files.atomic(path) as partial:
        vault.take(item, partial)
        if path.is_file():
            files.link_or_copy(path, _place_for_the_damaged(root, path))
    return path


def _has(path: Path, item: Item) -> bool:
    with suppress(OSError):  # as with a bad sector
        return fixity.sha256(path) == item.sha256
    return False


def _place_for_the_damaged(root: Path, path: Path) -> Path:
    (root / "damaged").mkdir(exist_ok=True)
    return root / "damaged" / f"{secrets.token_hex(2)}-{path.name}"[:200]
