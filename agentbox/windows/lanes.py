"""The virtio-serial transport. Each lane has a thread, so that a slow call delays no other."""

import ctypes
import time

from agentbox.dialect import attempt, in_background
from agentbox.windows import api
from agentbox.windows.api import DWORD, kernel32

MYPY = False
if MYPY:
    from agentbox.core import Agent

LANE = r"\\.\Global\org.reconcile.agent.%d"
MAX_LANES = 8
PIECE = 4096
"""The driver refuses a write that does not fit its queue at once."""


def serve_lanes(agent):
    # type: (Agent) -> None
    for number in range(MAX_LANES):
        in_background(keep_lane, agent, LANE % number)


def keep_lane(agent, path):
    # type: (Agent, str) -> None
    """The driver may be loaded late, or never."""
    while True:
        port = kernel32.CreateFile(path, api.GENERIC_READ | api.GENERIC_WRITE, 0, None, api.OPEN_EXISTING, 0, None)
        if port == -1:
            time.sleep(3)
            continue
        attempt(serve_lane, agent, port)
        kernel32.CloseHandle(port)
        time.sleep(0.02)  # with no host connected a read fails at once, and there is nothing to wait on


def serve_lane(agent, port):
    # type: (Agent, int) -> None
    room, count = ctypes.create_string_buffer(1 << 16), DWORD()

    def receive():
        # type: () -> bytes
        api.must(kernel32.ReadFile(port, room, len(room), count, None), "the lane")
        return ctypes.string_at(room, count.value)

    def send(data):
        # type: (bytes) -> None
        sent = 0
        while sent < len(data):
            piece = data[sent : sent + PIECE]
            api.must(kernel32.WriteFile(port, ctypes.c_char_p(piece), len(piece), count, None), "the lane")
            sent += count.value

    agent.serve(receive, send)
