"""Python run inside the agent itself, which even a guest with no processes can offer."""

import sys
import traceback

MYPY = False
if MYPY:
    from typing import Any

MAX_OUTPUT = 256 * 1024


class Transcript:
    def __init__(self):
        # type: () -> None
        self.parts = []  # type: list[str]

    def write(self, text):
        # type: (str) -> None
        self.parts.append(text)

    def flush(self):
        # type: () -> None
        pass


class Snippets:
    def __init__(self, lock):
        # type: (Any) -> None
        """`lock` lets one snippet run at a time, since all of them share `sys.stdout`."""
        self.lock = lock

    def do_python(self, code):
        # type: (str) -> dict[str, Any]
        transcript = Transcript()
        error = None
        self.lock.acquire()
        original, sys.stdout = sys.stdout, transcript
        try:
            try:
                eval(compile(code + "\n", "<snippet>", "exec"), {"__name__": "__main__"})
            except (Exception, SystemExit):
                error = "".join(traceback.format_exception(*sys.exc_info()))
        finally:
            sys.stdout = original
            self.lock.release()
        return {"output": "".join(transcript.parts)[-MAX_OUTPUT:], "error": error}
