"""A workspace and artworks of a benchmark's own, in the user's home so that goldens are built only once."""

import json
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

EXAMPLES = Path(__file__).parents[1] / "examples"


@dataclass
class Rig:
    folder: Path

    def command(self, *arguments: str | Path) -> list[str | Path]:
        return ["env", f"RECONCILE_DRIVES={self.folder / 'drives'}", sys.executable, "-m", "reconciler", *arguments]

    def manifest(self, name: str, **fields: object) -> Path:
        path = self.folder / f"{name}.yaml"
        path.write_text(json.dumps({"version": 1, "name": name, **fields}))
        return path

    def time_to_verdict(self, manifest: Path) -> float:
        """Seconds from the start of an apply until its gate begins to watch."""
        began, reached = time.monotonic(), 0.0
        command = self.command("--log-json", "apply", manifest)
        with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
            for event in map(json.loads, process.stderr or ()):
                if (event["event"], event.get("kind")) == ("started", "gate"):
                    reached = time.monotonic() - began
        if process.returncode or not reached:
            raise SystemExit(f"{manifest} did not reach a passing gate")
        return reached


@contextmanager
def rig() -> Iterator[Rig]:
    with tempfile.TemporaryDirectory() as folder:
        made = Rig(Path(folder))
        try:
            yield made
        finally:
            for drive in made.folder.glob("drives/*"):
                subprocess.run(made.command("destroy", drive.name, "--yes", "--discard"), capture_output=True)


def median_seconds(command: list[str | Path], runs: int = 11) -> float:
    def once() -> float:
        began = time.monotonic()
        subprocess.run(command, check=True, capture_output=True)
        return time.monotonic() - began

    return statistics.median(once() for _ in range(runs))


def row(job: str, seconds: float, baseline: float, of: str) -> None:
    print(f"{job:<48}{seconds:7.2f} s{seconds / baseline:7.2f} x {of}")
