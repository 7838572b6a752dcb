"""Planning 1,000 manifests beside planning 100."""

from benchmarks.rig import EXAMPLES, median_seconds, rig, row

SECTOR = EXAMPLES / "interference" / "interference.img"


def seconds_to_plan(count: int) -> float:
    artwork = {"media": [{"file": str(SECTOR), "as": "floppy", "boot": True}]}
    with rig() as bench:
        for number in range(count):
            bench.manifest(f"benchmark-{number}", base="bare-pc", artwork=artwork, gate={"screen": {"moving": True}})
        return median_seconds(bench.command("plan", bench.folder), runs=3)


if __name__ == "__main__":
    hundred = seconds_to_plan(100)
    row("Planning 100 manifests", hundred, hundred, "100")
    row("Planning 1,000 manifests", seconds_to_plan(1000), hundred, "100")
