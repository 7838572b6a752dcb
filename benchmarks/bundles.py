"""Exporting a bundle, beside a copy and a checksum of the same bytes."""

import os
import subprocess
import time
from pathlib import Path

from benchmarks.rig import EXAMPLES, rig, row, seconds_of
from reconciler import files


def measured(command: list[str | Path]) -> tuple[float, float]:
    """Seconds, and megabytes at the peak."""
    began, process = time.monotonic(), subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.monotonic() - began, usage.ru_maxrss / 1000


def main() -> None:
    with rig() as bench:
        name, artwork = "benchmark-export", {"source": str(EXAMPLES / "first-light"), "entry": "dawn.py"}
        manifest = bench.manifest(name, base="linux-desktop", artwork=artwork, gate={"process": "dawn.py"})
        seconds_of(bench.command("apply", manifest))
        for kind in ("thin", "fat"):
            bundle, copy = bench.folder / kind, bench.folder / f"{kind} copy"
            seconds, memory = measured(bench.command("bundle", "export", name, "--kind", kind, "-o", bundle))
            script = 'cp -r "$1" "$2" && find "$2" -type f -exec sha256sum {} + -exec sync {} +'
            plainly, _ = measured(["sh", "-c", script, "-", bundle, copy])
            title = f"A {kind} bundle of {files.disk_usage(bundle) / 1e6:.0f} MB, in {memory:.0f} MB of memory"
            row(title, seconds, plainly, "cp, sha256sum and sync")


if __name__ == "__main__":
    main()
