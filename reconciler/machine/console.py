"""The machine's screen, keyboard, pointer and loudspeaker, which need nothing of the guest."""

import io
import json
import re
import threading
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

import libvirt
import libvirt_qemu

from reconciler import files
from reconciler.catalog.goldens import Pointer
from reconciler.catalog.keyboard import Chord
from reconciler.deadline import pause
from reconciler.errors import HostError, NotConverged
from reconciler.machine.definition import AUDIO
from reconciler.machine.domain import Domain
from reconciler.machine.hypervisor import asking

if TYPE_CHECKING:
    from PIL.Image import Image

# Input has no acknowledgement, so it is paced as a quick hand would be. Faster, old guests drop some.
KEY_HOLD_MS = 15
KEY_INTERVAL = 0.05
MOVE_INTERVAL = 0.01
CLICK_INTERVAL = 0.06
TABLET_RANGE = 0x7FFF


class Console:
    def __init__(self, domain: Domain, pointer: Pointer) -> None:
        self._domain = domain
        self._pointer = pointer

    def frame(self) -> "Image":
        from PIL import Image

        picture = io.BytesIO()
        with asking(f"see the screen of {self._domain.name}"):
            stream = self._domain.hypervisor.connection().newStream()
            self._running().screenshot(stream, 0)
            while chunk := stream.recv(1 << 20):
                picture.write(chunk)
            stream.finish()
        return Image.open(picture).convert("RGB")  # PNG or PPM, as this QEMU was built

    def press(self, chords: Iterable[Chord]) -> None:
        with asking(f"type on {self._domain.name}"):
            handle = self._running()
            for chord in chords:
                handle.sendKey(libvirt.VIR_KEYCODE_SET_LINUX, KEY_HOLD_MS, list(chord), len(chord))
                pause(KEY_INTERVAL * len(chord))

    def click(self, x: int, y: int, button: str = "left", times: int = 1) -> None:
        self.point_at(x, y)
        for down in (True, False) * times:
            pause(CLICK_INTERVAL)
            self._send("btn", [{"button": button, "down": down}])

    def point_at(self, x: int, y: int) -> None:
        width, height = self.frame().size
        if not (0 <= x < width and 0 <= y < height):
            raise NotConverged(f"{x},{y} is off the screen, which is {width}x{height}; choose a point on it")
        x, y = x + self._pointer.offset[0], y + self._pointer.offset[1]
        if self._pointer.device == "ps2":
            self._roll_to(x, y, width, height)
        else:
            place = {"x": (x + 0.5) / width, "y": (y + 0.5) / height}
            self._send("abs", [{"axis": a, "value": int(TABLET_RANGE * min(max(v, 0), 1))} for a, v in place.items()])

    @contextmanager
    def noticing_resets(self) -> Iterator[threading.Event]:
        """The event is set if the machine restarts while the block lasts, as a crash in a boot sector makes it."""
        reset, connection = threading.Event(), self._domain.hypervisor.connection()
        with asking(f"watch {self._domain.name}"):
            kind = libvirt.VIR_DOMAIN_EVENT_ID_REBOOT
            subscription = connection.domainEventRegisterAny(self._running(), kind, lambda *_: reset.set(), None)
        try:
            yield reset
        finally:
            with suppress(libvirt.libvirtError):
                connection.domainEventDeregisterAny(subscription)

    @contextmanager
    def recording(self, target: Path) -> Iterator[None]:
        """Write what the guest plays to a WAV file, 16-bit mono, for as long as the block lasts."""
        self._stop_recordings()  # those of a command that was killed
        # The monitor's command line has its own quoting, so it gets a plain name that leads to the file.
        link = self._domain.folder.witness.with_suffix(".wav")
        files.remove(link)
        link.symlink_to(target)
        if complaint := self._monitor(f"wavcapture {link} {AUDIO} 22050 16 1").strip():
            raise HostError(f"QEMU cannot record the sound of {self._domain.name}: {complaint}")
        try:
            yield
        finally:
            link.unlink()
            with suppress(NotConverged):  # it was switched off meanwhile
                self._stop_recordings()

    def _stop_recordings(self) -> None:
        for _ in re.findall(r"^\[\d+\]", self._monitor("info capture"), re.MULTILINE):
            self._monitor("stopcapture 0")

    def _roll_to(self, x: int, y: int, width: int, height: int) -> None:
        """A mouse knows no positions: push it into the corner, then count from there, too slowly to accelerate."""
        scale, stride = self._pointer.scale, self._pointer.stride
        moves = [(-100, -100)] * (int(max(width, height) / scale) // 100 + 2)
        x, y = max(0, round(x / scale)), max(0, round(y / scale))
        moves += [(min(stride, max(0, x - n)), min(stride, max(0, y - n))) for n in range(0, max(x, y), stride)]
        for across, down in moves:
            self._send("rel", [{"axis": "x", "value": across}, {"axis": "y", "value": down}])
            pause(MOVE_INTERVAL)

    def _send(self, kind: str, data: list[dict[str, Any]]) -> None:
        events = [{"type": kind, "data": each} for each in data]
        command = json.dumps({"execute": "input-send-event", "arguments": {"events": events}})
        reply = json.loads(self._monitor(command, libvirt_qemu.VIR_DOMAIN_QEMU_MONITOR_COMMAND_DEFAULT))
        if "error" in reply:
            raise HostError(
                f"QEMU refused pointer input: {reply['error'].get('desc')}; check the golden's pointer hint"
            )

    def _monitor(self, command: str, dialect: int = libvirt_qemu.VIR_DOMAIN_QEMU_MONITOR_COMMAND_HMP) -> str:
        with asking(f"reach the monitor of {self._domain.name}"):
            return str(libvirt_qemu.qemuMonitorCommand(self._running(), command, dialect))

    def _running(self) -> libvirt.virDomain:
        handle = self._domain.handle()
        if not handle.isActive():
            raise NotConverged(f"{self._domain.folder.name} is powered off; `reconcile apply` starts it")
        return handle
