"""Files and folders between the host and a guest, with their dates. What a guest names stays confined."""

import os
import secrets
import shutil
from contextlib import suppress
from pathlib import Path

from reconciler import events, files, fixity
from reconciler.drive.kept import crc_of
from reconciler.errors import InvalidInput
from reconciler.guest.agent import CHUNK, Agent
from reconciler.guest.replies import FileInfo
from reconciler.guest.wire import GuestError

MAX_PICTURE = 256 * 1024 * 1024


def push(agent: Agent, source: Path, target: str) -> str:
    """Copy as `cp -r` would, and return where it went."""
    there = agent.stat(target.rstrip("/\\") + "/.") if source.name else None
    if there or target.endswith(("/", "\\")):
        target = f"{target.rstrip('/')}/{source.name}"
    _push(agent, source, target, depth=0)
    return target


def _push(agent: Agent, source: Path, target: str, depth: int) -> None:
    if depth > fixity.MAX_DEPTH:
        raise InvalidInput(f"{source}: is more than {fixity.MAX_DEPTH} folders deep; does a link lead in a circle?")
    if source.is_dir():
        agent.tell("make_folder", path=target)
        for child in sorted(source.iterdir()):
            _push(agent, child, f"{target}/{child.name}", depth + 1)
        return
    if not source.is_file():
        raise InvalidInput(f"{source}: is neither a file nor a folder; leave it out")
    folder = target[: max(target.rfind("/"), target.rfind("\\")) + 1]
    partial = f"{folder}{files.PARTIAL}{secrets.token_hex(4)}"
    info = source.stat()
    try:
        push_file(agent, source, partial)
        if agent.checksum(partial, info.st_size + 1) != crc_of(source):
            raise GuestError(f"{source} did not arrive as it is here; if it is being written to, wait, and push again")
        agent.tell("set_attributes", path=partial, modified=int(info.st_mtime), mode=info.st_mode & 0o777)
        agent.tell("move", source=partial, target=target)
    except BaseException:
        with suppress(GuestError):
            agent.tell("delete", path=partial, timeout=5)
        raise


def push_file(agent: Agent, source: Path, target: str) -> None:
    with source.open("rb") as file:
        agent.write(target, file.read(CHUNK))
        while data := file.read(CHUNK):
            agent.write(target, data, append=True)


def pull(agent: Agent, artwork: str, source: str, target: Path, *, replace: bool = False) -> Path:
    """Copy as `cp -r` would, but over nothing unless told to, and return where it went."""
    source = source.rstrip("/") or "/"
    info = agent.stat_through_link(source)
    if info is None:
        raise GuestError(f"the guest has no {source}; check the path with `reconcile guest ls {artwork} FOLDER`")
    if target.is_dir():
        target /= confined(source.replace("\\", "/").rpartition("/")[2])
    if os.path.lexists(target) and not (replace and not target.is_dir()):
        cure = "name another place" + ("" if target.is_dir() else ", or give --force to replace it")
        raise InvalidInput(f"{target}: already exists; {cure}")
    with files.atomic(target) as partial:
        _pull(agent, artwork, source, info, partial, depth=0)
    return target


def _pull(agent: Agent, artwork: str, source: str, info: FileInfo, target: Path, depth: int) -> None:
    if depth > fixity.MAX_DEPTH:
        raise GuestError(f"{source} is more than {fixity.MAX_DEPTH} folders deep; pack it in the guest first")
    if info.kind == "other":
        raise GuestError(f"{source} is a device, pipe or socket; name a file or a folder")
    if info.kind == "folder":
        target.mkdir()
        for child in agent.list_files(source):
            if child.kind in ("file", "folder"):
                _pull(agent, artwork, f"{source}/{child.name}", child, target / confined(child.name), depth + 1)
            else:
                events.emit("warning", artwork, f"left out {source}/{child.name}, which is a link or a device")
        _set_date(target, info)
    else:
        pull_file(agent, source, info, target)


def pull_file(agent: Agent, source: str, info: FileInfo, target: Path) -> int:
    """Copy one file to a name that is free, and return its size."""
    room, size = shutil.disk_usage(target.parent).free // 2, 0
    with target.open("xb") as file:
        for data in agent.read(source):
            if size + len(data) > room:
                raise GuestError(f"{source} would take more than half of the free space here; free some")
            size += file.write(data)
    target.chmod(0o755 if info.mode & 0o100 and info.kind == "file" else 0o644)
    _set_date(target, info)
    return size


def screenshot(agent: Agent, target: Path) -> Path:
    """The screen as the guest itself has it, as a BMP or PNG file under a name that is free."""
    source: str = agent.ask(str, "screenshot")
    try:
        if (info := agent.stat(source)) is None or info.kind != "file" or info.size > MAX_PICTURE:
            raise GuestError("the agent took no picture that can be used; use `reconcile screen shot`")
        pull_file(agent, source, info, target)
    finally:
        agent.tell("delete", path=source)
    return target


def _set_date(target: Path, info: FileInfo) -> None:
    date = min(max(info.modified, 0), 2**33)
    os.utime(target, (date, date))


def confined(name: str) -> str:
    if name in ("", ".", "..") or "/" in name or "\0" in name:
        raise GuestError(f'"{name}" cannot be the name of a file here; pull to a name that does not exist yet')
    return name
