"""Everything that can go wrong, by whose move it is next. Each kind has its own exit code."""

import difflib
import errno
import os
from collections.abc import Iterable


class ReconcileError(Exception):
    """A failure with a message for the user: the place, the cause and the next step."""

    exit_code = 3


class NotConverged(ReconcileError):
    """The artwork cannot be made to agree with its manifest as things stand."""

    exit_code = 1


class GateFailed(NotConverged):
    """The reasons are in the verdict, which is on record."""


class Vetoed(NotConverged):
    """A plugin has asked that the work not be restarted just now."""


class Busy(NotConverged):
    """Another command has the artwork."""


class InvalidInput(ReconcileError):
    """The user's command or files are wrong. Holds every problem found, one a line."""

    exit_code = 2

    def __init__(self, *problems: str) -> None:
        self.problems = tuple(dict.fromkeys(problems))
        super().__init__("\n".join(self.problems))


class HostError(ReconcileError):
    """The host, or a tool on it, broke."""


class Damaged(HostError):
    """A stored record cannot be read."""


class Transient(HostError):
    """A break that may have passed by the time the loop has looked again."""


def explained(error: ReconcileError | OSError) -> ReconcileError:
    """Our own error as it is; the host's refusal to read or write, in the user's terms."""
    if isinstance(error, ReconcileError):
        return error
    place, said = f"{error.filename}: " if error.filename else "", error.strerror or str(error)
    return HostError(f"{place}{said}{advice_on(said)}")


def problems_of(error: ReconcileError | OSError) -> tuple[str, ...]:
    return error.problems if isinstance(error, InvalidInput) else (str(explained(error)),)


def advice_on(said: str, otherwise: str = "; run `reconcile doctor`") -> str:
    """The next step, to end a message with. It goes by the error's words, since other programs pass on no errno."""
    known = {
        errno.ENOSPC: "; free some space (`reconcile gc` helps) and run the command again",
        errno.EACCES: "; check its owner and permissions",
        errno.EROFS: "; choose a writable folder with RECONCILE_HOME",
    }
    return next((advice for number, advice in known.items() if os.strerror(number) in said), otherwise)


def suggest(word: str, choices: Iterable[str]) -> str:
    """The end of a message about an unknown `word`: the nearest of `choices`, or else all of them."""
    known = sorted(choices)
    if near := difflib.get_close_matches(word.lower()[:100], known, n=1):
        return f'did you mean "{near[0]}"?'
    return f"choose from {', '.join(known[:40])}" if known else "there are none"
