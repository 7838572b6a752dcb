"""Which libraries a program lacks. Windows itself says only that there is one."""

import os
import struct

from agentbox.dialect import text

MYPY = False
if MYPY:
    from typing import Any

I386, PE32_PLUS = 0x14C, 0x20B


def unpack_at(source, offset, layout):
    # type: (Any, int, str) -> tuple[Any, ...]
    source.seek(offset)
    return struct.unpack(layout, source.read(struct.calcsize(layout)))


def imports_of(path):
    # type: (str) -> tuple[int, list[str]]
    """A PE file's processor, and the libraries that it cannot start without. Nothing for any other file."""
    try:
        source = open(path, "rb")
        try:
            return read_imports(source)
        finally:
            source.close()
    except (EnvironmentError, struct.error, IndexError):
        return 0, []


def read_imports(source):
    # type: (Any) -> tuple[int, list[str]]
    header = unpack_at(source, 0x3C, "<I")[0]
    signature, machine, count, optional_size, magic = unpack_at(source, header, "<IHH12xH2xH")
    if signature != 0x4550:
        return 0, []
    sections = [unpack_at(source, header + 24 + optional_size + 40 * index, "<12xIII") for index in range(count)]

    def place(address):
        # type: (int) -> Any
        return [address - start + offset for start, size, offset in sections if 0 <= address - start < size][0]  # noqa: RUF015

    table = place(unpack_at(source, header + 24 + 104 + 16 * (magic == PE32_PLUS), "<I")[0])
    names = []  # type: list[str]
    while len(names) < 1000:
        name = unpack_at(source, table + 20 * len(names), "<12xI")[0]
        if not name:
            break
        source.seek(place(name))
        names.append(text(source.read(256), "latin-1").split("\0")[0])
    return machine, names


def missing_libraries(program, folders, windows):
    # type: (str, list[str], str) -> list[str]
    """Of the program, and of the libraries beside it. `folders` are searched, as are the system's in `windows`."""
    machine, pending = imports_of(program)
    home, system = os.path.dirname(program), "System32"
    if machine == I386 and os.path.isdir(os.path.join(windows, "SysWOW64")):
        system = "SysWOW64"
    folders = folders + [windows, os.path.join(windows, system), os.path.join(windows, "System")]
    seen, missing = {}, []
    while pending:
        name = pending.pop(0)
        if name.lower() in seen or name.lower().startswith("api-ms-"):  # these are aliases, and no files
            continue
        seen[name.lower()] = True
        if os.path.isfile(os.path.join(home, name)):
            pending += imports_of(os.path.join(home, name))[1]
        elif not [folder for folder in folders if os.path.isfile(os.path.join(folder, name))]:
            missing.append(name)
    return missing
