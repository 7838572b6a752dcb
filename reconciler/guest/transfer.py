"""Files and folders between the host and a guest, with their dates. What a guest names stays confined."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from reconciler import events, files, fixity
from reconciler.drive.kept import crc_of
from reconciler.errors import InvalidInput
from reconciler.guest.agent import CHUNK, Agent
from reconciler.guest.replies import FileInfo
from reconciler.guest.wire import GuestError, is_unicode

MAX_PICTURE = 256 * 1024 * 1024


def push(agent: Agent, source: Path, target: str) -> str:
    """Copy as `cp -r` would, and return where it went."""
    there = agent.stat(target.rstrip("/\\") + "/.") if source.name else None
    if there or target.endswith(("/", "\\")):
        target = f"{target.rstrip('/')}/{source.name}"
    for here, to in list(_pairs(source, target, depth=0)):  # so that any refusal comes before the first copy
        if here.is_dir():
            agent.tell("make_folder", path=to)
        else:
            _replace(agent, here, to)
    return target


def _pairs(source: Path, target: str, depth: int) -> Iterator[tuple[Path, str]]:
    if depth > fixity.MAX_DEPTH:
        raise InvalidInput(f"{source}: is more than {fixity.MAX_DEPTH} folders deep; does a link lead in a circle?")
    if not (source.is_file() or source.is_dir()):
        raise InvalidInput(f"{source}: is neither a file nor a folder; leave it out")
    if not is_unicode(target):
        raise InvalidInput(f"{source}: would get a name that is not UTF-8; push it in an archive, or rename a copy")
    yield source, target
    for child in sorted(source.iterdir()) if source.is_dir() else ():
        yield from _pairs(child, f"{target}/{child.name}", depth + 1)


def _replace(agent: Agent, source: Path, target: str) -> None:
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
            path = f"{source}/{child.name}"
            if child.kind not in ("file", "folder"):
                events.emit("warning", artwork, f"left out {path}, which is a link or a device, or cannot be read")
            elif "?" in child.name and not agent.stat(path):
                raise GuestError(f"{path} has a name that is not UTF-8; pack its folder in the guest, and pull that")
            else:
                _pull(agent, artwork, path, child, target / confined(child.name), depth + 1)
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
