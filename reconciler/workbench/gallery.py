"""What the gallery view shows of a work, and the record that a visitor has used it. It needs only the drive."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from reconciler import files
from reconciler.catalog.keyboard import LAYOUTS
from reconciler.deadline import Deadline
from reconciler.document.fields import Value
from reconciler.drive.ledger import Ledger
from reconciler.engine.context import Context
from reconciler.engine.resolve.last_good import LastGood
from reconciler.errors import Busy, ReconcileError
from reconciler.guest.wire import GuestError
from reconciler.manifest.exhibition import Display, Exhibition, Visitors

LABEL = ("title", "artist", "year", "medium", "credit")


class Showing(Value):
    is_on_show: bool
    """If not, the label is shown in its place."""
    label: dict[str, str]
    display: Display
    input: tuple[str, ...]


def showing(context: Context) -> Showing:
    manifest, is_on_show = _manifest_on_show(context), False
    with suppress(ReconcileError, OSError):
        is_on_show = _has_passed(context.drive.journal.ledger(), manifest) and _runs(context, manifest)
    about, exhibition = manifest.get("about", {}), Exhibition.model_validate(manifest.get("exhibition", {}))
    label = {"title": context.name} | {name: about[name] for name in LABEL if about.get(name)}
    return Showing(is_on_show=is_on_show, label=label, display=exhibition.display, input=exhibition.visitors.input)


def _manifest_on_show(context: Context) -> dict[str, Any]:
    """As last applied; but after an edit that failed, that of the snapshot which has gone back on show."""
    drive = context.drive
    ledger, applied = drive.journal.ledger(), drive.applied()
    if ledger.withdrawn and ledger.ready and drive.last_good(ledger.ready.name).exists():
        return LastGood.stored_in(drive.last_good(ledger.ready.name)).manifest.model_dump(
            mode="json", exclude_none=True
        )
    return applied.manifest if applied else {}


class Visitor:
    def __init__(self, context: Context) -> None:
        self.context = context
        self._read()

    @property
    def rules(self) -> Visitors:
        """An edit counts within a second."""
        if not self._fresh.remaining:
            self._read()
        return self._rules

    def _read(self) -> None:
        self._manifest, self._fresh = _manifest_on_show(self.context), Deadline(1)
        rules = Exhibition.model_validate(self._manifest.get("exhibition", {})).visitors
        layout = self._manifest.get("machine", {}).get("keyboard")
        self._rules = rules.for_a_guest_with(layout) if layout in LAYOUTS else rules

    @contextmanager
    def giving_input(self) -> Iterator[None]:
        """It raises `Busy` unless the work is on show. The watcher learns from this that a visitor is there."""
        drive, mark = self.context.drive, self.context.folder.visited
        with drive.locked(shared=True, patient=False):
            ledger = drive.journal.ledger()
            if not _has_passed(ledger, self._manifest):
                raise Busy(f"{self.context.name} is not on show")
            if mark.exists() and mark.read_text() == ledger.position.stamp:
                os.utime(mark)
            else:
                files.write_text(mark, str(ledger.position.stamp))
            yield


def _has_passed(ledger: Ledger, manifest: dict[str, Any]) -> bool:
    position = ledger.position
    is_proven = "gate" not in manifest or (position.verdict is not None and position.verdict.passed)
    is_in_other_hands = position.prescription or position.restored or ledger.controls_are_taken or position.is_closed
    return position.run is not None and is_proven and not is_in_other_hands


def _runs(context: Context, manifest: dict[str, Any]) -> bool:
    """A watcher would notice a work that has ended only at its next look, and visitors would see the desktop."""
    seen, position = context.domain.see(), context.drive.journal.ledger().position
    if not (seen and seen.live and seen.stamp == position.stamp and position.run):
        return False
    build = context.domain.running_build()
    agent = build and context.agent(build.blueprint)
    if not (agent and seen.power == "running"):
        return True
    try:
        status = agent.summary_of(position.run, None, timeout=1)
    except GuestError:  # a busy guest is slow to answer, which is for the watcher to judge
        return True
    return status is None or status.alive or "exit_code" in manifest.get("gate", {})
