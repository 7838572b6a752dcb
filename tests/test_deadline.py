import os
import signal
import subprocess
import sys
import threading

import pytest

from reconciler.deadline import pause, within

STOPPED_MEANWHILE = """
import os, signal, time
from reconciler.deadline import within
within(5, lambda: [time.sleep(0.1), os.kill(os.getpid(), signal.SIGSTOP), time.sleep(0.1)])
"""


def test_a_call_that_does_not_end_is_given_up():
    with pytest.raises(TimeoutError):
        within(0.01, (never := threading.Event()).wait)
    never.set()


@pytest.mark.full
def test_a_call_is_not_blamed_for_the_time_in_which_we_were_stopped():
    with subprocess.Popen([sys.executable, "-c", STOPPED_MEANWHILE]) as process:
        os.waitpid(process.pid, os.WUNTRACED)
        pause(5)
        process.send_signal(signal.SIGCONT)
    assert process.returncode == 0
