"""A person's, or an agent's, hands and eyes on a running machine. Hands mark it as touched; eyes do not."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from reconciler.catalog import keyboard
from reconciler.catalog.goldens import Pointer
from reconciler.drive.facts import Touched
from reconciler.engine.site import Site
from reconciler.errors import InvalidInput, NotConverged
from reconciler.guest import transfer
from reconciler.guest.agent import Agent, Output
from reconciler.guest.wire import GuestError
from reconciler.machine import overlays
from reconciler.machine.console import Console
from reconciler.machine.values import Blueprint
from reconciler.screen import pixels, text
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
    site = session.known(name)
    agent = _agent(site)
    with _touching(site, f"exec {shlex.join(argv)}"):
        status = agent.execute(argv, within, cwd, env, outputs)
        _flush(agent)
    if status.exit_code is None:
        outputs[1](f"{status.ending(argv[0])}\n".encode())
        return NOT_FOUND
    return 128 - status.exit_code if status.exit_code < 0 else min(status.exit_code, 255)


def push(session: Session, name: str, source: Path, target: str) -> str:
    if not source.exists():
        raise InvalidInput(f"{source}: does not exist; check the path")
    site = session.known(name)
    agent = _agent(site)
    with _touching(site, f"push {source.absolute()} to {target}"):
        path = transfer.push(agent, source.absolute(), target)
        _flush(agent)
    return path


def pull(session: Session, name: str, source: str, target: Path, *, replace: bool = False) -> Path:
    site = session.known(name)
    with site.drive.locked(shared=True):
        return transfer.pull(_agent(site), name, source, target, replace=replace)


def shot(session: Session, name: str, target: Path) -> tuple[int, int]:
    if target.is_dir():
        raise InvalidInput(f"{target}: is a folder; name a file, such as {target / 'screen.png'}")
    frame = _console(session.known(name)).frame()
    pixels.save(frame, target)
    return frame.size


def read(session: Session, name_or_image: str) -> list[str]:
    """The text on an artwork's screen, or in a picture."""
    path = Path(name_or_image)
    is_picture = name_or_image not in session.names() and (path.exists() or path.suffix or path.parent != Path())
    return text.read(pixels.load(path) if is_picture else _console(session.known(name_or_image)).frame()).lines


def type_text(session: Session, name: str, typed: str, combinations: Sequence[str] = ()) -> None:
    """Type some text, and then press some keys."""
    try:
        chords = [*keyboard.spell(typed), *map(keyboard.chord, combinations)]
    except ValueError as error:
        raise InvalidInput(f"the input {error}") from None
    if not chords:
        raise InvalidInput("there is nothing to type; give some text, or --key")
    site = session.known(name)
    console = _console(site)
    # What is typed may be a password or a serial number, so the record has only its length.
    with _touching(site, " ".join([f"type {len(typed)} characters", *combinations])):
        console.press(chords)


def click(session: Session, name: str, target: str | tuple[int, int], button: str, times: int) -> tuple[int, int]:
    site = session.known(name)
    console = _console(site)
    place = text.read(console.frame()).locate(target) if isinstance(target, str) else target
    if place is None:
        raise NotConverged(f'"{target}" cannot be read on the screen of {name}; click on a position instead')
    with _touching(site, f"{button} click at {place[0]},{place[1]}"):
        console.click(*place, button, times)
    return place


@contextmanager
def _touching(site: Site, what: str) -> Iterator[None]:
    with site.drive.locked(shared=True):
        site.record(what, "by hand", Touched())
        yield


def _flush(agent: Agent) -> None:
    """Hand work must be on the guest's disk before the power can fail."""
    with suppress(GuestError):  # it may have no such capability, or have been told to shut down
        agent.tell("sync")


def _running_blueprint(site: Site) -> Blueprint:
    site.domain.handle()  # refuses one that is missing or not ours
    seen = site.domain.see()
    if not (seen and seen.live):
        raise NotConverged(f"{site.name} is powered off; `reconcile apply` starts it, unless `power: stopped` is set")
    build = site.domain.running_build() or (overlays.read_build(site.folder, seen.build) if seen.build else None)
    if build is None:
        raise NotConverged(f"{site.name} runs from a disk that is not its own; `reconcile apply` puts that right")
    return build.blueprint


def _agent(site: Site) -> Agent:
    agent = site.agent(_running_blueprint(site))
    if agent is None:
        raise NotConverged(f"{site.name} has no agent; `reconcile screen` works without one")
    if site.domain.power() == "paused":
        raise NotConverged(f"{site.name} is paused; `reconcile apply` lets it go on")
    return agent


def _console(site: Site) -> Console:
    """With the golden's pointer hints as the drive has them, so that no manifest is needed."""
    device, applied = _running_blueprint(site).pointer, site.drive.applied()
    golden = applied and applied.pinned.goldens.get(applied.manifest.get("base", ""))
    hints = golden.hardware.pointer if golden else Pointer()
    return site.console(hints.model_copy(update={"device": device}))
