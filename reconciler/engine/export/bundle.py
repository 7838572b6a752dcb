"""Writing the bundle of a ready snapshot."""

import tempfile
from contextlib import suppress
from pathlib import Path

from reconciler import files, fixity
from reconciler.bundle import reader, writer
from reconciler.bundle import record as places
from reconciler.bundle.bag import Packer
from reconciler.bundle.record import Record
from reconciler.drive import facts
from reconciler.drive.savepoints import SavePoints
from reconciler.drive.treatment import whole_record
from reconciler.engine.context import Context
from reconciler.engine.export import save_point
from reconciler.engine.export.bundle_record import BundleContents
from reconciler.engine.export.flat_bundle import flatten
from reconciler.engine.plan.start import particulars
from reconciler.engine.scratch import BringUp
from reconciler.engine.state import Desired
from reconciler.errors import InvalidInput, NotConverged
from reconciler.manifest import privacy
from reconciler.manifest.models import BundleKind


def export(
    contents: BundleContents, kind: BundleKind, bring_up: BringUp, target: Path | None = None, *, replace: bool = False
) -> tuple[Path, bool]:
    """Bundle the ready snapshot, which must be proven and signed off. Returns where it is, and whether it is new."""
    context, want, have, ready = contents.context, contents.want, contents.have, contents.ready
    _check_that_nothing_private_is_among_the_originals(context, want)
    commit = save_point.save(context, want, f"{ready.name} is exported").commit
    key = fixity.key(
        kind, commit, ready.name, contents.fixities, contents.needs_ca_key, len(contents.treatment.remarks)
    )
    own = context.drive.path / "exhibition" / f"{context.name}-{kind}-{key[:12]}"
    place = target or own
    key_there = _key_of(place)
    if is_new := key_there != key:
        if target:
            _check_target(context, want, target, replace=replace)
        if target and kind == "thin":
            context.drive.note_an_export(want.blueprint.golden, target.absolute())
        with files.atomic(place, over=True) as partial:
            _write(contents, contents.record(kind, key, commit), partial, bring_up)
            if key_there is None and _is_taken(place):  # it may have someone's files in it
                context.warn(f"{place} was no whole bundle, and is now {files.set_aside(place)}")
        context.record(f"export a {kind} bundle to {place}")
    if not target:
        said = particulars(want, have.ledger)
        proof = facts.Promoted(
            bundle=kind,
            snapshot=ready.name,
            particulars=said,
            folder=own.name,
            is_expendable=context.unattended and is_new and not have.ledger.is_vouched_for,
        )
        if proof != have.ledger.promoted:
            context.record(f"promote {ready.name}", "", proof)
    return place, is_new


def _check_that_nothing_private_is_among_the_originals(context: Context, want: Desired) -> None:
    for held in want.sources.values():
        for member in (each for each in held.tree.members if each.kind in ("file", "program")):
            if privacy.has_private(held.copy_on(context.drive) / member.path):
                raise NotConverged(
                    f"{held.tree.locate(member)}: has private fields, and as one of the work's own files it would "
                    "leave in the bundle; keep manifests outside the work's folder, and apply again"
                )


def _key_of(folder: Path) -> str | None:
    with suppress(InvalidInput):
        return reader.verify(folder).key
    return None


def _check_target(context: Context, want: Desired, target: Path, *, replace: bool) -> None:
    context.drive.spare_the_originals(target, want.files_used())
    is_bundle = (target / places.RECORD).is_file() and not target.is_symlink()
    if _is_taken(target) and not (replace and is_bundle):
        cure = "name a new folder" + (", or give --force to replace it" if is_bundle else "")
        raise InvalidInput(f"{target}: already exists, and is not this bundle; {cure}")


def _is_taken(path: Path) -> bool:
    return path.is_symlink() or (path.exists() and (not path.is_dir() or any(path.iterdir())))


def _write(contents: BundleContents, record: Record, folder: Path, bring_up: BringUp) -> None:
    context, want, ready = contents.context, contents.want, contents.ready
    if ready.evidence is None or not (context.drive.evidence(ready.evidence) / "screen.png").exists():
        raise NotConverged(f"the evidence of {ready.name} is gone; restore it, or prove it anew with `apply --rebuild`")
    packer, golden = Packer(folder), context.golden_of(want.blueprint)
    context.report_progress(f"packing {ready.name}")
    writer.pack_inputs(packer, record, contents.copies)
    packer.write(places.MANIFEST, [privacy.public_text(want.spec.document.raw)])
    deeds = whole_record(context.drive)
    packer.write(places.TREATMENT_RECORD, (each.model_dump_json().encode() + b"\n" for each in deeds))
    writer.pack_folder(packer, places.EVIDENCE, context.drive.evidence(ready.evidence))
    for name in ("names.txt", *((places.CA_KEY, f"authority-{record.golden.tls}.crt") if record.has_ca_key else ())):
        if (context.gateway.folder / name).exists():
            packer.copy(f"{places.NETWORK}/{name}", context.gateway.folder / name)
    with tempfile.TemporaryDirectory() as scratch:
        own = SavePoints.of(context.drive)
        public = own.with_one_file_changed(save_point.MANIFEST, privacy.public_text, Path(scratch, "public.git"))
        public.pack(Path(scratch, "all"))
        packer.copy(places.SAVE_POINTS, Path(scratch, "all"))
        provenance = record.provenance.model_copy(update={"save_point": public.all()[0].commit})
    record = record.model_copy(update={"provenance": provenance})
    thin = record.model_copy(update={"kind": "thin"}) if record.kind == "flat" else record
    writer.pack_machine(packer, thin, context.folder, ready.build)
    if record.kind == "fat":
        writer.copy_known(packer, f"{places.MACHINE}/{record.golden_name}", golden, want.blueprint.golden)
    writer.seal(packer, thin)
    if record.kind == "flat":
        flatten(context, packer, thin, bring_up)
