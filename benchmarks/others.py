"""kcli and ansible, each keeping one machine on our golden, with no network card, in the home's own libvirt daemon."""

import json
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from xml.sax.saxutils import escape

import libvirt

from benchmarks.rig import Command
from reconciler import files
from reconciler.machine import qcow

PROGRAMS = Path(__file__).parents[1] / ".cache" / "peers" / "bin"
PINS = ("kcli==99.0.202610251748", "ansible==12.*", "libvirt-python", "lxml")


def install() -> None:
    """In a virtual environment of their own."""
    done = PROGRAMS.with_name("installed")
    if not (done.exists() and done.read_text() == repr(PINS)):
        subprocess.run([sys.executable, "-m", "venv", "--clear", PROGRAMS.parent], check=True)
        subprocess.run([PROGRAMS / "pip", "install", "--quiet", "--no-compile", *PINS], check=True)
        done.write_text(repr(PINS))


@contextmanager
def kcli(folder: Path, uri: str, golden: Path) -> Iterator[Command]:
    """Yield the command that finds nothing to do."""
    name, pool = "benchmark-kcli", folder / "pool"
    pool.mkdir()
    files.link_or_copy(golden, pool / "golden.qcow2")
    client = {"type": "kvm", "url": uri, "pool": name, "nets": [], "cloudinit": False, "virttype": "qemu"}
    files.write_text(folder / ".kcli" / "config.yml", json.dumps({"default": {"client": "ours"}, "ours": client}))
    machine = {"image": "golden.qcow2", "memory": 512, "numcpus": 1, "disks": [16], "nets": [], "cpumodel": "qemu64"}
    files.write_text(folder / "plan.yml", json.dumps({name: machine}))
    command = _peer("kcli", folder)
    with _removing(uri, name) as connection:
        xml = f"<pool type='dir'><name>{name}</name><target><path>{escape(str(pool))}</path></target></pool>"
        made = connection.storagePoolCreateXML(xml)
        try:
            subprocess.run(
                [*command, "create", "plan", "-f", folder / "plan.yml", name], check=True, capture_output=True
            )
            connection.lookupByName(name)
            yield [*command, "update", "plan", "-f", folder / "plan.yml", name]
        finally:
            made.destroy()


@contextmanager
def ansible(folder: Path, uri: str, golden: Path) -> Iterator[Command]:
    name, disk = "benchmark-ansible", folder / "ansible.qcow2"
    qcow.create_overlay(disk, str(golden), "qcow2")
    xml = (
        f"<domain type='qemu'><name>{name}</name><memory unit='MiB'>512</memory><os><type>hvm</type></os><devices>"
        f"<disk type='file'><driver type='qcow2'/><source file='{escape(str(disk))}'/><target dev='vda'/></disk>"
        "</devices></domain>"
    )
    tasks = [{"command": "define", "xml": xml}, {"name": name, "state": "running"}]
    play = {
        "hosts": "localhost",
        "gather_facts": False,
        "vars": {"ansible_python_interpreter": str(PROGRAMS / "python")},
    }
    play["tasks"] = [{"community.libvirt.virt": {"uri": uri, **task}} for task in tasks]
    files.write_text(folder / "play.yml", json.dumps([play]))
    command = [*_peer("ansible-playbook", folder), folder / "play.yml"]
    with _removing(uri, name):
        subprocess.run(command, check=True, stdin=subprocess.DEVNULL, capture_output=True)
        yield command


def _peer(program: str, home: Path) -> Command:
    """It may keep its byte code, as reconcile does."""
    return ["env", "-u", "PYTHONDONTWRITEBYTECODE", f"HOME={home}", "LC_ALL=C.UTF-8", PROGRAMS / program]


@contextmanager
def _removing(uri: str, name: str) -> Iterator[libvirt.virConnect]:
    with libvirt.open(uri) as connection:
        try:
            yield connection
        finally:
            with suppress(libvirt.libvirtError):
                connection.lookupByName(name).destroy()
            with suppress(libvirt.libvirtError):
                connection.lookupByName(name).undefine()
