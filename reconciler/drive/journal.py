"""The append-only record of who did what, when and why: one JSON object a line.

Each line ends with a seal: a checksum of the line and of the seal before it. So a line that is altered, or taken out
from between others, shows. The first seal after lines that have none covers all of those.
"""

import fcntl
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError
from pydantic_core import PydanticSerializationError

from reconciler import probes
from reconciler.document.fields import Value, is_of_a_later_format
from reconciler.drive import remarks, summary
from reconciler.drive.facts import Fact, Noted, Touched
from reconciler.drive.ledger import Ledger
from reconciler.drive.summary import Summary
from reconciler.errors import HostError, InvalidInput

SEAL = re.compile(rb',"seal":"([0-9a-f]{64})"}\n$')
SEAL_LENGTH = 76
NO_TIME = datetime.fromtimestamp(0, UTC)


class JournalEntry(Value):
    format: Literal[1] = 1
    """Only a higher number tells a later release's line from a damaged one."""
    time: datetime
    by: str
    what: str
    why: str = ""
    facts: tuple[Fact, ...] = ()

    def added_to(self, ledger: Ledger) -> Ledger:
        for fact in self.facts:
            ledger = ledger.after(fact)
            if remark := remarks.in_fact(fact, self.time, self.by, self.why):
                ledger = replace(ledger, remarks=(*ledger.remarks, remark))
        return ledger

    @property
    def is_private(self) -> bool:
        return any(isinstance(fact, Noted) and fact.private for fact in self.facts)


class Journal:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._summary, self._read = path.with_suffix(".summary"), Summary()

    @property
    def is_lost(self) -> bool:
        return next(self._lines(0), None) is None

    def write(self, by: str, what: str, why: str = "", *facts: Fact) -> None:
        """When this returns, the entry is on the disk."""
        what, why = (text.encode(errors="backslashreplace").decode() for text in (what, why))  # as from a Latin-1 name
        try:
            line = JournalEntry(time=datetime.now(UTC), by=by, what=what, why=why, facts=facts).model_dump_json()
        except PydanticSerializationError:
            raise InvalidInput("a name or a text is not UTF-8; set your terminal to that, and type it again") from None
        with self.path.open("a+b") as file:
            fcntl.flock(file, fcntl.LOCK_EX)
            size = file.seek(0, os.SEEK_END)
            end = os.pread(file.fileno(), SEAL_LENGTH, max(0, size - SEAL_LENGTH))
            if not end.endswith(b"\n") and SEAL.search(end[:-1] + b"\n"):  # the line is whole, but for its very end
                file.truncate(size - 1)
                os.write(file.fileno(), b"\n")
            elif size and not end.endswith(b"\n"):
                # A write that was cut short never returned, so nothing was done on the strength of it.
                size = file.truncate(self.path.read_bytes().rfind(b"\n") + 1)
            last = SEAL.search(os.pread(file.fileno(), SEAL_LENGTH, max(0, size - SEAL_LENGTH)))
            before, body = last[1] if last else _digest(self.path.read_bytes()), line.encode()[:-1]
            file.write(b'%s,"seal":"%s"}\n' % (body, _digest(before + body)))
            file.flush()
            os.fsync(file.fileno())
            if size > summary.EVERY and size - self._true_of_the_file(summary.load(self._summary)).size > summary.EVERY:
                summary.store(self._summary, self._up_to_date())

    def entries(self) -> Iterator[JournalEntry]:
        return (self._entry(line, number) for number, line in enumerate(self._lines(0), 1))

    def ledger(self) -> Ledger:
        return self._up_to_date().ledger

    def _up_to_date(self) -> Summary:
        """Only what was added since the last time, or since the stored summary, is read."""
        read = self._true_of_the_file(self._read)
        read = read if read.size else self._true_of_the_file(summary.load(self._summary))
        for line in self._lines(read.size):
            ledger = self._entry(line, read.lines + 1).added_to(read.ledger)
            read = Summary(ledger, read.lines + 1, read.size + len(line), line)
        self._read = read
        return read

    def _true_of_the_file(self, read: Summary) -> Summary:
        """An empty one, if the file has been replaced."""
        is_true = not read.size or next(self._lines(read.size - len(read.last_line)), None) == read.last_line
        return read if is_true else Summary()

    def altered_lines(self) -> Iterator[int]:
        """The number of each line that is not as it was written, or that no longer follows the line that it did."""
        whole, before, has_seals = hashlib.sha256(), None, False
        for number, line in enumerate(self._lines(0), 1):
            if seal := SEAL.search(line, max(0, len(line) - SEAL_LENGTH)):
                is_sound = _digest((before or whole.hexdigest().encode()) + line[: seal.start()]) == seal[1]
            else:
                is_sound = not has_seals and self._entry(line, number).time != NO_TIME
            if not is_sound:
                yield number
            whole.update(line)
            before, has_seals = seal and seal[1], has_seals or bool(seal)

    def _lines(self, start: int) -> Iterator[bytes]:
        with suppress(FileNotFoundError), probes.to_read(self.path).open("rb") as file:
            file.seek(start)
            yield from (line for line in file if line.endswith(b"\n"))

    def _entry(self, line: bytes, number: int) -> JournalEntry:
        try:
            return JournalEntry.model_validate_json(line)
        except ValidationError as error:
            if is_of_a_later_format(error):
                raise HostError(f"{self.path}:{number}: was written by a later reconcile; upgrade") from None
            # What the line said is lost, and it may have told of a hand on the machine.
            damaged = f"line {number} of the journal is damaged"
            return JournalEntry(time=NO_TIME, by="unknown", what=damaged, facts=(Touched(),))


def _digest(data: bytes) -> bytes:
    return hashlib.sha256(data).hexdigest().encode()
