"""Unpacking 20,000 files and 1 GB from each common container, beside 7-Zip doing the same."""

import subprocess
import sys

from benchmarks.rig import measured, rig, row
from reconciler import files
from reconciler.intake.readers import sevenzip

SEVEN_ZIP = sevenzip.find_program()
PACKERS = {
    "work.zip": f"{SEVEN_ZIP} a -mx1 work.zip large",
    "work.7z": f"{SEVEN_ZIP} a -mx1 work.7z large",
    "work.tar": "tar cf work.tar large",
    "work.iso": "genisoimage -quiet -J -r -o work.iso large",
}
UNPACK = "import sys, pathlib, reconciler.intake as intake; intake.unpack(*map(pathlib.Path, sys.argv[1:]))"


def main() -> None:
    with rig() as bench:
        bench.large_folder()
        for name, packer in PACKERS.items():
            subprocess.run(packer.split(), cwd=bench.folder, check=True, capture_output=True)
            subprocess.run("sync", check=True)
            source, ours, theirs = (bench.folder / each for each in (name, "ours", "theirs"))
            plainly, _ = measured(["sh", "-c", '"$0" x "$1" -o"$2" && sync', SEVEN_ZIP, source, theirs])
            seconds, memory = measured(["sh", "-c", '"$@" && sync', "-", sys.executable, "-c", UNPACK, source, ours])
            row(f"{name}, in {memory:.0f} MB of memory", seconds, plainly, "7-Zip")
            for each in (source, ours, theirs):
                files.remove(each)


if __name__ == "__main__":
    main()
