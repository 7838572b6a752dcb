"""A build as libvirt's XML, and libvirt's XML as the fields that we own."""

import calendar
import shutil
import uuid
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, tostring

from reconciler.machine.acceleration import EMULATOR
from reconciler.machine.folder import SYSTEM_DISK, MachineFolder
from reconciler.machine.values import DATA_LINK, Blueprint, Build, Definition, Discs, Snapshot

OURS = "urn:reconcile:1"
QEMU = "http://libvirt.org/schemas/domain/qemu/1.0"
AUDIO = "audio1"

# Every PCI device has its place, so that one added later moves no other. 0x11 is for a second NIC.
VIDEO_SLOT, DISK_SLOT, SERIAL_SLOT, SOUND_SLOT, POINTER_SLOT, NIC_SLOT = 0x02, 0x04, 0x05, 0x06, 0x07, 0x10

SYSTEM_TARGETS = {"ide": "hda", "sata": "sda", "virtio": "vda"}
LIBVIRTS_OWN = {"emulator", "controller", "disk", "audio"}
"""Devices that libvirt adds or rewrites by itself, or that are compared in another way."""


def element(tag: str, *children: Element | None, text: object = None, **attributes: object) -> Element:
    node = Element(tag, {name: str(value) for name, value in attributes.items()})
    node.extend(child for child in children if child is not None)
    node.text = None if text is None else str(text)
    return node


def text_of(node: Element) -> str:
    return tostring(node, encoding="unicode")


def domain(folder: MachineFolder, build: Build, discs: Discs, stamp: str | None = None) -> Element:
    """With a stamp, the domain as we start it. With none, as it is defined, for whoever else might."""
    plan = build.blueprint
    mark = element(f"{{{OURS}}}artwork", name=folder.name, home=folder.home.id)
    arguments = ["-machine", f"pcspk-audiodev={AUDIO}"] if plan.sound == "pc-speaker" else []
    if plan.nic:  # libvirt's own kinds of network either need root, or let the guest out
        card, plug = folder.cable
        arguments += ["-netdev", f"dgram,id=wire,local.type=unix,local.path={card},remote.type=unix,remote.path={plug}"]
        arguments += ["-device", f"{plan.nic},netdev=wire,bus=pci.0,addr={NIC_SLOT:#x},romfile="]
    if stamp:
        mark.attrib |= {"stamp": stamp, "build": build.model_dump_json()}
    else:
        arguments += ["-chardev", f"file,id=witness,path={folder.witness}"]
    return element(
        "domain",
        element("name", text=folder.domain_name),
        element("uuid", text=uuid.uuid5(uuid.NAMESPACE_URL, f"{OURS}:{folder.domain_name}")),
        element("metadata", mark),
        element("memory", text=plan.memory // 1024, unit="KiB"),
        element("vcpu", text=plan.cpus),
        element("os", element("type", text="hvm", arch="x86_64", machine=build.chipset)),
        element("features", element("acpi"), element("apic"), element("vmport", state="off")),
        element("cpu", element("model", text=plan.cpu), mode="custom", check="none"),
        _clock(plan),
        element("devices", *_drives(folder, build, discs), *_devices(folder, plan)),
        element(f"{{{QEMU}}}commandline", *(element(f"{{{QEMU}}}arg", value=each) for each in arguments)),
        type="kvm" if build.accelerator == "kvm" else "qemu",
    )


def snapshot(folder: MachineFolder, build: Build, record: Snapshot, stamp: str | None) -> Element:
    """What libvirt must know to revert. It is derived each time, so it never names a stale path."""
    defined = domain(folder, build, record.discs)
    defined.tag = "inactiveDomain"
    return element(
        "domainsnapshot",
        element("name", text=record.name),
        element("state", text="running"),
        element("creationTime", text=int((folder.build(build.number) / "build.json").stat().st_mtime)),
        element("memory", snapshot="internal"),
        domain(folder, build, record.discs, stamp),
        defined,
    )


def drive(folder: MachineFolder, build: Build, target: str, disc: str | None) -> Element:
    slot = next((slot for slot in build.blueprint.slots if slot.target == target), None)
    kind = slot.kind if slot else "cdrom"
    path = folder.disc(build.number, disc) if disc else None
    return _disk(kind, path, target, "fdc" if kind == "floppy" else "ide", 1 if slot and slot.boot else None)


def _disk(kind: str, path: Path | None, target: str, bus: str, boot: int | None) -> Element:
    return element(
        "disk",
        element("driver", name="qemu", type="raw" if kind == "cdrom" else "qcow2"),
        element("source", file=path) if path else None,
        element("target", dev=target, bus=bus),
        element("readonly") if kind == "cdrom" else None,
        element("boot", order=boot) if boot else None,
        _pci(DISK_SLOT) if bus == "virtio" else None,
        type="file",
        device=kind,
    )


def _drives(folder: MachineFolder, build: Build, discs: Discs) -> Iterator[Element]:
    plan = build.blueprint
    order = 2 if any(slot.boot for slot in plan.slots) else 1
    yield _disk("disk", folder.build(build.number) / SYSTEM_DISK, SYSTEM_TARGETS[plan.disk_bus], plan.disk_bus, order)
    for target in (*(slot.target for slot in plan.slots), DATA_LINK):
        yield drive(folder, build, target, discs.get(target))


def _devices(folder: MachineFolder, plan: Blueprint) -> Iterator[Element]:
    yield element("emulator", text=shutil.which(EMULATOR) or f"/usr/bin/{EMULATOR}")
    yield element("video", element("model", type=plan.video), _pci(VIDEO_SLOT))
    yield element("memballoon", model="none")
    yield element("audio", id=1, type="none")
    yield element("controller", type="usb", model="piix3-uhci" if plan.pointer == "usb-tablet" else "none")
    if plan.disk_bus == "sata":
        yield element("controller", _pci(DISK_SLOT), type="sata", index=0)
    if plan.pointer != "ps2":
        bus = plan.pointer.removesuffix("-tablet")
        yield element("input", _pci(POINTER_SLOT) if bus == "virtio" else None, type="tablet", bus=bus)
    if plan.sound not in ("none", "pc-speaker"):
        yield element("sound", None if plan.sound == "sb16" else _pci(SOUND_SLOT), model=plan.sound)
    if plan.lanes:
        yield element("controller", _pci(SERIAL_SLOT), type="virtio-serial", index=0, ports=16)
    for lane in range(plan.lanes):
        yield element(
            "channel",
            element("source", mode="bind", path=folder.lane(lane)),
            element("target", type="virtio", name=f"org.reconcile.agent.{lane}"),
            element("address", type="virtio-serial", controller=0, bus=0, port=lane + 1),
            type="unix",
        )


def _pci(slot: int) -> Element:
    return element("address", type="pci", domain=0, bus=0, slot=slot, function=0)


def _clock(plan: Blueprint) -> Element:
    if plan.start_date is None:
        return element("clock", offset="utc")
    # Tracking the guest makes a revert put the hardware clock back too.
    start = calendar.timegm(plan.start_date.timetuple())
    return element("clock", element("timer", name="rtc", track="guest"), offset="absolute", start=start)


def read(node: Element) -> Definition:
    return Definition(
        accelerator=node.get("type", ""),
        chipset=_attribute(node, "os/type", "machine"),
        memory=1024 * min(int(each.text or 0) for each in node if each.tag in ("memory", "currentMemory")),
        cpus=int(node.findtext("vcpu", "1")),
        cpu=node.findtext("cpu/model") or _attribute(node, "cpu", "mode"),
        clock=f"{_attribute(node, 'clock', 'offset')} {_attribute(node, 'clock', 'start')}".strip(),
        drives={_attribute(disk, "target", "dev"): _describe_disk(disk) for disk in node.iterfind("devices/disk")},
        devices=tuple(sorted(filter(None, map(_describe_device, node.iterfind("devices/*"))))) + _arguments(node),
    )


def discs_in(node: Element) -> dict[str, Path]:
    """The file in each drive. One in an open tray is out of the guest's reach, and so not in."""
    return {
        _attribute(disk, "target", "dev"): Path(file)
        for disk in node.iterfind("devices/disk")
        if (file := _attribute(disk, "source", "file")) and _attribute(disk, "target", "tray") != "open"
    }


def _describe_disk(disk: Element) -> str:
    kind = disk.get("device", "")
    boot = _attribute(disk, "boot", "order")
    fixed = _attribute(disk, "source", "file") if kind == "disk" else ""
    return " ".join(filter(None, [_attribute(disk, "target", "bus"), kind, fixed, boot and f"(boot order {boot})"]))


def _describe_device(device: Element) -> str | None:
    if device.tag in LIBVIRTS_OWN or device.get("bus") == "ps2":
        return None
    details = (
        device.get("type"),
        device.get("model"),
        device.get("bus"),
        _attribute(device, "model", "type"),
    )
    channel = (_attribute(device, "target", "name"), _attribute(device, "source", "path"))
    return " ".join(filter(None, [device.tag, *details, *channel]))


def _arguments(node: Element) -> tuple[str, ...]:
    """Extra QEMU arguments, but for the witness, which only the defined domain has."""
    values = [argument.get("value", "") for argument in node.iter(f"{{{QEMU}}}arg")]
    return tuple(f"qemu {value}" for value in values if value != "-chardev" and ",id=witness," not in value)


def _attribute(node: Element, path: str, name: str) -> str:
    child = node.find(path)
    return "" if child is None else child.get(name, "")
