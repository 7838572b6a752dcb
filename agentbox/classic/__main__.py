"""The Mac OS 9 build."""

import os
import sys

from agentbox import minijson
from agentbox.classic.files import ClassicFiles
from agentbox.classic.lifecycle import Lifecycle
from agentbox.classic.programs import Runs, Table
from agentbox.classic.system import System, special_folder
from agentbox.classic.turns import Turns
from agentbox.core import Agent
from agentbox.dialect import make_folder
from agentbox.listening import Port
from agentbox.snippets import Snippets
from agentbox.starting import Options


def main():
    # type: () -> None
    options = Options(sys.argv[1:], os.path.join(special_folder("pref"), "reconcile"))
    make_folder(options.state)
    lifecycle, system = Lifecycle(os.path.join(options.state, "log")), System()
    table = Table(lifecycle)
    runs = Runs(table, os.path.join(options.state, "supervised"))
    agent = Agent(minijson, [ClassicFiles(), Snippets(), lifecycle, table, runs, system])
    turns = Turns(agent, (options.tcp and Port(options.tcp)) or None, [runs.tend, system.tend])
    turns.do_set_polling(options.poll)
    agent.add(turns)
    turns.serve()
