"""Who is calling, which artworks and files are theirs to name, and what they are allowed."""

import os
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Literal

from reconciler.catalog.shelves import workspace_of
from reconciler.drive.folder import Drive
from reconciler.drive.ledger import AGENT
from reconciler.errors import InvalidInput, suggest
from reconciler.manifest.folder import ManifestFile
from reconciler.safekeeping.vault import Vault
from reconciler.workbench.remote.index import Index, applied_from, index
from reconciler.workbench.remote.jobs import Jobs
from reconciler.workbench.remote.recent_reports import RecentReports
from reconciler.workbench.session import Session

Permission = Literal["plugins", "live", "safeguards"]

PRIVATE = "which has private notes and keys in it; ask a person"


class Forbidden(InvalidInput):
    """The request is sound, but this caller may not make it."""


@dataclass(frozen=True)
class Caller:
    session: Session
    jobs: Jobs
    recent_reports: RecentReports
    is_agent: bool = False
    allowed: frozenset[Permission] = frozenset()
    """To an agent. A person needs no permission."""
    read_only: bool = False

    def for_agent(self, allowed: Iterable[Permission] = (), *, read_only: bool = False) -> "Caller":
        session = replace(self.session, by=f"{AGENT} of {self.session.by}")
        return replace(self, session=session, is_agent=True, allowed=frozenset(allowed), read_only=read_only)

    def going_by(self, name: str | None) -> "Caller":
        """As the record is to name this person. An agent is always named as one."""
        by = "" if self.is_agent else (name or "").strip()
        return replace(self, session=replace(self.session, by=by)) if by else self

    @property
    def folder(self) -> Path:
        """That of the manifests. Relative paths start here, as they do in a manifest."""
        return self.session.folder

    @cached_property
    def workspace(self) -> Path:
        return workspace_of(self.folder)

    def index(self) -> Index:
        """An agent does not see the artworks of other workspaces."""
        found = index(self.session.home, self.folder)
        if not self.is_agent:
            return found
        own = {name: each for name, each in found.artworks.items() if self._is_own(name, each)}
        return replace(found, artworks=own)

    def _is_own(self, name: str, listing: ManifestFile) -> bool:
        """A drive goes by its name alone, and may have been applied from another workspace."""
        paths = (listing.path, applied_from(Drive.of(self.session.home, name)) or listing.path)
        return all(path.resolve().is_relative_to(self.workspace) for path in paths)

    def listing(self, name: str) -> ManifestFile:
        if name not in (artworks := self.index().artworks):
            raise InvalidInput(f'there is no artwork "{name}" in {self.folder}; {suggest(name, artworks)}')
        return artworks[name]

    def may(self, permission: Permission) -> bool:
        return not self.is_agent or permission in self.allowed

    def require(self, permission: Permission, because: str) -> None:
        if not self.may(permission):
            raise Forbidden(f"{because}; ask a person to do it, or to start the server with `--allow {permission}`")

    def confined(self, path: str | Path, *, is_a_backup: bool = False) -> Path:
        """Where a path leads, provided that this is in the workspace, not hidden, and none of reconcile's own."""
        real, home = Path(os.path.realpath(self.folder / path)), self.session.home
        parts = real.relative_to(self.workspace).parts if real.is_relative_to(self.workspace) else ()
        is_ours = any(real.is_relative_to(own) or own.is_relative_to(real) for own in (home.path, home.drives))
        if not parts or is_ours or any(part.startswith(".") for part in parts):
            raise Forbidden(
                f"{path}: is outside the workspace {self.workspace}, or hidden, or reconcile's own; "
                "have it copied into a folder of the workspace"
            )
        if any(len(os.fsencode(part)) > 255 for part in parts) or len(os.fsencode(real)) > 2048:
            raise InvalidInput(f"{str(path)[:80]}...: is too long to be a path; check it")
        if (
            self.is_agent
            and not is_a_backup
            and any(Vault(each).is_one for each in (real, *real.parents[: len(parts)]))
        ):
            raise Forbidden(f"{path}: lies in a backup, {PRIVATE}")
        return real

    def confined_whole(self, path: str | Path) -> Path:
        """For a folder of which everything will be read, such as a work's source."""
        real = self.confined(path)
        if self.is_agent and (backup := next(Vault.all_under(real), None)):
            raise Forbidden(f"{backup.path}: is a backup, {PRIVATE}")
        return real


@contextmanager
def opened(session: Session, folder: Path) -> Iterator[Caller]:
    """A person as the caller. Jobs that are still running at its end are cancelled."""
    if not folder.is_dir():
        raise InvalidInput(f"{folder}: is not a folder; name the one that has the manifests")
    session = replace(session, folder=folder.resolve())
    session.home.create()
    with closing(Jobs()) as jobs, closing(RecentReports(session)) as recent_reports:
        yield Caller(session, jobs, recent_reports)
