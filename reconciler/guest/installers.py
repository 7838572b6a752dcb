"""Walking an installer by its real buttons, in a guest whose agent can press them."""

import secrets
from collections.abc import Sequence

from reconciler.deadline import Deadline
from reconciler.guest.agent import Agent
from reconciler.guest.replies import RunStatus
from reconciler.guest.wire import GuestError

BUTTONS = ("I accept the agreement", "I Agree", "Agree", "Next", "Continue", "Install", "Finish", "Close")
"""Never Yes or OK: those answer questions, such as whether to replace a file."""


def walk(agent: Agent, argv: Sequence[str], buttons: Sequence[str], within: float) -> list[str]:
    """Start it, and return what was pressed until its last process ended. One that is stuck is left for a person."""
    run, pressed = secrets.token_hex(8), list[str]()
    status: RunStatus | None = agent.launch(run, argv)
    for _ in Deadline(within).tries(every=0.3):
        if (status := agent.status(run)) is None:
            raise GuestError(f"the guest restarted while {argv[0]} ran; look whether it has been installed")
        if status.ended and not status.alive:
            agent.forget(run)
            if status.exit_code != 0:
                raise GuestError(status.ending(argv[0]))
            return pressed
        if label := agent.press_button(run, buttons):
            pressed.append(label)
    left = ", ".join(each.name for each in status.processes[:5]) if status else "it"
    raise GuestError(
        f"{argv[0]} was not done within {within:g} s (pressed: {', '.join(pressed[:20]) or 'nothing'}); "
        f"{left} is still open, so look at the screen for the button that it waits for"
    )
