"""Reads the story of a work's treatment out of its journal, for a report or a bundle. Nothing private is in it."""

from collections import deque
from collections.abc import Iterable, Iterator
from datetime import datetime

from reconciler.document.fields import Value
from reconciler.drive import facts, remarks
from reconciler.drive.changes import Changes
from reconciler.drive.facts import Ready, Remark
from reconciler.drive.folder import Drive
from reconciler.drive.journal import JournalEntry
from reconciler.drive.ledger import AGENT, TAKING_UP, WATCHER

MAX_TRIED, MAX_BY_HAND = 200, 2000
NOT_COMPARED = Changes(limit="Its files have not been compared with the originals. The next snapshot's will be.")


class Deed(Value):
    time: datetime
    by: str
    what: str
    why: str = ""

    @classmethod
    def of(cls, entry: JournalEntry) -> "Deed":
        return cls(time=entry.time, by=entry.by, what=entry.what, why=entry.why)


class TreatmentRecord(Value):
    changes: Changes = NOT_COMPARED
    by_hand: tuple[Deed, ...] = ()
    """All that hands did to the state that is in the ready snapshot."""
    tried: tuple[Deed, ...] = ()
    """The latest edits, failures and proofs."""
    remarks: tuple[Remark, ...] = ()


def record_of(drive: Drive, ready: Ready | None, shared: Iterable[Remark] = ()) -> TreatmentRecord:
    """`shared` are the notes that colleagues have put in the workspace."""
    changes = NOT_COMPARED
    if ready and drive.changes(ready.name).exists():
        changes = Changes.stored_in(drive.changes(ready.name))
    return TreatmentRecord(
        changes=changes,
        by_hand=tuple(map(Deed.of, _hand_work(drive, ready)[-MAX_BY_HAND:])) if ready else (),
        tried=tuple(map(Deed.of, deque(filter(_is_a_try, drive.journal.entries()), MAX_TRIED))),
        remarks=tuple(remarks.public(remarks.merged(drive.journal.ledger().remarks, shared))),
    )


def whole_record(drive: Drive) -> Iterator[Deed]:
    return (Deed.of(entry) for entry in drive.journal.entries() if not entry.is_private)


def treated_by(drive: Drive, ready: Ready) -> set[str]:
    """Whoever had a hand in the ready snapshot, or applied an edit on the way to it or to its present gate."""
    people, editors = {each.by for each in _hand_work(drive, ready)}, set[str]()
    applier, is_frozen = "", False
    for entry, fact in ((each, fact) for each in drive.journal.entries() for fact in each.facts):
        if isinstance(fact, facts.Begun):
            applier = fact.author or entry.by
        elif isinstance(fact, facts.Failed | facts.Gated) and not (is_frozen or _is_routine(fact)):
            editors.add(applier)
        elif isinstance(fact, facts.Frozen) and fact.ready.name == ready.name:
            people, is_frozen = people | editors | {entry.by, applier}, True
        elif isinstance(fact, facts.Frozen) and not fact.ready.stands_for:
            people |= editors if fact.ready.name == ready.stands_for else set()
            editors = set()
        if isinstance(fact, facts.Gated) and fact.verdict.number == ready.evidence:
            people.add(applier)
    return {each.removeprefix(f"{AGENT} of ") for each in people - {"", WATCHER}}


def _is_routine(fact: facts.Failed | facts.Gated) -> bool:
    return isinstance(fact, facts.Gated) and fact.verdict.routine


def _hand_work(drive: Drive, ready: Ready) -> list[JournalEntry]:
    """Hand work is lost with the machine's state, and comes back with the snapshot or the rescue that has it."""
    now, in_runs, in_rescues = list[JournalEntry](), dict[str, list[JournalEntry]](), dict[int, list[JournalEntry]]()
    for entry, fact in ((each, fact) for each in drive.journal.entries() for fact in each.facts):
        match fact:
            case facts.Started() | facts.Cloned():
                now = []
            case facts.Touched():
                now = [*now, entry] if len(now) < 2 * MAX_BY_HAND else now
            case facts.Reached(run=facts.Run() as run) if not now:
                now = in_runs.get(run.stands_for or run.id, [])
            case facts.Rescued(rescue=number, restored=is_restored):
                now = in_rescues.get(number, now) if is_restored else now
                in_rescues[number] = now
            case facts.Frozen(ready=frozen) if frozen.name == ready.name:
                return now
            case facts.Frozen(ready=frozen):
                in_runs[frozen.run.id] = now
    return []


def _is_a_try(entry: JournalEntry) -> bool:
    kinds = (facts.Failed, facts.Frozen, facts.Withdrawn, facts.Audited, facts.Renamed, facts.Retired)
    is_a_verdict = any(isinstance(each, facts.Gated) and entry.by != WATCHER for each in entry.facts)
    return is_a_verdict or entry.what == TAKING_UP or any(isinstance(each, kinds) for each in entry.facts)
