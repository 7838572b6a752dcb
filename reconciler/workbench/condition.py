"""`report`: the condition report of any artwork, whether it passes, fails or has never run."""

from collections.abc import Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

from reconciler import files
from reconciler.condition import environment, page
from reconciler.drive import treatment
from reconciler.drive.ledger import Ledger
from reconciler.drive.shared_notes import SharedNotes
from reconciler.drive.treatment import TreatmentRecord
from reconciler.engine.context import Context
from reconciler.engine.plan.identity import is_another_work
from reconciler.engine.resolve import last_good
from reconciler.engine.state import Desired
from reconciler.engine.survey import Survey, survey
from reconciler.errors import InvalidInput
from reconciler.manifest.models import Manifest
from reconciler.workbench import outputs, records, reports
from reconciler.workbench.reports import ArtworkReport
from reconciler.workbench.session import Session

STATES = {
    "converged": "The machine is as its manifest describes it.",
    "drifted": "The machine is not as its manifest describes it, and `apply` would change that.",
    "blocked": "It is waiting for a person.",
    "failed": "The work does not run as it should.",
    "suspended": "reconcile has been told to leave it alone.",
}


def write(session: Session, name: str, target: Path | None = None) -> Path:
    if target and target.suffix.lower() == ".pdf":
        raise InvalidInput(f"{target}: the report is a web page; end its name in .html, and print that to PDF")
    found = of(session, name)
    target = target or Path(f"{found.manifest.name}-report.html")
    outputs.must_be_free(target, "a condition report", page.MARK)
    session.context(found.manifest.name).drive.spare_the_originals(target, ())
    files.write_text(target, page.html(found))
    return target


def of(session: Session, name: str) -> page.Condition:
    """Where its manifest cannot be read, or is another work's by now, the drive's record speaks alone."""
    is_known = name in session.names()
    context = session.context(name) if is_known else None
    try:
        [want] = [session.desired_for(context)] if context else session.load([session.manifest_of(name)])
        return _of_a_manifest(session.context(want.name), want, ())
    except InvalidInput as error:
        if context is None:
            raise
        trouble = (f"Its manifest cannot be used as it stands: {error.problems[0]}",)
        recalled = last_good.recall(context, None)
        return _of_a_manifest(context, recalled, trouble) if recalled else _of_a_drive(context, trouble)


def _of_a_manifest(context: Context, want: Desired, trouble: tuple[str, ...]) -> page.Condition:
    look, spec = survey(context, want), want.spec
    is_own = not is_another_work(want, look.have)
    ledger, report = look.have.ledger if is_own else Ledger(), reports.of_survey(context, look)
    shared = SharedNotes.of(spec.catalog.workspace, context.name).read()
    verdict, overlay = ledger.verdict, look.have.overlay(look.have.current_build) if is_own else None
    played = verdict.played if verdict else None
    evidence = context.drive.evidence(verdict.number) if verdict else None
    versions = {"reconcile": version("reconcile"), **(context.hypervisor.versions() if overlay else {})}
    is_known = not spec.is_pending  # until then, its golden only stands in
    return page.Condition(
        manifest=spec.acquisition.written if spec.acquisition and not is_known else spec.manifest,
        examiner=context.by,
        date=datetime.now(UTC),
        findings=[*_findings(look, report, ledger), *trouble],
        evidence=(report.evidence if is_own else None) or evidence,
        components=list(_components(context, want)),
        environment=environment.parts(spec.golden, overlay.build if overlay else None, played, spec.helpers, versions)
        if is_known
        else {"System": "It is known once the work has been applied."},
        treatments=spec.treatments,
        caveats=environment.caveats(spec.golden, spec.treatments, spec.plugins) if is_known else (),
        record=treatment.record_of(context.drive, ledger.ready, shared) if is_own else TreatmentRecord(),
        played=played,
        against_sign_off=verdict.against_sign_off if verdict else (),
    )


def _of_a_drive(context: Context, trouble: tuple[str, ...]) -> page.Condition:
    applied, ledger = context.drive.applied(), context.drive.journal.ledger()
    said = {"about": applied.about, "gate": applied.manifest.get("gate")} if applied else {}
    return page.Condition(
        manifest=Manifest.model_validate({"version": 1, "name": context.name, "base": "auto", **said}),
        examiner=context.by,
        date=datetime.now(UTC),
        findings=[*trouble, *_dates(ledger)],
        evidence=context.drive.evidence(ledger.verdict.number) if ledger.verdict else None,
        components=(),
        environment={},
        treatments=(),
        caveats=(),
        record=treatment.record_of(context.drive, ledger.ready, records.remarks_on(context)),
    )


def _findings(look: Survey, report: ArtworkReport, ledger: Ledger) -> Iterator[str]:
    if not (ledger.builds or ledger.verdict):
        yield "The work has never been run here, so nothing is known of its condition."
        yield from (f"In the way of that: {each}." for each in report.problems)
        return
    has_passed = look.plan.verdict is not None and look.plan.verdict.passed
    yield f"{'The work passes its gate. ' * has_passed}{STATES[report.state]}"
    reasons = () if report.gate.pending else report.gate.reasons
    yield from (f"{each[:1].upper()}{each[1:]}." for each in dict.fromkeys([*report.why, *reasons, *report.warnings]))
    if ledger.ready and ledger.ready.by_hand:
        yield "It was finished by hand, so its manifest alone does not rebuild it."
    signers = " and ".join(report.signed_off_by)
    yield f"{signers} signed it off." if signers else "Nobody has signed it off as it is now."
    yield from _dates(ledger)


def _dates(ledger: Ledger) -> Iterator[str]:
    passed = f"It last passed its gate on {ledger.last_pass:%Y-%m-%d}." if ledger.last_pass else "It has never passed."
    audit = ledger.audit
    found = (
        audit
        and f"Its files were audited on {audit.time:%Y-%m-%d}, and {'some' if audit.damaged else 'none'} were damaged."
    )
    yield f"{passed} {found or 'Its files have not been audited.'}"


def _components(context: Context, want: Desired) -> Iterator[page.Component]:
    frames = {part.screen.matches.frame for _, part in (want.gate.parts() if want.gate else ()) if part.screen.matches}
    for held in (each for path, each in want.sources.items() if path not in frames):
        copy = held.copy_on(context.drive)
        folder = copy if copy.exists() else held.tree.path if held.tree.is_folder else held.tree.path.parent
        name = "unpacked" if held.shelf == "unpacked" else want.spec.offline.get(held.tree.path, held.tree.path).name
        yield from page.Component.all_of(name, held.tree.is_folder, held.tree.members, folder)
