"""`guest` and `screen`."""

import re
import sys
from pathlib import Path
from typing import Annotated, Literal

import typer

from reconciler.cli.app import Json, Name, group, session_of
from reconciler.cli.terminal import passing_on, result
from reconciler.errors import InvalidInput

guest = group("guest", "Work inside a guest, through its agent.")
screen = group("screen", "See and operate a guest's screen, with or without an agent.")


@guest.command("exec")
def execute(
    context: typer.Context,
    name: Name,
    argv: Annotated[list[str], typer.Argument(metavar="-- ARGV...", help="A program and its arguments. No shell.")],
    cwd: Annotated[str | None, typer.Option(help="The folder to run it in.")] = None,
    env: Annotated[list[str] | None, typer.Option(metavar="NAME=VALUE", help="Can be repeated.")] = None,
    timeout: Annotated[float, typer.Option(min=0, help="Seconds after which it is killed.")] = 3600,
) -> None:
    """Run a program, passing on its output and exit code."""
    from reconciler.workbench import hands

    if odd := next((each for each in env or () if not re.match(r"[^=]+=", each)), None):
        raise InvalidInput(f'--env "{odd}" has no value; write it as NAME=VALUE')
    variables = dict(each.split("=", 1) for each in env or ())
    outputs = (passing_on(sys.stdout), passing_on(sys.stderr))
    raise typer.Exit(hands.execute(session_of(context), name, argv, outputs, timeout, cwd, variables))


@guest.command()
def push(context: typer.Context, name: Name, source: Path, target: str, as_json: Json = False) -> None:
    """Copy a file or a folder into the guest."""
    from reconciler.workbench import hands

    path = hands.push(session_of(context), name, source, target)
    result(as_json, {"name": name, "path": path}, [path])


@guest.command()
def pull(
    context: typer.Context,
    name: Name,
    source: str,
    target: Annotated[Path, typer.Argument()] = Path(),
    force: Annotated[bool, typer.Option("--force", help="Replace a file that is there.")] = False,
    as_json: Json = False,
) -> None:
    """Copy a file or a folder out of the guest."""
    from reconciler.workbench import hands

    path = hands.pull(session_of(context), name, source, target, replace=force)
    result(as_json, {"name": name, "path": path}, [str(path)])


@screen.command()
def shot(
    context: typer.Context,
    name: Name,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: NAME.png.")] = None,
    as_json: Json = False,
) -> None:
    """Save a picture of the screen."""
    from reconciler.workbench import hands

    path = output or Path(f"{name}.png")
    width, height = hands.shot(session_of(context), name, path)
    result(as_json, {"name": name, "path": path, "width": width, "height": height}, [str(path)])


@screen.command()
def read(
    context: typer.Context,
    source: Annotated[str, typer.Argument(metavar="NAME|IMAGE", help="An artwork, or a picture file.")],
    as_json: Json = False,
) -> None:
    """Print the text on a screen or in a picture."""
    from reconciler.workbench import hands

    lines = hands.read(session_of(context), source)
    result(as_json, {"text": "\n".join(lines)}, lines)


@screen.command("type")
def type_text(
    context: typer.Context,
    name: Name,
    text: Annotated[str, typer.Argument(help="Typed as on a US keyboard.")] = "",
    key: Annotated[list[str] | None, typer.Option(help="Pressed after it: enter, alt+f4. Can be repeated.")] = None,
) -> None:
    """Type text, and press keys."""
    from reconciler.workbench import hands

    hands.type_text(session_of(context), name, text, key or [])


@screen.command()
def click(
    context: typer.Context,
    name: Name,
    position: Annotated[list[str] | None, typer.Argument(metavar="[X Y]", help="In pixels from the top left.")] = None,
    text: Annotated[str | None, typer.Option(help="Click on this text instead.")] = None,
    button: Literal["left", "right", "middle"] = "left",
    double: Annotated[bool, typer.Option("--double")] = False,
    as_json: Json = False,
) -> None:
    """Click at a position, or on some text."""
    from reconciler.workbench import hands

    point = re.fullmatch(r"(\d{1,5})[ ,]+(\d{1,5})", " ".join(position or ()))
    target = (int(point[1]), int(point[2])) if point else text
    if not target or (position and text):
        raise InvalidInput("give either a position, as in `click NAME 320 240`, or --text")
    x, y = hands.click(session_of(context), name, target, button, times=2 if double else 1)
    result(as_json, {"name": name, "x": x, "y": y}, [f"clicked at {x},{y}"])
