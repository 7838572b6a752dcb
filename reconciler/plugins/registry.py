"""What a plugin's `setup(registry)` is given. `plugin contract` is derived from this file, docstrings and all."""

import socket
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from reconciler.messages import Request, Response

MAX_LINE = 64 * 1024

Handler = Callable[[Request], Response | None]
Hook = Callable[[], object]


class HungUp(ConnectionError):
    """The guest has gone. A handler may let this end it."""


class Connection:
    """A TCP connection from the guest. It is closed when the handler returns, and is reached once it is sent to."""

    host: str
    port: int

    def __init__(self, stream: socket.socket, host: str, port: int, on_send: Hook) -> None:
        self.host, self.port = host, port
        self._stream, self._reader, self._on_send = stream, stream.makefile("rb"), on_send

    def recv(self, size: int = 65536) -> bytes:
        """Wait for some bytes. Nothing means that the guest has closed the connection."""
        with _to_the_guest():
            return self._reader.read1(size)

    def readline(self) -> bytes:
        """Wait for a line, which keeps its end. Nothing means that the guest has closed the connection."""
        with _to_the_guest():
            return self._reader.readline(MAX_LINE)

    def send(self, data: bytes) -> None:
        """Send all of the bytes. A server that only listens sends b"" to say that the call got through."""
        with _to_the_guest():
            self._stream.sendall(data)
        self._on_send()


@contextmanager
def _to_the_guest() -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise HungUp(*error.args) from None


@dataclass(frozen=True)
class Datagram:
    """A UDP packet from the guest. `reply` sends one back, now or later."""

    host: str
    port: int
    data: bytes
    source_port: int
    reply: Callable[[bytes], object]


@dataclass
class Offers:
    """What one plugin has registered."""

    request: list[Handler] = field(default_factory=list)
    tcp: list[Callable[[Connection], object]] = field(default_factory=list)
    udp: list[Callable[[Datagram], bytes | None]] = field(default_factory=list)
    web: list[Handler] = field(default_factory=list)
    state: dict[str, Hook] = field(default_factory=dict)
    startup: list[Hook] = field(default_factory=list)
    shutdown: list[Hook] = field(default_factory=list)
    pre_restart: list[Callable[[str], bool | None]] = field(default_factory=list)
    post_restart: list[Hook] = field(default_factory=list)


class Registry:
    """Handlers run in the gateway, on the host, as plain functions called from many threads.

    `folder` is the plugin's own, and read-only. `data_folder` is on the drive, and outlives every revert.
    """

    folder: Path
    data_folder: Path

    def __init__(self, offers: Offers, folder: Path, data_folder: Path) -> None:
        self._offers, self.folder, self.data_folder = offers, folder, data_folder

    def register_request_handler(self, handler: Handler) -> None:
        """Answer the claimed HTTP and HTTPS requests. None passes one on: to other handlers, then to the routes."""
        self._offers.request.append(handler)

    def register_tcp_handler(self, handler: Callable[[Connection], object]) -> None:
        """Serve each claimed TCP connection, for as long as it lasts. The first handler gets them all."""
        self._offers.tcp.append(handler)

    def register_udp_handler(self, handler: Callable[[Datagram], bytes | None]) -> None:
        """Take the claimed UDP packets, in turn. What it returns is sent back. The first handler gets them all."""
        self._offers.udp.append(handler)

    def register_web_handler(self, handler: Handler) -> None:
        """Serve the plugin's own page, which only the operator sees. None falls back on the files in `web/`."""
        self._offers.web.append(handler)

    def register_state_provider(self, name: str, provider: Hook) -> None:
        """Report live state under a name, as anything that JSON can hold."""
        self._offers.state[name] = provider

    def register_startup_hook(self, hook: Hook) -> None:
        """Run before the gateway takes its first call."""
        self._offers.startup.append(hook)

    def register_shutdown_hook(self, hook: Hook) -> None:
        """Run when the gateway is stopped; not when it is killed."""
        self._offers.shutdown.append(hook)

    def register_pre_restart_hook(self, hook: Callable[[str], bool | None]) -> None:
        """Run, with the reason, before a running work is restarted. False vetoes a cure, but never an edit."""
        self._offers.pre_restart.append(hook)

    def register_post_restart_hook(self, hook: Hook) -> None:
        """Run once the machine is back after a restart."""
        self._offers.post_restart.append(hook)
