"""Files in the guest. Contents cross the wire as base64, one chunk a call, so any size fits."""

import binascii
import os
import shutil
import stat

MYPY = False
if MYPY:
    from typing import Any

CHUNK = 65536


def make_parent(path):
    # type: (str) -> None
    parent = os.path.dirname(path)
    if parent and not os.path.isdir(parent):
        os.makedirs(parent)


def is_folder(path):
    # type: (str) -> bool
    return os.path.isdir(path) and not os.path.islink(path)


class Files:
    def do_stat(self, path):
        # type: (str) -> dict[str, Any] | None
        try:
            info = os.lstat(path)
        except OSError:
            return None
        kinds = {stat.S_IFREG: "file", stat.S_IFDIR: "folder", stat.S_IFLNK: "link"}
        return {
            "name": os.path.basename(path),
            "kind": kinds.get(stat.S_IFMT(info.st_mode), "other"),
            "size": info.st_size,
            "modified": int(info.st_mtime),
            "mode": stat.S_IMODE(info.st_mode),
        }

    def do_list_files(self, path, offset=0, count=1000):
        # type: (str, int, int) -> list[dict[str, Any]]
        names = os.listdir(path)
        names.sort()
        found = [self.do_stat(os.path.join(path, name)) for name in names[offset : offset + count]]
        return [entry for entry in found if entry]

    def do_read_file(self, path, offset, size):
        # type: (str, int, int) -> str
        source = open(path, "rb")
        try:
            source.seek(offset)
            return binascii.b2a_base64(source.read(size)).decode("ascii").strip()
        finally:
            source.close()

    def do_checksum(self, path, size):
        # type: (str, int) -> int
        """The CRC-32 of a file's first `size` bytes."""
        source = open(path, "rb")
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
        make_parent(path)
        target = open(path, (append and "ab") or "wb")
        try:
            target.write(binascii.a2b_base64(data.encode("ascii")))
        finally:
            target.close()

    def do_set_attributes(self, path, modified, mode):
        # type: (str, int, int) -> None
        os.utime(path, (modified, modified))
        os.chmod(path, mode)

    def do_make_folder(self, path):
        # type: (str) -> None
        if not os.path.isdir(path):
            os.makedirs(path)

    def do_move(self, source, target):
        # type: (str, str) -> None
        if os.name != "posix" and os.path.isfile(target):
            os.remove(target)
        os.rename(source, target)

    def do_delete(self, path):
        # type: (str) -> None
        if is_folder(path):
            shutil.rmtree(path)
        elif self.do_stat(path):
            os.remove(path)

    def do_copy(self, source, target):
        # type: (str, str) -> None
        """Copy a file, or a folder's contents, with dates. The copy is writable even if read from a CD."""
        make_parent(target)
        if os.path.islink(source):
            self.do_delete(target)
            os.symlink(os.readlink(source), target)
            return
        info = os.stat(source)
        if stat.S_ISDIR(info.st_mode):
            self.do_make_folder(target)
            for name in os.listdir(source):
                self.do_copy(os.path.join(source, name), os.path.join(target, name))
        else:
            shutil.copyfile(source, target)
            os.chmod(target, stat.S_IMODE(info.st_mode) | stat.S_IWUSR)
        os.utime(target, (info.st_mtime, info.st_mtime))
