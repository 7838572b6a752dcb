"""An HTTP request and its answer, as plain values. Archives, live hosts and plugins all speak in these.

Targets and headers are Latin-1 text, so that every byte that an old client sends comes through unchanged.
"""

from collections.abc import Iterable
from dataclasses import dataclass

Headers = tuple[tuple[str, str], ...]
DEFAULT_PORTS = {"http": 80, "https": 443}
HOP_BY_HOP = frozenset(
    {"connection", "content-length", "keep-alive", "te", "trailer", "transfer-encoding", "upgrade"}
    | {"proxy-authenticate", "proxy-authorization", "proxy-connection"}
)
"""Headers that concern one connection, and so are never passed on."""


def header(headers: Headers, name: str) -> str | None:
    """The first value of a header, whatever its case."""
    return next((value for key, value in headers if key.lower() == name.lower()), None)


@dataclass(frozen=True)
class Request:
    """What the guest asked for."""

    method: str
    scheme: str
    host: str
    """In lower case and without the port: a name, or the address that the guest dialled."""
    port: int
    path: str
    """As it was sent, with its percent escapes."""
    query: str = ""
    """What follows the question mark."""
    headers: Headers = ()
    body: bytes = b""

    @property
    def target(self) -> str:
        return f"{self.path}?{self.query}" if self.query else self.path

    @property
    def url(self) -> str:
        port = "" if self.port == DEFAULT_PORTS.get(self.scheme) else f":{self.port}"
        return f"{self.scheme}://{self.host}{port}{self.target}"

    def header(self, name: str) -> str | None:
        """The first value of a header, whatever its case."""
        return header(self.headers, name)


@dataclass(frozen=True)
class Response:
    """What the guest is told. The gateway adds Content-Length, and all that concerns the connection."""

    body: bytes | Iterable[bytes] = b""
    """Whole, or in pieces that are read only as they are sent."""
    content_type: str | None = None
    status: int = 200
    headers: Headers = ()
    length: int | None = None
    """Of a body that comes in pieces, if it is known."""
