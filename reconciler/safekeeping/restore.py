"""Brings artworks from a backup into a home that lacks them."""

from collections.abc import Iterator
from pathlib import Path

from reconciler import files
from reconciler.drive import facts
from reconciler.drive.journal import Journal
from reconciler.drive.ledger import RESTORING
from reconciler.engine.context import Context
from reconciler.home import Home
from reconciler.machine import copies, overlays
from reconciler.machine.values import Build
from reconciler.safekeeping.vault import GET_ANOTHER, Contents, Item, Vault

MAX_NAMED = 20


def lacks(vault: Vault, name: str | None, contents: Contents) -> Iterator[str]:
    missing = [(place, item) for place, item in contents.items.items() if not vault.has(item)]
    for place, item in missing[:MAX_NAMED]:
        what = f"{place} of {name or 'the home'}"
        yield f"{vault.file(item.sha256)}: is missing or cut short, and is {what}; {GET_ANOTHER}"


class Staging:
    """Takes files out of a backup beside their places, checking each. The home sees none of them before `finish`."""

    def __init__(self, vault: Vault, home: Home) -> None:
        self._vault, self._home = vault, home
        self._moves: dict[Path, Path] = {}

    def images(self, contents: Contents) -> None:
        """What a golden's id stands for in this home stays as it is."""
        for place, item in contents.items.items():
            target = self._home.path / place
            if (
                place.startswith(("goldens/", "tools/"))
                and target not in self._moves
                and not self._is_there(target, item)
            ):
                self._vault.take(item, self._beside(target))

    def artwork(self, context: Context, contents: Contents, origin: str) -> None:
        """The drive comes last, since it is what makes the artwork known."""
        if any(place.startswith("machine/") for place in contents.items):
            self.machine(context, contents, self._beside(context.folder.path))
        drive = self._beside(context.drive.path)
        self._unpack(contents, "drive/", drive)
        Journal(drive / "journal.jsonl").write(context.by, RESTORING, origin, facts.Recovered())

    def machine(self, context: Context, contents: Contents, target: Path) -> None:
        """Each disk with the snapshot is given its way to the golden, or to the original, in this home."""
        self._unpack(contents, "machine/", target)
        for folder in target.glob("[0-9]*"):
            build, [snapshot] = Build.stored_in(folder / "build.json"), overlays.records(folder)
            copies.rebase(folder, snapshot, context.golden_of(build.blueprint), context.folder.build(build.number))

    def finish(self) -> None:
        for folder in {each.parent for each in self._moves}:
            files.flush_the_disk_of(folder)
        for target, partial in self._moves.items():
            if target.is_dir():  # left by a restore that was killed, or by a command that only took the lock
                (files.set_aside if _holds_something(target) else files.remove)(target)
            partial.replace(target)

    def clear(self) -> None:
        for partial in self._moves.values():
            files.remove(partial)

    def _is_there(self, target: Path, item: Item) -> bool:
        return target.exists() and (target.suffix == ".json" or self._home.digests.file(target) == item.sha256)

    def _beside(self, target: Path) -> Path:
        target.parent.mkdir(parents=True, exist_ok=True)
        self._moves[target] = target.with_name(f"{files.PARTIAL}restoring-{target.name}")
        files.remove(self._moves[target])
        return self._moves[target]

    def _unpack(self, contents: Contents, part: str, target: Path) -> None:
        target.mkdir()
        first: dict[Item, Path] = {}
        for place in (each for each in contents.folders if each.startswith(part)):
            (target / place.removeprefix(part)).mkdir(parents=True, exist_ok=True)
        for place, item in ((at, item) for at, item in contents.items.items() if at.startswith(part)):
            path = target / place.removeprefix(part)
            if (twin := first.setdefault(item, path)) != path and item.stamp:  # they were one file, with two names
                files.link_or_copy(twin, path)
            else:
                self._vault.take(item, path)
        for place, link in ((at, link) for at, link in contents.links.items() if at.startswith(part)):
            (target / place.removeprefix(part)).symlink_to(link)


def _holds_something(folder: Path) -> bool:
    return any(each.name != ".lock" for each in folder.iterdir())
