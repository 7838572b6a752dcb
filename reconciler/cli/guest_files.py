"""`guest`: files."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from reconciler.cli.app import Json, Name, session_of
from reconciler.cli.guest import guest
from reconciler.cli.terminal import result, table

GuestPath = Annotated[str, typer.Argument(help="In the guest, with forward slashes, as in C:/work.")]
HostPath = Annotated[Path, typer.Argument(help="On this host.")]
Force = Annotated[bool, typer.Option("--force", help="Write over what is there.")]


@guest.command()
def push(context: typer.Context, name: Name, source: HostPath, target: GuestPath, as_json: Json = False) -> None:
    """Copy a file or a folder into the guest."""
    from reconciler.workbench import guests

    path = guests.push(session_of(context), name, source, target)
    result(as_json, {"name": name, "path": path}, [path])


@guest.command()
def pull(
    context: typer.Context,
    name: Name,
    source: GuestPath,
    target: HostPath = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there.")] = False,
    as_json: Json = False,
) -> None:
    """Copy a file or a folder out of the guest."""
    from reconciler.workbench import guests

    path = guests.pull(session_of(context), name, source, target, replace=force)
    result(as_json, {"name": name, "path": path}, [str(path)])


@guest.command()
def ls(context: typer.Context, name: Name, path: GuestPath, as_json: Json = False) -> None:
    """List a folder."""
    from reconciler.workbench import guests

    found = guests.list_files(session_of(context), name, path)
    rows = ((each.kind, each.size, _date(each.modified), each.name) for each in found)
    result(as_json, {"name": name, "path": path, "files": found}, table(("KIND", "SIZE", "MODIFIED", "NAME"), rows))


def _date(seconds: int) -> str:
    return f"{datetime.fromtimestamp(min(max(seconds, -(2**32)), 2**33), UTC):%Y-%m-%d %H:%M}"


@guest.command()
def mkdir(context: typer.Context, name: Name, path: GuestPath, as_json: Json = False) -> None:
    """Make a folder, and those above it."""
    from reconciler.workbench import guests

    guests.make_folder(session_of(context), name, path)
    result(as_json, {"name": name, "path": path}, [])


@guest.command()
def cp(
    context: typer.Context,
    name: Name,
    source: GuestPath,
    target: GuestPath,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Copy a file or a folder inside the guest. TARGET is the copy's own path."""
    from reconciler.workbench import guests

    guests.copy(session_of(context), name, source, target, replace=force)
    result(as_json, {"name": name, "path": target}, [])


@guest.command()
def mv(
    context: typer.Context,
    name: Name,
    source: GuestPath,
    target: GuestPath,
    force: Force = False,
    as_json: Json = False,
) -> None:
    """Rename a file or a folder."""
    from reconciler.workbench import guests

    guests.move(session_of(context), name, source, target, replace=force)
    result(as_json, {"name": name, "path": target}, [])


@guest.command()
def rm(
    context: typer.Context,
    name: Name,
    path: GuestPath,
    recursive: Annotated[bool, typer.Option("--recursive", "-r", help="A folder, with all that is in it.")] = False,
    as_json: Json = False,
) -> None:
    """Delete a file or a folder."""
    from reconciler.workbench import guests

    guests.delete(session_of(context), name, path, recursive=recursive)
    result(as_json, {"name": name, "path": path}, [])
