"""Programs that the host launched, each known by the id that the host gave it."""

import os
import re
import time

from agentbox import dialect
from agentbox.dialect import EMPTY, attempt, holding, in_background, monotonic, raw, read_end, text, threading

MYPY = False
if MYPY:
    from typing import Any

    from agentbox.launching import Child, Launcher

TAIL = 8 * 1024
MAX_LOG = 16 * 1024 * 1024


class Life:
    """One start of a run, to its end."""

    def __init__(self, launcher, spec, logs):
        # type: (Launcher, dict[str, Any], list[str]) -> None
        self.child = None  # type: Child | None
        self.error = None  # type: str | None
        self.exit_code = None  # type: int | None
        self.ended = threading.Event()
        self.began = self.last_seen = monotonic()
        try:
            self.child = launcher.start(spec["run"], spec["argv"], spec["cwd"], spec["env"], logs)
        except Exception:
            self.error = dialect.describe_error()
            self.ended.set()
        else:
            in_background(self.attend, self.child)

    def attend(self, child):
        # type: (Child) -> None
        code = child.wait()
        self.last_seen, self.exit_code = monotonic(), code
        self.ended.set()

    def processes(self):
        # type: () -> list[dict[str, Any]]
        return (self.child and self.child.processes()) or []

    def kill(self):
        # type: () -> None
        if self.child:
            self.child.kill()
            self.ended.wait(5)


class Run:
    """One launch. Its output goes to files, so that a full pipe never stops the work."""

    def __init__(self, runs, spec):
        # type: (Runs, dict[str, Any]) -> None
        self.runs, self.spec = runs, spec
        self.logs = [os.path.join(runs.folder, str(spec["run"]) + suffix) for suffix in (".out", ".err")]
        self.lock = threading.Lock()
        self.forgotten = False
        self.start()
        in_background(self.attend)

    def start(self):
        # type: () -> None
        self.spec["starts"] += 1
        if self.spec["restart_after"] is not None:
            attempt(self.runs.save, self.spec)  # a full disk must not keep the work down
        self.life = Life(self.runs.launcher, self.spec, self.logs)

    def attend(self):
        # type: () -> None
        while not self.forgotten:
            has_ended, delay = self.life.exit_code is not None or not self.life.child, self.spec["restart_after"]
            if has_ended and delay is not None:
                time.sleep(delay)
                holding(self.lock, self.revive)
            else:
                time.sleep(1)
            for path in self.logs:
                attempt(self.trim, path)

    def revive(self):
        # type: () -> None
        if not self.forgotten and (self.life.exit_code != 0 or not self.life.processes()):
            self.life.kill()
            self.start()

    def trim(self, path):
        # type: (str) -> None
        """A work that chatters for months must not fill the disk."""
        if not self.spec["keep_output"] and os.path.getsize(path) > MAX_LOG:
            dialect.write(path, EMPTY)

    def forget(self, kill):
        # type: (bool) -> None
        self.forgotten = True
        if kill:
            self.life.kill()
        for path in self.logs:
            attempt(os.remove, path)
        if self.spec["restart_after"] is not None:
            attempt(os.remove, self.runs.record)

    def status(self):
        # type: () -> dict[str, Any]
        life = self.life
        exit_code, processes = life.exit_code, life.processes()
        if exit_code is None and not processes:  # it has died this instant
            life.ended.wait(2)
            exit_code = life.exit_code
        if exit_code is None and life.child:
            life.last_seen = monotonic()
        stdout, stderr = [self.runs.launcher.decode(attempt(read_end, path, TAIL) or EMPTY) for path in self.logs]
        return {
            "spawned": life.child is not None,
            "error": life.error,
            "exit_code": exit_code,
            "seconds": max(0, life.last_seen - life.began),
            "starts": self.spec["starts"],
            "processes": processes,
            "stdout": stdout,
            "stderr": stderr,
            "stdout_file": text(self.logs[0]),
            "stderr_file": text(self.logs[1]),
        }


class Runs:
    def __init__(self, json, launcher, folder):
        # type: (Any, Launcher, str) -> None
        self.json, self.launcher, self.folder = json, launcher, folder
        self.record = os.path.join(folder, "supervised.json")
        self.runs = {}  # type: dict[str, Run]
        self.lock = threading.Lock()
        try:
            spec = json.loads(text(read_end(self.record, MAX_LOG)))
        except (EnvironmentError, ValueError):
            return
        # After a restart of the agent alone, the work may still be up; it must not run twice.
        launcher.kill_leftovers(spec["run"])
        self.runs[spec["run"]] = Run(self, spec)

    def save(self, spec):
        # type: (dict[str, Any]) -> None
        target = open(self.record + ".new", "wb")
        try:
            target.write(raw(self.json.dumps(spec)))
            target.flush()
            os.fsync(target.fileno())
        finally:
            target.close()
        self.launcher.replace(self.record + ".new", self.record)

    def named(self, run):
        # type: (str) -> Run
        if run not in self.runs:
            raise ValueError("this boot has no run called " + run)
        return self.runs[run]

    def add(self, spec):
        # type: (dict[str, Any]) -> None
        if spec["run"] not in self.runs:
            dialect.make_folder(self.folder)
            self.runs[spec["run"]] = Run(self, spec)

    def do_launch(self, run, argv, cwd=None, env=None, keep_output=False):
        # type: (str, list[str], str | None, dict[str, str] | None, bool) -> dict[str, Any]
        """Start a program. Launching the same run again starts nothing, so a call can be repeated."""
        if not re.match(r"[A-Za-z0-9_][A-Za-z0-9_.-]*\Z", run) or not isinstance(argv, list) or not argv:
            raise TypeError("a launch takes a run id of letters, digits and dots, and a list of arguments")
        spec = {"run": run, "argv": argv, "cwd": cwd, "env": env or {}, "keep_output": keep_output}
        holding(self.lock, self.add, dict(spec, starts=0, restart_after=None))
        return self.named(run).status()

    def do_run_status(self, run, wait=0):
        # type: (str, float) -> dict[str, Any] | None
        """How a run stands, after up to `wait` seconds for it to end. Nothing if this boot never had it."""
        found = self.runs.get(run)
        if found is None:
            return None
        found.life.ended.wait(wait)
        return found.status()

    def do_forget_run(self, run, kill=False):
        # type: (str, bool) -> None
        """Also the runs whose ids start with this one and a dot."""
        for name in [name for name in list(self.runs) if (name + ".").startswith(run + ".")]:
            found = self.runs.pop(name, None)
            if found:
                holding(found.lock, found.forget, kill)

    def do_supervise(self, run, restart_after):
        # type: (str, float) -> None
        """From now on, start this run again whenever it dies and whenever the guest boots."""
        spec = self.named(run).spec
        spec["restart_after"] = max(0.1, float(restart_after))
        self.save(spec)
