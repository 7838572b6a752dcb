"""The virtio-serial transport. Each lane has a thread, so that a slow call delays no other."""

import glob
import os
import select

from agentbox.dialect import attempt, in_background

MYPY = False
if MYPY:
    from agentbox.core import Agent

LANES = "/dev/virtio-ports/org.reconcile.agent.*"


def serve_lanes(agent):
    # type: (Agent) -> None
    for path in glob.glob(LANES):
        in_background(serve_lane, agent, path)


def serve_lane(agent, path):
    # type: (Agent, str) -> None
    port = os.open(path, os.O_RDWR)
    # With no host connected a port reads as ended and always polls as ready. Only an
    # edge-triggered wait sleeps until the host comes back.
    changes = select.epoll()
    changes.register(port, select.EPOLLIN | select.EPOLLOUT | select.EPOLLET)

    def send(data):
        # type: (bytes) -> None
        for start in range(0, len(data), 1 << 15):  # the driver takes no more at once
            piece = data[start : start + (1 << 15)]
            while piece:
                piece = piece[os.write(port, piece) :]

    while True:
        attempt(agent.serve, lambda: os.read(port, 1 << 16), send)
        attempt(changes.poll, 1)
