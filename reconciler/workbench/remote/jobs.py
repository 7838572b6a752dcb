"""Work that goes on in a thread of its own, and can be followed and cancelled."""

import secrets
import threading
import traceback
from collections.abc import Callable, Mapping
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any, Generic, Literal, Protocol, TypeVar, runtime_checkable

from reconciler import events
from reconciler.deadline import Deadline, ended_by
from reconciler.document.fields import Value
from reconciler.errors import Busy, HostError, InvalidInput, NotConverged, ReconcileError, explained, problems_of

T = TypeVar("T")

MAX_RUNNING = 32
MAX_KEPT = 200
MAX_EVENTS = 500
LEAVING = 20
"""Seconds that cancelled jobs have to end, when the server stops."""


class JobEvent(Value):
    number: int
    event: str
    subject: str
    """The artwork, golden or tool that it is about."""
    message: str
    reason: str | None = None
    seconds: float | None = None


class Job(Value, Generic[T]):
    id: str
    operation: str
    name: str | None
    """The artwork's."""
    by: str
    started: datetime
    state: Literal["running", "done", "failed", "cancelled"] = "running"
    """Done means that it ran to its end. Whether a work passed is in the result."""
    events: tuple[JobEvent, ...] = ()
    result: T | None = None
    problems: tuple[str, ...] = ()
    error_code: int = 0
    """The exit code that the command would have had."""


@runtime_checkable
class MayHaveFaults(Protocol):
    """A result such as a backup's, which is worth having even when its job has failed."""

    @property
    def faults(self) -> tuple[str, ...]: ...


_tell: ContextVar[Callable[[Mapping[str, Any]], None]] = ContextVar("tell", default=lambda _: None)
events.listen(lambda event: _tell.get()(event))


class Jobs:
    def __init__(self) -> None:
        self._jobs: dict[str, Job[Any]] = {}
        self._cancels: dict[str, threading.Event] = {}
        self._news = threading.Condition()

    def start(self, operation: str, name: str | None, by: str, work: Callable[[], object]) -> Job[Any]:
        job = Job[Any](id=secrets.token_hex(6), operation=operation, name=name, by=by, started=datetime.now(UTC))
        with self._news:
            if len(self._cancels) >= MAX_RUNNING:
                raise Busy(f"{MAX_RUNNING} jobs are running already; wait for one, or cancel one")
            for old in [id for id in self._jobs if id not in self._cancels][:-MAX_KEPT]:
                del self._jobs[old]
            self._jobs[job.id], self._cancels[job.id] = job, threading.Event()
        threading.Thread(target=self._run, args=(job.id, work), daemon=True).start()
        return job

    def all(self) -> list[Job[Any]]:
        """Newest first."""
        with self._news:
            return list(reversed(self._jobs.values()))

    def follow(self, id: str, wait: float = 0, after: int | None = None) -> Job[Any]:
        """Wait for its end or, with `after`, for an event later than that one."""

        def later(job: Job[Any]) -> tuple[JobEvent, ...]:
            return tuple(each for each in job.events if each.number > (after or 0))

        def has_news() -> bool:
            return id not in self._cancels or (after is not None and bool(later(self._jobs[id])))

        with self._news:
            self._news.wait_for(has_news, wait)
            if (job := self._jobs.get(id)) is None:
                raise InvalidInput(f'there is no job "{id}"; `job_list` has the latest, since this server started')
        return job.model_copy(update={"events": later(job)})

    def cancel(self, id: str) -> None:
        """It ends at its next wait, as on Ctrl-C."""
        if cancelled := self._cancels.get(id):
            cancelled.set()

    def close(self) -> None:
        running, patience = list(self._cancels), Deadline(LEAVING)
        for id in running:
            self.cancel(id)
        for id in running:
            self.follow(id, patience.remaining)

    def _run(self, id: str, work: Callable[[], object]) -> None:
        _tell.set(lambda event: self._hear(id, event))
        try:
            with ended_by(self._cancels[id]):
                ending = _ending_with(work())
        except KeyboardInterrupt:
            ending = {"state": "cancelled"}
        except (ReconcileError, OSError) as error:
            ending = _failure(explained(error))
        except BaseException as bug:  # or it would seem to be running for ever
            events.emit("warning", f"job {id}", traceback.format_exc())
            ending = _failure(HostError(f"reconcile met an error of its own, {bug!r}; please report it"))
        with self._news:
            self._jobs[id] = self._jobs[id].model_copy(update=ending)
            del self._cancels[id]
            self._news.notify_all()

    def _hear(self, id: str, heard: Mapping[str, Any]) -> None:
        if heard.get("is_passing"):  # a job's warnings are told at its end, when this one would no longer be so
            heard = {**heard, "event": "progress"}
        with self._news:
            earlier = self._jobs[id].events
            event = JobEvent.model_validate({**heard, "number": earlier[-1].number + 1 if earlier else 1})
            self._jobs[id] = self._jobs[id].model_copy(update={"events": (*_with_room(earlier), event)})
            self._news.notify_all()


def _with_room(heard: tuple[JobEvent, ...]) -> tuple[JobEvent, ...]:
    """For one more. Progress makes way before any warning does."""
    if len(heard) < MAX_EVENTS:
        return heard
    oldest = next((each for each in heard if each.event != "warning"), heard[0])
    return tuple(each for each in heard if each is not oldest)


def _ending_with(result: object) -> dict[str, Any]:
    if isinstance(result, MayHaveFaults) and (faults := result.faults):
        return {"state": "failed", "result": result, "problems": faults, "error_code": NotConverged.exit_code}
    return {"state": "done", "result": result}


def _failure(error: ReconcileError) -> dict[str, Any]:
    return {"state": "failed", "problems": problems_of(error), "error_code": error.exit_code}
