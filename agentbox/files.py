"""Files in the guest. Contents cross the wire as base64, one chunk a call, so any size fits."""

import binascii
import errno
import os
import shutil
import stat
import sys

from agentbox.core import new_id
from agentbox.dialect import EMPTY, REPLACEMENT, attempt, in_order, lstat, make_folder, raw, text, write

MYPY = False
if MYPY:
    from typing import Any, Callable

CHUNK = 65536
MAX_READ = 2 * 1024 * 1024
KINDS = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
UNREADABLE = {"kind": "other", "size": 0, "modified": 0, "mode": 0}


def make_parent(path):
    # type: (Any) -> None
    if os.path.dirname(path):
        make_folder(os.path.dirname(path))


def has_label(path, label):
    # type: (Any, str) -> bool
    """Whether the first line of the file is `label`."""
    try:
        source = open(path, "rb")
        try:
            return text(source.readline(1024)).strip() == label
        finally:
            source.close()
    except EnvironmentError:
        return False


def names_in(folder, ignored=()):
    # type: (Any, tuple[str, ...]) -> list[str]
    """The first hundred things in a folder, but for those whose names start as one of `ignored` does, in any case."""
    names = [text(name) for name in attempt(os.listdir, folder) or ()]
    return in_order([name for name in names if not [1 for start in ignored if name.lower().startswith(start)]])[:100]


def copy_link(source, target):
    # type: (Any, Any) -> None
    os.symlink(os.readlink(source), target)


def spare_the_end_of_a_link(source, target):
    # type: (Any, Any) -> None
    if os.path.islink(source) and not os.path.islink(target) and os.path.realpath(source) == os.path.realpath(target):
        raise ValueError("%s is only a link to %s, and would take its place" % (text(source), text(target)))


class Files:
    """As Unix has them. Other systems replace the methods that have no `do_`."""

    def native(self, path):
        # type: (str) -> Any
        """A path on the wire, as this system takes it. Bytes mean the same in every locale."""
        if not hasattr(path, "encode"):
            raise TypeError("a path is text")
        return raw(path)

    def name_of(self, path):
        # type: (Any) -> str
        name = os.path.basename(path)
        if raw(text(name)) == name:
            return text(name)
        return text(name).replace(REPLACEMENT, "?")

    def join(self, folder, name):
        # type: (Any, Any) -> Any
        return os.path.join(folder, name)

    def replace(self, source, target):
        # type: (Any, Any) -> None
        try:
            os.rename(source, target)
        except OSError:
            if getattr(sys.exc_info()[1], "errno", None) != errno.EXDEV:
                raise
            self.copy(source, target)
            self.remove(source)

    def put(self, copy, source, target):
        # type: (Callable[[Any, Any], None], Any, Any) -> None
        """What is at `target` stays until the copy is whole."""
        there = attempt(lstat, target)
        if not there:
            copy(source, target)
            return
        if stat.S_IFMT(there.st_mode) not in KINDS:
            raise ValueError("%s is a device or a pipe, and a copy would take its place" % text(target))
        partial = self.join(os.path.dirname(target), (isinstance(target, type(EMPTY)) and raw(new_id())) or new_id())
        try:
            copy(source, partial)
            self.replace(partial, target)
        finally:
            attempt(self.remove, partial)

    def remove(self, path):
        # type: (Any) -> None
        if os.path.isdir(path) and not os.path.islink(path):
            for name in os.listdir(path):
                self.remove(self.join(path, name))
            os.rmdir(path)
        elif attempt(lstat, path):
            os.remove(path)

    def copy_file(self, source, target):
        # type: (Any, Any) -> None
        shutil.copyfile(source, target)
        os.chmod(target, stat.S_IMODE(os.stat(source).st_mode) | stat.S_IWUSR)

    def set_date(self, path, modified):
        # type: (Any, float) -> None
        os.utime(path, (modified, modified))

    def set_mode(self, path, mode):
        # type: (Any, int) -> None
        os.chmod(path, mode)

    def describe(self, path):
        # type: (Any) -> dict[str, Any] | None
        info = attempt(lstat, path)
        if not info:
            return None
        return {
            "name": self.name_of(path),
            "kind": KINDS.get(stat.S_IFMT(info.st_mode), "other"),
            "size": info.st_size,
            "modified": int(info.st_mtime),
            "mode": stat.S_IMODE(info.st_mode),
        }

    def copy(self, source, target):
        # type: (Any, Any) -> None
        if os.path.islink(source):
            spare_the_end_of_a_link(source, target)
            self.put(copy_link, source, target)
            return
        if os.path.isdir(source):
            names = os.listdir(source)
            make_folder(target)
            for name in names:
                self.copy(self.join(source, name), self.join(target, name))
        else:
            self.put(self.copy_file, source, target)
        self.set_date(target, os.stat(source).st_mtime)

    def do_stat(self, path):
        # type: (str) -> dict[str, Any] | None
        """With `/.` at its end, a path is only ever a folder, on every system."""
        native = self.native(path)
        if path.endswith("/.") and not os.path.isdir(native):
            return None
        return self.describe(native)

    def do_list_files(self, path, offset=0, count=1000):
        # type: (str, int, int) -> list[dict[str, Any]]
        folder = self.native(path)
        names = in_order(os.listdir(folder))[offset : offset + count]
        paths = [self.join(folder, name) for name in names]
        return [self.describe(each) or dict(UNREADABLE, name=self.name_of(each)) for each in paths]

    def do_read_file(self, path, offset, size):
        # type: (str, int, int) -> str
        if not 0 <= size <= MAX_READ:
            raise ValueError("one read is of 0 to %d bytes" % MAX_READ)
        source = open(self.native(path), "rb")
        try:
            if offset:
                source.seek(offset)
            return text(binascii.b2a_base64(source.read(size)).strip())
        finally:
            source.close()

    def do_checksum(self, path, size):
        # type: (str, int) -> int
        """The CRC-32 of a file's first `size` bytes."""
        source = open(self.native(path), "rb")
        try:
            crc = 0
            data = source.read(min(size, CHUNK))
            while data:
                crc = binascii.crc32(data, crc)
                size = size - len(data)
                data = source.read(min(size, CHUNK))
            return int(crc % 2**32)
        finally:
            source.close()

    def do_write_file(self, path, data, append=False):
        # type: (str, str, bool) -> None
        contents = binascii.a2b_base64(raw(data))
        make_parent(self.native(path))
        write(self.native(path), contents, (append and "ab") or "wb")

    def do_set_attributes(self, path, modified, mode):
        # type: (str, int, int) -> None
        self.set_date(self.native(path), modified)
        self.set_mode(self.native(path), mode)

    def do_make_folder(self, path):
        # type: (str) -> None
        make_folder(self.native(path))

    def do_move(self, source, target):
        # type: (str, str) -> None
        spare_the_end_of_a_link(self.native(source), self.native(target))
        self.replace(self.native(source), self.native(target))

    def do_delete(self, path):
        # type: (str) -> None
        self.remove(self.native(path))

    def do_copy(self, source, target):
        # type: (str, str) -> None
        """Copy a file, or a folder's contents, with dates. The copy is writable even if read from a CD."""
        make_parent(self.native(target))
        self.copy(self.native(source), self.native(target))
