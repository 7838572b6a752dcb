"""A Linux system's log, trust, clock, power, randomness and CD."""

import fcntl
import glob
import os
import struct
import subprocess
import time

from agentbox.dialect import make_folder, raw, read_end, text, write
from agentbox.files import has_label
from agentbox.launching import MAX_OUTPUT

MYPY = False
if MYPY:
    from agentbox.launching import Commands

CD_FOLDER = "/media/datalink"
CERTIFICATE_FILES = [
    "/usr/local/share/ca-certificates/reconcile.crt",
    "/etc/ssl/certs/ca-certificates.crt",
    "/usr/lib/ssl/cert.pem",
]
SYSLOGS = ["/var/log/syslog", "/var/log/messages"]
RANDOM = "/dev/urandom"
RNDADDENTROPY, RNDRESEEDCRNG = 0x40085203, 0x5207


def stir(seed):
    # type: (bytes) -> None
    """Adding to the pool is not enough: the generator would go on with its old key for up to a minute."""
    device = os.open(RANDOM, os.O_WRONLY)
    try:
        for start in range(0, len(seed), 512):
            part = seed[start : start + 512]
            fcntl.ioctl(device, RNDADDENTROPY, struct.pack("ii", 8 * len(part), len(part)) + part)
        if tuple([int(number) for number in os.uname()[2].split("-")[0].split(".")[:2]]) >= (4, 17):
            fcntl.ioctl(device, RNDRESEEDCRNG)
    finally:
        os.close(device)


class System:
    def __init__(self, commands):
        # type: (Commands) -> None
        self.commands = commands

    def do_log(self, lines):
        # type: (int) -> list[str]
        if lines < 1:
            return []
        if os.path.isdir("/run/systemd/journal"):
            return self.commands.output_of("journalctl", "--boot", "--no-pager", "--lines", str(lines)).splitlines()
        for path in filter(os.path.exists, SYSLOGS):
            return text(read_end(path, MAX_OUTPUT)).splitlines()[-lines:]
        return self.commands.output_of("busybox", "logread").splitlines()[-lines:]

    def do_trust_certificate(self, pem):
        # type: (str) -> None
        """Where the package ca-certificates looks for local ones, and where OpenSSL looks without it."""
        for path in CERTIFICATE_FILES:
            make_folder(os.path.dirname(path))
            write(path, raw(pem), "ab")

    def do_set_clock(self, seconds):
        # type: (float) -> None
        if hasattr(time, "clock_settime"):
            time.clock_settime(time.CLOCK_REALTIME, seconds)
        else:
            self.commands.output_of("date", "-s", "@%d" % seconds)

    def do_sync(self):
        # type: () -> None
        if hasattr(os, "sync"):
            os.sync()
        else:
            subprocess.call(["sync"])

    def do_reboot(self):
        # type: () -> None
        self.do_sync()
        subprocess.Popen(["reboot"], close_fds=True, preexec_fn=os.setsid)

    def do_mount_cd(self, name, label):
        # type: (str, str) -> str | None
        """Where the CD whose file `name` starts with `label` can be read; nothing if no drive has it yet."""
        make_folder(CD_FOLDER)
        for device in sorted(glob.glob("/dev/sr*"), reverse=True):
            # A mount outlives its disc, and would go on answering from the cache.
            if os.path.ismount(CD_FOLDER):
                self.commands.capture(["umount", "--lazy", CD_FOLDER])
            self.commands.capture(["mount", "-t", "iso9660", "-o", "ro", device, CD_FOLDER])
            if has_label(os.path.join(CD_FOLDER, name), label):
                return CD_FOLDER
        return None
