"""What the guest has called. The log is for people; the tally, one call of each sort, is for the gate."""

import contextlib
import threading
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal

from pydantic import ValidationError

from reconciler import files
from reconciler.document.fields import MIB, Value

MAX_LOG = 8 * MIB
MAX_TALLY = 1000

Line = tuple[str, int, int]
"""A TCP connection: the address and port that were called, and the guest's port."""

Kind = Literal["lookup", "http", "tcp", "udp"]
Outcome = Literal["answered", "missed", "failed", "dead"]
"""Missed: nothing had an answer. Failed: something should have had. Dead: it is gone on purpose."""


class Contact(Value):
    format: Literal[1] = 1
    time: datetime
    run: str | None = None
    kind: Kind
    host: str
    port: int | None = None
    method: str | None = None
    url: str | None = None
    outcome: Outcome
    by: str | None = None
    """What answered: `plugin ID`, `archive`, `live`, `reply`, `data-link` or `gateway`."""
    status: int | None = None
    note: str = ""

    @property
    def call(self) -> str:
        """What was asked for."""
        return f"{self.method} {self.url}" if self.url else f"{self.host}:{self.port}" if self.port else self.host

    def __str__(self) -> str:
        answerer = f"by {self.by} {self.status or ''}".rstrip() if self.by else ""
        return " ".join(filter(None, [self.outcome, self.kind, self.call, answerer, self.note and f"({self.note})"]))

    @property
    def is_miss(self) -> bool:
        return self.outcome in ("missed", "failed")


class Tally(Value):
    format: Literal[1] = 1
    run: str | None = None
    contacts: tuple[Contact, ...] = ()
    open: tuple[Line, ...] = ()
    """The raw connections that the guest takes to be open."""

    @property
    def is_full(self) -> bool:
        """If so, there may have been more."""
        return len(self.contacts) >= MAX_TALLY


@dataclass(frozen=True)
class Traffic:
    folder: Path

    @property
    def log(self) -> Path:
        return self.folder / "log.jsonl"

    def entries(self) -> Iterator[Contact]:
        for path in filter(Path.exists, (self.log.with_suffix(".old"), self.log)):
            for line in path.read_bytes().splitlines():
                with contextlib.suppress(ValidationError):  # cut short when a gateway was killed
                    yield Contact.model_validate_json(line)

    def tally(self) -> Tally:
        path = self.folder / "tally.json"
        return Tally.stored_in(path) if path.exists() else Tally()

    def save_tally(self, tally: Tally) -> None:
        files.write_text(self.folder / "tally.json", tally.model_dump_json(exclude_none=True))


class Recorder:
    """The gateway's pen. Any of its threads may use it."""

    def __init__(self, traffic: Traffic) -> None:
        self._traffic = traffic
        self._lock = threading.Lock()
        self._tally = traffic.tally()
        self._tallied = _sorts(self._tally.contacts)
        self._held: set[Line] = set()

    def begin(self, tally: Tally) -> None:
        with self._lock:
            self._traffic.save_tally(tally)
            self._tally, self._tallied, self._held = tally, _sorts(tally.contacts), set()

    @contextlib.contextmanager
    def holding(self, line: Line) -> Iterator[None]:
        with self._lock:
            self._amend(open=(*self._tally.open, line))
            self._held.add(line)
        try:
            yield
        finally:
            with self._lock:
                if line in self._held:
                    self._held.remove(line)
                    self._amend(open=tuple(each for each in self._tally.open if each != line))

    def take_stale_lines(self) -> list[Line]:
        """Those that were open under an earlier gateway, or before a revert."""
        with self._lock:
            stale = [line for line in self._tally.open if line not in self._held]
            self._amend(open=tuple(self._held))
            return stale

    def record(self, **fields: object) -> None:
        with self._lock:
            contact = Contact.model_validate({"time": datetime.now().astimezone(), "run": self._tally.run, **fields})
            if contact.kind != "lookup" and not _sorts([contact]) <= self._tallied and not self._tally.is_full:
                self._amend(contacts=(*self._tally.contacts, contact))
                self._tallied |= _sorts([contact])
            with self._traffic.log.open("a", encoding="utf-8") as log:
                log.write(contact.model_dump_json(exclude_none=True) + "\n")
                if log.tell() > MAX_LOG:
                    self._traffic.log.replace(self._traffic.log.with_suffix(".old"))

    def _amend(self, **changes: object) -> None:
        self._tally = self._tally.model_copy(update=changes)
        self._traffic.save_tally(self._tally)


def _sorts(contacts: Iterable[Contact]) -> set[object]:
    return {(each.kind, each.host, each.port, each.outcome) for each in contacts}
