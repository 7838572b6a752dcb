"""A workspace and a home, used through the real command line."""

import json
import os
import signal
import subprocess
import sys
import textwrap
from dataclasses import dataclass, field
from pathlib import Path

from reconciler.errors import InvalidInput
from reconciler.home import Home
from reconciler.workbench.session import Session

ROOT = Path(__file__).parents[1]


@dataclass
class Studio:
    folder: Path
    home: Path
    env: dict = field(default_factory=dict)

    def __post_init__(self):
        self.folder.mkdir(parents=True, exist_ok=True)

    @property
    def session(self):
        return Session(Home(self.home, self.home / "drives", self.env.get("RECONCILE_LIBVIRT_URI")))

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else textwrap.dedent(content).lstrip("\n").encode())
        return path

    def manifest(self, name="work", base="linux-desktop", **fields):
        """JSON is YAML."""
        return self.write(f"{name}.yaml", json.dumps({"version": 1, "name": name, "base": base, **fields}, indent=1))

    def want(self, path):
        [want] = self.session.load([path])
        return want

    def problems(self, *paths):
        """What loading refuses, without the workspace's path."""
        try:
            self.session.load(paths)
        except InvalidInput as error:
            return [problem.replace(f"{self.folder}/", "") for problem in error.problems]
        return []

    def start(self, *arguments, program=("-m", "reconciler")):
        return subprocess.Popen(
            [sys.executable, *program, *map(str, arguments)],
            cwd=self.folder,
            env={**os.environ, "RECONCILE_HOME": str(self.home), **self.env},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
        )

    def run(self, *arguments, expect=0):
        process = self.start(*arguments)
        stdout, stderr = process.communicate(timeout=800)
        assert process.returncode == expect, f"exit code {process.returncode}\n{stderr}\n{stdout}"
        assert 'reconciler/cli/__init__.py", line' not in stderr, stderr
        return subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr)

    def is_killed_at(self, change, *arguments):
        """Kill a command just before its n-th change to a file. False, if it gets to its end first."""
        process = self.start(change, *arguments, program=("-P", ROOT / "tests/killed.py"))
        stdout, stderr = process.communicate(timeout=800)
        assert process.returncode in (0, -signal.SIGKILL), f"exit code {process.returncode}\n{stderr}\n{stdout}"
        return process.returncode != 0

    def json(self, *arguments, expect=0):
        return json.loads(self.run(*arguments, "--json", expect=expect).stdout)

    def report(self, *arguments, expect=0):
        [artwork] = self.json(*arguments, expect=expect)["artworks"]
        return artwork

    def apply(self, *arguments, expect=0):
        return self.report("apply", *arguments, expect=expect)

    def shell(self, name, command, expect=0):
        return self.run("guest", "exec", name, "--", "sh", "-c", command, expect=expect).stdout

    def pull(self, name, path):
        """A guest's file, read without touching the machine."""
        self.run("guest", "pull", name, path, self.folder / "pulled", "--force")
        return (self.folder / "pulled").read_text()


def kinds(report, ignore=("start-gateway",)):
    """The actions of a report, without the housekeeping that depends on what went before."""
    return [
        action["kind"]
        for action in report["actions"]
        if action["kind"] not in ("prune", "autopsy", "save-point", *ignore)
    ]


def steps(*listed, phase="prepare"):
    return {"use": "open-world", "phase": phase, "with": {"steps": list(listed)}}
