"""What each system must provide for programs to be started, and running one to its end."""

import os

from agentbox.core import new_id
from agentbox.dialect import attempt, in_background, make_folder, read_end, text, threading

MYPY = False
if MYPY:
    from typing import Any

MAX_OUTPUT = 256 * 1024


class Child:
    """A program that has been started."""

    def wait(self):
        # type: () -> int
        """Its exit code, which is negative for a signal. Asked once."""
        raise NotImplementedError

    def processes(self):
        # type: () -> list[dict[str, Any]]
        """Itself and its descendants, as far as they are alive."""
        raise NotImplementedError

    def kill(self):
        # type: () -> None
        """With its descendants."""
        raise NotImplementedError


class Launcher:
    def start(self, run, argv, cwd, env, logs):
        # type: (str, list[str], str | None, dict[str, str], list[str]) -> Child
        """As opening the file would. Output and errors are added to the two `logs`."""
        raise NotImplementedError

    def shell(self, command):
        # type: (str) -> list[str]
        raise NotImplementedError

    def kill_leftovers(self, run):
        # type: (str) -> None
        """End what an earlier agent started under this id."""
        raise NotImplementedError

    def replace(self, source, target):
        # type: (str, str) -> None
        os.rename(source, target)

    def decode(self, output):
        # type: (bytes) -> str
        return text(output)


class Commands:
    """Output goes to files, so that a descendant which stays behind holds nothing up."""

    def __init__(self, launcher, folder):
        # type: (Launcher, str) -> None
        self.launcher, self.folder = launcher, folder

    def do_shell(self, command, timeout=60):
        # type: (str, float) -> dict[str, Any]
        return self.capture(self.launcher.shell(command), timeout)

    def capture(self, argv, timeout=60):
        # type: (list[str], float) -> dict[str, Any]
        run, ended, codes, timeout = new_id(), threading.Event(), [], float(timeout)
        logs = [os.path.join(self.folder, run + suffix) for suffix in (".out", ".err")]

        def attend():
            # type: () -> None
            codes.append(child.wait())
            ended.set()

        make_folder(self.folder)
        try:
            child = self.launcher.start(run, argv, None, {}, logs)
            in_background(attend)
            ended.wait(timeout)
            if not codes:
                child.kill()
                ended.wait(5)
                raise RuntimeError("%s did not end within %g s, and was killed" % (argv[0], timeout))
            stdout, stderr = [self.launcher.decode(read_end(path, MAX_OUTPUT)) for path in logs]
            return {"exit_code": codes[0], "stdout": stdout, "stderr": stderr}
        finally:
            for path in logs:
                attempt(os.remove, path)

    def output_of(self, *argv):
        # type: (*str) -> str
        done = self.capture(list(argv))
        if done["exit_code"]:
            raise RuntimeError("%s: %s" % (argv[0], (done["stderr"] or done["stdout"]).strip()))
        return text(done["stdout"])
