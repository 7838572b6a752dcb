"""The wire: one JSON-RPC 2.0 request a line in, one reply a line out.

The agent keeps no session. The host connects for each call, so a line may be the torn end of a
call that was given up; it gets an error with no id, which the host skips.
"""

import random
import sys

MYPY = False
if MYPY:
    from typing import Any, Callable

CONTRACT = 1
MAX_LINE = 4 * 1024 * 1024
NEWLINE = "\n".encode("ascii")
EMPTY = NEWLINE[:0]

PARSE_ERROR = -32700
INVALID_REQUEST = -32600
NO_SUCH_METHOD = -32601
INVALID_PARAMS = -32602
FAILED = -32000


def describe_error():
    # type: () -> str
    """The exception being handled, in words."""
    kind, error = sys.exc_info()[:2]
    return str(error) or getattr(kind, "__name__", "error")


def public_methods(toolbox):
    # type: (object) -> dict[str, Callable[..., Any]]
    """Every `do_x` method of `toolbox`, under the name `x`."""
    return dict([(name[3:], getattr(toolbox, name)) for name in dir(toolbox) if name.startswith("do_")])


class Agent:
    """Answers requests with the `do_` methods of its toolboxes, whose names are its capabilities."""

    def __init__(self, json, toolboxes):
        # type: (Any, list[object]) -> None
        self.json = json
        self.boot = "%x" % random.randrange(1 << 30)
        self.methods = public_methods(self)
        for toolbox in toolboxes:
            self.methods.update(public_methods(toolbox))

    def do_ping(self):
        # type: () -> dict[str, Any]
        return {"contract": CONTRACT, "boot": self.boot}

    def do_capabilities(self):
        # type: () -> list[str]
        names = list(self.methods.keys())
        names.sort()
        return names

    def serve(self, receive, send):
        # type: (Callable[[], bytes], Callable[[bytes], object]) -> None
        """Answer lines until `receive` returns nothing."""
        pending = EMPTY
        while True:
            data = receive()
            if not data:
                return
            lines = (pending + data).split(NEWLINE)
            pending = lines.pop()
            if len(pending) > MAX_LINE:
                pending = EMPTY
            for line in lines:
                if line.strip():
                    # The first newline ends any half of an older reply that is still in the channel.
                    send(NEWLINE + self.json.dumps(self.answer(line)).encode("ascii") + NEWLINE)

    def answer(self, line):
        # type: (bytes) -> dict[str, Any]
        try:
            request = self.json.loads(line.decode("utf-8"))
        except (ValueError, RuntimeError):
            return failure(None, PARSE_ERROR, "the line is not JSON")
        if not isinstance(request, dict) or not hasattr(request.get("method"), "encode"):
            return failure(None, INVALID_REQUEST, "a request is an object with a method")
        call, name, params = request.get("id"), request["method"], request.get("params", {})
        if name not in self.methods:
            return failure(call, NO_SUCH_METHOD, "this guest has no capability " + name)
        if not isinstance(params, dict):
            return failure(call, INVALID_PARAMS, "parameters go by name")
        try:
            # Before 2.6.5, keyword names must be byte strings.
            result = self.methods[name](**dict([(str(key), params[key]) for key in params]))
        except TypeError:
            return failure(call, INVALID_PARAMS, describe_error())
        except Exception:
            return failure(call, FAILED, describe_error())
        return {"jsonrpc": "2.0", "id": call, "result": result}


def failure(call, code, message):
    # type: (object, int, str) -> dict[str, Any]
    return {"jsonrpc": "2.0", "id": call, "error": {"code": code, "message": message}}
