"""Programs that the host launched, each known by the id that the host gave it."""

import contextlib
import json
import os
import signal
import subprocess
import threading
import time

from agentbox.linux.processes import RUN_VARIABLE, list_processes

MYPY = False
if MYPY:
    from typing import Any

INTERPRETERS = {
    ".jar": ["java", "-jar"],
    ".pl": ["perl"],
    ".py": ["python3"],
    ".pyw": ["python3"],
    ".sh": ["sh"],
    ".tcl": ["wish"],
}
TAIL = 8 * 1024
MAX_LOG = 16 * 1024 * 1024


def command_for(argv):
    # type: (list[str]) -> list[str]
    """What opening the file would run. Files from old media have seldom kept their execute bit."""
    program = argv[0]
    if not os.path.isabs(program) or not os.path.isfile(program):
        return argv
    with open(program, "rb") as source:
        first_line = source.readline(256)
    if first_line.startswith(b"#!"):
        return os.fsdecode(first_line[2:]).strip().split(None, 1) + argv
    extension = os.path.splitext(program)[1].lower()
    if extension in INTERPRETERS:
        return INTERPRETERS[extension] + argv
    if not os.access(program, os.X_OK):
        os.chmod(program, os.stat(program).st_mode | 0o111)
    return argv


def session_variables():
    # type: () -> dict[str, str]
    """What a new login would get from /etc/environment, such as a proxy that was set after the agent started."""
    with contextlib.suppress(OSError, ValueError), open("/etc/environment") as source:
        pairs = [line.strip().split("=", 1) for line in source if "=" in line and not line.startswith("#")]
        return {name: value.strip("\"'") for name, value in pairs}
    return {}


def tail(path):
    # type: (str) -> str
    with open(path, "rb") as source:
        source.seek(max(0, os.path.getsize(path) - TAIL))
        return source.read().decode("utf-8", "replace")


class Run:
    """One launch. Its output goes to files, so that a full pipe never stops the work."""

    def __init__(self, folder, spec):
        # type: (str, dict[str, Any]) -> None
        self.spec = spec
        self.logs = [os.path.join(folder, spec["run"] + suffix) for suffix in (".out", ".err")]
        self.record = os.path.join(folder, "supervised.json")
        self.ended = threading.Event()
        self.forgotten = False
        self.start()
        threading.Thread(target=self.attend, daemon=True).start()

    def start(self):
        # type: () -> None
        self.spec["starts"] += 1
        self.save()
        self.process = None  # type: subprocess.Popen[bytes] | None
        self.error = None  # type: str | None
        self.began = self.last_seen = time.monotonic()
        environment = {**os.environ, **session_variables(), **self.spec["env"]}
        environment[RUN_VARIABLE] = self.spec["run"]
        with open(self.logs[0], "ab") as out, open(self.logs[1], "ab") as err:
            try:
                self.process = subprocess.Popen(
                    command_for(self.spec["argv"]),
                    cwd=self.spec["cwd"],
                    env=environment,
                    stdin=subprocess.DEVNULL,
                    stdout=out,
                    stderr=err,
                    start_new_session=True,
                )
                self.ended.clear()
            except (OSError, ValueError) as error:
                self.error = str(error)

    def save(self):
        # type: () -> None
        if self.spec["restart_after"] is not None:
            with open(self.record + ".new", "w") as target:
                json.dump(self.spec, target)
                target.flush()
                os.fsync(target.fileno())
            os.replace(self.record + ".new", self.record)

    def attend(self):
        # type: () -> None
        while not self.forgotten:
            if self.process and not self.ended.is_set():
                waiter = threading.Thread(target=self.process.wait, daemon=True)
                waiter.start()
                while waiter.is_alive():
                    waiter.join(10)
                    self.trim_logs()
                self.last_seen = time.monotonic()
            self.ended.set()
            delay = self.spec["restart_after"]
            time.sleep(1 if delay is None else delay)
            self.trim_logs()
            crashed = not self.process or self.process.returncode != 0
            if delay is not None and not self.forgotten and (crashed or not self.processes()):
                self.kill()
                self.start()

    def trim_logs(self):
        # type: () -> None
        """A work that chatters for months must not fill the disk."""
        for path in self.logs:
            with contextlib.suppress(OSError):
                if not self.spec["keep_output"] and os.path.getsize(path) > MAX_LOG:
                    os.truncate(path, 0)

    def processes(self):
        # type: () -> list[dict[str, Any]]
        """The launched process and its descendants, even those that left its session or its environment."""
        session = self.process.pid if self.process and not self.ended.is_set() else None
        return [p for p in list_processes() if p["run"] == self.spec["run"] or p["session"] == session]

    def status(self):
        # type: () -> dict[str, Any]
        ended = self.ended.is_set() or not self.process
        processes = self.processes()
        if not ended and not processes:  # it has died this instant
            ended = self.ended.wait(2)
        return {
            "spawned": self.process is not None,
            "error": self.error,
            "exit_code": self.process.returncode if self.process and ended else None,
            "seconds": (self.last_seen if ended else time.monotonic()) - self.began,
            "starts": self.spec["starts"],
            "processes": processes,
            "stdout": tail(self.logs[0]),
            "stderr": tail(self.logs[1]),
            "stdout_file": self.logs[0],
            "stderr_file": self.logs[1],
        }

    def kill(self):
        # type: () -> None
        for process in self.processes():
            with contextlib.suppress(OSError):
                os.kill(process["pid"], signal.SIGKILL)


class Runs:
    def __init__(self, folder):
        # type: (str) -> None
        self.folder = folder
        self.runs = {}  # type: dict[str, Run]
        self.lock = threading.Lock()
        os.makedirs(folder, exist_ok=True)
        with (
            contextlib.suppress(OSError, ValueError),
            open(os.path.join(folder, "supervised.json")) as source,
        ):
            spec = json.load(source)
            # After a restart of the agent alone, the work may still be up; it must not run twice.
            for process in list_processes():
                if process["run"] == spec["run"]:
                    os.kill(process["pid"], signal.SIGKILL)
            self.runs[spec["run"]] = Run(folder, spec)

    def do_launch(self, run, argv, cwd=None, env=None, keep_output=False):
        # type: (str, list[str], str | None, dict[str, str] | None, bool) -> dict[str, Any]
        """Start a program. Launching the same run again starts nothing, so a call can be repeated."""
        spec = {"run": run, "argv": argv, "cwd": cwd, "env": env or {}, "keep_output": keep_output}
        with self.lock:
            if run not in self.runs:
                self.runs[run] = Run(self.folder, dict(spec, starts=0, restart_after=None))
        return self.runs[run].status()

    def do_run_status(self, run, wait=0):
        # type: (str, float) -> dict[str, Any] | None
        """How a run stands, after up to `wait` seconds for it to end. Nothing if this boot never had it."""
        if run not in self.runs:
            return None
        self.runs[run].ended.wait(wait)
        return self.runs[run].status()

    def do_forget_run(self, run, kill=False):
        # type: (str, bool) -> None
        """Also the runs whose ids start with this one and a dot."""
        for name in [name for name in self.runs if (name + ".").startswith(run + ".")]:
            forgotten = self.runs.pop(name)
            forgotten.forgotten = True
            if kill:
                forgotten.kill()
                forgotten.ended.wait(5)
            for path in forgotten.logs:
                os.remove(path)

    def do_supervise(self, run, restart_after):
        # type: (str, float) -> None
        """From now on, start this run again whenever it dies and whenever the guest boots."""
        self.runs[run].spec["restart_after"] = restart_after
        self.runs[run].save()
