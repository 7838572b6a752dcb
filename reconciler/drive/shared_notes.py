"""Notes and sign-offs as files in the workspace's `records` folder, so that a colleague's clone has them.

Each is a file of its own, which is written once. So two people's never conflict in git.
"""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC
from pathlib import Path

from reconciler import events, files, probes
from reconciler.document import reader
from reconciler.drive import remarks
from reconciler.drive.facts import Remark
from reconciler.errors import InvalidInput

FOLDER = "records"


@dataclass(frozen=True)
class SharedNotes:
    path: Path

    @classmethod
    def of(cls, workspace: Path, name: str) -> "SharedNotes":
        return cls(workspace / FOLDER / name)

    @property
    def is_in_use(self) -> bool:
        return probes.exists(self.path.with_name("README.txt"))

    def begin(self) -> None:
        if not self.is_in_use:
            about = "reconcile keeps notes and sign-offs here, one file for each, for as long as this file is here.\n"
            files.write_text(self.path.with_name("README.txt"), about)

    def read(self) -> Iterator[Remark]:
        for path in probes.matching(self.path, "*.yaml") if self.is_in_use else ():
            try:
                data = reader.read(path).data
                yield Remark.model_validate(data | {"format": int(data.get("format", 1))})
            except (InvalidInput, ValueError, TypeError, AttributeError):
                events.emit("warning", self.path.name, f"{path}: is no note that can be read; correct or remove it")

    def add(self, said: Iterable[Remark]) -> int:
        """Write those that are not private and are not there yet, and say how many."""
        new = {self._place_of(each): each for each in remarks.public(said) if not self._place_of(each).exists()}
        for path, remark in new.items():
            fields = {"format": 1} | remark.model_dump(mode="json", exclude_defaults=True)
            files.write_text(path, reader.as_yaml(fields))
        return len(new)

    def move_to(self, name: str) -> None:
        """File by file, since a colleague may have moved some already."""
        for path in self.path.glob("*"):
            self.path.with_name(name).mkdir(exist_ok=True)
            path.rename(self.path.with_name(name) / path.name)
        with suppress(FileNotFoundError):
            self.path.rmdir()

    def make_way(self, name: str, new_work: str) -> None:
        """Move the notes of the earlier work to its new name, unless a colleague has: then these are the new work's."""
        mark, said = self.path / "README.txt", f"Another work had this name before. These notes are on {new_work}.\n"
        if not (mark.exists() and mark.read_bytes().splitlines() == said.encode().splitlines()):
            self.move_to(name)
            if self.is_in_use:
                files.write_text(mark, said)

    def _place_of(self, remark: Remark) -> Path:
        return self.path / f"{remark.time.astimezone(UTC):%Y-%m-%d-%H%M}-{remark.kind}-{remarks.id_of(remark)}.yaml"
