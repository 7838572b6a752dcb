"""Knowing a program's descendants: by a job where Windows gives one, and else by watching who starts whom."""

import ctypes

from agentbox.dialect import attempt, holding, threading
from agentbox.windows import api, processes
from agentbox.windows.api import DWORD, POINTER, kernel32

MYPY = False
if MYPY:
    from typing import Any

MEMBERS = api.structure(("assigned", DWORD), ("listed", DWORD), ("pids", POINTER * 2048))
JOB_MEMBERS, JOB_TERMINATE, SAME_ACCESS = 3, 0x8, 2


class Family:
    """Misses a grandchild whose parent came and went between two looks."""

    def __init__(self, pid, strangers):
        # type: (int, list[int]) -> None
        self.strangers = strangers
        self.lock = threading.Lock()
        self.handles = {}  # type: dict[int, int]
        self.adopt(pid)

    def adopt(self, pid):
        # type: (int) -> None
        # While a handle is open, Windows gives the number to no other process.
        self.handles[pid] = kernel32.OpenProcess(processes.QUERY, 0, pid)

    def members(self):
        # type: () -> Any
        return holding(self.lock, self.look)

    def look(self):
        # type: () -> list[dict[str, Any]]
        alive, known = [each for each in processes.table() if each["pid"] not in self.strangers], -1
        while known != len(self.handles):
            known = len(self.handles)
            for each in alive:
                if each["parent"] in self.handles and each["pid"] not in self.handles:
                    self.adopt(each["pid"])
        return [each for each in alive if each["pid"] in self.handles]

    def kill(self):
        # type: () -> None
        for each in self.members():
            attempt(processes.terminate, each["pid"])

    def close(self):
        # type: () -> None
        for handle in self.handles.values():
            kernel32.CloseHandle(handle)


class Job:
    def __init__(self, handle):
        # type: (int) -> None
        self.handle = handle

    def members(self):
        # type: () -> list[dict[str, Any]]
        found = MEMBERS()
        api.must(kernel32.QueryInformationJobObject(self.handle, JOB_MEMBERS, found, ctypes.sizeof(found), None), "job")
        pids = found.pids[: found.listed]
        # A console's host is Windows's own, and can outlive the program.
        return [each for each in processes.table() if each["pid"] in pids and each["name"].lower() != "conhost.exe"]

    def kill(self):
        # type: () -> None
        kernel32.TerminateJobObject(self.handle, processes.KILLED)

    def close(self):
        # type: () -> None
        kernel32.CloseHandle(self.handle)


def job_for(run, process):
    # type: (str, int) -> Job | None
    """Nothing on Windows 98; nor before Windows 8, if the agent is in a job that it cannot leave."""
    handle = api.Strings.wide and kernel32.CreateJobObject(None, "reconcile-" + run)
    if not handle:
        return None
    if not kernel32.AssignProcessToJobObject(handle, process):
        kernel32.CloseHandle(handle)
        return None
    # A job loses its name with its last handle. With one in the program, the next agent can still find it.
    kernel32.DuplicateHandle(kernel32.GetCurrentProcess(), handle, process, ctypes.byref(POINTER()), 0, 0, SAME_ACCESS)
    return Job(handle)


def kill_job(run):
    # type: (str) -> None
    handle = api.Strings.wide and kernel32.OpenJobObject(JOB_TERMINATE, 0, "reconcile-" + run)
    if handle:
        Job(handle).kill()
        Job(handle).close()
