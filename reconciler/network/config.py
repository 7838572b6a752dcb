"""A gateway's settings and fixed addresses. A gateway reads no manifest, and only the drive's copies of files."""

from pathlib import Path
from typing import Literal, NamedTuple

from reconciler import fixity
from reconciler.catalog.goldens import TlsProfile
from reconciler.catalog.plugins import PluginFolder
from reconciler.catalog.routes import Route
from reconciler.document.fields import Value
from reconciler.home import CAPTURE_BUDGET

GATEWAY, GUEST, NETMASK, BROADCAST = "10.0.2.2", "10.0.2.15", "255.255.255.0", "10.0.2.255"
GATEWAY_MAC, GUEST_MAC = "52:55:0a:00:02:02", "52:54:00:12:34:56"
"""Fixed, since a guest that is resumed remembers them. The guest's is what QEMU gives a first card."""

POLL_PATH = "/agent/poll"


class Subnet(NamedTuple):
    gateway: str
    guest: str
    is_routed: bool
    """Whether the guest is told of a router and a name server on it."""


ARTWORKS, CONTROL = Subnet(GATEWAY, GUEST, True), Subnet("10.0.3.2", "10.0.3.15", False)


class Config(Value):
    format: Literal[1] = 1
    work: Path
    """The drive's `work` folder."""
    cache: Path
    tls: TlsProfile = "modern"
    data_link: dict[str, Path] = {}
    """Each folder of the CD, and where its files are."""
    routes: tuple[Route, ...] = ()
    plugins: tuple[PluginFolder, ...] = ()
    tether: Literal["control", "artwork"] | None = None
    """The card by which the agent is dialled."""
    mailbox: bool = False
    """Whether the agent may poll."""
    capture_budget: int = CAPTURE_BUDGET
    """No part of the key, since a restart of the gateway for it would cut the work's connections."""

    @property
    def folder(self) -> Path:
        return self.work / "network"

    @property
    def key(self) -> str:
        """The drive names its copies by their contents, so this covers those too."""
        return fixity.key(self.model_dump(mode="json", exclude={"capture_budget"}, exclude_defaults=True))
