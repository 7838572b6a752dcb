"""What a Linux system is, and what has been left lying about in it."""

import glob
import grp
import os
import platform
import pwd
import re

from agentbox.dialect import attempt, text
from agentbox.files import names_in
from agentbox.linux.processes import read
from agentbox.linux.x11 import screen_size

MYPY = False
if MYPY:
    from typing import Any

OF_THE_SESSION = (".x0-lock", ".x11-unix", ".ice-unix", ".font-unix", ".xim-unix", "systemd-private-")
LOGON_FILES = "/etc/inittab /etc/gdm*/*.conf /etc/lightdm/*.conf /etc/sddm.conf /etc/systemd/system/getty*/*.conf"
AUTOLOGON = re.compile(r"(?im)^[^#\n]*(autologin(-user *= *\w|\]| )|automaticloginenable *= *true|/reconcile/desktop)")


def administrators():
    # type: () -> list[dict[str, Any]]
    """An account whose password is locked cannot be logged on to, and so does not count."""
    names = set([account.pw_name for account in pwd.getpwall() if account.pw_uid == 0])
    for group in grp.getgrall():
        if group.gr_name in ("sudo", "wheel", "admin"):
            names.update(group.gr_mem)
    hashes = dict([line.split(":")[:2] for line in (attempt(read, "/etc/shadow") or "").splitlines() if ":" in line])
    passwordless = dict([(name, not hashes[name]) for name in hashes])
    usable = [text(name) for name in sorted(names) if hashes.get(name, "")[:1] not in ("!", "*")]
    return [{"name": name, "passwordless": passwordless.get(name)} for name in usable]


class Inventory:
    def do_system_info(self):
        # type: () -> dict[str, Any]
        release = re.search(r'(?m)^PRETTY_NAME="?([^"\n]*)', attempt(read, "/etc/os-release") or "")
        users = [account.pw_name for account in pwd.getpwall() if account.pw_uid == os.getuid()]
        screen = screen_size()
        return {
            "os": (release and release.group(1)) or "Linux",
            "version": os.uname()[2],
            "machine": os.uname()[4],
            "hostname": text(os.uname()[1]),
            "user": text((users or [str(os.getuid())])[0]),
            "python": platform.python_version(),
            "memory": os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"),
            "screen": screen,
            "administrator": os.geteuid() == 0,
            "desktop": screen is not None,
        }

    def do_audit(self):
        # type: () -> dict[str, Any]
        home = os.path.expanduser("~")
        logon = [attempt(read, path) or "" for pattern in LOGON_FILES.split() for path in glob.glob(pattern)]
        return {
            "administrators": administrators(),
            "profiles": [name for name in names_in("/home", ("lost+found",)) if "/home/" + name != home],
            "temp": names_in("/tmp", OF_THE_SESSION) + names_in("/var/tmp", OF_THE_SESSION),
            "bin": names_in(home + "/.local/share/Trash/files"),
            "autologon": bool(AUTOLOGON.search("\n".join(logon))) or None,
        }
