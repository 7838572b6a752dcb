"""The Mac OS X build."""

import os
import sys

from agentbox import minijson
from agentbox.core import Agent
from agentbox.files import Files
from agentbox.launching import Commands
from agentbox.macosx.desktop import Desktop
from agentbox.macosx.inventory import Inventory
from agentbox.macosx.processes import MacLauncher
from agentbox.macosx.system import System, stir
from agentbox.runs import Runs
from agentbox.snippets import Snippets
from agentbox.starting import Options, serve

MYPY = False
if MYPY:
    from typing import Any


class MacFiles(Files):
    def __init__(self, commands):
        # type: (Commands) -> None
        self.commands = commands

    def copy_file(self, source, target):
        # type: (Any, Any) -> None
        """With its resource fork and its type."""
        self.commands.output_of("ditto", "--rsrc", os.path.abspath(source), os.path.abspath(target))
        os.chmod(target, os.stat(target).st_mode | int("200", 8))


def main():
    # type: () -> None
    options = Options(sys.argv[1:], os.path.expanduser("~/Library/Application Support/reconcile"))
    launcher, state = MacLauncher(), os.path.abspath(options.state)
    commands, runs = Commands(launcher, state), Runs(minijson, launcher, state)
    toolboxes = [MacFiles(commands), Snippets(), launcher, runs, commands]
    serve(Agent(minijson, toolboxes + [System(commands), Desktop(commands, runs), Inventory(commands)], stir), options)
