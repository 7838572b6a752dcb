"""Writes a bundle's condition report, with what the person who receives the bundle needs to know of it."""

import json
import shlex
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element

from reconciler.bundle.record import DOCUMENTS, EVIDENCE, MACHINE, ORIGINALS, SAVE_POINTS, UNPACKED, Record
from reconciler.catalog.goldens import Licence
from reconciler.condition import environment, page
from reconciler.drive.treatment import TreatmentRecord
from reconciler.machine import plain
from reconciler.machine.values import DATA_LINK
from reconciler.markup import bullets, table, tag

KINDS = {
    "thin": "A thin bundle. The importer must hold the same golden, which is found by its SHA-256.",
    "fat": "A fat bundle. It carries its golden, and needs nothing else.",
    "flat": "A flat bundle. It has one self-contained disk, and boots cold.",
}
MAX_LISTED = 500


def plain_command(record: Record) -> str:
    """For the machine's folder of a flat bundle. With `-snapshot`, QEMU writes to none of its files."""
    discs = record.build.discs | ({DATA_LINK: record.cd} if record.cd else {})
    files = {
        at: (record.original_of(name) if name.endswith(".img") else None) or Path(name) for at, name in discs.items()
    }
    command = plain.command(record.build.blueprint, files | {plain.SYSTEM: Path(record.golden_name)})
    return shlex.join([*command, "-snapshot"])


def report(record: Record, folder: Path) -> str:
    origin, exported = record.provenance, record.provenance.events[-1]
    made = (
        "was finished by hand, so its manifest alone does not rebuild it," if origin.finished_by_hand else "was built"
    )
    signed = f"{origin.approved_by} signed it off." if origin.approved_by else "Nobody has signed it off."
    links = [f"The link {name} led out of its folder, and is only in the guest." for name in record.left_out]
    condition = page.Condition(
        manifest=record.manifest,
        examiner=exported.by,
        date=exported.time,
        findings=[f"The work {made} on {record.golden.os.name}, and passed its gate. {signed}"],
        evidence=folder / EVIDENCE,
        components=list(_components(record, folder)),
        environment=environment.parts(record.golden, record.build, origin.played, record.helpers, origin.versions),
        treatments=record.treatments,
        caveats=[*environment.caveats(record.golden, record.treatments, record.plugins), *links],
        record=record.treatment or TreatmentRecord(),
        played=origin.played,
        against_sign_off=origin.against_sign_off,
        more={
            "Running it": _running(record),
            "What this bundle gives away": [bullets(gives_away(record))],
            "Visitor data": _visitor_data(record),
            "Code, servers and keys": _trust(record),
            "Licences": _licences(record),
            "Provenance": _provenance(record),
        },
    )
    return page.html(condition)


def gives_away(record: Record) -> Iterator[str]:
    for place in (each for each in record.inputs if each.startswith((ORIGINALS, UNPACKED, DOCUMENTS))):
        count = sum(each.kind in ("file", "program") for each in record.inputs[place].members)
        is_unpacked = place.startswith(UNPACKED)
        yield f"{count} files that were unpacked from an original" if is_unpacked else f"a copy of {Path(place).name}"
    yield from (f"not the original {name}, which is left out" for name in record.withheld)
    yield "the guest's disk and memory, with the work in them" + ("" if record.kind == "thin" else ", and its system")
    yield from (f"the visitor data in {path}" for path in record.visitors.paths)
    if record.has_ca_key:
        yield "the private key of its gateway's authority"
    notes = len(record.treatment.remarks) if record.treatment else 0
    yield f"the manifest and its save-points, the treatment record, and notes and sign-offs ({notes}); nothing private"


def _components(record: Record, folder: Path) -> Iterator[page.Component]:
    for place, held in record.inputs.items():
        if place.startswith((ORIGINALS, UNPACKED, DOCUMENTS)):
            copy = folder / place if held.is_folder else (folder / place).parent
            name = "unpacked" if place.startswith(UNPACKED) else Path(place).name
            yield from page.Component.all_of(name, held.is_folder, held.members, copy)


def _running(record: Record) -> Iterator[Element]:
    yield tag("p", KINDS[record.kind])
    yield tag("pre", "reconcile bundle import FOLDER")
    if record.kind != "flat":
        return
    yield tag("p", "Or, with QEMU alone:")
    yield tag("pre", f"cd FOLDER/{MACHINE}\n{plain_command(record)}")
    entry, steps = record.manifest.artwork.entry, (t for t in record.treatments if t.phase == "perform")
    by_hand = [
        f"{t.title_of(s)}: {json.dumps(s.step.essence())}" for t in steps for s in t.steps if not s.step.supervise
    ]
    argv = next((each.player.argv for each in record.treatments if each.player), entry and (entry.path, *entry.args))
    to_do = [f"Start {shlex.join(argv)}."] if argv and not record.starts_at_boot else []
    uses_gateway = record.routes or record.plugins
    lacks = ["There is no gateway, so its archives and plugins do not answer."] if uses_gateway else []
    lacks += ["There is no TPM."] if record.build.blueprint.tpm else []
    yield bullets([*(to_do or ["The work starts by itself."]), *(f"Then take {each}" for each in by_hand), *lacks])
    yield tag("p", "For sound, give -audiodev your host's driver in place of none.")


def _visitor_data(record: Record) -> Iterator[Element]:
    paths, files = record.visitors.paths, record.visitors.files
    if not paths:
        yield tag("p", "None is declared. What was written after the snapshot is not in the bundle.")
        return
    amount = "what could not be listed" if files is None else f"{len(files)} files"
    yield tag("p", f"Under {', '.join(paths)}, the machine holds {amount}. Nothing later is in the bundle.")
    yield table(("Bytes", "File") if files else (), [(size, name) for name, size in (files or {}).items()][:MAX_LISTED])


def _trust(record: Record) -> Iterator[Element]:
    plugins, servers = ", ".join(each.manifest.id for each in record.plugins), ", ".join(record.live_servers)
    yield bullets(
        [
            f"These plugins run on the host, and need --allow-plugins: {plugins}." if plugins else "It has no plugin.",
            f"It calls these, and needs --allow-live: {servers}." if servers else "It calls no live server.",
            "The private key of the gateway's certificate authority is included, since the work uses HTTPS."
            if record.has_ca_key
            else "The private key of the gateway's certificate authority is not included: no HTTPS was seen.",
        ]
    )


def licences(record: Record) -> list[tuple[str, Licence]]:
    parts = [(record.golden.id, record.golden.licence), *((each.id, each.licence) for each in record.helpers)]
    return parts + [(each.id, each.player.licence) for each in record.treatments if each.player]


def _licences(record: Record) -> Iterator[Element]:
    rows = ((id, "yes" if e.redistributable else "no", f"{e.name}. {e.notes}") for id, e in licences(record))
    yield table(("Part", "May be passed on", "Terms"), rows)
    yield tag("p", "Even a thin bundle holds the guest's memory, and with it parts of its system.")


def _provenance(record: Record) -> Iterator[Element]:
    origin = record.provenance
    yield table((), ((f"{each.time:%Y-%m-%d %H:%M} UTC", each.by, each.detail) for each in origin.events))
    facts = {
        "save-point": f"{origin.save_point}, in {SAVE_POINTS}",
        "workspace": origin.commit or "at no commit",
        **origin.inputs,
    }
    yield tag("br")
    yield table((), facts.items())
