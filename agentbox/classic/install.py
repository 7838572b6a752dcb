"""The installation CD's program, which has the agent start with the Finder."""

import os
import sys

import MacOS

from agentbox.classic.files import existing
from agentbox.classic.paths import to_mac
from agentbox.classic.system import special_folder
from agentbox.dialect import raw, read_end, write
from agentbox.listening import say


def main():
    # type: () -> None
    agent = read_end(existing(to_mac("/AGENT/AGENT.PY")), 1 << 24)
    target = os.path.join(special_folder("strt"), "reconcile agent")
    # A startup item has no command line.
    write(target, raw("import sys; sys.argv[1:] = ['--tcp', %r]\n" % sys.argv[1]) + agent)
    MacOS.SetCreatorAndType(target, "Pyth", "TEXT")
    say("The agent is installed, and starts with the Finder from now on.")
