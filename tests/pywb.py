"""A real pywb on loopback. Its pins clash with ours, so it lives in a virtual environment of its own."""

import json
import socket
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from reconciler import files
from reconciler.deadline import Deadline

HOME = Path(__file__).parents[1] / ".cache" / "pywb"
PINS = ("pywb==2.10.0", "setuptools<80")  # pywb imports pkg_resources, which later setuptools drops


@contextmanager
def serving(warcs: Sequence[Path], folder: Path, **settings: object) -> Iterator[str]:
    """Yield the address of a collection of `warcs`, which is kept in `folder`. `settings` go in config.yaml."""
    programs = _installed()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.yaml").write_text(json.dumps({"framed_replay": False, **settings}))
    collection = folder / "collections" / "coll"
    files.remove(collection)
    _run(programs / "wb-manager", "init", "coll", cwd=folder)
    for number, warc in enumerate(warcs):
        (collection / "archive" / f"{number}-{warc.name}").symlink_to(warc.resolve())
    _run(programs / "wb-manager", "reindex", "coll", cwd=folder)
    port = _free_port()
    command = [str(programs / "wayback"), "--bind", "127.0.0.1", "--port", str(port)]
    log = folder / "pywb.log"
    with log.open("wb") as output, subprocess.Popen(command, cwd=folder, stdout=output, stderr=output) as server:
        try:
            if not any(server.poll() is not None or _listens(port) for _ in Deadline(60).tries(0.1)) or server.poll():
                raise RuntimeError(f"pywb did not start:\n{log.read_text()}")
            yield f"http://127.0.0.1:{port}/coll/"
        finally:
            server.kill()


def _installed() -> Path:
    done = HOME / "pins.txt"
    with files.locked(HOME.with_suffix(".lock")):
        if not done.is_file() or done.read_text().split() != list(PINS):
            _run(sys.executable, "-m", "venv", "--clear", HOME)
            _run(HOME / "bin" / "pip", "install", "--quiet", *PINS)
            files.write_text(done, "\n".join(PINS))
    return HOME / "bin"


def _run(*command: str | Path, cwd: Path | None = None) -> None:
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, check=False)
    if done.returncode:
        raise RuntimeError(f"{' '.join(map(str, command))} failed:\n{done.stdout}{done.stderr}")


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def _listens(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0
