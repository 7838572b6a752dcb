"""Replay beside pywb on one WARC, and the memory that a 1 GB archive takes.

Both are asked over loopback by one client, with a connection for each request, as a period browser would ask.
Ours is the gateway's whole path from the accepted socket on, its log included.
"""

import http.client
import io
import multiprocessing
import random
import re
import socket
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from warcio.statusandheaders import StatusAndHeaders
from warcio.warcwriter import WARCWriter

from reconciler.catalog.routes import Archive, Route
from reconciler.drive.traffic import Recorder, Traffic
from reconciler.network.config import Config
from reconciler.network.exchange import Exchange
from reconciler.network.names import Names
from reconciler.network.router import Router
from tests import pywb

HOST, PAGE_SIZE, REQUESTS = "old.example", 16_000, 2000


def write_warc(path: Path, pages: int, film_size: int = 0) -> None:
    noise = random.Random(1)
    with path.open("wb") as file, tempfile.TemporaryFile() as film:
        writer = WARCWriter(file, gzip=True)
        film.writelines(noise.randbytes(1 << 20) for _ in range(film_size >> 20))
        film.seek(0)
        for name in (*range(pages), "film"):
            body = film if name == "film" else io.BytesIO(noise.randbytes(PAGE_SIZE))
            head = StatusAndHeaders("200 OK", [("Content-Type", "image/gif")], "HTTP/1.0")
            writer.write_record(writer.create_warc_record(f"http://{HOST}/{name}", "response", body, http_headers=head))


def serve(listener: socket.socket, warc: Path) -> None:
    route = Route(host=HOST, archive=Archive(files=(warc,)))
    config = Config(work=warc.parent, cache=warc.parent / "cache", routes=(route,))
    config.folder.mkdir(exist_ok=True)
    exchange = Exchange(
        Router(config), Names(config.folder / "names"), Recorder(Traffic(config.folder)), lambda *_: None
    )
    while True:
        threading.Thread(target=exchange.attend, args=(listener.accept()[0], HOST, 80)).start()


@contextmanager
def gateway(warc: Path) -> Iterator[tuple[str, int]]:
    """Its address and its process id."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.get_context("spawn").Process(target=serve, args=(listener, warc))
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}/", process.pid or 0
        finally:
            process.kill()


def fetch(url: str) -> int:
    parts = urlsplit(url)
    connection = http.client.HTTPConnection(parts.netloc, timeout=600)
    connection.request("GET", parts.path, headers={"Connection": "close"})
    answer = connection.getresponse()
    assert answer.status == 200, url
    return sum(map(len, iter(lambda: answer.read(1 << 20), b"")))


def requests_a_second(prefix: str, pages: int) -> float:
    fetch(f"{prefix}0")
    chosen = random.Random(2).choices(range(pages), k=REQUESTS)
    began = time.monotonic()
    assert all(fetch(f"{prefix}{page}") == PAGE_SIZE for page in chosen)
    return REQUESTS / (time.monotonic() - began)


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        small, large = Path(folder, "small.warc.gz"), Path(folder, "large.warc.gz")
        write_warc(small, 2000)
        with pywb.serving([small], Path(folder, "pywb")) as address:
            theirs = requests_a_second(f"{address}2030id_/http://{HOST}/", 2000)
        with gateway(small) as (address, _):
            ours = requests_a_second(address, 2000)
        print(f"Requests a second: {ours:.0f}, which is {ours / theirs:.1f} x pywb's {theirs:.0f}")

        write_warc(large, 48_000, film_size=256 << 20)
        for start in ("first", "second"):
            began = time.monotonic()
            with gateway(large) as (address, pid):
                fetch(f"{address}0")
                ready = time.monotonic() - began
                rate = requests_a_second(address, 48_000)
                fetch(f"{address}film")
                [peak] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{pid}/status").read_text())
            size, memory = large.stat().st_size / 1e9, int(peak) / 1000
            print(f"{size:.2f} GB, {start} start: ready in {ready:.1f} s, {rate:.0f} a second, at most {memory:.0f} MB")


if __name__ == "__main__":
    main()
