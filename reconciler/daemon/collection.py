"""Reads the watched folder into the artworks that it describes. A broken file affects only its own artwork."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Self

from reconciler.catalog.shelves import SHELVES, workspace_of
from reconciler.document import fields
from reconciler.drive.folder import Applied, Drive
from reconciler.engine.state import Desired
from reconciler.engine.survey import desire
from reconciler.errors import InvalidInput, ReconcileError, problems_of
from reconciler.manifest.folder import read_all
from reconciler.manifest.loader import Loader
from reconciler.manifest.selection import Selection
from reconciler.manifest.spec import Spec
from reconciler.workbench.session import NO_MATCH, Session

Removal = Literal["certain", "doubtful", "relabelled"]


@dataclass(frozen=True)
class WatchedArtwork:
    """One artwork, as its manifest stands."""

    name: str
    want: Desired | None = None
    problems: tuple[str, ...] = ()
    """Why the manifest cannot be used."""
    removal: Removal | None = None
    """If its manifest is gone, or no longer selected. A file that fails to load may be it, under a new name."""
    gone_from: tuple[Path, Selection] | None = None

    @property
    def revision(self) -> str | None:
        return self.want.revision if self.want else None

    def read_again(self, session: Session) -> "WatchedArtwork":
        """With the files and the pins as they are this moment."""
        if self.want is None:
            return self
        try:
            [want] = session.load([self.want.spec.document.path])
        except (ReconcileError, OSError) as error:
            return WatchedArtwork(self.name, problems=problems_of(error))
        return (
            WatchedArtwork(self.name, want) if want.name == self.name else WatchedArtwork(self.name, removal="doubtful")
        )

    def is_surely_gone(self, session: Session) -> bool:
        """This moment. No file tells that it has been applied from elsewhere, and its return may go untold too."""
        now = self.gone_from and Collection.read(session, *self.gone_from).artworks.get(self.name)
        return now is not None and now.removal == "certain"


@dataclass(frozen=True)
class Collection:
    folder: Path
    artworks: dict[str, WatchedArtwork]
    broken: dict[Path, tuple[str, ...]]
    """The problems of each file that does not load."""
    followed: set[Path]
    """Paths as the manifests wrote them, which may be links."""

    @classmethod
    def read(cls, session: Session, folder: Path, selection: Selection) -> Self:
        fields.followed.set(followed := set[Path]())
        specs, broken = _load(session.loader(selection), folder)
        artworks = {}
        for spec in (each for each in specs if selection.has(each.name, each.manifest.labels)):
            try:
                artworks[spec.name] = WatchedArtwork(spec.name, desire(session.context(spec.name), spec))
            except (ReconcileError, OSError) as error:
                broken[spec.document.path] = problems_of(error)
                artworks[spec.name] = WatchedArtwork(spec.name, problems=problems_of(error))
        named, earlier = {spec.name for spec in specs}, dict(_applied_from(session, folder))
        is_empty, machines = not (specs or broken), (session.context(name).folder.path for name in earlier)
        if is_empty and not any(folder.glob("*")) and sum(map(Path.exists, machines)) > 1:
            broken[folder] = (f"{folder}: has lost all its files at once; mount it, or `reconcile destroy` each work",)
        for name, applied in earlier.items():
            if (
                name in artworks
                or session.context(name).drive.journal.ledger().is_retired
                or not selection.has(name, applied.manifest.get("labels", {}))
            ):
                continue
            if problems := broken.get(folder / applied.path.name) or broken.get(folder):
                artworks[name] = WatchedArtwork(name, problems=problems)
            elif session.context(name).folder.path.exists():
                removal: Removal = "relabelled" if name in named else "doubtful" if broken else "certain"
                artworks[name] = WatchedArtwork(name, removal=removal, gone_from=(folder, selection))
        if is_empty:
            broken.setdefault(folder, (f"{folder}: holds no .yaml or .yml file; add a manifest, or watch another",))
        if selection.terms and not broken and not any(selection.has_labels(spec.manifest.labels) for spec in specs):
            broken[folder] = (NO_MATCH,)  # or a misspelt label would make a healthy gallery with nothing in it
        return cls(
            folder, artworks, broken, {path.parent.resolve() / path.name for path in followed if path.is_symlink()}
        )

    @property
    def is_waiting(self) -> bool:
        """Whether it lacks something whose coming would not be noticed, such as a file or a golden."""
        return bool(self.broken) or any(want.obstacles for want in self._wants())

    def sources(self) -> set[Path]:
        """The files and folders that its artworks are made from, and those where new ones would count."""
        catalogs = (workspace_of(self.folder) / kind for kind in SHELVES)
        return {*catalogs, *self.followed, *(path for want in self._wants() for path in want.files_used())}

    def folders(self) -> set[Path]:
        """Every folder in which a change of one of those shows."""
        trees = (stored.tree for want in self._wants() for stored in want.sources.values())
        inner = (tree.locate(member) for tree in trees for member in tree.members if member.kind == "folder")
        sources = self.sources()
        around = (self.folder.resolve(), self.folder.resolve().parent, *(path.parent for path in sources))
        return {path for path in (*around, *sources, *inner) if path.is_dir()}

    def _wants(self) -> Iterator[Desired]:
        return (artwork.want for artwork in self.artworks.values() if artwork.want)


def _load(loader: Loader, folder: Path) -> tuple[list[Spec], dict[Path, tuple[str, ...]]]:
    """Of two sound manifests with one name neither is used, since nobody is there to say which is meant."""
    specs, broken = list[Spec](), dict[Path, tuple[str, ...]]()
    for file in (each for each in read_all([folder]) if not each.is_empty_folder):
        try:
            if not file.document:
                raise InvalidInput(*file.problems)
            specs.append(loader.join(file.document))
        except (ReconcileError, OSError) as error:
            broken[file.path] = problems_of(error)
    uses = Counter(spec.name.casefold() for spec in specs)
    for spec in (each for each in specs if uses[each.name.casefold()] > 1):
        taken = f'another manifest here has the name "{spec.name}" too; give each artwork its own'
        broken[spec.document.path] = (f"{spec.document.place(('name',))}: {taken}",)
    return [spec for spec in specs if spec.document.path not in broken], broken


def _applied_from(session: Session, folder: Path) -> Iterator[tuple[str, Applied]]:
    for drive in Drive.all_in(session.home):
        with suppress(ReconcileError, OSError):  # a drive that cannot be read is not known to be ours
            if (applied := drive.applied()) and applied.path.parent.resolve() == folder.resolve():
                yield drive.name, applied
