"""The commands of a gallery: showing a work, playing its sound, and opening and closing it by hand."""

import threading
from typing import Annotated

import typer

from reconciler import events, workbench
from reconciler.cli import render
from reconciler.cli.app import By, Json, Name, app, current_session, seconds_in
from reconciler.cli.artworks import Selector
from reconciler.cli.record import NameOrManifest
from reconciler.cli.terminal import result
from reconciler.cli.watch import stop_on_a_signal, unattended_session
from reconciler.deadline import in_background

Chosen = Annotated[list[str] | None, typer.Argument(metavar="[NAME]...", help="Or give --selector.")]
Lasting = Annotated[str | None, typer.Option("--for", metavar="TIME", help="After this, its hours stand again.")]


@app.command("open")
def open_(
    names: Chosen = None, selector: Selector = None, lasting: Lasting = None, by: By = None, as_json: Json = False
) -> None:
    """Start works that are closed. Outside their hours, they stay open until the next closing time."""
    _report(workbench.opening.open(current_session(by), names or [], selector, _seconds(lasting)), as_json)


@app.command()
def close(
    names: Chosen = None, selector: Selector = None, lasting: Lasting = None, by: By = None, as_json: Json = False
) -> None:
    """Save the visitor data of works and stop them, until you open them again."""
    _report(workbench.opening.close(current_session(by), names or [], selector, _seconds(lasting)), as_json)


def _seconds(lasting: str | None) -> float | None:
    return None if lasting is None else seconds_in("--for", lasting, least=1, days=366)


def _report(report: "workbench.reports.Report", as_json: bool) -> None:
    result(as_json, report, render.report(report))
    raise typer.Exit(report.exit_code("converged"))


@app.command()
def listen(
    name: Name, speaker: Annotated[str, typer.Option(metavar="DEVICE", help="As `aplay -L` names it.")] = "default"
) -> None:
    """Play a work's sound on this computer, until stopped."""
    context = current_session().known(name)
    stop_on_a_signal(stopping := threading.Event())
    events.emit("notice", name, f"its sound goes to {speaker}")
    workbench.speaker.play(context, speaker, stopping)


@app.command()
def show(
    name: NameOrManifest,
    watch: Annotated[bool, typer.Option(help="Converge and heal it too. Not needed beside `reconcile watch`.")] = True,
    speaker: Annotated[
        str | None, typer.Option(metavar="DEVICE", help="Play its sound here, and not through the browser.")
    ] = None,
) -> None:
    """Put a work full screen on this computer's display, and keep it there until stopped."""
    from concurrent.futures import FIRST_COMPLETED, wait

    from reconciler.daemon.visit import Routine
    from reconciler.daemon.watcher import Watcher
    from reconciler.manifest.selection import Selection
    from reconciler.web import pages
    from reconciler.web.app import create
    from reconciler.web.keys import Keys
    from reconciler.web.kiosk import Kiosk
    from reconciler.web.server import serving
    from reconciler.workbench.remote.caller import opened

    session = current_session()
    manifest = session.manifest_of(name).absolute()
    name = name if name in session.names() else session.name_in(manifest)
    watcher = Watcher(unattended_session(), manifest.parent, Selection(only=name), Routine(), jobs=1)
    stop_on_a_signal(stopping := watcher.stopping)
    with opened(session, manifest.parent) as caller:
        keys = Keys.of(session.home)
        kiosk = Kiosk(create(caller, keys), session.home.cache / "kiosk" / name)
        if not pages.novnc():
            events.emit("warning", name, pages.NO_NOVNC)
        with serving(kiosk, 0) as url:
            link = url + pages.gallery_link(keys, name) + "&sound=off" * bool(speaker)
            jobs = [in_background(lambda: kiosk.keep_showing(link, stopping))]
            jobs += [in_background(watcher.run)] if watch else []
            jobs += (
                [in_background(lambda: workbench.speaker.play(session.context(name), speaker, stopping))]
                if speaker
                else []
            )
            events.emit("notice", name, "on show; Ctrl-C in this terminal ends that, and leaves the work running")
            wait(jobs, return_when=FIRST_COMPLETED)
            stopping.set()
            wait(jobs)
            for job in jobs:
                job.result()
