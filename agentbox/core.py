"""The wire: one JSON-RPC 2.0 request a line in, one reply a line out.

The agent keeps no session. The host connects for each call, so a line may be the torn end of a
call that was given up; it gets an error with no id, which the host skips.
"""

import binascii
import random

from agentbox.dialect import EMPTY, NEWLINE, describe_error, in_order, is_text, raw
from agentbox.ledger import Ledger

MYPY = False
if MYPY:
    from typing import Any, Callable

CONTRACT = 1
MAX_LINE = 4 * 1024 * 1024

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
NO_SUCH_METHOD = -32601
INVALID_PARAMS = -32602
FAILED = -32000
OTHER_BOOT = -32001
REPLY_DROPPED = -32002

ONLY_LOOK = """
    audit capabilities checksum get_registry list_files log processes read_file run_status stat sync system_info windows
""".split()


def new_id():
    # type: () -> str
    return "%08x%08x" % (random.randrange(1 << 30), random.randrange(1 << 30))


class Lines:
    """Whole lines out of a stream. One that is too long loses its start, and so fails to parse."""

    def __init__(self):
        # type: () -> None
        self.parts = []  # type: list[bytes]
        self.size = 0

    def feed(self, data):
        # type: (bytes) -> list[bytes]
        lines = data.split(NEWLINE)
        rest = lines.pop()
        if lines:
            lines[0] = EMPTY.join(self.parts + lines[:1])
        if lines or self.size > MAX_LINE:
            self.parts, self.size = [], 0
        self.parts.append(rest)
        self.size += len(rest)
        return [line for line in lines if line.strip()]


class Agent:
    """Answers requests with the `do_` methods of its toolboxes, whose names are its capabilities."""

    def __init__(self, json, toolboxes, stir=None):
        # type: (Any, list[object], Callable[[bytes], object] | None) -> None
        """`stir` mixes bytes into the system's randomness, where there is a way to."""
        self.json, self.stir = json, stir
        self.boot = new_id()
        self.ledger = Ledger()
        self.methods = {}  # type: dict[str, Callable[..., Any]]
        self.add(self)
        for toolbox in toolboxes:
            self.add(toolbox)

    def add(self, toolbox):
        # type: (object) -> None
        for name in dir(toolbox):
            if name.startswith("do_"):
                self.methods[name[3:]] = getattr(toolbox, name)

    def do_ping(self):
        # type: () -> dict[str, Any]
        return {"contract": CONTRACT, "boot": self.boot}

    def do_capabilities(self):
        # type: () -> list[str]
        return in_order(self.methods)

    def do_reseed(self, data):
        # type: (str) -> dict[str, Any]
        """Set a clone apart from the others that woke from the same memory."""
        seed = binascii.a2b_base64(raw(data))
        if not seed:
            raise ValueError("there are no bytes to reseed with")
        if self.stir:
            self.stir(seed)
        random.seed(int(raw(new_id()) + binascii.hexlify(seed), 16))
        return {"system": self.stir is not None}

    def serve(self, receive, send):
        # type: (Callable[[], bytes], Callable[[bytes], object]) -> None
        """Answer lines until `receive` returns nothing."""
        lines = Lines()
        for data in iter(receive, EMPTY):
            for line in lines.feed(data):
                send(self.answer(line))

    def answer(self, line):
        # type: (bytes) -> bytes
        try:
            request = self.json.loads(line.decode("utf-8"))
        except (ValueError, RuntimeError):
            return self.failure(None, PARSE_ERROR, "the line is not JSON")
        if not isinstance(request, dict) or isinstance(request.get("id"), (dict, list)):
            return self.failure(None, INVALID_REQUEST, "a request is an object with an id and a method")
        call, name, params = request.get("id"), request.get("method", 0), request.get("params", {})
        if not is_text(name):
            return self.failure(call, INVALID_REQUEST, "a request is an object with an id and a method")
        if request.get("boot") not in (None, self.boot):
            return self.failure(call, OTHER_BOOT, "the agent has been restarted since this call was made")
        if name not in self.methods:
            return self.failure(call, NO_SUCH_METHOD, "this guest has no capability " + name[:100])
        if not isinstance(params, dict):
            return self.failure(call, INVALID_PARAMS, "parameters go by name")
        if name == "ping" or call is None:
            return self.run(call, name, params)
        reply = self.ledger.once((call, name), lambda: self.run(call, name, params), name in ONLY_LOOK)
        return reply or self.failure(call, REPLY_DROPPED, "this call has run already, and its reply is no longer kept")

    def run(self, call, name, params):
        # type: (object, str, dict[str, Any]) -> bytes
        try:
            # Before 2.6.5, keyword names must be byte strings.
            result = self.methods[name](**dict([(str(key), params[key]) for key in params]))
            reply = self.encode({"jsonrpc": "2.0", "id": call, "result": result})
        except TypeError:
            return self.failure(call, INVALID_PARAMS, describe_error())
        except Exception:
            return self.failure(call, FAILED, describe_error())
        if len(reply) > MAX_LINE:
            return self.failure(call, FAILED, "the reply is over the limit of 4 MiB; ask for less at a time")
        return reply

    def failure(self, call, code, message):
        # type: (object, int, str) -> bytes
        return self.encode({"jsonrpc": "2.0", "id": call, "error": {"code": code, "message": message[:4000]}})

    def encode(self, reply):
        # type: (dict[str, Any]) -> bytes
        # The first newline ends any half of an older reply that is still in the channel.
        return NEWLINE + raw(self.json.dumps(reply)) + NEWLINE
