"""All that libvirt says of some domains, unparsed, for a receipt to compare.

It imports none of our models, and starts no daemon.
"""

import socket
from collections.abc import Iterable
from urllib.parse import parse_qs, urlsplit

import libvirt

DEFINED = libvirt.VIR_DOMAIN_XML_INACTIVE
MONITOR_PATIENCE = 60
"""Seconds after which a QEMU that has not answered a brief command counts as hung."""

libvirt.registerErrorHandler(lambda _context, _error: None, None)  # or it prints what it also raises


def is_hung(domain: libvirt.virDomain) -> bool:
    """Whether a command has been left unanswered. A snapshot may take longer, but pauses the guest meanwhile."""
    try:
        control, _, milliseconds = domain.controlInfo()
    except libvirt.libvirtError:  # it is off
        return False
    is_overdue = control == libvirt.VIR_DOMAIN_CONTROL_OCCUPIED and milliseconds >= (MONITOR_PATIENCE - 1) * 1000
    return bool(is_overdue and domain.state()[0] == libvirt.VIR_DOMAIN_RUNNING)


def at_domains(uri: str, names: Iterable[str]) -> list[object]:
    """Raises OSError if one cannot be seen."""
    for path in parse_qs(urlsplit(uri).query).get("socket", ()):
        with socket.socket(socket.AF_UNIX) as probe:
            probe.connect(path)
    try:
        with libvirt.open(uri) as connection:
            return [
                (
                    each.state()[0],
                    is_hung(each),
                    each.hasManagedSaveImage(),
                    each.isPersistent(),
                    each.XMLDesc(),
                    each.XMLDesc(DEFINED),
                )
                for each in map(connection.lookupByName, names)
            ]
    except libvirt.libvirtError as error:
        raise OSError(str(error)) from None
