"""Serving with no threads: callers, the gateway and chores take turns."""

import select
import socket
import time

from agentbox.core import Lines
from agentbox.dialect import EMPTY, describe_error
from agentbox.listening import say
from agentbox.polling import Gateway

MYPY = False
if MYPY:
    from typing import Callable

    from agentbox.core import Agent
    from agentbox.listening import Port

TURN = 0.25
PATIENCE = 30
MAX_CALLERS = 8
"""The oldest is dropped for one more. A caller from before a revert never hangs up."""


class Turns:
    def __init__(self, agent, port, chores):
        # type: (Agent, Port | None, list[Callable[[], None]]) -> None
        self.agent, self.port, self.chores = agent, port, chores
        self.listener = None  # type: socket.socket | None
        self.callers = []  # type: list[socket.socket]
        self.lines = {}  # type: dict[socket.socket, Lines]
        self.gateway = None  # type: Gateway | None

    def do_set_polling(self, url):
        # type: (str | None) -> None
        self.gateway = (url is not None and Gateway(url)) or None

    def serve(self):
        # type: () -> None
        while True:
            for turn in [self.listen, self.poll] + self.chores:
                try:
                    turn()
                except (SystemExit, KeyboardInterrupt):  # which are exceptions like any other in 2.3
                    raise
                except Exception:  # the Finder can be too busy to answer
                    say(repr(describe_error()))
                    time.sleep(TURN)

    def listen(self):
        # type: () -> None
        self.listener = self.listener or (self.port and self.port.open()) or None
        if not self.listener:
            time.sleep(TURN)
            return
        for ready in select.select(self.callers + [self.listener], [], [], TURN)[0]:
            if ready is self.listener:
                self.admit(ready.accept()[0])
            else:
                self.hear(ready)

    def admit(self, caller):
        # type: (socket.socket) -> None
        caller.settimeout(PATIENCE)
        self.callers.append(caller)
        self.lines[caller] = Lines()
        if len(self.callers) > MAX_CALLERS:
            self.drop(self.callers[0])

    def hear(self, caller):
        # type: (socket.socket) -> None
        try:
            data = caller.recv(1 << 16)
            for line in self.lines[caller].feed(data):
                caller.sendall(self.agent.answer(line))
        except socket.error:
            data = EMPTY
        if not data:
            self.drop(caller)

    def drop(self, caller):
        # type: (socket.socket) -> None
        self.callers.remove(caller)
        del self.lines[caller]
        caller.close()

    def poll(self):
        # type: () -> None
        gateway = self.gateway
        calls = gateway and gateway.exchange(EMPTY, 0)
        while gateway and calls:
            calls = gateway.exchange(EMPTY.join([self.agent.answer(line) for line in calls]), 0)
