"""Where the journal's facts leave things: a pure fold, oldest fact first."""

from dataclasses import dataclass, replace
from typing import assert_never

from reconciler.drive import facts
from reconciler.drive.facts import Fact, Ready, Run, Verdict

PRISTINE = "pristine"
"""Where a clone stands before its first boot."""


@dataclass(frozen=True)
class Position:
    """What is in the machine now. A clone, a boot or a revert starts it afresh."""

    build: int | None = None
    stamp: str | None = None
    key: str | None = None
    """The last key of the chain that it reached; nothing, if a step was begun and not finished."""
    run: Run | None = None
    verdict: Verdict | None = None
    failure: facts.Failed | None = None
    touched: bool = False
    rescue: int | None = None
    """The rescue that holds all that hands have done to it."""


@dataclass(frozen=True)
class Ledger:
    position: Position = Position()
    verdict: Verdict | None = None
    """The newest, whatever has happened to the machine since."""
    ready: Ready | None = None
    approval: facts.Approved | None = None
    suspension: str | None = None
    """Who suspended it and why, while it is."""
    builds: frozenset[int] = frozenset()
    first_usable_build: int = 0
    unloadable: frozenset[str] = frozenset()

    def after(self, fact: Fact) -> "Ledger":
        match fact:
            case facts.Begun() | facts.Noted():
                return self
            case facts.Suspension(note=note):
                return replace(self, suspension=note)
            case facts.Cloned(build=build):
                return replace(self, position=Position(build, key=PRISTINE), builds=self.builds | {build})
            case facts.Started(build=build, stamp=stamp):
                return replace(self, position=Position(build, stamp), builds=self.builds | {build})
            case facts.Unsettled():
                return self._moved(key=None, run=None, verdict=None, failure=None)
            case facts.Reached(key=key, run=run):
                return self._moved(key=key, run=run)
            case facts.Touched():
                return self._moved(touched=True, rescue=None)
            case facts.Rescued(rescue=rescue):
                return self._moved(rescue=rescue)
            case facts.RescueDropped(rescue=rescue):
                return self._moved(rescue=None) if rescue == self.position.rescue else self
            case facts.Gated(verdict=verdict):
                judged = replace(self._moved(verdict=verdict), verdict=verdict, ready=self._proven_by(verdict))
                return judged if verdict.passed else judged._after_a_failure()
            case facts.Failed():
                return self._moved(failure=fact)._after_a_failure()
            case facts.Reconnected():
                return self._moved(verdict=None) if self.position.verdict and self.position.verdict.passed else self
            case facts.Frozen(ready=ready):
                return replace(self._moved(touched=False, rescue=None, failure=None), ready=ready)
            case facts.Unloadable(snapshot=snapshot):
                return replace(self, unloadable=self.unloadable | {snapshot})
            case facts.Abandoned(below=below):
                return replace(self, first_usable_build=below)
            case facts.Approved():
                return replace(self, approval=fact)
            case facts.Destroyed():
                return replace(self, position=Position(), ready=None, verdict=None, approval=None)
        assert_never(fact)

    def _moved(self, **changes: object) -> "Ledger":
        return replace(self, position=replace(self.position, **changes))  # type: ignore[arg-type]

    def _proven_by(self, verdict: Verdict) -> Ready | None:
        """A verdict speaks for the ready snapshot, or against it, only if no hand came between the two."""
        if self.ready and self.ready.run == verdict.run and not verdict.touched:
            return self.ready.model_copy(update={"expectations": verdict.expectations if verdict.passed else None})
        return self.ready

    def _after_a_failure(self) -> "Ledger":
        """A fresh start that has failed no longer bars the way back to the last good snapshot."""
        return replace(self, first_usable_build=0)
