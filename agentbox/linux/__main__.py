"""The Linux build."""

import json
import os
import sys

from agentbox.core import Agent
from agentbox.files import Files
from agentbox.launching import Commands
from agentbox.linux.desktop import Desktop
from agentbox.linux.inventory import Inventory
from agentbox.linux.lanes import serve_lanes
from agentbox.linux.processes import LinuxLauncher
from agentbox.linux.system import System, stir
from agentbox.runs import Runs
from agentbox.snippets import Snippets
from agentbox.starting import Options, serve


def make_agent(state):
    # type: (str) -> Agent
    launcher = LinuxLauncher()
    # What the agent runs for itself writes to memory, and so works on a full disk too.
    own = Commands(launcher, (os.access("/dev/shm", os.W_OK) and "/dev/shm") or state)
    programs = [launcher, Runs(json, launcher, state), Commands(launcher, state)]  # type: list[object]
    return Agent(json, programs + [Files(), Snippets(), System(own), Desktop(own, state), Inventory()], stir)


def main():
    # type: () -> None
    options = Options(sys.argv[1:], (os.getuid() and os.path.expanduser("~/.agentbox")) or "/var/lib/agentbox")
    serve(make_agent(os.path.abspath(options.state)), options, serve_lanes)


if __name__ == "__main__":
    main()
