"""The process table."""

import ctypes
import os

from agentbox.windows import api
from agentbox.windows.api import DWORD, POINTER, WORD, kernel32, shell32

MYPY = False
if MYPY:
    from typing import Any

TERMINATE, READ_MEMORY, QUERY = 0x1, 0x10, 0x400
KILLED = 137
WIDTH = ctypes.sizeof(POINTER)
COUNTED_STRING = api.structure(("size", WORD), ("room", WORD), ("address", POINTER))
ntdll = api.Library("ntdll")


def table():
    # type: () -> list[dict[str, Any]]
    """Without command lines, which are slow to get."""
    entry = api.structure(
        ("size", DWORD),
        ("usage", DWORD),
        ("pid", DWORD),
        ("heap", POINTER),
        ("module", DWORD),
        ("threads", DWORD),
        ("parent", DWORD),
        ("priority_and_flags", DWORD * 2),
        ("file", api.letter() * 260),
    )()
    entry.size, found = ctypes.sizeof(entry), []
    snapshot = api.must(kernel32.CreateToolhelp32Snapshot(2, 0), "the process table")
    more = kernel32.Process32First(snapshot, entry)
    while more:
        name = os.path.basename(api.read(entry.file))
        if entry.pid and entry.threads:
            found.append({"pid": entry.pid, "parent": entry.parent, "name": name, "argv": [name]})
        more = kernel32.Process32Next(snapshot, entry)
    kernel32.CloseHandle(snapshot)
    return found


def with_arguments(process):
    # type: (dict[str, Any]) -> dict[str, Any]
    """Where its memory can be read; else its name stands for them."""
    handle = api.Strings.wide and kernel32.OpenProcess(QUERY | READ_MEMORY, 0, process["pid"])
    if handle:
        try:
            line = command_line(handle)
        finally:
            kernel32.CloseHandle(handle)
        if line:
            process["argv"] = [argument[:1000] for argument in split(line)[:50]]
    return process


def command_line(handle):
    # type: (int) -> str
    """From the process's environment block, whose layout has been the same since NT 4."""

    def fetch(address, into):
        # type: (int, Any) -> Any
        kernel32.ReadProcessMemory(handle, address, ctypes.byref(into), ctypes.sizeof(into), None)
        return into

    basics = (POINTER * 6)()
    ntdll.NtQueryInformationProcess(handle, 0, basics, ctypes.sizeof(basics), None)
    parameters = basics[1] and fetch(basics[1] + 4 * WIDTH, POINTER()).value
    if not parameters:
        return ""
    line = fetch(parameters + 16 + 12 * WIDTH, COUNTED_STRING())
    return api.read(fetch(line.address or 0, api.room(line.size // 2)))


def split(line):
    # type: (str) -> list[str]
    function, count = shell32.find("CommandLineToArgv"), ctypes.c_int()
    function.restype = ctypes.POINTER(ctypes.c_wchar_p)
    words = function(line, ctypes.byref(count))
    try:
        return [words[index] for index in range(count.value)]
    finally:
        kernel32.LocalFree(words)


def terminate(pid):
    # type: (int) -> None
    handle = api.must(kernel32.OpenProcess(TERMINATE, 0, pid), "process %d" % pid)
    try:
        api.must(kernel32.TerminateProcess(handle, KILLED), "process %d" % pid)
    finally:
        kernel32.CloseHandle(handle)


class Processes:
    def do_processes(self):
        # type: () -> list[dict[str, Any]]
        return [with_arguments(process) for process in table()]

    def do_kill(self, pid):
        # type: (int) -> None
        if not 4 < int(pid) < 2**32 or pid == os.getpid():
            raise ValueError("%d is not the process id of a program that may be ended" % pid)
        terminate(pid)
