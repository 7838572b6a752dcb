"""Python run inside the agent itself, which even a guest with no processes can offer."""

import sys
import traceback

from agentbox.dialect import holding, text, threading

MYPY = False
if MYPY:
    from typing import Any

MAX_OUTPUT = 256 * 1024


class Transcript:
    """The end of what is written."""

    def __init__(self):
        # type: () -> None
        self.parts = []  # type: list[str]

    def write(self, part):
        # type: (str) -> None
        self.parts.append(text(part))
        if len(self.parts) > 1000:
            self.parts = [self.end()]

    def flush(self):
        # type: () -> None
        pass

    def end(self):
        # type: () -> str
        return "".join(self.parts)[-MAX_OUTPUT:]


class Snippets:
    def __init__(self):
        # type: () -> None
        self.lock = threading.Lock()  # all snippets share sys.stdout

    def do_python(self, code):
        # type: (str) -> Any
        return holding(self.lock, run, code)


def run(code):
    # type: (str) -> dict[str, Any]
    transcript, error = Transcript(), None
    original, sys.stdout = sys.stdout, transcript
    try:
        try:
            eval(compile(code.replace("\r\n", "\n") + "\n", "<snippet>", "exec"), {"__name__": "__main__"})
        except (Exception, SystemExit, KeyboardInterrupt):
            error = "".join([text(line) for line in traceback.format_exception(*sys.exc_info())])[-MAX_OUTPUT:]
    finally:
        sys.stdout = original
    return {"output": transcript.end(), "error": error}
