"""The facts in the journal: what has happened that cannot be observed later. `ledger.py` says what each means."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import AwareDatetime, Field

from reconciler.document.fields import Value
from reconciler.drive.traffic import Tally

Cure = Literal["relaunch", "revert", "cold-boot", "rebuild"]
"""Cheapest first."""


class Adopted(Value):
    """A process that a person started. Its id alone would not do, since a system gives that out again."""

    pid: int
    name: str
    boot: str


class Run(Value):
    """One launch of the work."""

    id: str
    key: str
    adopted: Adopted | None = None
    """Where a person started the work and `freeze` took it over."""
    stands_for: str | None = None
    """The id of the ready snapshot's run, which this one was launched in place of."""
    in_place: bool = False
    """Whether it was launched in a machine that had been on show, and so says nothing of any snapshot."""
    signed_off_by: str | None = None
    """Who approved the bundle's snapshot that it was resumed from."""
    missed_at_start: tuple[str, ...] = ()
    """What `gate.at_start` had against it. Only a launch shows that, so the gate takes it from here."""


class Suggestion(Value):
    technique: str
    because: str
    helpers: tuple[str, ...] = ()


class Prediction(Value):
    """Where a run's calls and the autopsy's endpoints differ."""

    not_called: tuple[str, ...]
    not_predicted: tuple[str, ...]


class Played(Value):
    """Which player stood in for which original, and how well."""

    player: str
    name: str
    version: str | None
    original: str
    settings: dict[str, str] = {}
    rate: float | None = None
    """Frames a second, where the player can count them."""
    stated_rate: float | None = None
    """What the work asks for, where it says."""
    errors: tuple[str, ...] = ()
    """The first few. A healthy work can have some."""

    def __str__(self) -> str:
        stated = f" of the work's {self.stated_rate:g}" if self.stated_rate else ""
        pace = f", at {self.rate:.1f} frames a second{stated}" if self.rate is not None else ""
        return f"{self.name} {self.version or '(version unknown)'} stood in for {self.original}{pace}"

    @property
    def is_far_too_slow(self) -> bool:
        return bool(self.stated_rate and self.rate is not None and self.rate < self.stated_rate / 2)


class Pace(Value):
    """As the gate's clip shows it."""

    changes: float
    """How often the picture was seen to change in a second."""
    amount: float
    """How much it changed in a second, where all of it going from black to white is 1."""


class GateVerdict(Value):
    number: int
    """The number of its evidence folder."""
    time: datetime
    run: Run
    starts: int
    """How often the guest had started the run. A supervised work that has restarted is unproven."""
    expectations: str
    reasons: tuple[str, ...]
    """What speaks against the work. With none, it passed."""
    suggestions: tuple[Suggestion, ...] = ()
    touched: bool = False
    flaky: bool = False
    routine: bool = False
    """Whether it is of a run that had passed before, and has been on show since."""
    traffic: Prediction | None = None
    played: Played | None = None
    pace: Pace | None = None
    was_listened_to: bool = False
    loudness: float | None = None
    """In decibels below full scale, if there was any sound."""
    against_sign_off: tuple[str, ...] = ()
    """How it differs from the run that was last signed off, if that one was built from something else."""

    @property
    def passed(self) -> bool:
        return not self.reasons


class Ready(Value):
    """The ready snapshot."""

    name: str
    build: int
    run: Run
    expectations: str | None
    """The key of the expectations that it was last shown to meet; None, if it has failed since."""
    rescue: int | None = None
    """If it was finished by hand: the number of the rescue that is its copy on the drive."""
    tally: Tally = Tally()
    """What the run had called by then."""
    evidence: int | None = None
    """The number of the evidence of its first pass against those expectations."""
    stands_for: str | None = None
    """The snapshot that it replaced, if it was rebuilt only as a cure."""

    def holds(self, run: Run | None) -> bool:
        """Whether this is the run that it was frozen with, or one that stands for it."""
        return run is not None and (run == self.run or run.stands_for == self.run.id)

    @property
    def by_hand(self) -> bool:
        return self.rescue is not None


class Begun(Value):
    """An apply has found something to do."""

    kind: Literal["begun"] = "begun"
    commit: str | None = None
    """The workspace's commit, if it is a git repository."""
    differs: bool = False
    """Whether the files that were used differ from that commit."""
    by_watcher: bool = False
    author: str | None = None
    """Of that commit, where it was the watcher that took it up."""

    def __str__(self) -> str:
        return f"at commit {self.commit}{', with changes' if self.differs else ''}" if self.commit else "at no commit"


class Settled(Value):
    """The artwork has converged on this revision of its manifest and files."""

    kind: Literal["settled"] = "settled"
    revision: str
    commit: str | None = None
    """Of the branch that a watcher follows."""


class Withdrawn(Value):
    """An edit has failed, and the last good snapshot is to go back on show."""

    kind: Literal["withdrawn"] = "withdrawn"
    revision: str
    time: datetime
    problems: tuple[str, ...]
    by_the_host: bool
    """Whether it was the host that failed, so that the edit is worth trying again."""
    evidence: int | None = None
    suggestions: tuple[Suggestion, ...] = ()


class Prescribed(Value):
    """The machine is to be given this cure, however it looks."""

    kind: Literal["prescribed"] = "prescribed"
    cure: Cure
    reason: str


class Attempted(Value):
    """The watcher has tried to converge, or has seen that its last try did not last."""

    kind: Literal["attempted"] = "attempted"
    revision: str
    ended: datetime
    count: int
    """How many attempts in a row have failed or not lasted, this one included."""
    cure: Cure | None
    """The last cure that was given."""
    problems: tuple[str, ...]
    """With none, it has worked so far."""
    at_paperwork: bool = False
    """Whether it failed only at a save-point or an export, with the work well."""
    by_the_host: bool = False
    """Whether it was the host that failed, which says nothing of the cure."""


class Keeping(Value):
    """From now on it is the machine that has the newest visitor data under these paths."""

    kind: Literal["keeping"] = "keeping"
    paths: tuple[str, ...]
    on_trial_since: datetime | None = None
    """If they are given to a new version, which has yet to pass its gate."""


class Suspension(Value):
    """Hands off; or, with no note, hands on again."""

    kind: Literal["suspension"] = "suspension"
    note: str | None


class OpenedOrClosed(Value):
    """A person overrides the opening hours; or, with `is_open` None, lets them stand again."""

    kind: Literal["opened-or-closed"] = "opened-or-closed"
    is_open: bool | None
    until: datetime | None = None
    by: str


class Closed(Value):
    """The machine is about to be switched off because the work is closed, and not because it ails."""

    kind: Literal["closed"] = "closed"


class BackFromAVisit(Value):
    """The ready snapshot is resumed after visitors. The pass that it had stands until the next routine gate."""

    kind: Literal["back-from-a-visit"] = "back-from-a-visit"


class Cloned(Value):
    kind: Literal["cloned"] = "cloned"
    build: int


class Started(Value):
    """The machine is about to be switched on with this stamp, or was found on with it."""

    kind: Literal["started"] = "started"
    build: int
    stamp: str | None
    kept: tuple[str, ...] = ()
    """The paths under which its disk still has the newest visitor data."""


class Unsettled(Value):
    """Work on the guest begins. Until something is reached, its state is on no chain."""

    kind: Literal["unsettled"] = "unsettled"


class Reached(Value):
    """The machine stands at this key of the chain, with this run. With no key, its state is on no chain."""

    kind: Literal["reached"] = "reached"
    key: str | None
    run: Run | None = None


class Touched(Value):
    """A person or an agent is about to work in the machine, or may have."""

    kind: Literal["touched"] = "touched"


class TestBegun(Value):
    """The machine is about to be tried, and then put back as it is now. Until it is, its state is on no chain."""

    kind: Literal["test-begun"] = "test-begun"


class TestUndone(Value):
    kind: Literal["test-undone"] = "test-undone"


class Rescued(Value):
    """A rescue holds the machine as it stands: it was saved as that, or has been restored from it."""

    kind: Literal["rescued"] = "rescued"
    rescue: int
    restored: bool = False


class HandedBack(Value):
    """A person has done with the rescue that they restored, and the watcher may put the work back on show."""

    kind: Literal["handed-back"] = "handed-back"


class RescueDropped(Value):
    kind: Literal["rescue-dropped"] = "rescue-dropped"
    rescue: int


class Gated(Value):
    kind: Literal["gated"] = "gated"
    verdict: GateVerdict


class Failed(Value):
    """A step or a launch failed, on the way to the run with this key."""

    kind: Literal["failed"] = "failed"
    run_key: str
    problem: str
    evidence: int
    suggestions: tuple[Suggestion, ...]

    @property
    def problems(self) -> tuple[str, ...]:
        return (self.problem,)


class Reconnected(Value):
    """The gateway is about to be started afresh, which the work may not survive."""

    kind: Literal["reconnected"] = "reconnected"


class Frozen(Value):
    kind: Literal["frozen"] = "frozen"
    ready: Ready


class Unloadable(Value):
    kind: Literal["unloadable"] = "unloadable"
    snapshot: str


class Abandoned(Value):
    """The user asked for a fresh start: no build below this number is built upon again."""

    kind: Literal["abandoned"] = "abandoned"
    below: int


class Approved(Value):
    kind: Literal["approved"] = "approved"
    snapshot: str
    expectations: str
    by: str
    is_second_person: bool = False
    """Whether they had no part in the treatment."""
    is_the_lenders: bool = False
    """Whether it only repeats the one that came with a bundle."""


class Declined(Value):
    """A person refuses to sign the ready snapshot off, or takes back what they had said of it."""

    kind: Literal["declined"] = "declined"
    snapshot: str
    expectations: str
    by: str
    refuses: bool


class Noted(Value):
    kind: Literal["noted"] = "noted"
    runs: bool | None
    text: str
    needs_work: tuple[str, ...]
    snapshot: str | None
    done: tuple[str, ...] = ()
    """Earlier items of `needs_work` that it closes."""
    private: bool = False


class Remark(Value):
    """A note or a sign-off, in the form that it travels in: to a colleague, a borrower or a report."""

    format: Literal[1] = 1
    time: AwareDatetime
    by: str
    kind: Literal["note", "sign-off", "refusal", "withdrawal"] = "note"
    text: str = ""
    runs: bool | None = None
    needs_work: tuple[str, ...] = ()
    done: tuple[str, ...] = ()
    snapshot: str | None = None
    private: bool = False
    borrower: str | None = None
    """Where it was made, if that was on loan."""


class Received(Value):
    """From a borrower."""

    kind: Literal["received"] = "received"
    remark: Remark


class Audited(Value):
    kind: Literal["audited"] = "audited"
    time: datetime
    files: int
    damaged: tuple[str, ...]
    """The first few."""


class Checksummed(Value):
    """From now on all that is stored has checksums, so a list of them that is missing is damage."""

    kind: Literal["checksummed"] = "checksummed"


class Retired(Value):
    """The record is closed. The suspension that comes with this is what keeps the work from being applied."""

    kind: Literal["retired"] = "retired"


class Renamed(Value):
    kind: Literal["renamed"] = "renamed"
    earlier: str


class Recovered(Value):
    """The machine's folder has come from a backup, and holds nothing but the ready snapshot."""

    kind: Literal["recovered"] = "recovered"


class Saved(Value):
    kind: Literal["saved"] = "saved"
    commit: str
    snapshot: str | None
    """The ready snapshot, if it is proven and the save-point is of its manifest and files."""
    expectations: str


class Promoted(Value):
    kind: Literal["promoted"] = "promoted"
    bundle: str
    snapshot: str
    particulars: str
    """The key of all else that it says: the manifest, the expectations and the sign-off."""
    folder: str
    """The bundle's name in the drive's `exhibition` folder."""
    is_expendable: bool = False
    """Whether a watcher made it, of a snapshot that no person has signed off or finished by hand."""


class Destroyed(Value):
    kind: Literal["destroyed"] = "destroyed"


Fact = Annotated[
    Begun
    | Settled
    | Withdrawn
    | Prescribed
    | Attempted
    | Keeping
    | Suspension
    | OpenedOrClosed
    | Closed
    | BackFromAVisit
    | Cloned
    | Started
    | Unsettled
    | Reached
    | Touched
    | TestBegun
    | TestUndone
    | Rescued
    | HandedBack
    | RescueDropped
    | Gated
    | Failed
    | Reconnected
    | Frozen
    | Unloadable
    | Abandoned
    | Approved
    | Declined
    | Noted
    | Received
    | Audited
    | Checksummed
    | Retired
    | Renamed
    | Recovered
    | Saved
    | Promoted
    | Destroyed,
    Field(discriminator="kind"),
]
