"""Runs reconcile, and kills it just before its n-th change to a file. Usage: python -P killed.py N ARGUMENT..."""

import os
import signal
import sys

from reconciler import cli

left = int(sys.argv.pop(1))


def count(event, arguments):
    global left
    is_a_journal_line = event == "open" and str(arguments[0]).endswith(".jsonl") and arguments[2] & os.O_APPEND
    is_a_removal = event in ("os.remove", "shutil.rmtree") and os.path.lexists(arguments[0])
    if (is_a_journal_line or is_a_removal or event in ("os.rename", "os.link")) and not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(count)
cli.main()
