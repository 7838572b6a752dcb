"""The agent's command line, and its life on a system with threads."""

import getopt
import re
import sys
import time

from agentbox.dialect import describe_error, in_background
from agentbox.listening import Port, listen, say
from agentbox.polling import Gateway, Polling

MYPY = False
if MYPY:
    import socket
    from typing import Callable

    from agentbox.core import Agent

USAGE = """usage: python FILE [--tcp HOST:PORT] [--poll URL] [--state FOLDER]
  --tcp    listen here, as soon as the address exists. Whoever reaches it controls this machine.
  --poll   fetch calls from this http:// address
  --state  where the output of launched programs is kept"""


class Options:
    def __init__(self, arguments, state):
        # type: (list[str], str) -> None
        try:
            pairs, rest = getopt.getopt(arguments, "h", ["tcp=", "poll=", "state=", "help"])
            given = dict(pairs)
            if rest:
                raise ValueError("%r is not an option" % rest[0])
            self.state = given.get("--state", state)
            self.poll = given.get("--poll")
            self.tcp = None  # type: tuple[str, int] | None
            if "--tcp" in given:
                self.tcp = address_of(given["--tcp"])
            if self.poll is not None:
                Gateway(self.poll)
        except (getopt.GetoptError, ValueError):
            say("%s\n%s" % (describe_error(), USAGE))
            sys.exit(2)
        if "-h" in given or "--help" in given:
            say(USAGE)
            sys.exit(0)


def address_of(written):
    # type: (str) -> tuple[str, int]
    found = re.match(r"([A-Za-z0-9.-]+):([0-9]{1,5})$", written)
    if not found or int(found.group(2)) > 65535:
        raise ValueError("--tcp %r is not an address; write it as in 10.0.3.15:9009" % written)
    return found.group(1), int(found.group(2))


def serve(agent, options, lanes=None, prepare=None):
    # type: (Agent, Options, Callable[[Agent], None] | None, Callable[[socket.socket], object] | None) -> None
    """Until the agent is ended. Even with no transport, supervised work must be kept up."""
    polling = Polling(agent)
    polling.do_set_polling(options.poll)
    agent.add(polling)
    in_background(polling.poll)
    if options.tcp:
        in_background(listen, agent, Port(options.tcp, prepare))
    if lanes:
        lanes(agent)
    try:
        while True:
            time.sleep(3600)
    except KeyboardInterrupt:
        sys.exit(130)
