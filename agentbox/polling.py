"""The polling transport: the agent fetches calls from its gateway, and posts the replies. Inert until given a URL."""

import re
import socket
import time

from agentbox.core import Lines
from agentbox.dialect import EMPTY, NEWLINE, in_background, monotonic, raw, threading

MYPY = False
if MYPY:
    from agentbox.core import Agent

WAIT = 5
"""Seconds for which the gateway may hold a poll. Short, since after a revert the one under way is never answered."""
GRACE = 5
MAX_RESPONSE = 64 * 1024 * 1024
URL = re.compile(r"http://([A-Za-z0-9.-]+)(?::([0-9]{1,5}))?(/[!-~]*)?\Z")
LENGTH = re.compile(raw(r"(?im)^content-length: *([0-9]+)"))
END_OF_HEAD = raw("\r\n\r\n")


class Gateway:
    """HTTP/1.0 on a bare socket: old Pythons' libraries have no timeout, and would obey the artwork's proxy."""

    def __init__(self, url):
        # type: (str) -> None
        found = URL.match(url)
        if not found or int(found.group(2) or 80) > 65535:
            raise ValueError("%r cannot be polled; write it as http://HOST:PORT/PATH" % url)
        self.address = (str(found.group(1)), int(found.group(2) or 80))
        path = found.group(3) or "/"
        self.target = path + "?&"["?" in path]

    def exchange(self, replies, wait):
        # type: (bytes, int) -> list[bytes] | None
        """Hand over replies, and take the calls that are waiting. Nothing, if that failed."""
        head = "POST %swait=%d HTTP/1.0\r\nHost: %s:%d\r\n" % ((self.target, wait) + self.address)
        head += "Content-Type: application/x-ndjson\r\nContent-Length: %d\r\n\r\n" % len(replies)
        try:
            link = socket.socket(socket.AF_INET, socket.SOCK_STREAM)
            try:
                link.settimeout(wait + GRACE + len(replies) / 1e5)
                link.connect(self.address)
                link.sendall(raw(head) + replies)
                return Lines().feed(body_from(link) + NEWLINE)
            finally:
                link.close()
        except (socket.error, ValueError):
            return None


def body_from(link):
    # type: (socket.socket) -> bytes
    received = EMPTY
    while END_OF_HEAD not in received:
        data = link.recv(1 << 16)
        if not data or len(received) > 1 << 16:
            raise ValueError("this is not HTTP")
        received += data
    head, start = received.split(END_OF_HEAD, 1)
    if head.split()[1:2] not in ([raw("200")], [raw("204")]):
        raise ValueError("the gateway refused")
    stated = LENGTH.search(head)
    parts, missing = [start], min(int((stated and stated.group(1)) or MAX_RESPONSE), MAX_RESPONSE) - len(start)
    while missing > 0:
        parts.append(link.recv(1 << 16))
        if not parts[-1]:
            break
        missing -= len(parts[-1])
    return EMPTY.join(parts)


class Polling:
    def __init__(self, agent):
        # type: (Agent) -> None
        self.agent = agent
        self.gateway = None  # type: Gateway | None
        self.enabled = threading.Event()

    def do_set_polling(self, url):
        # type: (str | None) -> None
        if url is None:
            self.enabled.clear()
            self.gateway = None
        else:
            self.gateway = Gateway(url)
            self.enabled.set()

    def poll(self):
        # type: () -> None
        """For ever. Each call gets a thread, which posts its own reply, so that a slow one holds up no other."""
        while True:
            self.enabled.wait()
            began, gateway = monotonic(), self.gateway
            if not (gateway and self.fetch(gateway, EMPTY, WAIT)) and monotonic() - began < 0.5:
                time.sleep(0.5)

    def fetch(self, gateway, replies, wait):
        # type: (Gateway, bytes, int) -> list[bytes] | None
        calls = gateway.exchange(replies, wait)
        for line in calls or ():
            if self.gateway:
                in_background(self.deliver, gateway, line)
        return calls

    def deliver(self, gateway, line):
        # type: (Gateway, bytes) -> None
        reply = self.agent.answer(line)
        for pause in (0, 0.2, 1, 2, 4, 8):
            time.sleep(pause)
            if self.fetch(gateway, reply, 0) is not None:
                return
