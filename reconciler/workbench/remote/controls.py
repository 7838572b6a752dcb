"""Taking the controls of a live screen.

It is a suspension, and so holds off a watcher in any process, and outlasts a closed page and a restarted server.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path

from reconciler.catalog.hardware import Pointer
from reconciler.catalog.keyboard import Layout
from reconciler.drive.facts import Touched
from reconciler.engine.context import Context
from reconciler.errors import NotConverged
from reconciler.workbench.access import console_of, layout_of
from reconciler.workbench.session import Session


def take(session: Session, name: str) -> None:
    """Take the keyboard and pointer of the live screen. This suspends the artwork and marks its machine as touched."""
    context = session.known(name)
    with context.drive.locked(shared=True):
        console_of(context)  # refuses a machine that is not running
        ledger = context.drive.journal.ledger()
        if not ledger.controls_are_taken:
            context.record("take the controls", "", ledger.taking_the_controls(context.by), Touched())


def release(session: Session, name: str) -> None:
    """Hand the controls back. A suspension from before they were taken stands again."""
    context = session.known(name)
    if (ledger := context.drive.journal.ledger()).controls_are_taken:
        context.record("hand the controls back", "", ledger.as_before())


@dataclass(frozen=True)
class LiveScreen:
    context: Context
    socket: Path
    pointer: Pointer
    layout: Layout | None

    @contextmanager
    def touching(self) -> Iterator[None]:
        """Around each input. It raises unless the controls are taken and the engine is not at work."""
        with self.context.drive.locked(shared=True, patient=False):
            ledger = self.context.drive.journal.ledger()
            if not ledger.controls_are_taken:
                raise NotConverged(f"nobody has the controls of {self.context.name}; take them first")
            if not ledger.position.touched or ledger.position.rescue:  # it was frozen or rescued meanwhile
                replace(self.context, by=ledger.holder_of_the_controls).record("use the controls", "by hand", Touched())
            yield


def live_screen(session: Session, name: str) -> LiveScreen:
    context = session.known(name)
    return LiveScreen(context, context.folder.display, console_of(context).pointer, layout_of(context))
