"""A visitor's key beside bare noVNC, sound beside the picture, an idle reset, period speed, and a year's journal.

It needs nasm, Chromium and the package novnc, which brings websockify.
"""

import json
import socket
import statistics
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from benchmarks.rig import EXAMPLES, Rig, busy_processes, in_turns, rig, row, seconds_of
from benchmarks.watching import converged, seconds_until_it_moves, site_of, watcher
from reconciler import files
from reconciler.deadline import Deadline, pause
from reconciler.web.keys import Keys
from reconciler.web.pages import gallery_link
from tests.gallery import PROBE
from tests.serving import browser

WORKS = Path(__file__).parents[1] / "tests/vm/works"
KEYS, WINDOW, HEALS = 41, 10, 365 * 24
TIMING = """
    window.timed = () => new Promise(resolve => addEventListener("keydown", () => {
        const pressed = performance.now(), before = colour(), known = heard.length;
        const look = () => colour() === before ? setTimeout(look) : resolve([pressed, performance.now(), known]);
        look();
    }, {capture: true, once: true}));
"""


def sector(bench: Rig, name: str, **fields: object) -> Path:
    subprocess.run(["nasm", "-I", WORKS, "-o", bench.folder / f"{name}.img", WORKS / f"{name}.asm"], check=True)
    artwork = {"media": [{"file": f"{name}.img", "as": "floppy", "boot": True}]}
    return bench.manifest(f"benchmark-{name}", base="bare-pc", artwork=artwork, **fields)


@contextmanager
def running(command: list[Any]) -> Iterator[subprocess.Popen[str]]:
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        try:
            yield process
        finally:
            process.terminate()


def delays(address: str) -> Iterator[tuple[float, float]]:
    """For each key, the seconds until the picture has changed, and from then until the sound begins."""
    with browser() as page:
        page.add_init_script(PROBE + TIMING)
        page.goto(address)
        page.wait_for_function("() => colour() >= 0")
        page.mouse.click(700, 400)
        for number in range(KEYS):
            pause(1 + number / 300)  # so that keys fall on every phase of QEMU's refresh
            page.evaluate("() => { window.timing = timed() }")
            page.keyboard.press("a")
            pressed, shown, known = page.evaluate("() => timing")
            pause(0.3)
            yield (shown - pressed) / 1000, (page.evaluate(f"() => heard[{known}] ?? 0") - shown) / 1000


def visiting(bench: Rig) -> None:
    seconds_of(bench.command("apply", sector(bench, "toy", exhibition={"visitors": {"input": "keyboard"}})))
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    display = site_of(bench, "benchmark-toy").folder.display
    with running(["websockify", "--web=/usr/share/novnc", f"--unix-target={display}", f"127.0.0.1:{port}"]):
        pause(2)
        bare = statistics.median(each for each, _ in delays(f"http://127.0.0.1:{port}/vnc_lite.html?scale=true"))
    with running(bench.command("serve", bench.folder, "--port", "0", "--json")) as server:
        said = json.loads("".join(takewhile(lambda line: line != "}\n", server.stdout or ())) + "}")
        pictures, sounds = zip(*delays(said["url"] + gallery_link(Keys(said["token"]), "benchmark-toy")), strict=True)
    print(f"From a key to the changed picture: {1000 * bare:.0f} ms in bare noVNC")
    row("The same in the gallery view", statistics.median(pictures), bare, "bare noVNC")
    print(
        f"Sound follows the picture by {1000 * statistics.median(sounds):.0f} ms, and at most {1000 * max(sounds):.0f}"
    )


def resetting(bench: Rig) -> None:
    fields = {"gate": {"screen": {"moving": True}}, "exhibition": {"visitors": {"idle_reset": "1s"}}}
    artwork = {"source": str(EXAMPLES / "first-light"), "entry": "dawn.py"}
    bench.manifest("benchmark-reset", base="linux-desktop", artwork=artwork, machine={"warm_clone": False}, **fields)
    context, times = site_of(bench, "benchmark-reset"), []
    with watcher(bench, "--interval", "0.5") as (_, events):
        boot = next(e["seconds"] for e in events if (e["event"], e.get("kind")) == ("finished", "boot"))
        converged(events)
        for _ in range(7):
            files.write_text(context.folder.visited, str(context.drive.journal.ledger().position.stamp))
            next(each for each in events if (each["event"], each.get("kind")) == ("started", "revert"))
            seconds = next(each["seconds"] for each in events if each["event"] == "finished")
            times.append(seconds + seconds_until_it_moves(context))
    row("An idle reset, until the picture moves", statistics.median(times), boot, "a cold boot")


def counting(bench: Rig) -> None:
    with socket.socket(socket.AF_UNIX) as server:
        server.bind(path := str(bench.folder / "counter"))
        server.listen()
        for speed, asked in {"386-33": 1e3 / 128, "486-66": 1e3 / 32, "pentium-166": 1e3 / 8}.items():
            seconds_of(
                bench.command("apply", sector(bench, "count", machine={"speed": speed, "devices": [{"serial": path}]}))
            )
            with server.accept()[0] as line:
                rate_on(line)
                for busy in (0, 2):
                    with busy_processes(busy):
                        shares = [rate_on(line) / asked for _ in range(3)]
                    print(f"{speed}, beside {busy} busy processes: {min(shares):.3f} to {max(shares):.3f} of its rate")


def rate_on(line: socket.socket) -> float:
    """In million instructions a second. A byte stands for 100,000."""
    line.recv(1 << 20)
    clock, count = Deadline(WINDOW), 0
    while clock.remaining:
        count += len(line.recv(1 << 20))
    return count / 10 / clock.elapsed


def ageing(bench: Rig) -> None:
    """The journal of one real heal, once an hour for a year."""
    manifests = [bench.manifest(name, **bench.still_work()) for name in ("benchmark-new", "benchmark-old")]
    seconds_of(bench.command("apply", *manifests))
    old = site_of(bench, "benchmark-old")
    before = old.drive.journal.path.stat().st_size
    old.domain.power_off()
    seconds_of(bench.command("apply", manifests[1]))
    with old.drive.journal.path.open("a+b") as file:
        file.seek(before)
        file.write(file.read() * HEALS)
    old.record("a year has passed")
    seconds = in_turns({each.stem: bench.command("status", each.stem, "--csv") for each in manifests})
    size = old.drive.journal.path.stat().st_size / 1e6
    row(f"`status` with a journal of {size:.0f} MB", seconds["benchmark-old"], seconds["benchmark-new"], "a new one")


if __name__ == "__main__":
    for part in (visiting, resetting, counting, ageing):
        with rig() as made:
            part(made)
