"""What the agent knows of a Linux desktop: shell, processes, windows, display, log, clock and CD."""

import glob
import os
import signal
import subprocess
import time

from agentbox.linux.processes import list_processes

MYPY = False
if MYPY:
    from typing import Any

MAX_OUTPUT = 256 * 1024
CD_FOLDER = "/media/datalink"
CERTIFICATE_FILES = [
    "/usr/local/share/ca-certificates/reconcile.crt",
    "/etc/ssl/certs/ca-certificates.crt",
    "/usr/lib/ssl/cert.pem",
]
SYSLOGS = ["/var/log/syslog", "/var/log/messages"]


def capture(argv, timeout=60):
    # type: (list[str], float) -> dict[str, Any]
    done = subprocess.run(argv, stdin=subprocess.DEVNULL, capture_output=True, timeout=timeout)
    return {
        "exit_code": done.returncode,
        "stdout": done.stdout[-MAX_OUTPUT:].decode("utf-8", "replace"),
        "stderr": done.stderr[-MAX_OUTPUT:].decode("utf-8", "replace"),
    }


def output_of(*argv):
    # type: (*str) -> str
    done = capture(list(argv))
    if done["exit_code"]:
        raise RuntimeError("%s: %s" % (argv[0], done["stderr"].strip()))
    return str(done["stdout"])


def first_line(path):
    # type: (str) -> str | None
    try:
        with open(path, encoding="utf-8") as source:
            return source.readline().strip()
    except (OSError, ValueError):
        return None


class System:
    def do_shell(self, command, timeout=60):
        # type: (str, float) -> dict[str, Any]
        return capture(["/bin/sh", "-c", command], timeout)

    def do_processes(self):
        # type: () -> list[dict[str, Any]]
        return list_processes()

    def do_kill(self, pid):
        # type: (int) -> None
        if pid <= 1:
            raise ValueError("%d is not a program's process id" % pid)
        os.kill(pid, signal.SIGKILL)

    def do_windows(self):
        # type: () -> list[dict[str, Any]]
        windows = []
        # wmctrl fails where no window has been opened yet, which is an empty list too.
        for line in capture(["wmctrl", "-l"])["stdout"].splitlines():
            fields = line.split(None, 3)
            if fields and fields[0].startswith("0x"):
                hints = capture(["xprop", "-id", fields[0], "_NET_WM_WINDOW_TYPE", "WM_TRANSIENT_FOR"])
                dialog = "_TYPE_DIALOG" in hints["stdout"] or "window id #" in hints["stdout"]
                windows.append({"title": "".join(fields[3:]), "dialog": dialog})
        return windows

    def do_set_display(self, width, height):
        # type: (int, int) -> None
        output_of("xrandr", "--size", "%dx%d" % (width, height))

    def do_log(self, lines):
        # type: (int) -> list[str]
        if os.path.isdir("/run/systemd/journal"):
            return output_of("journalctl", "--boot", "--no-pager", "--lines", str(lines)).splitlines()
        for path in filter(os.path.exists, SYSLOGS):
            with open(path, "rb") as source:
                source.seek(max(0, os.path.getsize(path) - MAX_OUTPUT))
                return source.read().decode("utf-8", "replace").splitlines()[-lines:]
        return output_of("busybox", "logread").splitlines()[-lines:]

    def do_trust_certificate(self, pem):
        # type: (str) -> None
        """Where the package ca-certificates looks for local ones, and where OpenSSL looks without it."""
        for path in CERTIFICATE_FILES:
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "a") as target:
                target.write(pem)

    def do_set_clock(self, seconds):
        # type: (float) -> None
        time.clock_settime(time.CLOCK_REALTIME, seconds)

    def do_sync(self):
        # type: () -> None
        os.sync()

    def do_reboot(self):
        # type: () -> None
        os.sync()
        subprocess.Popen(["reboot"], start_new_session=True)

    def do_mount_cd(self, name, label):
        # type: (str, str) -> str | None
        """Where the CD whose file `name` starts with `label` can be read; nothing if no drive has it yet."""
        os.makedirs(CD_FOLDER, exist_ok=True)
        for device in sorted(glob.glob("/dev/sr*"), reverse=True):
            # A mount outlives its disc, and would go on answering from the cache.
            if os.path.ismount(CD_FOLDER):
                capture(["umount", "--lazy", CD_FOLDER])
            capture(["mount", "-t", "iso9660", "-o", "ro", device, CD_FOLDER])
            if first_line(os.path.join(CD_FOLDER, name)) == label:
                return CD_FOLDER
        return None
