"""Exporting a bundle, beside a copy and a checksum of the same bytes."""

from benchmarks.rig import EXAMPLES, measured, rig, row, seconds_of
from reconciler import files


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
