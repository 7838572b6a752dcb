"""Real guests. A worker's tests share one home, and many share one booted Linux guest."""

import contextlib
import os
import shutil
import signal
import subprocess
from pathlib import Path

import libvirt
import pytest

from reconciler.deadline import Deadline
from reconciler.engine import golden_steps
from reconciler.engine.loop import bring_up
from reconciler.files import link_or_copy, locked
from reconciler.golden.store import Store
from reconciler.machine.folder import short_path
from tests.studio import ROOT, Studio

WORKS = Path(__file__).parent / "works"
KEPT_GOLDENS = ROOT / ".cache" / "goldens"
KEPT_PLAYERS = ROOT / ".cache" / "players"
AS_THE_BENCH = {"name": "bench", "about": {}}
"""Puts an example on the shared guest. With a title of its own, it would be refused as another work."""


@pytest.fixture(scope="session")
def home(tmp_path_factory):
    """Deep, and with spaces and accents, as users' folders are."""
    path = tmp_path_factory.mktemp("home") / "Musée d'art, contemporain" / ("a rather long name " * 5).strip()
    yield path
    close_down(Studio(tmp_path_factory.mktemp("closing"), path))


@pytest.fixture(scope="session")
def linux_golden(home, tmp_path_factory):
    """Built by its recipe, unless an earlier run left an image of the same recipe."""
    with locked(KEPT_GOLDENS.with_suffix(".lock")):  # the other worker waits, and then finds it built
        if KEPT_GOLDENS.exists():
            shutil.copytree(KEPT_GOLDENS, home / "goldens", dirs_exist_ok=True)
        built = Studio(tmp_path_factory.mktemp("golden"), home).json("golden", "build", "linux-desktop")["built"]
        image = Path(built["path"])
        if not (KEPT_GOLDENS / image.name).exists():
            shutil.rmtree(KEPT_GOLDENS, ignore_errors=True)
            KEPT_GOLDENS.mkdir()
            for path in (image, home / "goldens" / "linux-desktop.json"):
                shutil.copy2(path, KEPT_GOLDENS)
    return image


@pytest.fixture
def player(studio):
    """Give the home a player as `apply` would, unless an earlier run or the other worker has left its image."""

    def install(id):
        catalog, store = studio.session.catalog(), Store.of_goldens(studio.session.home)
        golden, kept = catalog.players.get(id).on(catalog.goldens.get("linux-desktop")), KEPT_PLAYERS / id
        with locked(kept.with_suffix(".lock")):
            if kept.exists() and not store.current(golden.id):
                shutil.copytree(kept, store.folder, dirs_exist_ok=True, copy_function=_linked)
            studio.session.home.create()
            image = store.path(golden_steps.build(studio.session.context(f"_{id}"), golden, catalog, bring_up).sha256)
            if not (kept / image.name).exists():
                shutil.rmtree(kept, ignore_errors=True)
                for path in (image, store.folder / f"{golden.id}.json"):
                    _linked(path, kept / path.name)

    return install


@pytest.fixture
def gallery(tmp_path):
    elsewhere = Studio(tmp_path / "gallery", tmp_path / "another home")
    yield elsewhere
    close_down(elsewhere)


@pytest.fixture
def studio(tmp_path, home, request):
    """Machines that a test makes end with it. The shared one rests while it is not wanted."""
    studio = Studio(tmp_path / "œuvres à garder", home)
    before = studio.session.names()
    if "bench" in before and (shared := studio.session.context("bench").domain).power() != "off":
        is_wanted = "linux_golden" in request.fixturenames
        shared.unpause() if is_wanted else shared.pause()
    if request.node.get_closest_marker("own_home"):
        yield (alone := Studio(studio.folder, tmp_path / "own home"))
        close_down(alone)
        return
    yield studio
    for name in set(studio.session.names()) - {*before, "bench"}:
        studio.session.context(name).power_off()
        studio.session.context(name).domain.remove()
        shutil.rmtree(home / "drives" / name)


@pytest.fixture
def bench(studio, linux_golden, request):
    """Write the manifest of the shared Linux artwork. Each test gets a launch of its own, and is spared a boot."""

    def write(script="exec sleep 1000", gate=None, **fields):
        studio.write("work/run.sh", script)
        gate = gate if gate is not None else {"process": "sleep"}
        entry = {"path": "run.sh", "env": {"TEST": request.node.name}}
        artwork = {"source": "work", "entry": entry} | fields.pop("artwork", {})
        return studio.manifest("bench", artwork=artwork, gate={"holds": 1, **gate} if gate else None, **fields)

    return write


@pytest.fixture
def sector(studio):
    """Assemble one of the boot sectors in `works/`, and give it as a boot floppy."""

    def assemble(name, kind="floppy"):
        subprocess.run(["nasm", "-I", WORKS, "-o", studio.folder / f"{name}.img", WORKS / f"{name}.asm"], check=True)
        return {"media": [{"file": f"{name}.img", "as": kind, "boot": True}]}

    return assemble


@pytest.fixture
def pond(studio):
    """Write the manifest of a quick agentless artwork: the boot-sector example."""

    def write(name="pond", **fields):
        medium = shutil.copy(ROOT / "examples/interference/interference.img", studio.folder)
        artwork = {"media": [{"file": medium, "as": "floppy", "boot": True}]} | fields.pop("artwork", {})
        gate = {"holds": 1, "screen": {"moving": True}} | fields.pop("gate", {})
        return studio.manifest(name, "bare-pc", artwork=artwork, gate=gate, **fields)

    return write


@pytest.fixture
def virsh(studio):
    """A domain as someone with their own libvirt tools would get at it."""
    return lambda name: studio.session.hypervisor.connection().lookupByName(studio.session.context(name).domain.name)


def _linked(source, target):
    link_or_copy(Path(source), Path(target))


def close_down(studio):
    """End the home's guests and its daemon, and give the space back."""
    home = studio.session.home
    if (home.path / "libvirt").exists():
        for domain in studio.session.hypervisor.connection().listAllDomains(libvirt.VIR_CONNECT_LIST_DOMAINS_ACTIVE):
            domain.destroy()
        for name in studio.session.names():
            studio.session.context(name).gateway.stop()
        with contextlib.suppress(OSError):
            os.kill(pid := int((home.path / "libvirt/run/libvirt/libvirtd.pid").read_text()), signal.SIGTERM)
            any(not Path(f"/proc/{pid}").exists() for _ in Deadline(5).tries(0.02))  # it writes as it ends
        short_path(home).unlink(missing_ok=True)
    shutil.rmtree(home.path, ignore_errors=True)
