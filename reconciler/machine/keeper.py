"""The parent of a private libvirt daemon and of every QEMU that it starts. Run as a script.

libvirt waits for a killed QEMU to be reaped. Where process 1 is slow to do that, as in many
containers, each power-off would take seconds. This reaps at once, and ends with its last child.
"""

import contextlib
import ctypes
import os
import sys

PR_SET_CHILD_SUBREAPER = 36


def main(argv: list[str]) -> None:
    if os.fork():  # let the command that started us go on, and end, without us
        return
    ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0)
    os.posix_spawn(argv[0], argv, os.environ)
    with contextlib.suppress(ChildProcessError):
        while True:
            os.wait()


if __name__ == "__main__":
    main(sys.argv[1:])
