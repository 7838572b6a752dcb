"""The build for Windows 98 SE (Python 2.5). It has no shell, process control, registry or event log."""

import os
import sys

from agentbox import minijson
from agentbox.core import Agent
from agentbox.runs import Runs
from agentbox.snippets import Snippets
from agentbox.starting import Options, serve
from agentbox.windows import api
from agentbox.windows.desktop import Desktop
from agentbox.windows.files import WindowsFiles
from agentbox.windows.hands import Hands
from agentbox.windows.inventory import Inventory
from agentbox.windows.programs import WindowsLauncher
from agentbox.windows.system import System, stir


def main():
    # type: () -> None
    api.Strings.wide = False
    options = Options(sys.argv[1:], r"C:\reconcile\state")
    runs = Runs(minijson, WindowsLauncher(), os.path.abspath(options.state))
    toolboxes = [WindowsFiles(), Snippets(), runs, Desktop(runs), Hands(), System(), Inventory()]
    serve(Agent(minijson, toolboxes, stir), options)
