"""Where one artwork's machine keeps its files.

    machines/NAME/discs/         read-only images, named by content
    machines/NAME/0007/          build 7: build.json, its overlays, and a record of each snapshot

Overlays name their backing files by relative path, so a home can be moved.
"""

import hashlib
import os
import stat
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from reconciler import files, probes
from reconciler.errors import HostError
from reconciler.home import Home

SYSTEM_DISK = "system.qcow2"


def short_path(home: Home) -> Path:
    """A short name for the home's `libvirt` folder: a socket's path must end within 107 bytes."""
    return Path(f"/tmp/reconcile-{os.getuid()}") / home.id


def make_short_path(home: Home) -> Path:
    """Only a link lives in /tmp, so a cleaning there costs nothing."""
    link, real = short_path(home), home.path / "libvirt"
    link.parent.mkdir(mode=0o700, exist_ok=True)
    info = link.parent.lstat()
    if not stat.S_ISDIR(info.st_mode) or info.st_uid != os.getuid() or info.st_mode & 0o077:
        raise HostError(f"{link.parent} is not a folder that only you can open; have it removed")
    real.mkdir(mode=0o700, parents=True, exist_ok=True)
    (real / "lanes").mkdir(exist_ok=True)
    if not link.is_symlink():
        with files.locked(link.parent / ".lock"):
            if not link.is_symlink():
                if link.exists():  # a libvirt daemon that finds the link gone makes a folder in its place
                    files.set_aside(link)
                link.symlink_to(real)
    if link.readlink() != real:
        raise HostError(f"{link} belongs to the home {link.readlink().parent}; choose another home")
    return link


@dataclass(frozen=True)
class MachineFolder:
    home: Home
    name: str

    @cached_property
    def path(self) -> Path:
        return self.home.machines / self.name

    @property
    def domain_name(self) -> str:
        return f"{self.name}-{self.home.id}"

    @property
    def discs(self) -> Path:
        return self.path / "discs"

    @property
    def witness(self) -> Path:
        """Made by QEMU whenever someone other than reconcile starts the domain."""
        return self.beside_the_lanes("started")

    @property
    def cable(self) -> tuple[Path, Path]:
        """The sockets at the two ends of the network cable: the card's, and the gateway's."""
        return self.beside_the_lanes("card"), self.beside_the_lanes("plug")

    @property
    def control_cable(self) -> tuple[Path, Path]:
        """The same for the control card."""
        return self.beside_the_lanes("card2"), self.beside_the_lanes("plug2")

    @property
    def display(self) -> Path:
        """QEMU's VNC socket. It asks for no password, since only its owner can open the folder."""
        return self.beside_the_lanes("vnc")

    @property
    def wedges(self) -> Path:
        """Which of the agent's transports have been found wedged since the machine was started."""
        return self.beside_the_lanes("wedges")

    @property
    def plugged(self) -> Path:
        """Which of the host's devices each serial port leads to."""
        return self.beside_the_lanes("plugged")

    @property
    def visited(self) -> Path:
        """Holds the stamp of the last start that a visitor gave input to, and is touched at each input."""
        return self.beside_the_lanes("visited")

    def beside_the_lanes(self, what: str) -> Path:
        """A further socket or small file of the running machine's."""
        return Path(f"{self._lanes}.{what}")

    def build(self, number: int) -> Path:
        return self.path / f"{number:04}"

    def numbers(self) -> list[int]:
        return sorted(int(path.name) for path in probes.matching(self.path, "[0-9]*") if path.name.isdecimal())

    def disc(self, number: int, name: str) -> Path:
        """An overlay belongs to one build; what is only read is shared by all."""
        return (self.build(number) if name.endswith(".qcow2") else self.discs) / name

    def lane(self, index: int) -> Path:
        """The socket of one of the agent's serial channels."""
        return self.beside_the_lanes(str(index))

    @cached_property
    def _lanes(self) -> Path:
        return short_path(self.home) / "lanes" / hashlib.sha256(self.name.encode()).hexdigest()[:16]
