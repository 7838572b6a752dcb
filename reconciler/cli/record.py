"""The commands that look after the collection's record: notes, reports, backups, audits, names and loans."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from reconciler import workbench
from reconciler.cli import render
from reconciler.cli.app import By, Json, Name, Names, Yes, app, current_session, group
from reconciler.cli.terminal import confirm, long_result, long_table, result

loan = group("loan", "The end of a loan: the borrower's notes go back to the lender, and their copies are removed.")

Folder = Annotated[Path, typer.Argument(metavar="DIR", readable=False, help="The backup's folder.")]
NameOrManifest = Annotated[str, typer.Argument(metavar="NAME", help="The artwork's name, or its manifest.")]


@app.command()
def note(
    name: NameOrManifest,
    text: Annotated[str, typer.Argument(help="What you found.")] = "",
    runs: Annotated[bool | None, typer.Option("--runs/--does-not-run", help="Your own judgement.")] = None,
    needs_work: Annotated[list[str] | None, typer.Option(help="Something still to do. Can be repeated.")] = None,
    done: Annotated[
        list[str] | None, typer.Option(help="Close the item that has these words. Can be repeated.")
    ] = None,
    private: Annotated[bool, typer.Option("--private", help="Keep it out of reports, bundles and git.")] = False,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Add a note to an artwork's history, even before its first apply."""
    outcome = workbench.records.note(current_session(by), name, text, runs, needs_work or [], done or [], private)
    result(as_json, {"name": name, "note": outcome}, [f"{name}: noted", *(f"  done: {e}" for e in outcome.done)])


@app.command()
def history(name: Name, as_json: Json = False) -> None:
    """List who did what, when and why."""
    entries = workbench.records.history(current_session(), name)
    rows = (
        (f"{e.time.astimezone():%Y-%m-%d %H:%M:%S}", e.by, e.what + (f": {e.why}" if e.why else "")) for e in entries
    )
    long_result(as_json, {"name": name}, "history", entries, long_table(("WHEN", "WHO", "WHAT AND WHY"), rows))


@app.command()
def share(names: Names = None, as_json: Json = False) -> None:
    """Keep notes and sign-offs in the workspace's `records` folder from now on, for your colleagues."""
    written = workbench.records.begin_sharing(current_session(), names or [])
    result(as_json, {"written": written}, [f"{sum(written.values())} written to records/; commit that folder"])


@app.command()
def report(
    name: NameOrManifest,
    output: Annotated[Path | None, typer.Option("--output", "-o", help="Default: NAME-report.html.")] = None,
    by: By = None,
    as_json: Json = False,
) -> None:
    """Write an artwork's condition report, as a page that prints."""
    path = workbench.condition.write(current_session(by), name, output)
    result(as_json, {"name": name, "path": path}, [str(path)])


@app.command()
def backup(
    folder: Folder,
    names: Names = None,
    verify: Annotated[bool, typer.Option("--verify", help="First read all of the backup, and mend it.")] = False,
    as_json: Json = False,
) -> None:
    """Copy all that cannot be made again to a folder. Exit 1 if anything is damaged, or was not copied."""
    made = workbench.backups.backup(current_session(), folder, names or [], verify=verify)

    def lines() -> Iterator[str]:
        for each in made.artworks:
            sizes = f"{each.files} files, {each.bytes / 2**20:.0f} MiB, of which {each.copied / 2**20:.0f} MiB are new"
            yield from (f"{each.name}: {sizes if each.files else 'not backed up'}", *(f"  {p}" for p in each.problems))
        yield from made.problems

    result(as_json, made, list(lines()) or ["no artworks"])
    raise typer.Exit(int(bool(made.faults)))


@app.command()
def restore(
    folder: Folder,
    names: Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="All of them, if none.")] = None,
    files_only: Annotated[bool, typer.Option("--files-only", help="Start no machine; `apply` does that.")] = False,
    as_json: Json = False,
) -> None:
    """Bring artworks from a backup into this home, each on the snapshot that it had."""
    found = workbench.backups.restore(current_session(), folder, names or [], start=not files_only)
    result(as_json, found, render.report(found))
    raise typer.Exit(found.exit_code("converged", "drifted", "blocked", "suspended"))


@app.command()
def audit(
    names: Names = None,
    mend_from: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Mend what is damaged from this backup.")
    ] = None,
    as_json: Json = False,
) -> None:
    """Read all that is stored again, and compare it with its checksums. Exit 1 if anything is damaged."""
    found = workbench.audits.audit(current_session(), names or [], mend_from)

    def lines() -> Iterator[str]:
        for each in found.artworks:
            yield f"{each.name}: {each.files} files, {len(each.damaged) or 'none'} damaged"
            yield from (f"  mended: {path}" for path in each.mended)
            yield from (f"  {damage}" for damage in each.damaged)
            if each.first_checksummed:
                yield f"  {each.first_checksummed} snapshots, rescues or folders of evidence had no checksum until now"
        yield from map(str, found.damaged_goldens)
        if not mend_from and found.faults:
            yield "`reconcile audit --mend-from DIR` mends from a backup"

    result(as_json, found, list(lines()) or ["no artworks"])
    raise typer.Exit(int(bool(found.faults)))


@app.command()
def rename(
    name: Name, called: Annotated[str, typer.Argument(metavar="NEW", help="Its new name.")], as_json: Json = False
) -> None:
    """Give an artwork another name, in its manifest too. It keeps its history, snapshot and sign-off."""
    found = workbench.names.rename(current_session(), name, called)
    result(as_json, found, render.report(found))
    raise typer.Exit(found.exit_code("converged", "drifted", "blocked", "suspended"))


@app.command()
def retire(
    name: Name, why: Annotated[str, typer.Option(help="For the record.")] = "", by: By = None, as_json: Json = False
) -> None:
    """Close an artwork's record, and switch its machine off. Nothing is deleted; `resume` opens it again."""
    workbench.names.retire(current_session(by), name, why)
    result(as_json, {"name": name, "retired": True}, [f"{name}: retired; its record is kept, and its manifest can go"])


@loan.command("return")
def hand_back(
    name: Name,
    output: Annotated[Path, typer.Option("--output", "-o", metavar="DIR", help="A new folder, for the lender.")],
    borrower: Annotated[str, typer.Option(help="Your institution. Default: your own name.")] = "",
    keep: Annotated[bool, typer.Option("--keep", help="Only write the folder, and remove nothing.")] = False,
    yes: Yes = False,
    as_json: Json = False,
) -> None:
    """As the borrower: write your notes and the visitor data for the lender, and remove this home's copies."""
    session = current_session()
    session.known(name)
    confirm(f"Remove the machine of {name}, and all of this home's copies of it?", yes or keep)
    done = workbench.loans.hand_back(session, name, output, borrower, keep=keep)
    said = f"{done.folder}: {done.notes} notes{', and the visitor data' * done.has_visitor_data}; send it to the lender"
    result(as_json, done, [said, *(f"  yours to remove: {each}" for each in done.left)])


@loan.command()
def receive(
    name: Name,
    folder: Annotated[Path, typer.Argument(metavar="DIR", readable=False, help="What `loan return` wrote.")],
    as_json: Json = False,
) -> None:
    """As the lender: take the borrower's notes into the record."""
    new = workbench.loans.receive(current_session(), name, folder)
    result(as_json, {"name": name, "notes": new}, [f"{name}: {len(new)} new notes are on record"])
