"""Programs on Linux: the process table from /proc, and how files are started."""

import os
import subprocess
import sys

from agentbox.dialect import attempt, text
from agentbox.unix import RUN_VARIABLE, UnixLauncher

MYPY = False
if MYPY:
    from typing import Any, Callable

KERNEL_THREAD = 0x00200000


def read(path):
    # type: (str) -> str
    source = open(path, "rb")
    try:
        return text(source.read())
    finally:
        source.close()


def describe(pid):
    # type: (str) -> dict[str, Any] | None
    head, _, tail = read("/proc/%s/stat" % pid).rpartition(")")
    fields = tail.split()
    if not fields or int(fields[6]) & KERNEL_THREAD or (fields[0] == "Z" and fields[17] == "1"):
        return None  # a zombie with several threads has only lost its first
    environment = "\0" + (attempt(read, "/proc/%s/environ" % pid) or "")
    return {
        "pid": int(pid),
        "parent": int(fields[1]),
        "session": int(fields[3]),
        "name": head.partition("(")[2],
        "argv": [argument[:1000] for argument in read("/proc/%s/cmdline" % pid).split("\0")[:-1][:50]],
        "run": environment.partition("\0%s=" % RUN_VARIABLE)[2].partition("\0")[0] or None,
    }


class LinuxLauncher(UnixLauncher):
    interpreters = {
        ".jar": ["java", "-jar"],
        ".pl": ["perl"],
        ".py": ["python3"],
        ".pyw": ["python3"],
        ".sh": ["sh"],
        ".tcl": ["wish"],
    }

    def do_processes(self):
        # type: () -> list[dict[str, Any]]
        found = [attempt(describe, pid) for pid in os.listdir("/proc") if pid.isdigit()]
        return [process for process in found if process]

    def session_variables(self):
        # type: () -> dict[str, str]
        lines = (attempt(read, "/etc/environment") or "").splitlines()
        pairs = [line.strip().split("=", 1) for line in lines if "=" in line and not line.startswith("#")]
        return dict([(name, value.strip("\"'")) for name, value in pairs])

    def spawn(self, argv, cwd, env, outputs):
        # type: (list[bytes], bytes | None, dict[bytes, bytes], list[int]) -> tuple[int, Callable[[], int]]
        options = {"cwd": cwd, "env": env, "stdout": outputs[0], "stderr": outputs[1]}  # type: dict[str, Any]
        if sys.version_info >= (3,):
            options["start_new_session"] = True
        else:
            options["preexec_fn"] = os.setsid
        nothing = open(os.devnull, "rb")
        try:
            process = subprocess.Popen(argv, stdin=nothing, close_fds=True, **options)
        finally:
            nothing.close()
        return process.pid, process.wait
