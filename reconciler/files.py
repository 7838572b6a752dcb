"""Writing files so that a crash or a full disk leaves the old one or the new one, never a part."""

import fcntl
import os
import secrets
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

PARTIAL = ".partial-"


@contextmanager
def atomic(target: Path, *, over: bool = False) -> Iterator[Path]:
    """Yield a temporary name for a file or folder, which becomes `target` if all goes well.

    A folder that is there is replaced only with `over`.
    """
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(PARTIAL + secrets.token_hex(6))
    spent = partial.with_name(f"{partial.name}-spent")
    try:
        yield partial
        _flush(partial)
        if over and target.is_dir():  # a folder cannot be renamed over another
            target.rename(spent)
        partial.replace(target)
        _fsync(target.parent)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(target)
        raise
    finally:
        remove(partial)
        if target.exists():
            remove(spent)
        elif spent.exists():  # the new folder never took its place
            spent.rename(target)


def replace(target: Path, data: bytes) -> None:
    """Rewrite a user's own file. It keeps its mode, and any link that leads to it."""
    with atomic(real := target.resolve()) as partial:
        partial.write_bytes(data)
        if real.exists():
            shutil.copymode(real, partial)


def write_text(target: Path, text: str) -> None:
    with atomic(target) as partial:
        partial.write_text(text, encoding="utf-8")


def pieces_of(path: Path) -> Iterator[bytes]:
    """A file's bytes, a megabyte at a time."""
    with path.open("rb") as file:
        while piece := file.read(1 << 20):
            yield piece


def link_or_copy(source: Path, target: Path) -> None:
    """Give a file that is never written to a second name; across file systems, a second copy."""
    with atomic(target) as partial:
        try:
            partial.hardlink_to(source)
        except OSError:
            shutil.copy2(source, partial)


def set_aside(path: Path) -> Path:
    """Rename what is in the way but may hold someone's work, and return its new name."""
    return path.rename(path.with_name(f"{path.name}-set-aside-{secrets.token_hex(2)}"))


def remove(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)


def disk_usage(path: Path) -> int:
    """The bytes that a file or a folder takes up, holes left out."""
    return sum(each.lstat().st_blocks * 512 for each in (path, *path.rglob("*")))


@contextmanager
def locked(path: Path, *, shared: bool = False, wait: Callable[[], Iterator[None]] | None = None) -> Iterator[int]:
    """Hold a kernel lock, which dies with its holder. While it is taken, try again at each turn of `wait`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    mode = fcntl.LOCK_SH if shared else fcntl.LOCK_EX
    with path.open("a") as file:
        if wait is None:
            fcntl.flock(file, mode)
        elif not try_lock(file.fileno(), mode) and not any(try_lock(file.fileno(), mode) for _ in wait()):
            raise TimeoutError(f"{path} is still locked by another process")
        yield file.fileno()


def try_lock(descriptor: int, mode: int = fcntl.LOCK_EX) -> bool:
    try:
        fcntl.flock(descriptor, mode | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def flush_the_disk_of(folder: Path) -> None:
    import ctypes  # Python has no syncfs of its own

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        if ctypes.CDLL(None, use_errno=True).syncfs(descriptor):
            raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()), str(folder))
    finally:
        os.close(descriptor)


def _flush(path: Path) -> None:
    for each in (path, *path.rglob("*")):
        if not each.is_symlink():
            _fsync(each)


def _fsync(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
