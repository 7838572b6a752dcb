"""What the slow tests need, installed when first asked for."""

import os
import shutil
import subprocess

import pytest

from reconciler import files
from tests.studio import ROOT

CACHE = ROOT / ".cache/pythons"
EXACT = {("2.6", "linux-64"), ("3.5", "win-64")}
"""These come with nothing else, since no pip can be found for them."""


def cpython(version, platform="linux-64"):
    folder = CACHE / f"{platform}-{version}"
    with files.locked(CACHE / "lock"):
        if not (folder / "complete").exists():
            if not shutil.which("micromamba"):
                pytest.skip("micromamba is not installed, and old and Windows Pythons come through it")
            files.remove(folder)
            source, wanted = ["--channel", "conda-forge", "--platform", platform], f"python={version}"
            if (version, platform) in EXACT:
                wanted = micromamba("search", "--json", *source, wanted).partition('"url": "')[2].partition('"')[0]
            micromamba("create", "--yes", "--prefix", folder, *source, wanted)
            if platform == "win-64":
                files.remove(folder / "lib")  # Wine would take it for Lib
            (folder / "complete").touch()
    return str(folder / ("python.exe" if platform == "win-64" else "bin/python"))


def micromamba(*arguments):
    done = subprocess.run(["micromamba", *arguments], capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    return done.stdout


def debian(**packages):
    """Each program, with the packages that bring it."""
    lacking = [name for program, names in packages.items() if not shutil.which(program) for name in names.split()]
    if lacking:
        env = {**os.environ, "DEBIAN_FRONTEND": "noninteractive"}
        with files.locked(CACHE / "lock"):
            subprocess.run([ROOT / "scripts/setup", *lacking], check=True, env=env, timeout=800)
