"""Runs reconcile, and kills it just before its n-th change to a file. Usage: python -P killed.py N ARGUMENT...

The removal of a folder counts twice: as it begins, and when it has lost its first file.
"""

import os
import signal
import sys

from reconciler import cli

left, gone_from_the_folder = int(sys.argv.pop(1)), 0


def count(event, arguments):
    global left, gone_from_the_folder
    is_a_journal_line = event == "open" and str(arguments[0]).endswith(".jsonl") and arguments[2] & os.O_APPEND
    if event == "os.remove" and arguments[1] != -1:  # by a folder's descriptor, as only `rmtree` does
        is_a_removal = (gone_from_the_folder := gone_from_the_folder + 1) == 2
    elif is_a_removal := event in ("os.remove", "shutil.rmtree") and os.path.lexists(arguments[0]):
        gone_from_the_folder = 0
    if (is_a_journal_line or is_a_removal or event in ("os.rename", "os.link")) and not (left := left - 1):
        os.kill(os.getpid(), signal.SIGKILL)


sys.addaudithook(count)
cli.main()
