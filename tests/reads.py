"""Finding the reads that go round the probes."""

import builtins
import io
import os
import socket
import subprocess
import sys
import traceback
from pathlib import Path

import pytest

from reconciler import probes
from reconciler.engine.survey import survey
from reconciler.machine import qcow
from reconciler.workbench import reports

TRAPPED = [
    *((os, name) for name in ("stat", "lstat", "access", "open", "listdir", "scandir", "readlink")),
    *((builtins, "open"), (io, "open"), (socket.socket, "connect"), (subprocess, "Popen")),
]
ONLY_FOR_SPEED = {("fixity.py", "_recall"), ("fixity.py", "tree"), ("files.py", "write_text")}
"""The cache of digests, which changes no answer."""


def unrecorded_reads(studio, manifest):
    """What loading, resolving, observing and reporting read, and no recorded question stands for."""
    session, reads = studio.session, []

    def look():
        for want in session.load([manifest]):
            reports.of_survey(context := session.context(want.name), survey(context, want))

    def trap(original):
        def trapped(*arguments, **options):
            reads.append((arguments or [None], list(traceback.walk_stack(sys._getframe(1)))))
            return original(*arguments, **options)

        return trapped

    look()  # imports what it needs, and connects to libvirt
    qcow._listed.cache_clear()  # as if the guest had written to its disk meanwhile, which it may do at any time
    with pytest.MonkeyPatch.context() as patch, probes.recording() as recording:
        for owner, name in TRAPPED:
            patch.setattr(owner, name, trap(getattr(owner, name)))
        look()
    files = {Path(each[1]) for each in recording.answers if each[0] in ("stamp", "snapshot_table")}
    trees = {Path(sys.prefix)} | {Path(each[1]) for each in recording.answers if each[0] == "tree_stamp"}
    found = set()
    for arguments, stack in reads:
        ours = [(frame, line) for frame, line in stack if "/reconciler/" in frame.f_code.co_filename]
        callers = {(Path(frame.f_code.co_filename).name, frame.f_code.co_name) for frame, _ in ours}
        target = arguments[0][-1] if isinstance(arguments[0], list) else arguments[0]  # a program's last argument
        path = Path(target).absolute() if isinstance(target, str | Path) else None
        if (
            not ours
            or isinstance(target, int)  # a program's pipe, or a descriptor that was judged when it was opened
            or ("probes.py", "recorded") in callers
            or path in files
            or trees & {path, *getattr(path, "parents", ())}
        ):
            continue
        if callers & ONLY_FOR_SPEED and (path is None or path.is_relative_to(session.home.cache / "digests")):
            continue
        found.add(f"{ours[0][0].f_code.co_filename}:{ours[0][1]} reads {target}")
    return sorted(found)
