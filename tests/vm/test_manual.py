"""The commands of each job in the manual, as a reader would run them.

A comment says that one `exits 1`, or that it is `not run`. A YAML block's first line says which file it is added to.
"""

import os
import re
import shlex
import shutil
import subprocess

import pytest
import typer

from reconciler.cli import app
from tests.players import works
from tests.studio import ROOT, Studio
from tests.vm.conftest import close_down

JOBS = sorted(each.stem for each in (ROOT / "docs/jobs").glob("*.md"))
SITE = """<body bgcolor=white><h1>Weather of the day</h1><h1 id=sky>unknown</h1>
<script src="http://data.example.net/today.js"></script>"""


def blocks_of(job):
    return re.findall(r"```(yaml|sh)\n(.*?)```", (ROOT / f"docs/jobs/{job}.md").read_text(), re.DOTALL)


@pytest.fixture
def prepare(studio, player, sector):
    """What each job's reader has at its start."""

    def flash():
        player("ruffle")
        (studio.folder / works.make("ruffle", studio.folder)).rename(studio.folder / "garden.swf")

    def web_site():
        player("browser")
        studio.write("weather/index.html", SITE)
        studio.write("saved-data/today.js", "document.getElementById('sky').innerHTML = 'Heavy rain'")

    def sign():
        gate = {"within": 3, "holds": 1, "screen": {"moving": True}}
        studio.manifest("sign", "bare-pc", artwork=sector("echo"), gate=gate)

    def ripples():
        shutil.copy(ROOT / "examples/interference/interference.img", studio.folder / "ripples.img")
        medium = "artwork:\n  media: [{file: ripples.img, as: floppy, boot: true}]\n"
        gate = "gate: {holds: 1, screen: {moving: true}}\n"
        studio.apply(studio.write("ripples.yaml", f"version: 1\nname: ripples\nbase: bare-pc\n{medium}{gate}"))

    ways = {
        "flash": flash,
        "web-site": web_site,
        "gate-fails": sign,
        "own-disk": lambda: studio.write("xp.iso", bytes(65536)),
    }
    yield lambda job: ways.get(job, ripples)()
    for home in ("borrower", "new-home"):
        close_down(Studio(studio.folder, studio.folder / home))


@pytest.mark.full
@pytest.mark.own_home
@pytest.mark.timeout(3600)
@pytest.mark.parametrize("job", JOBS)
def test_a_jobs_commands_do_what_it_says(studio, prepare, job):
    prepare(job)
    person = {f"GIT_{role}_{part}": "a@example.org" for role in ("AUTHOR", "COMMITTER") for part in ("NAME", "EMAIL")}
    for kind, block in blocks_of(job):
        if kind == "yaml":
            heading, _, text = block.partition("\n")
            path = studio.folder / heading.removeprefix("# add to ")
            path.write_text(re.sub(r"(?m)^techniques:\n( +.*\n)*", "", path.read_text()) + text)
        for line in (each for each in block.splitlines() if kind == "sh" and "# not run" not in each):
            program, *arguments = shlex.split(line, comments=True)
            if program != "reconcile":
                subprocess.run([program, *arguments], cwd=studio.folder, env=os.environ | person, check=True)
                continue
            said = studio.run(*arguments, expect=int("# exits 1" in line)).stdout
            if re.search("sign-off|as before", line):
                assert "blocked" in said and "awaiting sign-off" in said, said
    if job == "web-site":
        assert "data.example.net" in studio.want(studio.folder / "weather.yaml").gate.network.reached


@pytest.mark.parametrize("job", JOBS)
def test_even_those_that_cannot_be_run_here_are_commands(job):
    lines = [line for kind, block in blocks_of(job) for line in block.splitlines() if line.startswith("reconcile ")]
    for line in lines:
        command, words = typer.main.get_command(app), shlex.split(re.sub(r"--home \S+", "", line), comments=True)[1:]
        while hasattr(command, "commands"):
            command = command.commands[words.pop(0)]
        assert command.make_context("reconcile", words).command is command
    assert lines
