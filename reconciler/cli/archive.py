"""The `archive` command, which answers a URL from web archives as a guest's gateway would."""

import hashlib
import sys
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from reconciler import workbench
from reconciler.cli import progress
from reconciler.cli.app import current_home, group
from reconciler.cli.terminal import passing_on, result
from reconciler.errors import InvalidInput

archive = group("archive", "Read web archives as a guest's gateway does.")


class _ManySources(TyperCommand):
    """An option takes one value, so `--from a b` is spelled out as `--from a --from b`, which keeps the order."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        spelled: list[str] = []
        for word in args:
            follows_source = spelled[-2:-1] == ["--from"] or (spelled and spelled[-1].startswith("--from="))
            is_source = follows_source and not word.startswith("-") and "://" not in word
            spelled += ["--from", word] if is_source else [word]
        return super().parse_args(ctx, spelled)


@archive.command(cls=_ManySources)
def get(
    url: Annotated[str, typer.Argument(metavar="URL", help="As the work would ask for it.")],
    sources: Annotated[
        list[Path] | None, typer.Option("--from", metavar="FILE...", help="WARC, ARC or WACZ files, or folders.")
    ] = None,
    date: Annotated[str | None, typer.Option(help="The capture nearest to this, in UTC. Default: the newest.")] = None,
    wayback: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="A Wayback-style service to ask for what is missing.")
    ] = None,
    store: Annotated[Path | None, typer.Option(metavar="DIR", help="Where to keep what the service gives.")] = None,
    header: Annotated[
        list[str] | None, typer.Option(metavar="NAME:VALUE", help="Such as Range:bytes=0-99. Can be repeated.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the status and headers, not the body.")] = False,
) -> None:
    """Print the body that a guest would receive. Exits with 1 if there is no capture."""
    from reconciler.network.archive.near_match import note_on
    from reconciler.network.archive.wayback import Wayback

    if (wayback is None) != (store is None):
        raise InvalidInput("--wayback and --store go together; give the service, and a folder for what it gives")
    if odd := next((each for each in header or () if ":" not in each), None):
        raise InvalidInput(f'--header "{odd}" has no value; write it as NAME:VALUE')
    headers = tuple((name.strip(), value.strip()) for name, _, value in (each.partition(":") for each in header or ()))
    home = current_home()
    service = None if wayback is None or store is None else Wayback(wayback, store, budget=home.capture_budget)
    response = workbench.archives.get(home, url, sources or [], date, service, headers)
    if as_json:
        digest, length = hashlib.sha256(), 0
        for piece in workbench.archives.pieces(response):
            digest.update(piece)
            length += len(piece)
        head = {"url": url, "status": response.status, "content_type": response.content_type}
        head |= {"note": note} if (note := note_on(response)) else {}
        result(as_json, {**head, "headers": response.headers, "length": length, "sha256": digest.hexdigest()}, [])
    else:
        progress.stop()
        write = passing_on(sys.stdout)
        for piece in workbench.archives.pieces(response):
            write(piece)
