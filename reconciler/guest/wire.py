"""One JSON-RPC call over one of a guest's serial lanes, connecting for just that call."""

import json
import secrets
import selectors
import socket
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reconciler import files
from reconciler.deadline import Deadline
from reconciler.errors import NotConverged

MAX_REPLY = 8 * 1024 * 1024


class GuestError(NotConverged):
    """The agent could not do what it was asked."""


class Silent(GuestError):
    """The agent did not answer."""


@dataclass(frozen=True)
class Line:
    """The way to one agent."""

    lanes: tuple[Path, ...]

    def call(self, method: str, params: dict[str, Any], timeout: float) -> Any:
        return _call(self.lanes, method, params, timeout)


def _call(lanes: Sequence[Path], method: str, params: dict[str, Any], timeout: float) -> Any:
    id = secrets.token_hex(8)
    # The first newline ends any half of an older request that is still in the channel.
    request = b"\n" + json.dumps({"jsonrpc": "2.0", "id": id, "method": method, "params": params}).encode() + b"\n"
    deadline = Deadline(timeout)
    try:
        with _connected(lanes, deadline) as connection:
            reply = next(each for each in _exchange(connection, request, deadline) if each.get("id") == id)
    except OSError as error:
        cause = f"within {timeout:g} s" if isinstance(error, TimeoutError) else "(is the machine running?)"
        raise Silent(f"the agent did not answer {method} {cause}") from None
    if "error" in reply:
        complaint = reply["error"].get("message") if isinstance(reply["error"], dict) else reply["error"]
        raise GuestError(f"the guest could not {method.replace('_', ' ')}: {str(complaint)[:2000]}")
    return reply.get("result")


@contextmanager
def _connected(lanes: Sequence[Path], deadline: Deadline) -> Iterator[socket.socket]:
    """QEMU serves one client a lane and leaves others waiting, so callers agree by lock on who has which."""
    for _ in deadline.tries(every=0.005):
        for lane in lanes:
            with (
                lane.with_name(f"{lane.name}.lock").open("a") as lock,
                socket.socket(socket.AF_UNIX) as connection,
            ):
                connection.setblocking(False)
                if files.try_lock(lock.fileno()):
                    try:
                        connection.connect(str(lane))
                    except BlockingIOError:  # its backlog is full of callers who gave up
                        continue
                    yield connection
                    return
    raise TimeoutError


def _exchange(connection: socket.socket, request: bytes, deadline: Deadline) -> Iterator[dict[str, Any]]:
    """Read while writing: the agent may be stuck sending an old reply, and not listen until that is out."""
    unsent, pending, total = memoryview(request), bytearray(), 0
    with selectors.DefaultSelector() as selector:
        selector.register(connection, selectors.EVENT_READ | selectors.EVENT_WRITE)
        for _ in deadline.tries(every=0):
            ready = sum(mask for _, mask in selector.select(min(deadline.remaining, 0.2)))
            if ready & selectors.EVENT_WRITE:
                unsent = unsent[connection.send(unsent) :]
                if not unsent:
                    selector.modify(connection, selectors.EVENT_READ)
            if ready & selectors.EVENT_READ:
                if not (data := connection.recv(1 << 18)):
                    raise ConnectionResetError
                if (total := total + len(data)) > MAX_REPLY:
                    raise GuestError(f"the agent sent more than the limit of {MAX_REPLY >> 20} MiB in one reply")
                pending += data
                if b"\n" in data:
                    *lines, pending = pending.split(b"\n")
                    yield from filter(None, map(_parse, lines))
    raise TimeoutError


def _parse(line: bytearray) -> dict[str, Any] | None:
    try:
        # A name that is not UTF-8 arrives as half a character, which nothing here could print or store.
        reply = json.loads(json.dumps(json.loads(line), ensure_ascii=False).encode(errors="replace"))
    except (ValueError, RecursionError):
        return None
    return reply if isinstance(reply, dict) else None
