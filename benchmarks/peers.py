"""reconcile beside kcli, ansible and plain QEMU, on one golden; and how a converged apply scales."""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks import others
from benchmarks.rig import EXAMPLES, Rig, median_seconds, rig, row
from benchmarks.watching import still_sector
from reconciler import files, fixity
from reconciler.deadline import Deadline, pause
from reconciler.guest.agent import Agent
from reconciler.guest.wire import Line
from reconciler.home import Home
from reconciler.machine import daemon, plain
from reconciler.machine.booted import Booted
from reconciler.workbench.session import Session

ARTWORKS, FILES, BYTES = 20, 20_000, 10**9
IDLE = {"entry": {"path": "/bin/sleep", "args": ["1d"]}}


def converged_seconds(bench: Rig, *paths: Path) -> tuple[float, float]:
    """With a receipt, and with the engine looking at everything, as it does for any option."""
    median_seconds(bench.command("apply", *paths), runs=1)
    pause(fixity.SETTLED_NS / 1e9)
    median_seconds(bench.command("apply", *paths), runs=2)
    return median_seconds(bench.command("apply", *paths)), median_seconds(bench.command("apply", "-j2", *paths), runs=5)


def boot_in_plain_qemu(bench: Rig, manifest: Path, golden: Path) -> float:
    [want] = Session(Home.locate()).load([manifest])
    with tempfile.TemporaryDirectory() as short:
        command = plain.command(
            want.blueprint.model_copy(update={"nic": None, "control_nic": None}), {plain.SYSTEM: golden}
        )
        command += ["-snapshot", "-display", "none", "-accel", "kvm" if _has_kvm(bench) else "tcg"]
        command += ["-chardev", f"socket,id=a,path={short}/lane,server=on,wait=off"]
        command += ["-device", "virtserialport,chardev=a,name=org.reconcile.agent.0"]
        clock, agent = Deadline(600), Agent(Line((Path(short, "lane"),)))
        with subprocess.Popen(command) as qemu:
            try:
                next(filter(None, (agent.boot(timeout=2) for _ in clock.tries(every=0.1))))
                return clock.elapsed
            finally:
                qemu.kill()


def _has_kvm(bench: Rig) -> bool:
    return b"run with KVM" in subprocess.run(bench.command("doctor"), capture_output=True).stdout


def seconds_to_a_live_agent(bench: Rig, manifest: Path, action: str) -> float:
    began, reached = time.monotonic(), 0.0
    command = bench.command("--log-json", "apply", manifest)
    with subprocess.Popen(command, stderr=subprocess.PIPE, stdout=subprocess.DEVNULL, text=True) as process:
        for event in map(json.loads, process.stderr or ()):
            if (event["event"], event.get("kind")) == ("finished", action):
                reached = time.monotonic() - began
    if process.returncode or not reached:
        raise SystemExit(f"{manifest} did not converge by a {action}")
    return reached


def starting(bench: Rig, golden: Path) -> Path:
    work = {"source": str(EXAMPLES / "first-light"), **IDLE}
    first, further = (
        bench.manifest(f"benchmark-{name}", base="linux-desktop", artwork=work, gate={"process": "sleep", "holds": 1})
        for name in ("first", "further")
    )
    for booted in list(Booted.all_in(Home.locate())):
        files.remove(booted.path)
    limit = boot_in_plain_qemu(bench, first, golden)
    row("Plain QEMU, to a live agent", limit, limit, "plain QEMU")
    row("First apply, to a live agent", seconds_to_a_live_agent(bench, first, "boot"), limit, "plain QEMU")
    row(
        "A further artwork, to a live agent", seconds_to_a_live_agent(bench, further, "warm-clone"), limit, "plain QEMU"
    )
    return first


def beside_the_peers(bench: Rig, manifest: Path, golden: Path) -> None:
    uri, (quick, whole) = daemon.uri(Home.locate()), converged_seconds(bench, manifest)
    times = {"Converged apply": quick, "Converged apply, with no receipt": whole}
    times["Importing pydantic, ruamel.yaml and libvirt"] = median_seconds(
        [sys.executable, "-c", "import pydantic, ruamel.yaml, libvirt"]
    )
    for title, peer in (("kcli update plan", others.kcli), ("ansible-playbook", others.ansible)):
        with tempfile.TemporaryDirectory(dir=bench.folder) as folder, peer(Path(folder), uri, golden) as command:
            times[title] = median_seconds(command, runs=5)
    for title, seconds in times.items():
        row(title, seconds, times["kcli update plan"], "kcli")


def scaling(bench: Rig) -> None:
    manifests = [bench.manifest(f"benchmark-{number}", **still_sector(bench)) for number in range(ARTWORKS)]
    for number in range(FILES):
        path = bench.folder / "large" / f"{number % 200}" / f"{number}.dat"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(os.urandom(BYTES // FILES))
    fields = still_sector(bench)
    fields["artwork"]["source"] = "large"
    one, large = (
        converged_seconds(bench, manifests[0]),
        converged_seconds(bench, bench.manifest("benchmark-large", **fields)),
    )
    for title, times in (
        (f"{FILES:,} files and 1 GB", large),
        (f"{ARTWORKS} artworks", converged_seconds(bench, *manifests)),
    ):
        row(f"Converged apply, {title}", times[0], one[0], "one small work")
        row("  with no receipt", times[1], one[1], "one small work with none")


def main() -> None:
    others.install()
    with rig() as bench:
        built = subprocess.check_output(bench.command("golden", "build", "linux-desktop"), text=True)
        beside_the_peers(bench, starting(bench, golden := Path(built.strip())), golden)
    with rig() as bench:
        scaling(bench)


if __name__ == "__main__":
    main()
