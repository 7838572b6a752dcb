"""The append-only record of who did what, when and why: one JSON object a line."""

import fcntl
import os
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from reconciler.document.fields import Value
from reconciler.drive.facts import Fact, Touched
from reconciler.drive.ledger import Ledger
from reconciler.errors import HostError


class Entry(Value):
    format: Literal[1] = 1
    time: datetime
    by: str
    what: str
    why: str = ""
    facts: tuple[Fact, ...] = ()


@dataclass(frozen=True)
class Journal:
    path: Path

    def write(self, by: str, what: str, why: str = "", *facts: Fact) -> None:
        """When this returns, the entry is on the disk."""
        line = Entry(time=datetime.now(UTC), by=by, what=what, why=why, facts=facts).model_dump_json()
        with self.path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = file.seek(0, os.SEEK_END)
            if size and os.pread(file.fileno(), 1, size - 1) != b"\n":
                # A write that was cut short never returned, so nothing was done on the strength of it.
                file.truncate(self.path.read_bytes().rfind(b"\n") + 1)
            file.write(line.encode() + b"\n")
            file.flush()
            os.fsync(file.fileno())

    def entries(self) -> Iterator[Entry]:
        lines = self.path.read_bytes().split(b"\n")[:-1] if self.path.exists() else []
        for number, line in enumerate(lines, 1):
            try:
                yield Entry.model_validate_json(line)
            except ValidationError as error:
                if any(each["type"] in ("literal_error", "union_tag_invalid") for each in error.errors()):
                    raise HostError(f"{self.path}:{number}: was written by a later reconcile; upgrade") from None
                # What the line said is lost, and it may have told of a hand on the machine.
                damaged = f"line {number} of the journal is damaged"
                yield Entry(time=datetime.fromtimestamp(0, UTC), by="unknown", what=damaged, facts=(Touched(),))

    def ledger(self) -> Ledger:
        ledger = Ledger()
        for entry in self.entries():
            for fact in entry.facts:
                ledger = ledger.after(fact)
        return ledger
