"""The commands that converge and judge artworks."""

import os
from pathlib import Path
from typing import Annotated

import typer

from reconciler.cli import render
from reconciler.cli.app import Json, Name, Names, app, session_of
from reconciler.cli.terminal import result, table

Paths = Annotated[list[Path], typer.Argument(metavar="PATH...", readable=False, help="Manifests, or folders of them.")]
Upgrade = Annotated[bool, typer.Option("--upgrade", help="Move on to today's golden, techniques and helpers.")]
Rebuild = Annotated[bool, typer.Option("--rebuild", help="Start again from the golden, even over hand work.")]


@app.command()
def validate(context: typer.Context, paths: Paths, as_json: Json = False) -> None:
    """Check manifests, with no hypervisor."""
    from reconciler.workbench import converging

    valid = converging.validate(session_of(context), paths)
    lines = (f"{each.manifest}: valid" + "".join(f"\n  warning: {text}" for text in each.warnings) for each in valid)
    result(as_json, {"artworks": valid, "problems": []}, lines)


@app.command()
def plan(
    context: typer.Context,
    paths: Paths,
    check: Annotated[bool, typer.Option("--check", help="Exit 1 if there is anything to do.")] = False,
    upgrade: Upgrade = False,
    rebuild: Rebuild = False,
    as_json: Json = False,
) -> None:
    """Show what apply would do, why, and what it would discard."""
    from reconciler.workbench import converging

    report = converging.plan(session_of(context), paths, upgrade=upgrade, rebuild=rebuild)
    result(as_json, report, render.report(report, with_plan=True))
    raise typer.Exit(report.exit_code("converged") if check else report.exit_code("converged", "drifted", "failed"))


@app.command()
def apply(
    context: typer.Context,
    paths: Paths,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, help="Artworks at once. Default: one for each core.")
    ] = None,
    upgrade: Upgrade = False,
    rebuild: Rebuild = False,
    as_json: Json = False,
) -> None:
    """Act until each machine agrees with its manifest."""
    from reconciler.workbench import converging

    jobs = jobs or len(os.sched_getaffinity(0))
    report = converging.apply(session_of(context), paths, jobs=jobs, upgrade=upgrade, rebuild=rebuild)
    result(as_json, report, render.report(report))
    raise typer.Exit(report.exit_code("converged"))


@app.command()
def status(context: typer.Context, names: Names = None, as_json: Json = False) -> None:
    """Show how artworks stand. Exit 1 unless all are converged."""
    from reconciler.workbench import converging

    report = converging.status(session_of(context), names or [])
    result(as_json, report, render.report(report, with_plan=True))
    raise typer.Exit(report.exit_code("converged"))


@app.command()
def gate(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """Judge the running work afresh. Exit 1 unless it is promotable."""
    from reconciler.workbench import judging

    report = judging.gate(session_of(context), name)
    [artwork] = report.artworks
    result(as_json, report, render.report(report, with_plan=artwork.state == "drifted"))
    raise typer.Exit(artwork.error_code or int(not artwork.gate.promotable))


@app.command()
def freeze(
    context: typer.Context,
    name: Name,
    force: Annotated[
        bool, typer.Option("--force", help="The hand work includes edits that were never applied.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Gate the machine as you have left it, and keep that as the ready snapshot."""
    from reconciler.workbench import judging

    report = judging.freeze(session_of(context), name, force=force)
    result(as_json, report, render.report(report))
    raise typer.Exit(report.exit_code("converged", "blocked"))


@app.command()
def approve(
    context: typer.Context,
    name: Name,
    by: Annotated[str, typer.Option(help="The person who has looked at the work.")],
    comment: Annotated[str, typer.Option(help="For the record.")] = "",
    as_json: Json = False,
) -> None:
    """Sign off the ready snapshot."""
    from reconciler.workbench import judging

    report = judging.approve(session_of(context), name, by, comment)
    result(as_json, report, render.report(report))


@app.command()
def note(
    context: typer.Context,
    name: Name,
    text: Annotated[str, typer.Argument(help="What you found.")] = "",
    runs: Annotated[bool | None, typer.Option("--runs/--does-not-run", help="Your own judgement.")] = None,
    needs_work: Annotated[list[str] | None, typer.Option(help="Something still to do. Can be repeated.")] = None,
    as_json: Json = False,
) -> None:
    """Record an outcome in the artwork's history."""
    from reconciler.workbench import records

    outcome = records.note(session_of(context), name, text, runs, needs_work or [])
    result(as_json, {"name": name, "note": outcome}, [f"{name}: noted"])


@app.command()
def history(context: typer.Context, name: Name, as_json: Json = False) -> None:
    """List who did what, when and why."""
    from reconciler.workbench import records

    entries = records.history(session_of(context), name)
    rows = (
        (f"{e.time.astimezone():%Y-%m-%d %H:%M:%S}", e.by, e.what + (f": {e.why}" if e.why else "")) for e in entries
    )
    result(as_json, {"name": name, "history": entries}, table(("WHEN", "WHO", "WHAT AND WHY"), rows))
