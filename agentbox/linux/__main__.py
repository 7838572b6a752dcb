"""Serve every virtio-serial lane, each in a thread of its own, so that a slow call delays no other."""

import glob
import json
import os
import select
import threading

from agentbox.core import Agent
from agentbox.files import Files
from agentbox.linux.runs import Runs
from agentbox.linux.system import System
from agentbox.snippets import Snippets

LANES = "/dev/virtio-ports/org.reconcile.agent.*"


def make_agent(state):
    # type: (str) -> Agent
    return Agent(json, [Files(), Snippets(threading.Lock()), Runs(state), System()])


def serve_lane(agent, path):
    # type: (Agent, str) -> None
    port = os.open(path, os.O_RDWR)
    # With no host connected a port reads as ended and always polls as ready. Only an
    # edge-triggered wait sleeps until the host comes back.
    changes = select.epoll()
    changes.register(port, select.EPOLLIN | select.EPOLLOUT | select.EPOLLET)

    def send(data):
        # type: (bytes) -> None
        while data:
            data = data[os.write(port, data) :]

    while True:
        agent.serve(lambda: os.read(port, 1 << 16), send)
        changes.poll(1)


def main():
    # type: () -> None
    agent = make_agent("/var/lib/agentbox")
    for path in glob.glob(LANES):
        threading.Thread(target=serve_lane, args=(agent, path)).start()
    # A machine with no lanes, as in plain QEMU, still needs its supervised work kept up.
    threading.Event().wait()


if __name__ == "__main__":
    main()
