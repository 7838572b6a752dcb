"""A build of the agent, running on this host, with a client that holds every call against the contract."""

import contextlib
import json
import os
import re
import secrets
import select
import socket
import subprocess
from dataclasses import dataclass
from functools import cache

from jsonschema import Draft202012Validator

from reconciler.deadline import Deadline
from reconciler.guest import builds
from reconciler.guest.agent import Agent
from reconciler.guest.wire import GuestError
from tests.studio import ROOT

CONTRACT = json.loads((ROOT / "schemas/agent.schema.json").read_text())


@cache
def shape(pointer):
    return Draft202012Validator({"$defs": CONTRACT["$defs"], "$ref": f"#/$defs/{pointer}"})


class Connection(contextlib.AbstractContextManager):
    def __init__(self, port):
        self.socket = socket.create_connection(("127.0.0.1", port), timeout=60)
        self.lines = self.socket.makefile("rb")

    def __exit__(self, *_):
        self.lines.close()
        self.socket.close()

    def send(self, request):
        self.socket.sendall((request if isinstance(request, bytes) else json.dumps(request).encode()) + b"\n")

    def reply(self):
        reply = json.loads(next(filter(bytes.strip, self.lines)))
        shape("reply").validate(reply)
        return reply


@dataclass
class Guest:
    build: str
    port: int
    root: str
    """A folder to work in, as the wire names it."""

    @property
    def agent(self):
        return Agent(self)

    def exchange(self, request):
        with Connection(self.port) as connection:
            connection.send(request)
            return connection.reply()

    def call(self, method, params, timeout):
        """As `Line.call`, so that the host's own client is held to the contract too."""
        request = {"jsonrpc": "2.0", "id": secrets.token_hex(8), "method": method, "params": params}
        shape("request").validate(request)
        shape(f"{method}/$defs/params").validate(params)
        reply = self.exchange(request)
        if "error" in reply:
            raise GuestError(reply["error"]["message"])
        shape(f"{method}/$defs/result").validate(reply["result"])
        return reply["result"]

    def python(self, code):
        done = self.agent.python(code)
        assert done.error is None, done.error
        return done.output

    def program(self, code, *arguments):
        """A command that works on every system."""
        interpreter = self.python("import sys; sys.stdout.write(sys.executable)")
        return [interpreter, "-c", f"import os, subprocess, sys, time; {code}", *arguments]


def eventually(condition, within=30):
    found = next(filter(None, (condition() for _ in Deadline(within).tries(every=0.05))), None)
    assert found, f"it was not so within {within} s"
    return found


@contextlib.contextmanager
def running(build, python, folder, *, root=None, env=None, options=None):
    """`python` is the command that runs a file."""
    (folder / "agent.py").write_text(builds.assemble(build))
    options = ["--state", "state"] if options is None else options
    command = [*python, "agent.py", "--tcp", "127.0.0.1:0", *options]
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    with subprocess.Popen(command, cwd=folder, env={**os.environ, "DISPLAY": "", **(env or {})}, **pipes) as process:
        try:
            yield Guest(build, int(await_words(process.stderr, r"listening on [\d.]+:(\d+)\s")[1]), root or str(folder))
        finally:
            process.kill()


def await_words(stream, pattern, within=120):
    said, deadline = "", Deadline(within)
    while not (found := re.search(pattern, said)):
        data = select.select([stream], [], [], deadline.remaining)[0] and os.read(stream.fileno(), 4096)
        assert data, f"it never said {pattern}, only: {said}"
        said += data.decode(errors="replace")
    return found
