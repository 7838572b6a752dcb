"""How long the collection takes to answer, for 200 artworks. Run with `python -m benchmarks.web`."""

import json
import statistics
import subprocess
import time
from http.client import HTTPConnection
from itertools import takewhile
from typing import Any

from benchmarks.rig import EXAMPLES, rig
from reconciler.deadline import Deadline

ARTWORKS = 200


def main() -> None:
    with rig() as bench:
        artwork = {"media": [{"file": str(EXAMPLES / "interference/interference.img"), "as": "floppy", "boot": True}]}
        for number in range(ARTWORKS):
            bench.manifest(f"work-{number:03}", base="bare-pc", artwork=artwork, gate={"screen": {"moving": True}})
        command = bench.command("serve", bench.folder, "--port", "0", "--json")
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
            try:
                measure(json.loads("".join(takewhile(lambda line: line != "}\n", server.stdout or ())) + "}"))
            finally:
                server.terminate()


def measure(server: dict[str, str]) -> None:
    line = HTTPConnection(server["url"].removeprefix("http://"), timeout=60)

    def ask() -> tuple[float, list[dict[str, Any]]]:
        began = time.monotonic()
        line.request("GET", "/api/collection?wait=0", headers={"Authorization": f"Bearer {server['token']}"})
        cards = json.load(line.getresponse())["artworks"]
        assert len(cards) == ARTWORKS
        return time.monotonic() - began, cards

    looking, meanwhile = Deadline(300), []
    for _ in looking.tries(every=0.5):
        seconds, cards = ask()
        meanwhile.append(seconds)
        if all(card["state"] for card in cards):
            break
    figures = {
        "the first answer": meanwhile[0],
        "the slowest of those while all are being looked at": max(meanwhile[1:], default=0),
        "until every one has its state": looking.elapsed,
        "from then on, the median of 21": statistics.median(ask()[0] for _ in range(21)),
    }
    for what, seconds in figures.items():
        print(f"{what:<52}{seconds:7.3f} s")


if __name__ == "__main__":
    main()
