"""`plan`, `apply` and `status`, for any number of artworks at once."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from contextvars import copy_context
from dataclasses import replace
from pathlib import Path

from reconciler import deadline, probes
from reconciler.catalog.languages import ENGLISH
from reconciler.document.fields import Value
from reconciler.engine.context import Context
from reconciler.engine.loop import converge
from reconciler.engine.plan import rules
from reconciler.engine.state import Desired
from reconciler.engine.survey import Survey, held_back, survey
from reconciler.errors import HostError, InvalidInput, ReconcileError, explained
from reconciler.manifest.selection import Selection
from reconciler.workbench import apply_cache, reports
from reconciler.workbench.apply_cache import ApplyRequest
from reconciler.workbench.reports import ArtworkReport, Report
from reconciler.workbench.session import Session

LOOKING_JOBS = 8


class Valid(Value):
    name: str
    manifest: Path
    warnings: tuple[str, ...]


def validate(session: Session, paths: Iterable[Path]) -> list[Valid]:
    return [
        Valid(name=want.name, manifest=want.spec.document.path, warnings=tuple(_warnings(want)))
        for want in session.load(paths)
    ]


def _warnings(want: Desired) -> Iterator[str]:
    """What is allowed, but will not end well."""
    if want.spec.is_pending:
        yield "what depends on the source's contents is checked once `apply` has opened it"
    yield from rules.missing_capabilities(want)
    if lack := want.gate and want.gate.lack_of_signs(bool(want.spec.player)):
        yield lack
    if want.gate and want.gate.languages != ENGLISH:
        from reconciler.screen import text  # slow to import

        try:
            text.check_installed(want.gate.languages)
        except HostError as error:
            yield str(error)


def plan(session: Session, request: ApplyRequest, *, rebuild: bool = False) -> Report:
    wanted = _load(session, request)

    def one(context: Context) -> ArtworkReport:
        return _outlook(context, survey(context, wanted[context.name], rebuild=rebuild))

    return for_each([session.context(name) for name in wanted], one, LOOKING_JOBS)


def apply(session: Session, request: ApplyRequest, *, jobs: int = 1, rebuild: bool = False) -> Report:
    """Act until each machine agrees with its manifest."""
    wanted = _load(session, request)
    session.home.create()

    def one(context: Context) -> ArtworkReport:
        with context.drive.locked():
            outcome = converge(context, wanted[context.name], upgrade=request.upgrade, rebuild=rebuild)
            if outcome.last and (held := held_back(context, outcome.last)):
                healing = converge(context, held)
                last = survey(context, outcome.last.want, rebuild=rebuild)
                outcome = replace(outcome, done=healing.done, error=healing.error, last=last)
            return reports.of_outcome(context, outcome)

    return for_each([session.context(name) for name in wanted], one, jobs)


def status(session: Session, names: Sequence[str]) -> Report:
    """Of the named artworks, or of all that this home has applied."""
    return outlooks(session, [session.known(name) for name in names or session.names()], {})


def outlooks(
    session: Session, contexts: list[Context], not_applied: Mapping[str, Path], jobs: int = LOOKING_JOBS
) -> Report:
    """`not_applied` has the manifest of each that has never been applied."""

    def one(context: Context) -> ArtworkReport:
        if (ledger := context.drive.journal.ledger()).is_retired:
            return reports.of_a_retired_work(context, ledger)
        try:
            path = not_applied.get(context.name)
            return _outlook(context, survey(context, session.load([path])[0] if path else session.desired_for(context)))
        except InvalidInput as error:  # the command was sound; it is the artwork that is stuck
            return reports.of_error(context, error).model_copy(update={"error_code": 1})

    return for_each(contexts, one, jobs)


def remember(session: Session, request: ApplyRequest, words: Callable[[ArtworkReport], Iterable[str]]) -> None:
    """Look once more, with the probes recording, so that the next command of this kind can be answered from that."""
    said = []
    with suppress(ReconcileError, OSError):
        with probes.recording() as recording:
            for want in _load(session, request).values():
                look = survey(context := session.context(want.name), want)
                if not look.is_settled or (report := reports.of_survey(context, look)).state != "converged":
                    return
                said.append(apply_cache.Said(report.model_dump(mode="json"), list(words(report))))
        apply_cache.store(session.home, request, recording, said)


def _load(session: Session, request: ApplyRequest) -> dict[str, Desired]:
    selection = Selection.parse(request.selector, request.shard)
    return {want.name: want for want in session.load(request.paths, upgrade=request.upgrade, selection=selection)}


def _outlook(context: Context, look: Survey) -> ArtworkReport:
    if held := held_back(context, look):
        look = replace(look, plan=replace(look.plan, actions=survey(context, held).plan.actions))
    return reports.of_survey(context, look)


def for_each(contexts: list[Context], work: Callable[[Context], ArtworkReport], jobs: int) -> Report:
    """One artwork's failure stops no other."""

    def guarded(context: Context) -> ArtworkReport:
        clock = deadline.Deadline(0)
        try:
            report = work(context)
        except (ReconcileError, OSError) as error:
            report = reports.of_error(context, explained(error))
        return report.model_copy(update={"seconds": round(clock.elapsed, 3)})

    if len(contexts) == 1 or jobs == 1:
        return Report(artworks=tuple(map(guarded, contexts)))
    callers = copy_context()  # so that a job hears the threads' events, and ends their waits
    with ThreadPoolExecutor(jobs) as pool:
        try:
            return Report(artworks=tuple(pool.map(lambda each: callers.copy().run(guarded, each), contexts)))
        except KeyboardInterrupt:
            deadline.interrupt()
            raise
