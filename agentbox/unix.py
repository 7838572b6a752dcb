"""Starting, finding and ending programs, as Linux and Mac OS X both do it."""

import os
import signal

from agentbox.dialect import EMPTY, attempt, raw, text
from agentbox.launching import Child, Launcher

MYPY = False
if MYPY:
    from typing import Any, Callable

RUN_VARIABLE = "RECONCILE_RUN"


class UnixChild(Child):
    def __init__(self, launcher, run, pid, reap):
        # type: (UnixLauncher, str, int, Callable[[], int]) -> None
        self.launcher, self.run, self.reap = launcher, run, reap
        self.session = pid  # type: int | None

    def wait(self):
        # type: () -> int
        code = self.reap()
        self.session = None  # the number may be given to another program now
        return code

    def processes(self):
        # type: () -> list[dict[str, Any]]
        return self.launcher.family(self.run, self.session)

    def kill(self):
        # type: () -> None
        self.launcher.kill_leftovers(self.run, self.session)


class UnixLauncher(Launcher):
    interpreters = {}  # type: dict[str, list[str]]

    def do_processes(self):
        # type: () -> list[dict[str, Any]]
        """Every live program, with its session and the run that it inherited from its ancestors, if any."""
        raise NotImplementedError

    def spawn(self, argv, cwd, env, outputs):
        # type: (list[bytes], bytes | None, dict[bytes, bytes], list[int]) -> tuple[int, Callable[[], int]]
        """In a session of its own. Returns its id, and what waits for its exit code."""
        raise NotImplementedError

    def session_variables(self):
        # type: () -> dict[str, str]
        """What a new login would get, such as a proxy that was set after the agent started."""
        return {}

    def do_kill(self, pid):
        # type: (int) -> None
        if int(pid) <= 1 or pid == os.getpid():
            raise ValueError("%d is not the process id of a program that may be ended" % pid)
        os.kill(pid, signal.SIGKILL)

    def start(self, run, argv, cwd, env, logs):
        # type: (str, list[str], str | None, dict[str, str], list[str]) -> Child
        environment = dict(getattr(os, "environb", os.environ))  # type: dict[Any, Any]
        for variables in (self.session_variables(), env, {RUN_VARIABLE: run}):
            for name in variables:
                environment[raw(name)] = raw(variables[name])
        outputs = [open(path, "ab") for path in logs]
        try:
            command = [raw(word) for word in self.command_for(argv)]
            pid, reap = self.spawn(command, raw(cwd or "") or None, environment, [each.fileno() for each in outputs])
        finally:
            for each in outputs:
                each.close()
        return UnixChild(self, run, pid, reap)

    def command_for(self, argv):
        # type: (list[str]) -> list[str]
        """What opening the file would run. Files from old media have seldom kept their execute bit."""
        program = raw(argv[0])
        if not os.path.isabs(program) or not os.path.isfile(program):
            return argv
        source = open(program, "rb")
        try:
            first_line = text(attempt(source.readline, 256) or EMPTY)
        finally:
            source.close()
        if first_line.startswith("#!"):
            return first_line[2:].strip().split(None, 1) + argv
        extension = os.path.splitext(argv[0])[1].lower()
        if extension in self.interpreters:
            return self.interpreters[extension] + argv
        if not os.access(program, os.X_OK):
            os.chmod(program, os.stat(program).st_mode | int("111", 8))
        return argv

    def shell(self, command):
        # type: (str) -> list[str]
        return ["/bin/sh", "-c", command]

    def family(self, run, session):
        # type: (str, int | None) -> list[dict[str, Any]]
        """A launched process and its descendants, even those that left its session or its environment."""
        return [each for each in self.do_processes() if each["run"] == run or each["session"] == session]

    def kill_leftovers(self, run, session=None):
        # type: (str, int | None) -> None
        for process in self.family(run, session):
            attempt(os.kill, process["pid"], signal.SIGKILL)
