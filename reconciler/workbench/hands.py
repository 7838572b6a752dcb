"""A person's, or an agent's, hands and eyes on a running machine. Hands mark it as touched; eyes do not."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path

from reconciler.catalog import keyboard
from reconciler.errors import InvalidInput, NotConverged
from reconciler.guest import transfer
from reconciler.guest.agent import Output
from reconciler.screen import pixels, text
from reconciler.workbench.reach import agent_of, changing, console_of, touching
from reconciler.workbench.session import Session

NOT_FOUND = 127
"""A shell's exit code for a program that cannot be started."""


def execute(
    session: Session,
    name: str,
    argv: Sequence[str],
    outputs: tuple[Output, Output],
    within: float,
    cwd: str | None = None,
    env: Mapping[str, str] | None = None,
) -> int:
    """Run a program in the guest, and return its exit code as a shell would."""
    with changing(session.known(name), "launch", f"exec {shlex.join(argv)}") as agent:
        status = agent.execute(argv, within, cwd, env, outputs)
    if status.gone:
        return 0
    if status.exit_code is None:
        outputs[1](f"{status.ending(argv[0])}\n".encode())
        return NOT_FOUND
    if status.exit_code > 255:
        outputs[1](f"{status.ending(argv[0])}\n".encode())
    return as_a_shell_has_it(status.exit_code)


def as_a_shell_has_it(exit_code: int) -> int:
    return min(128 - exit_code if exit_code < 0 else exit_code, 255)


def push(session: Session, name: str, source: Path, target: str) -> str:
    if not source.exists():
        raise InvalidInput(f"{source}: does not exist; check the path")
    with changing(session.known(name), "write_file", f"push {source.absolute()} to {target}") as agent:
        return transfer.push(agent, source.absolute(), target)


def pull(session: Session, name: str, source: str, target: Path, *, replace: bool = False) -> Path:
    site = session.known(name)
    with site.drive.locked(shared=True):
        return transfer.pull(agent_of(site), name, source, target, replace=replace)


def shot(session: Session, name: str, target: Path) -> tuple[int, int]:
    if target.is_dir():
        raise InvalidInput(f"{target}: is a folder; name a file, such as {target / 'screen.png'}")
    frame = console_of(session.known(name)).frame()
    pixels.save(frame, target)
    return frame.size


def read(session: Session, name_or_image: str) -> list[str]:
    """The text on an artwork's screen, or in a picture."""
    path = Path(name_or_image)
    is_picture = name_or_image not in session.names() and (path.exists() or path.suffix or path.parent != Path())
    return text.read(pixels.load(path) if is_picture else console_of(session.known(name_or_image)).frame()).lines


def type_text(session: Session, name: str, typed: str, combinations: Sequence[str] = ()) -> None:
    """Type some text, and then press some keys."""
    try:
        chords = [*keyboard.spell(typed), *map(keyboard.chord, combinations)]
    except ValueError as error:
        raise InvalidInput(f"the input {error}") from None
    if not chords:
        raise InvalidInput("there is nothing to type; give some text, or --key")
    site = session.known(name)
    console = console_of(site)
    # What is typed may be a password or a serial number, so the record has only its length.
    with touching(site, " ".join([f"type {len(typed)} characters", *combinations])):
        console.press(chords)


def click(session: Session, name: str, target: str | tuple[int, int], button: str, times: int) -> tuple[int, int]:
    site = session.known(name)
    console = console_of(site)
    place = text.read(console.frame()).locate(target) if isinstance(target, str) else target
    if place is None:
        raise NotConverged(f'"{target}" cannot be read on the screen of {name}; click on a position instead')
    with touching(site, f"{button} click at {place[0]},{place[1]}"):
        console.click(*place, button, times)
    return place
