"""The works that the gate is measured on, and the ways in which each is broken. A case's label is how it was made."""

import subprocess
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from string import Template
from typing import Any

from PIL import Image

from tests.players import works as players

HERE = Path(__file__).parent
NONE = "none"
FAULTS = {
    "asset": "a missing asset",
    "library": "a missing library",
    "truncated": "a truncated file",
    "host": "a dead host",
    "dialog": "an error dialog",
    "freeze": "a freeze",
    "crash": "a crash after ten seconds",
    "early": "a crash after two seconds",
    "black": "a black screen",
    "mute": "no sound",
    "deaf": "deaf to input",
}

Fields = dict[str, Any]


@dataclass(frozen=True)
class Work:
    where: str
    """A golden, or a player."""
    kind: str
    make: Callable[[Path, str], Fields]
    """Writes it into a folder, with a fault or with none, and returns its manifest's fields."""
    healthy: int
    """How many launches of it are judged."""
    faults: tuple[str, ...]
    is_quick: bool = True

    @property
    def name(self) -> str:
        return f"truth-{self.where}-{self.kind}"


def boot_sector(kind: str, folder: Path, fault: str) -> Fields:
    image = _assembled(folder / "rain.img", kind, fault)
    sector = image.read_bytes()[: 80 if fault == "truncated" else None]
    image.write_bytes(sector.ljust(1440 * 1024, b"\0"))
    return {"base": "bare-pc", "artwork": {"media": [{"file": "work/rain.img", "as": "floppy", "boot": True}]}}


def dos(kind: str, folder: Path, fault: str) -> Fields:
    _cut_short(_assembled(folder / "RAIN.COM", kind, fault, "-DDOS"), fault)
    return _on_linux("RAIN.COM", {"use": "dosbox", "with": {"cycles": "8088"}})


def window(player: str | None, kind: str, folder: Path, fault: str) -> Fields:
    _filled_in("window.txt", folder / "rain.py", kind, fault, python=player or "python3").chmod(0o755)
    if fault != "library":
        (folder / "palette.py").write_text('RAIN = "#2060c0"\n')
    if fault != "asset":
        _frieze(folder / "frieze.ppm")
    techniques: list[Fields] = (
        [] if player else [{"use": "supply-the-missing-runtime", "with": {"helper": "tk-runtime"}}]
    )
    if kind == "calling" and fault != "host":
        (site := folder.with_name("site")).mkdir(exist_ok=True)
        (site / "now.txt").write_text("rain")
        replay = {"host": "weather.example.net", "archive": "site", "proxy": False}
        techniques.append({"use": "dead-host-archive-replay", "with": replay})
    return _on_linux("rain.py", player) | {"techniques": techniques}


def page(folder: Path, fault: str) -> Fields:
    _filled_in("page.txt", folder / "index.html", "moving", fault)
    if fault != "library":
        (folder / "palette.js").write_text('var RAIN = "#2060c0";\n')
    if fault != "asset":
        _frieze(folder / "frieze.png")
    return _on_linux("index.html", "browser")


def in_a_player(player: str, folder: Path, fault: str) -> Fields:
    entry = players.make(player, folder, dies=fault == "early")
    _cut_short(folder / ("Square.class" if player == "java" else entry), fault)
    return _on_linux(entry, player)


def _on_linux(entry: str, player: object) -> Fields:
    return {"base": "linux-desktop", "artwork": {"source": "work", "entry": entry, "player": player}}


def _assembled(target: Path, kind: str, fault: str, *more: str) -> Path:
    subprocess.run(["nasm", f"-DKIND={kind}", f"-DFAULT={fault}", *more, "-o", target, HERE / "work.asm"], check=True)
    return target


def _filled_in(template: str, target: Path, kind: str, fault: str, **more: str) -> Path:
    target.write_text(Template((HERE / template).read_text()).substitute(kind=kind, fault=fault, **more))
    return _cut_short(target, fault)


def _cut_short(path: Path, fault: str) -> Path:
    if fault == "truncated":
        path.write_bytes(path.read_bytes()[: path.stat().st_size * 11 // 20])
    return path


def _frieze(path: Path) -> None:
    Image.linear_gradient("L").resize((480, 50)).convert("RGB").save(path)


ANY = ("truncated", "dialog", "crash", "black")
SECTORS = {
    "moving": (*ANY, "asset", "freeze"),
    "still": (*ANY, "asset"),
    "dark": (*ANY, "freeze"),
    "slow": (*ANY, "asset", "freeze"),
    "random": (*ANY, "asset", "freeze"),
    "sounding": (*ANY, "asset", "freeze", "mute"),
    "interactive": (*ANY, "asset", "deaf"),
}
WINDOWS = {
    "moving": (*ANY, "asset", "library", "freeze"),
    "dark": ("dialog", "freeze", "black", "library"),
    "random": ("dialog", "asset", "freeze", "crash"),
    "clock": ("dialog", "asset", "crash", "library"),
    "sounding": ("mute", "freeze", "library", "truncated"),
    "calling": ("host", "library", "truncated"),
    "interactive": ("deaf", "asset", "freeze", "library"),
}
OTHERS = ("scummvm", "java", "processing-js", "ruffle", "vrml")

WORKS = (
    *(Work("bare-pc", kind, partial(boot_sector, kind), 10, faults) for kind, faults in SECTORS.items()),
    *(Work("linux-desktop", kind, partial(window, None, kind), 2, faults) for kind, faults in WINDOWS.items()),
    Work("terminal", "moving", partial(in_a_player, "terminal"), 2, ("truncated", "early")),
    Work("python2", "slow", partial(window, "python2", "slow"), 3, (*ANY, "library", "freeze", "asset")),
    Work(
        "dosbox", "sounding", partial(dos, "sounding"), 2, ("truncated", "crash", "freeze", "mute", "black", "dialog")
    ),
    Work("browser", "moving", page, 2, ("truncated", "crash", "freeze", "black", "asset", "library")),
    *(Work(id, "moving", partial(in_a_player, id), 1, ("truncated",), is_quick=False) for id in OTHERS),
    Work("wine", "moving", partial(in_a_player, "wine"), 2, ("truncated", "early"), is_quick=False),
    Work("puredata", "sounding", partial(in_a_player, "puredata"), 1, ("truncated", "early"), is_quick=False),
)
