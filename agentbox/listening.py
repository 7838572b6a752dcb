"""The TCP transport."""

import os
import socket
import sys
import time

from agentbox.dialect import attempt, describe_error, in_background

MYPY = False
if MYPY:
    from typing import Callable

    from agentbox.core import Agent

IDLE = 600
"""Seconds after which a silent caller is dropped. One from before a revert never hangs up."""


def say(line):
    # type: (str) -> None
    """To whoever started the agent, if there is a console."""
    if sys.__stderr__:
        attempt(sys.__stderr__.write, line + "\n")
        attempt(sys.__stderr__.flush)


class Port:
    """An address that may come late or never, as the control card's does."""

    def __init__(self, address, prepare=None):
        # type: (tuple[str, int], Callable[[socket.socket], object] | None) -> None
        self.address, self.prepare = address, prepare
        self.complaint = ""

    def open(self):
        # type: () -> socket.socket | None
        listener = None
        try:
            listener = socket.socket(socket.AF_INET, socket.SOCK_STREAM)
            if self.prepare:
                self.prepare(listener)
            if os.name != "nt":  # where it would let two agents share the port
                listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind(self.address)
            listener.listen(32)
        except socket.error:
            if self.complaint != describe_error():
                self.complaint = describe_error()
                say("cannot listen on %s:%d yet, and will keep trying: %r" % (self.address + (self.complaint,)))
            if listener:
                listener.close()
            return None
        say("listening on %s:%d" % listener.getsockname())
        return listener


def listen(agent, port):
    # type: (Agent, Port) -> None
    """Serve each caller in a thread of its own, for ever."""
    while True:
        listener = port.open()
        if listener:
            try:
                while True:
                    in_background(converse, agent, listener.accept()[0])
            except Exception:  # the card has gone, or there are no threads or descriptors left for now
                listener.close()
        time.sleep(0.5)


def converse(agent, caller):
    # type: (Agent, socket.socket) -> None
    try:
        caller.settimeout(IDLE)
        caller.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        agent.serve(lambda: caller.recv(1 << 16), caller.sendall)
    except socket.error:
        pass  # it gave up; if it still wants the reply, it will ask again
    caller.close()
