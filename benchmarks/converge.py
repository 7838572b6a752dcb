"""The edit loop beside a cold apply."""

from pathlib import Path

from benchmarks.rig import EXAMPLES, Rig, median_seconds, rig, row

FIRST_LIGHT = EXAMPLES / "first-light"


def manifest(bench: Rig, last_line: str, holds: int) -> Path:
    lines = ("one", "two", "three", "four", last_line)
    steps = ({"run": ["sh", "-c", f"echo {line} >> /root/log"]} for line in lines)
    return bench.manifest(
        "benchmark-converge",
        base="linux-desktop",
        machine={"warm_clone": False},
        artwork={"source": str(FIRST_LIGHT), "entry": "dawn.py"},
        techniques=[{"use": "open-world", "with": {"steps": [step]}} for step in steps],
        gate={"process": "dawn.py", "holds": holds, "screen": {"moving": True}},
    )


def main() -> None:
    with rig() as bench:
        median_seconds(bench.command("golden", "build", "linux-desktop"), runs=1)
        cold = bench.time_to_verdict(manifest(bench, "five", holds=3))
        row("Cold apply, five techniques", cold, cold, "a cold apply")
        row("Editing the gate", bench.time_to_verdict(manifest(bench, "five", holds=4)), cold, "a cold apply")
        edited = manifest(bench, "FIVE", holds=4)
        row("Editing the last technique", bench.time_to_verdict(edited), cold, "a cold apply")


if __name__ == "__main__":
    main()
