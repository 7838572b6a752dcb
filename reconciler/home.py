"""The folder that holds what belongs to one host, and the settings that go with it."""

import hashlib
import os
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reconciler import probes
from reconciler.errors import InvalidInput
from reconciler.fixity import Digests

GIB = 2**30
SHORT_OF_SPACE = 16 * 2**20
"""With fewer bytes free, a failure is put down to the disk."""
RESERVE = 4 * 2**20
CAPTURE_BUDGET = 20 * GIB
SIZES = ("checkpoint_budget", "rescue_budget", "bundle_budget", "capture_budget", "cache_budget", "spare_room")


@dataclass(frozen=True)
class Home:
    path: Path
    drives: Path
    libvirt_uri: str | None = None
    """A session daemon to use in place of the home's private one."""
    checkpoint_budget: int = 4 * GIB
    rescue_budget: int = 20 * GIB
    """Both are for each artwork. Only a watcher keeps to the second."""
    warm_clones: bool = True
    backups: Path | None = None
    """A folder outside the workspace that the page, the API and MCP may back up to."""
    bundle_budget: int = 20 * GIB
    """For each artwork."""
    cache_budget: int = 2 * GIB
    spare_room: int = 2 * GIB
    """With less than this free on a disk, there is a warning."""
    capture_budget: int = CAPTURE_BUDGET
    """For what a Wayback-style service gives each artwork."""

    @classmethod
    def locate(cls, path: Path | None = None, libvirt_uri: str | None = None) -> "Home":
        """The home that the arguments name, or else the environment. Nothing is created."""
        data = Path(os.environ.get("XDG_DATA_HOME") or "~/.local/share")
        root = _folder(path or os.environ.get("RECONCILE_HOME") or data / "reconcile")
        drives = _folder(os.environ.get("RECONCILE_DRIVES") or root / "drives")
        sizes = {name: _size_in(f"RECONCILE_{name.upper()}", getattr(cls, name)) for name in SIZES}
        if (warm := os.environ.get("RECONCILE_WARM_CLONES") or "on") not in ("on", "off"):
            raise InvalidInput(f'RECONCILE_WARM_CLONES is "{warm}"; set it to on or off')
        uri = libvirt_uri or os.environ.get("RECONCILE_LIBVIRT_URI") or None
        backups = _folder(named) if (named := os.environ.get("RECONCILE_BACKUPS")) else None
        return cls(root, drives, uri, warm_clones=warm == "on", backups=backups, **sizes)

    @cached_property
    def id(self) -> str:
        """Tells this home's machines from another's where both use one daemon."""
        return hashlib.sha256(os.fsencode(self.path)).hexdigest()[:8]

    @property
    def goldens(self) -> Path:
        return self.path / "goldens"

    @property
    def tools(self) -> Path:
        return self.path / "tools"

    @property
    def machines(self) -> Path:
        return self.path / "machines"

    @property
    def cache(self) -> Path:
        return self.path / "cache"

    @property
    def archive_indexes(self) -> Path:
        return self.cache / "archives"

    @property
    def downloads(self) -> Path:
        return self.cache / "downloads"

    @property
    def reserve(self) -> Path:
        """Space that `gc` gives up first, since even deleting a snapshot takes some."""
        return self.cache / "reserve"

    @cached_property
    def digests(self) -> Digests:
        return Digests(self.cache / "digests")

    def create(self) -> None:
        (self.cache / "digests").mkdir(parents=True, exist_ok=True)
        if not self.reserve.exists() and not self.full_folder():
            with suppress(OSError), self.reserve.open("wb") as file:
                os.posix_fallocate(file.fileno(), 0, RESERVE)

    def low_disk(self) -> str | None:
        for folder in filter(probes.is_folder, (self.machines, self.drives)):
            if not probes.has_room(folder, self.spare_room):
                cure = "run `reconcile gc`, or move other files away, since a full disk stops the guests"
                return f"the disk of {folder} has less than {self.spare_room / GIB:.3g} GiB free; {cure}"
        return None

    def full_folder(self) -> Path | None:
        """One that reconcile writes to, and whose disk has next to no room left."""
        for folder in (self.path, self.machines, self.drives, Path(os.environ.get("TMPDIR") or "/tmp")):
            with suppress(FileNotFoundError):
                disk = os.statvfs(folder)
                if (disk.f_blocks and disk.f_bavail * disk.f_frsize < SHORT_OF_SPACE) or (
                    disk.f_files and not disk.f_favail
                ):
                    return folder
        return None


def _folder(written: str | Path) -> Path:
    try:
        return Path(written).expanduser().resolve()
    except RuntimeError as error:
        raise InvalidInput(f"{written}: {str(error).rstrip('.')}; give the folder's whole path") from None


def _size_in(variable: str, default: int) -> int:
    if not (text := os.environ.get(variable)):
        return default
    from reconciler.document.fields import parse_size  # the apply cache must not wait for the models

    try:
        return parse_size(text)
    except ValueError as error:
        raise InvalidInput(f"{variable} {error}") from None
