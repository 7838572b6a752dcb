"""The edit loop beside a cold apply."""

from benchmarks.rig import EXAMPLES, Rig, rig, row

FIRST_LIGHT = EXAMPLES / "first-light"


def seconds_to_the_gate(bench: Rig, last_line: str, holds: int) -> float:
    lines = ("one", "two", "three", "four", last_line)
    steps = ({"run": ["sh", "-c", f"echo {line} >> /root/log"]} for line in lines)
    manifest = bench.manifest(
        "benchmark-converge",
        base="linux-desktop",
        machine={"warm_clone": False},
        artwork={"source": str(FIRST_LIGHT), "entry": "dawn.py"},
        techniques=[{"use": "open-world", "with": {"steps": [step]}} for step in steps],
        gate={"process": "dawn.py", "holds": holds, "screen": {"moving": True}},
    )
    return bench.seconds_until(manifest, "started", "gate")


def main() -> None:
    with rig() as bench:
        bench.golden()
        cold = seconds_to_the_gate(bench, "five", holds=3)
        row("Cold apply, five techniques", cold, cold, "a cold apply")
        row("Editing the gate", seconds_to_the_gate(bench, "five", holds=4), cold, "a cold apply")
        row("Editing the last technique", seconds_to_the_gate(bench, "FIVE", holds=4), cold, "a cold apply")


if __name__ == "__main__":
    main()
