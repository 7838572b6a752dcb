"""`kept`."""

from typing import TYPE_CHECKING, Annotated

import typer

from reconciler.cli.app import Json, Name, group, session_of
from reconciler.cli.terminal import result, table

if TYPE_CHECKING:
    from reconciler.workbench.kept import Listed

kept = group("kept", "The drive's copies of visitor data.")

Number = Annotated[int, typer.Argument(help="As `kept list` gives it.")]


def _show(as_json: bool, name: str, copies: list["Listed"]) -> None:
    rows = (
        (c.number, f"{c.time.astimezone():%Y-%m-%d %H:%M:%S}", c.files, c.bytes, "yes" * c.set_aside, c.folder)
        for c in copies
    )
    lines = table(("NUMBER", "WHEN", "FILES", "BYTES", "SET ASIDE", "WHERE"), rows, "no copies")
    result(as_json, {"name": name, "copies": copies}, lines)


@kept.command("list")
def list_copies(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """List the copies. The newest that is not set aside is put back."""
    from reconciler.workbench import kept

    _show(as_json, name, kept.copies(session_of(context), name))


@kept.command()
def save(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Make a copy now, if anything has changed."""
    from reconciler.workbench import kept

    _show(as_json, name, kept.save(session_of(context), name))


@kept.command()
def restore(context: typer.Context, name: Name, number: Number, as_json: Json = False) -> None:
    """Make an earlier copy the newest. The next apply, or a watcher, puts it back."""
    from reconciler.workbench import kept

    _show(as_json, name, kept.restore(session_of(context), name, number))
