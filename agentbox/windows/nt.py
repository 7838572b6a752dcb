"""The build for Windows 2000 (Python 2.7) and for XP and later (Python 3.4 and up)."""

import json
import os
import sys

from agentbox.core import Agent
from agentbox.launching import Commands
from agentbox.runs import Runs
from agentbox.snippets import Snippets
from agentbox.starting import Options, serve
from agentbox.windows.api import kernel32
from agentbox.windows.desktop import Desktop
from agentbox.windows.events import Events
from agentbox.windows.files import WindowsFiles
from agentbox.windows.hands import Hands
from agentbox.windows.inventory import Inventory
from agentbox.windows.lanes import serve_lanes
from agentbox.windows.processes import Processes
from agentbox.windows.programs import WindowsLauncher
from agentbox.windows.registry import Registry, session_variables
from agentbox.windows.system import System, stir


def main():
    # type: () -> None
    options = Options(sys.argv[1:], r"C:\reconcile\state")
    launcher, state = WindowsLauncher(session_variables), os.path.abspath(options.state)
    runs = Runs(json, launcher, state)
    toolboxes = [WindowsFiles(), Snippets(), runs, Desktop(runs), Hands(), System(), Inventory()]
    agent = Agent(json, toolboxes + [Commands(launcher, state), Processes(), Registry(), Events()], stir)
    # Python 2 would let launched programs inherit the port, and keep it from the next agent.
    serve(agent, options, serve_lanes, lambda listener: kernel32.SetHandleInformation(listener.fileno(), 1, 0))
