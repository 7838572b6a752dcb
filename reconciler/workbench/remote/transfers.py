"""Sends files and pictures to the caller, and takes them in. What is pulled from a guest goes to its drive."""

import io
import json
import os
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from reconciler import fixity
from reconciler.bundle.record import REPORT
from reconciler.document.fields import Value
from reconciler.errors import InvalidInput, NotConverged
from reconciler.network.archive.near_match import note_on
from reconciler.safekeeping.vault import Vault
from reconciler.workbench import archives, guests, network
from reconciler.workbench.access import console_of
from reconciler.workbench.remote.caller import Caller, Forbidden

OPEN = ("analysis", "evidence", "work/pulled", "work/network/captures")
"""The drive's folders that can be read from afar. Others have keys, or whole disks."""

MAX_TEXT = 6000
MAX_BODY = 8 * 2**20


@dataclass(frozen=True)
class Attachment:
    name: str
    content: Path | bytes
    note: str = ""


class Item(Value):
    path: str
    is_folder: bool
    size: int
    modified: datetime


class Evidence(Value):
    number: int
    others: tuple[int, ...]
    record: dict[str, Any]
    texts: dict[str, str]
    """The end of what the work printed, and of what was on its screen, in its log and on the wire."""
    files: tuple[str, ...]
    """Pictures and the rest, for `drive_read`."""


def shot(caller: Caller, name: str, fit: int | None = None) -> Attachment:
    """A picture of the screen. It needs no agent in the guest."""
    frame, png = console_of(caller.session.known(name)).frame(), io.BytesIO()
    if fit:
        frame.thumbnail((fit, fit))
    frame.save(png, "PNG", compress_level=2)
    return Attachment("screen.png", png.getvalue())


def guest_shot(caller: Caller, name: str) -> Attachment:
    """A picture of the screen as the guest's agent has it, layered windows included."""
    with tempfile.TemporaryDirectory() as folder:
        guests.screenshot(caller.session, name, picture := Path(folder, "screen.png"))
        return Attachment(picture.name, picture.read_bytes())


def evidence(caller: Caller, name: str, number: int | None = None) -> Evidence:
    """What a gate run or a failed step found: reasons, output, screen text, log and calls. By default the newest."""
    drive = caller.session.known(name).drive
    records = drive.path.glob("evidence/[0-9]*/evidence.json")
    numbers = sorted(int(path.parent.name) for path in records if path.parent.name.isdecimal())
    if (number := number or max(numbers, default=0)) not in numbers:
        raise NotConverged(f"{name} has no evidence {number or 'yet'}; `apply` or `gate` leaves some")
    folder, record = drive.evidence(number), {}
    with suppress(ValueError):
        record = json.loads((folder / "evidence.json").read_bytes())
    return Evidence(
        number=number,
        others=tuple(each for each in numbers if each != number),
        record=record,
        texts={path.stem: path.read_text("utf-8", "replace")[-MAX_TEXT:] for path in sorted(folder.glob("*.txt"))},
        files=tuple(str(path.relative_to(drive.path)) for path in sorted(folder.iterdir()) if path.is_file()),
    )


def list_drive(caller: Caller, name: str, path: str) -> list[Item]:
    """List a folder of the drive, under analysis, evidence, work/pulled or work/network/captures."""
    folder = _on_drive(caller, name, path)
    return _items(folder, caller.session.context(name).drive.path.resolve()) if os.path.isdir(folder) else []  # noqa: PTH112


def read_drive(caller: Caller, name: str, path: str) -> Attachment:
    """A file of the drive: a picture from the evidence, a capture, what was pulled, or a bundle's report."""
    return _attached(_on_drive(caller, name, path), path)


def list_workspace(caller: Caller, source: str = ".") -> list[Item]:
    """List a folder of the workspace, with each path as a manifest would name it."""
    is_root = Path(os.path.realpath(caller.folder / source)) == caller.workspace
    if not (folder := caller.workspace if is_root else caller.confined(source)).is_dir():
        raise InvalidInput(f"{source}: is not a folder; list the one above it")
    return _items(folder, caller.folder)


def read_workspace(caller: Caller, source: str) -> Attachment:
    """A file of the workspace, such as a plugin's code."""
    return _attached(caller.confined(source), source)


def work_folder(caller: Caller, name: str) -> str:
    """The folder in the guest that has the work's writable copy."""
    golden = caller.session.load([caller.listing(name).own_path])[0].spec.golden
    if golden.agent is None:
        raise NotConverged(f"{name} has no agent, so its files cannot be reached; its screen can")
    return golden.agent.work_folder


def push(caller: Caller, name: str, source: str, target: str) -> str:
    """Copy a file or a folder of the workspace into the guest. Returns where it went."""
    return guests.push(caller.session, name, _confined_throughout(caller, caller.confined(source)), target)


def write(caller: Caller, name: str, path: str, text: str) -> str:
    """Write some text to a file in the guest, as UTF-8."""
    with tempfile.TemporaryDirectory() as folder:
        (source := Path(folder, "text")).write_bytes(text.encode())
        return guests.push(caller.session, name, source, path)


def pull(caller: Caller, name: str, path: str) -> Item:
    """Copy a file or a folder out of the guest, into a new folder on the drive. `drive_read` then gives it."""
    drive = caller.session.known(name).drive.path
    (folder := drive / "work" / "pulled" / f"{datetime.now():%Y%m%d-%H%M%S-%f}").mkdir(parents=True)
    try:
        return _item(guests.pull(caller.session, name, path, folder), drive)
    finally:
        with suppress(OSError):  # only if nothing came
            folder.rmdir()


def start_capture(caller: Caller, name: str) -> Path:
    """Start to record the guest's network frames, in a pcap file on the drive."""
    return network.start_capture(caller.session, name, None)


def plugin_page(caller: Caller, name: str, plugin: str, path: str = "/") -> Attachment:
    """A running plugin's own page."""
    return Attachment("page", network.plugin_page(caller.session, name, plugin, path))


def from_archive(caller: Caller, url: str, source: str, date: str | None = None) -> Attachment:
    """The body that a guest would get for a URL from a web archive in the workspace, up to 8 MiB of it."""
    body, archive = bytearray(), _confined_throughout(caller, caller.confined(source))
    for piece in archives.pieces(response := archives.get(caller.session.home, url, [archive], date)):
        body += piece
        if len(body) >= MAX_BODY:
            break
    return Attachment("body", bytes(body[:MAX_BODY]), note_on(response))


def _confined_throughout(caller: Caller, path: Path, depth: int = fixity.MAX_DEPTH) -> Path:
    """For readers that follow the links in a folder."""
    if not depth:
        raise InvalidInput(f"{path}: is too many folders deep; does a link lead in a circle?")
    for child in path.iterdir() if path.is_dir() else ():
        is_doubtful = child.is_symlink() or (caller.is_agent and (child.name.startswith(".") or Vault(child).is_one))
        _confined_throughout(caller, caller.confined(child) if is_doubtful else child, depth - 1)
    return path


def _on_drive(caller: Caller, name: str, path: str) -> Path:
    drive = caller.session.known(name).drive.path.resolve()
    real = Path(os.path.realpath(drive / path))
    is_a_report = real.match(f"exhibition/*/{REPORT}") and real.parents[3] == drive
    if not (is_a_report or any(real.is_relative_to(drive / each) for each in OPEN)):
        raise Forbidden(f"{path}: cannot be read from here; name something under {', '.join(OPEN)}")
    return real


def _attached(path: Path, asked: str) -> Attachment:
    if not os.path.isfile(path):  # noqa: PTH113 - a name may be too long to ask for
        raise InvalidInput(f"{asked}: is not a file; list its folder")
    return Attachment(path.name, path)


def _items(folder: Path, start: Path) -> list[Item]:
    return [_item(path, start) for path in sorted(folder.iterdir()) if not path.name.startswith(".")]


def _item(path: Path, start: Path) -> Item:
    info = path.lstat()
    modified = datetime.fromtimestamp(info.st_mtime, UTC)
    return Item(path=os.path.relpath(path, start), is_folder=path.is_dir(), size=info.st_size, modified=modified)
