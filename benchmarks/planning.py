"""Planning 1,000 manifests beside planning 100."""

from benchmarks.rig import EXAMPLES, Command, Rig, in_turns, rig, row

SECTOR = EXAMPLES / "interference" / "interference.img"


def planning(bench: Rig, count: int) -> Command:
    artwork = {"media": [{"file": str(SECTOR), "as": "floppy", "boot": True}]}
    for number in range(count):
        bench.manifest(f"benchmark-{number}", base="bare-pc", artwork=artwork, gate={"screen": {"moving": True}})
    return bench.command("plan", bench.folder)


if __name__ == "__main__":
    with rig() as few, rig() as many:
        times = in_turns({"100 manifests": planning(few, 100), "1,000 manifests": planning(many, 1000)}, rounds=3)
    for title, seconds in times.items():
        row(f"Planning {title}", seconds, times["100 manifests"], "100")
