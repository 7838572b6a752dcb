"""What a Mac OS X system is, and what has been left lying about in it."""

import os
import pwd
import sys

from agentbox.dialect import attempt, text
from agentbox.files import names_in

MYPY = False
if MYPY:
    from typing import Any

    from agentbox.launching import Commands

OF_THE_SYSTEM = ("launch", "cs_cache_lock", "objc_sharing", "mds", ".")


class Inventory:
    def __init__(self, commands):
        # type: (Commands) -> None
        self.commands = commands

    def ask(self, *argv):
        # type: (*str) -> str
        """What a program prints; nothing, if it fails."""
        try:
            return self.commands.output_of(*argv).strip()
        except RuntimeError:
            return ""

    def is_passwordless(self, user):
        # type: (str) -> bool | None
        """Some versions of `dscl` exit with 0 whatever they find, so this goes by its silence."""
        done = self.commands.capture(["dscl", ".", "-authonly", user, ""])
        said = done["stdout"] + done["stderr"]
        if "eDSAuthFailed" in said:
            return False
        return not (done["exit_code"] or said.strip()) or None

    def do_system_info(self):
        # type: () -> dict[str, Any]
        memory, console = self.ask("sysctl", "-n", "hw.memsize"), attempt(os.stat, "/dev/console")
        # The console belongs to whoever is logged in at the screen.
        is_in_desktop = bool(console and console.st_uid == os.getuid() != 0)
        bounds = is_in_desktop and self.ask("osascript", "-e", 'tell app "Finder" to get bounds of window of desktop')
        return {
            "os": ("Mac OS X " + self.ask("sw_vers", "-productVersion")).strip(),
            "version": os.uname()[2],
            "machine": os.uname()[4],
            "hostname": text(os.uname()[1]),
            "user": text(pwd.getpwuid(os.getuid()).pw_name),
            "python": sys.version.split()[0],
            "memory": (memory.isdigit() and int(memory)) or None,
            "screen": (bounds and [int(number) for number in bounds.split(",")[2:]]) or None,
            "administrator": self.ask("sudo", "-S", "id", "-u") == "0",
            "desktop": is_in_desktop,
        }

    def do_audit(self):
        # type: () -> dict[str, Any]
        home, members = os.path.expanduser("~"), self.ask("dscl", ".", "-read", "/Groups/admin", "GroupMembership")
        names = [name for name in members.split()[1:] if name != "root"]
        found = [{"name": name, "passwordless": self.is_passwordless(name)} for name in names]
        return {
            "administrators": (members and found) or None,
            "profiles": [name for name in names_in("/Users", ("shared", ".")) if "/Users/" + name != home],
            "temp": [name for name in names_in("/tmp", OF_THE_SYSTEM) if not name.isdigit()],
            "bin": names_in(home + "/.Trash", (".ds_store",)),
            "autologon": bool(
                self.ask("defaults", "read", "/Library/Preferences/com.apple.loginwindow", "autoLoginUser")
            ),
        }
