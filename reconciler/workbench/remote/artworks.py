"""The operations that take paths on the command line, for an artwork's name or a place in the workspace."""

import os
from collections import deque
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Literal

from pydantic import JsonValue

from reconciler import fixity, probes
from reconciler.autopsy.verdict import Verdict
from reconciler.document.fields import Value
from reconciler.drive.folder import Rescue
from reconciler.drive.journal import JournalEntry
from reconciler.errors import InvalidInput, ReconcileError
from reconciler.manifest.models import BundleKind, Consent
from reconciler.workbench import apply as local
from reconciler.workbench import autopsies, bundles, machines, records, space
from reconciler.workbench.apply_cache import ApplyRequest
from reconciler.workbench.remote import recent_reports, safeguards
from reconciler.workbench.remote.caller import Caller
from reconciler.workbench.reports import ArtworkReport, Report


class ArtworkStatus(ArtworkReport):
    is_applied: bool
    """Whether it has a drive yet."""
    controls_taken: bool
    version: str = ""
    """It changes whenever the manifest is edited, or anything is added to the history."""
    artist: str | None = None
    year: str | None = None
    base: str | None = None
    has_learned_gate: bool = False
    capture: str | None = None
    """The name of the capture that is under way."""


Choice = Literal["about", "base", "artwork.player", "artwork.answers"]
"""What a person may settle in a draft."""


class History(Value):
    entries: tuple[JournalEntry, ...]
    earlier: int
    """How many are left out."""


def validate(caller: Caller, name: str) -> local.Valid:
    """Check an artwork's manifest and the files that it names."""
    return local.validate(caller.session, [caller.listing(name).own_path])[0]


def status(caller: Caller, name: str) -> ArtworkStatus:
    """How an artwork stands now: its state, the gate's reasons against it, and techniques that may answer them."""
    report = plan(caller, name)
    context, listing, capture = caller.session.context(name), caller.listing(name), None
    with suppress(ReconcileError, OSError):
        capture = context.gateway.capturing() if context.gateway.key() else None
    written = {key: listing.text_at("about", key) for key in ("title", "artist", "year")}
    return ArtworkStatus(
        **dict(report) | {key: text for key, text in written.items() if text},
        is_applied=name in caller.session.names(),
        controls_taken=context.drive.journal.ledger().controls_are_taken,
        version=fixity.key(probes.stamp(listing.path), probes.stamp(context.drive.journal.path))[:16],
        base=listing.text_at("base"),
        has_learned_gate=context.drive.learned.exists(),
        capture=capture.name if capture else None,
    )


def plan(caller: Caller, name: str, upgrade: bool = False, rebuild: bool = False) -> ArtworkReport:
    """What `apply` would do, why, and what it would discard."""
    return recent_reports.look(caller.session, name, caller.listing(name), upgrade=upgrade, rebuild=rebuild)


def apply(caller: Caller, name: str, upgrade: bool = False, rebuild: bool = False) -> Report:
    """Build, launch and gate until the machine agrees with its manifest. Hand work is rescued before it is discarded.

    The work runs only if the result has state `converged` and gate.promotable. Else read problems, gate.reasons,
    suggestions and `evidence_show`.
    """
    if rebuild:  # a plan that must first unpack or unpause does not show yet what it will discard
        safeguards.keep_the_snapshot(caller, caller.session.context(name).drive.journal.ledger(), name)
    return local.apply(caller.session, ApplyRequest([caller.listing(name).own_path], upgrade=upgrade), rebuild=rebuild)


def history(caller: Caller, name: str, last: int = 50) -> History:
    """Who did what to an artwork, when and why, oldest first."""
    shown = (each for each in records.history(caller.session, name) if not (each.is_private and caller.is_agent))
    latest = deque(enumerate(shown), maxlen=last)
    entries = tuple(each.model_copy(update={"facts": ()}) for _, each in latest)
    return History(entries=entries, earlier=latest[0][0] if latest else 0)


def destroy(caller: Caller, name: str) -> machines.Discarded:
    """Remove the machine and its snapshots. The drive stays, and hand work is rescued onto it first."""
    return machines.destroy(caller.session, name)


def rescues(caller: Caller, name: str) -> list[Rescue]:
    """List the hand work that was saved before a machine's state was discarded."""
    return machines.rescues(caller.session, [name])[name]


def gc(caller: Caller, name: str) -> space.Freed:
    """Free an artwork's checkpoints, all but the last."""
    return space.gc(caller.session, [name])


def init(
    caller: Caller,
    source: str,
    called: str | None = None,
    encoding: str | None = None,
    entry: str | None = None,
    choices: Mapping[Choice, JsonValue] = {},
    preview: bool = False,
) -> autopsies.Draft:
    """Examine a work in the workspace, and write a manifest for it that waits for a person's sign-off."""
    path, target = caller.confined_whole(source), Path("-") if preview else caller.folder
    name = called or autopsies.name_for(path)
    name, fields = name if preview else _free(caller, name), {str(key): value for key, value in choices.items()}
    if "about" in choices and caller.is_agent:
        raise InvalidInput("an agent sets `about` with `manifest_edit`, since it can name files")
    return autopsies.init(caller.session, path, name, target, encoding, entry, fields, keeps_the_verdict=True)


def examine(caller: Caller, source: str, encoding: str | None = None) -> Verdict:
    """Analyse a folder, file or archive in the workspace, without running it. It needs no manifest."""
    return autopsies.autopsy(caller.session, caller.confined_whole(source), encoding)


def export(
    caller: Caller, name: str, kind: BundleKind | None = None, without_originals: bool = False
) -> bundles.Summary:
    """Export the ready snapshot as a bundle on the drive, if it has passed its gate and any sign-off stands."""
    return bundles.export(caller.session, name, kind, without_originals=without_originals)


def verify(caller: Caller, source: str) -> bundles.Summary:
    """Check every file of a bundle in the workspace."""
    return bundles.verify(caller.confined(source))


def import_bundle(caller: Caller, source: str, called: str | None = None, allow: Sequence[Consent] = ()) -> Report:
    """Check a bundle in the workspace, write a protected manifest for it, and put it on show."""
    dangers = {"plugins": "the bundle's code would run on the host", "live": "the host would call the bundle's servers"}
    for consent in allow:
        caller.require(consent, dangers[consent])
    folder = caller.confined(source)
    name = _free(caller, called or bundles.verify(folder).name)
    return bundles.import_bundle(caller.session, folder, name=name, manifest=caller.folder, allow=allow)


def _free(caller: Caller, name: str) -> str:
    """A second manifest of one name would take the artwork over, and leave its safeguards behind."""
    taken = {each.casefold() for each in (*caller.index().artworks, *caller.session.names())}
    if name.casefold() in taken or os.path.lexists(caller.folder / f"{name}.yaml"):
        raise InvalidInput(f'there is already an artwork "{name}"; give this one another name')
    return name
