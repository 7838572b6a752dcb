"""What a Windows system is, and what has been left lying about in it."""

import glob
import os
import sys

from agentbox.files import names_in
from agentbox.windows import accounts, api
from agentbox.windows.api import DWORD, POINTER, advapi32, kernel32, user32
from agentbox.windows.desktop import screen_size
from agentbox.windows.registry import Registry, values_of
from agentbox.windows.system import FIXED, drives

MYPY = False
if MYPY:
    from typing import Any

NT = r"HKLM\SOFTWARE\Microsoft\Windows NT\CurrentVersion"
BINS = ("$Recycle.Bin\\*", "RECYCLER\\*", "RECYCLED")
MEMORY = api.structure(("size", DWORD), ("load", DWORD), ("amounts", api.CTYPES.c_uint64 * 7))


def variable(name):
    # type: (str) -> str
    return api.read(os.environ.get(name, ""))


def name_from(function):
    # type: (Any) -> str
    name = api.room()
    function(name, DWORD(len(name)))
    return api.read(name)


def memory():
    # type: () -> int
    if kernel32.find("GlobalMemoryStatusEx"):
        status = MEMORY(64)
        kernel32.GlobalMemoryStatusEx(status)
        return int(status.amounts[0])
    old = (POINTER * 8)()
    kernel32.GlobalMemoryStatus(old)
    return int(old[2] or 0)


def is_in_desktop():
    # type: () -> bool
    """A service cannot open the desktop that has the keyboard, and nor can anyone while the logon screen has it."""
    if not api.Strings.wide:
        return bool(user32.FindWindow("Shell_TrayWnd", None))
    desktop = user32.OpenInputDesktop(0, 0, 1)
    user32.CloseDesktop(desktop)
    return bool(desktop) and name_from(advapi32.GetUserName).upper() != "SYSTEM"


def other_profiles():
    # type: () -> list[str]
    if not api.Strings.wide:
        return names_in(variable("WINDIR") + "\\Profiles", ("all users",))
    owners = (Registry().do_get_registry(NT + r"\ProfileList") or {"keys": []})["keys"]
    people = [values_of(NT + "\\ProfileList\\" + owner) for owner in owners if owner.startswith("S-1-5-21-")]
    names = [os.path.basename(person.get("PROFILEIMAGEPATH", "")) for person in people]
    return [name for name in names if name and name.lower() != os.path.basename(variable("USERPROFILE")).lower()]


class Inventory:
    def do_system_info(self):
        # type: () -> dict[str, Any]
        return {
            "os": (api.Strings.wide and values_of(NT).get("PRODUCTNAME")) or "Windows",
            "version": "%d.%d.%d" % (api.version()[:2] + (api.version()[2] & 0xFFFF,)),
            "machine": variable("PROCESSOR_ARCHITEW6432") or variable("PROCESSOR_ARCHITECTURE") or "x86",
            "hostname": name_from(kernel32.GetComputerName),
            "user": name_from(advapi32.GetUserName),
            "python": sys.version.split()[0],
            "memory": memory(),
            "screen": screen_size(),
            "administrator": not api.Strings.wide or accounts.is_elevated(),
            "desktop": is_in_desktop(),
        }

    def do_audit(self):
        # type: () -> dict[str, Any]
        temps = dict([(each.lower(), 1) for each in (variable("TEMP"), variable("WINDIR") + "\\Temp") if each])
        bins = [
            folder for drive in drives(FIXED) for each in BINS for folder in glob.glob(api.read(drive + "\\" + each))
        ]
        found = {
            "administrators": None,
            "profiles": other_profiles(),
            "temp": [name for folder in temps for name in names_in(folder)],
            "bin": [name for folder in bins for name in names_in(folder, ("desktop.ini", "info2"))],
            "autologon": None,
        }  # type: dict[str, Any]
        if api.Strings.wide:
            found["administrators"] = accounts.administrators()
            # A lone account with no password is logged on without this setting too.
            found["autologon"] = values_of(NT + r"\Winlogon").get("AUTOADMINLOGON") == "1" or None
        return found
