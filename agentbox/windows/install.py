"""The installation CD's program: `python INSTALL.PY HOST:PORT` has the agent beside it start at each logon."""

import os
import sys

from agentbox.dialect import describe_error, make_folder, read_end, text, write
from agentbox.launching import Commands
from agentbox.listening import say
from agentbox.starting import address_of
from agentbox.windows import accounts, api, commandline
from agentbox.windows.programs import WindowsLauncher
from agentbox.windows.registry import Registry

FOLDER = r"C:\reconcile"
RUN_KEY = r"HKLM\SOFTWARE\Microsoft\Windows\CurrentVersion\Run"
NAME = "reconcile-agent"

# A task made without XML is ended after three days, and runs the work at a low priority.
TASK = """<?xml version="1.0"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers><LogonTrigger><Enabled>true</Enabled></LogonTrigger></Triggers>
  <Principals>
    <Principal id="User"><LogonType>InteractiveToken</LogonType><RunLevel>HighestAvailable</RunLevel></Principal>
  </Principals>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <ExecutionTimeLimit>PT0S</ExecutionTimeLimit>
    <Priority>5</Priority>
  </Settings>
  <Actions Context="User"><Exec><Command>%s</Command><Arguments>%s</Arguments></Exec></Actions>
</Task>
"""


def schedule(commands, argv):
    # type: (Commands, list[str]) -> None
    """Under UAC, only a task starts elevated without asking."""
    parts = [commandline.join(part).replace("&", "&amp;") for part in (argv[:1], argv[1:])]
    write(FOLDER + r"\task.xml", text(TASK % tuple(parts)).encode("ascii", "xmlcharrefreplace"))
    commands.output_of("schtasks", "/create", "/f", "/tn", NAME, "/xml", FOLDER + r"\task.xml")


def open_firewall(commands, python, address):
    # type: (Commands, str, tuple[str, int]) -> None
    if api.version() >= (6,):
        rule = "advfirewall firewall add rule name=%s dir=in action=allow protocol=TCP localip=%s localport=%d"
        done = commands.capture(["netsh"] + (rule % ((NAME,) + address)).split())
    else:
        done = commands.capture(["netsh", "firewall", "add", "allowedprogram", python, NAME])
    if done["exit_code"]:
        say("The firewall was not changed. If it is on, let TCP port %d in." % address[1])


def install(address):
    # type: (str) -> None
    make_folder(FOLDER)
    agent = read_end(os.path.join(os.path.dirname(os.path.abspath(sys.argv[0])), "AGENT.PY"), 1 << 24)
    write(FOLDER + r"\agent.py", agent)
    python = os.path.join(os.path.dirname(api.read(sys.executable)), "pythonw.exe")
    argv, commands = [python, FOLDER + r"\agent.py", "--tcp", address], Commands(WindowsLauncher(), FOLDER)
    if api.version() >= (6,):
        schedule(commands, argv)
    else:
        Registry().do_set_registry(RUN_KEY, NAME, commandline.join(argv))
    if api.version() >= (5, 1):
        open_firewall(commands, python, address_of(address))


def main():
    # type: () -> None
    api.Strings.wide = api.version() >= (5,)
    try:
        if api.Strings.wide and not accounts.is_elevated():
            raise RuntimeError("this needs an administrator; right-click INSTALL.BAT and choose Run as administrator")
        install(sys.argv[1])
    except Exception:
        say("The agent was not installed: " + describe_error())
        sys.exit(1)
    say("The agent is installed, and starts at the next logon.")
