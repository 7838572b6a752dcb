"""The user, the home that they work in, and how to find an artwork there by its name or its manifest."""

import getpass
import os
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from reconciler import probes, programs
from reconciler.catalog.shelves import Catalog, workspace_of
from reconciler.document.fields import NAME
from reconciler.drive.folder import Applied, Drive
from reconciler.engine.context import Context, Vet
from reconciler.engine.resolve.drives import Drives
from reconciler.engine.state import Desired
from reconciler.engine.survey import desire
from reconciler.errors import HostError, InvalidInput, suggest
from reconciler.home import Home
from reconciler.machine.hypervisor import Hypervisor
from reconciler.manifest.folder import ManifestFile, read_all
from reconciler.manifest.loader import Loader
from reconciler.manifest.selection import EVERYTHING, Selection

NO_MATCH = "--selector matches no manifest's labels; check its spelling"


def person() -> str:
    """As git knows them, or else by their account."""
    with suppress(HostError):
        if name := programs.run("git", "config", "user.name", timeout=10).strip():
            return name
    try:
        return getpass.getuser()
    except (KeyError, OSError):  # a container's user often has no name
        return f"user {os.getuid()}"


@dataclass(frozen=True)
class Session:
    home: Home
    by: str = field(default_factory=person)
    unattended: bool = False
    folder: Path = Path()
    """Where the user is at work."""
    check_artwork: Callable[[str], None] = lambda name: None
    vet: Vet = lambda plan, want, have: None
    """Each raises if this user may not work on an artwork, or carry out a plan."""

    @cached_property
    def hypervisor(self) -> Hypervisor:
        return Hypervisor(self.home)

    def context(self, name: str) -> Context:
        self.check_artwork(name)
        return Context(self.hypervisor, name, self.by, self.unattended, self.vet)

    def names(self) -> list[str]:
        return [drive.name for drive in Drive.all_in(self.home)]

    def known(self, name: str) -> Context:
        """An artwork that has been applied in this home."""
        if name not in (names := self.names()):
            if manifest := self.manifests().get(name):
                raise InvalidInput(f'"{name}" has never been applied here; run `reconcile apply {manifest.path}` first')
            hint = suggest(name, names) if names else "run `reconcile apply` on its manifest first"
            raise InvalidInput(f'there is no artwork "{name}" in {self.home.drives}; {hint}')
        return self.context(name)

    def manifests(self) -> dict[str, ManifestFile]:
        """Those where the user is at work, and those beside any that has been applied, by their artworks' names."""
        applied = (_applied_from(drive) for drive in Drive.all_in(self.home))
        folders = [self.folder, workspace_of(self.folder) / "manifests", *(each.parent for each in applied if each)]
        found = read_all(dict.fromkeys(probes.resolved(each) for each in folders if probes.is_folder(each)))
        named = ((each.text_at("name") or "", each) for each in found if each.value_at("base") and not each.problems)
        return {name: each for name, each in named if re.fullmatch(NAME, name)}

    def manifest_of(self, name_or_path: str) -> Path:
        """Of an artwork that has been applied, or that has not."""
        if name_or_path in self.names() and (path := _applied_from(Drive.of(self.home, name_or_path))):
            return path
        if name_or_path in (found := self.manifests()):
            return found[name_or_path].path
        if (path := self.folder / name_or_path).suffix.lower() in (".yaml", ".yml") and path.is_file():
            return path
        hint = suggest(name_or_path, [*self.names(), *found]) if found else "name its manifest, or go to its folder"
        raise InvalidInput(f'there is no artwork "{name_or_path}" in {self.home.drives} or here; {hint}')

    def name_in(self, manifest: Path) -> str:
        """Or, while it does not load, that of the one artwork that was applied from it."""
        try:
            return self.load([manifest])[0].name
        except InvalidInput:
            drives = (each for each in Drive.all_in(self.home) if not each.journal.ledger().is_retired)
            names = [
                each.name for each in drives if (path := _applied_from(each)) and path.resolve() == manifest.resolve()
            ]
            if len(names) != 1:
                raise
            return names[0]

    def on_record(self, name_or_path: str) -> Context:
        """An artwork that has a drive, which is made for it if it has only a manifest so far."""
        if name_or_path in self.names():
            return self.context(name_or_path)
        [want] = self.load([self.manifest_of(name_or_path)])
        context = self.context(want.name)
        if want.name not in self.names():
            self.home.create()
            about = want.spec.manifest.about
            context.drive.record(Applied.for_a_note(want.spec.path, about), about)
            context.record("accession", "before its first apply")
        return context

    def load(self, paths: Iterable[Path], *, upgrade: bool = False, selection: Selection = EVERYTHING) -> list[Desired]:
        """What the manifests at `paths` ask for, or else every problem in all of them."""
        loader = self.loader(selection, upgrade=upgrade)
        wanted, problems = [], list[str]()
        labelled = [spec for spec in loader.load_all(paths) if selection.has_labels(spec.manifest.labels)]
        if selection.terms and not labelled:
            raise InvalidInput(NO_MATCH)
        for spec in (each for each in labelled if selection.has_in_shard(each.name)):
            try:
                wanted.append(desire(self.context(spec.name), spec, upgrade=upgrade))
            except InvalidInput as error:
                problems += error.problems
        if problems:
            raise InvalidInput(*problems)
        return wanted

    def loader(self, selection: Selection, *, upgrade: bool = False) -> Loader:
        return Loader(self.home.digests, Drives(self.home, upgrade), selection)

    def desired_for(self, context: Context) -> Desired:
        """What an artwork's manifest asks for now. Its drive remembers where that is."""
        applied = context.drive.applied()
        if applied and applied.is_only_noted and not applied.path.is_file():  # no apply will say where it has gone
            applied = self._where_it_has_moved(context.name, applied)
        if applied is None or not applied.path.is_file():
            place = f" at {applied.path}" if applied else ""
            raise InvalidInput(
                f"the manifest of {context.name} is no longer{place or ' known'}; apply it from where it is now"
            )
        [want] = self.load([applied.path])
        if want.name != context.name:
            raise InvalidInput(names_another(applied.path, context.name, want.name))
        return want

    def _where_it_has_moved(self, name: str, noted: Applied) -> Applied:
        """Another workspace may use the same name for another work."""
        found = self.manifests().get(name)
        if found and all(found.text_at("about", key) == noted.about.get(key) for key in ("title", "accession")):
            return noted.model_copy(update={"path": found.path.absolute()})
        return noted

    def catalog(self, folder: Path | None = None) -> Catalog:
        """That of the workspace around `folder`, or around the current one."""
        return Catalog.of(workspace_of(folder or self.folder))


def names_another(manifest: Path, name: str, other: str) -> str:
    return (
        f'{manifest} now names "{other}"; if that is the same work, run `reconcile rename {name} {other}`; '
        f"if not, apply it, and destroy {name} if it is done with"
    )


def _applied_from(drive: Drive) -> Path | None:
    with suppress(HostError, OSError):  # a drive that cannot be read has no manifest to show
        return applied.path if (applied := drive.applied()) else None
    return None
