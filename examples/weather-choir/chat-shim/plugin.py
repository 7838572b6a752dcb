"""Stands in for the chat server: after the client's HELLO, it says one line every few seconds."""

import itertools
import time

LINES = ["the wind has all my afternoons", "it is raining where you are", "we hum the pressure down"]


def setup(registry):
    state = {"singers": 0, "lines": 0}

    def serve(connection):
        if not connection.readline().startswith(b"HELLO"):
            return
        state["singers"] += 1
        for line in itertools.cycle(LINES):
            connection.send(f"SAY {line}\n".encode("latin-1"))
            state["lines"] += 1
            time.sleep(6)

    registry.register_tcp_handler(serve)
    registry.register_state_provider("chat", lambda: state)
