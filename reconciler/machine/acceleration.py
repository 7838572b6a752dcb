"""Whether KVM truly works. In nested machines /dev/kvm can open, and every guest hang."""

import os
import re
import subprocess
import tempfile
from pathlib import Path

from reconciler import files, programs
from reconciler.errors import InvalidInput
from reconciler.home import Home
from reconciler.machine.boards import PC_EMULATOR
from reconciler.machine.daemon import BOOT_ID
from reconciler.machine.values import Accelerator

# mov al, 21; out 0xF4, al; hlt. QEMU's exit device then ends it with the code 2 * 21 + 1.
PROBE = bytes.fromhex("b015e6f4f4").ljust(510, b"\0") + b"\x55\xaa"
PROBE_EXIT_CODE = 43


def choose(home: Home) -> Accelerator:
    match os.environ.get("RECONCILE_ACCELERATOR") or "auto":
        case "kvm":
            return "kvm"
        case "emulation":
            return "emulation"
        case "auto":
            return "kvm" if _kvm_works(home) else "emulation"
        case other:
            raise InvalidInput(f'RECONCILE_ACCELERATOR is "{other}"; set it to auto, kvm or emulation')


def _kvm_works(home: Home) -> bool:
    if not os.access("/dev/kvm", os.R_OK | os.W_OK):
        return False
    if not re.search(r"\b(vmx|svm)\b", Path("/proc/cpuinfo").read_text()):
        return False
    answer = home.cache / "kvm"
    boot = BOOT_ID.read_text().strip()
    if not (answer.exists() and answer.read_text().startswith(boot)):
        files.write_text(answer, f"{boot} {runs_a_guest('kvm')}")
    return answer.read_text().endswith("True")


def runs_a_guest(accelerator: str) -> bool:
    """Boot a five-byte program, and see whether it gets to run."""
    with tempfile.NamedTemporaryFile() as disk:
        disk.write(PROBE.ljust(1 << 20, b"\0"))
        disk.flush()
        command = [programs.find(PC_EMULATOR), "-accel", accelerator, "-m", "16", "-nodefaults", "-nic", "none"]
        command += ["-display", "none", "-device", "isa-debug-exit,iobase=0xf4"]
        command += ["-drive", f"file={disk.name},format=raw"]
        try:
            return subprocess.run(command, capture_output=True, timeout=10).returncode == PROBE_EXIT_CODE
        except subprocess.TimeoutExpired:
            return False
