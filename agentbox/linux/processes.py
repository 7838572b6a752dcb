"""The process table, read from /proc."""

import os

MYPY = False
if MYPY:
    from typing import Any

RUN_VARIABLE = "RECONCILE_RUN"
KERNEL_THREAD = 0x00200000


def read(pid, name):
    # type: (str, str) -> str
    with open("/proc/%s/%s" % (pid, name), "rb") as source:
        return source.read().decode("utf-8", "replace")


def list_processes():
    # type: () -> list[dict[str, Any]]
    """Every live program, with the run that it inherited from its ancestors, if any."""
    found = []
    for pid in filter(str.isdigit, os.listdir("/proc")):
        try:
            head, _, tail = read(pid, "stat").rpartition(")")
            state, parent, _, session, _, _, flags = tail.split()[:7]
            if state == "Z" or int(flags) & KERNEL_THREAD:
                continue
            argv = read(pid, "cmdline").split("\0")[:-1]
            run = ("\0" + read(pid, "environ")).partition("\0%s=" % RUN_VARIABLE)[2].partition("\0")[0]
        except OSError:  # it ended while we looked
            continue
        found.append(
            {
                "pid": int(pid),
                "parent": int(parent),
                "session": int(session),
                "name": head.partition("(")[2],
                "argv": [argument[:1000] for argument in argv[:50]],
                "run": run or None,
            }
        )
    return found
