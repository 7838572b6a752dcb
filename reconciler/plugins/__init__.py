"""Plugins: code that travels with a work and stands in for its servers. These names are all that one needs."""

from reconciler.messages import Request, Response
from reconciler.plugins.registry import Connection, Datagram, Registry

__all__ = ["Connection", "Datagram", "Registry", "Request", "Response"]
