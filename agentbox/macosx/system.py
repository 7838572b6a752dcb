"""A Mac OS X system's log, trust, clock, power, randomness and CD."""

import glob
import os
import time

from agentbox.dialect import attempt, make_folder, raw, read_end, text, write
from agentbox.files import has_label
from agentbox.launching import MAX_OUTPUT

MYPY = False
if MYPY:
    from agentbox.launching import Commands

LOG = "/var/log/system.log"
TIGER_ANCHORS = "/System/Library/Keychains/X509Anchors"
KEYCHAIN = "/Library/Keychains/System.keychain"


def is_tiger():
    # type: () -> bool
    """Leopard is Darwin 9."""
    return int(os.uname()[2].split(".")[0]) < 9


def stir(seed):
    # type: (bytes) -> None
    """Darwin takes what is written here as entropy."""
    write("/dev/random", seed)


class System:
    def __init__(self, commands):
        # type: (Commands) -> None
        self.commands = commands

    def as_root(self, *argv):
        # type: (*str) -> None
        """The installer lets the agent's user do so with no password. With -S, sudo fails where it would ask."""
        self.commands.output_of("sudo", "-S", *argv)

    def do_log(self, lines):
        # type: (int) -> list[str]
        if lines < 1 or not os.path.exists(LOG):
            return []
        return text(read_end(LOG, MAX_OUTPUT)).splitlines()[-lines:]

    def do_trust_certificate(self, pem):
        # type: (str) -> None
        path = os.path.join(self.commands.folder, "gateway.pem")
        make_folder(self.commands.folder)
        write(path, raw(pem))
        try:
            if is_tiger():
                self.as_root("certtool", "i", path, "k=" + TIGER_ANCHORS)
            else:
                self.as_root("security", "add-trusted-cert", "-d", "-r", "trustRoot", "-k", KEYCHAIN, path)
        finally:
            attempt(os.remove, path)

    def do_set_clock(self, seconds):
        # type: (float) -> None
        # Tiger's date takes the year first; later ones take it last.
        layout = (is_tiger() and "%Y%m%d%H%M.%S") or "%m%d%H%M%Y.%S"
        self.as_root("date", "-u", time.strftime(layout, time.gmtime(seconds)))

    def do_sync(self):
        # type: () -> None
        self.commands.capture(["sync"], 3600)

    def do_reboot(self):
        # type: () -> None
        self.as_root("sh", "-c", "(sleep 1; /sbin/shutdown -r now) &")  # later, so that the reply is out

    def do_mount_cd(self, name, label):
        # type: (str, str) -> str | None
        """The volume whose file `name` starts with `label`; nothing if the Finder has not mounted it yet."""
        for volume in glob.glob("/Volumes/*"):
            if has_label(raw(volume) + raw("/" + name), label):
                return text(volume)
        return None
