"""The drive's layout, its lock, and its small records."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from reconciler import events, files, probes
from reconciler.catalog.shelves import Pinned
from reconciler.deadline import Deadline
from reconciler.document.fields import Value
from reconciler.document.reader import as_yaml
from reconciler.drive.facts import Rescued, RescueDropped, Run
from reconciler.drive.journal import Journal
from reconciler.drive.kept import Kept
from reconciler.drive.traffic import Tally
from reconciler.errors import Busy, InvalidInput
from reconciler.home import Home
from reconciler.manifest.models import About

FOLDERS = ("artwork", "unpacked", "helpers", "analysis", "work", "exhibition")
LOCK_WAIT = 1800


class Applied(Value):
    """The manifest as it was last applied, and what it was built with."""

    format: Literal[1] = 1
    path: Path
    manifest: dict[str, Any] = {}
    pinned: Pinned = Pinned()
    built: dict[str, str] = {}
    """The SHA-256 of each image and helper made from a recipe, by its id and its recipe's key."""
    copies: dict[str, str] = {}
    """The drive's copy of each file and folder that the manifest names, by its real path from the manifest's folder."""
    is_only_noted: bool | None = None
    """Whether the drive was made for a note, and the manifest has never been applied."""
    noted_about: dict[str, Any] | None = None

    @property
    def about(self) -> dict[str, Any]:
        return self.noted_about or self.manifest.get("about", {})

    @classmethod
    def for_a_note(cls, path: Path, about: About, copies: Mapping[str, str] = {}) -> "Applied":
        noted = about.model_dump(mode="json", exclude_none=True, exclude={"documents"})
        return cls(path=path, is_only_noted=True, noted_about=noted, copies=dict(copies))

    def same_as(self, other: "Applied | None") -> bool:
        return other is not None and self.model_dump(mode="json") == other.model_dump(mode="json")


class Rescue(Value):
    format: Literal[1] = 1
    number: int
    time: datetime
    reason: str
    golden: str
    run: Run | None
    memory: bool
    """Whether the machine was running, and can be resumed where it stood."""
    tally: Tally | None = None
    """What its run had called by then."""


class Learned(Value):
    """The gate that `learn` last drafted."""

    format: Literal[1] = 1
    fields: dict[str, Any]
    """By their dotted names in the gate. The reference frame lies beside this record."""
    notes: tuple[str, ...]


@dataclass(frozen=True)
class Drive:
    path: Path

    @classmethod
    def of(cls, home: Home, name: str) -> "Drive":
        return cls(home.drives / name)

    @classmethod
    def all_in(cls, home: Home) -> list["Drive"]:
        folders, marks = probes.matching(home.drives, "[!.]*"), ("drive.yaml", "applied.json")
        return [cls(path) for path in folders if any(probes.exists(path / each) for each in marks)]

    @property
    def name(self) -> str:
        return self.path.name

    def spare_the_originals(self, target: Path, others: Iterable[Path]) -> None:
        """Refuse a place that lies in the drive's copies, or in the user's `others`."""
        copies = (self.path.resolve() / shelf for shelf in ("artwork", "helpers", "unpacked"))
        if around := next((path for path in (*others, *copies) if target.resolve().is_relative_to(path)), None):
            raise InvalidInput(f"{target}: lies inside {around}, which is never changed; name a folder outside it")

    @cached_property
    def journal(self) -> Journal:
        return Journal(self.path / "journal.jsonl")

    @property
    def kept(self) -> Kept:
        return Kept(self.path / "kept")

    @contextmanager
    def locked(self, *, shared: bool = False, patient: bool = True) -> Iterator[None]:
        """The engine holds the artwork alone. Hands share it, so that none is reverted under."""

        def wait() -> Iterator[None]:
            if patient:
                yield from Deadline(1).tries(every=0.02)  # a watcher's glance is over by then
                said = "another reconcile command has this artwork; waiting for it"
                events.emit("warning", self.name, said, is_passing=True)
                yield from Deadline(LOCK_WAIT).tries(every=0.1)
            raise Busy(f"another reconcile command still has {self.name}; try again later")

        while True:
            with files.locked(lock := self.path / ".lock", shared=shared, wait=wait) as held:
                # A drive that was renamed while we waited has taken this lock with it.
                if lock.exists() and lock.stat().st_ino == os.fstat(held).st_ino:
                    yield
                    return

    def applied(self) -> Applied | None:
        path = self.path / "applied.json"
        return Applied.stored_in(path) if probes.exists(path) else None

    def record(self, applied: Applied, about: About) -> None:
        """Lay the drive out if it is new, and note which manifest it belongs to."""
        for folder in FOLDERS:
            (self.path / folder).mkdir(parents=True, exist_ok=True)
        files.write_text(self.path / "applied.json", applied.model_dump_json(indent=2, exclude_none=True))
        label = {"drive_format": 1, "artwork": {"id": self.name, "title": about.title, "artist": about.artist}}
        files.write_text(self.path / "drive.yaml", as_yaml(label))

    def forget_its_images(self) -> None:
        """So that nothing keeps them from being freed."""
        if applied := self.applied():
            bare = applied.model_copy(update={"built": {}})
            files.write_text(self.path / "applied.json", bare.model_dump_json(indent=2, exclude_none=True))

    def before_launch(self, run: Run) -> Path:
        """The picture of the screen as it was before this run, or the one that it stands for."""
        return self.path / "work" / "before" / f"{run.stands_for or run.id}.png"

    def at_start(self, run: Run) -> Path:
        """The picture of what `gate.at_start` saw of the latest launch."""
        return self.path / "work" / "at-start" / f"{run.id}.png"

    @property
    def learned(self) -> Path:
        return self.path / "analysis" / "learned" / "gate.json"

    def last_good(self, snapshot: str) -> Path:
        """The record of what a ready snapshot was built from."""
        return self.path / "work" / "shown" / f"{snapshot}.json"

    def visitors(self, snapshot: str) -> Path:
        """The list of the visitor data in a ready snapshot."""
        return self.last_good(f"{snapshot}.visitors")

    def checksums(self, snapshot: str) -> Path:
        return self.last_good(f"{snapshot}.checksums")

    def changes(self, snapshot: str) -> Path:
        """How the work's files in a ready snapshot differ from the originals."""
        return self.last_good(f"{snapshot}.changes")

    def note_an_export(self, golden: str, bundle: Path) -> None:
        """A thin bundle is useless without its golden, wherever it has gone since."""
        path = self.path / "work" / "exported" / f"{golden}.txt"
        files.write_text(
            path, f"A thin bundle needs this golden, so `gc` keeps it. The last went to {str(bundle)!r}.\n"
        )

    def goldens_of_bundles(self) -> Iterator[str]:
        yield from (path.stem for path in self.path.glob("work/exported/*.txt"))
        # Read as text, since even a bundle that is damaged, or from a later release, may be someone's only copy.
        for record in self.path.glob("exhibition/*/data/bundle.json"):
            yield from re.findall(r'"golden": *"([0-9a-f]{64})"', record.read_text(errors="replace"))

    def evidence(self, number: int) -> Path:
        return self.path / "evidence" / f"{number:04}"

    def new_evidence(self) -> int:
        """The number of a fresh, empty evidence folder."""
        number = _next_number(self.path / "evidence")
        self.evidence(number).mkdir(parents=True)
        return number

    def rescue(self, number: int) -> Path:
        return self.path / "rescues" / f"{number:04}"

    def rescues(self) -> list[Rescue]:
        return [Rescue.stored_in(path) for path in sorted(self.path.glob("rescues/[0-9]*/rescue.json"))]

    def next_rescue(self) -> int:
        """Never the number of a dropped one, which the journal still speaks of."""
        recorded = (fact for entry in self.journal.entries() for fact in entry.facts)
        past = (fact.rescue for fact in recorded if isinstance(fact, Rescued | RescueDropped))
        return max(_next_number(self.path / "rescues"), max(past, default=0) + 1)


def _next_number(folder: Path) -> int:
    return 1 + max((int(path.name) for path in folder.glob("[0-9]*") if path.name.isdecimal()), default=0)
